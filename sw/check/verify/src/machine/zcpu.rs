//! Chooses the Z-CPU's instruction for a word of a path.

use rand::Rng;
use troop_spec::{
    Direction,
    isa::{Operand, ZInstruction, ZOp, ZReg, address, timing},
};

use super::{
    path::{Path, ROOM},
    readiness::{DIVISION, Due, FAST, SLOW},
};
use crate::pick;

/// Gathers results, so that a wrong one is still seen after its register has been used again.
const DIGEST: ZReg = ZReg(ZReg::COUNT as u8 - 1);

impl Path<'_> {
    /// A `cornered` path must jump; `None` if it has nowhere to go.
    pub fn instruction(&mut self, cornered: bool) -> Option<ZInstruction> {
        if cornered && self.delay_slots == 0 {
            return self.jump();
        }
        loop {
            if let Some(z) = self.proposal() {
                return Some(z);
            }
        }
    }

    /// Notes what `z` sets going.
    pub fn begin(&mut self, z: &ZInstruction) {
        self.coverage.insert(z.op.name());
        if let Some(words) = z.op.latency().filter(|_| z.d != ZReg::ZERO) {
            let kind = if words == timing::FAST { FAST } else { SLOW };
            self.ready.z.0[usize::from(z.d.0)] = self.ready.in_words(words, kind);
        }
        if z.op == ZOp::Divide {
            let defined = self.value(z.x) != 0;
            self.ready.division = defined.then(|| self.ready.in_words(timing::DIVIDE, DIVISION));
        }
    }

    /// `None` if it turns out not to be allowed here.
    fn proposal(&mut self) -> Option<ZInstruction> {
        let now = self.ready.now;
        let fresh = |due: Option<Due>| due.is_some_and(|due| due.clock == now);
        let (a, x) = (self.z_source(), self.operand());
        let op = match self.rng.random_range(0..10) {
            _ if self.rng.random_bool(self.bias.idleness) => return Some(ZInstruction::NOP),
            0..8 if fresh(self.ready.division) => {
                pick(&mut self.rng, &[ZOp::Quotient, ZOp::Remainder])
            }
            0..8 if fresh(self.ready.votes) => {
                let readers: Vec<_> =
                    ZOp::ALL.iter().copied().filter(|op| op.reads_votes()).collect();
                pick(&mut self.rng, &readers)
            }
            0..3 => return Some(ZInstruction::new(ZOp::Add, DIGEST, a, Operand::Register(DIGEST))),
            3 => {
                let x = Operand::Immediate(self.number());
                return Some(ZInstruction::new(ZOp::Add, self.z_result(ZOp::Add)?, ZReg::ZERO, x));
            }
            // A register and its negative make an address whose carries run all the way.
            4 if self.rng.random_bool(0.3) => {
                let d = self.z_result(ZOp::Sub)?;
                return Some(ZInstruction::new(ZOp::Sub, d, ZReg::ZERO, Operand::Register(a)));
            }
            _ => pick(&mut self.rng, ZOp::ALL),
        };

        let mut z = ZInstruction::new(op, self.z_result(op)?, a, x);
        let (a, x) = (self.z[usize::from(a.0)], self.value(x));
        let stops = match op {
            ZOp::Trap => true,
            ZOp::Divide => x == 0,
            ZOp::Check => a >= x,
            ZOp::Index => address::split(a).is_none_or(|(_, word)| word >= x),
            _ => false,
        };
        if stops && !self.rng.random_bool((4.0 * self.bias.trouble).min(1.0)) {
            return None;
        }
        if (op.is_branch() || op == ZOp::Jump) && self.delay_slots > 0 {
            return None;
        }
        let awaited = match op {
            ZOp::Jump => return self.jump(),
            ZOp::Quotient | ZOp::Remainder => self.ready.division?,
            _ if op.reads_votes() => self.ready.votes?,
            _ => Due::default(),
        };
        if op.is_branch() {
            z.target =
                self.target().filter(|_| z.x.is_short() && self.is_free(self.pc + 1, ROOM))?;
        }
        (awaited.clock <= now).then(|| awaited.read(now, self.coverage))?;
        Some(z)
    }

    fn jump(&mut self) -> Option<ZInstruction> {
        let ready = self.ready.z.readable(self.ready.now);
        let held = ready.into_iter().find(|&it| self.may_go_to(self.z[usize::from(it)]));
        let x = match held.filter(|_| self.rng.random()) {
            Some(register) => Operand::Register(ZReg(register)),
            None => Operand::Immediate(self.target()? as i32),
        };
        let d = self.z_result(ZOp::Jump).unwrap_or_default();
        Some(ZInstruction::new(ZOp::Jump, d, ZReg::ZERO, x))
    }

    fn may_go_to(&self, target: u32) -> bool {
        target.abs_diff(self.pc) > ROOM && self.is_free(target, ROOM)
    }

    fn target(&mut self) -> Option<u32> {
        (0..100).find_map(|_| {
            let target = self.rng.random_range(0..self.core.program_words);
            self.may_go_to(target).then_some(target)
        })
    }

    fn value(&self, x: Operand) -> u32 {
        match x {
            Operand::Register(x) => self.z[usize::from(x.0)],
            Operand::Immediate(x) => x as u32,
        }
    }

    pub fn z_source(&mut self) -> ZReg {
        ZReg(self.ready.z.source(self.ready.now, &mut self.rng, self.coverage))
    }

    /// A register that `op` may write without overtaking a slower instruction.
    fn z_result(&mut self, op: ZOp) -> Option<ZReg> {
        let among = pick(&mut self.rng, &[4, DIGEST.0]);
        let d = self.rng.random_range(0..among);
        let due = self.ready.in_words(op.latency().unwrap_or(timing::SLOW), "");
        (self.ready.z.0[usize::from(d)].clock <= due.clock).then_some(ZReg(d))
    }

    fn operand(&mut self) -> Operand {
        match self.rng.random_range(0..8) {
            0..4 => Operand::Register(self.z_source()),
            4 => Operand::Immediate(self.rng.random_range(-512..512)),
            5 | 6 => Operand::Immediate(self.rng.random_range(-1..3)),
            _ => Operand::Immediate(self.number()),
        }
    }

    /// Many of these are within reach of a node address, or name a word of the program.
    fn number(&mut self) -> i32 {
        let rng = &mut self.rng;
        let way = address::towards(pick(rng, Direction::ALL)) as i32;
        match rng.random_range(0..8) {
            0 => pick(rng, &[i32::MIN, i32::MAX, -1, 0, 1 << 16, 1 << address::LOCAL_BITS]),
            1 => rng.random(),
            2 => rng.random_range(-60_000..60_000),
            3 => rng.random_range(0..self.core.program_words as i32),
            4 => rng.random_range(-2..3),
            _ => way + rng.random_range(-2..40),
        }
    }
}
