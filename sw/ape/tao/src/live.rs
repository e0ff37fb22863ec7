//! A program that stays on its machine, where the host calls its subroutines.

use std::{collections::BTreeMap, path::PathBuf};

use troop_object::{Location, Program, Symbol};

use crate::{
    Diagnostic, Failure, Options,
    back::{self, Residence},
    front::{self, Crossings, Demand, Entries, Held, HostCall},
    tree::{Tree, VariableId},
};

/// An argument of the host's call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Passed {
    /// A variable or a constant of the program.
    Name(String),
    /// A value, which the host will write before each call.
    Value,
}

/// Compiles calls of the subroutines of a [live](Options::live) program.
#[derive(Clone, Debug)]
pub struct Caller {
    path: PathBuf,
    /// The folder that `path` starts from.
    folder: Option<PathBuf>,
    /// The source, and the files that it includes.
    texts: Vec<String>,
    options: Options,
    residence: Residence,
    pauses: BTreeMap<Location, bool>,
    /// What the main program does with shares.
    pub parts: Parts,
}

/// The code of one call. It is to follow the program's words, and returns with a `pause`.
#[derive(Debug)]
pub struct Call {
    /// Its `sizes` are those of the whole, and its `node_data` has to be written again if another call has run.
    pub program: Program,
    /// Where each [`Passed::Value`] goes, and whether the call changes it.
    pub values: Vec<(Symbol, bool)>,
    /// What it does with shares. Its values count as the variables after the program's.
    pub parts: Parts,
    /// Compiles the next call, once this one is loaded.
    pub next: Caller,
}

impl Caller {
    pub(crate) fn new(path: PathBuf, tree: &Tree, entries: Entries, residence: Residence) -> Self {
        Self {
            path,
            folder: std::env::current_dir().ok(),
            texts: tree.sources.iter().map(|it| it.text.clone()).collect(),
            options: Options { spreads: None, ..tree.options.clone() },
            residence,
            pauses: entries.pauses,
            parts: Parts(entries.crossings),
        }
    }

    /// Whether a call may be made at this `pause`: it lies within no `where` and no sweep.
    pub fn can_call_at(&self, pause: Location) -> bool {
        self.pauses.get(&pause) == Some(&false)
    }

    /// Compiles `call name(arguments)`, to fit `program_words` if it is given them.
    pub fn compile(
        &self,
        name: &str,
        arguments: &[Passed],
        program_words: Option<u32>,
    ) -> Result<Call, Failure> {
        let moved =
            self.folder.as_ref().filter(|&it| std::env::current_dir().ok().as_ref() != Some(it));
        let path = moved.map_or(self.path.clone(), |it| it.join(&self.path));
        let options = Options { program_words, ..self.options.clone() };
        let failure =
            |diagnostic| Failure { diagnostic, printed: String::new(), fitting_mesh: None };
        troop_zz::with_deep_stack(|| {
            let call = Some(HostCall { name, arguments });
            let front::Read { tree, places, entries, .. } =
                front::read(&self.texts[0], &path, &options, false, call)?;
            if let Some((file, _)) =
                tree.sources.iter().zip(&self.texts).find(|(a, b)| a.text != **b)
            {
                let message = format!("{} has changed since the program was loaded", file.name);
                return Err(failure(Diagnostic::new(message, "load the program again")));
            }
            let mut residence = self.residence.clone();
            residence.arguments = entries.values.iter().map(|it| (it.0, 0)).collect();
            let (module, _, residence) = back::generate(&tree, back::Place::Call(&residence))
                .map_err(|it| failure(places.explain(it.at, it.message, it.hint)))?;
            let value = |&(variable, address): &(VariableId, u32)| {
                (tree[variable].symbol(address), entries.changed.contains(&variable))
            };
            Ok(Call {
                program: module.program,
                values: residence.arguments.iter().map(value).collect(),
                parts: Parts(entries.crossings),
                next: Self { residence, ..self.clone() },
            })
        })
    }
}

/// What some code does with the shares of a lattice's sums, from each place where the host starts it to each
/// where it hands back. Such a place is a `pause`, or `None` for its start and its end.
#[derive(Clone, Debug, Default)]
pub struct Parts(Crossings);

/// Which of a program's variables hold what sweeps have left on each node, by the numbers of its symbols.
#[derive(Clone, Debug, Default)]
pub struct Shares(BTreeMap<usize, Held>);

/// A statement whose result would depend on the mesh.
#[derive(Clone, Copy, Debug)]
pub struct Breach {
    /// The number of the variable to blame.
    pub variable: usize,
    /// The statement.
    pub at: Location,
    /// There is none unless the variable is the same on all nodes, and not zero.
    pub if_common: bool,
    demand: Demand,
    held: Held,
}

impl Breach {
    /// Says what is wrong, given the variable's name.
    pub fn explain(&self, name: &str) -> String {
        let why = match (self.held, self.demand) {
            (Held::Whole, Demand::AddedTo) => format!(
                "the sweep adds to `{name}`, whose earlier value every node would count; set it to 0 first"
            ),
            (Held::Whole, _) => {
                format!("`{name}` is the same on every node already; leave `global_sum` out")
            }
            (held, _) => holds(name, held),
        };
        format!("this would depend on the mesh: {why}")
    }
}

fn holds(name: &str, held: Held) -> String {
    match held {
        Held::Share => format!(
            "`{name}` holds each node's part of a sum; combine it first, as in `{name} = global_sum({name})`"
        ),
        _ => format!(
            "`{name}` holds what a sweep has left on each node; have the subroutine return its result in a parameter"
        ),
    }
}

impl Shares {
    fn held(&self, variable: usize) -> Held {
        self.0.get(&variable).copied().unwrap_or(Held::Whole)
    }

    /// Notes that the host has set a variable.
    pub fn set(&mut self, variable: usize) {
        self.0.remove(&variable);
    }

    /// Why a variable of this name has no one value, if it is known to have none.
    pub fn objection(&self, variable: usize, name: &str) -> Option<String> {
        Some(self.held(variable)).filter(|&it| it >= Held::Share).map(|it| holds(name, it))
    }

    /// What stands in the way of running `parts` from a place.
    pub fn breaches(&self, parts: &Parts, from: Option<Location>) -> Vec<Breach> {
        let demands = parts.0.demands.get(&from).into_iter().flatten();
        let breach = |(&(variable, demand), &at): (&(usize, Demand), &Location)| {
            let held = self.held(variable);
            let if_common = match (held, demand) {
                (Held::Remnant, _) | (Held::Share, Demand::Used) => false,
                (Held::Whole, Demand::Summed | Demand::AddedTo) => true,
                _ => return None,
            };
            Some(Breach { variable, at, if_common, demand, held })
        };
        demands.filter_map(breach).collect()
    }

    /// Notes that `parts` have run to a place.
    pub fn reach(&mut self, parts: &Parts, to: Option<Location>) {
        let leaves = parts.0.leaves.get(&to).into_iter().flatten();
        let left = leaves.map(|(&variable, (held, from))| {
            (variable, from.iter().map(|&it| self.held(it)).fold(*held, Held::max))
        });
        let left = Vec::from_iter(left);
        self.0.extend(left);
    }

    /// Notes that they have been cut short.
    pub fn abandon(&mut self, parts: &Parts) {
        let changed = parts.0.leaves.values().flat_map(BTreeMap::keys);
        self.0.extend(changed.map(|&it| (it, Held::Unknown)));
    }
}
