//! The memories of a simulated station.
//!
//! Each set of sizes is another Verilator build, so the usual one is generous and the rest lie far
//! apart. The model has the same usual sizes, and so faults at the same addresses; beyond them its node
//! memory is just what the program needs.

use troop_object::Program;
use troop_spec::{ApeConfig, Mesh, StationConfig};

use crate::{Backend, Error};

/// The usual size of each memory.
const USUAL_WORDS: u32 = 1 << 16;
/// A memory that is too small is made this many times larger.
const GROWTH: u32 = 4;
/// The most words of node memory in a whole mesh: unless a program needs more, and under Verilator.
const USUAL_TOTAL: u32 = 1 << 24;
const MAX_TOTAL: u32 = 1 << 28;

/// The station that is simulated to try a network alone.
pub const NETWORKED: StationConfig = StationConfig { memory_words: 4096, ..StationConfig::EMPTY };

/// The station that is simulated for most programs on `mesh`.
pub fn config(mesh: Mesh) -> StationConfig {
    station(usual(mesh))
}

/// That station, with larger memories if `program` needs them.
pub fn config_for(program: &Program, backend: &Backend) -> Result<StationConfig, Error> {
    let (mesh, needed) = (program.mesh, program.sizes.node_words);
    let most = match backend {
        Backend::Model => needed.max(usual(mesh).node_words),
        _ => ApeConfig::MAX_NODE_WORDS.min(share(MAX_TOTAL, mesh)),
    };
    if needed > most {
        return Err(Error::TooBig { mesh, needed, most });
    }
    let (usual, words) = (usual(mesh), program.words.len() as u32);
    Ok(station(ApeConfig {
        mesh,
        node_words: grow(usual.node_words, needed, most),
        program_words: grow(usual.program_words, words, ApeConfig::MAX_PROGRAM_WORDS),
        data_words: grow(usual.data_words, program.sizes.data_words, ApeConfig::MAX_DATA_WORDS),
    }))
}

fn usual(mesh: Mesh) -> ApeConfig {
    let node_words = USUAL_WORDS.min(share(USUAL_TOTAL, mesh));
    ApeConfig { mesh, node_words, program_words: USUAL_WORDS, data_words: USUAL_WORDS }
}

fn station(ape: ApeConfig) -> StationConfig {
    StationConfig { ape: Some(ape), ..StationConfig::default() }
}

fn share(total: u32, mesh: Mesh) -> u32 {
    total / mesh.nodes().next_power_of_two()
}

fn grow(mut words: u32, needed: u32, most: u32) -> u32 {
    while words < needed.min(most) {
        words *= GROWTH;
    }
    words.min(most)
}

#[cfg(test)]
mod tests {
    use troop_object::Sizes;

    use super::*;

    fn node_words(mesh: &str, node_words: u32) -> Result<u32, String> {
        let program = Program {
            sizes: Sizes { node_words, data_words: 0 },
            ..Program::new(mesh.parse().unwrap())
        };
        let config =
            config_for(&program, &Backend::Verilator).map_err(|error| error.to_string())?;
        config.check().unwrap();
        Ok(config.ape.unwrap().node_words)
    }

    #[test]
    fn programs_share_a_few_sizes() {
        assert_eq!(node_words("2x2x2", 1), Ok(65_536));
        assert_eq!(node_words("2x2x32", 65_536), Ok(65_536));
        assert_eq!(node_words("2x2x2", 65_537), Ok(262_144));
        assert_eq!(node_words("2x2x32", 2_000_000), Ok(1 << 21));
        assert_eq!(node_words("64x32x32", 1), Ok(256));
        assert_eq!(
            node_words("2x2x32", 3_000_000).unwrap_err(),
            "the program needs 3000000 words of memory on each node, and under Verilator a 2x2x32 mesh \
             has at most 2097152; use --on model"
        );
    }
}
