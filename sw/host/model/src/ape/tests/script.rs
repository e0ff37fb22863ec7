//! Random work for the nodes, in the patterns of compiled code.

use rand::{Rng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use troop_spec::{
    Direction,
    isa::{MadOp, MadReg, MadWord, Relation, Transfer},
};

use super::naive::Action;

/// The words of memory.
pub const WORDS: u32 = 144;

pub struct Script<'a> {
    random: &'a mut ChaCha8Rng,
    actions: Vec<Action>,
    /// How many registers and words are in use. The fewer, the more often they are overwritten.
    registers: u8,
    words: u32,
    /// The share of transfers that go to a neighbour, and so cut segments short.
    remote: f64,
    depth: u32,
}

/// A real that is seldom far from 1, unless it `may_be_wild`.
pub fn real(random: &mut ChaCha8Rng, may_be_wild: bool) -> u32 {
    let wild = [
        1e-44,
        1e-38,
        1e-30,
        -0.0,
        1e30,
        f32::MAX,
        f32::INFINITY,
        -f32::NAN,
        f32::from_bits(0x7f80_0001),
    ];
    let is_wild = may_be_wild && random.random_ratio(1, 300);
    if is_wild { *wild.choose(random).unwrap() } else { random.random_range(-1.0..1f32) }.to_bits()
}

impl<'a> Script<'a> {
    /// At least `length` actions, which close every `where` that they open.
    pub fn write(random: &'a mut ChaCha8Rng, length: usize) -> Vec<Action> {
        let registers = *[6, 16, MadReg::COUNT as u8].choose(random).unwrap();
        let words = *[8, 40, WORDS].choose(random).unwrap();
        let remote = *[0.01, 0.05, 0.3].choose(random).unwrap();
        let mut script = Self { random, actions: Vec::new(), registers, words, remote, depth: 0 };
        while script.actions.len() < length {
            match script.random.random_range(0..32) {
                0..10 => script.chain(),
                10..14 => script.complex_product(),
                14 => script.stores(),
                15..18 => script.condition(),
                18..24 => script.on_bits(),
                _ => script.any_transfer(),
            }
        }
        (0..script.depth).for_each(|_| script.operate(MadOp::Endwhere, [MadReg::ZERO; 4]));
        script.actions
    }

    fn register(&mut self) -> MadReg {
        MadReg(self.random.random_range(0..self.registers))
    }

    fn operate(&mut self, op: MadOp, [d, a, b, c]: [MadReg; 4]) {
        self.actions.push(Action::Operate(MadWord { op, d, a, b, c, ..MadWord::NOP }));
    }

    fn transfer(&mut self, transfer: Transfer, register: MadReg) {
        let way = Direction::ALL.choose(self.random).copied();
        let way = way.filter(|_| self.random.random_bool(self.remote));
        let word = match transfer {
            Transfer::Send => real(self.random, false),
            _ => self.random.random_range(0..self.words),
        };
        let way = way.filter(|_| transfer != Transfer::Send);
        self.actions.push(Action::Transfer(transfer, register, way, word));
    }

    fn any_transfer(&mut self) {
        let (transfer, register) = (*Transfer::ALL.choose(self.random).unwrap(), self.register());
        self.transfer(transfer, register);
    }

    /// A register that mostly has just been given a value, so that results stay in range.
    fn operand(&mut self) -> MadReg {
        let register = self.register();
        match self.random.random_range(0..8) {
            0 => {}
            1..4 => self.transfer(Transfer::Send, register),
            _ => self.transfer(Transfer::Load, register),
        }
        register
    }

    fn store(&mut self, register: MadReg) {
        let transfer = *[Transfer::Store, Transfer::StoreAll].choose(self.random).unwrap();
        self.transfer(transfer, register);
    }

    fn chain(&mut self) {
        let (sum, mut onto) = (self.register(), self.operand());
        for _ in 0..*[1, 1, 2, 3, 12].choose(self.random).unwrap() {
            let [is_quiet, negates_c] = [(); 2].map(|()| self.random.random_ratio(1, 40));
            let op = MadOp::normal(self.random.random(), negates_c, is_quiet);
            let (a, b) = (self.operand(), self.operand());
            self.operate(op, [sum, a, b, std::mem::replace(&mut onto, sum)]);
            if self.random.random_ratio(1, 8) {
                self.any_transfer();
            }
        }
        self.store(sum);
    }

    fn complex_product(&mut self) {
        let [x, y, p, q, r, s] = [(); 6].map(|()| self.operand());
        self.operate(MadOp::MulAdd, [x, p, q, x]);
        self.operate(MadOp::NegAdd, [x, r, s, x]);
        self.operate(MadOp::MulAdd, [y, p, s, y]);
        self.operate(MadOp::MulAdd, [y, r, q, y]);
        self.store(x);
        self.store(y);
    }

    /// To so many words, perhaps of a neighbour, that they may not fit one span.
    fn stores(&mut self) {
        let way = Direction::ALL.choose(self.random).copied().filter(|_| self.random.random());
        let count = *[2, 5, 64, 65].choose(self.random).unwrap();
        for word in WORDS - count as u32..WORDS {
            let register = self.register();
            self.actions.push(Action::Transfer(Transfer::Store, register, way, word));
        }
    }

    fn condition(&mut self) {
        let relation = MadReg(self.random.random_range(0..=Relation::ALWAYS.0));
        let (a, b) = (self.operand(), self.operand());
        let op = match self.random.random_range(0..4) {
            0 if self.depth > 0 => MadOp::Elsewhere,
            1.. if self.depth > 0 && self.random.random_ratio(4, 5) => MadOp::Endwhere,
            _ => MadOp::Where,
        };
        self.depth = self.depth + u32::from(op == MadOp::Where) - u32::from(op == MadOp::Endwhere);
        self.operate(op, [MadReg::ZERO, a, b, relation]);
    }

    /// Its result only chooses between two reals, since random bits would soon make them all wild.
    fn on_bits(&mut self) {
        let [d, a, b, c] = [(); 4].map(|()| self.register());
        let others = Vec::from_iter(MadOp::ALL.iter().filter(|op| op.writes() && !op.is_normal()));
        let op = **others.choose(self.random).unwrap();
        self.operate(op, [d, a, b, c]);
        if op != MadOp::Merge {
            let chosen = self.register();
            self.operate(MadOp::Compare, [d, d, a, MadReg(Relation::LESS.0)]);
            self.operate(MadOp::Select, [chosen, b, d, c]);
            self.transfer(Transfer::Load, d);
        }
    }
}
