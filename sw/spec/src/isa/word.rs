//! The 144-bit program word: 48 bits for the Z-CPU, then two MAD words.
//!
//! Block RAMs are 18 bits wide, so this takes no more of them than the original 128 bits would.

use super::{Address, MadWord, Operand, ZInstruction, ZOp, ZReg, z_fields::*};

/// The pieces in which the host reads and writes a word, lowest first.
pub const LANES: usize = 8;
/// The bits of each piece.
pub const LANE_BITS: usize = 18;

/// What the whole machine does in two MAD clocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    /// The Z-CPU's instruction.
    pub z: ZInstruction,
    /// The address of the transfers; not encoded if there are none.
    pub address: Address,
    /// The MAD words of the first and the second clock.
    pub mad: [MadWord; 2],
}

/// Why a [`Word`] has no encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EncodeError {
    /// A value does not fit its field.
    #[error("a register, offset, displacement or target does not fit its field")]
    Range,
    /// A long immediate stands beside a transfer or in a branch.
    #[error("an immediate beside a transfer or in a branch must be from -512 to 511")]
    LongImmediate,
    /// A conditional branch stands beside a transfer.
    #[error("a conditional branch cannot share a word with a transfer")]
    BranchBesideTransfer,
}

impl Word {
    /// Does nothing, and is encoded as zero.
    pub const NOP: Self = Self {
        z: ZInstruction::NOP,
        address: Address { base: ZReg::ZERO, index: ZReg::ZERO, displacement: 0 },
        mad: [MadWord::NOP; 2],
    };

    /// Whether either MAD word has a transfer.
    pub const fn transfers(&self) -> bool {
        self.mad[0].transfers() || self.mad[1].transfers()
    }

    /// The word as the host writes it.
    pub fn encode(&self) -> Result<[u32; LANES], EncodeError> {
        let mad = |slot: usize| self.mad[slot].encode().ok_or(EncodeError::Range);
        Ok(regroup([self.encode_z()?, mad(0)?, mad(1)?]).map(|lane| lane as u32))
    }

    /// The word in these lanes; `None` if it holds an undefined operation or has no encoding.
    pub fn decode(lanes: [u32; LANES]) -> Option<Self> {
        let [bits, first, second] = regroup(lanes.map(u64::from));
        let mut word =
            Self { mad: [MadWord::decode(first)?, MadWord::decode(second)?], ..Self::NOP };
        let register = |field: crate::Field| ZReg(field.extract(bits) as u8);
        let op = ZOp::from_code(OP.extract(bits))?;
        let immediate = if op.is_branch() || word.transfers() { SHORT } else { LONG };
        let x = match IMMEDIATE.extract(bits) {
            0 => Operand::Register(register(X)),
            _ => Operand::Immediate(immediate.extract_signed(bits)),
        };
        word.z = ZInstruction::new(op, register(D), register(A), x);
        match (op.is_branch(), word.transfers()) {
            (true, true) => return None,
            (true, false) => word.z.target = TARGET.extract(bits),
            (false, true) => {
                let displacement = DISPLACEMENT.extract_signed(bits) * Address::GRAIN;
                word.address =
                    Address { base: register(BASE), index: register(INDEX), displacement };
            }
            (false, false) => {}
        }
        Some(word)
    }

    fn encode_z(&self) -> Result<u64, EncodeError> {
        let unsigned = |field: crate::Field, value: u32| {
            (value >> field.width == 0).then_some(field.insert(value)).ok_or(EncodeError::Range)
        };
        let register = |field, register: ZReg| unsigned(field, register.0.into());
        let Self { z, address, .. } = self;
        let top = match (z.op.is_branch(), self.transfers()) {
            (true, true) => return Err(EncodeError::BranchBesideTransfer),
            (true, false) => Some(unsigned(TARGET, z.target)?),
            (false, true) => match Address::split(address.displacement) {
                Some((displacement, 0)) => Some(
                    register(BASE, address.base)?
                        | register(INDEX, address.index)?
                        | DISPLACEMENT.insert((displacement / Address::GRAIN) as u32),
                ),
                _ => return Err(EncodeError::Range),
            },
            (false, false) => None,
        };
        let x = match (z.x, top) {
            (Operand::Register(x), _) => register(X, x)?,
            (x, Some(_)) if !x.is_short() => return Err(EncodeError::LongImmediate),
            (Operand::Immediate(x), Some(_)) => IMMEDIATE.insert(1) | SHORT.insert(x as u32),
            (Operand::Immediate(x), None) => IMMEDIATE.insert(1) | LONG.insert(x as u32),
        };
        Ok(OP.insert(z.op.code()) | register(D, z.d)? | register(A, z.a)? | x | top.unwrap_or(0))
    }
}

/// Cuts a word's bits, given as `FROM` equal pieces, into `TO` equal pieces.
fn regroup<const FROM: usize, const TO: usize>(pieces: [u64; FROM]) -> [u64; TO] {
    let (from, to) = (LANES * LANE_BITS / FROM, LANES * LANE_BITS / TO);
    // Six bits divide both a lane and a MAD word.
    let mut regrouped = [0; TO];
    for bit in (0..LANES * LANE_BITS).step_by(6) {
        regrouped[bit / to] |= (pieces[bit / from] >> (bit % from) & 0x3f) << (bit % to);
    }
    regrouped
}

#[cfg(test)]
mod tests {
    use super::{super::*, *};

    const LOAD: MadWord =
        MadWord { transfer: Transfer::Load, r: MadReg(127), offset: 63, ..MadWord::NOP };

    fn add(x: i32) -> ZInstruction {
        ZInstruction::new(ZOp::Add, ZReg(3), ZReg(31), Operand::Immediate(x))
    }

    #[test]
    fn a_word_worked_by_hand() {
        let word = Word { z: add(-1), ..Word::NOP };
        // 0xffff_ffff_f8e0: immediate −1, A = 31, D = 3, the immediate bit, code 0.
        assert_eq!(word.encode(), Ok([0x3_f8e0, 0x3_ffff, 0xfff, 0, 0, 0, 0, 0]));
        assert_eq!(Word::NOP.encode(), Ok([0; LANES]));
    }

    #[test]
    fn every_form_comes_back() {
        let address = Address { base: ZReg(7), index: ZReg(30), displacement: -65536 };
        let branch = ZInstruction { op: ZOp::IfLess, target: 99_999, ..add(511) };
        for word in [
            Word { z: add(i32::MIN), ..Word::NOP },
            Word { z: add(-512), address, mad: [MadWord::NOP, LOAD] },
            Word { z: branch, ..Word::NOP },
        ] {
            assert_eq!(Word::decode(word.encode().unwrap()), Some(word));
        }
    }

    #[test]
    fn what_does_not_fit_is_refused() {
        let beside_load = |z| Word { z, mad: [LOAD; 2], ..Word::NOP };
        assert_eq!(beside_load(add(512)).encode(), Err(EncodeError::LongImmediate));
        let branch = ZInstruction { op: ZOp::IfAny, ..add(0) };
        assert_eq!(beside_load(branch).encode(), Err(EncodeError::BranchBesideTransfer));
        for displacement in [1, 65536] {
            let address = Address { displacement, ..Address::default() };
            assert_eq!(Word { address, ..beside_load(add(0)) }.encode(), Err(EncodeError::Range));
        }
    }
}
