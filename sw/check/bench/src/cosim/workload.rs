//! The program that every simulator runs, and the answer that each must give.
//!
//! An idle machine flatters a simulator, and so do numbers that repeat. Here every clock has a
//! multiply-add beside a load or a store, and the numbers are chaotic: in each pass, every value
//! becomes x² − 1.9 of the value in the same place on the next node.

use troop_spec::{
    Direction, Mesh,
    isa::{
        Address, MadOp, MadReg, MadWord, Operand, Transfer, Word, ZInstruction, ZOp, ZReg,
        address::towards, timing,
    },
    map::ape::*,
};

/// The values on each node. A pass loads them all, then stores them all.
const VALUES: u32 = 32;
/// The clocks from a value's load to its multiply-add, and from there to its store.
const LAG: u32 = VALUES / 2;
const _: () = assert!(LAG >= timing::LOAD && LAG >= timing::OPERATION);

/// The MAD clocks of one pass.
pub const PASS_CLOCKS: u32 = 2 * VALUES;
const PASS_WORDS: u32 = PASS_CLOCKS / timing::CLOCKS_PER_WORD;
/// The words that send the constant to the nodes, and wait for it.
const OPENING_WORDS: u32 = 1 + timing::LOAD / timing::CLOCKS_PER_WORD;
/// Enough clocks for the opening, and for the pipelines to fill and to run dry.
const SPARE_CLOCKS: u32 = 100;

const CONSTANT: f32 = 1.9;
const CONSTANT_BITS: ZReg = ZReg(1);
const NEXT_NODE: ZReg = ZReg(2);
const SUBTRAHEND: MadReg = MadReg(2);

/// What the host does on the bus.
#[derive(Clone, Copy)]
pub enum Step {
    Write(u32, u32),
    Read(u32),
    /// Lets the core run, for no more than this many clocks.
    Run(u32),
}

fn mad_word(clock: u32) -> MadWord {
    let register = |value: u32| MadReg(SUBTRAHEND.0 + 1 + (value % VALUES) as u8);
    let value = register(clock + VALUES - LAG);
    MadWord {
        op: MadOp::MulSub,
        d: value,
        a: value,
        b: value,
        c: SUBTRAHEND,
        transfer: if clock < VALUES { Transfer::Load } else { Transfer::Store },
        r: register(clock),
        offset: (clock % VALUES) as u8,
    }
}

fn program() -> Vec<Word> {
    let from = |base| Address { base, ..Address::default() };
    let mut words = vec![Word::NOP; OPENING_WORDS as usize];
    words[0].address = from(CONSTANT_BITS);
    words[0].mad[0].r = SUBTRAHEND;
    words.extend((0..PASS_CLOCKS).step_by(2).map(|clock| Word {
        address: from(if clock < VALUES { NEXT_NODE } else { ZReg::ZERO }),
        mad: [clock, clock + 1].map(mad_word),
        ..Word::NOP
    }));
    let (last, top) = (words.len() - 1, Operand::Immediate(OPENING_WORDS as i32));
    words[last - timing::DELAY_SLOTS as usize].z =
        ZInstruction::new(ZOp::Jump, ZReg::ZERO, ZReg::ZERO, top);
    words
}

/// Each node's values at the start.
fn first_values(mesh: Mesh) -> Vec<Vec<f32>> {
    let value = |node, place| (node * VALUES + place + 1) as f32 / (mesh.nodes() * VALUES) as f32;
    (0..mesh.nodes()).map(|node| (0..VALUES).map(|place| value(node, place)).collect()).collect()
}

/// Loads a station that has just been powered up, runs `passes`, and reads the first node's values.
pub fn script(mesh: Mesh, passes: u32) -> Vec<Step> {
    let lanes = program().into_iter().flat_map(|word| word.encode().expect("the words are fixed"));
    let mut steps: Vec<_> =
        (0..).zip(lanes).map(|(index, lane)| Step::Write(PROGRAM.at(index), lane)).collect();
    for (node, values) in (0..).zip(first_values(mesh)) {
        steps.push(Step::Write(NODE.address, node));
        let write = |(place, x): (u32, f32)| Step::Write(NODE_MEMORY.at(place), x.to_bits());
        steps.extend((0..).zip(values).map(write));
    }
    steps.extend([
        Step::Write(NODE.address, 0),
        Step::Write(Z_REGISTERS.at(CONSTANT_BITS.0.into()), CONSTANT.to_bits()),
        Step::Write(Z_REGISTERS.at(NEXT_NODE.0.into()), towards(Direction::Right)),
        Step::Write(BUDGET.address, OPENING_WORDS + passes * PASS_WORDS),
        Step::Write(CONTROL.address, control::START.mask()),
        Step::Run(passes * PASS_CLOCKS + SPARE_CLOCKS),
    ]);
    steps.extend((0..VALUES).map(|place| Step::Read(NODE_MEMORY.at(place))));
    steps
}

/// What the script reads, by the host's own arithmetic.
pub fn answer(mesh: Mesh, passes: u32) -> Vec<u32> {
    let origin = (0..passes).fold(0, |node, _| mesh.neighbour(node, Direction::Right));
    let last = |&first| (0..passes).fold(first, |x: f32, _| x.mul_add(x, -CONSTANT)).to_bits();
    first_values(mesh)[origin as usize].iter().map(last).collect()
}
