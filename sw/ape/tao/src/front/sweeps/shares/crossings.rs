//! Shares that cross from one part of a live program to the next, in an order that only the host knows.
//!
//! A part starts with each variable *given*: it holds whatever the parts before have left there. Where the
//! check of a whole program would ask whether that is a share, it leaves a *demand* for the host to check.

use std::collections::{BTreeMap, BTreeSet};

use super::Flow;
use super::state::{Given, Kind, Share, Spread, State};
use crate::front::sweeps::MAX_RUN;
use crate::tree::*;

/// Where a part begins or ends: at a `pause`, or else at the start or the end of all.
pub type Point = Option<Location>;

/// What a variable holds between two parts. Each gives way to those after it, where they are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Held {
    /// Nothing that a sweep has left on each node.
    Whole,
    Unknown,
    /// Each node's part of a sum.
    Share,
    /// What else each node has from its own sites, which nothing combines.
    Remnant,
}

/// What a part does with a variable as it finds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    /// It computes a result from it.
    Used,
    /// It takes its `global_sum`.
    Summed,
    /// A sweep adds to it.
    AddedTo,
}

/// What a part leaves in a variable: the greatest of this, and of what those variables were given.
pub type Left = (Held, BTreeSet<usize>);

/// The variables go by their numbers among those that the host can name.
#[derive(Clone, Debug, Default)]
pub struct Crossings {
    /// By where the part begins, each with the first statement that makes it.
    pub demands: BTreeMap<Point, BTreeMap<(usize, Demand), Location>>,
    /// By where it ends. A variable that is not here is as it was.
    pub leaves: BTreeMap<Point, BTreeMap<usize, Left>>,
}

/// The state of a search for them.
#[derive(Default)]
pub struct Border {
    pub crossings: Crossings,
    /// The variables that are followed, a bit each, with their numbers.
    variables: Vec<(VariableId, usize)>,
    /// Likewise where parts begin.
    points: Vec<Point>,
}

fn bits(set: u128) -> impl Iterator<Item = usize> {
    (0..u128::BITS as usize).filter(move |bit| set >> bit & 1 != 0)
}

impl Flow<'_> {
    /// From here on, finds the crossings.
    pub(super) fn open_border(&mut self) {
        let (tree, fields) = (&self.kernel.build.tree, &self.kernel.lattice.fields);
        let all = (0..tree.variables.len() as u32).map(VariableId);
        let named = all.filter(|&it| tree[it].scope == Scope::Global).zip(0..);
        let followed = named.filter(|(it, _)| tree[*it].element.on_nodes() && !fields.contains(it));
        self.border = Some(Border { variables: followed.collect(), ..Border::default() });
        self.state = State::unknown();
        self.begin_part(None);
    }

    pub(super) fn begin_part(&mut self, point: Point) {
        let Some(Border { variables, points, .. }) = &mut self.border else { return };
        let number = points.iter().position(|it| *it == point).unwrap_or_else(|| {
            points.push(point);
            points.len() - 1
        });
        for (bit, &(variable, _)) in variables.iter().enumerate() {
            let sets = [bit, number].map(|it| 1_u128.checked_shl(it as u32));
            let spread = match sets {
                [Some(variables), Some(points)] => {
                    Spread::Given(Given { variables, points, is_untouched: true })
                }
                _ => Spread::Unknown,
            };
            self.state.set_all(variable, spread);
        }
    }

    pub(super) fn end_part(&mut self, point: Point) {
        let Some(mut border) = self.border.take() else { return };
        let leaves = border.crossings.leaves.entry(point).or_default();
        for (bit, &(variable, number)) in border.variables.iter().enumerate() {
            let declared = &self.kernel.build.tree[variable];
            let (words, step) = (declared.words(), declared.element.part_words() as usize);
            let each = (0..words.min(MAX_RUN.into()) as u32).step_by(step).map(Some);
            let words = each.chain((words > MAX_RUN.into()).then_some(None));
            let spreads = words.map(|word| self.state.held((variable, word)));
            let (held, from) = match spreads.reduce(Spread::or).unwrap_or_default() {
                Spread::Zero | Spread::Uniform => (Held::Whole, 0),
                Spread::Local | Spread::Unknown => (Held::Unknown, 0),
                Spread::Given(it) if it.is_untouched && bits(it.variables).eq([bit]) => continue,
                Spread::Given(it) => (Held::Whole, it.variables),
                Spread::Share(share) => (self.held(share), 0),
            };
            let from = bits(from).map(|it| border.variables[it].1).collect();
            let left = leaves.entry(number).or_insert((held, BTreeSet::clone(&from)));
            if *left != (held, from) {
                *left = (Held::Unknown, BTreeSet::new());
            }
        }
        self.border = Some(border);
    }

    fn held(&self, share: Share) -> Held {
        match (share.kind, self.needs.picks.get(&share.origin)) {
            (Kind::Sum, _) | (Kind::Picked, Some(true)) => Held::Share,
            (Kind::Picked, Some(false)) => Held::Whole,
            _ => Held::Remnant,
        }
    }

    /// Has every node given what a sweep picks for the arguments of the host's call, which the host will read.
    pub(super) fn pick_results(&mut self) {
        let Some(Statement { action: Action::Call(_, arguments), .. }) =
            self.kernel.build.tree.body.last()
        else {
            return;
        };
        for argument in arguments {
            let Argument::Reference(Place { variable, .. }) = *argument else { continue };
            let words = self.kernel.build.tree[variable].words().min(MAX_RUN.into()) as u32;
            for word in 0..words {
                if let Spread::Share(Share { kind: Kind::Picked, origin, .. }) =
                    self.state.held((variable, Some(word)))
                {
                    self.needs.picks.entry(origin).or_insert(false);
                }
            }
        }
    }

    pub(super) fn demand(&mut self, given: Given, demand: Demand) {
        let Some(Border { crossings, variables, points }) = &mut self.border else { return };
        for point in bits(given.points).map(|it| points[it]) {
            let demands = crossings.demands.entry(point).or_default();
            for (_, number) in bits(given.variables).map(|it| variables[it]) {
                demands.entry((number, demand)).or_insert(self.at);
            }
        }
    }
}
