//! What a statement touches and how big it is, found before it is lowered.

use std::{collections::BTreeSet, rc::Rc};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    back::{Effort, deep},
    tree::*,
    walk::{Node, Use, course},
};

/// A loop that names more integers than this leaves them in memory.
const MAX_INTEGERS: usize = 96;
/// The operations of a division or a function, roughly.
const FUNCTION: u64 = 24;
/// What a `global_sum` with residues weighs. Its operations wait for each other, and so fill many words.
const CLOSE_SUM: u64 = 192;
/// The passes that a loop is taken to run if that is not known.
pub const SOME_PASSES: u64 = 16;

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
    /// It holds a branch, or a loop whose passes are not known.
    pub branches: bool,
    /// Its operations as written, and with every loop unrolled.
    pub size: u64,
    pub unrolled: u64,
    /// The operations that it runs, with those of the subroutines that it calls.
    pub work: f64,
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
        self.work += part.work * passes as f64;
        self.branches |= part.branches;
        self.size = self.size.saturating_add(part.size);
        self.unrolled = self.unrolled.saturating_add(part.unrolled.saturating_mul(passes));
        self.masks = self.masks.max(part.masks);
    }

    fn count(&mut self, operations: u64) {
        self.size = self.size.saturating_add(operations);
        self.unrolled = self.unrolled.saturating_add(operations);
        self.work += operations as f64;
    }

    fn assigns(&mut self, variable: VariableId) {
        self.integers.insert(variable);
        self.assigned.insert(variable);
    }
}

pub struct Survey<'t> {
    tree: &'t Tree,
    effort: Effort,
    calls: Vec<u64>,
    /// How many statements set each variable.
    setters: Vec<u32>,
    bodies: FxHashMap<*const Statement, Rc<Summary>>,
}

impl<'t> Survey<'t> {
    pub fn new(tree: &'t Tree, effort: Effort) -> Self {
        let (mut calls, mut setters) =
            (vec![0; tree.subroutines.len()], vec![0; tree.variables.len()]);
        for variable in tree.declarations.iter().flat_map(|it| &it.variables) {
            setters[variable.0 as usize] += 1;
        }
        tree.actions().for_each(|action| match action {
            Action::Call(callee, _) | Action::TrapOn(_, Some(callee)) => {
                calls[callee.0 as usize] += 1
            }
            Action::Do { counter: variable, .. }
            | Action::SetInt(Place { variable, .. }, _)
            | Action::Copy { to: Place { variable, .. }, .. }
            | Action::Timer(Place { variable, .. })
            | Action::File { variable: Place { variable, .. }, .. } => {
                setters[variable.0 as usize] += 1
            }
            _ => {}
        });
        Self { tree, effort, calls, setters, bodies: FxHashMap::default() }
    }

    pub fn is_inlined(&mut self, subroutine: SubroutineId) -> bool {
        let copies = self.calls[subroutine.0 as usize].saturating_sub(1);
        let body = self.body(&self.tree[subroutine].body);
        // The host's calls at a pause overwrite the registers, as a real call does.
        let is_pause =
            matches!(self.tree[subroutine].body[..], [Statement { action: Action::Pause, .. }]);
        !(self.tree[subroutine].external || is_pause && self.tree.options.live)
            && body.size.max(1).saturating_mul(copies) < self.effort.inline
    }

    /// Whether nothing but one statement can set the variable, not even a debugger.
    pub fn is_private(&self, variable: VariableId) -> bool {
        self.tree[variable].scope == Scope::Hidden && self.setters[variable.0 as usize] == 1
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
        walk.summary.opaque = self.effort.exposes;
        for used in statement.action.uses() {
            match used {
                Use::Evaluates(node) => walk.pending.push(node),
                Use::Reads(place) => walk.place(place),
                Use::Writes(place) => walk.target(place),
            }
        }
        // Every statement counts for something, or a loop of them could be unrolled without end.
        walk.summary.count(1);
        match &statement.action {
            Action::SetInt(..) | Action::Assign(_) => {}
            Action::Copy { to, from, words, .. } => {
                let transfers = walk.transfers(to) + walk.transfers(from);
                walk.summary.count(transfers.max(1) * u64::from(*words).min(48));
                walk.summary.work += (transfers * u64::from(*words).saturating_sub(48)) as f64;
            }
            Action::Broadcast { .. } => {
                walk.summary.count(2 * FUNCTION);
                walk.summary.branches = true;
            }
            Action::Generator(Generator::Site(_)) => walk.summary.count(5 * FUNCTION),
            Action::Generator(_) => walk.summary.count(8),
            Action::Do { counter, bounds: [.., step], body } => {
                let known = course(tree, &statement.action).map(|(.., passes)| passes);
                walk.summary.include(&self.body(body), known.unwrap_or(SOME_PASSES));
                walk.summary.assigns(*counter);
                walk.summary.branches |= known.is_none();
                walk.summary.traps |= !matches!(tree[*step], Int::Constant(step) if step != 0);
            }
            Action::While { body, .. } => {
                walk.summary.include(&self.body(body), SOME_PASSES);
                (walk.summary.branches, walk.summary.unrolled) = (true, u64::MAX);
            }
            Action::If { arms, otherwise } => {
                for body in arms.iter().map(|arm| &arm.body).chain([otherwise]) {
                    walk.summary.include(&self.body(body), 1);
                }
                walk.summary.branches = true;
            }
            Action::Where { then, otherwise, .. } => {
                walk.summary.include(&self.body(then), 1);
                walk.summary.include(&self.body(otherwise), 1);
                walk.summary.masks += 1;
            }
            Action::Call(callee, _) => self.call(&mut walk, *callee),
            Action::Pause | Action::Stop | Action::File { .. } => {
                (walk.summary.traps, walk.summary.opaque) = (true, true);
            }
            Action::Write(_)
            | Action::Assert(..)
            | Action::TrapOn(..)
            | Action::Timer(_)
            | Action::Seed(_) => walk.summary.traps = true,
        }
        walk.finish()
    }

    fn call(&mut self, walk: &mut Walk, callee: SubroutineId) {
        let subroutine = &self.tree[callee];
        let body = self.body(&subroutine.body);
        if self.is_inlined(callee) {
            walk.summary.include(&body, 1);
            // Each call sets these first, so they carry nothing from one pass of a loop to the next.
            for own in subroutine.parameters.iter().chain(&subroutine.locals) {
                walk.summary.integers.remove(own);
                walk.summary.assigned.remove(own);
            }
        } else {
            walk.summary
                .include(&Summary { masks: body.masks, work: body.work, ..Summary::default() }, 1);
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
        if variable.is_scalar_integer() || variable.scope == Scope::Parameter {
            self.summary.integers.insert(place.variable);
        }
        self.summary.count(self.transfers(place));
        self.pending.extend(place.indices());
    }

    /// None for what is likely to stay in a register.
    fn transfers(&self, place: &Place) -> u64 {
        let variable = &self.tree[place.variable];
        let is_fixed = |it: &Subscript| matches!(self.tree[it.value], Int::Constant(_));
        let is_held = variable.scope == Scope::Hidden && place.subscripts.iter().all(is_fixed);
        u64::from(!variable.is_scalar_integer() && !is_held)
    }

    fn target(&mut self, place: &Place) {
        self.place(place);
        if self.tree[place.variable].is_scalar_integer() {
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
                Real::FromInt(_) | Real::IfEqual(_) => 2,
                Real::Unary(Unary::Negate | Unary::Round | Unary::Local, _) => 0,
                Real::Unary(Unary::Single | Unary::Double, _) => 0,
                Real::Binary(Binary::Add | Binary::Sub | Binary::Mul, ..) | Real::Fma(..)
                    if tree.is_double(id) =>
                {
                    FUNCTION / 2
                }
                _ if tree.is_double(id) => 3 * FUNCTION,
                Real::Binary(Binary::Residue, ..) => 6,
                Real::Binary(Binary::GlobalSum, ..) => CLOSE_SUM,
                Real::Unary(Unary::Abs, _) => 1,
                Real::Binary(Binary::Pow, ..) => 4 * FUNCTION,
                Real::Binary(Binary::Atan2 | Binary::Gaussian, ..) => 2 * FUNCTION,
                Real::Random
                | Real::Unary(..)
                | Real::Quotient(..)
                | Real::Binary(Binary::Div | Binary::Hypot | Binary::ScaledExp, ..) => FUNCTION,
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
