//! Addresses, with their checks and directions, and the loads, stores and copies that use them.

use troop_object::Check;
use troop_spec::{
    Direction,
    isa::{
        Transfer, ZOp,
        address::{self, LOCAL_MASK, towards},
    },
};

use super::{
    Lower, Lowered,
    linear::{Linear, Span},
};
use crate::{
    back::{
        Error,
        ir::{AreaId, Class, Offset, Op, Reg},
    },
    tree::*,
};

/// An address in either memory.
#[derive(Clone, Debug)]
pub struct Pointer {
    /// What `words` counts from; nothing, behind a subroutine's reference.
    pub area: Option<AreaId>,
    pub on_nodes: bool,
    pub words: Linear,
}

impl Pointer {
    pub fn to(area: AreaId, on_nodes: bool) -> Self {
        Self { area: Some(area), on_nodes, words: Linear::default() }
    }

    pub fn plus(&self, words: impl Into<Linear>) -> Self {
        Self { words: self.words.clone() + words, ..*self }
    }
}

impl Lower<'_> {
    pub(super) fn pointer(&mut self, place: &Place) -> Lowered<Pointer> {
        let variable = &self.tree[place.variable];
        let on_nodes = variable.element.on_nodes();
        let mut pointer = match self.bound.get(&place.variable) {
            Some(bound) => bound.clone(),
            None if variable.scope == Scope::Parameter => {
                Pointer { area: None, on_nodes, words: self.integer(place.variable) }
            }
            None => Pointer::to(AreaId(place.variable.0), on_nodes),
        };
        let mut directions = 0;
        for (position, subscript) in (1..).zip(&place.subscripts) {
            let Subscript { value, extent, stride, at } = *subscript;
            let check = || Check { array: variable.name.clone(), position, extent, on_nodes };
            if let Int::Constant(written) = self.tree[value] {
                let split = address::split(written as u32);
                let fits =
                    split.filter(|&(way, word)| word < extent && (on_nodes || way.is_none()));
                let Some((way, _)) = fits else {
                    let hint = "indices count from 0, and take one direction at most";
                    return Err(Error::new(at, check().explain(written as u32), hint));
                };
                directions += usize::from(way.is_some());
                if directions > 1 {
                    let message = format!("two directions in one access to `{}`", variable.name);
                    return Err(Error::new(at, message, "copy through one neighbour at a time"));
                }
            }
            let value = self.int(value)?;
            let statement = std::mem::replace(&mut self.code.at, at);
            let local = self.word_number(&value, extent, on_nodes, check);
            self.code.at = statement;
            // What is left of the index without its word number is its direction.
            pointer = pointer.plus(local.clone() * stride as i32 + (value - local));
        }
        Ok(pointer.plus(place.offset as i32))
    }

    /// An index without its direction, checked unless it is sure to be in range.
    fn word_number(
        &mut self,
        index: &Linear,
        extent: u32,
        on_nodes: bool,
        check: impl Fn() -> Check,
    ) -> Linear {
        let ways = Direction::ALL.iter().map(|&way| towards(way) as i32).filter(|_| on_nodes);
        // A term that is either 0 or a direction says nothing of the word.
        let mut bare = index.clone();
        bare.terms.retain(|&(register, factor)| {
            !ways.clone().any(|way| way == factor) || !self.code.span(&register.into()).is_below(2)
        });
        let mut candidates = [0].into_iter().chain(ways).map(|route| bare.clone() - route);
        if let Some(local) = candidates.find(|local| self.code.span(local).is_below(extent)) {
            return local;
        }
        let plain = !on_nodes || self.code.span(index).most < towards(Direction::Right).into();
        let inside = Span::new(0, i64::from(extent) - 1);
        if self.tree.options.unchecked {
            if plain {
                return index.clone();
            }
            let mask = Linear::from(LOCAL_MASK as i32);
            return self.code.binary(ZOp::And, index, &mask, Span::new(0, LOCAL_MASK.into()));
        }
        let (value, site) = (self.code.materialise(index), self.unit.checks.len() as u32);
        let op = if plain { ZOp::Check } else { ZOp::Index };
        let size = self.code.size;
        let local = self.code.compute(Op::Bound(op, extent, site), [value, Reg::ZERO], inside);
        if self.code.size > size {
            self.unit.checks.push(check());
        }
        if plain { index.clone() } else { local.into() }
    }

    pub(super) fn load(&mut self, from: &Pointer) -> Reg {
        if from.on_nodes {
            let (registers, words) = self.code.address(&from.words);
            let op = Op::Transfer(Transfer::Load, Offset { area: from.area, words });
            return self.code.value(Class::Mad, op, registers);
        }
        let words = from.words.constant;
        let register = self.code.materialise(&(from.words.clone() - words));
        self.code.value(Class::Z, Op::Z(ZOp::Load, Offset { area: from.area, words }), [register])
    }

    pub(super) fn store(&mut self, to: &Pointer, value: Reg, masked: bool) {
        let area = to.area;
        if to.on_nodes {
            let ([base, index], words) = self.code.address(&to.words);
            let transfer = if masked { Transfer::Store } else { Transfer::StoreAll };
            self.code.effect(Op::Transfer(transfer, Offset { area, words }), [base, index, value]);
        } else if let Some(words) = to.words.as_constant() {
            self.code.effect(Op::Z(ZOp::Store, Offset { area, words }), [value]);
        } else {
            let address = self.address_of(to);
            self.code.effect(Op::Z(ZOp::Store, Offset { area, words: 0 }), [value, address]);
        }
    }

    /// A register that holds the whole address.
    pub(super) fn address_of(&mut self, pointer: &Pointer) -> Reg {
        let words = pointer.words.constant;
        let rest = self.code.materialise(&(pointer.words.clone() - words));
        let op = Op::Z(ZOp::Add, Offset { area: pointer.area, words });
        self.code.compute(op, [rest, Reg::ZERO], Span::ANY)
    }

    pub(super) fn copy(
        &mut self,
        to: &Place,
        from: &Place,
        words: u32,
        everywhere: bool,
    ) -> Lowered {
        if [to, from].iter().any(|place| self.tree[place.variable].is_scalar_integer()) {
            let value = self.read_int(from)?;
            return self.set_int(to, value);
        }
        if everywhere {
            self.see_every_node();
        }
        let (from, to) = (self.pointer(from)?, self.pointer(to)?);
        self.copy_words(&to, Some(&from), words, self.masked && !everywhere)
    }

    /// Within a block, a load under `where` may be right on the enabled nodes alone.
    pub(super) fn see_every_node(&mut self) {
        if self.masked {
            self.code.end(Op::Fall, []);
        }
    }

    /// Copies a run of words, or zeroes it if there is no source.
    pub(super) fn copy_words(
        &mut self,
        to: &Pointer,
        from: Option<&Pointer>,
        words: u32,
        masked: bool,
    ) -> Lowered {
        // A pass has to be long for its loads to be back when its stores begin.
        let chunk = if to.on_nodes { self.effort.chunk } else { 4 };
        let run = |lower: &mut Self, start: Linear, words: u32| {
            let each = (0..words as i32).map(|word| start.clone() + word);
            let load = |word| from.map_or(Reg::ZERO, |from| lower.load(&from.plus(word)));
            let values: Vec<_> = each.clone().map(load).collect();
            each.zip(values).for_each(|(word, value)| lower.store(&to.plus(word), value, masked));
            Ok(())
        };
        let passes = if words > 3 * chunk { words / chunk } else { 0 };
        if passes > 0 {
            self.repeat(passes, |lower, pass| run(lower, pass * chunk as i32, chunk))?;
        }
        run(self, Linear::from((passes * chunk) as i32), words - passes * chunk)
    }
}
