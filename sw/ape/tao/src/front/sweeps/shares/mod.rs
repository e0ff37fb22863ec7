//! Follows what sweeps leave on the nodes, and refuses to use it before it is combined.
//!
//! Only what is certain on some way through the program is an error.

mod crossings;
mod expressions;
mod state;
mod sweep;
mod whole;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use troop_zz::Result;

use super::{Budget, MAX_RUN, Plans, STEPS};
use crate::front::kernel::Kernel;
use crate::front::lattice::Reach;
use crate::tree::*;
use crate::walk::{Node, Use, course};
use crossings::Border;
pub use crossings::{Crossings, Demand, Held};
use state::{Address, Kind, Share, Spread, State};

/// A sweep, and the number of one of its targets.
pub type Origin = (VariableId, usize);

/// What a sum may hold as its sweep begins. Each allows for those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Start {
    #[default]
    Zero,
    Share,
    /// Perhaps what every node would count. The run finds out.
    Doubtful,
}

/// What the sweeps must allow for when they run.
#[derive(Default)]
pub struct Needs {
    /// The sweeps, each with the number of a clash, that a call may bring about.
    pub clashes: BTreeSet<(VariableId, usize)>,
    /// The picked targets that are used, and whether that is in a `global_sum`.
    pub picks: BTreeMap<Origin, bool>,
    pub starts: BTreeMap<Origin, Start>,
    /// The comparisons in votes, each with the side that is a sum's share and stands for the whole.
    pub votes: BTreeSet<(LocalId, usize)>,
}

struct Flow<'k> {
    kernel: &'k Kernel,
    plans: &'k Plans,
    budget: &'k mut Budget,
    needs: Needs,
    state: State,
    bound: FxHashMap<VariableId, Address>,
    /// The open calls.
    calls: Vec<Location>,
    in_sweep: bool,
    /// Whether a mask is in force within a sweep.
    masks_sites: bool,
    /// Whether a mask is in force that chooses nodes.
    chooses_nodes: bool,
    at: Location,
    evaluated: FxHashMap<RealId, Spread>,
    tested: FxHashSet<(Node, bool)>,
    /// Pairs of picked targets, of which the first is used wherever the second is.
    links: BTreeSet<[Origin; 2]>,
    /// While a live program is followed part by part.
    border: Option<Border>,
    /// It has been followed as a whole, and found right.
    is_checked: bool,
}

pub fn follow(
    kernel: &Kernel,
    plans: &Plans,
    is_call: bool,
    budget: &mut Budget,
) -> Result<(Needs, Crossings)> {
    let (needs, state, bound, calls, at, evaluated, tested, links) = Default::default();
    let (in_sweep, chooses_nodes, tree) = (false, false, &kernel.build.tree);
    let mut flow = Flow {
        kernel,
        plans,
        budget,
        needs,
        state,
        bound,
        calls,
        in_sweep,
        chooses_nodes,
        at,
        evaluated,
        tested,
        links,
        masks_sites: false,
        border: None,
        is_checked: false,
    };
    if !is_call {
        flow.body(&tree.body)?;
        if tree.options.live {
            flow.follow_links();
            flow.is_checked = true;
        }
    }
    if tree.options.live {
        *flow.budget = Budget(STEPS);
        flow.open_border();
        flow.body(&tree.body)?;
        if is_call {
            flow.pick_results();
        }
        flow.follow_links();
        flow.end_part(None);
    }
    if tree.is_module {
        for subroutine in &tree.subroutines {
            (flow.state, flow.bound) = (State::unknown(), FxHashMap::default());
            flow.body(&subroutine.body)?;
        }
        let clashes = plans
            .iter()
            .flat_map(|(&sweep, plan)| (0..plan.clashes.len()).map(move |it| (sweep, it)));
        flow.needs.clashes.extend(clashes);
    }
    flow.follow_links();
    Ok((flow.needs, flow.border.unwrap_or_default().crossings))
}

impl Flow<'_> {
    fn follow_links(&mut self) {
        while let Some((earlier, is_summed)) = self.links.iter().find_map(|[earlier, later]| {
            (!self.needs.picks.contains_key(earlier))
                .then_some((*earlier, *self.needs.picks.get(later)?))
        }) {
            self.needs.picks.insert(earlier, is_summed);
        }
    }

    fn address(&self, place: &Place) -> Address {
        let (variable, start) =
            self.bound.get(&place.variable).copied().unwrap_or((place.variable, Some(0)));
        let add = |word: u32, it: &Subscript| {
            let index = self.kernel.build.int_value(it.value).or((it.stride == 0).then_some(0))?;
            word.checked_add(it.stride.checked_mul(index as u32)?)
        };
        (
            variable,
            start.and_then(|start| place.subscripts.iter().try_fold(start + place.offset, add)),
        )
    }

    fn join(&mut self, other: State) -> Result<()> {
        self.state.join(&other);
        self.budget.spend(self.state.size(), self.kernel, self.at)
    }

    fn complain(&self, message: String, hint: String) -> Result<()> {
        // A single node's share is the whole.
        let is_right = self.is_checked || self.kernel.build.tree.options.mesh.nodes() == 1;
        if is_right { Ok(()) } else { Err(self.kernel.error_at(self.at, message, hint)) }
    }

    /// Notes that a picked target is used, in a `global_sum` or otherwise.
    fn pick(&mut self, share: Share, is_summed: bool) -> Result<()> {
        if *self.needs.picks.entry(share.origin).or_insert(is_summed) == is_summed {
            return Ok(());
        }
        let (name, line) = (&self.kernel.build.tree[share.variable].name, share.line);
        let message = format!(
            "`{name}`, as the sweep of line {line} sets it, is used both with `global_sum` and without"
        );
        self.complain(message, "leave `global_sum` out: every node is then given the value".into())
    }

    /// Notes that a result is made of a real, which a share cannot be.
    fn used(&mut self, spread: Spread) -> Result<()> {
        if let Spread::Given(given) = spread {
            self.demand(given, Demand::Used);
        }
        let Spread::Share(share @ Share { kind, variable, line, .. }) = spread else {
            return Ok(());
        };
        let name = &self.kernel.build.tree[variable].name;
        let (what, remedy) = match kind {
            Kind::Picked => return self.pick(share, false),
            Kind::Sum => ("each node's part of the sum", format!("combine it first, as in `{name} = global_sum({name})`")),
            Kind::Spoilt => ("each node's own part", format!("take the `global_sum` of `{name}` before computing with it")),
            Kind::Leftover => (
                "what the order of sites has left on each node",
                "read one site as in `u[site(0, 0, 0)]`, or find a maximum in one sweep and its site in a second".into(),
            ),
        };
        let message = format!(
            "this would depend on the mesh: after the sweep of line {line}, `{name}` holds {what}"
        );
        self.complain(message, format!("{remedy}; `local({name})` is each node's own"))
    }

    fn load(&self, place: &Place) -> Spread {
        let (lattice, address) = (&self.kernel.lattice, self.address(place));
        let is_local =
            |it: &Subscript| matches!(lattice.reaches.get(&it.value), Some(Reach::Local));
        match lattice.fields.contains(&address.0) {
            true if place.subscripts.iter().any(is_local) => Spread::Local,
            true => Spread::Uniform,
            false => self.state.held(address),
        }
    }

    fn store(&mut self, to: Address, spread: Spread) -> Result<()> {
        if self.in_sweep || self.kernel.lattice.fields.contains(&to.0) {
            return self.used(spread);
        }
        self.state.set(to, if self.chooses_nodes { Spread::Local } else { spread });
        Ok(())
    }

    fn begin(&mut self, at: Location) -> Result<()> {
        let steps =
            1 + std::mem::take(&mut self.evaluated).len() + std::mem::take(&mut self.tested).len();
        self.at = at;
        self.budget.spend(steps, self.kernel, at)
    }

    fn body(&mut self, body: &[Statement]) -> Result<()> {
        body.iter().try_for_each(|statement| self.statement(statement))
    }

    /// Runs one of several ways. A sweep's pass changes nothing that is followed here.
    fn either(&mut self, ways: &[&[Statement]]) -> Result<()> {
        if self.in_sweep {
            return ways.iter().try_for_each(|way| self.body(way));
        }
        let (before, mut ends) = (self.state.clone(), Vec::new());
        for way in ways {
            self.body(way)?;
            ends.push(std::mem::replace(&mut self.state, before.clone()));
        }
        self.state = ends.pop().unwrap_or(before);
        ends.into_iter().try_for_each(|end| self.join(end))
    }

    /// A loop's first two rounds stand for all.
    fn repeat(
        &mut self,
        body: &[Statement],
        test: Option<TestId>,
        passes: Option<u64>,
    ) -> Result<()> {
        let (at, mut ends) = (self.at, Vec::new());
        for round in 0.. {
            self.begin(at)?;
            test.map(|test| self.condition(Node::Test(test), false)).transpose()?;
            if self.in_sweep {
                return self.body(body);
            }
            if round == passes.unwrap_or(2).min(2) || ends.last() == Some(&self.state) {
                break;
            }
            self.budget.spend(self.state.size(), self.kernel, at)?;
            ends.push(self.state.clone());
            self.body(body)?;
        }
        ends.into_iter().filter(|_| passes.is_none()).try_for_each(|end| self.join(end))
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        let (Statement { action, at }, tree) = (statement, &self.kernel.build.tree);
        self.begin(*at)?;
        if self.replaces(action)? {
            return Ok(());
        }
        match action {
            Action::Assign(pairs) => {
                let values =
                    pairs.iter().map(|(_, value)| self.real(*value)).collect::<Result<Vec<_>>>()?;
                pairs
                    .iter()
                    .zip(values)
                    .try_for_each(|((to, _), value)| self.store(self.address(to), value))?;
            }
            Action::Copy { to, from, words, .. } | Action::Broadcast { to, from, words, .. } => {
                let plus =
                    |place: &Place, word| Place { offset: place.offset + word, ..place.clone() };
                if *words > MAX_RUN {
                    let (to, spread) = (self.address(to).0, self.load(from));
                    let is_followed =
                        spread == Spread::Zero || self.kernel.lattice.fields.contains(&to);
                    return self
                        .store((to, None), if is_followed { spread } else { Spread::Local });
                }
                (0..*words).step_by(tree[to.variable].element.part_words() as usize).try_for_each(
                    |word| self.store(self.address(&plus(to, word)), self.load(&plus(from, word))),
                )?;
            }
            Action::Do { counter, body, .. } => match self.plans.get(counter) {
                Some(plan) => self.sweep(*counter, plan, body)?,
                None => self.repeat(body, None, course(tree, action).map(|(.., passes)| passes))?,
            },
            Action::While { test, body } => self.repeat(body, Some(*test), None)?,
            Action::If { arms, otherwise } => {
                for arm in arms {
                    self.begin(arm.at)?;
                    self.condition(Node::Test(arm.test), false)?;
                }
                self.either(&Vec::from_iter(
                    arms.iter().map(|arm| &arm.body[..]).chain([&otherwise[..]]),
                ))?;
            }
            Action::Where { condition, then, otherwise } => {
                let outer = (self.chooses_nodes, self.masks_sites);
                self.chooses_nodes |= self.condition(Node::Local(*condition), false)?;
                self.masks_sites = self.in_sweep;
                self.either(&[then, otherwise])?;
                (self.chooses_nodes, self.masks_sites) = outer;
            }
            Action::Call(callee, arguments) => self.call(&tree[*callee], arguments)?,
            // Only the main program, which has been checked, hands over at a pause.
            Action::Pause if self.is_checked && !self.in_sweep => {
                self.end_part(Some(*at));
                self.begin_part(Some(*at));
            }
            Action::Stop => self.end_part(None),
            Action::Timer(to) => self.store(self.address(to), Spread::Unknown)?,
            Action::File { save: false, variable, .. } => {
                self.state.set_all(variable.variable, Spread::Local)
            }
            _ => {
                for used in action.uses() {
                    let spread = match used {
                        Use::Evaluates(Node::Real(id)) => self.real(id)?,
                        Use::Evaluates(node) => {
                            self.condition(node, false).map(|_| Spread::Uniform)?
                        }
                        Use::Reads(place) => self.load(place),
                        Use::Writes(_) => continue,
                    };
                    self.used(spread)?;
                }
            }
        }
        Ok(())
    }

    fn call(&mut self, callee: &Subroutine, arguments: &[Argument]) -> Result<()> {
        if callee.external && !self.in_sweep {
            self.state = State::unknown();
        }
        for (&parameter, argument) in callee.parameters.iter().zip(arguments) {
            if let Argument::Reference(place) = argument {
                self.bound.insert(parameter, self.address(place));
            }
        }
        callee.locals.iter().for_each(|&local| self.state.set_all(local, Spread::Zero));
        self.calls.push(self.at);
        self.body(&callee.body)?;
        self.calls.pop();
        callee.locals.iter().for_each(|&local| self.state.forget(local));
        Ok(())
    }
}
