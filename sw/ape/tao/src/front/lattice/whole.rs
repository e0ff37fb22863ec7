//! Statements on whole fields, and the variables that a library works in.
//!
//! Such a statement opens a sweep, within which a field stands for its element at the site.

use std::rc::Rc;

use troop_spec::isa::Relation;
use troop_zz::{Call, Error, Result, Span, Value};

use super::Reach;
use crate::front::blocks::Kind;
use crate::front::kernel::Kernel;
use crate::front::operand::{Condition, Number, Operand, Stored};
use crate::front::types::{Form, Grid, Type};
use crate::tree::*;

/// The element that each field stands for.
pub struct Each {
    /// The site's indices, and then those of the array at it.
    indices: Vec<IntId>,
    extents: Vec<u32>,
    at: Location,
    /// An array at a site has been given an index, and so may be read after one of its elements is set.
    pub is_indexed: bool,
    /// What then stores the results, once all are known.
    store: Option<Action>,
}

impl Kernel {
    /// Makes fields stand for their elements at these indices. The second argument is a field that has as many.
    pub fn open_each(&mut self, call: &Call) -> Result<()> {
        let mut indices: Vec<_> =
            self.indices(call.arguments[0].items())?.into_iter().map(|it| it.0).collect();
        let zero = self.build.integer(0);
        indices[0] = self.build.renumbered(indices[0]);
        self.lattice.reaches.insert(indices[0], Reach::Shift([zero; 5]));
        let extents = self.field_extents(&call.arguments[1].value);
        let at = self.locate(call, call.span);
        self.lattice.each = Some(Each { indices, extents, at, is_indexed: false, store: None });
        Ok(())
    }

    pub fn close_each(&mut self, call: &Call) -> Result<()> {
        let store = self.lattice.each.take().and_then(|it| it.store);
        store.map_or(Ok(()), |action| self.emit(call, action))
    }

    /// Where the value goes that is assigned to a whole field: to its element, or to one of a spare array.
    pub fn result(&mut self, call: &Call) -> Result<Operand> {
        let element = self.operand(&call.arguments[0])?;
        let each = self.lattice.each.as_ref().filter(|it| it.is_indexed && !it.extents.is_empty());
        let (Some(&Each { ref extents, at, .. }), Operand::Stored(stored)) = (each, &element)
        else {
            return Ok(element);
        };
        let grid = Grid { item: stored.ty.clone(), extents: extents.clone(), is_field: false };
        let spare = self.allocate(
            "result",
            Type::new("array".into(), Form::Array(grid)),
            Scope::Hidden,
            at,
        );
        let (mut to, from) = (stored.places[0].clone(), spare.places[0].clone());
        let own = Place {
            subscripts: to.subscripts.split_off(self.lattice.extents.len()),
            ..from.clone()
        };
        self.changed.insert(to.variable);
        if let Some(each) = &mut self.lattice.each {
            each.store =
                Some(Action::Copy { to, from, words: spare.ty.words[0], everywhere: false });
        }
        Ok(Operand::Stored(Stored { places: vec![own], ..stored.clone() }))
    }

    /// The extents of the array that a field has at each site; none for anything else.
    pub(super) fn field_extents(&self, value: &Value) -> Vec<u32> {
        if let Some(Operand::Stored(stored)) = self.peek(value)
            && let Form::Array(Grid { extents, is_field: true, .. }) = &stored.ty.form
        {
            return extents[self.lattice.extents.len()..].into();
        }
        Vec::new()
    }

    /// The extent of a field's own index with this number, from 1; or 0 if it has no such index.
    pub fn own_extent(&mut self, call: &Call) -> Result<Value> {
        let own = self.field_extents(&call.arguments[0].value);
        let Value::Int(number) = call.arguments[1].value else { return Ok(Value::Int(0)) };
        Ok(Value::Int(own.get(number as usize - 1).map_or(0, |&extent| extent.into())))
    }

    /// The type that a value of `ty` has here.
    pub fn type_at_site<'t>(&self, ty: &'t Rc<Type>) -> &'t Rc<Type> {
        match &ty.form {
            Form::Array(grid) if grid.is_field && self.lattice.each.is_some() => &grid.item,
            _ => ty,
        }
    }

    /// What an operand stands for here.
    pub fn at_site(&self, operand: Operand, span: Span) -> Result<Operand> {
        let (Some(each), Operand::Stored(stored)) = (&self.lattice.each, &operand) else {
            return Ok(operand);
        };
        let Form::Array(Grid { item, extents, is_field: true }) = &stored.ty.form else {
            return Ok(operand);
        };
        let own = &extents[self.lattice.extents.len()..];
        if !own.is_empty() && own != each.extents {
            let message =
                format!("this field has an array {own:?} at each site, and the result has not");
            return Err(Error::new(span, message, "take one element of it, as in `w[0]`"));
        }
        let mut place = stored.places[0].clone();
        for (position, (&value, &extent)) in each.indices.iter().zip(extents).enumerate() {
            let stride = extents[position + 1..].iter().product::<u32>() * item.words[0];
            place.subscripts.push(Subscript { value, extent, stride, at: each.at });
        }
        Ok(Operand::Stored(Stored { ty: item.clone(), places: vec![place], ..stored.clone() }))
    }

    /// What `w[i]` stands for here, if these are the indices of the array at a site.
    pub fn own_element(&mut self, call: &Call) -> Result<Option<Operand>> {
        let (field, own) = (&call.arguments[0], call.arguments[1].items());
        let each = self.lattice.each.as_ref();
        let Some(each) = each.filter(|_| own.len() == self.field_extents(&field.value).len())
        else {
            return Ok(None);
        };
        let site = each.indices[..self.lattice.extents.len()].iter().map(|&it| (it, call.span));
        let indices = [site.collect(), self.indices(own)?].concat();
        self.element(call, &indices, false).map(|it| Some(Operand::Stored(it)))
    }

    /// A field of a library's own, with the type of a value and these extents.
    pub fn work_field(&mut self, call: &Call) -> Result<Operand> {
        let (item, at) = (self.type_of(&call.arguments[0])?, self.locate(call, call.span));
        let ty = self.array(item, &call.arguments[1], true, "the work field", call.span)?;
        Ok(Operand::Stored(self.allocate("work", ty, Scope::Hidden, at)))
    }

    /// Whether two fields are one, perhaps through parameters.
    pub fn are_same(&mut self, call: &Call) -> Result<Operand> {
        let mut addresses = Vec::new();
        for token in call.arguments {
            match self.operand(token)? {
                Operand::Stored(field) if field.ty.is_field() => {
                    addresses.push(self.build.int(Int::Address(field.places[0].clone())))
                }
                other => return Err(other.mismatch(token.span, "a field", "")),
            }
        }
        let test = Test::Compare(Relation::EQUAL, addresses[0], addresses[1]);
        Ok(Operand::Condition(Condition::Test(self.build.test(test))))
    }

    /// A variable for a sweep to gather in, with the type of a value and these extents. It is set to zero here,
    /// or before the sweep that is open.
    pub fn total(&mut self, call: &Call) -> Result<Operand> {
        let (mut ty, at) = (self.type_of(&call.arguments[0])?, self.locate(call, call.span));
        if ty.scalar() == Some(Element::Integer) {
            ty = self.names.scalar(Element::Real).clone();
        }
        if !call.arguments[1].items().is_empty() {
            ty = self.array(ty, &call.arguments[1], false, "the sum", call.span)?;
        }
        let total = self.allocate("sum", ty, Scope::Hidden, at);
        let zero = Number::Real(self.build.float(0.0));
        let action = self.each_element(&total, None, at, |_, _| Some(zero)).ok_or_else(|| {
            let (span, hint) = (call.arguments[0].span, "sum one field of the record at a time");
            Error::new(span, "records cannot be summed", hint)
        })?;
        let is_sweep = |kind: &Kind| matches!(kind, Kind::Do { counter, .. } if self.lattice.sweeps.contains_key(counter));
        let depth =
            self.blocks.iter().position(|it| is_sweep(&it.kind)).unwrap_or(self.blocks.len());
        let outer = self.blocks[..depth].last_mut().unwrap_or(&mut self.outermost);
        outer.body.push(Statement { action, at });
        Ok(Operand::Stored(total))
    }
}
