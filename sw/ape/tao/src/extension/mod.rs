//! The rest of a longer run, for a run that has ended.
//!
//! ```text
//! the earlier run:    start   passes 1 to 100                        ending
//! the longer one:     start   passes 1 to 100   passes 101 to 200    ending
//! the extension:                                passes 101 to 200    ending
//! ```
//!
//! Both are compiled from one source, with other constants. They must be the same up to one `do` loop of the main program,
//! and in it but for its last value. The extension then starts from the memory that the earlier run has left, which is right
//! unless that run's ending has changed something that is needed.

mod flow;
mod outline;

use std::path::Path;

use troop_object::{Array, Program, Symbol};

use self::{
    flow::Flow,
    outline::{Lines, Outline},
};
use crate::{
    Compiled, Failure, Options,
    back::{self, Error, MemoryUse},
    front::{self, Read},
    tree::*,
    walk::course,
};

/// Where an extension starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Start {
    /// The number of its loop among the statements of the main program.
    pub statement: usize,
    /// The counter's first value.
    pub first: i32,
}

/// A run that has ended.
pub struct Earlier<'a> {
    /// What it ran.
    pub program: &'a Program,
    /// In the place of [`Options::constants`]. The other options are the same.
    pub constants: &'a [(String, String)],
    /// If it was an extension itself.
    pub start: Option<Start>,
    /// The variables that the host set before the start of all.
    pub inputs: &'a [String],
}

/// What an extension takes from the earlier run.
pub struct Handover {
    /// Where it starts.
    pub start: Start,
    /// Each is copied from the earlier memory, to an address in the new one.
    pub carried: Vec<(Array, u32)>,
    /// The loop's counter in the earlier memory, if the run may have left the loop early. It must hold the first value.
    pub counter: Option<Symbol>,
}

const ONLY_A_LOOP: &str = "the new constants may only add passes to a `do` loop of the main program, and change what follows it";
const ANEW: &str = "start a new run from its fields, with --out and --in";

/// Compiles what a run with these `options` does after the passes that the `earlier` one has done.
pub fn extend(
    source: &str,
    path: &Path,
    options: &Options,
    earlier: &Earlier,
) -> Result<(Compiled, Handover), Failure> {
    troop_zz::with_deep_stack(|| {
        let then = Options { constants: earlier.constants.to_vec(), ..options.clone() };
        let old = front::read(source, path, &then, false, None)?.tree;
        let Read { tree, analysis, places, .. } = front::read(source, path, options, false, None)?;
        let (printed, warnings, sources) =
            (analysis.printed, analysis.warnings, tree.sources.clone());
        match plan(&old, &tree, earlier) {
            Ok((program, report, handover)) => Ok((
                Compiled { program, report, warnings, printed, caller: None, sources },
                handover,
            )),
            Err(Error { at, message, hint }) => Err(Failure {
                diagnostic: places.explain(at, message, hint),
                printed,
                fitting_mesh: None,
            }),
        }
    })
}

fn refusal(at: Option<Location>, why: String, hint: &str) -> Error {
    Error { at, message: format!("the run cannot be taken further: {why}"), hint: hint.into() }
}

fn plan(
    old: &Tree,
    new: &Tree,
    earlier: &Earlier,
) -> Result<(Program, back::Report, Handover), Error> {
    let generate =
        |tree: &Tree| back::generate(tree, back::Place::Alone).map(|it| (it.0.program, it.1));
    let (program, had) = generate(&earlier.start.map_or_else(|| old.clone(), |it| cut(old, it)))?;
    let code = |it: &Program| {
        (it.words.clone(), it.node_data.clone(), it.presets.clone(), it.symbols.clone())
    };
    if code(&program) != code(earlier.program) {
        let why = "it was compiled by another version of troop".into();
        return Err(refusal(None, why, ANEW));
    }

    let (start, pairs) = compare(old, new)?;
    let grown = &old.body[start.statement];
    if earlier.start.is_some_and(|it| start.statement < it.statement) {
        let why = "a later loop has been made longer already".into();
        return Err(refusal(Some(grown.at), why, ANEW));
    }
    let rest = cut(new, start);
    let (program, report) = generate(&rest)?;
    let (done, ending) = old.body.split_at(start.statement + 1);
    let [done, ending, ahead] =
        [(old, done), (old, ending), (&rest, &rest.body)].map(|(tree, body)| Flow::of(tree, body));
    let seam =
        Seam { old, new, earlier, done, ending, ahead, memories: [&had.memory, &report.memory] };
    seam.check_traps(start)?;
    let carried = [seam.variables(pairs)?, seam.generator(&program)?].concat();
    let handover = Handover { start, carried, counter: seam.counter(grown)? };
    Ok((program, report, handover))
}

fn is_trap(statement: &Statement) -> bool {
    matches!(statement.action, Action::TrapOn(..))
}

/// The program from `start` on, with the traps that are set by then.
fn cut(tree: &Tree, Start { statement, first }: Start) -> Tree {
    let mut tree = tree.clone();
    let first = tree.int(Int::Constant(first));
    let mut rest = tree.body.split_off(statement.min(tree.body.len()));
    if let Some(Statement { action: Action::Do { bounds, .. }, .. }) = rest.first_mut() {
        bounds[0] = first;
    }
    tree.body.retain(is_trap);
    tree.body.extend(rest);
    tree
}

/// Finds the loop that has grown, and pairs the variables that are mentioned up to its end.
fn compare(old: &Tree, new: &Tree) -> Result<(Start, Vec<[VariableId; 2]>), Error> {
    let mut outlines = [old, new].map(Outline::new);
    for (statement, (was, is)) in old.body.iter().zip(&new.body).enumerate() {
        let courses = course(old, &was.action).zip(course(new, &is.action));
        let [before, after] = [(0, was), (1, is)].map(|(side, it)| {
            let (mut it, mut lines) = (it.clone(), Lines::new());
            if let (Action::Do { bounds, .. }, Some(_)) = (&mut it.action, courses) {
                bounds[1] = bounds[0];
            }
            outlines[side].statement(it, &mut lines);
            lines
        });
        if before != after {
            // The front end makes use of a loop's never repeating.
            if let Some(((.., 0 | 1), (.., 2..))) = courses {
                let why = "it was too short, with under two passes of this loop".into();
                return Err(refusal(Some(is.at), why, ANEW));
            }
            let differing = before.iter().zip(&after).find(|(a, b)| a != b);
            let at = differing.map_or(is.at, |(_, (at, _))| *at);
            return Err(refusal(
                Some(at),
                "the new constants change this line".into(),
                ONLY_A_LOOP,
            ));
        }
        match courses {
            Some(((first, step, done), (.., asked))) if asked > done => {
                let first = first.wrapping_add(step.wrapping_mul(done as i32));
                let [ours, theirs] = outlines.map(|it| it.variables);
                return Ok((
                    Start { statement, first },
                    ours.into_iter().zip(theirs).map(Into::into).collect(),
                ));
            }
            Some(((.., done), (.., asked))) if asked < done => {
                let why = format!(
                    "it has done {done} passes of this loop, and the new constants ask for {asked}"
                );
                return Err(refusal(
                    Some(is.at),
                    why,
                    "give the number for the whole run, not what is to be added",
                ));
            }
            _ => {}
        }
    }
    Err(refusal(None, "the new constants make no loop longer".into(), ONLY_A_LOOP))
}

/// Where the earlier run and its extension meet.
struct Seam<'a> {
    old: &'a Tree,
    new: &'a Tree,
    earlier: &'a Earlier<'a>,
    /// The earlier run up to the end of the loop, and from there on.
    done: Flow,
    ending: Flow,
    /// The extension.
    ahead: Flow,
    memories: [&'a MemoryUse; 2],
}

impl Seam<'_> {
    fn check_traps(&self, start: Start) -> Result<(), Error> {
        let others = self.old.body[..=start.statement].iter().filter(|it| !is_trap(it));
        Flow::of(self.old, &Vec::from_iter(others.cloned())).traps.map_or(Ok(()), |at| {
            let why = "this trap may or may not have been set".into();
            Err(refusal(Some(at), why, "set traps in the main program, outside every block"))
        })
    }

    fn counter(&self, grown: &Statement) -> Result<Option<Symbol>, Error> {
        let (Action::Do { counter, .. }, true) = (&grown.action, self.done.leaves) else {
            return Ok(None);
        };
        let name = &self.old[*counter].name;
        let symbol = self
            .earlier
            .program
            .symbol(name)
            .filter(|_| !self.ending.changes.contains_key(counter));
        symbol.cloned().map(Some).ok_or_else(|| {
            let why = format!("it may have left this loop early, and `{name}` no longer tells");
            refusal(Some(grown.at), why, "give the loop a counter of its own")
        })
    }

    /// The state of the random numbers.
    fn generator(&self, program: &Program) -> Result<Vec<(Array, u32)>, Error> {
        if let Some(at) = self.ending.draws.filter(|_| self.ahead.draws.is_some()) {
            return Err(refusal(
                Some(at),
                "it has drawn random numbers after its loop".into(),
                ANEW,
            ));
        }
        let [had, has] = self.memories.map(MemoryUse::presets);
        if !had.keeps_for(has, self.earlier.start.is_none()) {
            return Err(refusal(None, "it was too short to keep its random numbers".into(), ANEW));
        }
        let carry = |&(to, preset)| {
            let &(address, _) = self.earlier.program.presets.iter().find(|it| it.1 == preset)?;
            Some((Array { element: Element::Real, shape: Vec::new(), address }, to))
        };
        Ok(program.presets.iter().filter(|it| it.1.is_seeded()).filter_map(carry).collect())
    }

    fn variables(&self, mut pairs: Vec<[VariableId; 2]>) -> Result<Vec<(Array, u32)>, Error> {
        // The host may have set one that no statement mentions.
        let globals = |tree: &'_ Tree| {
            let all = (0..tree.variables.len() as u32).map(VariableId);
            Vec::from_iter(all.filter(|&it| tree[it].scope == Scope::Global))
        };
        let theirs = globals(self.new);
        for was in globals(self.old).into_iter().filter(|&it| self.is_input(it)) {
            let is = theirs.iter().copied().find(|&it| {
                self.new[it].name == self.old[was].name
                    && self.new[it].form() == self.old[was].form()
            });
            let why = || format!("the new constants change the input `{}`", self.old[was].name);
            pairs.push([
                was,
                is.ok_or_else(|| refusal(Some(self.old[was].at), why(), ONLY_A_LOOP))?,
            ]);
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs.into_iter().filter_map(|pair| self.carry(pair).transpose()).collect()
    }

    fn is_input(&self, variable: VariableId) -> bool {
        let Variable { name, scope, .. } = &self.old[variable];
        *scope == Scope::Global
            && self.earlier.inputs.iter().any(|it| it.trim().eq_ignore_ascii_case(name))
    }

    fn carry(&self, [was, is]: [VariableId; 2]) -> Result<Option<(Array, u32)>, Error> {
        let variable = &self.old[was];
        let is_zero = !self.done.changes.contains_key(&was) && !self.is_input(was);
        if is_zero || !self.ahead.needs.contains(&is) {
            return Ok(None);
        }
        // A library sets its temporaries before it reads them, in loops that the flow does not follow.
        let (name, matters) = (&variable.name, !variable.loose);
        if let Some(&at) = self.ending.changes.get(&was).filter(|_| matters) {
            let why = format!(
                "it has changed `{name}` after its loop, and further passes need what that held"
            );
            return Err(refusal(
                Some(at),
                why,
                "after the loop, put results in variables of their own",
            ));
        }
        let (had, has) = (self.memories[0].variable(was), self.memories[1].variable(is));
        if matters && !had.keeps_for(has, self.earlier.start.is_none()) {
            return Err(refusal(
                Some(variable.at),
                format!("it was too short to keep `{name}`"),
                ANEW,
            ));
        }
        Ok(had.address.zip(has.address).map(|(from, to)| (variable.symbol(from).array, to)))
    }
}
