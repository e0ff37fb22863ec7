//! Which variables some statements need from before, and which they change. It errs towards more of both.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    tree::*,
    walk::{Node, Use, course},
};

/// A longer run of words is never taken to be set.
const MAX_WORDS: u64 = 1024;

/// What some statements do, with those that they call.
#[derive(Clone, Default)]
pub struct Flow {
    /// What they may read before they have set it.
    pub needs: BTreeSet<VariableId>,
    /// What they may set, and a place where they do.
    pub changes: BTreeMap<VariableId, Location>,
    /// A place where they draw random numbers or seed them.
    pub draws: Option<Location>,
    /// A place where they set a trap.
    pub traps: Option<Location>,
    /// Whether they may leave a loop before its last pass.
    pub leaves: bool,
}

/// The words that are sure to have been set on the enabled nodes, each with whether it is on all.
type Set = FxHashMap<(VariableId, u32), bool>;

struct Walk<'t> {
    tree: &'t Tree,
    /// By whether the call is under a `where`.
    subroutines: FxHashMap<(SubroutineId, bool), State>,
}

/// Where a walk has come to.
#[derive(Clone)]
struct State {
    flow: Flow,
    set: Set,
    is_masked: bool,
}

impl Flow {
    /// Of statements that end a program, after which the host may read any global variable.
    pub fn of(tree: &Tree, body: &[Statement]) -> Self {
        let (mut walk, mut state) = (Walk { tree, subroutines: <_>::default() }, State::new(false));
        walk.body(body, &mut state);
        for (id, _) in (0..).zip(&tree.variables).filter(|it| it.1.scope == Scope::Global) {
            walk.read_whole(VariableId(id), &mut state);
        }
        state.flow
    }
}

impl State {
    fn new(is_masked: bool) -> Self {
        Self { flow: Flow::default(), set: Set::default(), is_masked }
    }

    fn change(&mut self, variable: VariableId, at: Location) {
        self.flow.changes.entry(variable).or_insert(at);
    }
}

impl Walk<'_> {
    /// The word of the node's own memory that a place is, if that is known.
    fn word(&self, place: &Place) -> Option<u32> {
        place.subscripts.iter().try_fold(place.offset, |word, it| match self.tree[it.value] {
            Int::Constant(index) if (index as u32) < it.extent => {
                Some(word + index as u32 * it.stride)
            }
            _ => None,
        })
    }

    fn read_whole(&self, variable: VariableId, state: &mut State) {
        let words = self.tree[variable].words();
        if words > MAX_WORDS
            || (0..words as u32).any(|it| state.set.get(&(variable, it)) != Some(&true))
        {
            state.flow.needs.insert(variable);
        }
    }

    fn evaluate(&self, mut pending: Vec<Node>, at: Location, state: &mut State) {
        let mut seen = FxHashSet::default();
        while let Some(node) = pending.pop() {
            if matches!(node, Node::Real(id) if self.tree[id] == Real::Random) {
                state.flow.draws.get_or_insert(at);
            }
            let place = seen.insert(node).then(|| node.open(self.tree, &mut pending)).flatten();
            let Some(place) = place else { continue };
            pending.extend(place.indices());
            if !self.word(place).is_some_and(|it| state.set.contains_key(&(place.variable, it))) {
                self.read_whole(place.variable, state);
            }
        }
    }

    fn set(&self, place: &Place, words: u32, everywhere: bool, state: &mut State) {
        let everywhere =
            everywhere || !state.is_masked || !self.tree[place.variable].element.on_nodes();
        let first = self.word(place).filter(|_| u64::from(words) <= MAX_WORDS);
        for word in first.into_iter().flat_map(|first| first..first + words) {
            *state.set.entry((place.variable, word)).or_default() |= everywhere;
        }
    }

    fn body(&mut self, body: &[Statement], state: &mut State) {
        body.iter().for_each(|statement| self.statement(statement, state));
    }

    /// A body that may not run, or not on every node.
    fn perhaps(&mut self, body: &[Statement], masks: bool, state: &mut State) {
        let before = (state.set.clone(), state.is_masked);
        state.is_masked |= masks;
        self.body(body, state);
        (state.set, state.is_masked) = before;
    }

    fn statement(&mut self, Statement { action, at }: &Statement, state: &mut State) {
        let mut operands = Vec::new();
        for used in action.uses() {
            match used {
                Use::Evaluates(node) => operands.push(node),
                Use::Reads(place) => {
                    operands.extend(place.indices());
                    if !matches!(action, Action::Call(..)) {
                        self.read_whole(place.variable, state);
                    }
                }
                Use::Writes(place) => {
                    operands.extend(place.indices());
                    state.change(place.variable, *at);
                }
            }
        }
        self.evaluate(operands, *at, state);
        match action {
            Action::SetInt(to, _) | Action::Timer(to) => self.set(to, 1, false, state),
            Action::Assign(pairs) => pairs.iter().for_each(|(to, _)| self.set(to, 1, false, state)),
            Action::Copy { to, words, everywhere, .. } => self.set(to, *words, *everywhere, state),
            Action::Broadcast { to, words, .. } => self.set(to, *words, true, state),
            Action::Do { counter, body, .. } => {
                state.change(*counter, *at);
                self.set(&(*counter).into(), 1, true, state);
                let (before, left) = (state.set.clone(), std::mem::take(&mut state.flow.leaves));
                self.body(body, state);
                if state.flow.leaves || course(self.tree, action).is_none_or(|it| it.2 == 0) {
                    state.set = before;
                }
                state.flow.leaves |= left;
            }
            Action::While { body, .. } => self.perhaps(body, false, state),
            Action::If { arms, otherwise } => {
                let bodies = arms.iter().map(|arm| &arm.body).chain([otherwise]);
                bodies.for_each(|body| self.perhaps(body, false, state));
            }
            Action::Where { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|body| self.perhaps(body, true, state));
            }
            Action::Call(callee, arguments) => self.call(*callee, arguments, *at, state),
            Action::TrapOn(_, handler) => {
                state.flow.traps.get_or_insert(*at);
                // A handler may run anywhere, and then the program fails.
                let flow = handler.map(|it| self.subroutine(it, false).flow).unwrap_or_default();
                state.flow.needs.extend(flow.needs);
            }
            Action::Seed(_) | Action::Generator(_) => _ = state.flow.draws.get_or_insert(*at),
            Action::Write(_) | Action::Assert(..) | Action::Pause | Action::File { .. } => {}
            _ => state.flow.leaves = true,
        }
    }

    fn subroutine(&mut self, id: SubroutineId, is_masked: bool) -> State {
        if let Some(known) = self.subroutines.get(&(id, is_masked)) {
            return known.clone();
        }
        let (tree, mut state) = (self.tree, State::new(is_masked));
        self.body(&tree[id].body, &mut state);
        for local in &tree[id].locals {
            state.flow.needs.remove(local);
            state.flow.changes.remove(local);
        }
        self.subroutines.entry((id, is_masked)).or_insert(state).clone()
    }

    fn call(
        &mut self,
        callee: SubroutineId,
        arguments: &[Argument],
        at: Location,
        state: &mut State,
    ) {
        let State { mut flow, set, .. } = self.subroutine(callee, state.is_masked);
        let (mut changed, mut bound) = (Vec::new(), FxHashMap::default());
        for (parameter, argument) in self.tree[callee].parameters.iter().zip(arguments) {
            let (is_read, change) = (flow.needs.remove(parameter), flow.changes.remove(parameter));
            bound.insert(*parameter, None);
            if let Argument::Reference(place) = argument {
                bound.insert(*parameter, self.word(place).map(|first| (place.variable, first)));
                is_read.then(|| self.read_whole(place.variable, state));
                changed.extend(change.map(|_| place.variable));
            }
        }
        flow.needs.iter().for_each(|&it| self.read_whole(it, state));
        changed.into_iter().chain(flow.changes.into_keys()).for_each(|it| state.change(it, at));
        for ((variable, word), everywhere) in set.into_iter().filter(|_| !flow.leaves) {
            if let Some((variable, first)) = *bound.get(&variable).unwrap_or(&Some((variable, 0))) {
                *state.set.entry((variable, first + word)).or_default() |= everywhere;
            }
        }
        let own = &mut state.flow;
        (own.draws, own.traps) = (own.draws.or(flow.draws), own.traps.or(flow.traps));
        own.leaves |= flow.leaves;
    }
}
