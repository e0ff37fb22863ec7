//! The host's side of a random program: what it puts in, and the trace of all that it sees.

use anyhow::{Result, bail, ensure};
use rand::Rng;
use troop_backend::{Backend, Settings};
use troop_bus::Bus;
use troop_fields::Array;
use troop_runtime::{Machine, Stop};
use troop_spec::isa::Flags;

use super::syntax::{Program, Role, Variable};
use crate::{pick, seeded, stations};

/// The last line of a program that has failed. How much it had stored by then is left open.
pub const FAILURE: &str = "failure";
/// Far more cycles than any random program needs: a small one on Verilator, and a large one on the model.
const MAX_CYCLES: [u64; 2] = [2_000_000, 500_000_000];

/// Among the inputs of one program in four.
const STRANGE: [f32; 6] = [1e-45, -3e-39, f32::MIN_POSITIVE, 2e-20, -f32::MAX, f32::NAN];

/// What the host has seen of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// Each line written, and every variable at each pause and at the end. Reals are printed so that
    /// they differ if their bits do, but for NaNs.
    pub lines: Vec<String>,
    pub flags: Vec<Flags>,
    pub cycles: u64,
}

impl Trace {
    /// Fails at the first line that differs.
    pub fn expect_lines(&self, name: &str, other: &Self, other_name: &str) -> Result<()> {
        let line = |trace: &Self, at: usize| trace.lines.get(at).cloned().unwrap_or_default();
        for at in 0..self.lines.len().max(other.lines.len()) {
            let (found, expected) = (line(self, at), line(other, at));
            ensure!(found == expected, "{name} differs from {other_name}\n  {found}\n  {expected}");
        }
        Ok(())
    }
}

impl Variable {
    pub fn is_integers(&self) -> bool {
        !self.ty.words().contains(&false)
    }

    /// The host sees only the reals of a record that has integers too.
    fn visible_words(&self) -> usize {
        let integers = self.is_integers();
        self.ty.words().into_iter().filter(|&is_integer| is_integer == integers).count()
    }
}

/// The variables that the host reads, on each node that has one of its own.
pub fn outputs(program: &Program, nodes: usize) -> impl Iterator<Item = (&Variable, usize)> {
    let seen = program.globals.iter().filter(|variable| variable.role != Role::Register);
    seen.flat_map(move |it| {
        (0..if it.is_integers() { 1 } else { nodes }).map(move |node| (it, node))
    })
}

/// The words that it writes at the start and at every pause. A variable's depend on its name alone,
/// so they stay the same while a program shrinks; some get none, and start at zero.
pub fn inputs(
    program: &Program,
    nodes: usize,
) -> impl Iterator<Item = (&Variable, usize, Vec<u32>)> {
    let free = |(it, _): &(&Variable, _)| matches!(it.role, Role::Plain | Role::Distributed);
    outputs(program, nodes).filter(free).filter_map(|(variable, node)| {
        let key = variable
            .name
            .bytes()
            .fold(program.seed, |key, byte| key.rotate_left(8) ^ u64::from(byte));
        let (skipped, mut rng) = (seeded(key).random_ratio(1, 8), seeded(key));
        rng.set_stream(1 + node as u64);
        let mut word = || match variable.is_integers() {
            true if rng.random_ratio(1, 8) => rng.random(),
            true => rng.random_range(-3..=9i32).cast_unsigned(),
            false if program.whole => (rng.random_range(-4..=4) as f32).to_bits(),
            false if program.seed % 4 == 2 && rng.random_ratio(1, 16) => {
                pick(&mut rng, &STRANGE).to_bits()
            }
            false if rng.random_ratio(1, 16) => pick(&mut rng, &[0.0, -0.0, 1.0, -1f32]).to_bits(),
            false => rng.random_range(-2.0..2f32).to_bits(),
        };
        (!skipped)
            .then(|| (variable, node, (0..variable.visible_words()).map(|_| word()).collect()))
    })
}

pub fn line(variable: &Variable, node: usize, words: &[u32]) -> String {
    let (name, words) = (&variable.name, words.iter().copied());
    if variable.is_integers() {
        format!("{name} = {:?}", words.map(u32::cast_signed).collect::<Vec<_>>())
    } else {
        format!("{name} on node {node} = {:?}", words.map(f32::from_bits).collect::<Vec<_>>())
    }
}

/// Runs `compiled`, which is `program`, to its end.
pub fn run(
    program: &Program,
    compiled: &troop_object::Program,
    backend: &Backend,
    settings: Settings,
) -> Result<Trace> {
    let mut machine = stations::load_with(backend, settings, compiled, program.seed)?;
    let (mut lines, nodes) = (Vec::new(), compiled.mesh.nodes() as usize);
    give_inputs(&mut machine, program, nodes)?;
    loop {
        let stop = machine.resume(MAX_CYCLES[usize::from(*backend == Backend::Model)])?;
        match stop {
            Stop::Output(line) => lines.push(line),
            Stop::Limit | Stop::Breakpoint => bail!("the program does not end on {backend}"),
            Stop::Failure(_) => {
                lines.push(FAILURE.into());
                break;
            }
            Stop::Pause | Stop::Exit => {
                lines.push(if stop == Stop::Exit { "exit" } else { "pause" }.into());
                take_outputs(&mut machine, program, nodes, &mut lines)?;
                if stop == Stop::Exit {
                    break;
                }
                give_inputs(&mut machine, program, nodes)?;
            }
        }
    }
    let flags = machine.report()?.iter().map(|node| node.flags).collect();
    Ok(Trace { lines, flags, cycles: machine.counters().cycles })
}

/// A whole variable has its nodes in order, unless it is distributed. That one goes node by node.
fn take_outputs(
    machine: &mut Machine<impl Bus>,
    program: &Program,
    nodes: usize,
    lines: &mut Vec<String>,
) -> Result<()> {
    let mut whole = Vec::new();
    for (variable, node) in outputs(program, nodes) {
        let (name, words) = (&variable.name, variable.visible_words());
        if variable.role == Role::Distributed {
            lines.push(line(
                variable,
                node,
                machine.read_slice(name, node as u32, 0..words)?.words(),
            ));
            continue;
        }
        if node == 0 {
            whole = machine.read(name)?.words().to_vec();
        }
        lines.push(line(variable, node, &whole[node * words..][..words]));
    }
    Ok(())
}

fn give_inputs(machine: &mut Machine<impl Bus>, program: &Program, nodes: usize) -> Result<()> {
    let mut whole = Vec::new();
    for (variable, node, words) in inputs(program, nodes) {
        let found = troop_runtime::Variable::find(machine.program(), &variable.name)?;
        let (name, kind, shape) = (&variable.name, found.kind(), found.shape());
        if variable.role == Role::Distributed {
            machine.write_slice(
                name,
                node as u32,
                0,
                &Array::new(kind, vec![words.len()], words),
            )?;
            continue;
        }
        whole.extend(words);
        if node + 1 == nodes || variable.is_integers() {
            machine.write(name, &Array::new(kind, shape, std::mem::take(&mut whole)))?;
        }
    }
    Ok(())
}
