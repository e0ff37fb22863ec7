//! What each statement and expression of a [`Tree`] is made of, for the passes that walk them all.

use rustc_hash::FxHashSet;

use crate::tree::*;

/// An expression of any kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Int(IntId),
    Real(RealId),
    Test(TestId),
    Local(LocalId),
}

impl Node {
    /// Adds its operands to `waiting`, from left to right; or gives the place that it reads.
    pub fn open<'t>(self, tree: &'t Tree, waiting: &mut Vec<Self>) -> Option<&'t Place> {
        match self {
            Self::Int(id) => match tree[id] {
                Int::Constant(_) => {}
                Int::Read(ref place) | Int::Address(ref place) => return Some(place),
                Int::Binary(_, a, b) => waiting.extend([a, b].map(Self::Int)),
            },
            Self::Real(id) => match tree[id] {
                Real::Constant(_) | Real::Coordinate(_) | Real::NodeId | Real::Random => {}
                Real::Read(ref place) => return Some(place),
                Real::FromInt(a) => waiting.push(Self::Int(a)),
                Real::Unary(_, a) => waiting.push(Self::Real(a)),
                Real::Binary(_, a, b) => waiting.extend([a, b].map(Self::Real)),
                Real::Fma(a, b, c) => waiting.extend([a, b, c].map(Self::Real)),
                Real::Quotient(_, parts) => waiting.extend(parts.map(Self::Real)),
                Real::IfEqual(operands) => waiting.extend(operands.map(Self::Real)),
            },
            Self::Test(id) => match tree[id] {
                Test::Constant(_) => {}
                Test::Compare(_, a, b) => waiting.extend([a, b].map(Self::Int)),
                Test::Any(a) | Test::All(a) => waiting.push(Self::Local(a)),
                Test::Not(a) => waiting.push(Self::Test(a)),
                Test::And(a, b) | Test::Or(a, b) => waiting.extend([a, b].map(Self::Test)),
            },
            Self::Local(id) => match tree[id] {
                Local::Compare(_, a, b) => waiting.extend([a, b].map(Self::Real)),
                Local::Uniform(a) => waiting.push(Self::Test(a)),
                Local::Not(a) => waiting.push(Self::Local(a)),
                Local::And(a, b) | Local::Or(a, b) => waiting.extend([a, b].map(Self::Local)),
            },
        }
        None
    }
}

/// What a statement does with an expression or a place.
pub enum Use<'t> {
    Evaluates(Node),
    Reads(&'t Place),
    Writes(&'t Place),
}

impl Tree {
    /// What each statement of the program does, however deep it lies, in no particular order.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        let bodies = self.subroutines.iter().map(|it| &it.body).chain([&self.body]);
        bodies.flat_map(|body| statements(body)).map(|statement| &statement.action)
    }

    /// The bodies of the subroutines and of the main program.
    pub fn bodies_mut(&mut self) -> Vec<&mut Vec<Statement>> {
        self.subroutines.iter_mut().map(|it| &mut it.body).chain([&mut self.body]).collect()
    }

    /// Every place that the action itself reads, and with `true` each that it writes.
    pub fn places<'t>(&'t self, action: &'t Action) -> Vec<(&'t Place, bool)> {
        let (mut uses, mut found, mut seen) = (action.uses(), Vec::new(), FxHashSet::default());
        while let Some(used) = uses.pop() {
            let mut operands = Vec::new();
            match used {
                Use::Evaluates(node) if seen.insert(node) => {
                    uses.extend(node.open(self, &mut operands).map(Use::Reads));
                }
                Use::Evaluates(_) => {}
                Use::Reads(place) | Use::Writes(place) => {
                    operands.extend(place.indices());
                    found.push((place, matches!(used, Use::Writes(_))));
                }
            }
            uses.extend(operands.into_iter().map(Use::Evaluates));
        }
        found
    }
}

/// The statements of a body, however deep they lie, in no particular order.
pub fn statements(body: &[Statement]) -> impl Iterator<Item = &Statement> {
    let mut pending: Vec<_> = body.iter().collect();
    std::iter::from_fn(move || {
        let statement = pending.pop()?;
        match &statement.action {
            Action::Do { body, .. } | Action::While { body, .. } => pending.extend(body),
            Action::Where { then, otherwise, .. } => pending.extend(then.iter().chain(otherwise)),
            Action::If { arms, otherwise } => {
                pending.extend(arms.iter().flat_map(|arm| &arm.body).chain(otherwise));
            }
            _ => {}
        }
        Some(statement)
    })
}

impl Action {
    /// The bodies directly within it.
    pub fn bodies_mut(&mut self) -> Vec<&mut Vec<Statement>> {
        match self {
            Self::Do { body, .. } | Self::While { body, .. } => vec![body],
            Self::If { arms, otherwise } => {
                arms.iter_mut().map(|arm| &mut arm.body).chain([otherwise]).collect()
            }
            Self::Where { then, otherwise, .. } => vec![then, otherwise],
            _ => Vec::new(),
        }
    }

    /// What it uses itself, apart from the statements within it.
    pub fn uses(&self) -> Vec<Use<'_>> {
        use Use::*;
        let int = |id: &IntId| Evaluates(Node::Int(*id));
        let real = |id: &RealId| Evaluates(Node::Real(*id));
        let printed = |item| match item {
            &Printed::Text(_) => Vec::new(),
            Printed::Int(value) => vec![int(value)],
            Printed::Reals(.., words) => words.iter().map(real).collect(),
            Printed::Stored(.., place) => vec![Reads(place)],
        };
        match self {
            Self::SetInt(to, value) => vec![Writes(to), int(value)],
            Self::Assign(pairs) => {
                pairs.iter().flat_map(|(to, it)| [Writes(to), real(it)]).collect()
            }
            Self::Copy { to, from, .. } => vec![Writes(to), Reads(from)],
            Self::Broadcast { to, from, owner, .. } => {
                vec![Writes(to), Reads(from), Evaluates(Node::Local(*owner))]
            }
            Self::Generator(Generator::Site(coordinates)) => coordinates.iter().map(real).collect(),
            Self::Do { bounds, .. } => bounds.iter().map(int).collect(),
            Self::While { test, .. } | Self::Assert(test, _) => vec![Evaluates(Node::Test(*test))],
            Self::If { arms, .. } => {
                arms.iter().map(|arm| Evaluates(Node::Test(arm.test))).collect()
            }
            Self::Where { condition, .. } => vec![Evaluates(Node::Local(*condition))],
            Self::Call(_, arguments) => {
                let passed = |argument| match argument {
                    &Argument::Value(value) => int(&value),
                    Argument::Reference(place) => Reads(place),
                };
                arguments.iter().map(passed).collect()
            }
            Self::Write(items) => items.iter().flat_map(printed).collect(),
            Self::Timer(to) => vec![Writes(to)],
            Self::Seed(seed) => vec![int(seed)],
            Self::File { save, variable, name } => {
                let variable = if *save { Reads(variable) } else { Writes(variable) };
                name.iter().flat_map(printed).chain([variable]).collect()
            }
            Self::Pause | Self::Stop | Self::TrapOn(..) | Self::Generator(_) => Vec::new(),
        }
    }
}

impl Place {
    pub fn indices(&self) -> impl Iterator<Item = Node> {
        self.subscripts.iter().map(|subscript| Node::Int(subscript.value))
    }
}

/// The first value, the step and the passes of a `do` whose bounds are written as constants.
pub fn course(tree: &Tree, action: &Action) -> Option<(i32, i32, u64)> {
    let Action::Do { bounds, .. } = action else { return None };
    match bounds.map(|bound| &tree[bound]) {
        [&Int::Constant(a), &Int::Constant(b), &Int::Constant(c)] => Some((a, c, passes(a, b, c)?)),
        _ => None,
    }
}

/// How many passes a `do` runs.
pub fn passes(first: i32, last: i32, step: i32) -> Option<u64> {
    let distance = (i64::from(last) - i64::from(first)) * i64::from(step.signum());
    let whole = distance.checked_div_euclid(step.unsigned_abs().into())?;
    Some((whole + 1).max(0) as u64)
}
