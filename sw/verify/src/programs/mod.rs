//! Random TAO programs, on a reference interpreter, the model and Verilator.

mod generate;
mod host;
mod print;
mod reference;
mod shrink;
mod syntax;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};
use troop_backend::{Backend, Settings};
use troop_spec::Mesh;
use troop_tao::Level;

use self::{generate::generate, reference::interpret, shrink::shrink, syntax::Program};
use crate::{MESHES, arithmetic::spell, stations, suite::catching};

/// Whole numbers up to this, and eighths of them, can be summed in any order without rounding.
const EXACT: f32 = 65_536.0;

/// One way to compile and run a program.
#[derive(Clone, Copy)]
struct Trial {
    mesh: Mesh,
    strict: bool,
    level: Option<Level>,
    on_verilator: bool,
}

impl Trial {
    fn run(self, program: &Program) -> Result<()> {
        let (mut expected, largest) = interpret(program, self.mesh);
        let ends_well = expected.lines.last().is_none_or(|line| line != host::FAILURE);
        let is_decided = self.strict || program.whole && largest <= EXACT;
        let mut options = troop_tao::Options::new(self.mesh);
        (options.strict, options.level) = (self.strict, self.level);
        options.unchecked = is_decided && ends_well && program.seed.is_multiple_of(5);
        let compiled = stations::compile(&program.to_string(), &options)?;

        let run = |backend, settings| host::run(program, &compiled, &backend, settings);
        let mut model = run(Backend::Model, stations::settings(program.seed))?;
        if self.on_verilator {
            let rtl = run(Backend::Verilator, Settings::default())?;
            for settings in Settings::every() {
                let (model, name) =
                    (run(Backend::Model, settings)?, format!("the model with {settings:?}"));
                rtl.expect_lines("Verilator", &model, &name)?;
                let [rtl, model] = [&rtl, &model].map(|trace| (trace.cycles, &trace.flags));
                ensure!(rtl == model, "the cycles and flags are {rtl:?}, but {model:?} on {name}");
            }
        }
        if !self.strict {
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
    fn check(self, program: &Program) -> Result<()> {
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
        let mode = if self.strict { " --strict" } else { "" };
        let level = self.level.map(|it| format!(" -O{}", it as u8)).unwrap_or_default();
        anyhow::bail!(
            "{error:#}\nwith --mesh {}{mode}{level}, in this program:\n{least}",
            self.mesh
        )
    }
}

fn check(seed: u64, on_verilator: bool) -> Result<()> {
    let program = generate(seed);
    // The last level is the compiler's own choice.
    for (turn, level) in Level::ALL.map(Some).into_iter().chain([None]).enumerate() {
        // Verilator is slow, so there each level has one mesh.
        let meshes = MESHES.iter().cycle().skip(turn + seed as usize % MESHES.len());
        for &extents in meshes.take(if on_verilator { 1 } else { MESHES.len() }) {
            for strict in [true, false] {
                Trial { mesh: Mesh::new(extents)?, strict, level, on_verilator }.check(&program)?;
            }
        }
    }
    Ok(())
}

pub fn compiler_suite(seed: u64) -> Result<()> {
    check(seed, false)
}

pub fn tao_suite(seed: u64) -> Result<()> {
    check(seed, true)
}
