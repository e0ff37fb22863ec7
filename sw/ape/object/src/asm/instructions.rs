//! A program word, in the form in which it prints.

use troop_spec::isa::{
    Address, Flags, MadOp, MadReg, MadWord, Operand, Relation, Transfer, Word, ZInstruction, ZOp,
    ZReg,
};
use troop_zz::Result;

use crate::asm::{
    assembler::{Assembler, Field},
    line::Line,
};

/// The number of the register that `word` names, as in `z3`.
fn numbered(word: &str, letter: char, count: usize) -> Option<u8> {
    word.strip_prefix(letter)?.parse().ok().filter(|&number: &u8| usize::from(number) < count)
}

impl Line<'_> {
    fn register(&mut self, letter: char, count: usize) -> Result<u8> {
        let number = self.take(|token| numbered(token.value.as_word(), letter, count));
        number.ok_or_else(|| {
            self.expected(&format!("a register from {letter}0 to {letter}{}", count - 1))
        })
    }

    fn z(&mut self) -> Result<ZReg> {
        self.register('z', ZReg::COUNT).map(ZReg)
    }

    fn f(&mut self) -> Result<MadReg> {
        self.register('f', MadReg::COUNT).map(MadReg)
    }

    fn is_at_z(&self) -> bool {
        numbered(self.peek(0), 'z', ZReg::COUNT).is_some()
    }

    /// What `read` reads, and the comma after it.
    fn then<T>(&mut self, read: fn(&mut Self) -> Result<T>) -> Result<T> {
        let value = read(self)?;
        self.expect(",").map(|()| value)
    }

    /// Two registers with a relation between them.
    fn comparison(&mut self, mad: &mut MadWord) -> Result<()> {
        mad.a = self.f()?;
        let outcome = |sign| match sign {
            '<' => Some(Relation::LESS.0),
            '=' => Some(Relation::EQUAL.0),
            '>' => Some(Relation::GREATER.0),
            '?' => Some(Relation::UNORDERED.0),
            _ => None,
        };
        let signs = |marks: &str| marks.chars().try_fold(0, |all, sign| Some(all | outcome(sign)?));
        while let Some(outcomes) =
            self.take(|token| signs(token.value.as_word()).filter(|&it| it != 0))
        {
            mad.c.0 |= outcomes;
        }
        if mad.c.0 == 0 && !self.skip("never") {
            return Err(self.expected("a relation, made of `<`, `=`, `>` and `?`,"));
        }
        mad.b = self.f()?;
        Ok(())
    }

    fn mad(&mut self) -> Result<MadWord> {
        let mut mad = MadWord::NOP;
        if !self.skip("-") {
            mad.op = self.choose("an operation of the MAD", MadOp::ALL, MadOp::name)?;
            if mad.op.writes() {
                mad.d = self.then(Self::f)?;
            } else if mad.op == MadOp::Raise {
                mad.d.0 = self.then(|line| line.number(Flags::ALL.0.into()))? as u8;
            }
            if mad.op.compares() {
                self.comparison(&mut mad)?;
            } else {
                let operands = [&mut mad.a, &mut mad.b, &mut mad.c].into_iter().zip(mad.op.reads());
                for (position, (register, _)) in operands.filter(|it| it.1).enumerate() {
                    if position > 0 {
                        self.expect(",")?;
                    }
                    *register = self.f()?;
                }
            }
        }
        if self.skip("&") {
            mad.transfer = self.choose("a transfer", Transfer::ALL, Transfer::name)?;
            mad.r = self.f()?;
            if self.skip(",") {
                self.skip("+");
                mad.offset = self.number(MadWord::MAX_OFFSET.into())? as u8;
            }
        }
        Ok(mad)
    }
}

impl Assembler {
    pub fn word(&mut self, line: &mut Line) -> Result<Word> {
        let mut word = Word { z: self.control(line)?, ..Word::NOP };
        if line.skip("[") {
            word.address = self.address(line)?;
            line.expect("]")?;
        }
        for mad in &mut word.mad {
            if line.skip("|") {
                *mad = line.mad()?;
            }
        }
        if !word.transfers() {
            let here = self.here();
            self.uses.pop_if(|it| it.2 == here && it.3 == Field::Displacement);
            word.address = Address::default();
        }
        Ok(word)
    }

    fn control(&mut self, line: &mut Line) -> Result<ZInstruction> {
        if line.skip("-") {
            return Ok(ZInstruction::NOP);
        }
        let op = line.choose("an instruction of the Z-CPU", ZOp::ALL, ZOp::name)?;
        let mut z = ZInstruction::new(op, ZReg::ZERO, ZReg::ZERO, Operand::Immediate(0));
        let has_operands = !op.reads_votes() && !matches!(op, ZOp::Quotient | ZOp::Remainder);
        if op.latency().is_some() {
            z.d = if has_operands { line.then(Line::z)? } else { line.z()? };
        }
        if has_operands && !matches!(op, ZOp::Jump | ZOp::Trap) {
            z.a = line.then(Line::z)?;
        }
        if line.is_at_z() && has_operands && !matches!(line.peek(1), "+" | "-") {
            z.x = Operand::Register(line.z()?);
        } else if op == ZOp::Trap && !line.is_at_number() {
            z.x = Operand::Immediate(self.service(line)? as i32);
        } else if has_operands {
            z.x = Operand::Immediate(self.value(line, Field::Immediate)?);
        }
        if op.is_branch() {
            if has_operands {
                line.expect(",")?;
            }
            z.target = self.value(line, Field::Target)? as u32;
        }
        Ok(z)
    }

    /// One register is the index, and of two the first is the base.
    fn address(&mut self, line: &mut Line) -> Result<Address> {
        let mut address = Address::default();
        for _ in 0..2 {
            if line.is_at_z() {
                (address.base, address.index) = (address.index, line.z()?);
                if !line.skip("+") && line.peek(0) != "-" {
                    return Ok(address);
                }
            }
        }
        Ok(Address { displacement: self.value(line, Field::Displacement)?, ..address })
    }

    /// A number, or a name and what is added to it. The name's own address comes later.
    pub fn value(&mut self, line: &mut Line, field: Field) -> Result<i32> {
        line.skip("@");
        let section = if line.skip("$") { "$" } else { "" };
        if line.rest.first().is_some_and(|token| !matches!(token.value, troop_zz::Value::Name(_))) {
            return line.bits().map(|bits| bits as i32);
        }
        let name = section.to_owned() + &line.name()?;
        self.uses.push((name, line.last, self.here(), field));
        Ok(if line.skip("+") || line.peek(0) == "-" { line.bits()? as i32 } else { 0 })
    }
}
