//! The TAO language from end to end, on the model.

mod analyser;
mod budgets;
mod by_hand;
mod caches;
mod doubles;
mod edges;
mod examples;
mod functions;
mod host;
mod integers;
mod lattice;
mod modules;
mod numbers;
mod plain;
mod qcd;
mod sweeps;
mod transcripts;

use troop_fields::{Array, Kind};
use troop_model::Station;
use troop_object::Program;
use troop_runtime::{Machine, Stop};
use troop_tao::Options;

/// More cycles than any of these programs needs.
const CYCLES: u64 = 10_000_000_000;

fn on(mesh: &str) -> Options {
    Options::new(mesh.parse().unwrap())
}

fn strictly(mesh: &str, strict: bool) -> Options {
    let mut options = on(mesh);
    options.strict = strict;
    options
}

struct Run(Machine<Station>);

impl Run {
    fn load(source: &str, options: &Options, seed: u64) -> Result<Self, String> {
        let compiled = troop_tao::compile(source, "test.tao".as_ref(), options);
        Ok(Self::of(compiled.map_err(|failure| failure.to_string())?.program, seed))
    }

    fn of(program: Program, seed: u64) -> Self {
        let station = Station::new(
            &troop_backend::config_for(&program, &troop_backend::Backend::Model).unwrap(),
        )
        .unwrap();
        Self(Machine::load(station, program, seed).unwrap())
    }

    /// `constants` is like `n=4 steps=2`.
    fn example(name: &str, mesh: &str, constants: &str, seed: u64) -> Self {
        let pairs = constants.split_whitespace().filter_map(|pair| pair.split_once('='));
        let mut options = on(mesh);
        options.constants = pairs.map(|(name, to)| (name.into(), to.into())).collect();
        Self::load(troop_tao::example(name.as_ref()).unwrap(), &options, seed).unwrap()
    }

    fn new(source: &str, options: &Options) -> Self {
        Self::load(source, options, 0).unwrap_or_else(|message| panic!("{message}"))
    }

    /// Runs to the end or to a `pause`. Gives the lines written, and then any failure.
    fn resume(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        loop {
            match self.0.resume(CYCLES).unwrap() {
                Stop::Output(line) => lines.push(line),
                Stop::Exit | Stop::Pause => return lines,
                Stop::Limit | Stop::Breakpoint => panic!("the program does not end"),
                Stop::Failure(failure) => {
                    lines.push(format!(
                        "line {}: {}",
                        failure.place.unwrap().line,
                        failure.message
                    ));
                    return lines;
                }
            }
        }
    }

    /// Runs on, and gives the number that ends each line.
    fn last_numbers(&mut self) -> Vec<f64> {
        self.resume()
            .iter()
            .map(|line| line.rsplit(' ').next().unwrap().parse().expect(line))
            .collect()
    }

    fn reals(&mut self, name: &str) -> Vec<f32> {
        self.0.read(name).unwrap().words().iter().copied().map(f32::from_bits).collect()
    }

    fn set(&mut self, name: &str, kind: Kind, shape: &[usize], values: &[f32]) {
        let words = values.iter().copied().map(f32::to_bits).collect();
        self.0.write(name, &Array::new(kind, shape.into(), words)).unwrap();
    }
}
