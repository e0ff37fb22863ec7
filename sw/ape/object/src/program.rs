//! A compiled program.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troop_spec::{Mesh, isa::Word, map::ape::Fault};

use crate::{Debugging, Preset, Service, Symbol, file};

/// All that a host needs to load, run and explain a program.
///
/// To load it, write `words` from word 0, zero the first `sizes` words of node and data memory,
/// and write `node_data` and `presets`. It starts at word 0 and assumes nothing of the registers.
///
/// At [`Service::Pause`] and [`Service::Exit`] every symbol is in memory, and what the host writes
/// there before the start or during a pause is seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// The mesh that it was compiled for.
    #[serde(with = "file::mesh")]
    pub mesh: Mesh,
    /// Its instructions.
    #[serde(with = "file::words")]
    pub words: Vec<Word>,
    /// The memory that it uses.
    pub sizes: Sizes,
    /// Constants, for every node's memory.
    pub node_data: Vec<Segment>,
    /// The words of node memory that differ by node, each with its address.
    pub presets: Vec<(u32, Preset)>,
    /// The variables that the host may read and write, in order of declaration.
    pub symbols: Vec<Symbol>,
    /// What each trap code asks of the host.
    pub services: Vec<Service>,
    /// What the `check` or `index` in a word guards, by the word's number.
    pub checks: BTreeMap<u32, Check>,
    /// The names of the source files.
    pub files: Vec<String>,
    /// Where each of `words` came from.
    pub origins: Vec<Origin>,
    /// What a debugger needs.
    pub debugging: Debugging,
}

/// The words of memory that a program uses, from address 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sizes {
    /// On each node.
    pub node_words: u32,
    /// In the Z-CPU's data memory.
    pub data_words: u32,
}

/// A run of initial words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    /// The address of the first.
    pub address: u32,
    /// Their bits.
    pub words: Vec<u32>,
}

/// A place in the source.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Location {
    /// The number of the file, from 0.
    pub file: u32,
    /// The line, from 1.
    pub line: u32,
    /// The character in the line, from 1.
    pub column: u32,
}

/// The statements that a word works for. The scheduler mixes them, so each unit has its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// That of the Z-CPU's instruction.
    pub control: Option<Location>,
    /// That of the transfers.
    pub transfer: Option<Location>,
    /// That of the MAD's operations.
    pub arithmetic: Option<Location>,
}

/// An index that is checked at run time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    /// The name of the array.
    pub array: String,
    /// Which of its indices, from 1.
    pub position: u32,
    /// The index must be below this.
    pub extent: u32,
    /// Whether it may carry a direction.
    pub on_nodes: bool,
}

impl Check {
    /// Says what is wrong with `value`, the index at fault.
    pub fn explain(&self, value: u32) -> String {
        use troop_spec::{Direction, isa::address::LOCAL_BITS};
        let Self { array, position, extent, on_nodes } = self;
        // Rounding, so that an index just below zero does not borrow from its direction.
        let route = value.wrapping_add(1 << (LOCAL_BITS - 1)) >> LOCAL_BITS;
        let rest = value.wrapping_sub(route << LOCAL_BITS) as i32;
        let two = 2 * Direction::Right.code()..=2 * Direction::Back.code();
        let subject = format!("index {position} of `{array}`");
        let shown = match Direction::from_code(route) {
            Some(_) if !on_nodes => {
                return format!("{subject} names a neighbour, but integers are not on the nodes");
            }
            Some(direction) => format!("{rest} + {}", direction.name()),
            None if two.contains(&route) => return format!("{subject} has two directions"),
            None => (value as i32).to_string(),
        };
        format!("{subject} is out of range: {shown} is not from 0 to {}", extent.saturating_sub(1))
    }
}

impl Program {
    /// A program with nothing in it yet.
    pub fn new(mesh: Mesh) -> Self {
        Self {
            mesh,
            words: Vec::new(),
            sizes: Sizes::default(),
            node_data: Vec::new(),
            presets: Vec::new(),
            symbols: Vec::new(),
            services: Vec::new(),
            checks: BTreeMap::new(),
            files: Vec::new(),
            origins: Vec::new(),
            debugging: Debugging::default(),
        }
    }

    /// The symbol with this name, in any letter case.
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        let name = name.to_lowercase();
        self.symbols.iter().find(|symbol| symbol.name.to_lowercase() == name)
    }

    /// The source of the word that raised `fault`, or that holds a trap or a breakpoint. A word that
    /// only waits belongs to the last one before it that does something.
    pub fn location(&self, word: u32, fault: Option<Fault>) -> Option<Location> {
        self.origins.get(..=word as usize)?.iter().rev().find_map(|origin| {
            let blamed = match fault {
                Some(Fault::Address | Fault::Memory) => origin.transfer,
                Some(Fault::Exception) => origin.arithmetic,
                _ => origin.control,
            };
            blamed.or(origin.control).or(origin.arithmetic).or(origin.transfer)
        })
    }
}

#[cfg(test)]
mod tests {
    use troop_spec::{Direction, isa::address::towards};

    use super::*;

    #[test]
    fn a_bad_index_is_shown_as_it_was_written() {
        let check = Check { array: "u".into(), position: 2, extent: 4, on_nodes: true };
        let range = |shown| format!("index 2 of `u` is out of range: {shown} is not from 0 to 3");
        let (right, left) = (towards(Direction::Right), towards(Direction::Left));
        assert_eq!(check.explain(4), range("4"));
        assert_eq!(check.explain(-1_i32 as u32), range("-1"));
        assert_eq!(check.explain(left - 1), range("-1 + left"));
        assert_eq!(check.explain(right + left + 1), "index 2 of `u` has two directions");
    }
}
