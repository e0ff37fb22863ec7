//! The controller under a client's commands.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use troop_spec::sdram::{Chip, Place};

use crate::rig::{CHIPS, Command, Rig};

/// Commands of any length about the ends of a few pages, so that rows clash and beats are read again.
pub fn random(chip: Chip, seed: u64, count: usize) -> impl Iterator<Item = Command> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let page = 1 << chip.column_bits;
    let mut ends: Vec<_> =
        (0..9).map(|_| page * rng.random_range(1..chip.beats() / page)).collect();
    ends.extend([page, chip.beats() - 128]);
    (0..count).map(move |_| Command {
        write: rng.random(),
        address: ends[rng.random_range(0..ends.len())] - 64 + 2 * rng.random_range(0..=64),
        beats: 2 * (1 + (rng.random_range(0..32) >> rng.random_range(0..6))),
        pause: if rng.random_ratio(1, 4) { rng.random_range(0..24) } else { 0 },
    })
}

#[test]
fn random_commands_read_what_was_written_and_the_chip_holds_it_where_the_spec_says() {
    for chip in CHIPS {
        let mut rig = Rig::started(chip);
        assert_eq!(rig.play(random(chip, 1, 30_000)).1, 0);
        for (address, beat) in rig.memory.clone() {
            assert_eq!(*rig.sdram().beat(address), beat, "{address:#x}");
        }
    }
}

#[test]
fn a_flipped_bit_is_read_as_it_lies() {
    let mut rig = Rig::started(Chip::M12L64322);
    *rig.sdram().beat(1001) ^= 4;
    assert_eq!(rig.play([Command { write: false, address: 1000, beats: 10, pause: 0 }]).1, 1);
}

#[test]
fn short_commands_keep_the_pins_busy() {
    for (chip, beats) in [(Chip::IS42S16160, 40), (Chip::M12L64322, 10)] {
        let mut rig = Rig::started(chip);
        let mut share = |write: fn(u32) -> bool, address: &dyn Fn(u32) -> u32| {
            let command = |at| Command { write: write(at), address: address(at), beats, pause: 0 };
            let (clocks, wrong) = rig.play((0..3000).map(command));
            assert_eq!(wrong, 0);
            let share = f64::from(3000 * beats) / clocks as f64;
            println!("{beats} beats: {share:.3}");
            share
        };
        let hop = |at| chip.address(Place { bank: at % 4, row: at % 2047, column: 0 });
        for write in [|_| false, |_| true] {
            assert!(share(write, &|at| at * beats) > 0.97);
            assert!(share(write, &hop) > 0.97, "each in a new row of another bank");
        }
        let turns = share(|at| at % 3 == 2, &|at| at * beats);
        assert!(turns > 0.97 * f64::from(3 * beats) / f64::from(3 * beats + 4));
    }
}

#[test]
fn a_row_outlasts_its_retention_time_at_the_slowest_clock() {
    let mut rig = Rig::new(Chip::IS42S16160, troop_spec::sdram::timing::MIN_HZ);
    rig.start();
    let commands: Vec<_> = random(Chip::IS42S16160, 2, 300).collect();
    rig.play(commands.iter().map(|&it| Command { write: true, ..it }));
    rig.bus.simulator().tick(2 * 64 * 20_000);
    assert_eq!(rig.play(commands.iter().map(|&it| Command { write: false, ..it })).1, 0);
}
