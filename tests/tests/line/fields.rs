//! What moving a whole field costs on the serial line.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use troop_backend::serve::Board;
use troop_boards::{Choices, Plan};
use troop_bus::{Bus, serial::Serial};
use troop_runtime::{Access, Machine};
use troop_sim::Options;
use troop_spec::{
    line::FLAG,
    map::{identity::SCRATCH, station::MEMORY},
};

use crate::rig::*;

/// More than a block, and no whole number of them.
const REALS: usize = 2500;

#[test]
fn a_field_takes_85_percent_of_the_line_and_shows_its_progress() {
    let mut choices = Choices::default();
    choices.mesh = Some("2x1x1".parse().unwrap());
    choices.node_words = Some(2560);
    let plan = Plan::new(troop_boards::Board::named("ulx3s-85f").unwrap(), &choices).unwrap();
    let rig = Rig::around(Board::new(&plan, &Options::default()).unwrap());
    let options = troop_tao::Options::new(plan.config.station.ape.unwrap().mesh);
    let program = troop_tao::compile(&format!("real v[{REALS}]"), "".as_ref(), &options).unwrap();
    let mut machine = Machine::load(rig.open(), program.program, 0).unwrap();

    let (shown, counted) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new([0; 2])));
    let (show, count) = (shown.clone(), counted.clone());
    machine.watch_transfers(move |it| show.lock().unwrap().push((it.access, it.done, it.bytes)));
    rig.damage(move |way, byte| {
        count.lock().unwrap()[way as usize] += 1;
        vec![byte]
    });

    let mut random = ChaCha8Rng::seed_from_u64(1);
    let reals = Vec::from_iter((0..2 * REALS).map(|_| random.random_range(-1.0..1.0)));
    let bytes = 4 * reals.len() as u64;
    let check = |access, line: &mut Serial| {
        let busier: u64 = std::mem::take(&mut *counted.lock().unwrap()).into_iter().max().unwrap();
        assert!(bytes as f64 / busier as f64 >= 0.85, "{bytes} bytes in {busier}");
        let mut steps = std::mem::take(&mut *shown.lock().unwrap());
        steps.dedup();
        assert!(steps.len() > 2 && steps.is_sorted_by_key(|it| it.1), "{steps:?}");
        assert_eq!((steps.last(), line.repairs()), (Some(&(access, bytes, bytes)), 0));
    };
    machine.write_reals("v", &reals).unwrap();
    check(Access::Load, machine.bus());
    assert_eq!(machine.read_reals("v").unwrap(), reals);
    check(Access::Save, machine.bus());
}

/// Here time is counted in the bytes that the host has sent, so a host that stopped to wait would wait for
/// ever. Then the share above is also a share of the line's rate.
#[test]
fn a_load_never_waits_for_an_adapter_that_takes_18_ms() {
    const LAG: usize = 18 * 300;
    let rig = Rig::new();
    let mut line = rig.open();
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let load =
        [(); 12].map(|()| write(MEMORY.base, &Vec::from_iter((0..WORDS).map(|_| random.random()))));
    let bytes = load.len() * 4 * WORDS as usize;

    line.get(SCRATCH).unwrap();
    let (mut sent, mut last) = (0, FLAG);
    let (mut due, mut kept) = (VecDeque::new(), VecDeque::new());
    rig.damage(move |way, byte| {
        if way == Way::ToBoard {
            sent += 1;
            if byte == FLAG && last != FLAG {
                due.extend([sent + LAG; 6]);
            }
            last = byte;
            return vec![byte];
        }
        kept.push_back(byte);
        let ripe = due.iter().take_while(|&&due| due <= sent || sent >= bytes).count();
        let count = ripe.min(kept.len());
        due.drain(..count);
        kept.drain(..count).collect()
    });
    run(&mut line, &load);
    assert_eq!(line.repairs(), 0);
}
