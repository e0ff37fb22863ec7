//! Bytes that are lost, changed and added.

use std::{sync::atomic::Ordering::Relaxed, thread};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rstest::rstest;
use troop_bus::{Burst, Bus, Step};
use troop_net::{Answer, Net, Settings};
use troop_spec::{
    line::{self, SILENCE},
    map::{ape::*, header::on_board, identity::SCRATCH, net::net_out::NO_DATA, station::MEMORY},
    net::Topology,
};

use crate::rig::*;

fn add_noise(rig: &Rig, rate: f64, seed: u64) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    rig.damage(move |_, byte| match random.random_bool(rate).then(|| random.random_range(0..4)) {
        None => vec![byte],
        Some(0) => vec![],
        Some(1) => vec![byte ^ 1 << random.random_range(0..8)],
        Some(2) => vec![random.random_range(1..=5)],
        Some(_) => vec![byte, random.random()],
    });
}

#[rstest]
#[case(0.0005, 60, 200)]
#[case(0.003, 200, 12)]
#[case(0.02, 40, 4)]
fn noise_changes_no_result(#[case] rate: f64, #[case] count: usize, #[case] longest: u32) {
    let (rig, mut model) = (Rig::new(), model());
    let mut line = rig.open();
    let accesses = jumble(&mut ChaCha8Rng::seed_from_u64(count as u64), count, longest);
    add_noise(&rig, rate, 2);
    while line.repairs() < 20 {
        assert!(run(&mut line, &accesses) == run(&mut model, &accesses));
    }
    rig.mend();
    assert!(run(&mut line, &everything()) == run(&mut model, &everything()));
}

#[test]
fn noise_takes_no_reply_from_the_network_driver() {
    let rig = Rig::of("ulx3s-85f", "cluster");
    let stations = rig.open().stations().unwrap();
    let [near, far] = [0, 2].map(|number| {
        let bus = Box::new(stations[number as usize].clone());
        Net::open(bus, Settings::on(Topology::BOARD, number)).unwrap()
    });
    let (region, words) = (far.allot(100).unwrap(), Vec::from_iter(1000..1100));
    region.write(0, &words).unwrap();
    let mut calls = 0;
    let _service = far.serve(7, move |_| {
        calls += 1;
        Answer::Final(vec![calls; 100])
    });
    add_noise(&rig, 0.003, 3);
    for round in 1..=2 {
        let mut found = [0; 100];
        near.read(2, region.first(), &mut found).unwrap();
        assert_eq!(found[..], words);

        let mut pending = near.start(2, troop_net::Request::Call(7, &[])).unwrap();
        let reply = loop {
            far.serve_for(0).unwrap();
            if let Some(reply) = pending.poll().unwrap() {
                break reply;
            }
        };
        assert_eq!(reply.words, [round; 100]);
    }
    assert!(stations[0].repairs() >= 4);
}

/// Each exchange makes the core run one word, which `pc` counts; and reads words that it then
/// changes, on one node and then another.
#[rstest]
fn whichever_byte_is_hit_each_write_is_made_once(
    #[values(Way::ToBoard, Way::ToHost)] way: Way,
    #[values(|_| vec![], |byte| vec![byte ^ 0x10], |byte| vec![byte, line::FLAG])]
    change: fn(u8) -> Vec<u8>,
) {
    let (rig, mut model) = (Rig::new(), model());
    let (mut line, halted) = (rig.open(), status::HALTED.mask());
    for at in 0.. {
        let mut accesses = vec![];
        for node in [0, 1] {
            accesses.extend([write(NODE.address, &[node]), read(NODE_MEMORY.base, 1)]);
        }
        accesses.push(write(NODE_MEMORY.base, &[at as u32 + 1]));
        accesses.push(write(BUDGET.address, &[1]));
        accesses.push(write(CONTROL.address, &[control::START.mask()]));
        let hit = rig.damage_one(way, at, change);
        assert_eq!(run(&mut line, &accesses), run(&mut model, &accesses), "byte {at}");
        rig.mend();
        model.wait(STATUS.address, halted, halted, 1000).unwrap();
        assert_eq!(line.get(PC).unwrap(), at as u32 + 1);
        if !hit.load(Relaxed) {
            assert!(at >= 20 && line.repairs() >= 15, "{at} bytes, {} repairs", line.repairs());
            break;
        }
    }
    assert!(run(&mut line, &everything()) == run(&mut model, &everything()));
}

#[test]
fn a_byte_that_becomes_a_plain_write_after_silence_writes_nothing() {
    let (rig, mut model) = (Rig::new(), model());
    let mut line = rig.open();
    // Masked, this is a count of 1 and the scratch register's address, as a plain write has them.
    let bait = [write(MEMORY.base, &[0x0061_6060, 0x6061_1111, 0x1111_1111])];
    for at in 0..24 {
        thread::sleep(SILENCE.mul_f32(1.2));
        rig.damage_one(Way::ToBoard, at, |_| vec![line::WRITE]);
        assert_eq!(run(&mut line, &bait), run(&mut model, &bait));
    }
    rig.mend();
    assert!(run(&mut line, &everything()) == run(&mut model, &everything()));
}

#[test]
fn a_read_is_made_again_unless_it_covers_the_data_port() {
    let rig = Rig::new();
    let mut line = rig.open();
    for port in [0, 3].map(|station| on_board(station, NO_DATA.address)) {
        for (first, words, is_repaired) in
            [(port, 1, false), (port - 8, 3, false), (port - 8, 2, true), (port + 4, 3, true)]
        {
            rig.damage_one(Way::ToHost, 1, |byte| vec![!byte]);
            let error = line.read(first, &mut vec![0; words]).err().map(|it| it.to_string());
            assert_eq!(error.is_none(), is_repaired, "{words} words from {first:#x}");
            assert!(error.is_none_or(|it| it.contains(&format!("{port:#x}, which may not be"))));
            line.get(SCRATCH).unwrap();
        }
    }
}

#[test]
fn a_fifo_is_never_read_twice_and_the_line_outlives_the_error() {
    let rig = Rig::new();
    let mut line = rig.open();
    let mut words = [0; 3];
    line.transfer(&mut [Burst::Read(SCRATCH.address, Step::Fixed, &mut words)]).unwrap();
    assert_eq!(words, [0x1234_5678; 3]);

    rig.damage_one(Way::ToHost, 5, |byte| vec![!byte]);
    let error = line.transfer(&mut [Burst::Read(SCRATCH.address, Step::Fixed, &mut words)]);
    let cause = "the line damaged words read from 0x00000004, which may not be read twice";
    assert_eq!(error.unwrap_err().to_string(), format!("{}: {cause}", rig.port.display()));
    line.set(SCRATCH, 5).unwrap();
    assert_eq!(line.get(SCRATCH).unwrap(), 5);
}
