//! The blocks that stand alone, by name.

use troop_spec::{ApeConfig, ConfigError, Mesh, StationConfig};

use crate::{
    Commuter, Fifo, Fma, Mad, NetIn, NetOut, Router, Station, Zcpu,
    emit::{Design, emit},
};

/// A block that can be the top of a Verilog file.
#[derive(Clone, Copy, Debug)]
pub struct Top {
    /// The name of its module.
    pub name: &'static str,
    /// What it is, in a few words.
    pub about: &'static str,
    emit: fn(&StationConfig, &str) -> Design,
}

/// Why a [`Top`] cannot be emitted with the sizes asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TopError {
    /// No station has them.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The mesh has more than [`Top::MAX_NODES`].
    #[error("a {0} mesh has {n} nodes, and at most {most} can be emitted", most = Top::MAX_NODES, n = .0.nodes())]
    TooManyNodes(Mesh),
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
            emit: |config, name| {
                let ape = config.ape.unwrap_or_else(Self::usual);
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
            name: "station",
            about: "A Z-CPU and its mesh behind a Wishbone port",
            emit: |config, name| emit(Station::new(config), name),
        },
    ];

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

    /// Its Verilog, with those of `config`'s sizes that concern it.
    pub fn emit(self, config: &StationConfig) -> Result<Design, TopError> {
        config.check()?;
        match config.ape.map(|ape| ape.mesh) {
            Some(mesh) if mesh.nodes() > Self::MAX_NODES => Err(TopError::TooManyNodes(mesh)),
            _ => Ok((self.emit)(config, self.name)),
        }
    }
}
