//! UARTBone as LiteX speaks it, byte by byte.

use std::{
    fs::File,
    io::{Read, Write},
    thread,
    time::Duration,
};

use troop_bus::Bus;
use troop_spec::{line::SILENCE, map::identity::SCRATCH};

use crate::rig::*;

const READ_SCRATCH: &str = "02 01 00000001";

fn bytes(hex: &str) -> Vec<u8> {
    let digits = hex.replace(' ', "");
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    (0..digits.len()).step_by(2).map(byte).collect()
}

#[track_caller]
fn exchange(port: &mut File, request: &str, reply: &str) {
    port.write_all(&bytes(request)).unwrap();
    let (expected, mut received) = (bytes(reply), Vec::new());
    for _ in 0..2000 {
        // It stops at the first moment when there is nothing to read.
        let _ = port.read_to_end(&mut received);
        if received.len() >= expected.len() {
            break;
        }
        thread::sleep(Duration::from_millis(5));
    }
    assert_eq!(received, expected);
}

/// Long enough even for a server that is short of processor time.
fn keep_silent() {
    thread::sleep(10 * SILENCE);
}

#[test]
fn all_four_commands() {
    let rig = Rig::new();
    let port = &mut open_raw(&rig.port);
    exchange(port, "02 02 00000000", "54726f70 12345678");
    exchange(port, "01 03 04000001 01020304 f0f1f0f1 0000000c", "");
    exchange(port, "03 02 04000003 0000000d 0000000e", "");
    exchange(port, "02 05 04000000", "00000000 01020304 f0f1f0f1 0000000e 00000000");
    exchange(port, "04 02 04000001", "01020304 01020304");
    exchange(port, "04 ff 00000001", &"12345678".repeat(255));
}

#[test]
fn silence_ends_half_a_request_and_a_stray_byte() {
    let rig = Rig::new();
    let port = &mut open_raw(&rig.port);
    for unfinished in ["01 01 00000001 dead", "41 01 01 00000001 deadbeef", "01 00 00000001"] {
        exchange(port, unfinished, "");
        keep_silent();
        exchange(port, READ_SCRATCH, "12345678");
    }
}

#[test]
fn plain_and_framed_hosts_take_turns() {
    let rig = Rig::new();
    let port = &mut open_raw(&rig.port);
    exchange(port, "01 01 00000001 0000002a 02 01 00000001", "0000002a");
    let mut line = rig.open();
    assert_eq!(line.get(SCRATCH).unwrap(), 42);
    line.set(SCRATCH, 43).unwrap();
    drop(line);
    keep_silent();
    exchange(port, READ_SCRATCH, "0000002b");
}

/// The example in docs/guides/boards.md, whose CRCs are those of Python's `zlib.crc32`.
#[test]
fn a_frame_worked_by_hand() {
    let rig = Rig::new();
    exchange(
        &mut open_raw(&rig.port),
        "f0 f0 e1 62 61 60 60 60 61 65 67 da 67 c4 f1 91 f0",
        "12 34 56 78 07 00 24 e3 b8 50",
    );
}
