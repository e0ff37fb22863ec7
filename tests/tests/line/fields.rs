//! What moving a whole field costs on the serial line.

use std::sync::{Arc, Mutex};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use troop_backend::serve::Board;
use troop_boards::{Choices, Plan};
use troop_bus::serial::Serial;
use troop_runtime::{Access, Machine};
use troop_sim::Options;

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
