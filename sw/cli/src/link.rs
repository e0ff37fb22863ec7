//! `troop link`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use troop_job::{
    Paths, Role,
    source::{Kind, Source},
};

use crate::targets;

/// Joins .iar modules into a .zex program
#[derive(clap::Args)]
pub struct Args {
    /// The modules, of which one has the main program
    #[arg(value_name = "MODULE.iar", required = true)]
    modules: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "OUT.zex")]
    output: PathBuf,
}

pub fn execute(Args { modules, output }: Args) -> Result<()> {
    let (mut paths, mut named) = (Paths::default(), Vec::new());
    paths.add(Role::Input, &modules)?;
    for path in &modules {
        let source = Source::new(path);
        ensure!(
            matches!(source.kind(), Kind::Built(_)),
            "{} is no module; make one with `troop build -o NAME.iar`",
            path.display()
        );
        named.push((path.display().to_string(), source.module()?.program));
    }
    let program = troop_object::link(&named)?;
    paths.add(Role::Input, &program.files)?;
    paths.add(Role::Output, [&output])?;
    targets::check_extension(&output, &["zex"])?;
    targets::write(&output, &program.to_bytes())
}
