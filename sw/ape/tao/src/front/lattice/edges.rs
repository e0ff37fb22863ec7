//! Fields that are `fixed` or `antiperiodic`.
//!
//! An element is addressed as if its field were periodic, and is then changed as it is read, if its shift has
//! *crossed* an edge. A parameter has the edges of its argument, which it knows by its address.

use troop_object::Form;
use troop_spec::isa::Relation;
use troop_zz::{Call, Error, Result, Span, Token, Value};

use super::AXES;
use crate::front::build::Builder;
use crate::front::kernel::{Kernel, name};
use crate::front::operand::{Condition, Number, Operand, Stored};
use crate::tree::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    Fixed,
    Antiperiodic,
}

impl Edge {
    const ALL: [Self; 2] = [Self::Fixed, Self::Antiperiodic];
}

/// An edge, and its axis.
type Boundary = (Edge, usize);

#[derive(Default)]
pub struct Edges {
    declared: Vec<(VariableId, Boundary)>,
    /// What the program declares of fields of each form, as far as that is known yet.
    pub foreseen: Vec<(Form, Boundary)>,
    /// The forms of the parameters that have been shifted.
    shifted: Vec<Form>,
    /// One of those could have had an edge that was declared later, so the program must be read again.
    pub came_late: bool,
    /// For a parameter and an edge that it may have, an integer that is 1 while it has it.
    flags: Vec<(VariableId, Boundary, VariableId)>,
}

/// Whether a field has an edge.
#[derive(Clone, Copy)]
pub enum Has {
    Always,
    /// While this integer is 1.
    While(VariableId),
}

/// What a shift does to the element that it reads.
#[derive(Clone, Copy)]
pub struct Crossing {
    /// It is 0 unless the element lies beyond a fixed edge.
    outside: Option<RealId>,
    sign: Option<RealId>,
    /// It holds unless the field has one of those edges.
    is_periodic: TestId,
}

impl Edges {
    pub fn has(&self, field: VariableId, boundary: Boundary) -> Option<Has> {
        let flag = self.flags.iter().find(|it| (it.0, it.1) == (field, boundary));
        let is_own = self.declared.contains(&(field, boundary));
        flag.map(|it| Has::While(it.2)).or(is_own.then_some(Has::Always))
    }
}

impl Builder {
    /// What a real of a periodic field becomes.
    pub fn across(&mut self, crossing: Option<Crossing>, mut real: RealId) -> RealId {
        let Some(Crossing { outside, sign, .. }) = crossing else { return real };
        if let Some(sign) = sign {
            real = self.binary(Binary::Mul, sign, real);
        }
        if let Some(outside) = outside {
            let zero = self.float(0.0);
            real = self.real(Real::IfEqual([outside, zero, real]));
        }
        real
    }

    /// 1 or 0.
    fn has_edge(&mut self, has: Option<Has>) -> IntId {
        match has {
            Some(Has::While(flag)) => self.int(Int::Read(flag.into())),
            _ => self.integer(has.is_some().into()),
        }
    }

    fn with_constant(&mut self, op: IntOp, a: IntId, b: i32) -> IntId {
        let b = self.integer(b);
        self.int(Int::Binary(op, a, b))
    }

    fn one_if_equal(&mut self, a: RealId, b: RealId) -> RealId {
        let one = self.float(1.0);
        self.real(Real::IfEqual([a, b, one]))
    }
}

impl Kernel {
    /// Gives the fields that have just been declared their edges.
    pub fn edges(&mut self, call: &Call) -> Result<()> {
        for declarator in call.arguments[0].items() {
            let word = &declarator.items()[0];
            let Operand::Stored(stored) = self.named(name(word)?, word.span)? else { continue };
            for clause in call.arguments[1].items() {
                let [kind, axes] = clause.items() else { continue };
                let edge = if kind.text() == "fixed" { Edge::Fixed } else { Edge::Antiperiodic };
                for axis in axes.items() {
                    self.add_edge(stored.places[0].variable, edge, axis)?;
                }
            }
        }
        Ok(())
    }

    fn add_edge(&mut self, field: VariableId, edge: Edge, token: &Token) -> Result<()> {
        let Value::Int(axis) = token.value else { return Ok(()) };
        let (edges, axis) = (&mut self.lattice.edges, axis as usize);
        if edges.declared.iter().any(|&(other, (_, taken))| (other, taken) == (field, axis)) {
            let message = format!("the axis {} is named twice", AXES[axis]);
            return Err(Error::new(token.span, message, "a field has one kind of edge on each"));
        }
        edges.declared.push((field, (edge, axis)));
        let entry = (self.build.tree[field].form(), (edge, axis));
        if !edges.foreseen.contains(&entry) {
            edges.came_late |= edges.shifted.contains(&entry.0);
            edges.foreseen.push(entry);
        }
        Ok(())
    }

    /// Gives a parameter a flag for each edge that an argument may have.
    fn foresee(&mut self, call: &Call, parameter: VariableId) {
        if self.build.tree[parameter].scope != Scope::Parameter {
            return;
        }
        let at = self.locate(call, call.span);
        let (form, edges) = (self.build.tree[parameter].form(), &mut self.lattice.edges);
        let like = edges.foreseen.iter().filter(|it| it.0 == form).map(|it| it.1);
        let new: Vec<_> = like.filter(|&it| edges.has(parameter, it).is_none()).collect();
        if !edges.shifted.contains(&form) {
            edges.shifted.push(form);
        }
        for boundary in new {
            let flag = self.hidden("edge", Element::Integer, at);
            self.lattice.edges.flags.push((parameter, boundary, flag));
        }
    }

    /// An element of a field, with the crossing of this shift from the site that has these indices.
    pub fn edged(&mut self, call: &Call) -> Result<Operand> {
        let [element, field, shift, here] = call.arguments else { unreachable!() };
        let (element, field) = (self.operand(element)?, self.whole_operand(field)?);
        let (Operand::Stored(mut element), Operand::Stored(field)) = (element.clone(), field)
        else {
            return Ok(element);
        };
        let (field, is_periodic) =
            (field.places[0].variable, self.build.test(Test::Constant(true)));
        let mut crossing = Crossing { outside: None, sign: None, is_periodic };
        for (axis, (distance, index)) in shift.items().iter().zip(here.items()).enumerate() {
            let distance = self.integer(distance)?;
            if self.build.int_value(distance) == Some(0) {
                continue;
            }
            self.foresee(call, field);
            for edge in Edge::ALL {
                let Some(has) = self.lattice.edges.has(field, (edge, axis)) else { continue };
                let index = self.integer(index)?;
                let (mut crosses, build) =
                    (self.crosses((edge, axis), index, distance), &mut self.build);
                let (zero, flag) = (build.integer(0), build.has_edge(Some(has)));
                let lacks_it = build.test(Test::Compare(Relation::EQUAL, flag, zero));
                crossing.is_periodic = build.test(Test::And(lacks_it, crossing.is_periodic));
                if let Has::While(_) = has {
                    let flag = build.real(Real::FromInt(flag));
                    crosses = build.binary(Binary::Mul, crosses, flag);
                }
                let (so_far, op, own) = match edge {
                    Edge::Fixed => (&mut crossing.outside, Binary::Add, crosses),
                    Edge::Antiperiodic => {
                        let [twice, one] = [-2.0, 1.0].map(|it| build.float(it));
                        (
                            &mut crossing.sign,
                            Binary::Mul,
                            build.real(Real::Fma(crosses, twice, one)),
                        )
                    }
                };
                *so_far = Some(so_far.map_or(own, |it| build.binary(op, it, own)));
            }
        }
        element.crossing = crossing.outside.or(crossing.sign).map(|_| crossing);
        Ok(Operand::Stored(element))
    }

    /// 1 if the site that lies `distance` from `index` is beyond a fixed edge, or an odd number of antiperiodic
    /// ones; else 0.
    fn crosses(&mut self, (edge, axis): Boundary, index: IntId, distance: IntId) -> RealId {
        use IntOp::*;
        let nodes = self.build.tree.options.mesh.extents().get(axis).map_or(1, |&it| it as i32);
        let (whole, build) = (self.lattice.extents[axis] as i32, &mut self.build);
        let known =
            build.int_value(distance).filter(|it| it.unsigned_abs() <= (whole / nodes) as u32);
        // Positions are counted from one lattice before this one, so that none is negative.
        let near = match edge {
            _ if known.is_some() => distance,
            Edge::Fixed => {
                let raised = build.with_constant(Max, distance, -whole);
                build.with_constant(Min, raised, whole)
            }
            Edge::Antiperiodic => {
                let reduced = build.with_constant(Mod, distance, 2 * whole);
                let positive = build.with_constant(Add, reduced, 3 * whole);
                let reduced = build.with_constant(Mod, positive, 2 * whole);
                build.with_constant(Sub, reduced, whole)
            }
        };
        let moved = build.int(Int::Binary(Add, index, near));
        let position = build.with_constant(Add, moved, whole);
        let hops = build.with_constant(Div, position, whole / nodes);
        if nodes == 1 {
            let odd_if_crossed = build.with_constant(Add, hops, 1);
            let crosses = build.with_constant(Mod, odd_if_crossed, 2);
            return build.real(Real::FromInt(crosses));
        }
        let [here, hops] = [Real::Coordinate(axis), Real::FromInt(hops)].map(|it| build.real(it));
        let node = build.binary(Binary::Add, here, hops);
        if let Some(distance) = known {
            let beyond = build.float(if distance > 0 { 2 * nodes } else { nodes - 1 } as f32);
            return build.one_if_equal(node, beyond);
        }
        let [first, last, one] = [nodes, 2 * nodes - 1, 1].map(|it| build.float(it as f32));
        let raised = build.binary(Binary::Max, node, first);
        let nearest = build.binary(Binary::Min, raised, last);
        let stays = build.one_if_equal(node, nearest);
        build.binary(Binary::Sub, one, stays)
    }

    /// Whether two fields have the same edges. Anything else counts as periodic.
    pub fn have_like_edges(&mut self, call: &Call) -> Result<Operand> {
        let mut fields = Vec::new();
        for token in call.arguments {
            let field = match self.whole_operand(token)? {
                Operand::Stored(stored) => Some(stored.places[0].variable),
                _ => None,
            };
            field.into_iter().for_each(|it| self.foresee(call, it));
            fields.push(field);
        }
        let (edges, build) = (&self.lattice.edges, &mut self.build);
        let mut are_alike = build.test(Test::Constant(true));
        for boundary in (0..AXES.len()).flat_map(|axis| Edge::ALL.map(|edge| (edge, axis))) {
            let [a, b] =
                [0, 1].map(|at| build.has_edge(fields[at].and_then(|it| edges.has(it, boundary))));
            let is_alike = build.test(Test::Compare(Relation::EQUAL, a, b));
            are_alike = build.test(Test::And(is_alike, are_alike));
        }
        Ok(Operand::Condition(Condition::Test(are_alike)))
    }

    /// What 1 would read as, in the place of this element.
    pub fn edge_factor(&mut self, call: &Call) -> Result<Operand> {
        let (element, one) = (self.operand(&call.arguments[0])?, self.build.float(1.0));
        let crossing = if let Operand::Stored(it) = element { it.crossing } else { None };
        Ok(Number::Real(self.build.across(crossing, one)).into())
    }

    /// Readies an element to be assigned, which its field must be periodic for. Gives the check of that, if only
    /// the run can tell.
    pub fn uncross(&mut self, target: &mut Stored, span: Span) -> Result<Option<Action>> {
        let Some(Crossing { is_periodic, .. }) = target.crossing.take() else { return Ok(None) };
        let message = "this may lie beyond a field's edge, and cannot be assigned";
        match self.build.test_value(is_periodic) {
            Some(false) => {
                Err(Error::new(span, message, "assign at the site, and shift what is read"))
            }
            _ => Ok(Some(Action::Assert(is_periodic, message.into()))),
        }
    }

    /// Refuses to pass a copy of a field for it, if that would lose its edges.
    pub fn check_copy(&self, argument: &Operand, span: Span) -> Result<()> {
        if matches!(argument, Operand::Stored(it) if self.may_have_edges(&it.places[0])) {
            let message = "this would pass a copy of the field, which has no edges";
            return Err(Error::new(span, message, "give the parameter the field's own type"));
        }
        Ok(())
    }

    fn may_have_edges(&self, place: &Place) -> bool {
        let (edges, variable) = (&self.lattice.edges, &self.build.tree[place.variable]);
        let is_like =
            |it: &(Form, _)| variable.scope == Scope::Parameter && it.0 == variable.form();
        let is_own = edges.declared.iter().any(|it| it.0 == place.variable);
        place.subscripts.is_empty() && (is_own || edges.foreseen.iter().any(is_like))
    }

    /// Has each subroutine find the edges of its arguments. Those of other modules cannot.
    pub fn pass_edges(&mut self) -> Result<()> {
        let (edges, tree) = (&self.lattice.edges, &self.build.tree);
        let bodies = tree.subroutines.iter().map(|it| &it.body).chain([&tree.body]);
        for Statement { action, at } in bodies.flat_map(|body| crate::walk::statements(body)) {
            if let Action::Call(callee, arguments) = action
                && tree[*callee].external
                && arguments
                    .iter()
                    .any(|it| matches!(it, Argument::Reference(to) if self.may_have_edges(to)))
            {
                let message = "another module would take this field to be periodic".into();
                return Err(self.error_at(
                    *at,
                    message,
                    "`/include` the subroutine's source instead",
                ));
            }
        }
        let build = &mut self.build;
        for &(parameter, boundary, flag) in &edges.flags {
            let address = |build: &mut Builder, it: VariableId| build.int(Int::Address(it.into()));
            let (own, at) = (address(build, parameter), build.tree[flag].at);
            let mut has_it = build.test(Test::Constant(false));
            for &(field, _) in edges.declared.iter().filter(|it| it.1 == boundary) {
                if build.tree[field].form() == build.tree[parameter].form() {
                    let theirs = address(build, field);
                    let is_same = build.test(Test::Compare(Relation::EQUAL, own, theirs));
                    has_it = build.test(Test::Or(has_it, is_same));
                }
            }
            let [body, otherwise] = [1, 0].map(|it| {
                vec![Statement { action: Action::SetInt(flag.into(), build.integer(it)), at }]
            });
            let action = Action::If { arms: vec![Arm { test: has_it, body, at }], otherwise };
            let mut owners = build.tree.subroutines.iter_mut();
            if let Some(owner) = owners.find(|it| it.parameters.contains(&parameter)) {
                owner.body.insert(0, Statement { action, at });
            }
        }
        Ok(())
    }
}
