//! `--in` and `--out`.

use std::{fs::File, path::PathBuf};

use anyhow::{Context, Result};
use troop_bus::Bus;
use troop_fields::{Array, Picture, npy};
use troop_object::Program;
use troop_runtime::{Machine, Variable};

use crate::{
    console::{self, Usage},
    source::pair,
    targets,
};

#[derive(clap::Args)]
#[group(id = "files")]
pub struct Args {
    /// Sets a variable from a .npy file before the run; may be repeated
    #[arg(long = "in", value_name = "VAR=FILE", value_parser = pair::<PathBuf>)]
    inputs: Vec<(String, PathBuf)>,
    /// Writes a variable after the run: as .npy, or a slice of it as .png; may be repeated
    #[arg(long = "out", value_name = "VAR=FILE", value_parser = pair::<PathBuf>)]
    outputs: Vec<(String, PathBuf)>,
}

impl Args {
    pub fn targets(&self) -> impl Iterator<Item = &PathBuf> {
        self.outputs.iter().map(|(_, path)| path)
    }

    /// Reads the inputs, once it is sure that every variable named is there.
    pub fn read(&self, program: &Program) -> Result<Vec<(&str, Array)>> {
        self.outputs.iter().try_for_each(|(name, _)| Variable::find(program, name).map(drop))?;
        let mut arrays: Vec<(&str, Array)> = Vec::new();
        for (name, path) in &self.inputs {
            let (variable, shown) = (Variable::find(program, name)?, path.display());
            if arrays.iter().any(|(other, _)| program.symbol(other) == program.symbol(name)) {
                return Err(Usage(format!("--in gives `{name}` twice")).into());
            }
            let file = File::open(path).with_context(|| format!("cannot read {shown}"))?;
            arrays.push((name, variable.read_npy(file).with_context(|| shown.to_string())?));
        }
        Ok(arrays)
    }

    /// Writes the outputs, once all of them have been read from the machine.
    pub fn write(&self, machine: &mut Machine<impl Bus>) -> Result<()> {
        let arrays = self.outputs.iter().map(|(name, _)| machine.read(name));
        for ((name, path), array) in self.outputs.iter().zip(arrays.collect::<Result<Vec<_>, _>>()?)
        {
            if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("png")) {
                let picture = Picture::of(&array).context("there is nothing to draw")?;
                targets::write(path, &picture.png()?)?;
                console::note(format_args!("{} shows {name}{picture}", path.display()));
            } else {
                targets::write(path, &npy::encode(&array))?;
            }
        }
        Ok(())
    }
}
