//! `do` and `while`.
//!
//! A `do` counts its passes in a register of its own, so its branch waits for nothing in the body
//! and a counter that only indexes arrays disappears.

use troop_spec::isa::{Relation, ZOp};

use super::{
    Lower, Lowered,
    builder::{Counter, Label, OpenLoop},
    linear::{Linear, Span},
    survey::{SOME_PASSES, Summary},
};
use crate::{
    back::ir::{Class, Loop, Offset, Op, Reg},
    tree::*,
    walk::passes,
};

/// How many integers may be worked out ahead of one loop.
const ROOM: u32 = 96;

/// The values that a loop's counter takes.
struct Course {
    first: Linear,
    step: Linear,
    span: Span,
    length: Length,
    pace: Pace,
}

/// What is known of how much a loop does.
#[derive(Clone, Copy)]
pub struct Pace {
    pub passes: Option<u64>,
    /// The passes of the source's loop in each.
    pub copies: u64,
    /// The operations of one of those.
    pub work: f64,
}

enum Length {
    /// This many passes, where 0 stands for 2³².
    Passes(Linear),
    /// How far the last value may be from the first, and the size of a step, both unsigned.
    Distance(Linear, Linear),
}

impl<'t> Lower<'t> {
    pub(super) fn counted(
        &mut self,
        counter: VariableId,
        [first, last, step]: [Linear; 3],
        body: &'t [Statement],
        summary: &Summary,
    ) -> Lowered {
        let exact = [&first, &last].iter().all(|bound| self.code.exact_span(bound).is_some());
        let known = step.as_constant().filter(|_| exact && first.terms == last.terms);
        match known.and_then(|step| Some((passes(first.constant, last.constant, step)?, step))) {
            Some((passes, step)) => self.fixed(counter, first, step, passes, body, summary),
            None => self.guarded(counter, [first, last, step], body, summary),
        }
    }

    /// A loop of `pace.passes` passes, whose counter goes from `first` by `step`.
    pub(super) fn stepped(
        &mut self,
        (first, step): (Linear, i32),
        pace: Pace,
        summary: &Summary,
        pass: impl FnOnce(&mut Self, Linear) -> Lowered,
    ) -> Lowered {
        let passes = pace.passes.unwrap_or(1) as i32;
        let last = first.clone() + step.wrapping_mul(passes.wrapping_sub(1));
        let span = self.code.span(&first).hull(self.code.span(&last));
        let course =
            Course { first, step: step.into(), span, length: Length::Passes(passes.into()), pace };
        let carriers = self.carriers(summary);
        self.iterate(course, &carriers, summary, true, pass)
    }

    /// A `do` that may not run at all.
    fn guarded(
        &mut self,
        counter: VariableId,
        [first, last, step]: [Linear; 3],
        body: &'t [Statement],
        summary: &Summary,
    ) -> Lowered {
        let moves = self.code.label();
        if self.compare(&step, Relation::EQUAL, &0.into()) != Some(false) {
            self.branch_if(&step, !Relation::EQUAL, &0.into(), moves);
            self.fail("the step of this `do` is zero".into());
            self.code.place(moves);
        }
        let (of_first, of_last, of_step) =
            (self.code.span(&first), self.code.span(&last), self.code.span(&step));
        // Flipping every bit reverses the order of integers, and turns a falling loop into a rising one.
        let falling = match self.compare(&step, Relation::LESS, &0.into()) {
            Some(falls) => Linear::from(-i32::from(falls)),
            None => self.code.binary(ZOp::ShiftSigned, &step, &31.into(), Span::new(-1, 0)),
        };
        let [from, to, stride] = [&first, &last, &step].map(|value| match falling.as_constant() {
            Some(0) => value.clone(),
            Some(_) => Linear::from(-1) - value.clone(),
            None => self.code.binary(ZOp::Xor, value, &falling, Span::ANY),
        });
        let (distance, stride) = (to.clone() - from.clone(), stride - falling);
        let span = match (of_step.least >= 0, of_step.most <= 0) {
            (true, _) => Span::new(of_first.least, of_last.most.max(of_first.least)),
            (_, true) => Span::new(of_last.least.min(of_first.most), of_first.most),
            _ => of_first.hull(of_last),
        };
        let by_one = stride.as_constant() == Some(1);
        let length =
            if by_one { Length::Passes(distance + 1) } else { Length::Distance(distance, stride) };

        self.set_integer(counter, first.clone());
        let (carriers, skip) = (self.carriers(summary), self.code.label());
        self.branch_if(&to, Relation::LESS, &from, skip);
        let pace = Pace { passes: None, copies: 1, work: self.survey.body(body).work };
        let course = Course { first, step: step.clone(), span, length, pace };
        self.scoped(|lower| {
            lower.iterate(course, &carriers, summary, false, |lower, value| {
                lower.set_integer(counter, value.clone());
                lower.body(body)?;
                lower.set_integer(counter, if by_one { last + step } else { value + step });
                Ok(())
            })
        })?;
        self.code.place(skip);
        self.leave(&carriers, summary);
        Ok(())
    }

    /// Runs `pass` on 0, 1 and so on. It may set no variable.
    pub(super) fn repeat(
        &mut self,
        passes: u32,
        pass: impl FnOnce(&mut Self, Linear) -> Lowered,
    ) -> Lowered {
        let pace = Pace { passes: Some(passes.into()), copies: 1, work: self.effort.chunk.into() };
        self.stepped((0.into(), 1), pace, &Summary::default(), pass)
    }

    /// A loop that runs at least once.
    fn iterate(
        &mut self,
        Course { first, step, span, length, pace }: Course,
        carriers: &[(VariableId, Reg)],
        summary: &Summary,
        certain: bool,
        pass: impl FnOnce(&mut Self, Linear) -> Lowered,
    ) -> Lowered {
        let (at, first) = (self.code.at, self.code.settle(&first));
        let (Length::Passes(length_left) | Length::Distance(length_left, _)) = &length;
        let [counter, left] = [&first, length_left].map(|start| {
            let carrier = self.code.register(Class::Z);
            self.code.assign(self.code.block(), carrier, start);
            carrier
        });
        let outer = self.code.loops.len();
        self.around(carriers, summary, certain, pace, |lower, top| {
            let [value, was_left] =
                [counter, left].map(|it| lower.code.value(Class::Z, Op::Copy, [it]));
            lower.code.facts[value.index()].span = span;
            let stepping = step.as_constant().filter(|_| !summary.opaque);
            lower.code.loops[outer].counter =
                stepping.map(|step| Counter { value, first, step, multiples: Vec::new() });
            pass(lower, value.into())?;

            lower.code.at = at;
            lower.fill(carriers);
            let code = &mut lower.code;
            code.assign(code.block(), counter, &(step + value));
            if let Some(Counter { step, multiples, .. }) = code.loops[outer].counter.take() {
                for (factor, carrier, value) in multiples {
                    let step = Offset::number(step.wrapping_mul(factor));
                    code.append(code.block(), Op::Z(ZOp::Add, step), carrier, [value]);
                }
            }
            let (stride, op, tested) = match length {
                Length::Passes(_) => (1.into(), ZOp::IfNotEqual, left),
                Length::Distance(_, stride) => {
                    let over = code.binary(ZOp::Below, &was_left.into(), &stride, Span::new(0, 1));
                    (stride, ZOp::IfEqual, code.materialise(&over))
                }
            };
            code.assign(code.block(), left, &(Linear::from(was_left) - stride));
            code.end(Op::Branch(op, 0, top.0), [tested]);
            Ok(())
        })?;
        // What the last pass set to a value from outside the loop is known still.
        let ends =
            carriers.iter().filter_map(|(it, _)| Some((*it, self.integers.get(it)?.clone())));
        let settled: Vec<_> = ends.filter(|(_, value)| value.terms.is_empty()).collect();
        self.leave(carriers, summary);
        self.integers.extend(settled);
        Ok(())
    }

    pub(super) fn conditional(
        &mut self,
        test: TestId,
        body: &'t [Statement],
        summary: &Summary,
    ) -> Lowered {
        let (at, carriers, exit) = (self.code.at, self.carriers(summary), self.code.label());
        let pace = Pace { passes: None, copies: 1, work: self.survey.body(body).work };
        self.around(&carriers, summary, true, pace, |lower, top| {
            lower.branch(test, false, exit)?;
            lower.scoped(|lower| {
                lower.body(body)?;
                lower.code.at = at;
                lower.fill(&carriers);
                Ok(())
            })?;
            lower.code.end(Op::Jump(top.0), []);
            Ok(())
        })?;
        self.code.name(exit);
        self.leave(&carriers, summary);
        Ok(())
    }

    /// Opens a loop for `inside`, which ends by going back to the label that it is given.
    fn around(
        &mut self,
        carriers: &[(VariableId, Reg)],
        summary: &Summary,
        certain: bool,
        Pace { passes, copies, work }: Pace,
        inside: impl FnOnce(&mut Self, Label) -> Lowered,
    ) -> Lowered {
        let (top, outside) = (self.code.label(), self.code.scope());
        let certain = certain && self.code.loops.last().is_some_and(|it| it.scopes[1] == outside);
        self.code.place(top);
        let (header, at, runs) = (self.code.block(), self.code.at, self.runs);
        let times = passes.unwrap_or(SOME_PASSES) as f64;
        let is_hot = self.effort.stages > 1 && self.is_hot(times * copies as f64 * work);
        self.runs *= times;
        if summary.opaque {
            self.forget_integers();
        }
        self.scoped(|lower| {
            lower.code.loops.push(OpenLoop {
                header,
                scopes: [outside, lower.code.scope()],
                room: if summary.opaque { 0 } else { ROOM },
                silent: !summary.traps,
                certain,
                counter: None,
            });
            for &(variable, carrier) in carriers {
                let value = lower.code.value(Class::Z, Op::Copy, [carrier]);
                lower.integers.insert(variable, value.into());
            }
            inside(lower, top)
        })?;
        self.code.loops.pop();
        self.runs = runs;
        let blocks = header..self.code.block();
        self.code.function.loops.push(Loop { blocks, at, passes, copies, is_hot });
        Ok(())
    }

    /// After a loop, its variables are in their carriers or in memory.
    fn leave(&mut self, carriers: &[(VariableId, Reg)], summary: &Summary) {
        if summary.opaque {
            self.forget_integers();
        }
        self.integers
            .extend(carriers.iter().map(|&(variable, carrier)| (variable, carrier.into())));
    }
}
