//! The `.zex` file: a magic number, three little-endian words (the version, the length of the body
//! and its CRC-32), and the body, which is the [`Program`] in `postcard`'s encoding.

use crc::{CRC_32_ISO_HDLC, Crc};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use troop_spec::ApeConfig;

use crate::{Array, Item, Program, Service};

const MAGIC: &[u8; 4] = b"\x7fZEX";
const VERSION: u32 = 1;
const HEADER: usize = 16;
const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// Why some bytes are no program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    /// They are some other kind of file.
    #[error("this is not a .zex file; `troop build` makes one")]
    Foreign,
    /// They are in another version of the format.
    #[error("this .zex file has version {0}, and this troop reads {VERSION}; build it again")]
    Version(u32),
    /// Their end is missing.
    #[error("this .zex file is cut off: it has {found} bytes and needs {needed}; build it again")]
    CutOff {
        /// The bytes that are there.
        found: usize,
        /// The bytes that should be.
        needed: usize,
    },
    /// They have been changed.
    #[error("this .zex file is corrupt: {0}; build it again")]
    Corrupt(&'static str),
}

impl Program {
    /// Whether `bytes` start as a `.zex` file does.
    pub fn is_zex(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    /// Its `.zex` file.
    ///
    /// # Panics
    /// If one of its words has no encoding.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).expect("every word of a program has an encoding");
        let header = [VERSION, body.len() as u32, CRC.checksum(&body)].map(u32::to_le_bytes);
        [MAGIC, header.as_flattened(), &body].concat()
    }

    /// Reads a `.zex` file, and checks that all it names lies within the memory that it asks for.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        if !Self::is_zex(bytes) && !MAGIC.starts_with(bytes) {
            return Err(FileError::Foreign);
        }
        let cut_off = |needed| FileError::CutOff { found: bytes.len(), needed };
        let (header, body) = bytes.split_at_checked(HEADER).ok_or(cut_off(HEADER))?;
        let [version, length, sum] = [1, 2, 3].map(|n| u32::from_le_bytes(header.as_chunks().0[n]));
        if version != VERSION {
            return Err(FileError::Version(version));
        }
        if body.len() < length as usize {
            return Err(cut_off(HEADER + length as usize));
        }
        if body.len() > length as usize || CRC.checksum(body) != sum {
            return Err(FileError::Corrupt("its checksum is wrong"));
        }
        let program = postcard::from_bytes(body).ok().filter(Self::is_consistent);
        program.ok_or(FileError::Corrupt("its tables make no sense"))
    }

    fn is_consistent(&self) -> bool {
        let within = |address: u32, words: u32, size: u32| address.saturating_add(words) <= size;
        let (node_words, data_words) = (self.sizes.node_words, self.sizes.data_words);
        let fits = |array: &Array| {
            let size = if array.element.on_nodes() { node_words } else { data_words };
            array.words() > 0 && within(array.address, array.words(), size)
        };
        let mut items = self.services.iter().flat_map(|service| match service {
            Service::Write(items) => items.as_slice(),
            _ => &[],
        });
        let locations = self.origins.iter().flat_map(|of| [of.control, of.transfer, of.arithmetic]);
        node_words <= ApeConfig::MAX_NODE_WORDS
            && data_words <= ApeConfig::MAX_DATA_WORDS
            && (1..=ApeConfig::MAX_PROGRAM_WORDS as usize).contains(&self.words.len())
            && self.origins.len() == self.words.len()
            && locations.flatten().all(|at| (at.file as usize) < self.files.len())
            && self.node_data.iter().all(|it| within(it.address, it.words.len() as u32, node_words))
            && self.presets.iter().all(|&(address, _)| address < node_words)
            && self.symbols.iter().all(|symbol| fits(&symbol.array))
            && self.symbols.iter().all(|it| !it.distributed || it.array.shape.len() >= 3)
            && items.all(|item| !matches!(item, Item::Value(array) if !fits(array)))
    }
}

pub(crate) mod mesh {
    use troop_spec::Mesh;

    use super::*;

    pub fn serialize<S: Serializer>(mesh: &Mesh, to: S) -> Result<S::Ok, S::Error> {
        mesh.extents().serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Mesh, D::Error> {
        Mesh::new(Deserialize::deserialize(from)?).map_err(de::Error::custom)
    }
}

pub(crate) mod words {
    use troop_spec::isa::{LANES, Word};

    use super::*;

    pub fn serialize<S: Serializer>(words: &[Word], to: S) -> Result<S::Ok, S::Error> {
        let lanes: Result<Vec<_>, _> = words.iter().map(Word::encode).collect();
        lanes.map_err(ser::Error::custom)?.serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Word>, D::Error> {
        let lanes = Vec::<[u32; LANES]>::deserialize(from)?;
        let words: Option<_> = lanes.into_iter().map(Word::decode).collect();
        words.ok_or_else(|| de::Error::custom("an undefined instruction"))
    }
}

#[cfg(test)]
mod tests {
    use troop_spec::{
        Mesh,
        isa::{Operand, Word, ZInstruction, ZOp, ZReg},
    };

    use super::*;
    use crate::*;

    fn program() -> Program {
        let z = ZInstruction::new(ZOp::Trap, ZReg::ZERO, ZReg::ZERO, Operand::Immediate(0));
        let array = Array { element: Element::Complex, shape: vec![2, 3], address: 0 };
        Program {
            mesh: Mesh::new([3, 2, 1]).unwrap(),
            words: vec![Word { z, ..Word::NOP }],
            sizes: Sizes { node_words: 14, data_words: 0 },
            node_data: vec![Segment { address: 12, words: vec![0x4000_0000] }],
            presets: vec![(13, Preset::Id)],
            symbols: vec![Symbol { name: "m".into(), array, distributed: false }],
            services: vec![Service::Exit],
            checks: Default::default(),
            files: vec!["m.tao".into()],
            origins: vec![Origin::default()],
        }
    }

    #[test]
    fn a_program_comes_back() {
        assert_eq!(Program::from_bytes(&program().to_bytes()), Ok(program()));
    }

    #[test]
    fn every_cut_and_every_flipped_bit_is_refused() {
        let bytes = program().to_bytes();
        for found in 0..bytes.len() {
            let needed = if found < HEADER { HEADER } else { bytes.len() };
            let error = FileError::CutOff { found, needed };
            assert_eq!(Program::from_bytes(&bytes[..found]), Err(error));
        }
        for bit in 0..bytes.len() * 8 {
            let mut damaged = bytes.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(Program::from_bytes(&damaged).is_err(), "bit {bit}");
        }
    }

    #[test]
    fn a_later_version_is_named() {
        let mut bytes = program().to_bytes();
        bytes[4] = 2;
        assert_eq!(
            Program::from_bytes(&bytes).unwrap_err().to_string(),
            "this .zex file has version 2, and this troop reads 1; build it again"
        );
    }

    #[test]
    fn a_symbol_outside_memory_is_refused() {
        let mut program = program();
        program.symbols[0].array.address = 3;
        let error = FileError::Corrupt("its tables make no sense");
        assert_eq!(Program::from_bytes(&program.to_bytes()), Err(error));
    }
}
