//! Chooses the address and the two MAD words for a word of a path.

use rand::Rng;
use troop_spec::isa::{Address, MadOp, MadReg, MadWord, Transfer, ZReg, address, timing};

use super::{
    path::Path,
    readiness::{Due, LOAD, OPERATION, STORE, VOTES},
};
use crate::pick;

/// Registers that gather results, so that a wrong one is still seen after its register has been
/// used again. There are enough for one to be ready in every clock.
const FIRST_DIGEST: u8 = MadReg::COUNT as u8 - timing::OPERATION as u8;
/// Is given all ones first, to let a whole word into a digest.
const ONES: MadReg = MadReg(FIRST_DIGEST - 1);

impl Path<'_> {
    pub fn mad_words(&mut self, may_transfer: bool) -> (Address, [MadWord; 2]) {
        let address = self.address();
        let words = [0, 1].map(|slot| {
            let now = self.ready.now + slot;
            let mut word = self.operation(now);
            if may_transfer && !self.rng.random_bool(self.bias.idleness) {
                word = self.transfer(word, &address, now).unwrap_or(word);
            }
            self.issue(&word, now);
            word
        });
        (if words.iter().any(MadWord::transfers) { address } else { Address::default() }, words)
    }

    fn issue(&mut self, word: &MadWord, now: u32) {
        self.coverage.extend([word.op.name(), word.transfer.name()]);
        let results = [
            (word.op.writes(), word.d, Due { clock: now + timing::OPERATION, kind: OPERATION }),
            (!word.transfer.stores(), word.r, Due { clock: now + timing::LOAD, kind: LOAD }),
        ];
        for (_, register, due) in results.into_iter().filter(|it| it.0 && !it.1.is_constant()) {
            self.ready.mad.0[usize::from(register.0)] = due;
        }
        match word.op {
            MadOp::Test => self.ready.votes = Some(self.ready.in_words(timing::VOTE, VOTES)),
            MadOp::Where => self.carried.depth += 1,
            MadOp::Endwhere => self.carried.depth -= 1,
            _ => {}
        }
    }

    fn source(&mut self, now: u32) -> MadReg {
        MadReg(self.ready.mad.source(now, &mut self.rng, self.coverage))
    }

    fn result(&mut self) -> MadReg {
        MadReg(self.rng.random_range(0..self.bias.registers.min(ONES.0)))
    }

    fn operation(&mut self, now: u32) -> MadWord {
        let [a, b, c] = [(); 3].map(|()| self.source(now));
        let mut word = MadWord { d: self.result(), a, b, c, ..MadWord::NOP };
        let is_ready = |register: MadReg| self.ready.mad.0[usize::from(register.0)].clock <= now;
        let digest = MadReg(FIRST_DIGEST + (now % timing::OPERATION) as u8);
        let (depth, goal) = (self.carried.depth, self.bias.depth);
        let nesting = if depth < goal { MadOp::Where } else { MadOp::Endwhere };

        word.op = match self.rng.random_range(0..20) {
            _ if self.ready.mad.0[usize::from(ONES.0)].clock == 0 => {
                let always = MadReg(troop_spec::isa::Relation::ALWAYS.0);
                return MadWord { op: MadOp::Compare, d: ONES, c: always, ..word };
            }
            0..12 if depth.abs_diff(goal) > 4 => nesting,
            _ if self.rng.random_bool(self.bias.idleness) => return MadWord::NOP,
            0..7 if is_ready(ONES) && is_ready(digest) => {
                return MadWord { op: MadOp::Sum9, d: digest, a: digest, b: ONES, c: a, ..word };
            }
            7 => nesting,
            _ => pick(&mut self.rng, MadOp::ALL),
        };
        let allowed = match word.op {
            MadOp::Where => depth < MadOp::MAX_WHERE_DEPTH,
            MadOp::Elsewhere | MadOp::Endwhere => depth > 0,
            _ => true,
        };
        if !allowed {
            word.op = MadOp::Merge;
        }
        // What an operation does not read may name anything, ready or not.
        for (field, read) in
            [&mut word.a, &mut word.b, &mut word.c].into_iter().zip(word.op.reads())
        {
            if !read {
                *field = MadReg(self.rng.random_range(0..MadReg::COUNT as u8));
            }
        }
        word
    }

    /// Mostly an address from which the offsets reach into node memory.
    fn address(&mut self) -> Address {
        let wild = self.rng.random_bool(0.05 + self.bias.trouble);
        loop {
            let base = self.z_source();
            let index = if self.rng.random_bool(0.3) { ZReg::ZERO } else { self.z_source() };
            let sum = self.z[usize::from(base.0)].wrapping_add(self.z[usize::from(index.0)]);
            let route = sum.wrapping_add(address::LOCAL_MASK / 2) & !address::LOCAL_MASK;
            let words = pick(&mut self.rng, &[16, self.core.node_words]);
            let aim = route + self.rng.random_range(0..words);
            let constant = match address::split(route) {
                _ if wild => self.rng.random_range(-65_536..65_536),
                Some(_) => {
                    (aim.wrapping_sub(sum) as i32).saturating_sub(self.rng.random_range(0..32))
                }
                None => continue,
            };
            if let Some((displacement, _)) = Address::split(constant) {
                return Address { base, index, displacement };
            }
        }
    }

    /// `word` with a transfer; `None` if the one that was tried is not allowed.
    fn transfer(&mut self, word: MadWord, address: &Address, now: u32) -> Option<MadWord> {
        use Transfer::*;
        let transfer = pick(&mut self.rng, &[Send, Load, Load, Load, Load, Store, Store, StoreAll]);
        let r = if transfer.stores() { self.source(now) } else { self.result() };
        if !transfer.stores() && !r.is_constant() && word.op.writes() && word.d == r {
            return None;
        }
        let any =
            MadWord { transfer, r, offset: self.rng.random_range(0..=MadWord::MAX_OFFSET), ..word };
        if transfer == Send {
            return Some(any);
        }

        let [base, index] = [address.base, address.index].map(|it| self.z[usize::from(it.0)]);
        let reach = |word: &MadWord| {
            address::split(address.sum(base, index, word)).filter(|it| it.1 < self.core.node_words)
        };
        if reach(&any).is_none() && self.rng.random_bool(self.bias.trouble / 4.0) {
            // A load that faults leaves no defined value, so it may only name a constant.
            return Some(MadWord { r: if transfer == Load { MadReg::ONE } else { r }, ..any });
        }
        let candidates = (0..=MadWord::MAX_OFFSET).map(|offset| MadWord { offset, ..any });
        let mut candidates: Vec<_> = candidates.filter_map(|it| Some((it, reach(&it)?))).collect();
        let due = |cell: u32| self.ready.memory[cell as usize];
        candidates.retain(|&(_, (_, cell))| transfer.stores() || due(cell).clock <= now);
        candidates.sort_by_key(|&(_, (_, cell))| std::cmp::Reverse(due(cell).clock));
        candidates.truncate(pick(&mut self.rng, &[1, 3, usize::MAX]));
        let (word, (way, cell)) =
            (!candidates.is_empty()).then(|| pick(&mut self.rng, &candidates))?;

        self.coverage.extend(way.map(|way| way.name()));
        let due = &mut self.ready.memory[cell as usize];
        if transfer.stores() {
            *due = Due { clock: now + timing::STORE_TO_LOAD, kind: STORE };
        } else {
            due.read(now, self.coverage);
        }
        Some(word)
    }
}
