//! Instructions as text, for listings and reports.

use std::fmt::{self, Display, Formatter};

use super::{Address, MadOp, MadWord, Operand, Relation, Word, ZInstruction, ZOp, ZReg};

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Register(register) => register.fmt(f),
            Self::Immediate(value) if value.unsigned_abs() < 1 << 20 => value.fmt(f),
            Self::Immediate(value) => write!(f, "{value:#010x}"),
        }
    }
}

impl Display for ZInstruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { op, d, a, x, target } = *self;
        let name = op.name();
        match op {
            _ if *self == Self::NOP => f.write_str("-"),
            _ if op.is_branch() && op.reads_votes() => write!(f, "{name} @{target}"),
            _ if op.is_branch() => write!(f, "{name} {a}, {x}, @{target}"),
            ZOp::Quotient | ZOp::Remainder | ZOp::Any | ZOp::All => write!(f, "{name} {d}"),
            ZOp::Jump => write!(f, "{name} {d}, {x}"),
            ZOp::Trap => write!(f, "{name} {x}"),
            ZOp::Store | ZOp::Divide | ZOp::Check => write!(f, "{name} {a}, {x}"),
            _ => write!(f, "{name} {d}, {a}, {x}"),
        }
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.base, self.index) {
            (ZReg::ZERO, ZReg::ZERO) => write!(f, "[{}]", self.displacement),
            (ZReg::ZERO, index) => write!(f, "[{index} + {}]", self.displacement),
            (base, index) => write!(f, "[{base} + {index} + {}]", self.displacement),
        }
    }
}

/// The outcomes for which it holds, such as `<=`; `?` stands for unordered.
impl Display for Relation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let signs =
            [(Self::LESS, '<'), (Self::GREATER, '>'), (Self::EQUAL, '='), (Self::UNORDERED, '?')];
        let held = signs.into_iter().filter(|(outcome, _)| self.0 & outcome.0 != 0);
        let held: String = held.map(|(_, sign)| sign).collect();
        f.write_str(if held.is_empty() { "never" } else { &held })
    }
}

impl Display for MadWord {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { op, d, a, b, c, transfer, r, offset } = *self;
        let (name, relation) = (op.name(), self.relation());
        let idle = Self { transfer, r, offset, ..Self::NOP };
        match op {
            _ if *self == idle => f.write_str("-"),
            MadOp::Elsewhere | MadOp::Endwhere => f.write_str(name),
            MadOp::Where | MadOp::Test => write!(f, "{name} {a} {relation} {b}"),
            MadOp::Compare => write!(f, "{name} {d}, {a} {relation} {b}"),
            MadOp::Raise => write!(f, "{name} {:#04x}, {a} {relation} {b}", self.flags().0),
            MadOp::Reciprocal | MadOp::InverseRoot => write!(f, "{name} {d}, {a}"),
            MadOp::Merge => write!(f, "{name} {d}, {a}, {c}"),
            _ => write!(f, "{name} {d}, {a}, {b}, {c}"),
        }?;
        if self.transfers() { write!(f, " & {} {r}, +{offset}", transfer.name()) } else { Ok(()) }
    }
}

/// Four columns: the Z-CPU's instruction, the address, and the two MAD words.
impl Display for Word {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let address = if self.transfers() { self.address.to_string() } else { String::new() };
        let [z, first] = [self.z.to_string(), self.mad[0].to_string()];
        write!(f, "{z:26} {address:18} | {first:44} | {}", self.mad[1])
    }
}

#[cfg(test)]
mod tests {
    use super::super::*;

    #[test]
    fn a_word_shows_only_the_fields_that_matter() {
        let z = ZInstruction::new(ZOp::Check, ZReg(9), ZReg(3), Operand::Immediate(-4));
        let address = Address { base: ZReg::ZERO, index: ZReg(7), displacement: 64 };
        let load = MadWord { transfer: Transfer::Load, r: MadReg(5), offset: 3, ..MadWord::NOP };
        let c = MadReg((Relation::LESS | Relation::EQUAL).0);
        let push = MadWord { op: MadOp::Where, a: MadReg(2), c, ..MadWord::NOP };
        let text = Word { z, address, mad: [load, push] }.to_string();
        assert_eq!(
            text.split_whitespace().collect::<Vec<_>>().join(" "),
            "check z3, -4 [z7 + 64] | - & load f5, +3 | where f2 <= f0"
        );
    }
}
