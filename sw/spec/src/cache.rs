//! The caches that put an APE core's memories in SDRAM, and where each memory lies there.
//!
//! All nodes use one address, so node memory is cached by *rows*: a row is one word of every node.

use crate::{
    ApeConfig,
    isa::{LANES, timing},
    sdram::Chip,
};

/// The sizes of a core's caches. All but `ways` are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Caches {
    /// The lines of node memory in each set: 1 to 8.
    pub ways: u32,
    /// The sets: 2 to 128.
    pub sets: u32,
    /// The rows that share a tag: 2 to 32.
    pub line_rows: u32,
    /// A load that brings in a line also fetches the rows from its own to the line's end.
    pub read_ahead: bool,
    /// The MAD words by which the Z-CPU can run ahead of the nodes: 16 to 128.
    pub queue: u32,
    /// The program words on the chip: 2 to 256 lines.
    pub program_words: u32,
    /// The program words in a line: 1 to 32.
    pub program_line: u32,
    /// The words of data memory on the chip: 2 to 256 lines.
    pub data_words: u32,
    /// The words of data memory in a line: 8 to 256.
    pub data_line: u32,
}

/// The lanes of program memory, or words of data memory, that one SDRAM command moves.
pub const PIECE: u32 = 8;
/// The bits that a word of node memory takes in SDRAM, with its check bits.
pub const ROW_BITS: u32 = 40;

impl Caches {
    /// The boards' caches.
    pub const BOARD: Self = Self {
        ways: 3,
        sets: 32,
        line_rows: 16,
        read_ahead: false,
        queue: 64,
        program_words: 1024,
        program_line: 16,
        data_words: 1024,
        data_line: 32,
    };

    /// The words of each node's memory on the chip.
    pub const fn node_words(&self) -> u32 {
        self.ways * self.sets * self.line_rows
    }

    /// Whether they can be built.
    pub fn are_possible(&self) -> bool {
        let lines = |words: u32, line| words.checked_div(line).filter(|_| words.is_power_of_two());
        let sizes = [
            (self.sets, 2..=128),
            (self.line_rows, 2..=32),
            (self.queue, 16..=128),
            (self.program_line, 1..=32),
            (self.data_line, PIECE..=256),
            (lines(self.program_words, self.program_line).unwrap_or(0), 2..=256),
            (lines(self.data_words, self.data_line).unwrap_or(0), 2..=256),
        ];
        (1..=8).contains(&self.ways)
            && sizes.iter().all(|(size, range)| size.is_power_of_two() && range.contains(size))
    }

    /// The most words that run after one that finds a word lost from node memory. How many do depends
    /// on what the caches held.
    pub const fn fault_delay(&self) -> u32 {
        timing::FAULT_DELAY + self.queue / timing::CLOCKS_PER_WORD + 1
    }

    /// What is left of `core` when its SDRAM has failed.
    pub fn on_chip(&self, core: &ApeConfig) -> ApeConfig {
        ApeConfig {
            mesh: core.mesh,
            node_words: core.node_words.min(self.node_words()),
            program_words: core.program_words.min(self.program_words),
            data_words: core.data_words.min(self.data_words),
        }
    }
}

/// Where a core's memories lie in SDRAM, in beats. Node memory begins at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The data pins that each node has to itself: 1, 2 or 4.
    pub wires: u32,
    /// The beats of a row.
    pub row_beats: u32,
    /// The beats of a lane of program memory or a word of data memory.
    pub word_beats: u32,
    /// The first beat of program memory, aligned to its size.
    pub program: u32,
    /// The first beat of data memory, aligned to its size.
    pub data: u32,
}

/// Why a core cannot keep its memories in an SDRAM chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LayoutError {
    /// Each node needs a data pin.
    #[error("SDRAM with {pins} data pins cannot serve {nodes} nodes")]
    Nodes {
        /// The core's nodes.
        nodes: u32,
        /// The chip's data pins.
        pins: u32,
    },
    /// The memories are too large.
    #[error("the SDRAM has room for {most} words a node, not {words}")]
    Room {
        /// The words of each node.
        words: u32,
        /// Those that fit beside program and data memory.
        most: u32,
    },
}

impl Layout {
    /// Places the memories of `core` in `chip`.
    pub fn new(core: &ApeConfig, chip: Chip) -> Result<Self, LayoutError> {
        let (nodes, pins) = (core.mesh.nodes(), chip.data_bits);
        let wires = [4, 2, 1].into_iter().find(|wires| wires * nodes <= pins);
        let wires = wires.ok_or(LayoutError::Nodes { nodes, pins })?;
        let (row_beats, word_beats) = (ROW_BITS / wires, 32 / pins);

        let beats = |words: u32| words.next_power_of_two() * word_beats;
        let (program, data) = (beats(core.program_words * LANES as u32), beats(core.data_words));
        // The last line is moved whole, wherever node memory ends.
        let most = chip.beats().saturating_sub(program + data) / row_beats / 32 * 32;
        if core.node_words > most {
            return Err(LayoutError::Room { words: core.node_words, most });
        }
        // The larger goes on top, which aligns both.
        let (top, below) = (chip.beats() - program.max(data), chip.beats() - program - data);
        let (program, data) = if program >= data { (top, below) } else { (below, top) };
        Ok(Self { wires, row_beats, word_beats, program, data })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Mesh;

    fn layout(mesh: [u32; 3], node_words: u32, chip: Chip) -> Result<Layout, LayoutError> {
        let mesh = Mesh::new(mesh).unwrap();
        Layout::new(&ApeConfig { mesh, node_words, program_words: 32_768, data_words: 4096 }, chip)
    }

    #[test]
    fn both_boards_worked_by_hand() {
        assert_eq!(
            layout([2, 2, 4], 262_144, Chip::IS42S16160),
            Ok(Layout {
                wires: 1,
                row_beats: 40,
                word_beats: 2,
                program: 0xf8_0000,
                data: 0xf7_e000
            })
        );
        assert_eq!(
            layout([2, 2, 2], 131_072, Chip::M12L64322),
            Ok(Layout {
                wires: 4,
                row_beats: 10,
                word_beats: 1,
                program: 0x1c_0000,
                data: 0x1b_f000
            })
        );
    }

    #[test]
    fn what_does_not_fit_is_refused() {
        let refusal = |mesh, words, chip| layout(mesh, words, chip).unwrap_err().to_string();
        // 0x1b_f000 beats hold 183,091 rows, of which 183,072 are in whole lines.
        assert!(layout([2, 2, 2], 183_072, Chip::M12L64322).is_ok());
        assert_eq!(
            refusal([2, 2, 2], 183_073, Chip::M12L64322),
            "the SDRAM has room for 183072 words a node, not 183073"
        );
        assert_eq!(
            refusal([17, 1, 1], 16, Chip::IS42S16160),
            "SDRAM with 16 data pins cannot serve 17 nodes"
        );
    }
}
