//! The blocks that stand alone, by name.

use troop_spec::{ApeConfig, ConfigError, Mesh, StationConfig, net::Topology};

use crate::{
    Cluster, Commuter, Fifo, Fma, Mad, NetIn, NetOut, Router, Station, Wapers, Zcpu,
    emit::{Design, emit},
};

/// A block that can be the top of a Verilog file.
#[derive(Clone, Copy, Debug)]
pub struct Top {
    /// The name of its module.
    pub name: &'static str,
    /// What it is, in a few words.
    pub about: &'static str,
    emit: fn(&Sizes, &str) -> Design,
}

/// What a [`Top`] is built with. Each takes what concerns it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sizes {
    /// A station, or each of a cluster's.
    pub station: StationConfig,
    /// A cluster's network.
    pub network: Topology,
}

impl Default for Sizes {
    /// Eight nodes with [`Top::usual`] memories, and four such stations.
    fn default() -> Self {
        let station = StationConfig { ape: Some(Top::usual()), ..StationConfig::default() };
        Self { station, network: Topology::of_stages(1).expect("one stage is a network") }
    }
}

/// Why a [`Top`] cannot be emitted with the sizes asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TopError {
    /// No station has them.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// There are more than [`Top::MAX_NODES`].
    #[error("that makes {0} nodes, and at most {most} can be emitted", most = Top::MAX_NODES)]
    TooManyNodes(u32),
}

impl Top {
    /// All of them.
    pub const ALL: &[Self] = &[
        Self {
            name: "fma",
            about: "The multiply-add pipeline alone, with registered ports",
            emit: |_, name| emit(Fma::default(), name),
        },
        Self {
            name: "mad",
            about: "A MAD: that pipeline, its registers, conditions and look-up tables",
            emit: |_, name| emit(Mad::default(), name),
        },
        Self {
            name: "commuter",
            about: "Four bits of a node's switch",
            emit: |_, name| emit(Commuter::default(), name),
        },
        Self {
            name: "zcpu",
            about: "The Z-CPU, with its program and data memories",
            emit: |sizes, name| {
                let ape = sizes.station.ape.unwrap_or_else(Self::usual);
                emit(Zcpu::new(ape.program_words, ape.data_words), name)
            },
        },
        Self {
            name: "fifo",
            about: "Net-out's FIFO, with its flags and retransmit",
            emit: |_, name| emit(Fifo::default(), name),
        },
        Self {
            name: "net_out",
            about: "Net-out and that FIFO, behind a Wishbone port",
            emit: |_, name| emit(NetOut::default(), name),
        },
        Self {
            name: "net_in",
            about: "Net-in, with a Wishbone port and one to station memory",
            emit: |_, name| emit(NetIn::default(), name),
        },
        Self { name: "rn1", about: "One router", emit: |_, name| emit(Router::default(), name) },
        Self {
            name: "wapers",
            about: "A WAPERS port and its engine, behind a Wishbone port",
            emit: |_, name| emit(Wapers::usual(), name),
        },
        Self {
            name: "station",
            about: "A Z-CPU and its mesh behind a Wishbone port",
            emit: |sizes, name| emit(Station::new(&sizes.station), name),
        },
        Self {
            name: Self::CLUSTER,
            about: "Stations on an RN1 network, with a Wishbone port each",
            emit: |sizes, name| emit(Cluster::new(sizes.network, &sizes.station), name),
        },
    ];

    /// The name of the one that has several stations.
    pub const CLUSTER: &str = "cluster";

    /// The most nodes in one file. The largest APE100 had 2,048.
    pub const MAX_NODES: u32 = 4096;

    /// Sizes that suit an FPGA: eight nodes, and a few block RAMs for each memory.
    pub fn usual() -> ApeConfig {
        let mesh = Mesh::new([2, 2, 2]).expect("the extents are fixed");
        ApeConfig { mesh, node_words: 1024, program_words: 1024, data_words: 512 }
    }

    /// The one called `name`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|top| top.name.eq_ignore_ascii_case(name))
    }

    /// Its Verilog.
    pub fn emit(self, sizes: &Sizes) -> Result<Design, TopError> {
        let stations = if self.name == Self::CLUSTER {
            sizes.station.check_networked()?;
            sizes.network.stations()
        } else {
            sizes.station.check()?;
            1
        };
        match stations * sizes.station.ape.map_or(0, |ape| ape.mesh.nodes()) {
            nodes if nodes > Self::MAX_NODES => Err(TopError::TooManyNodes(nodes)),
            _ => Ok((self.emit)(sizes, self.name)),
        }
    }
}
