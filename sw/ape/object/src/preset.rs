//! The words that tell the nodes apart.

use serde::{Deserialize, Serialize};
use troop_spec::Mesh;

/// A word that the host works out for each node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Preset {
    /// `node_x`.
    X,
    /// `node_y`.
    Y,
    /// `node_z`.
    Z,
    /// `node_id`.
    Id,
    /// One of the four words of state behind `random`.
    Random(u8),
    /// One of the four words from which a lattice's sites take their states. It is the same on all nodes.
    Key(u8),
}

impl Preset {
    /// Every one, in the order in which compiled programs keep them.
    pub const ALL: [Self; 12] = {
        use Preset::*;
        [X, Y, Z, Id, Random(0), Random(1), Random(2), Random(3), Key(0), Key(1), Key(2), Key(3)]
    };

    /// Its name in assembly.
    pub fn name(self) -> String {
        match self {
            Self::Random(word) => format!("random{word}"),
            Self::Key(word) => format!("key{word}"),
            other => format!("node_{other:?}").to_lowercase(),
        }
    }

    /// Whether the seed changes it.
    pub fn is_seeded(self) -> bool {
        matches!(self, Self::Random(_) | Self::Key(_))
    }

    /// Its bits on `node`, in a run with this `seed`.
    pub fn bits(self, mesh: Mesh, node: u32, seed: u64) -> u32 {
        let [x, y, z] = mesh.place_of(node);
        let real = |number: u32| (number as f32).to_bits();
        match self {
            Self::X => real(x),
            Self::Y => real(y),
            Self::Z => real(z),
            Self::Id => real(node),
            Self::Key(word) => Self::Random(word).bits(mesh, 0, seed),
            Self::Random(word) => {
                // The two halves of a state come from different inputs, so they are not both zero.
                let half = u64::from(node) << 8 | u64::from(word / 2);
                (mix(mix(seed).wrapping_add(half)) >> (word % 2 * 32)) as u32
            }
        }
    }
}

/// One step of SplitMix64, a bijection that sends neighbouring inputs far apart.
fn mix(input: u64) -> u64 {
    let stir = |bits: u64, shift: u32, factor: u64| (bits ^ bits >> shift).wrapping_mul(factor);
    let once = stir(input.wrapping_add(0x9e37_79b9_7f4a_7c15), 30, 0xbf58_476d_1ce4_e5b9);
    stir(stir(once, 27, 0x94d0_49bb_1331_11eb), 31, 1)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_mixer_gives_splitmix64s_first_number() {
        assert_eq!(mix(0), 0xe220_a839_7b1d_cdaf);
    }

    #[test]
    fn nodes_and_seeds_share_no_random_word() {
        let mesh = Mesh::new([2, 2, 32]).unwrap();
        let words: HashSet<_> = (0..4 * 128 * 4)
            .map(|n| Preset::Random((n % 4) as u8).bits(mesh, n / 4 % 128, (n / 512).into()))
            .collect();
        assert_eq!(words.len(), 4 * 128 * 4);
    }
}
