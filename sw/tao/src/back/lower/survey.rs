//! What a statement touches and how big it is, found before it is lowered.

use std::{collections::BTreeSet, rc::Rc};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{back::deep, operands::Node, tree::*};

/// A loop that names more integers than this leaves them in memory.
const MAX_INTEGERS: usize = 96;
/// The operations of a division or a function, roughly.
const FUNCTION: u64 = 24;
/// The passes that a loop is taken to run if that is not known.
const SOME_PASSES: u64 = 4;

#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The scalar integers and the references that it names.
    pub integers: BTreeSet<VariableId>,
    /// Those that it may set.
    pub assigned: BTreeSet<VariableId>,
    /// It needs the integers in memory, and may change any: it holds a `pause` or a real call.
    pub opaque: bool,
    /// It calls on the host.
    pub traps: bool,
    /// It holds a loop, or a branch.
    pub loops: bool,
    pub branches: bool,
    /// Its operations as written, and with every loop unrolled.
    pub size: u64,
    pub unrolled: u64,
    /// How deep its `where`s nest.
    pub masks: u32,
}

impl Summary {
    fn include(&mut self, part: &Self, passes: u64) {
        self.opaque |= part.opaque || self.integers.len() > MAX_INTEGERS;
        if !self.opaque {
            self.integers.extend(&part.integers);
            self.assigned.extend(&part.assigned);
        }
        self.traps |= part.traps;
        self.loops |= part.loops;
        self.branches |= part.branches;
        self.size = self.size.saturating_add(part.size);
        self.unrolled = self.unrolled.saturating_add(part.unrolled.saturating_mul(passes));
        self.masks = self.masks.max(part.masks);
    }

    fn count(&mut self, operations: u64) {
        self.size = self.size.saturating_add(operations);
        self.unrolled = self.unrolled.saturating_add(operations);
    }

    fn assigns(&mut self, variable: VariableId) {
        self.integers.insert(variable);
        self.assigned.insert(variable);
    }
}

pub struct Survey<'t> {
    tree: &'t Tree,
    /// A subroutine is inlined if that adds no more operations than this.
    inline: u64,
    calls: Vec<u64>,
    bodies: FxHashMap<*const Statement, Rc<Summary>>,
}

/// Whether `variable` is a scalar integer.
pub fn is_scalar_integer(variable: &Variable) -> bool {
    variable.element == Element::Integer && variable.shape.is_empty()
}

/// Calls `visit` on every statement of the program.
pub fn each_statement<'t>(tree: &'t Tree, mut visit: impl FnMut(&'t Action)) {
    let mut pending: Vec<_> =
        tree.subroutines.iter().map(|it| &it.body).chain([&tree.body]).collect();
    while let Some(body) = pending.pop() {
        for Statement { action, .. } in body {
            visit(action);
            match action {
                Action::Do { body, .. } | Action::While { body, .. } => pending.push(body),
                Action::Where { then, otherwise, .. } => pending.extend([then, otherwise]),
                Action::If { arms, otherwise } => {
                    pending.extend(arms.iter().map(|arm| &arm.body).chain([otherwise]));
                }
                _ => {}
            }
        }
    }
}

/// How many passes a `do` runs.
pub fn passes(first: i32, last: i32, step: i32) -> Option<u64> {
    let distance = (i64::from(last) - i64::from(first)) * i64::from(step.signum());
    let whole = distance.checked_div_euclid(step.unsigned_abs().into())?;
    Some((whole + 1).max(0) as u64)
}

impl<'t> Survey<'t> {
    pub fn new(tree: &'t Tree, inline: u64) -> Self {
        let mut calls = vec![0; tree.subroutines.len()];
        each_statement(tree, |action| {
            if let Action::Call(callee, _) = action {
                calls[callee.0 as usize] += 1;
            }
        });
        Self { tree, inline, calls, bodies: FxHashMap::default() }
    }

    pub fn is_inlined(&mut self, subroutine: SubroutineId) -> bool {
        let copies = self.calls[subroutine.0 as usize].saturating_sub(1);
        let body = self.body(&self.tree[subroutine].body);
        body.size.max(1).saturating_mul(copies) <= self.inline
    }

    pub fn body(&mut self, body: &'t [Statement]) -> Rc<Summary> {
        if body.is_empty() {
            return Rc::default();
        }
        if let Some(known) = self.bodies.get(&body.as_ptr()) {
            return known.clone();
        }
        let mut summary = Summary::default();
        for statement in body {
            summary.include(&deep(|| self.statement(statement)), 1);
        }
        self.bodies.entry(body.as_ptr()).or_insert(summary.into()).clone()
    }

    pub fn statement(&mut self, statement: &'t Statement) -> Summary {
        let tree = self.tree;
        let mut walk = Walk { tree, summary: Summary::default(), pending: Vec::new() };
        walk.summary.count(1);
        match &statement.action {
            Action::SetInt(place, value) => {
                walk.target(place);
                walk.pending.push(Node::Int(*value));
            }
            Action::Assign(pairs) => {
                for (place, value) in pairs {
                    walk.target(place);
                    walk.pending.push(Node::Real(*value));
                }
            }
            Action::Copy { to, from, words } => {
                walk.target(to);
                walk.place(from);
                walk.summary.count(2 * u64::from(*words).min(48));
            }
            Action::Do { counter, first, last, step, body } => {
                let known = match [first, last, step].map(|bound| &tree[*bound]) {
                    [&Int::Constant(a), &Int::Constant(b), &Int::Constant(c)] => passes(a, b, c),
                    _ => None,
                };
                walk.summary.include(&self.body(body), known.unwrap_or(SOME_PASSES));
                walk.summary.assigns(*counter);
                walk.summary.loops = true;
                walk.summary.traps |= !matches!(tree[*step], Int::Constant(step) if step != 0);
                walk.pending.extend([first, last, step].map(|bound| Node::Int(*bound)));
            }
            Action::While { test, body } => {
                walk.summary.include(&self.body(body), u64::MAX);
                walk.summary.loops = true;
                walk.pending.push(Node::Test(*test));
            }
            Action::If { arms, otherwise } => {
                for arm in arms {
                    walk.summary.include(&self.body(&arm.body), 1);
                    walk.pending.push(Node::Test(arm.test));
                }
                walk.summary.include(&self.body(otherwise), 1);
                walk.summary.branches = true;
            }
            Action::Where { condition, then, otherwise } => {
                walk.summary.include(&self.body(then), 1);
                walk.summary.include(&self.body(otherwise), 1);
                walk.summary.masks += 1;
                walk.pending.push(Node::Local(*condition));
            }
            Action::Call(callee, arguments) => self.call(&mut walk, *callee, arguments),
            Action::Write(items) => {
                walk.summary.traps = true;
                for item in items {
                    match item {
                        Printed::Text(_) => {}
                        Printed::Int(value) => walk.pending.push(Node::Int(*value)),
                        Printed::Reals(.., words) => {
                            walk.pending.extend(words.iter().copied().map(Node::Real));
                        }
                        Printed::Stored(.., place) => walk.place(place),
                    }
                }
            }
            Action::Assert(test, _) => {
                walk.summary.traps = true;
                walk.pending.push(Node::Test(*test));
            }
            Action::Pause => (walk.summary.traps, walk.summary.opaque) = (true, true),
            Action::TrapOn(_) => walk.summary.traps = true,
        }
        walk.finish()
    }

    fn call(&mut self, walk: &mut Walk, callee: SubroutineId, arguments: &[Argument]) {
        let subroutine = &self.tree[callee];
        let body = self.body(&subroutine.body);
        for argument in arguments {
            match argument {
                Argument::Value(value) => walk.pending.push(Node::Int(*value)),
                Argument::Reference(place) => walk.place(place),
            }
        }
        if self.is_inlined(callee) {
            walk.summary.include(&body, 1);
            // Each call sets these first, so they carry nothing from one pass of a loop to the next.
            for own in subroutine.parameters.iter().chain(&subroutine.locals) {
                walk.summary.integers.remove(own);
                walk.summary.assigned.remove(own);
            }
        } else {
            walk.summary.include(&Summary { masks: body.masks, ..Summary::default() }, 1);
            (walk.summary.traps, walk.summary.opaque) = (true, true);
            walk.summary.count(4);
        }
    }
}

/// A walk over the expressions of one statement.
struct Walk<'t> {
    tree: &'t Tree,
    summary: Summary,
    pending: Vec<Node>,
}

impl Walk<'_> {
    fn place(&mut self, place: &Place) {
        let variable = &self.tree[place.variable];
        if is_scalar_integer(variable) || variable.scope == Scope::Parameter {
            self.summary.integers.insert(place.variable);
        }
        self.summary.count(u64::from(!is_scalar_integer(variable)));
        self.pending.extend(place.subscripts.iter().map(|subscript| Node::Int(subscript.value)));
    }

    fn target(&mut self, place: &Place) {
        self.place(place);
        if is_scalar_integer(&self.tree[place.variable]) {
            self.summary.assigns(place.variable);
        }
    }

    fn finish(mut self) -> Summary {
        let mut seen = FxHashSet::default();
        while let Some(node) = self.pending.pop() {
            if seen.insert(node) {
                let operations = self.visit(node);
                self.summary.count(operations);
            }
        }
        self.summary
    }

    /// Queues the node's operands, and returns its own operations.
    fn visit(&mut self, node: Node) -> u64 {
        let tree = self.tree;
        if let Some(place) = node.open(tree, &mut self.pending) {
            self.place(place);
        }
        match node {
            Node::Int(_) => 0,
            Node::Real(id) => match tree[id] {
                Real::Constant(_) | Real::Coordinate(_) | Real::NodeId | Real::Read(_) => 0,
                Real::FromInt(_) => 2,
                Real::Unary(Unary::Negate | Unary::Abs, _) => 1,
                Real::Random | Real::Unary(..) | Real::Binary(Binary::Div, ..) => FUNCTION,
                Real::Binary(..) | Real::Fma(..) => 1,
            },
            Node::Test(id) => match tree[id] {
                Test::Constant(_) | Test::Not(_) | Test::And(..) | Test::Or(..) => 0,
                Test::Compare(..) => 4,
                Test::Any(_) | Test::All(_) => FUNCTION,
            },
            Node::Local(id) => match tree[id] {
                Local::Not(_) => 0,
                Local::Compare(..) | Local::And(..) | Local::Or(..) => 1,
                Local::Uniform(_) => 2,
            },
        }
    }
}
