//! Random TAO programs, on a reference interpreter, the model and Verilator.

mod generate;
mod host;
mod print;
mod reference;
mod shrink;
mod syntax;
#[cfg(test)]
mod tests;

use anyhow::{Result, bail, ensure};
use troop_backend::{Backend, Settings};
use troop_spec::Mesh;
use troop_tao::{Level, Options};

use self::{
    generate::{Size, generate, generate_with},
    reference::interpret,
    shrink::shrink,
    syntax::Program,
};
use crate::{MESHES, arithmetic::spell, pick, seeded, stations, suite::catching};

/// Whole numbers up to this, and eighths of them, can be summed in any order without rounding.
const EXACT: f32 = 65_536.0;

/// Both sides of each count of nodes at which the model changes its way: wider tiles at 5 and 9, and a second tile,
/// with threads, at 9 or 17. Neighbours are whole tiles, shuffled and scattered. Their number shares no factor with
/// what else a seed chooses by its remainder.
const LARGE_MESHES: [[u32; 3]; 13] = [
    [1, 1, 1],
    [8, 8, 8],
    [2, 2, 2],
    [4, 8, 8],
    [3, 3, 1],
    [3, 5, 17],
    [2, 2, 4],
    [7, 73, 1],
    [5, 1, 1],
    [17, 1, 1],
    [1, 2, 2],
    [2, 2, 128],
    [9, 9, 7],
];

/// One way to compile and run a program.
struct Trial {
    options: Options,
    /// As a module, which is then linked.
    is_linked: bool,
    beside: Beside,
}

/// What the model, on the path that the seed chooses, is compared with apart from the reference.
#[derive(Clone, Copy, PartialEq)]
pub enum Beside {
    Nothing,
    /// The model as users run it.
    Defaults,
    Verilator,
    /// Translated code, and Verilator too if that is asked for.
    Translated {
        on_verilator: bool,
    },
}

impl Trial {
    fn new(extents: [u32; 3], strict: bool, level: Option<Level>, beside: Beside) -> Result<Self> {
        let mut options = Options::new(Mesh::new(extents)?).at(level);
        options.strict = strict;
        Ok(Self { options, is_linked: false, beside })
    }

    fn run(&self, program: &Program) -> Result<()> {
        let mut options = self.options.clone();
        let (mut expected, largest) = interpret(program, options.mesh);
        let ends_well = expected.lines.last().is_none_or(|line| line != host::FAILURE);
        let is_decided = options.strict || program.whole && largest <= EXACT;
        options.unchecked = is_decided && ends_well && program.seed.is_multiple_of(5);
        let compile = if self.is_linked { stations::compile_and_link } else { stations::compile };
        let compiled = compile(&program.to_string(), &options)?;

        let run = |backend, settings| host::run(program, &compiled, &backend, settings);
        let mut model = run(Backend::Model, stations::settings(program.seed))?;
        let translated = (Backend::Model, stations::translated(program.seed));
        let others = match self.beside {
            Beside::Defaults => vec![(Backend::Model, Settings::default())],
            Beside::Translated { on_verilator: false } => vec![translated],
            Beside::Translated { .. } => {
                vec![translated, (Backend::Verilator, Settings::default())]
            }
            _ => Vec::new(),
        };
        for (backend, settings) in others {
            let name = format!("{backend} with {settings:?}");
            let (other, own) = (
                run(backend, settings)?,
                format!("the model with {:?}", stations::settings(program.seed)),
            );
            other.expect_lines(&name, &model, &own)?;
            ensure!(other == model, "the cycles or flags differ between {name} and {own}");
        }
        if self.beside == Beside::Verilator {
            let rtl = run(Backend::Verilator, Settings::default())?;
            for settings in Settings::every() {
                let (model, name) =
                    (run(Backend::Model, settings)?, format!("the model with {settings:?}"));
                rtl.expect_lines("Verilator", &model, &name)?;
                let [rtl, model] = [&rtl, &model].map(|trace| (trace.cycles, &trace.flags));
                ensure!(rtl == model, "the cycles and flags are {rtl:?}, but {model:?} on {name}");
            }
        }
        if !options.strict {
            for line in model.lines.iter_mut().chain(&mut expected.lines) {
                *line = line.replace("-0.0", "0.0");
            }
        }
        if is_decided {
            model.expect_lines("the model", &expected, "the reference")?;
        }
        if is_decided && ends_well {
            // An operation whose result nobody needs may go, and its flags with it.
            for (node, (raised, due)) in model.flags.iter().zip(expected.flags).enumerate() {
                let undue = troop_spec::isa::Flags(raised.0 & stations::WARNED.0 & !due.0);
                ensure!(undue.0 == 0, "node {node} raises {} without cause", spell(undue));
            }
        }
        Ok(())
    }

    /// Fails with the least program that it can find to fail in the same way.
    fn check(&self, program: &Program) -> Result<()> {
        let attempt = |program: &Program| catching(|| self.run(program));
        let Err(error) = attempt(program) else { return Ok(()) };
        if stations::is_unbuilt(&error) {
            return Err(error);
        }
        let kind = |error: &anyhow::Error| {
            error
                .to_string()
                .chars()
                .take_while(|it| it.is_alphabetic() || *it == ' ')
                .collect::<String>()
        };
        let fails = |smaller: &Program| attempt(smaller).is_err_and(|it| kind(&it) == kind(&error));
        let least = shrink(program.clone(), fails);
        let error = attempt(&least).err().unwrap_or(error);
        let Options { mesh, strict, level, program_words, .. } = self.options;
        let mode = if strict { " --strict" } else { "" };
        let words = program_words.map(|it| format!(" --program-words {it}"));
        let level = level.map(|it| format!(" -O{}", it as u8)).or(words).unwrap_or_default();
        let linked = if self.is_linked { ", as a module" } else { "" };
        bail!("{error:#}\nwith --mesh {mesh}{mode}{level}{linked}, in this program:\n{least}")
    }
}

pub fn suite(seed: u64, beside: Beside) -> Result<()> {
    let program = generate(seed);
    // The last level is the compiler's own choice.
    for (turn, level) in Level::ALL.map(Some).into_iter().chain([None]).enumerate() {
        // Verilator is slow, so there each level has one mesh.
        let meshes = MESHES.iter().cycle().skip(turn + seed as usize % MESHES.len());
        for &extents in meshes.take(if beside == Beside::Verilator { 1 } else { MESHES.len() }) {
            for strict in [true, false] {
                Trial::new(extents, strict, level, beside)?.check(&program)?;
            }
        }
    }
    Ok(())
}

/// A large program, with a strict trial and another.
pub fn large_suite(seed: u64) -> Result<()> {
    large(seed, &[true, false], Beside::Defaults)
}

pub fn translated_suite(seed: u64) -> Result<()> {
    let (mut rng, beside) = (seeded(!seed), |on_verilator| Beside::Translated { on_verilator });
    let (extents, level) = (pick(&mut rng, &MESHES), pick(&mut rng, &Level::ALL));
    let [first, second] = pick(&mut rng, &[[true, false], [false, true]]);
    Trial::new(extents, first, Some(level), beside(true))?.check(&generate(seed))?;
    large(seed, &[second], beside(false))
}

fn large(seed: u64, strictness: &[bool], beside: Beside) -> Result<()> {
    let (extents, mut rng) =
        (LARGE_MESHES[(seed % LARGE_MESHES.len() as u64) as usize], seeded(!seed));
    let program = generate_with(seed, Size::large(seed, extents.iter().product()));
    for &strict in strictness {
        let level = pick(&mut rng, &[Level::ALL.map(Some), [None; 4]].concat());
        let mut trial = Trial::new(extents, strict, level, beside)?;
        trial.options.program_words = pick(&mut rng, &[Some(512), Some(1024), Some(4096), None]);
        trial.is_linked = pick(&mut rng, &[false, false, false, true]);
        trial.check(&program)?;
    }
    Ok(())
}
