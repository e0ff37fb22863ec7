//! `--in` and `--out`.

use std::path::PathBuf;

use anyhow::Result;
use troop_bus::Bus;
use troop_fields::{Array, Format, Picture};
use troop_object::Program;
use troop_runtime::{Machine, Variable, write_file};

use crate::{
    console::{self, Usage},
    values::pair,
};

#[derive(clap::Args)]
#[group(id = "files")]
pub struct Args {
    /// Sets a variable from a .npy, MILC, NERSC or ILDG file before the run; may be repeated
    #[arg(long = "in", value_name = "VAR=FILE", value_parser = pair::<PathBuf>)]
    inputs: Vec<(String, PathBuf)>,
    /// Writes a variable after the run: as .npy, .milc, .nersc or .ildg, or a slice as .png; may be repeated
    #[arg(long = "out", value_name = "VAR=FILE", value_parser = pair::<PathBuf>)]
    outputs: Vec<(String, PathBuf)>,
}

impl Args {
    pub fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().map(|(_, path)| path)
    }

    pub fn targets(&self) -> impl Iterator<Item = &PathBuf> {
        self.outputs.iter().map(|(_, path)| path)
    }

    pub fn check_outputs(&self, program: &Program) -> Result<()> {
        Ok(self
            .outputs
            .iter()
            .try_for_each(|(name, path)| Variable::find(program, name)?.fits_file(path))?)
    }

    /// Reads the inputs, once it is sure that every variable named is there.
    pub fn read(&self, program: &Program) -> Result<Vec<(&str, Array)>> {
        self.check_outputs(program)?;
        let mut arrays: Vec<(&str, Array)> = Vec::new();
        for (name, path) in &self.inputs {
            let variable = Variable::find(program, name)?;
            if arrays.iter().any(|(other, _)| program.symbol(other) == program.symbol(name)) {
                return Err(Usage(format!("--in gives `{name}` twice")).into());
            }
            arrays.push((name, variable.read_file(path)?));
        }
        Ok(arrays)
    }

    /// Writes the outputs, once all of them have been read from the machine.
    pub fn write(&self, machine: &mut Machine<impl Bus>) -> Result<()> {
        let arrays = self.outputs.iter().map(|(name, _)| machine.read(name));
        for ((name, path), array) in self.outputs.iter().zip(arrays.collect::<Result<Vec<_>, _>>()?)
        {
            write_file(&array, path)?;
            if let Some(picture) =
                Format::of(path).filter(|&it| it == Format::Png).and_then(|_| Picture::of(&array))
            {
                console::note(format_args!("{} shows {name}{picture}", path.display()));
            }
        }
        Ok(())
    }
}
