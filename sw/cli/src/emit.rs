//! `troop emit`.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use troop_hdl::Top;
use troop_spec::{ApeConfig, ClusterConfig, Mesh, StationConfig, net::Topology};

use crate::{
    console::{self, Usage},
    targets,
};

/// Writes a block's Verilog to DIR/BLOCK.v, its data sheet to BLOCK.md, and a FuseSoC core to BLOCK.core
#[derive(clap::Args)]
pub struct Args {
    /// The block, which is also the name of the top module
    #[arg(value_parser = blocks(), ignore_case = true)]
    block: Top,
    /// The folder, which is made if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Goes before the name of every module, so that two sizes of a block can share a design
    #[arg(long, value_name = "P")]
    prefix: Option<String>,
    /// What each station has [default: ape,wapers; in a cluster net,wapers, and ape with --mesh]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    devices: Option<Vec<Device>>,
    /// A station's nodes [default: 2x2x2]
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
    /// Words of station memory [default: 0, or 4096 with a network interface]
    #[arg(long, value_name = "N")]
    station_words: Option<u32>,
    /// The network's stations: 4, 16 or 64 [default: 4]
    #[arg(long, value_name = "N")]
    stations: Option<Topology>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Device {
    /// An APE core
    Ape,
    /// A network interface
    Net,
    /// A WAPERS port
    Wapers,
}

/// Parses the name of a block, and lists them all in the help.
pub fn blocks() -> impl TypedValueParser<Value = Top> {
    let names = Top::ALL.iter().map(|top| PossibleValue::new(top.name).help(top.about));
    PossibleValuesParser::new(names).try_map(|name| Top::named(&name).ok_or("no such block"))
}

impl Args {
    fn config(&self) -> Result<ClusterConfig> {
        let (name, usual, core) = (self.block.name, self.block.config().station, Top::usual());
        let (is_cluster, is_station) = (name == Top::CLUSTER, name == "station");
        let has =
            |device, usually| self.devices.as_ref().map_or(usually, |it| it.contains(&device));
        let has_ape = has(Device::Ape, usual.ape.is_some() || self.mesh.is_some());
        let has_net = has(Device::Net, is_cluster);
        ensure!(has_net || !is_cluster, Usage("a cluster's --devices must have net".into()));

        let has_mesh = (is_station || is_cluster) && has_ape;
        let has_zcpu = has_mesh || name == "zcpu";
        for (option, is_given, applies) in [
            ("--devices", self.devices.is_some(), is_station || is_cluster),
            ("--mesh", self.mesh.is_some(), has_mesh),
            ("--node-words", self.node_words.is_some(), has_mesh),
            ("--program-words", self.program_words.is_some(), has_zcpu),
            ("--data-words", self.data_words.is_some(), has_zcpu),
            ("--station-words", self.station_words.is_some(), is_station || is_cluster),
            ("--stations", self.stations.is_some(), has_net),
        ] {
            let unless = match self.devices {
                Some(_) if is_station || is_cluster => " with these --devices",
                None if is_cluster => " without --mesh",
                _ => "",
            };
            ensure!(
                applies || !is_given,
                Usage(format!("{option} sizes nothing in `{name}`{unless}"))
            );
        }

        let topology = self.stations.unwrap_or(Topology::of_stages(1)?);
        let station = StationConfig {
            ape: has_ape.then(|| ApeConfig {
                mesh: self.mesh.unwrap_or(core.mesh),
                node_words: self.node_words.unwrap_or(core.node_words),
                program_words: self.program_words.unwrap_or(core.program_words),
                data_words: self.data_words.unwrap_or(core.data_words),
            }),
            sdram: None,
            net: has_net.then_some(topology),
            wapers: has(Device::Wapers, usual.wapers),
            memory_words: self.station_words.unwrap_or(if has_net { Top::MEMORY_WORDS } else { 0 }),
            ..usual
        };
        Ok(if is_cluster {
            ClusterConfig::filling(topology, station)
        } else {
            ClusterConfig::alone(station)
        })
    }
}

pub fn execute(args: Args) -> Result<()> {
    let (prefix, output) = (args.prefix.as_deref().unwrap_or_default(), &args.output);
    let files =
        args.block.package(&args.config()?, prefix).map_err(|why| Usage(why.to_string()))?;
    fs::create_dir_all(output)
        .with_context(|| format!("cannot make the folder {}", output.display()))?;
    for (name, text) in &files {
        targets::write(&output.join(name), text.as_bytes())?;
    }
    console::println(output.join(&files[0].0).display())
}
