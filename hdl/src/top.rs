//! The blocks that stand alone, by name.

use rust_hdl::prelude::Block;
use troop_spec::{
    ApeConfig, ClusterConfig, ConfigError, Mesh, StationConfig, net::Topology, sdram::Chip,
};

use crate::{
    Cluster, Commuter, Fifo, Fma, Mad, NetIn, NetOut, Router, Station, Wapers, Zcpu,
    emit::{Design, print_block},
    sdram::Sdram,
};

/// A block that can be the top of a Verilog file.
#[derive(Clone, Copy, Debug)]
pub struct Top {
    /// The name of its module.
    pub name: &'static str,
    /// What it is, in a few words.
    pub about: &'static str,
    /// The name of its struct, whose doc comments make its data sheet.
    pub(crate) block: &'static str,
    build: fn(&ClusterConfig) -> Box<dyn Block>,
}

/// Why a [`Top`] cannot be emitted as asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TopError {
    /// No station has them.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// There are more than [`Top::MAX_NODES`].
    #[error("that makes {0} nodes, and at most {most} can be emitted", most = Top::MAX_NODES)]
    TooManyNodes(u32),
    /// No Verilog name begins with this.
    #[error(
        "`{0}` cannot begin the name of a module: take letters, digits and `_`, and no digit first"
    )]
    Prefix(String),
}

impl Top {
    /// All of them.
    pub const ALL: &[Self] = &[
        Self {
            name: "fma",
            about: "The multiply-add pipeline alone, with registered ports",
            block: "Fma",
            build: |_| Box::new(Fma::default()),
        },
        Self {
            name: "mad",
            about: "A MAD: that pipeline, its registers, conditions and look-up tables",
            block: "Mad",
            build: |_| Box::new(Mad::default()),
        },
        Self {
            name: "commuter",
            about: "Four bits of a node's switch",
            block: "Commuter",
            build: |_| Box::new(Commuter::default()),
        },
        Self {
            name: "zcpu",
            about: "The Z-CPU, with its program and data memories",
            block: "Zcpu",
            build: |config| {
                let ape = config.station.ape.unwrap_or(Self::usual());
                Box::new(Zcpu::new(ape.program_words, ape.data_words))
            },
        },
        Self {
            name: "fifo",
            about: "Net-out's FIFO, with its flags and retransmit",
            block: "Fifo",
            build: |_| Box::new(Fifo::default()),
        },
        Self {
            name: "net_out",
            about: "Net-out and that FIFO, behind a Wishbone port",
            block: "NetOut",
            build: |_| Box::new(NetOut::default()),
        },
        Self {
            name: "net_in",
            about: "Net-in, with a Wishbone port and one to station memory",
            block: "NetIn",
            build: |_| Box::new(NetIn::default()),
        },
        Self {
            name: "rn1",
            about: "One router",
            block: "Router",
            build: |_| Box::new(Router::default()),
        },
        Self {
            name: "wapers",
            about: "A WAPERS port and its engine, behind a Wishbone port",
            block: "Wapers",
            build: |_| Box::new(Wapers::new(0)),
        },
        Self {
            name: "sdram",
            about: "The ULX3S's SDRAM controller at 100 MHz, with its start-up and registers",
            block: "Sdram",
            build: |_| Box::new(Sdram::new(Chip::IS42S16160, 0)),
        },
        Self {
            name: "station",
            about: "An APE core, a network interface and a WAPERS port, or some of them, on one bus",
            block: "Station",
            build: |config| Box::new(Station::new(&config.station)),
        },
        Self {
            name: Self::CLUSTER,
            about: "Stations on an RN1 network and a wired-AND, with a Wishbone port each",
            block: "Cluster",
            build: |config| Box::new(Cluster::new(config)),
        },
    ];

    /// The name of the one that has several stations.
    pub const CLUSTER: &str = "cluster";

    /// The most nodes in one file. The largest APE100 had 2,048.
    pub const MAX_NODES: u32 = 4096;

    /// Sizes that suit an FPGA: eight nodes, and a few block RAMs for each memory.
    pub const fn usual() -> ApeConfig {
        ApeConfig {
            mesh: Mesh::of::<2, 2, 2>(),
            node_words: 1024,
            program_words: 1024,
            data_words: 512,
        }
    }

    /// The station memory that a network interface is given.
    pub const MEMORY_WORDS: u32 = 4096;

    /// What it is built with unless the user says otherwise: a station with [that core](Self::usual), or
    /// four on a network with none. Each has a WAPERS port.
    pub fn config(self) -> ClusterConfig {
        let station = StationConfig { wapers: true, ..StationConfig::EMPTY };
        if self.name == Self::CLUSTER {
            let topology = Topology::of_stages(1).expect("one stage is a network");
            let memory_words = Self::MEMORY_WORDS;
            ClusterConfig::filling(topology, StationConfig { memory_words, ..station })
        } else {
            ClusterConfig::alone(StationConfig { ape: Some(Self::usual()), ..station })
        }
    }

    /// The one called `name`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|top| top.name.eq_ignore_ascii_case(name))
    }

    /// Its Verilog. Of `config` it takes what concerns it.
    pub fn emit(self, config: &ClusterConfig) -> Result<Design, TopError> {
        Ok(print_block(&*self.build(config)?, self.name))
    }

    pub(crate) fn build(self, config: &ClusterConfig) -> Result<Box<dyn Block>, TopError> {
        config.check()?;
        match config.nodes() {
            nodes if nodes > Self::MAX_NODES => Err(TopError::TooManyNodes(nodes)),
            _ => Ok((self.build)(config)),
        }
    }
}
