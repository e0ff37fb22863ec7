//! `--in` and `--out`.

use std::path::PathBuf;

use anyhow::Result;
use troop_bus::Bus;
use troop_fields::{Format, Picture};
use troop_job::{Job, Role};
use troop_runtime::{Machine, Variable, write_file};

use crate::{console, values::pair};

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
    pub fn targets(&self) -> impl Iterator<Item = &PathBuf> {
        self.outputs.iter().map(|(_, path)| path)
    }

    pub fn variables(&self) -> Vec<String> {
        self.inputs.iter().chain(&self.outputs).map(|(name, _)| name.clone()).collect()
    }

    /// Gives `job` its inputs, once it is sure that the outputs can be written.
    pub fn prepare(&self, job: &mut Job) -> Result<()> {
        job.paths.add(Role::VariableOut, self.targets())?;
        for (name, path) in &self.outputs {
            Variable::find(&job.built.program, name)?.fits_file(path)?;
        }
        self.inputs.iter().try_for_each(|(name, path)| job.set_from(name, path))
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
