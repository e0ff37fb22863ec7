//! `troop emit`.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use troop_hdl::Top;
use troop_spec::{ApeConfig, Mesh, StationConfig};

use crate::console;

/// Writes a block's Verilog to DIR/BLOCK.v, one file that needs no other
#[derive(clap::Args)]
pub struct Args {
    /// The block, which is also the name of the top module
    #[arg(value_parser = blocks(), ignore_case = true)]
    block: Top,
    /// The folder, which is made if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// A station's nodes
    #[arg(long, default_value_t = Top::usual().mesh)]
    mesh: Mesh,
    /// Words of memory on each node
    #[arg(long, value_name = "N", default_value_t = Top::usual().node_words)]
    node_words: u32,
    /// Words of the Z-CPU's program memory
    #[arg(long, value_name = "N", default_value_t = Top::usual().program_words)]
    program_words: u32,
    /// Words of the Z-CPU's data memory, a power of two
    #[arg(long, value_name = "N", default_value_t = Top::usual().data_words)]
    data_words: u32,
    /// Words of station memory
    #[arg(long, value_name = "N", default_value_t = 0)]
    station_words: u32,
}

/// Parses the name of a block, and lists them all in the help.
pub fn blocks() -> impl TypedValueParser<Value = Top> {
    let names = Top::ALL.iter().map(|top| PossibleValue::new(top.name).help(top.about));
    PossibleValuesParser::new(names).try_map(|name| Top::named(&name).ok_or("no such block"))
}

pub fn execute(args: Args) -> Result<()> {
    let Args { block, output, mesh, node_words, program_words, data_words, station_words } = args;
    let ape = Some(ApeConfig { mesh, node_words, program_words, data_words });
    let design = block.emit(&StationConfig { ape, memory_words: station_words, clock_hz: 0 })?;
    let path = output.join(format!("{}.v", design.top));
    fs::create_dir_all(&output)
        .with_context(|| format!("cannot make the folder {}", output.display()))?;
    troop_fields::write_atomically(&path, design.verilog.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))?;
    console::println(path.display())
}
