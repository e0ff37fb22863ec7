//! The Z-CPU's arithmetic. Each value is computed once, outside every loop that does not change it.

use troop_spec::isa::{ZOp, address::LOCAL_BITS};

use super::{
    builder::{Builder, Computed, Fact},
    linear::{Linear, Span},
};
use crate::{
    back::ir::{Class, Offset, Op, Reg},
    tree::IntOp,
};

/// Outside loops, a value is computed anew rather than kept for more blocks than this.
const REACH: usize = 16;
/// A longer sum is put in a register.
const MAX_TERMS: usize = 6;
/// A loop steps at most this many multiples of its counter.
const MAX_MULTIPLES: usize = 6;

impl Builder {
    /// The values that `value` can have, if working it out cannot wrap.
    pub fn exact_span(&self, value: &Linear) -> Option<Span> {
        let (mut least, mut most) = (i128::from(value.constant), i128::from(value.constant));
        for &(register, factor) in &value.terms {
            let span = self.facts[register.index()].span;
            let [a, b] = [span.least, span.most].map(|end| i128::from(end) * i128::from(factor));
            (least, most) = (least + a.min(b), most + a.max(b));
        }
        Span::unwrapped(least, most)
    }

    pub fn span(&self, value: &Linear) -> Span {
        self.exact_span(value).unwrap_or(Span::ANY)
    }

    pub fn level(&self, register: Reg) -> usize {
        self.facts[register.index()].level
    }

    /// The result of an instruction that reads no memory.
    pub fn compute(&mut self, op: Op, args: [Reg; 2], span: Span) -> Reg {
        // Checks of one value against one extent are the same check, wherever they are written.
        let key =
            (if let Op::Bound(op, extent, _) = op { Op::Bound(op, extent, 0) } else { op }, args);
        let start = self.loops.first().map_or(self.block(), |outermost| outermost.header);
        let known = self.computed.get(&key).filter(|known| known.block + REACH >= start);
        if let Some(known) = known.filter(|known| self.is_open(known.scope)) {
            return known.register;
        }
        let divides = matches!(op, Op::Z(ZOp::Quotient | ZOp::Remainder, _));
        let may_fault = matches!(op, Op::Bound(..)) || divides && args[1] != Reg::ZERO;
        let level = self.outermost_level(args, may_fault);
        let (block, scope) = match self.loops.get(level) {
            Some(left) => (left.header - 1, left.scopes[0]),
            None => (self.block(), self.scope()),
        };
        let register = self.register(Class::Z);
        self.facts[register.index()] = Fact { span, level };
        match op {
            Op::Z(read, divisor) if divides => {
                self.append(block, Op::Z(ZOp::Divide, divisor), Reg::ZERO, args);
                self.append(block, Op::Z(read, Offset::default()), register, []);
            }
            Op::Bound(ZOp::Check, ..) => self.append(block, op, Reg::ZERO, args),
            _ => self.append(block, op, register, args),
        }
        self.computed.insert(key, Computed { register, scope, block });
        register
    }

    /// How many loops an instruction on `args` has to stay in.
    fn outermost_level(&mut self, args: [Reg; 2], may_fault: bool) -> usize {
        let needed = self.level(args[0]).max(self.level(args[1]));
        let mut level = self.loops.len();
        let mut certain = self.loops.last().is_some_and(|inner| inner.scopes[1] == self.scope());
        while level > needed {
            let around = &mut self.loops[level - 1];
            if around.room == 0 || may_fault && !(certain && around.silent) {
                break;
            }
            around.room -= 1;
            certain = around.certain;
            level -= 1;
        }
        level
    }

    fn immediate(&mut self, op: ZOp, a: Reg, x: i32, span: Span) -> Reg {
        self.compute(Op::Z(op, Offset::number(x)), [a, Reg::ZERO], span)
    }

    /// The result of `op`, with `x` as an immediate if it is a constant.
    pub fn binary(&mut self, op: ZOp, a: &Linear, x: &Linear, span: Span) -> Linear {
        let a = self.materialise(a);
        let result = match x.as_constant() {
            Some(x) => self.immediate(op, a, x, span),
            None => {
                let x = self.materialise(x);
                self.compute(Op::Z(op, Offset::default()), [a, x], span)
            }
        };
        result.into()
    }

    /// A register that holds `value`.
    pub fn materialise(&mut self, value: &Linear) -> Reg {
        let mut terms = value.terms.clone();
        terms.sort_by_key(|&(register, factor)| (self.level(register), factor < 0));
        let mut sum = Reg::ZERO;
        for (register, factor) in terms {
            let (op, term) = match factor {
                -1 => (ZOp::Sub, register),
                _ => (ZOp::Add, self.multiple(register, factor)),
            };
            sum = match (op, sum) {
                (ZOp::Add, Reg::ZERO) => term,
                _ => self.compute(Op::Z(op, Offset::default()), [sum, term], Span::ANY),
            };
        }
        match value.constant {
            0 => sum,
            constant => self.immediate(ZOp::Add, sum, constant, Span::ANY),
        }
    }

    /// Emits `d = value` at the end of `block`, where all of `value` must be available.
    pub fn assign(&mut self, block: usize, d: Reg, value: &Linear) {
        let sum = self.materialise(&(value.clone() - value.constant));
        match value.constant {
            0 if sum != Reg::ZERO => self.append(block, Op::Copy, d, [sum]),
            constant => self.append(block, Op::Z(ZOp::Add, Offset::number(constant)), d, [sum]),
        }
    }

    fn multiple(&mut self, register: Reg, factor: i32) -> Reg {
        if factor == 1 {
            return register;
        }
        if let Some(stepped) = self.stepped_multiple(register, factor) {
            return stepped;
        }
        match factor {
            2 => self.compute(Op::Z(ZOp::Add, Offset::default()), [register; 2], Span::ANY),
            _ => self.immediate(ZOp::Mul, register, factor, Span::ANY),
        }
    }

    /// Strength reduction: a multiple of a loop's counter becomes a counter of its own.
    fn stepped_multiple(&mut self, register: Reg, factor: i32) -> Option<Reg> {
        let level = self.level(register);
        let owner = self.loops.get(level.checked_sub(1)?)?;
        let counter = owner.counter.as_ref().filter(|counter| counter.value == register)?;
        if let Some(&(.., value)) = counter.multiples.iter().find(|known| known.0 == factor) {
            return Some(value);
        }
        if counter.multiples.len() == MAX_MULTIPLES {
            return None;
        }
        let (header, first) = (owner.header, counter.first.clone());
        let [start, carrier, value] = [(); 3].map(|()| self.register(Class::Z));
        self.facts[value.index()].level = level;
        match first.terms[..] {
            [(first, 1)] => {
                self.append(header - 1, Op::Z(ZOp::Mul, Offset::number(factor)), start, [first]);
                self.append(header - 1, Op::Copy, carrier, [start]);
            }
            _ => self.assign(header - 1, carrier, &(first * factor)),
        }
        self.append(header, Op::Copy, value, [carrier]);
        self.loops[level - 1].counter.as_mut()?.multiples.push((factor, carrier, value));
        Some(value)
    }

    /// `value` as a constant or as one register.
    pub fn settle(&mut self, value: &Linear) -> Linear {
        if value.terms.is_empty() {
            return value.clone();
        }
        let (span, register) = (self.span(value), self.materialise(value));
        let known = &mut self.facts[register.index()].span;
        *known = Span::new(known.least.max(span.least), known.most.min(span.most));
        register.into()
    }

    /// `value` with its remainders spelt out. In an address they often cancel against their quotients.
    fn expanded(&self, value: &Linear) -> Linear {
        value.terms.iter().fold(value.constant.into(), |sum: Linear, &(register, factor)| {
            sum + self.definitions.get(&register).cloned().unwrap_or(register.into()) * factor
        })
    }

    /// The two registers of a node address, and the constant that is left. The second register
    /// changes fastest, so the first can be worked out before the loop.
    pub fn address(&mut self, address: &Linear) -> ([Reg; 2], i32) {
        let expanded = self.expanded(address);
        let address = if expanded.terms.len() <= address.terms.len() { &expanded } else { address };
        let route =
            address.constant.wrapping_add(1 << (LOCAL_BITS - 1)) >> LOCAL_BITS << LOCAL_BITS;
        let fastest = address.terms.iter().map(|term| self.level(term.0)).max();
        let (mut fast, mut slow): (Vec<_>, _) =
            address.terms.iter().partition(|term| Some(self.level(term.0)) == fastest);
        if slow.is_empty() && route == 0 && fast.len() > 1 {
            slow.push(fast.remove(0));
        }
        let parts = [Linear { constant: route, terms: slow }, Linear { constant: 0, terms: fast }];
        (parts.map(|part| self.materialise(&part)), address.constant.wrapping_sub(route))
    }

    pub fn arithmetic(&mut self, op: IntOp, a: Linear, b: Linear) -> Linear {
        let (of_a, of_b) = (self.span(&a), self.span(&b));
        let result = match (op, a.as_constant(), b.as_constant()) {
            (IntOp::Add, ..) => a + b,
            (IntOp::Sub, ..) => a - b,
            (IntOp::Mul, Some(a), _) => b * a,
            (IntOp::Mul, _, Some(b)) => a * b,
            (IntOp::Mul, ..) => self.binary(ZOp::Mul, &a, &b, of_a.times(of_b)),
            (IntOp::Div | IntOp::Mod, ..) => self.divide(op == IntOp::Mod, a, b),
            (IntOp::Min | IntOp::Max, ..) => self.extreme(op == IntOp::Max, a, b),
        };
        if result.terms.len() > MAX_TERMS { self.settle(&result) } else { result }
    }

    fn extreme(&mut self, greater: bool, a: Linear, b: Linear) -> Linear {
        let (of_a, of_b) = (self.span(&a), self.span(&b));
        let (if_less, otherwise) = if greater { (&b, &a) } else { (&a, &b) };
        if of_a.most <= of_b.least {
            return if_less.clone();
        }
        if of_a.least >= of_b.most {
            return otherwise.clone();
        }
        let less = self.binary(ZOp::Less, &a, &b, Span::new(0, 1));
        let change = self.arithmetic(IntOp::Mul, if_less.clone() - otherwise.clone(), less);
        let result = self.materialise(&(change + otherwise.clone()));
        let pick = if greater { i64::max } else { i64::min };
        self.facts[result.index()].span =
            Span::new(pick(of_a.least, of_b.least), pick(of_a.most, of_b.most));
        result.into()
    }

    fn divide(&mut self, remainder: bool, a: Linear, b: Linear) -> Linear {
        let (of_a, of_b) = (self.span(&a), self.span(&b));
        let divisor = b.as_constant();
        if let Some((a, b)) = a.as_constant().zip(divisor).filter(|&(_, b)| b != 0) {
            return (if remainder { a.wrapping_rem(b) } else { a.wrapping_div(b) }).into();
        }
        let span = if remainder {
            let largest = (of_b.most.max(-of_b.least) - 1).max(0);
            Span::new(of_a.least.clamp(-largest, 0), of_a.most.clamp(0, largest))
        } else if of_b.least > 0 {
            let towards_zero = Span::new(of_a.least / of_b.most, of_a.most / of_b.most);
            towards_zero.hull(Span::new(of_a.least / of_b.least, of_a.most / of_b.least))
        } else {
            Span::ANY
        };
        if let Some(divisor) = divisor.filter(|&divisor| divisor > 0 && of_a.least >= 0)
            && let Some(quotient) = self.quotient(&a, divisor)
        {
            return if remainder { self.remainder(a, divisor, quotient, span) } else { quotient };
        }
        let op = if remainder { ZOp::Remainder } else { ZOp::Quotient };
        if divisor == Some(0) {
            // In a register, so that it counts as a division that may fault.
            let zero = self.value(Class::Z, Op::Z(ZOp::Add, Offset::default()), []);
            return self.binary(op, &a, &zero.into(), span);
        }
        self.binary(op, &a, &b, span)
    }

    /// The quotient of two positive numbers, if that can be had without the divider.
    fn quotient(&mut self, a: &Linear, divisor: i32) -> Option<Linear> {
        let Span { least, most } = self.span(a);
        let span = Span::new(least / i64::from(divisor), most / i64::from(divisor));
        if span.least == span.most {
            return Some((span.least as i32).into());
        }
        let (factor, shift) = reciprocal(divisor.into(), most)?;
        let product = self.settle(a) * factor;
        Some(if divisor == 1 {
            product
        } else {
            self.binary(ZOp::ShiftRight, &product, &shift.into(), span)
        })
    }

    fn remainder(&mut self, a: Linear, divisor: i32, quotient: Linear, span: Span) -> Linear {
        let rest = a.clone() - quotient.clone() * divisor;
        if divisor == 1 {
            return 0.into();
        } else if quotient.terms.is_empty() {
            return rest;
        }
        let register = match divisor.count_ones() {
            1 => {
                let a = self.materialise(&a);
                self.immediate(ZOp::And, a, divisor - 1, span)
            }
            _ => self.materialise(&rest),
        };
        self.facts[register.index()].span = span;
        let definition = self.expanded(&rest);
        // A quotient that was computed anew, after the remainder, may not run wherever that is used.
        let is_older = definition.terms.iter().all(|term| term.0 < register);
        if is_older && definition.terms.len() <= MAX_TERMS {
            self.definitions.insert(register, definition);
        }
        register.into()
    }
}

/// A factor and a shift that divide every number from 0 to `most` by `divisor`, in 32 bits.
fn reciprocal(divisor: i64, most: i64) -> Option<(i32, i32)> {
    (0..31).find_map(|shift| {
        let factor = ((1 << shift) + divisor - 1) / divisor;
        let exact = (factor * divisor - (1 << shift)) * most < 1 << shift;
        (exact && factor * most < 1 << 32).then_some((factor as i32, shift))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reciprocal_divides_its_whole_range() {
        for divisor in 1..200 {
            let (factor, shift) = reciprocal(divisor.into(), 4095).unwrap();
            for n in 0..4096_u32 {
                assert_eq!((n * factor as u32) >> shift, n / divisor, "{n} / {divisor}");
            }
        }
        assert_eq!(reciprocal(7, i32::MAX.into()), None);
    }
}
