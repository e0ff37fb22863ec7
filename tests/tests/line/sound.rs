//! A line that works.

use std::sync::{Arc, Mutex};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rstest::rstest;
use troop_backend::serve::{Board, PACE};
use troop_boards::{Choices, Plan};
use troop_bus::{Bus, identify, serial::Serial};
use troop_hdl::Pace;
use troop_sim::Options;
use troop_spec::map::{self, ape::*, station::MEMORY};
use troop_verify::probe::{Depth, self_test};

use crate::rig::*;

#[test]
fn transfers_do_what_they_do_to_the_model_and_need_no_repair() {
    let (rig, mut model, mut random) = (Rig::new(), model(), ChaCha8Rng::seed_from_u64(1));
    let mut line = rig.open();
    assert_eq!(identify(&mut line).unwrap(), plan().config.station);
    for (count, longest) in [(0, 1), (1500, 2), (200, 40), (40, WORDS)] {
        let accesses = [jumble(&mut random, count, longest), everything()].concat();
        assert!(run(&mut line, &accesses) == run(&mut model, &accesses), "{count} of {longest}");
    }
    assert_eq!(line.repairs(), 0);
}

#[test]
fn writing_and_then_reading_every_node_needs_no_answer_on_the_way() {
    let rig = Rig::new();
    let mut line = rig.open();
    let mut accesses = vec![write(MEMORY.base, &[7; 100])];
    for node in 0..3 {
        accesses.extend([write(NODE.address, &[node]), read(NODE_MEMORY.base, 300)]);
    }
    // The cable keeps every answer back until it has seen them all.
    let answers = Arc::new(Mutex::new(Vec::new()));
    let kept = answers.clone();
    rig.damage(move |way, byte| {
        let mut kept = kept.lock().unwrap();
        if way == Way::ToBoard {
            return vec![byte];
        }
        kept.push(byte);
        match kept.len().cmp(&(3 * 300 * 4)) {
            std::cmp::Ordering::Less => vec![],
            std::cmp::Ordering::Equal => kept.clone(),
            std::cmp::Ordering::Greater => vec![byte],
        }
    });
    assert!(run(&mut line, &accesses) == run(&mut model(), &accesses));
    assert_eq!(line.repairs(), 0);
}

#[test]
fn a_wait_ends_at_its_word_or_at_its_time() {
    let rig = Rig::new();
    let mut line = rig.open();
    assert_eq!(line.wait(PC.address, !0, 300, 1000).unwrap(), None);
    line.set(BUDGET, 300).unwrap();
    line.set(CONTROL, control::START.mask()).unwrap();
    assert_eq!(line.wait(PC.address, !0, 300, u64::MAX).unwrap(), Some(300));
}

#[test]
fn a_line_has_one_owner_at_a_time() {
    let rig = Rig::new();
    let first = rig.open();
    let refusal = Serial::open(&rig.port).err().unwrap().to_string();
    assert_eq!(refusal, format!("{}: another program is using the line", rig.port.display()));
    drop(first);
    rig.open();
}

fn icebreaker() -> Plan {
    let mut choices = Choices::default();
    choices.profile = Some("bridge".into());
    (choices.clock_mhz, choices.station_words) = (Some(19.0), Some(64));
    Plan::new(troop_boards::Board::named("icebreaker").unwrap(), &choices).unwrap()
}

/// At 6.25 clocks a bit, nearly the fewest that a board is allowed.
#[rstest]
fn an_adapter_may_be_two_percent_off(#[values(0.98, 1.0, 1.02)] factor: f64) {
    let plan = icebreaker();
    let pace = Pace { bit: plan.pace().bit, ..PACE };
    let (design, adapter) = (plan.simulation(pace), Pace { bit: factor * pace.bit, ..pace });
    let rig = Rig::around(Board::of_design(&design, &plan, adapter, &Options::default()).unwrap());
    let mut line = rig.open();
    self_test(&mut line, Depth::Whole, &mut |_| {}).unwrap();
    run(&mut line, &vec![read(MEMORY.base, 64); 60]);
    assert_eq!((pace.bit, line.repairs()), (6.25, 0));
}

#[test]
fn a_board_built_from_another_map_is_refused() {
    let (plan, hash) = (icebreaker(), map::hash());
    let mut design = plan.simulation(PACE);
    let literal = |hash: u32| format!("32'h{hash:x};");
    assert!(design.verilog.contains(&literal(hash)));
    design.verilog = design.verilog.replace(&literal(hash), &literal(hash ^ 1));
    let rig = Rig::around(Board::of_design(&design, &plan, PACE, &Options::default()).unwrap());
    let refusal = Serial::open(&rig.port).err().unwrap().to_string();
    assert!(refusal.contains("another register map"), "{refusal}");
    assert!(refusal.contains(&format!("{:#010x}", hash ^ 1)), "{refusal}");
}
