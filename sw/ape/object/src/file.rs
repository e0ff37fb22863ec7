//! The `.zex` and `.iar` files: a magic number, three little-endian words (the version, the length of
//! the body and its CRC-32), and the body, which is a [`Program`] or a [`Module`] in `postcard`'s encoding.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::{Module, Program};

const VERSION: u32 = 1;
const HEADER: usize = 16;

/// A kind of file. It prints as its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A program that is ready to run.
    Zex,
    /// A relocatable module.
    Iar,
}

/// Why some bytes are no program, or no module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each field is explained by the message that holds it")]
pub enum FileError {
    #[error("this is not a {0} file; `troop build` makes one")]
    Foreign(Format),
    #[error("this {0} file has version {1}, and this troop reads {VERSION}; build it again")]
    Version(Format, u32),
    #[error(
        "this {format} file is cut off: it has {found} bytes and needs {needed}; build it again"
    )]
    CutOff { format: Format, found: usize, needed: usize },
    #[error("this {0} file is corrupt: {1}; build it again")]
    Corrupt(Format, &'static str),
}

impl Format {
    /// The format whose files start as `bytes` do.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        [Self::Zex, Self::Iar].into_iter().find(|format| bytes.starts_with(format.magic()))
    }

    fn magic(self) -> &'static [u8] {
        match self {
            Self::Zex => b"\x7fZEX",
            Self::Iar => b"\x7fIAR",
        }
    }

    fn encode(self, content: &impl Serialize) -> Vec<u8> {
        let body = postcard::to_stdvec(content).expect("every word of a program has an encoding");
        let header = [VERSION, body.len() as u32, crc32fast::hash(&body)].map(u32::to_le_bytes);
        [self.magic(), header.as_flattened(), &body].concat()
    }

    fn decode<T: de::DeserializeOwned>(
        self,
        bytes: &[u8],
        check: fn(&T) -> Result<(), &'static str>,
    ) -> Result<T, FileError> {
        if Self::of(bytes) != Some(self) && !self.magic().starts_with(bytes) {
            return Err(FileError::Foreign(self));
        }
        let cut_off = |needed| FileError::CutOff { format: self, found: bytes.len(), needed };
        let corrupt = |cause| FileError::Corrupt(self, cause);
        let (header, body) = bytes.split_at_checked(HEADER).ok_or(cut_off(HEADER))?;
        let [version, length, sum] = [1, 2, 3].map(|n| u32::from_le_bytes(header.as_chunks().0[n]));
        if version != VERSION {
            return Err(FileError::Version(self, version));
        }
        if body.len() < length as usize {
            return Err(cut_off(HEADER + length as usize));
        }
        if body.len() > length as usize || crc32fast::hash(body) != sum {
            return Err(corrupt("its checksum is wrong"));
        }
        let content =
            postcard::from_bytes(body).map_err(|_| corrupt("its tables make no sense"))?;
        check(&content).map_err(corrupt)?;
        Ok(content)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Zex { ".zex" } else { ".iar" })
    }
}

impl Program {
    /// Its `.zex` file.
    ///
    /// # Panics
    /// If one of its words has no encoding.
    pub fn to_bytes(&self) -> Vec<u8> {
        Format::Zex.encode(self)
    }

    /// Reads a `.zex` file, and [checks](Self::check) it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        Format::Zex.decode(bytes, Self::check)
    }
}

impl Module {
    /// Its `.iar` file.
    ///
    /// # Panics
    /// If one of its words has no encoding.
    pub fn to_bytes(&self) -> Vec<u8> {
        Format::Iar.encode(self)
    }

    /// Reads a `.iar` file, and [checks](Self::check) it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        Format::Iar.decode(bytes, Self::check)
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
            debugging: Default::default(),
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
            let error = FileError::CutOff { format: Format::Zex, found, needed };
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
        let error = FileError::Corrupt(
            Format::Zex,
            "a variable is empty, lies outside its memory or cannot be distributed",
        );
        assert_eq!(Program::from_bytes(&program.to_bytes()), Err(error));
    }
}
