//! The model takes each result at its latency, and names the word that reads it sooner.

use troop_bus::Bus;
use troop_model::Station;
use troop_spec::{
    ApeConfig, Mesh, StationConfig,
    isa::{timing::*, *},
    map::ape::*,
};

/// The model's complaint about `words`, if it has one.
fn complaint(words: &[Word]) -> Option<String> {
    let ape = ApeConfig { mesh: Mesh::SINGLE, node_words: 16, program_words: 64, data_words: 16 };
    let mut station =
        Station::new(&StationConfig { ape: Some(ape), ..Default::default() }).unwrap();
    let lanes: Vec<_> = words.iter().flat_map(|word| word.encode().unwrap()).collect();
    station.write(PROGRAM.base, &lanes).unwrap();
    station.set(BUDGET, words.len() as u32).unwrap();
    station.set(CONTROL, control::START.mask()).unwrap();
    station.wait(STATUS.address, 1, 1, 1000).err().map(|error| error.to_string())
}

fn z(op: ZOp, d: u8, a: u8) -> Word {
    Word { z: ZInstruction::new(op, ZReg(d), ZReg(a), Operand::Immediate(1)), ..Word::NOP }
}

fn mad(op: MadOp, d: u8, a: u8) -> MadWord {
    MadWord { op, d: MadReg(d), a: MadReg(a), ..MadWord::NOP }
}

fn transfer(transfer: Transfer, r: u8) -> MadWord {
    MadWord { transfer, r: MadReg(r), ..MadWord::NOP }
}

fn alone(mad: MadWord) -> Word {
    Word { mad: [mad, MadWord::NOP], ..Word::NOP }
}

#[test]
fn the_mads_results() {
    let reader = mad(MadOp::MulAdd, 3, 2);
    for (first, second, latency, what) in [
        (mad(MadOp::Select, 2, 0), reader, OPERATION, "f2"),
        (mad(MadOp::MulAdd, 2, 0), transfer(Transfer::Store, 2), OPERATION, "f2"),
        (transfer(Transfer::Load, 2), reader, LOAD, "f2"),
        (
            transfer(Transfer::Store, 1),
            transfer(Transfer::Load, 2),
            STORE_TO_LOAD,
            "word 0 of node memory",
        ),
    ] {
        let apart = |clocks: u32| {
            let mut words = vec![Word::NOP; clocks as usize];
            words[0].mad[0] = first;
            words[clocks as usize / 2].mad[clocks as usize % 2] = second;
            complaint(&words)
        };
        let early =
            format!("word {} of the program reads {what} 1 clock too early", (latency - 1) / 2);
        assert_eq!([apart(latency), apart(latency - 1)], [None, Some(early)]);
    }
}

#[test]
fn the_z_cpus_results() {
    for (first, second, latency, what) in [
        (z(ZOp::Mul, 2, 0), z(ZOp::Add, 3, 2), SLOW, "z2"),
        (z(ZOp::Divide, 0, 0), z(ZOp::Quotient, 3, 0), DIVIDE, "the result of a division"),
        (alone(mad(MadOp::Test, 0, 0)), z(ZOp::Any, 3, 0), VOTE, "the nodes' votes"),
    ] {
        let apart = |words: u32| {
            complaint(&[vec![first], vec![Word::NOP; words as usize - 1], vec![second]].concat())
        };
        let early = format!("word {} of the program reads {what} 2 clocks too early", latency - 1);
        assert_eq!([apart(latency), apart(latency - 1)], [None, Some(early)]);
    }
}

#[test]
fn words_with_no_meaning() {
    let collision = MadWord { d: MadReg(2), ..transfer(Transfer::Load, 2) };
    for (first, second, why) in [
        (
            z(ZOp::Mul, 2, 0),
            z(ZOp::Add, 2, 0),
            "writes z2 ahead of an earlier instruction that also writes it",
        ),
        (z(ZOp::IfEqual, 0, 0), z(ZOp::Jump, 0, 0), "branches in a delay slot"),
        (Word::NOP, z(ZOp::All, 2, 0), "reads the nodes' votes before any `test`"),
        (Word::NOP, alone(collision), "writes f2 by its operation and by its transfer at once"),
        (Word::NOP, alone(mad(MadOp::Endwhere, 0, 0)), "has an `endwhere` outside any `where`"),
    ] {
        assert_eq!(complaint(&[first, second]), Some(format!("word 1 of the program {why}")));
    }
}
