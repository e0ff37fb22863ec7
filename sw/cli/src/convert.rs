//! `troop convert`.

use std::{fs::File, path::PathBuf};

use anyhow::{Context, Result};
use troop_fields::{Format, Kind, Reader, gauge};
use troop_job::{Paths, Role};

use crate::{
    console::{self, Usage},
    targets,
    values::one_of,
};

/// Turns a gauge field of MILC, NERSC, ILDG, SciDAC or .npy into another format
#[derive(clap::Args)]
pub struct Args {
    /// The file to read, whose data are checked against its header
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// The format to write [default: OUT's extension]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = one_of(&Format::NAMES))]
    to: Option<Format>,
}

pub fn execute(Args { input, output, to }: Args) -> Result<()> {
    let format = to.or(Format::of(&output)).ok_or_else(|| {
        let choices = "end it in .milc, .nersc, .ildg or .npy, or give --to";
        Usage(format!("the name {} says no format: {choices}", output.display()))
    })?;
    let mut paths = Paths::default();
    paths.add(Role::Input, [&input])?;
    paths.add_outputs(&Format::NAMES.map(|(name, _)| name), [&output])?;
    let convert = || -> Result<_> {
        let reader = Reader::new(File::open(&input)?)?;
        let is_double = reader.is_double();
        let (file, is_single) = match (reader, format) {
            (reader, Format::Gauge(format)) => {
                (reader.into_gauge()?.encode(format), format == gauge::Format::Milc)
            }
            (Reader::Gauge(field), Format::Npy) => (field.to_npy(), false),
            (reader, format) => (format.encode(&reader.read(Kind::Complex)?)?, true),
        };
        if is_double && is_single {
            console::note(format_args!("{} is rounded to single precision", output.display()));
        }
        Ok(file)
    };
    targets::write(
        &output,
        &convert().with_context(|| format!("cannot convert {}", input.display()))?,
    )
}
