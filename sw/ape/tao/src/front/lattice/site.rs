//! The subscripts of a field that need no sweep: `site(…)` and `local(…)`.

use rustc_hash::FxHashSet;
use troop_spec::isa::Relation;
use troop_zz::{Call, Error, Result, Span, Token};

use super::{AXES, Reach};
use crate::front::count;
use crate::front::kernel::Kernel;
use crate::front::operand::{Condition, Operand, Stored};
use crate::front::types::Form;
use crate::tree::*;

/// A variable that holds, on every node, the element at one site.
pub struct Snapshot {
    element: Place,
    /// It holds on the node that has the site.
    owner: LocalId,
}

impl Kernel {
    /// The error for a field's subscript that names neither a site nor every node.
    pub fn bare_subscript(&mut self, call: &Call, indices: &[Token]) -> Error {
        if let Err(error) = self.indices(indices) {
            return error;
        }
        let field = call.text(call.arguments[0].span);
        let texts: Vec<_> = indices.iter().map(|index| call.text(index.span)).collect();
        if texts.len() == self.field_extents(&call.arguments[0].value).len() {
            let message = format!("`{field}` is a field, and this names no site of it");
            let hint = format!("in a sweep, write `{field}[s, {}]`", texts.join(", "));
            return Error::new(call.span, message, hint);
        }
        let (site, own) = texts.split_at(texts.len().min(self.lattice.extents.len()));
        let (site, own) =
            (site.join(", "), own.iter().map(|it| [", ", it].concat()).collect::<String>());
        let message =
            format!("`{field}` is a field, and these indices would mean one site on every node");
        let hint = format!(
            "write `{field}[site({site}){own}]` for one site of the whole grid, \
             or `{field}[local({site}){own}]` for one on every node"
        );
        Error::new(call.span, message, hint)
    }

    /// The element of the call's field at `indices`, which are noted to mean `reach`.
    pub(super) fn reach(
        &mut self,
        call: &Call,
        mut indices: Vec<(IntId, Span)>,
        reach: Reach,
    ) -> Result<Stored> {
        if let Operand::Stored(field) = self.whole_operand(&call.arguments[0])?
            && let Form::Array(grid) = &field.ty.form
            && grid.is_field
            && grid.extents.len() != indices.len()
        {
            let axes = self.lattice.extents.len();
            let takes = count(grid.extents.len() - axes, "index", "indices");
            let message =
                format!("this field takes {takes} after the site, not {}", indices.len() - axes);
            return Err(Error::new(
                call.span,
                message,
                "as in `u[s]`, or `w[s, i]` for `field real w[4]`",
            ));
        }
        indices[0].0 = self.build.renumbered(indices[0].0);
        self.lattice.reaches.insert(indices[0].0, reach);
        let element = self.element(call, &indices, false)?;
        if !matches!(reach, Reach::Local) {
            self.lattice.fields.insert(element.places[0].variable);
        }
        Ok(element)
    }

    /// The coordinates in the brackets of `site` or `local`, with zeros for the axes that are left out.
    fn coordinates(&mut self, call: &Call) -> Result<Vec<(IntId, Span)>> {
        let mut given = self.indices(call.arguments[1].items())?;
        let (least, most) = (self.lattice.dimensions, self.lattice.extents.len());
        if !(least..=most).contains(&given.len()) {
            let has = count(least, "coordinate", "coordinates");
            let message = format!("a site of this lattice has {has}, not {}", given.len());
            return Err(Error::new(call.span, message, "a field's own indices follow the bracket"));
        }
        given.resize(most, (self.build.integer(0), call.span));
        Ok(given)
    }

    pub fn on_every_node(&mut self, call: &Call) -> Result<Operand> {
        self.lattice.shows_mesh = true;
        let indices = [self.coordinates(call)?, self.indices(call.arguments[2].items())?].concat();
        self.reach(call, indices, Reach::Local).map(Operand::Stored)
    }

    /// The element at one site, as a snapshot. What is assigned to that is stored back.
    pub fn site(&mut self, call: &Call) -> Result<Operand> {
        let at = self.locate(call, call.span);
        let always = Condition::Test(self.build.test(Test::Constant(true)));
        let (mut indices, mut owner) = (Vec::new(), always);
        for (axis, (coordinate, span)) in self.coordinates(call)?.into_iter().enumerate() {
            let coordinate = self.held(call, coordinate)?;
            self.check_coordinate(call, axis, coordinate, span)?;
            let nodes = self.build.tree.options.mesh.extents().get(axis).copied().unwrap_or(1);
            let size = self.build.integer((self.lattice.extents[axis] / nodes) as i32);
            let [node, index] = [IntOp::Div, IntOp::Mod]
                .map(|op| self.build.int(Int::Binary(op, coordinate, size)));
            if nodes > 1 {
                let [here, there] =
                    [Real::Coordinate(axis), Real::FromInt(node)].map(|it| self.build.real(it));
                let is_there = self.build.compare(Relation::EQUAL, here, there);
                owner = self.build.connect(true, owner, is_there);
            }
            indices.push((index, span));
        }
        for (index, span) in self.indices(call.arguments[2].items())? {
            indices.push((self.held(call, index)?, span));
        }
        let (element, owner) = (self.reach(call, indices, Reach::Site)?, self.build.local(owner));
        let snapshot = self.allocate("site", element.ty.clone(), Scope::Hidden, at);
        let (to, from) = (snapshot.places[0].clone(), element.places[0].clone());
        self.lattice.snapshots.insert(to.variable, Snapshot { element: from.clone(), owner });
        self.emit(call, Action::Broadcast { to, from, words: element.ty.words[0], owner })?;
        Ok(Operand::Stored(Stored { conjugate: element.conjugate, ..snapshot }))
    }

    /// An integer as it is now, whatever a call may do to its variables before the store.
    fn held(&mut self, call: &Call, value: IntId) -> Result<IntId> {
        if self.build.int_value(value).is_some() {
            return Ok(value);
        }
        let at = self.locate(call, call.span);
        let variable = self.hidden("index", Element::Integer, at);
        self.emit(call, Action::SetInt(variable.into(), value))?;
        Ok(self.build.int(Int::Read(variable.into())))
    }

    fn check_coordinate(
        &mut self,
        call: &Call,
        axis: usize,
        coordinate: IntId,
        span: Span,
    ) -> Result<()> {
        let (build, last) = (&mut self.build, self.lattice.extents[axis] as i32 - 1);
        let [low, high] = [(Relation::GREATER, 0), (Relation::LESS, last)].map(|(side, bound)| {
            let bound = build.integer(bound);
            build.test(Test::Compare(side | Relation::EQUAL, coordinate, bound))
        });
        let is_inside = build.test(Test::And(low, high));
        let message = format!("the site's {} is not from 0 to {last}", AXES[axis]);
        match build.test_value(is_inside) {
            None => self.emit(call, Action::Assert(is_inside, message)),
            Some(false) if self.block().may_run() => {
                Err(Error::new(span, message, "coordinates count from 0"))
            }
            Some(_) => Ok(()),
        }
    }

    /// If `part` is of a snapshot, the statement that stores it at its site.
    pub fn store_site(&mut self, part: &Stored, at: Location) -> Option<Statement> {
        let from = part.places[0].clone();
        let Snapshot { element, owner } = self.lattice.snapshots.get(&from.variable)?;
        let subscripts = [&element.subscripts[..], &from.subscripts].concat();
        let to =
            Place { variable: element.variable, subscripts, offset: element.offset + from.offset };
        self.changed.insert(to.variable);
        let copy = Action::Copy { to, from, words: part.ty.words[0], everywhere: false };
        let (then, otherwise) = (vec![Statement { action: copy, at }], Vec::new());
        Some(Statement { action: Action::Where { condition: *owner, then, otherwise }, at })
    }

    /// Leaves out the broadcasts of the sites that are only assigned.
    pub fn drop_unread_sites(&mut self) {
        let (tree, snapshots) = (&mut self.build.tree, &self.lattice.snapshots);
        if snapshots.is_empty() {
            return;
        }
        let mut read = FxHashSet::default();
        for action in tree.actions() {
            let is_stored_back = matches!(action, Action::Copy { to, from, .. }
                if snapshots.get(&from.variable).is_some_and(|it| to.subscripts.starts_with(&it.element.subscripts)));
            let places =
                tree.places(action).into_iter().filter(|(_, writes)| !writes && !is_stored_back);
            read.extend(places.map(|(place, _)| place.variable));
        }
        let mut bodies = tree.bodies_mut();
        while let Some(body) = bodies.pop() {
            body.retain(|it| !matches!(&it.action, Action::Broadcast { to, .. } if !read.contains(&to.variable)));
            bodies.extend(body.iter_mut().flat_map(|it| it.action.bodies_mut()));
        }
    }
}
