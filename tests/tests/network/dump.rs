//! Reads that must change nothing: net-out's queue, and every register of `csr.csv`, as by `litex_cli --regs`.

use rstest::rstest;
use troop_backend::{Backend, Request};
use troop_bus::Bus;
use troop_spec::{
    Mesh,
    map::{
        ape::{BUDGET, CONTROL, STATUS, control},
        net::net_out::{NO_DATA, NO_QUEUE, Phase},
    },
    net::{Function, Operation},
};

use crate::rig::pair;

/// Without the log's clock, which runs whether it is read or not.
fn dump(bus: &mut impl Bus) -> Vec<(String, u32)> {
    let read = |row: &str| {
        let ["csr_register", name, address, ..] = Vec::from_iter(row.split(','))[..] else {
            return None;
        };
        let mut word = [0];
        bus.read(u32::from_str_radix(&address[2..], 16).unwrap(), &mut word).unwrap();
        (!name.starts_with("log_now")).then(|| (name.to_owned(), word[0]))
    };
    troop_spec::export::litex_csv().lines().filter_map(read).collect()
}

#[rstest]
fn a_dump_raises_no_error_and_takes_no_word(
    #[values(Backend::Verilator, Backend::Model)] on: Backend,
) {
    let (mut near, mut far, cluster) = pair(&on);
    let mut bus = cluster.station(near.number);
    assert!(dump(&mut bus).len() > 50);
    far.fill(100, &[7, 8]);
    near.load(&[100]);
    near.launch(far.number, 2, Operation::Read, Function::NetOp);
    near.settle();
    assert_eq!(dump(&mut bus), dump(&mut bus));
    assert_eq!(near.drain(), [7, 8]);
}

#[rstest]
fn the_queue_shows_a_leg_before_and_after_its_words_are_taken(
    #[values(Backend::Verilator, Backend::Model)] on: Backend,
) {
    let (mut near, mut far, cluster) = pair(&on);
    let (mut bus, answer) = (cluster.station(near.number), Vec::from_iter(1000..1256));
    near.load(&[1]);
    near.launch(far.number, 0, Operation::Rop, Function::NetOpStat);
    far.mail(troop_spec::map::net::net_in::Move::Asked);
    far.answer(Function::RespondFinal, &answer);
    near.settle();
    let expected = [&[near.status().0], &answer[..]].concat();
    let mut assert_shown = || {
        let mut words = [0; 257];
        bus.write(NO_QUEUE.base, &words).unwrap();
        bus.read(NO_QUEUE.base, &mut words).unwrap();
        assert_eq!(words[..], expected);
    };
    assert_shown();
    assert_eq!(near.get(NO_DATA), expected[0]);
    assert_shown();
    assert_eq!(near.finish(Phase::Idle), (true, answer));
    assert_shown();
}

#[rstest]
fn a_running_core_refuses_nothing_of_it(#[values(Backend::Verilator, Backend::Model)] on: Backend) {
    let request = Request::new(troop_backend::config(Mesh::SINGLE));
    let mut bus = troop_backend::open(&on, &request).unwrap().remove(0);
    bus.set(BUDGET, 50_000).unwrap();
    bus.set(CONTROL, control::START.mask()).unwrap();
    dump(&mut bus);
    assert_eq!(bus.get(STATUS).unwrap(), 0);
}
