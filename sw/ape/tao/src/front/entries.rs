//! Where the host enters a live program: at its start, after a `pause`, and by calling a subroutine.
//!
//! Such a call is read as the same source with that one statement for its main program. So it is checked and
//! optimised as if it had been written there, and a subroutine that is never called costs nothing.

use std::{collections::BTreeMap, mem::take};

use troop_zz::{Diagnostic, Name, Result};

use super::declare::variables;
use super::kernel::Kernel;
use super::names::{Meaning, suggestion};
use super::operand::Operand;
use crate::live::Passed;
use crate::tree::*;
use crate::walk::statements;

/// A call that the host wants to make.
#[derive(Clone, Copy)]
pub struct HostCall<'a> {
    pub name: &'a str,
    pub arguments: &'a [Passed],
}

/// What the host has to know of a live program, or of one call.
#[derive(Default)]
pub struct Entries {
    /// The variables that outlast a call: the user's, and those of libraries.
    pub shared: Vec<VariableId>,
    /// How many variables the text has made.
    pub declared: usize,
    /// For each argument that the host gives as a value: the variable that holds it, and the parameter.
    pub values: Vec<(VariableId, Vec<VariableId>)>,
    /// Those of them that the call changes.
    pub changed: Vec<VariableId>,
    /// The pauses, each with whether it may lie within a `where` or a sweep.
    pub pauses: BTreeMap<Location, bool>,
    pub crossings: super::Crossings,
    /// The main program's `trap` statements, once a call has taken its place.
    traps: Vec<Statement>,
}

impl Kernel {
    /// Is called once the text has been read.
    pub fn entries(&self) -> Entries {
        let all = &self.build.tree.variables;
        let mut declarations = BTreeMap::<&str, usize>::new();
        self.names.all(|_| true).for_each(|name| *declarations.entry(name).or_default() += 1);
        let is_shared = |&id: &VariableId| {
            let name = self.build.tree[id].name.as_str();
            let is_own = self.build.tree.subroutines.iter().any(|it| it.locals.contains(&id));
            match (self.build.tree[id].scope, self.names.find(&name.into()).map(|it| &it.meaning)) {
                (Scope::Global, _) => true,
                (Scope::Hidden, Some(Meaning::Value(Operand::Stored(stored))))
                    if variables(stored).any(|it| it == id) =>
                {
                    true
                }
                // A library's name that the user has hidden.
                (Scope::Hidden, Some(_)) => declarations[name] > 1 && !is_own,
                _ => false,
            }
        };
        let shared = (0..all.len() as u32).map(VariableId).filter(is_shared).collect();
        Entries { shared, declared: all.len(), ..Entries::default() }
    }

    /// Puts `call` before the main program.
    pub fn enter(&mut self, call: HostCall, entries: &mut Entries) -> Result<(), Diagnostic> {
        let name = Name::from(call.name.to_lowercase().as_str());
        let Some(&Meaning::Subroutine(id)) = self.names.find(&name).map(|it| &it.meaning) else {
            return Err(
                self.unknown("subroutine", &name, |it| matches!(it, Meaning::Subroutine(_)))
            );
        };
        let (at, signature) = (self.build.tree[id].at, self.signatures[id.0 as usize].clone());
        let mut arguments = Vec::new();
        for (number, passed) in call.arguments.iter().enumerate() {
            let operand = match (passed, signature.get(number)) {
                (_, None) => super::operand::Number::Int(self.build.integer(0)).into(),
                (Passed::Name(word), _) => {
                    let word = Name::from(word.to_lowercase().as_str());
                    match self
                        .names
                        .find(&word)
                        .filter(|it| it.line.is_some())
                        .map(|it| &it.meaning)
                    {
                        Some(Meaning::Value(operand)) => operand.clone(),
                        _ => {
                            return Err(self
                                .unknown("variable", &word, |it| matches!(it, Meaning::Value(_))));
                        }
                    }
                }
                (Passed::Value, Some((word, parameter))) => {
                    if parameter.places.len() > 1 {
                        let message = format!("`{word}` of `{name}` has both integers and reals");
                        return Err(Diagnostic::new(message, "pass a variable, by its name"));
                    }
                    let value = self.allocate(word, parameter.ty.clone(), Scope::Global, at);
                    let variable = value.places[0].variable;
                    self.build.tree.variables[variable.0 as usize].distributed =
                        value.ty.is_field();
                    entries.values.push((variable, variables(parameter).collect()));
                    Operand::Stored(value)
                }
            };
            arguments.push((operand, self.spans[&at]));
        }
        let stub = self.stub_of(name, arguments);
        let call = Statement { action: Action::Call(stub, Vec::new()), at };
        self.outermost.body.insert(0, call);
        Ok(())
    }

    fn unknown(&self, what: &str, name: &Name, wanted: fn(&Meaning) -> bool) -> Diagnostic {
        let is_users =
            |it: &&str| self.names.find(&(*it).into()).is_some_and(|it| it.line.is_some());
        let mut known = Vec::from_iter(self.names.all(wanted).filter(is_users));
        known.sort_unstable();
        known.dedup();
        let hint = suggestion(name, self.names.all(wanted)).unwrap_or_else(|| match known.len() {
            0 => "it declares none".into(),
            _ => format!("it has {}", known.join(", ")),
        });
        Diagnostic::new(format!("the program has no {what} `{name}`"), hint)
    }

    /// Once it is linked, leaves the call that has been [entered](Self::enter) and all that this reaches.
    pub fn isolate(&mut self, entries: &mut Entries) {
        let is_changed = |(value, parameter): &(VariableId, Vec<VariableId>)| {
            let is_changed = parameter.iter().any(|it| self.changed.contains(it));
            (is_changed && !self.build.tree[*value].is_scalar_integer()).then_some(*value)
        };
        entries.changed = entries.values.iter().filter_map(is_changed).collect();

        let tree = &mut self.build.tree;
        let end = tree.body.iter().position(|it| matches!(it.action, Action::Call(..)));
        let main = tree.body.split_off(end.map_or(0, |it| it + 1));
        let mut is_reached = vec![false; tree.subroutines.len()];
        let mut bodies = vec![&tree.body];
        while let Some(body) = bodies.pop() {
            for statement in statements(body) {
                if let Action::Call(callee, _) | Action::TrapOn(_, Some(callee)) = statement.action
                    && !std::mem::replace(&mut is_reached[callee.0 as usize], true)
                {
                    bodies.push(&tree[callee].body);
                }
            }
        }
        // A trap that has been set elsewhere holds in the call too, and the back end has to allow for it.
        let traps = |body: &[Statement]| {
            let is_trap = |it: &&Statement| matches!(it.action, Action::TrapOn(..));
            Vec::from_iter(statements(body).filter(is_trap).cloned())
        };
        for (subroutine, _) in tree.subroutines.iter_mut().zip(is_reached).filter(|it| !it.1) {
            subroutine.body = traps(&subroutine.body);
        }
        entries.traps = traps(&main);
    }

    /// Last of all, readies the pauses of a main program for calls to be made at them. A call's own are
    /// passed over, and one more stands for its return.
    pub fn hand_over(&mut self, is_call: bool, entries: &mut Entries) {
        let tree = &mut self.build.tree;
        // The loader does this, since a call may come first.
        if let Some(Action::Generator(Generator::Share)) = tree.body.first().map(|it| &it.action) {
            tree.body.remove(0);
        }
        if is_call {
            edit_pauses(tree, |_| None);
            let at = tree.body[0].at;
            tree.body.push(Statement { action: Action::Pause, at });
            tree.subroutine(anonymous(at, take(&mut entries.traps)));
            return;
        }
        entries.pauses = self.pauses();
        // Each becomes a subroutine, and nothing stays in a register across a call of one.
        let tree = &mut self.build.tree;
        let routine = |&at: &Location| {
            (at, tree.subroutine(anonymous(at, vec![Statement { action: Action::Pause, at }])))
        };
        let routines = BTreeMap::from_iter(entries.pauses.keys().map(routine));
        let added = tree.subroutines.split_off(tree.subroutines.len() - routines.len());
        edit_pauses(tree, |at| routines.get(&at).map(|&it| Action::Call(it, Vec::new())));
        tree.subroutines.extend(added);
    }

    /// Those that the main program may come to.
    fn pauses(&self) -> BTreeMap<Location, bool> {
        let (tree, mut pauses) = (&self.build.tree, BTreeMap::new());
        let (mut bodies, mut seen) = (vec![(&tree.body, false)], rustc_hash::FxHashSet::default());
        while let Some((body, is_within)) = bodies.pop() {
            for Statement { action, at } in body {
                match action {
                    Action::Pause => *pauses.entry(*at).or_default() |= is_within,
                    Action::Do { body, .. } | Action::While { body, .. } => {
                        bodies.push((body, is_within || self.lattice.sweep(action).is_some()))
                    }
                    Action::Where { then, otherwise, .. } => {
                        bodies.extend([(then, true), (otherwise, true)])
                    }
                    Action::If { arms, otherwise } => {
                        let ways = arms.iter().map(|it| &it.body).chain([otherwise]);
                        bodies.extend(ways.map(|it| (it, is_within)))
                    }
                    Action::Call(callee, _) | Action::TrapOn(_, Some(callee))
                        if seen.insert((*callee, is_within)) =>
                    {
                        bodies.push((&tree[*callee].body, is_within))
                    }
                    _ => {}
                }
            }
        }
        pauses
    }
}

fn anonymous(at: Location, body: Vec<Statement>) -> Subroutine {
    let (name, parameters, locals) = Default::default();
    Subroutine { name, parameters, locals, at, external: false, body }
}

/// Puts what `by` gives, if anything, in the place of each `pause`.
fn edit_pauses(tree: &mut Tree, by: impl Fn(Location) -> Option<Action>) {
    let mut bodies = tree.bodies_mut();
    while let Some(body) = bodies.pop() {
        let edit = |Statement { action, at }| match action {
            Action::Pause => by(at).map(|action| Statement { action, at }),
            action => Some(Statement { action, at }),
        };
        *body = take(body).into_iter().filter_map(edit).collect();
        bodies.extend(body.iter_mut().flat_map(|it| it.action.bodies_mut()));
    }
}
