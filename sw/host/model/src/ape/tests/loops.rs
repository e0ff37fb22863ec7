//! Random programs of loops, whose addresses and neighbours change from pass to pass.

use rand::{Rng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use troop_spec::{
    Direction,
    isa::{address::towards, timing::STORE_TO_LOAD, *},
};

use super::{
    naive::Action,
    script::{Script, WORDS as SCRIPT_WORDS},
};
use crate::ape::{hazards::Hazards, program::Decoded};

/// The most that [`SHIFT`] adds to a script's words.
const MOST_SHIFT: u32 = 7;
/// The words of node memory that a program needs, unless it is reckless.
pub const NODE_WORDS: u32 = SCRIPT_WORDS + 2 * MOST_SHIFT + 9;

/// Registers 1 to 6 hold the directions.
const SHIFT: ZReg = ZReg(7);
/// Zero and a direction, by turns.
const SOMETIMES: ZReg = ZReg(8);
const COUNTER: ZReg = ZReg(9);
const SENT: ZReg = ZReg(10);
/// The rest are for instructions at random.
const FIRST_FREE: u8 = 11;

pub struct Loops<'a> {
    random: &'a mut ChaCha8Rng,
    words: Vec<Word>,
    hazards: Hazards,
    /// The words since the last store.
    since_store: u32,
    /// It may fault, and load a word too soon after storing it.
    is_reckless: bool,
    /// In this loop, the words that come from neighbours lie beyond all others, which have one symbol.
    is_apart: bool,
}

fn z(op: ZOp, d: ZReg, a: ZReg, x: i32) -> Word {
    Word { z: ZInstruction::new(op, d, a, Operand::Immediate(x)), ..Word::NOP }
}

impl<'a> Loops<'a> {
    /// A loop for each length of script, and then a trap.
    pub fn write(random: &'a mut ChaCha8Rng, lengths: &[usize], is_reckless: bool) -> Vec<Word> {
        let mut loops = Self {
            random,
            words: Vec::new(),
            hazards: Hazards::taken_over(0),
            since_store: 0,
            is_apart: false,
            is_reckless,
        };
        loops.push(Word {
            mad: [MadWord { op: MadOp::Test, ..MadWord::NOP }, MadWord::NOP],
            ..Word::NOP
        });
        for (register, &way) in (1..).zip(Direction::ALL) {
            loops.push(z(ZOp::Add, ZReg(register), ZReg::ZERO, towards(way) as i32));
        }
        if is_reckless {
            loops.push(z(ZOp::Divide, ZReg::ZERO, ZReg(1), 0));
        }
        lengths.iter().for_each(|&length| loops.repeat(length));
        loops.push(z(ZOp::Trap, ZReg::ZERO, ZReg::ZERO, 1));
        loops.words
    }

    /// After as many idle words as it needs.
    fn push(&mut self, word: Word) {
        let loads = word.mad.iter().any(|mad| mad.transfer == Transfer::Load);
        while self.hazards.clone().admit(&Decoded::new(word)).is_err()
            || loads && !self.is_reckless && self.since_store < STORE_TO_LOAD / 2
        {
            self.push(Word::NOP);
        }
        self.hazards.admit(&Decoded::new(word)).unwrap();
        self.since_store =
            if word.mad.iter().any(|mad| mad.transfer.stores()) { 0 } else { self.since_store + 1 };
        self.words.push(word);
    }

    /// Lets the results of one pass arrive before the next, unless it is reckless.
    fn rest(&mut self) {
        let words = if self.is_reckless {
            *[0, 5, 20].choose(self.random).unwrap()
        } else {
            timing::DIVIDE
        };
        (0..words).for_each(|_| self.push(Word::NOP));
    }

    fn repeat(&mut self, length: usize) {
        let (passes, way) =
            (self.random.random_range(2..7), *Direction::ALL.choose(self.random).unwrap());
        self.push(z(ZOp::Add, SOMETIMES, ZReg::ZERO, 0));
        self.push(z(ZOp::Add, COUNTER, ZReg::ZERO, passes));
        self.rest();
        let target = self.words.len() as u32;
        self.is_apart = !self.is_reckless && self.random.random();
        for action in Script::write(self.random, length) {
            self.act(action);
            match self.random.random_range(0..40) {
                0..6 => self.compute(),
                6 => self.look(),
                _ => {}
            }
        }
        self.push(z(ZOp::Add, SHIFT, SHIFT, 3));
        self.push(z(ZOp::And, SHIFT, SHIFT, MOST_SHIFT as i32));
        self.push(z(ZOp::Xor, SOMETIMES, SOMETIMES, towards(way) as i32));
        self.push(z(ZOp::Sub, COUNTER, COUNTER, 1));
        self.rest();
        let branch = z(ZOp::IfNotEqual, ZReg::ZERO, COUNTER, 0);
        self.push(Word { z: ZInstruction { target, ..branch.z }, ..branch });
        self.push(Word::NOP);
    }

    fn act(&mut self, action: Action) {
        let (mad, address) = match action {
            Action::Operate(mad) => (mad, Address::default()),
            Action::Transfer(Transfer::Send, r, _, value) => {
                self.push(z(ZOp::Add, SENT, ZReg::ZERO, value as i32));
                (MadWord { r, ..MadWord::NOP }, Address { base: SENT, ..Address::default() })
            }
            Action::Transfer(transfer, r, way, word) => {
                let way = way.filter(|_| !self.is_apart || transfer == Transfer::Load);
                let word = if self.is_apart && way.is_some() {
                    SCRIPT_WORDS + MOST_SHIFT + word % 9
                } else {
                    word
                };
                let (displacement, offset) = Address::split(word as i32).unwrap();
                let base = match way.and_then(|way| Direction::ALL.iter().position(|&it| it == way))
                {
                    Some(_) if self.random.random_ratio(1, 30) => SOMETIMES,
                    Some(at) => ZReg(1 + at as u8),
                    None => ZReg::ZERO,
                };
                let is_shifted =
                    self.is_apart || word % 7 == 0 || self.is_reckless && self.random.random();
                let index = if is_shifted { SHIFT } else { ZReg::ZERO };
                (
                    MadWord { transfer, r, offset, ..MadWord::NOP },
                    Address { base, index, displacement },
                )
            }
        };
        let mut word = Word {
            address: if mad.transfers() { address } else { Address::default() },
            ..Word::NOP
        };
        word.mad[self.random.random_range(0..2)] = mad;
        self.push(word);
    }

    /// An instruction of the Z-CPU. A branch skips one word.
    fn compute(&mut self) {
        let [d, a, x] =
            [(); 3].map(|()| ZReg(self.random.random_range(FIRST_FREE..FIRST_FREE + 4)));
        let number = *[0, 1, -1, 5, 33, -200].choose(self.random).unwrap();
        let op = *ZOp::ALL.choose(self.random).unwrap();
        let mut word = z(op, d, a, number);
        match op {
            ZOp::Check | ZOp::Index if !self.is_reckless => word = z(op, d, SHIFT, 99),
            ZOp::Divide if !self.is_reckless => word = z(op, d, a, number | 1),
            ZOp::Add | ZOp::Trap => {
                word = z(
                    ZOp::Add,
                    d,
                    ZReg::ZERO,
                    *[i32::MIN, -7, 1 << 27].choose(self.random).unwrap(),
                )
            }
            _ if self.random.random() => word.z.x = Operand::Register(x),
            _ => {}
        }
        self.push(word);
        if op.is_branch() || op == ZOp::Jump {
            let (at, target) = (self.words.len() - 1, self.words.len() as u32 + 2);
            match op {
                ZOp::Jump => self.words[at].z.x = Operand::Immediate(target as i32),
                _ => self.words[at].z.target = target,
            }
            self.push(Word::NOP);
            self.push(z(ZOp::Xor, ZReg(FIRST_FREE + 4), ZReg(FIRST_FREE + 4), at as i32));
            self.push(Word::NOP);
        }
    }

    /// A vote, or flags that are raised on a condition.
    fn look(&mut self) {
        let [a, b, c, d] = [8, 8, 16, 32].map(|end| MadReg(self.random.random_range(0..end)));
        let op = *[MadOp::Test, MadOp::Raise].choose(self.random).unwrap();
        self.act(Action::Operate(MadWord { op, d, a, b, c, ..MadWord::NOP }));
    }
}
