//! SECDED for node memory: check bits that correct one wrong bit and detect two.

use rust_hdl::prelude::*;
use troop_spec::ecc::{CHECK_BITS, ROWS};

use crate::parts::{Stage, bundle};

/// The bits of a stored word: the data, and above it the check bits.
pub const STORED_BITS: usize = 32 + CHECK_BITS;

fn rows() -> [Constant<Bits<32>>; CHECK_BITS] {
    ROWS.map(|row| Constant::new(row.to_bits()))
}

/// Adds the check bits to a word, at once.
#[derive(LogicBlock)]
pub struct Encoder {
    pub data: Signal<In, Bits<32>>,
    pub stored: Signal<Out, Bits<STORED_BITS>>,
    rows: [Constant<Bits<32>>; CHECK_BITS],
    row: Signal<Local, Bits<32>>,
    check: Signal<Local, Bits<CHECK_BITS>>,
}

impl Default for Encoder {
    fn default() -> Self {
        let (data, stored, row, check) = Default::default();
        Self { data, stored, rows: rows(), row, check }
    }
}

impl Logic for Encoder {
    #[hdl_gen]
    fn update(&mut self) {
        self.check.next = 0.into();
        for i in 0..CHECK_BITS {
            self.row.next = self.data.val() & self.rows[i].val();
            if self.row.val().xor() {
                self.check.next = self.check.val() | (bits::<CHECK_BITS>(1) << i.to_bits::<3>());
            }
        }
        self.stored.next = (bit_cast::<STORED_BITS, CHECK_BITS>(self.check.val()) << 32)
            | bit_cast::<STORED_BITS, 32>(self.data.val());
    }
}

bundle! {
    /// A word beside the check bits that disagree with it.
    struct Examined {
        data: Bits<32>,
        syndrome: Bits<CHECK_BITS>,
    }
}

bundle! {
    /// A word as well as it can be known.
    pub struct Checked {
        data: Bits<32>,
        /// One bit was wrong, and has been put right.
        corrected: Bit,
        /// Two bits were wrong.
        lost: Bit,
    }
}

/// Corrects a stored word, in two clocks.
#[derive(LogicBlock)]
pub struct Corrector {
    pub clock: Signal<In, Clock>,
    pub stored: Signal<In, Bits<STORED_BITS>>,
    pub checked: Checked<Out>,
    rows: [Constant<Bits<32>>; CHECK_BITS],
    again: Encoder,
    examined: Stage<Examined>,
    /// The data bits that no agreeing check bit vouches for.
    suspects: Signal<Local, Bits<32>>,
    stage: Stage<Checked>,
}

impl Default for Corrector {
    fn default() -> Self {
        let (clock, stored, checked, again, examined, suspects, stage) = Default::default();
        Self { clock, stored, checked, rows: rows(), again, examined, suspects, stage }
    }
}

impl Logic for Corrector {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, examined, stage);
        self.again.data.next = self.stored.val().get_bits::<32>(0);
        self.examined.d.data.next = self.stored.val().get_bits::<32>(0);
        self.examined.d.syndrome.next = self.again.stored.val().get_bits::<CHECK_BITS>(32)
            ^ self.stored.val().get_bits::<CHECK_BITS>(32);

        self.suspects.next = !bits::<32>(0);
        for i in 0..CHECK_BITS {
            if !self.examined.q.syndrome.val().get_bit(i) {
                self.suspects.next = self.suspects.val() & !self.rows[i].val();
            }
        }
        self.stage.d.data.next = self.examined.q.data.val() ^ self.suspects.val();
        self.stage.d.corrected.next = self.examined.q.syndrome.val().xor();
        self.stage.d.lost.next =
            (self.examined.q.syndrome.val() != 0) & !self.examined.q.syndrome.val().xor();
        Checked::join(&mut self.stage.q, &mut self.checked);
    }
}
