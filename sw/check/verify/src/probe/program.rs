//! Runs a program in which every node multiplies and adds, and reads its six neighbours and its constants.

use anyhow::{Result, ensure};
use troop_bus::{Burst, Bus, Step};
use troop_spec::{
    ApeConfig, Direction,
    isa::{
        Address, MadOp, MadReg, MadWord, Operand, Transfer, Word, ZInstruction, ZOp, ZReg,
        address::towards, timing,
    },
    map::ape::*,
};

use super::{
    FAILED, await_halt,
    memory::{Run, transfer},
    scramble,
};

/// Node memory holds three operands, then their result, each neighbour's first operand, the results of
/// `WITH_CONSTANTS`, and the two constants. Word `n` passes through register `FIRST + n`, and direction `n` is in
/// the Z-CPU's register `1 + n`.
const RESULT: u8 = 3;
const EXACT: u8 = RESULT + 1 + Direction::ALL.len() as u8;
const STORED: u8 = EXACT + WITH_CONSTANTS.len() as u8;
const WORDS: u8 = STORED + CONSTANTS.len() as u8;
const FIRST: u8 = 2;

const CONSTANTS: [(MadReg, f32); 2] = [(MadReg::ZERO, 0.0), (MadReg::ONE, 1.0)];
/// Each read port has its own copy of the constants, which only the bitstream sets. No rounding can hide a
/// wrong bit of one in these multiply-adds.
const WITH_CONSTANTS: [([MadReg; 3], f32); 4] = {
    let (zero, one, any) = (MadReg::ZERO, MadReg::ONE, MadReg(FIRST));
    [
        ([zero, any, zero], 0.0),
        ([any, zero, zero], 0.0),
        ([one, one, zero], 1.0),
        ([zero, zero, one], 1.0),
    ]
};

fn program() -> Vec<Word> {
    let register = |word| MadReg(FIRST + word);
    let with = |base, mad| Word {
        address: Address { base: ZReg(base), ..Address::default() },
        mad: [mad, MadWord::NOP],
        ..Word::NOP
    };
    let load = |word, base, offset| {
        with(base, MadWord { transfer: Transfer::Load, r: register(word), offset, ..MadWord::NOP })
    };
    let pause = |clocks: u32| vec![Word::NOP; clocks.div_ceil(timing::CLOCKS_PER_WORD) as usize];
    let mul_add = |[a, b, c]: [MadReg; 3], word| {
        with(0, MadWord { op: MadOp::MulAdd, a, b, c, d: register(word), ..MadWord::NOP })
    };
    let store =
        |r, offset| with(0, MadWord { transfer: Transfer::Store, r, offset, ..MadWord::NOP });

    let mut words = Vec::from_iter((0..RESULT).map(|word| load(word, 0, word)));
    words.extend((RESULT + 1..EXACT).map(|word| load(word, word - RESULT, 0)));
    words.extend(pause(timing::LOAD));
    words.push(mul_add([0, 1, 2].map(register), RESULT));
    words.extend((EXACT..).zip(WITH_CONSTANTS).map(|(word, (sources, _))| mul_add(sources, word)));
    words.extend(pause(timing::OPERATION));
    words.extend((RESULT..STORED).map(|word| store(register(word), word)));
    words.extend((STORED..).zip(CONSTANTS).map(|(word, (constant, _))| store(constant, word)));
    words
}

fn run_to_trap(bus: &mut impl Bus, words: &[Word]) -> Result<()> {
    let z = ZInstruction::new(ZOp::Trap, ZReg::ZERO, ZReg::ZERO, Operand::Immediate(0));
    let words = [words, &[Word { z, ..Word::NOP }]].concat();
    let lanes = words.iter().flat_map(|word| word.encode().expect("every field is small"));
    bus.transfer(&mut [
        Burst::Write(CONTROL.address, Step::Next, &[control::RESET.mask()]),
        Burst::Write(PROGRAM.base, Step::Next, &Vec::from_iter(lanes)),
        Burst::Write(BUDGET.address, Step::Next, &[words.len() as u32]),
        Burst::Write(CONTROL.address, Step::Next, &[control::START.mask()]),
    ])?;
    let status = await_halt(bus)?;
    let has_trapped = status::TRAPPED.is_set(status) && !status::FAULT.is_set(status);
    ensure!(has_trapped, "{FAILED}: a program stopped early, with status {status:#x}");
    Ok(())
}

/// Numbers from 1 to 2 in size, with all their bits in use.
fn operands(node: u32) -> [f32; RESULT as usize] {
    [0, 1, 2].map(|word| f32::from_bits(scramble(3 * node + word) & 0x807f_ffff | 0x3f80_0000))
}

pub(super) fn test(
    bus: &mut impl Bus,
    ape: &ApeConfig,
    passed: &mut dyn FnMut(&str),
) -> Result<()> {
    let run = |node| {
        let mut words = operands(node).map(f32::to_bits).to_vec();
        words.resize(WORDS.into(), 0);
        Run { node: Some(node), address: NODE_MEMORY.base, words }
    };
    let mut runs = Vec::from_iter((0..ape.mesh.nodes()).map(run));
    transfer(bus, &mut runs, true)?;

    bus.write(Z_REGISTERS.at(1), &Vec::from_iter(Direction::ALL.iter().copied().map(towards)))?;
    // Registers outlast a reset, so a small memory takes the program in pieces.
    for piece in program().chunks(ape.program_words as usize - 1) {
        run_to_trap(bus, piece)?;
    }

    transfer(bus, &mut runs, false)?;
    for (node, Run { words, .. }) in (0..).zip(&runs) {
        let [a, b, c] = operands(node);
        let (found, right) = (f32::from_bits(words[RESULT as usize]), a.mul_add(b, c));
        ensure!(
            found.to_bits() == right.to_bits(),
            "{FAILED}: node {node} makes {a} × {b} + {c} {found}, not {right}"
        );
        for (&direction, &found) in Direction::ALL.iter().zip(&words[RESULT as usize + 1..]) {
            let right = operands(ape.mesh.neighbour(node, direction))[0].to_bits();
            ensure!(
                found == right,
                "{FAILED}: node {node} reads {found:#010x} from its {} neighbour, not {right:#010x}",
                direction.name()
            );
        }
        let exact = WITH_CONSTANTS.map(|it| it.1).into_iter().chain(CONSTANTS.map(|it| it.1));
        for (right, &found) in exact.zip(&words[EXACT as usize..]) {
            ensure!(
                found == right.to_bits(),
                "{FAILED}: node {node} makes {found:#010x} of its constants 0 and 1, not {right}"
            );
        }
    }
    passed("arithmetic and neighbours");
    Ok(())
}
