//! Random `<lattice>` programs, on meshes from 1 to 2,048 nodes, against an oracle that has no mesh.

mod draws;
mod generate;
mod oracle;
mod print;
mod syntax;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use anyhow::{Result, bail, ensure};
use troop_backend::{Backend, Settings};
use troop_runtime::Stop;
use troop_spec::Mesh;
use troop_tao::Level;

use self::{
    generate::{generate, generate_careless},
    oracle::{Outcome, interpret},
    syntax::{FIELDS, Program, Statement},
};
use crate::{SeededRng, pick, seeded, stations, suite::catching};

/// A program runs on a mesh of each of these sizes, and on the largest that divides its lattice.
const NODES: [RangeInclusive<u32>; 5] = [1..=1, 2..=8, 9..=64, 65..=255, 256..=1024];
const MOST_NODES: u32 = 2048;
/// The error of a sum, relative to the sum of its terms' magnitudes.
const ACCURACY: f64 = 1e-6;
/// Far more cycles than any program needs.
const MAX_CYCLES: u64 = 2_000_000_000;

/// What a refusal says.
const REFUSAL: &str = "depend on the order of sites";
/// The careless programs of one seed.
const CARELESS: u64 = 4;

/// One way to compile and run a program.
#[derive(Clone)]
struct Trial {
    mesh: Mesh,
    strict: bool,
    level: Option<Level>,
    backend: Backend,
}

impl Trial {
    /// Whether the program is refused, as only a careless one may be, and one that depends on the order must be.
    fn run(&self, program: &Program, expected: &Outcome) -> Result<bool> {
        match self.compare(program, expected) {
            Err(error) if program.is_careless && error.to_string().contains(REFUSAL) => Ok(true),
            Ok(()) if expected.depends_on_order => {
                bail!("it is not refused: its result would {REFUSAL}")
            }
            outcome => outcome.map(|()| false),
        }
    }

    fn compare(&self, program: &Program, expected: &Outcome) -> Result<()> {
        let mut options = troop_tao::Options::new(self.mesh).at(self.level);
        options.strict = self.strict;
        let compiled = stations::compile(&program.to_string(), &options)?;
        let mut machine =
            stations::load_with(&self.backend, Settings::default(), &compiled, program.seed)?;
        for ((name, _), reals) in FIELDS.iter().zip(oracle::inputs(program)) {
            machine.write_reals(name, &reals)?;
        }
        let mut lines = Vec::new();
        loop {
            match machine.resume(MAX_CYCLES)? {
                Stop::Output(line) => lines.push(line),
                Stop::Exit => break,
                stop => bail!("it stops: {stop:?}"),
            }
        }
        ensure!(lines.len() == expected.totals.len(), "the lines are wrong: {lines:?}");
        for ((line, text), sum) in (1..).zip(lines).zip(&expected.totals) {
            let error = text.parse().map(|found: f32| (f64::from(found) - sum.value).abs());
            ensure!(
                error.is_ok_and(|error| error <= ACCURACY * sum.magnitude),
                "a sum is wrong: line {line} is {text}, and the oracle has {sum:?}"
            );
        }

        // Only `--strict` fixes the sign of a zero.
        let is_same =
            |a: f32, b: f32| if self.strict { a.to_bits() == b.to_bits() } else { a == b };
        for ((name, _), due) in FIELDS.iter().zip(&expected.fields) {
            for (at, (found, &due)) in machine.read_reals(name)?.into_iter().zip(due).enumerate() {
                ensure!(
                    is_same(found, due),
                    "a field is wrong: real {at} of {name} is {found:?}, not {due:?}"
                );
            }
        }
        Ok(())
    }

    /// Fails with the least program that it can find to fail in the same way.
    fn check(&self, program: &Program, expected: &Outcome) -> Result<bool> {
        let mut error = match catching(|| self.run(program, expected)) {
            Ok(is_refused) => return Ok(is_refused),
            Err(error) => error,
        };
        if stations::is_unbuilt(&error) {
            return Err(error);
        }
        let kind =
            |error: &anyhow::Error| error.to_string().split([':', '\n']).next().map(String::from);
        let (mut least, mut at) = (program.clone(), 0);
        loop {
            let mut smaller = least.clone();
            if !remove(&mut smaller.body, &mut { at }) {
                break;
            }
            match catching(|| self.run(&smaller, &interpret(&smaller))) {
                Err(other) if kind(&other) == kind(&error) => (least, error) = (smaller, other),
                _ => at += 1,
            }
        }
        let mode = if self.strict { " --strict" } else { "" };
        let level = self.level.map(|it| format!(" -O{}", it as u8)).unwrap_or_default();
        bail!("{error:#}\nwith --mesh {}{mode}{level}, in this program:\n{least}", self.mesh)
    }
}

/// Removes the statement that comes `at` in the text, if there are that many.
fn remove(body: &mut Vec<Statement>, at: &mut usize) -> bool {
    for index in 0..body.len() {
        if *at == 0 {
            body.remove(index);
            return true;
        }
        *at -= 1;
        if body[index].blocks().into_iter().any(|inner| remove(inner, at)) {
            return true;
        }
    }
    false
}

/// All that divide the lattice.
fn dividing(extents: &[i32]) -> Vec<Mesh> {
    let divisors = |axis: usize| {
        let extent = extents.get(axis).map_or(1, |&extent| extent as u32);
        (1..=extent).filter(move |&nodes| extent.is_multiple_of(nodes))
    };
    let pairs = divisors(0).flat_map(|x| divisors(1).map(move |y| [x, y]));
    let all = pairs.flat_map(|[x, y]| divisors(2).flat_map(move |z| Mesh::new([x, y, z])));
    all.filter(|mesh| mesh.nodes() <= MOST_NODES).collect()
}

/// Six of those, from one node upwards.
fn meshes(extents: &[i32], rng: &mut SeededRng) -> Vec<Mesh> {
    let all = dividing(extents);
    let most = all.iter().fold(1, |most, mesh| mesh.nodes().max(most));
    let of_size = |size: RangeInclusive<u32>| {
        pick(rng, &Vec::from_iter(all.iter().copied().filter(|it| size.contains(&it.nodes()))))
    };
    NODES.into_iter().chain([most..=most]).map(of_size).collect()
}

/// Whether the program is refused, on all these meshes alike.
fn check(program: &Program, meshes: Vec<Mesh>, rng: &mut SeededRng) -> Result<bool> {
    let (expected, mut verdicts) = (interpret(program), Vec::new());
    for mesh in meshes {
        for strict in [true].into_iter().chain(program.is_exact.then_some(false)) {
            let level = pick(rng, &[Level::ALL.map(Some), [None; 4]].concat());
            let trial = Trial { mesh, strict, level, backend: Backend::Model };
            verdicts.push((mesh, trial.check(program, &expected)?));
        }
    }
    let (first, is_refused) = verdicts[0];
    match verdicts.iter().find(|it| it.1 != is_refused) {
        Some((other, _)) => bail!("only one of {first} and {other} refuses this:\n{program}"),
        None => Ok(is_refused),
    }
}

/// The same for a careless program, on the least mesh, the largest and another.
fn check_careless(program: &Program) -> Result<bool> {
    let (all, mut rng) = (dividing(&program.extents), seeded(program.seed));
    check(program, vec![all[0], pick(&mut rng, &all), all[all.len() - 1]], &mut rng)
}

pub fn suite(seed: u64) -> Result<()> {
    let (program, mut rng) = (generate(seed), seeded(seed));
    check(&program, meshes(&program.extents, &mut rng), &mut rng)?;
    let mut seeds = (0..CARELESS).map(|number| seed.wrapping_mul(CARELESS) + number);
    seeds.try_for_each(|seed| check_careless(&generate_careless(seed)).map(drop))
}
