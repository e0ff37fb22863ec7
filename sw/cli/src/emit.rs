//! `troop emit`.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use troop_hdl::{Sizes, Top};
use troop_spec::{ApeConfig, Mesh, net::Topology};

use crate::{
    console::{self, Usage},
    targets,
};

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
    /// Words of memory on each node [default: 1024]
    #[arg(long, value_name = "N")]
    node_words: Option<u32>,
    /// Words of the Z-CPU's program memory [default: 1024]
    #[arg(long, value_name = "N")]
    program_words: Option<u32>,
    /// Words of the Z-CPU's data memory, a power of two [default: 512]
    #[arg(long, value_name = "N")]
    data_words: Option<u32>,
    /// Words of station memory [default: 0, or 4096 in a cluster]
    #[arg(long, value_name = "N")]
    station_words: Option<u32>,
    /// A cluster's stations: 4, 16 or 64 [default: 4]
    #[arg(long, value_name = "N")]
    stations: Option<Topology>,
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

impl Args {
    /// Refuses a size of a part that the block has not.
    fn check(&self) -> Result<()> {
        let name = self.block.name;
        let (is_cluster, is_station) = (name == Top::CLUSTER, name == "station");
        let has_mesh = is_station || is_cluster && self.mesh.is_some();
        let has_zcpu = has_mesh || name == "zcpu";
        let sizes = [
            ("--mesh", self.mesh.is_some(), has_mesh),
            ("--node-words", self.node_words.is_some(), has_mesh),
            ("--program-words", self.program_words.is_some(), has_zcpu),
            ("--data-words", self.data_words.is_some(), has_zcpu),
            ("--station-words", self.station_words.is_some(), is_station || is_cluster),
            ("--stations", self.stations.is_some(), is_cluster),
        ];
        let unless = if is_cluster { " without --mesh" } else { "" };
        sizes.iter().try_for_each(|&(option, is_given, applies)| {
            ensure!(
                applies || !is_given,
                Usage(format!("{option} sizes nothing in `{name}`{unless}"))
            );
            Ok(())
        })
    }
}

pub fn execute(args: Args) -> Result<()> {
    args.check()?;
    let Args { block, output, mesh, .. } = args;
    let (mut sizes, usual) = (usual_sizes(block), Top::usual());
    sizes.station.ape = mesh.or(sizes.station.ape.map(|ape| ape.mesh)).map(|mesh| ApeConfig {
        mesh,
        node_words: args.node_words.unwrap_or(usual.node_words),
        program_words: args.program_words.unwrap_or(usual.program_words),
        data_words: args.data_words.unwrap_or(usual.data_words),
    });
    sizes.station.memory_words = args.station_words.unwrap_or(sizes.station.memory_words);
    sizes.network = args.stations.unwrap_or(sizes.network);
    let design = block.emit(&sizes)?;
    let path = output.join(format!("{}.v", design.top));
    fs::create_dir_all(&output)
        .with_context(|| format!("cannot make the folder {}", output.display()))?;
    targets::write(&path, design.verilog.as_bytes())?;
    console::println(path.display())
}
