//! The postfix forms: indices, fields, parts of a complex number, and the conjugate.

use std::rc::Rc;

use troop_object::Check;
use troop_spec::{Direction, isa::address::LOCAL_BITS, isa::address::split};
use troop_zz::{Call, Error, Result, Span, Token};

use super::count;
use super::kernel::{Kernel, name};
use super::names::suggestion;
use super::operand::{Number, Operand, Stored};
use super::types::{Form, Type, Words};
use crate::tree::{IntId, Place, Subscript, Unary};

impl Kernel {
    pub fn index(&mut self, call: &Call) -> Result<Operand> {
        let (base, indices) = (&call.arguments[0], call.arguments[1].items());
        if matches!(self.whole_operand(base)?, Operand::Stored(it) if it.ty.is_field()) {
            return self.own_element(call)?.ok_or_else(|| self.bare_subscript(call, indices));
        }
        let indices = self.indices(indices)?;
        self.element(call, &indices, false).map(Operand::Stored)
    }

    pub fn entry(&mut self, call: &Call) -> Result<Operand> {
        let indices = self.indices(call.arguments[1].items())?;
        self.element(call, &indices, true).map(Operand::Stored)
    }

    pub fn indices(&mut self, tokens: &[Token]) -> Result<Vec<(IntId, Span)>> {
        tokens.iter().map(|token| Ok((self.integer(token)?, token.span))).collect()
    }

    /// An element of the array or matrix that is the call's first argument.
    pub fn element(
        &mut self,
        call: &Call,
        indices: &[(IntId, Span)],
        of_matrix: bool,
    ) -> Result<Stored> {
        let base = &call.arguments[0];
        let operand = if of_matrix { self.operand(base) } else { self.whole_operand(base) }?;
        let wanted = if of_matrix { "a matrix" } else { "an array" };
        let mismatch = || operand.mismatch(base.span, wanted, "a single number takes no index");
        let Operand::Stored(stored) = &operand else { return Err(mismatch()) };
        let ((Form::Array(grid), false) | (Form::Matrix(grid), true)) =
            (&stored.ty.form, of_matrix)
        else {
            return Err(mismatch());
        };
        if indices.len() != grid.extents.len() {
            let takes = count(grid.extents.len(), "index", "indices");
            let message = format!("{} takes {takes}, not {}", stored.ty.phrase(), indices.len());
            return Err(Error::new(call.span, message, "give them all, with commas between"));
        }
        if let Some(each) = self.lattice.each.as_mut().filter(|_| grid.is_field) {
            each.is_indexed |= indices.len() > self.lattice.extents.len();
        }
        let mut places = stored.places.clone();
        for (position, (&(value, span), &extent)) in indices.iter().zip(&grid.extents).enumerate() {
            let at = self.locate(call, span);
            let items: u32 = grid.extents[position + 1..].iter().product();
            for place in &mut places {
                let stride = items * grid.item.words[self.side(place)];
                place.subscripts.push(Subscript { value, extent, stride, at });
            }
            if self.block().may_run() {
                self.check_index(&places[0], value, extent, span)?;
            }
        }
        Ok(Stored { ty: grid.item.clone(), places, ..stored.clone() })
    }

    /// The side of [`Words`] on which a place lies.
    pub fn side(&self, place: &Place) -> usize {
        usize::from(!self.build.tree[place.variable].element.on_nodes())
    }

    /// Refuses the last index of `place` if it is sure to be wrong.
    fn check_index(&self, place: &Place, value: IntId, extent: u32, span: Span) -> Result<()> {
        let variable = &self.build.tree[place.variable];
        let on_nodes = variable.element.on_nodes();
        // Rounding, so that a term just below zero does not borrow from its direction.
        let route = |id| self.build.bias(id).wrapping_add(1 << (LOCAL_BITS - 1)) >> LOCAL_BITS;
        let routes = place.subscripts.iter().map(|subscript| route(subscript.value));
        let two = 2 * Direction::Right.code() as i32..=2 * Direction::Back.code() as i32;
        if on_nodes && two.contains(&routes.sum()) {
            let message = format!("this access to `{}` has two directions", variable.name);
            let hint = "a diagonal takes two hops: copy from one neighbour, then read the copy";
            return Err(Error::new(span, message, hint));
        }
        let Some(index) = self.build.int_value(value) else { return Ok(()) };
        let hint = match split(index as u32) {
            Some((Some(_), _)) if !on_nodes => "only reals and complex numbers have neighbours",
            Some((_, word)) if word < extent => return Ok(()),
            _ => "indices count from 0",
        };
        let position = place.subscripts.len() as u32;
        let check = Check { array: variable.name.clone(), position, extent, on_nodes };
        Err(Error::new(span, check.explain(index as u32), hint))
    }

    pub fn field(&mut self, call: &Call) -> Result<Operand> {
        let (operand, word) = (self.operand(&call.arguments[0])?, &call.arguments[1]);
        let name = name(word)?;
        let part = ["re", "im"].iter().position(|part| *part == &**name);
        if let Operand::Stored(stored) = &operand {
            match (&stored.ty.form, part) {
                (Form::Record(fields), _) => {
                    let (ty, offsets) = fields.by_name.get(name).ok_or_else(|| {
                        let mut known: Vec<_> = fields.by_name.keys().map(|name| &**name).collect();
                        known.sort_unstable();
                        let hint = suggestion(name, known.iter().copied())
                            .unwrap_or_else(|| format!("its fields: {}", known.join(", ")));
                        let message = format!("the record `{}` has no field `{name}`", stored.ty);
                        Error::new(word.span, message, hint)
                    })?;
                    return Ok(self.within(stored, ty, *offsets));
                }
                (Form::Scalar(whole), Some(part)) if whole.is_complex() && !stored.conjugate => {
                    let offsets = [part as u32 * whole.part_words(), 0];
                    return Ok(self.within(stored, self.names.scalar(whole.part()), offsets));
                }
                _ => {}
            }
        }
        let number = self.numeric(&call.arguments[0])?;
        let part = part.ok_or_else(|| {
            let message = format!("{} has no field `{name}`", operand.phrase());
            Error::new(word.span, message, "a number's parts are `.re` and `.im`")
        })?;
        Ok(Number::Real(self.build.complex_parts(number)[part]).into())
    }

    fn within(&self, whole: &Stored, ty: &Rc<Type>, offsets: Words) -> Operand {
        let taken = whole.places.iter().filter(|place| ty.words[self.side(place)] > 0);
        let moved = |place: &Place| Place {
            offset: place.offset + offsets[self.side(place)],
            ..place.clone()
        };
        Operand::Stored(Stored {
            ty: ty.clone(),
            places: taken.map(moved).collect(),
            conjugate: false,
            crossing: whole.crossing,
        })
    }

    pub fn conjugate(&mut self, call: &Call) -> Result<Operand> {
        let operand = self.operand(&call.arguments[0])?;
        if let Operand::Stored(stored) = &operand {
            match stored.ty.flat().0.scalar() {
                Some(element) if element.is_complex() => {
                    return Ok(Operand::Stored(Stored {
                        conjugate: !stored.conjugate,
                        ..stored.clone()
                    }));
                }
                Some(_) => return Ok(operand),
                None => {}
            }
        }
        Ok(match self.numeric(&call.arguments[0])? {
            Number::Complex(re, im) => Number::Complex(re, self.build.unary(Unary::Negate, im)),
            number => number,
        }
        .into())
    }
}
