//! A line that is sound, and as slow as a netlist is in simulation.

use std::{thread, time::Duration};

use troop_bus::Bus;
use troop_spec::map::station::MEMORY;

use crate::rig::*;

/// Nothing comes back until a frame is through, and a full one takes over five seconds here.
#[test]
fn is_not_taken_for_dead() {
    let rig = Rig::new();
    rig.damage(|way, byte| {
        if way == Way::ToBoard {
            thread::sleep(Duration::from_millis(5));
        }
        vec![byte]
    });
    let (mut line, words, mut stored) = (rig.open(), Vec::from_iter(1000..1255), [0; 255]);
    line.write(MEMORY.base, &words).unwrap();
    rig.mend();
    line.read(MEMORY.base, &mut stored).unwrap();
    assert_eq!(words, stored);
}
