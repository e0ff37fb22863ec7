//! The MAD's 48-bit word: one operation beside one transfer.

use std::fmt;

use super::{Flags, MadOp, Relation};
use crate::field::{codes, fields};

/// One of a MAD's 128 registers. Writes to the two constants are dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MadReg(pub u8);

impl MadReg {
    /// How many there are.
    pub const COUNT: usize = 128;
    /// Always +0.0.
    pub const ZERO: Self = Self(0);
    /// Always 1.0.
    pub const ONE: Self = Self(1);

    /// Whether it is one of the two constants.
    #[inline]
    pub const fn is_constant(self) -> bool {
        self.0 <= Self::ONE.0
    }
}

impl fmt::Display for MadReg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "f{}", self.0)
    }
}

codes! {
    /// What moves in or out of register R, at the word's address plus this MAD word's offset.
    Transfer {
        /// R = the address itself, on every node: how integers and constants reach the nodes. With
        /// R = `f0`, no transfer.
        Send "send" = 0,
        /// R = the word at the address, on every node.
        Load "load" = 1,
        /// Each enabled node writes its R to the address.
        Store "store" = 2,
        /// Every node writes its R to the address.
        StoreAll "store_all" = 3,
    }
}

impl Transfer {
    /// Whether it reads R; the others write it.
    #[inline]
    pub const fn stores(self) -> bool {
        matches!(self, Self::Store | Self::StoreAll)
    }
}

fields! {
    /// The fields of a MAD word.
    mad_fields {
        /// The operation.
        OP "op" = 0..5;
        /// The register of the result, or the flags to raise.
        D "d" = 5..12;
        /// The register of the first factor.
        A "a" = 12..19;
        /// The register of the second factor.
        B "b" = 19..26;
        /// The register of the addend, or a relation.
        C "c" = 26..33;
        /// The kind of transfer.
        TRANSFER "transfer" = 33..35;
        /// The register that the transfer reads or writes.
        R "r" = 35..42;
        /// Added to the word's address for this transfer.
        OFFSET "offset" = 42..48;
    }
}

/// What every MAD does in one clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MadWord {
    /// The operation.
    pub op: MadOp,
    /// Its result; for `raise`, the bits of [`Flags`].
    pub d: MadReg,
    /// Its first operand.
    pub a: MadReg,
    /// Its second operand.
    pub b: MadReg,
    /// Its third operand; where the operation compares, the bits of a [`Relation`].
    pub c: MadReg,
    /// The transfer.
    pub transfer: Transfer,
    /// The transfer's register.
    pub r: MadReg,
    /// Added to the word's address; at most [`MadWord::MAX_OFFSET`].
    pub offset: u8,
}

impl MadWord {
    /// The bits of an encoded MAD word.
    pub const BITS: u32 = 48;
    /// The largest offset.
    pub const MAX_OFFSET: u8 = (1 << mad_fields::OFFSET.width) - 1;
    /// Does nothing, and is encoded as zero.
    pub const NOP: Self = Self {
        op: MadOp::MulAdd,
        d: MadReg::ZERO,
        a: MadReg::ZERO,
        b: MadReg::ZERO,
        c: MadReg::ZERO,
        transfer: Transfer::Send,
        r: MadReg::ZERO,
        offset: 0,
    };

    /// Whether it has a transfer, and so needs the word's address.
    #[inline]
    pub const fn transfers(&self) -> bool {
        !matches!((self.transfer, self.r), (Transfer::Send, MadReg::ZERO))
    }

    /// The relation in the C field.
    #[inline]
    pub const fn relation(&self) -> Relation {
        Relation(self.c.0 & Relation::ALWAYS.0)
    }

    /// The flags in the D field.
    #[inline]
    pub const fn flags(&self) -> Flags {
        Flags(self.d.0 & Flags::ALL.0)
    }

    /// The floating-point operations that it counts for on one node. Multiplying by `f0` or `f1`
    /// and adding `f0` count for nothing.
    pub const fn flops(&self) -> u32 {
        let multiplies = !self.a.is_constant() && !self.b.is_constant();
        let adds = self.a.0 != 0 && self.b.0 != 0 && self.c.0 != 0;
        if self.op.is_normal() { multiplies as u32 + adds as u32 } else { 0 }
    }

    /// Its bits; `None` if a register or the offset is too large for its field.
    pub fn encode(&self) -> Option<u64> {
        use mad_fields::*;
        let parts = [
            (OP, self.op as u8),
            (D, self.d.0),
            (A, self.a.0),
            (B, self.b.0),
            (C, self.c.0),
            (TRANSFER, self.transfer as u8),
            (R, self.r.0),
            (OFFSET, self.offset),
        ];
        let placed = parts.into_iter().map(|(field, value)| {
            (value >> field.width == 0).then_some(field.insert(value.into()))
        });
        placed.sum()
    }

    /// The MAD word with these bits; `None` if its operation is not defined.
    pub fn decode(bits: u64) -> Option<Self> {
        use mad_fields::*;
        let register = |field: crate::Field| MadReg(field.extract(bits) as u8);
        Some(Self {
            op: MadOp::from_code(OP.extract(bits))?,
            d: register(D),
            a: register(A),
            b: register(B),
            c: register(C),
            transfer: Transfer::from_code(TRANSFER.extract(bits))?,
            r: register(R),
            offset: OFFSET.extract(bits) as u8,
        })
    }
}
