//! `troop emit`.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use troop_hdl::{Sizes, Top};
use troop_spec::{ApeConfig, Mesh, net::Topology};

use crate::{console, targets};

/// Writes a block's Verilog to DIR/BLOCK.v, one file that needs no other
#[derive(clap::Args)]
pub struct Args {
    /// The block, which is also the name of the top module
    #[arg(value_parser = blocks(), ignore_case = true)]
    block: Top,
    /// The folder, which is made if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// A station's nodes [default: 2x2x2, or none in a cluster]
    #[arg(long)]
    mesh: Option<Mesh>,
    /// Words of memory on each node
    #[arg(long, value_name = "N", default_value_t = Top::usual().node_words)]
    node_words: u32,
    /// Words of the Z-CPU's program memory
    #[arg(long, value_name = "N", default_value_t = Top::usual().program_words)]
    program_words: u32,
    /// Words of the Z-CPU's data memory, a power of two
    #[arg(long, value_name = "N", default_value_t = Top::usual().data_words)]
    data_words: u32,
    /// Words of station memory [default: 0, or 4096 in a cluster]
    #[arg(long, value_name = "N")]
    station_words: Option<u32>,
    /// A cluster's stations: 4, 16 or 64
    #[arg(long, value_name = "N", default_value = "4")]
    stations: Topology,
}

/// What `block` is built with unless the user says otherwise.
pub fn usual_sizes(block: Top) -> Sizes {
    let mut sizes = Sizes::default();
    if block.name == Top::CLUSTER {
        sizes.station = troop_backend::NETWORKED;
    }
    sizes
}

/// Parses the name of a block, and lists them all in the help.
pub fn blocks() -> impl TypedValueParser<Value = Top> {
    let names = Top::ALL.iter().map(|top| PossibleValue::new(top.name).help(top.about));
    PossibleValuesParser::new(names).try_map(|name| Top::named(&name).ok_or("no such block"))
}

pub fn execute(args: Args) -> Result<()> {
    let Args { block, output, mesh, node_words, program_words, data_words, .. } = args;
    let mut sizes = usual_sizes(block);
    let mesh = mesh.or(sizes.station.ape.map(|ape| ape.mesh));
    sizes.station.ape = mesh.map(|mesh| ApeConfig { mesh, node_words, program_words, data_words });
    sizes.station.memory_words = args.station_words.unwrap_or(sizes.station.memory_words);
    sizes.network = args.stations;
    let design = block.emit(&sizes)?;
    let path = output.join(format!("{}.v", design.top));
    fs::create_dir_all(&output)
        .with_context(|| format!("cannot make the folder {}", output.display()))?;
    targets::write(&path, design.verilog.as_bytes())?;
    console::println(path.display())
}
