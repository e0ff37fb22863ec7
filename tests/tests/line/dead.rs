//! Lines that cannot be repaired. Each ends in an error that names its cause.

use std::{fmt::Debug, thread, time::Duration};

use troop_backend::serve::Terminal;
use troop_bus::{Bus, serial::Serial};
use troop_spec::map::{identity::SCRATCH, station::MEMORY};

use crate::rig::*;

#[track_caller]
fn assert_fails<T>(outcome: Result<T, impl Debug + ToString>, cause: &str) {
    let message = outcome.err().expect("an error").to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn an_unplugged_adapter() {
    let mut rig = Rig::new();
    let mut line = rig.open();
    rig.unplug();
    assert_fails(line.get(SCRATCH), "the line has gone, as if unplugged");
    assert_fails(Serial::open(&rig.port), "cannot open the line: No such file");
}

#[test]
fn a_cut_wire() {
    let rig = Rig::new();
    let mut line = rig.open();
    rig.damage(|_, _| vec![]);
    assert_fails(line.write(MEMORY.base, &[0; 50_000]), "the board has stopped answering");
    drop(line);
    assert_fails(Serial::open(&rig.port), "nothing answers");
}

#[test]
fn nothing_but_noise() {
    let rig = Rig::new();
    let mut line = rig.open();
    rig.damage(|way, byte| vec![if way == Way::ToHost { !byte } else { byte }]);
    assert_fails(line.get(SCRATCH), "the line is too noisy");
    drop(line);
    assert_fails(Serial::open(&rig.port), "what answers is not a Troop bridge");
}

#[test]
fn a_device_that_never_stops_talking() {
    let folder = tempfile::tempdir().unwrap();
    let (port, mut fuel) = (folder.path().join("port"), 0..60_000);
    let terminal = Terminal::new(&port).unwrap();
    terminal.publish().unwrap();
    let opening = thread::spawn(move || Serial::open(&port));
    while !opening.is_finished() {
        fuel.next().expect("the host still listens");
        terminal.receive(&mut [0; 4096], Duration::from_millis(1)).unwrap();
        terminal.send(b"$GPGGA").unwrap();
    }
    assert_fails(opening.join().unwrap(), "what answers is not a Troop bridge");
}

#[test]
fn a_reset_board() {
    let mut rig = Rig::new();
    let mut line = rig.open();
    line.set(SCRATCH, 1).unwrap();
    rig.press_button();
    assert_fails(line.set(SCRATCH, 2), "the board has been reset");
    assert_fails(line.get(SCRATCH), "the board has been reset");
    drop(line);
    assert_eq!(rig.open().get(SCRATCH).unwrap(), 0x1234_5678);
}

#[test]
fn a_file_that_is_no_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_fails(Serial::open(file.path()), "cannot open the line");
    assert_eq!(file.as_file().metadata().unwrap().len(), 0);
}
