//! A node's part in moving a row between its memory and SDRAM. Its word travels a few bits at a time,
//! lowest first, on data pins that the node has to itself.

use rust_hdl::prelude::*;
use troop_spec::cache::ROW_BITS;

use crate::parts::{Parameter, Relay, bundle};

/// The most pins that a node has.
pub const WIRE_BITS: usize = 4;
/// The width of a word on its way.
pub const WORD_BITS: usize = ROW_BITS as usize;

bundle! {
    /// What the node cache tells the nodes. They relay it, so each signal comes a clock early.
    pub struct RowTraffic {
        /// A beat has come from SDRAM.
        shift: Bit,
        beat: Bits<32>,
        /// Clock 4 of a transfer: the word that has come takes the place of the one read.
        fill: Bit,
        /// Clock 4 of a transfer: the word read begins to leave on the next clock.
        spill: Bit,
    }
}

bundle! {
    /// One node's share of it.
    pub struct RowLines {
        shift: Bit,
        wires: Bits<WIRE_BITS>,
        fill: Bit,
        spill: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct RowPort {
    pub clock: Signal<In, Clock>,
    pub lines: RowLines<In>,
    /// In clock 4: the word that memory has read.
    pub read: Signal<In, Bits<WORD_BITS>>,
    /// In clock 4: that word, or the one from SDRAM with its top bit set, which has it written.
    pub word: Signal<Out, Bits<WORD_BITS>>,
    pub leaving: Signal<Out, Bits<WIRE_BITS>>,
    wires: Parameter<6>,
    top: Parameter<6>,
    mask: Parameter<WIRE_BITS>,
    relay: Relay<RowLines>,
    incoming: DFF<Bits<WORD_BITS>>,
    outgoing: DFF<Bits<WORD_BITS>>,
}

impl RowPort {
    pub fn new(wires: u32) -> Self {
        Self {
            wires: Parameter::new(wires),
            top: Parameter::new(ROW_BITS - wires),
            mask: Parameter::new((1_u32 << wires) - 1),
            ..Self::default()
        }
    }
}

impl Logic for RowPort {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, relay);
        dff_setup!(self, clock, incoming, outgoing);
        RowLines::join(&mut self.lines, &mut self.relay.d);
        if self.relay.q.shift.val() {
            self.incoming.d.next = (self.incoming.q.val() >> self.wires.val())
                | (bit_cast::<WORD_BITS, WIRE_BITS>(self.relay.q.wires.val()) << self.top.val());
        }
        self.word.next = self.read.val();
        if self.relay.q.fill.val() {
            self.word.next = self.incoming.q.val() | (bits::<WORD_BITS>(1) << 39);
        }

        self.outgoing.d.next = self.outgoing.q.val() >> self.wires.val();
        if self.relay.q.spill.val() {
            self.outgoing.d.next = self.read.val();
        }
        self.leaving.next = self.outgoing.q.val().get_bits::<WIRE_BITS>(0) & self.mask.val();
    }
}
