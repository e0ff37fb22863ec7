//! The MAD's operations, as the macros of `kernel.h`.

use troop_spec::isa::{MadOp, MadReg, MadWord, Relation};

use super::{Graph, Value};
use crate::ape::nodes::{DISABLED, FLAGS, VOTED};

impl Graph {
    pub(super) fn operate(&mut self, mad: &MadWord) {
        let mut operands = [Value { raw: 0, bits: 0 }; 3];
        for (at, register) in
            [mad.a, mad.b, mad.c].into_iter().enumerate().filter(|it| mad.op.reads()[it.0])
        {
            operands[at] = self.get(register.0);
        }
        let ([x, y, z], [a, b, c]) = (operands.map(|it| it.raw), operands.map(|it| it.bits));
        let result = match mad.op {
            op if op.is_normal() => return self.normal(mad, [x, y, z]),
            MadOp::Compare => self.holds(mad.relation(), x, y),
            MadOp::Merge => {
                let mask = self.enabled();
                self.call("SELECT", &[a, mask, c])
            }
            MadOp::Where | MadOp::Elsewhere | MadOp::Endwhere => {
                let mut inputs = vec![self.get(DISABLED).bits];
                inputs.extend((mad.op == MadOp::Where).then(|| self.holds(mad.relation(), x, y)));
                let levels = self.call(&mad.op.name().to_uppercase(), &inputs);
                return self.set(DISABLED, levels);
            }
            MadOp::Test => {
                let inputs = [self.holds(mad.relation(), x, y), self.enabled()];
                let votes = ["FOR", "AGAINST"].map(|name| self.call(name, &inputs));
                return VOTED.into_iter().zip(votes).for_each(|(row, votes)| self.set(row, votes));
            }
            MadOp::Raise => {
                let inputs =
                    [self.holds(mad.relation(), x, y), self.enabled(), self.get(FLAGS).bits];
                let [holds, mask, old] = inputs;
                let code = format!("RAISE(v{old}, v{holds} & v{mask} & {})", mad.flags().0);
                let flags = self.add(code, &inputs, true, false);
                return self.set(FLAGS, flags);
            }
            // `kernel.h` has a macro of each one's name.
            op => {
                let inputs = Vec::from_iter(
                    [a, b, c].into_iter().zip(op.reads()).filter(|it| it.1).map(|it| it.0),
                );
                self.call(&op.name().to_uppercase().replace('.', "_"), &inputs)
            }
        };
        self.write(mad.d, Value { raw: result, bits: result });
    }

    fn holds(&mut self, relation: Relation, a: usize, b: usize) -> usize {
        let is_inverse = relation.0 & Relation::UNORDERED.0 != 0;
        let ordered = if is_inverse { !relation } else { relation };
        self.call(&format!("{}HOLDS_{}", if is_inverse { "~" } else { "" }, ordered.0), &[a, b])
    }

    fn normal(&mut self, mad: &MadWord, [a, b, c]: [usize; 3]) {
        let lone =
            [(mad.b, a), (mad.a, b)].into_iter().find(|it| it.0 == MadReg::ONE).map(|it| it.1);
        let raw = match (mad.op.negates_b(), mad.op.negates_c(), lone) {
            (false, true, _) if mad.c == MadReg::ZERO => self.call("MUL", &[a, b]),
            (false, false, Some(term)) => self.call("ADD", &[c, term]),
            (true, false, Some(term)) => self.call("SUB", &[c, term]),
            (false, true, Some(term)) => self.call("SUB", &[term, c]),
            (b_sign, c_sign, _) => {
                self.call(&MadOp::normal(b_sign, c_sign, false).name().to_uppercase(), &[a, b, c])
            }
        };
        if mad.op.signals() {
            let mask = self.is_masked.then(|| self.enabled());
            self.ends.retain(|it| it.1 != mask || ![a, b, c].contains(&it.0));
            self.ends.insert((raw, mask));
            self.chained.extend([a, b, c]);
        }
        let is_checked = mad.op.signals() && !self.is_masked;
        let bits = if is_checked { raw } else { self.lazy(format!("CANONICAL(v{raw})"), &[raw]) };
        self.write(mad.d, Value { raw, bits });
    }
}
