//! Runs one pass of a sweep on symbols, with its calls inlined and its short loops unrolled.
//!
//! How a variable is read depends on whether the pass sets it later, so the pass is run again until
//! its `Findings` stand.

mod control;
mod expressions;
mod memory;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use troop_zz::{Error, Result};

use super::order::{self, Access, Loop};
use super::roles::{self, Role};
use super::values::{Cell, Taint, Term, Traits, Value, Values};
use super::{Budget, Plan, interchange};
use crate::front::kernel::Kernel;
use crate::front::lattice::Sweep;
use crate::tree::*;
use crate::walk::Node;
use control::Frame;
use memory::Pointer;

#[derive(Clone, Default, PartialEq)]
pub struct Findings {
    written: BTreeSet<Cell>,
    /// The variables whose words cannot be told apart, and whether their indices vary with the site.
    mixed: BTreeMap<VariableId, bool>,
    /// Those with an index that comes from `local`.
    pub local: BTreeSet<VariableId>,
    /// Those that are used, other than in a fold.
    used: BTreeSet<VariableId>,
    /// The cells that seem to carry only a rounding error, as in Kahan's sum, and whether that has held.
    residues: BTreeMap<Cell, bool>,
}

/// A variable that statements of the sweep's own only add to, or take the extreme with.
pub struct Fold {
    pub op: Binary,
    /// For each such statement's value, the words that it goes to.
    pub words: BTreeMap<RealId, BTreeSet<u32>>,
}

pub struct Survey<'k> {
    pub values: Values<'k>,
    routines: &'k [Subroutine],
    pub budget: &'k mut Budget,
    pub findings: Findings,
    /// The open branches, from the pass itself on.
    frames: Vec<Frame>,
    loops: Vec<Loop>,
    coordinates: Vec<Value>,
    /// Whether a loop that is not unrolled is open.
    repeats: bool,
    /// How many times unrolling has copied the statement in hand.
    copies: u64,
    /// What the reference parameters of the open calls stand for.
    bound: FxHashMap<VariableId, Pointer>,
    calls: usize,
    /// Where the statement in hand is, and what it has evaluated.
    at: Location,
    evaluated: FxHashMap<Node, Value>,
    /// For each variable, the part of its addresses that is not constant.
    pub indices: BTreeMap<VariableId, Value>,
    pub folds: BTreeMap<VariableId, Fold>,
    terms: BTreeMap<RealId, RealId>,
    /// For each other addition to a cell within a loop: its value, and what it adds.
    repeated: BTreeMap<(Cell, RealId), RealId>,
    /// Where each cell is first read with what the site before has left in it.
    pub carried: BTreeMap<Cell, Location>,
    pub accesses: Vec<Access>,
    field_stores: u32,
    draws: bool,
    /// Whether the host or another module sees each pass.
    pub is_seen: bool,
    fault: Option<Error>,
}

/// The body of a sweep's innermost loop, within the mask of its parity.
fn pass<'t>(kernel: &Kernel, sweep: &Sweep, mut statement: &'t Statement) -> &'t [Statement] {
    let mut pass: &[Statement] = &[];
    for _ in &sweep.loops {
        if let Action::Do { body, .. } = &statement.action {
            (pass, statement) = (body, body.first().unwrap_or(statement));
        }
    }
    match pass {
        [Statement { action: Action::Where { condition, then, .. }, .. }]
            if kernel.lattice.parity_masks.contains(condition) =>
        {
            then
        }
        _ => pass,
    }
}

pub fn plan(
    kernel: &mut Kernel,
    routines: &[Subroutine],
    statement: &Statement,
    sweep: &Sweep,
    budget: &mut Budget,
) -> Result<Plan> {
    let (pass, at, mut findings) =
        (pass(kernel, sweep, statement), statement.at, Findings::default());
    loop {
        let mut survey = Survey::new(kernel, routines, budget, findings.clone(), at);
        for &(counter, _) in &sweep.loops {
            let value = survey.values.counter(counter, Traits::varying());
            survey.set(Cell::Word(counter, 0), value);
        }
        survey.coordinates = sweep.coordinates[..sweep.loops.len()]
            .iter()
            .map(|&it| survey.evaluate(Node::Real(it)))
            .collect();
        let start = survey.values.unknown(Traits::varying());
        survey.set(Cell::Generator, start);
        survey.body(pass)?;

        let mut finals = std::mem::take(&mut survey.frames[0].changes);
        let axes = interchange::axes(&survey, &finals);
        finals.retain(|cell, _| {
            cell.variable().is_some_and(|it| survey.tree()[it].element.on_nodes())
        });
        let has_cancelled = !survey.values.cancelled.is_empty();
        let stands = survey.findings == findings;
        for (cell, holds) in survey.findings.residues.iter_mut().filter(|_| stands) {
            *holds &=
                has_cancelled && finals.get(cell).is_some_and(|&it| survey.values.is_zero(it));
        }
        if survey.findings != findings {
            findings = survey.findings;
            continue;
        }
        survey.fault.take().map_or(Ok(()), Err)?;
        let targets = roles::classify(&mut survey, &finals, at)?;
        let is_summed = |cell| {
            finals.get(&cell).is_some_and(|&it| roles::role(&survey, cell, it) == Ok(Role::Summed))
        };
        let repeated = survey.repeated.iter().filter(|((cell, _), _)| is_summed(*cell));
        let inner_terms = repeated.map(|(&(_, value), &term)| (value, term)).collect();
        let clashes = order::clashes(&mut survey, sweep)?;
        let named = survey
            .indices
            .keys()
            .copied()
            .filter(|&it| survey.tree()[it].element.on_nodes())
            .collect();
        return Ok(Plan {
            targets,
            terms: survey.terms,
            inner_terms,
            named,
            clashes,
            draws: survey.draws,
            axes,
        });
    }
}

impl<'k> Survey<'k> {
    fn new(
        kernel: &'k mut Kernel,
        routines: &'k [Subroutine],
        budget: &'k mut Budget,
        findings: Findings,
        at: Location,
    ) -> Self {
        let (loops, bound, evaluated, indices, folds, terms, repeated, carried, accesses) =
            Default::default();
        Self {
            values: Values::new(kernel),
            routines,
            budget,
            findings,
            frames: vec![Frame::default()],
            loops,
            coordinates: Vec::new(),
            copies: 1,
            bound,
            calls: 0,
            at,
            evaluated,
            indices,
            folds,
            terms,
            repeated,
            repeats: false,
            carried,
            accesses,
            field_stores: 0,
            draws: false,
            is_seen: false,
            fault: None,
        }
    }

    pub fn tree(&self) -> &Tree {
        &self.values.kernel.build.tree
    }

    fn refuse(&mut self, message: String, hint: &str) {
        let error = self.values.kernel.error_at(self.at, message, hint);
        self.fault.get_or_insert(error);
    }

    /// The error for a result that would have this taint.
    pub fn explain(&self, taint: Taint, at: Location) -> Error {
        let (at, message, hint) = match taint {
            Taint::Carried(cell) => {
                let variable = cell.variable().map(|it| &self.tree()[it]);
                let name = variable.map_or("random", |it| &it.name);
                let message = format!(
                    "`{name}` holds what the site before has left in it, so the result would depend on the order of sites"
                );
                let hint = match variable.is_some_and(|it| it.element.on_nodes()) {
                    true => format!(
                        "set it at every site before it is read; or only sum it, as in `{name} = {name} + …`, \
                         or take its `min` or `max`, and read it after the sweep; for a product, sum logarithms"
                    ),
                    false => "set it at every site before it is read; to count sites, sum a real and take its `global_sum`".into(),
                };
                (self.carried.get(&cell).copied().unwrap_or(at), message, hint)
            }
            Taint::Vote(vote) => (
                at,
                format!(
                    "this depends on the vote of line {}, and so on which other sites the mesh takes with this one",
                    vote.line
                ),
                "put what the vote governs inside a `where` with the same condition".into(),
            ),
        };
        self.values.kernel.error_at(at, message, hint)
    }

    /// Notes that these values go into the sweep's result.
    fn deliver(&mut self, values: &[Value]) {
        if let Some(taint) = self.values.traits_of(values).taint {
            let error = self.explain(taint, self.at);
            self.fault.get_or_insert(error);
        }
    }

    fn body(&mut self, body: &'k [Statement]) -> Result<()> {
        body.iter().try_for_each(|statement| self.statement(statement))
    }

    fn begin(&mut self, at: Location) -> Result<()> {
        let steps = 1 + std::mem::take(&mut self.evaluated).len();
        self.at = at;
        self.budget.spend(steps, self.values.kernel, at)
    }

    fn statement(&mut self, statement: &'k Statement) -> Result<()> {
        let Statement { action, at } = statement;
        self.begin(*at)?;
        self.is_seen |= matches!(
            action,
            Action::Write(_)
                | Action::File { .. }
                | Action::Pause
                | Action::Timer(_)
                | Action::TrapOn(..)
        );
        match action {
            Action::SetInt(to, value) => {
                let (value, to) = (self.evaluate(Node::Int(*value)), self.pointer(to));
                self.store(&to, 1, value);
            }
            Action::Assign(pairs) => {
                let mut stores = Vec::new();
                for (to, id) in pairs {
                    let to = self.pointer(to);
                    if !self.fold(&to, *id) {
                        self.note_addition(&to, *id);
                        stores.push((to, self.evaluate(Node::Real(*id)), *id));
                    }
                }
                for (to, value, id) in stores {
                    if self.values.is_zero(value)
                        && self.values.kernel.build.full_value(id).is_none()
                    {
                        let cell = self.cell(&to);
                        self.findings.residues.entry(cell).or_insert(true);
                    }
                    self.store(&to, 1, value);
                }
            }
            Action::Copy { to, from, words, .. } | Action::Broadcast { to, from, words, .. } => {
                let (to, from) = (self.pointer(to), self.pointer(from));
                self.copy(&to, &from, *words);
            }
            Action::Do { .. } if self.values.kernel.lattice.sweep(action).is_some() => {
                self.refuse(
                    "sweeps cannot nest, and this one is called from another".into(),
                    "call it before or after that",
                );
            }
            Action::Do { counter, bounds, body } => {
                let bounds = bounds.map(|it| self.evaluate(Node::Int(it)));
                self.counted(*counter, bounds, body)?;
            }
            Action::While { test, body } => self.conditional(*test, body)?,
            Action::If { arms, otherwise } => self.choose(arms, otherwise)?,
            Action::Where { condition, then, otherwise } => {
                self.mask(*condition, then, otherwise)?
            }
            Action::Call(callee, arguments) => {
                self.call(&self.routines[callee.0 as usize], arguments)?
            }
            Action::Timer(to) => {
                let (to, time) = (self.pointer(to), self.values.unknown(Traits::varying()));
                self.store(&to, 1, time);
            }
            Action::Seed(_) | Action::File { save: false, .. } => {
                let message =
                    "a sweep cannot `seed` or `load`, since several sites take each pass together";
                self.refuse(message.into(), "do it before the sweep");
            }
            Action::Write(_) | Action::Assert(..) | Action::File { .. } => {
                let shown = self.operands(action);
                self.deliver(&shown);
            }
            Action::Stop => {
                let message = "a sweep cannot `stop`, since the sites that it has done by then depend on the mesh";
                self.refuse(
                    message.into(),
                    "set a flag and stop after the sweep, or fail with `assert`",
                );
            }
            Action::Pause | Action::TrapOn(..) | Action::Generator(_) => {}
        }
        Ok(())
    }

    /// Takes a statement such as `v = v + x` by itself, if nothing else uses `v`.
    fn fold(&mut self, to: &Pointer, value: RealId) -> bool {
        let variable = to.variable;
        if self.calls > 0 || self.findings.used.contains(&variable) || self.is_field(variable) {
            return false;
        }
        let ops = [Binary::Add, Binary::Max, Binary::Min];
        let Some((op, term)) =
            ops.into_iter().find_map(|op| Some((op, self.without(to, op, value)?)))
        else {
            return false;
        };
        // As with the imaginary part, where a real is added to a complex number.
        let Some(term) = term else { return true };
        let (_, word) = self.address(to);
        let fold = self.folds.entry(variable).or_insert(Fold { op, words: BTreeMap::new() });
        fold.words.entry(value).or_default().insert(word);
        if fold.op != op {
            self.findings.used.insert(variable);
        }
        self.terms.extend((op == Binary::Add).then_some((value, term)));
        let term = self.evaluate(Node::Real(term));
        if op != Binary::Add || !self.values.is_zero(term) {
            self.take_effect(term);
        }
        true
    }

    fn note_addition(&mut self, to: &Pointer, value: RealId) {
        if (self.repeats || self.copies > 1)
            && !self.is_field(to.variable)
            && let Some(Some(term)) = self.without(to, Binary::Add, value)
        {
            let cell = self.cell(to);
            self.repeated.insert((cell, value), term);
        }
    }

    fn call(&mut self, callee: &'k Subroutine, arguments: &[Argument]) -> Result<()> {
        let mut passed = Vec::new();
        for argument in arguments {
            passed.push(match argument {
                Argument::Value(value) => Err(self.evaluate(Node::Int(*value))),
                Argument::Reference(place) => Ok(self.pointer(place)),
            });
        }
        for (&parameter, argument) in callee.parameters.iter().zip(passed) {
            match argument {
                Ok(pointer) if callee.external => {
                    self.lend(&pointer, self.tree()[parameter].words() as u32)
                }
                Ok(pointer) => drop(self.bound.insert(parameter, pointer)),
                Err(value) => self.store(&parameter.into(), 1, value),
            }
        }
        for &local in &callee.locals {
            let variable = &self.tree()[local];
            let (words, on_nodes) = (variable.words() as u32, variable.element.on_nodes());
            let zero = if on_nodes { self.values.zero() } else { self.values.integer(0) };
            self.store(&local.into(), words, zero);
        }
        self.draws |= callee.external;
        self.is_seen |= callee.external;
        self.calls += 1;
        self.body(&callee.body)?;
        self.calls -= 1;
        Ok(())
    }

    /// Whether a value is what the cell held as the pass began.
    pub fn is_initial(&self, value: Value, cell: Cell) -> bool {
        *self.values.term(value) == Term::Initial(cell)
    }
}
