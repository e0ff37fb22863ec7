//! The MAD: one operation and one transfer every clock.
//!
//! All the nodes of a mesh do the same thing at the same time, so a MAD comes in two parts. One
//! [`Decoder`] turns MAD words into the addresses and [`Steering`] signals that each stage needs, on
//! the clock that it needs them. Each node has only a [`Datapath`].
//!
//! A word's clock 0 is the first in which the decoder holds it:
//!
//! ```text
//!  clock       0      1      2      3        4           5 … 7      8      9 … 11   12
//!  operation   bank   address read  operands ── multiply-add, or bitwise ─────────  write
//!  condition                        compare  push, pop
//!  store       bank          address read    store_data
//!  load                                                             load_data, write
//! ```

mod bitwise;
mod conditions;
mod datapath;
mod decoder;
mod flags;
mod fma;
mod lookup;
mod registers;
mod word;

use rust_hdl::prelude::*;
use troop_spec::isa::{MadWord, mad_fields, raised};

pub use self::fma::Fma;
pub(crate) use self::{
    datapath::Datapath,
    decoder::{Commands, Decoder, Steering},
    registers::Addresses,
    word::{OFFSET_BITS, Tap, WordLayout},
};

/// A set of exception flags.
pub type FlagBits = Bits<FLAG_BITS>;
/// An encoded MAD word.
pub type WordBits = Bits<{ MadWord::BITS as usize }>;

/// How many exception flags there are.
pub(crate) const FLAG_BITS: usize = raised::ALL.len();
/// The bits of a register's number.
pub(crate) const REGISTER_BITS: usize = mad_fields::D.width as usize;

/// One MAD on its own. The clocks below count from the one after `word` is taken.
#[derive(LogicBlock, Default)]
pub struct Mad {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// Clears the flags and empties the condition stack, two clocks later.
    pub reset: Signal<In, Bit>,
    /// The next MAD word; zero does nothing.
    pub word: Signal<In, WordBits>,
    /// Register R, in clock 4.
    pub store_data: Signal<Out, Bits<32>>,
    /// No `where` before the word that is in clock 4 disables this MAD.
    pub enabled: Signal<Out, Bit>,
    /// What a load or a send puts in register R, in clock 8.
    pub load_data: Signal<In, Bits<32>>,
    /// It was enabled at the last `test`, and the relation held; from clock 5.
    pub vote_high: Signal<Out, Bit>,
    /// It was enabled at the last `test`, and the relation did not hold; from clock 5.
    pub vote_low: Signal<Out, Bit>,
    /// The sticky exception flags; from clock 13.
    pub flags: Signal<Out, FlagBits>,
    decoder: Decoder,
    datapath: Datapath,
}

impl Logic for Mad {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, decoder, datapath);
        self.decoder.word.next = self.word.val();
        self.decoder.commands.reset.next = self.reset.val();
        self.decoder.commands.clear_flags.next = self.reset.val();
        self.decoder.commands.trap_flags.next = 0.into();
        Addresses::join(&mut self.decoder.addresses, &mut self.datapath.addresses);
        Steering::join(&mut self.decoder.steering, &mut self.datapath.steering);
        self.datapath.load_data.next = self.load_data.val();
        self.store_data.next = self.datapath.store_data.val();
        self.enabled.next = self.datapath.enabled.val();
        self.vote_high.next = self.datapath.vote_high.val();
        self.vote_low.next = self.datapath.vote_low.val();
        self.flags.next = self.datapath.flags.val();
    }
}
