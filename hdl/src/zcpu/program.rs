//! Program memory and the instruction register.

use rust_hdl::prelude::*;
use troop_spec::isa::{LANE_BITS, LANES};

use super::{Orders, PC_BITS};
use crate::parts::{ADDRESS_BITS, Ram, Stage, bundle};

/// The bits of a program word.
pub const WORD_BITS: usize = LANES * LANE_BITS;
const LANE_INDEX: usize = clog2(LANES);

bundle! {
    /// Waits for its word to reach the instruction register.
    struct Named {
        lane: Bits<LANE_INDEX>,
    }
}

#[derive(LogicBlock, Default)]
pub struct Program {
    pub clock: Signal<In, Clock>,
    pub orders: Orders<In>,
    pub second: Signal<In, Bit>,
    /// Taken in one word's clock 0: the word to hold during the next.
    pub fetch: Signal<In, Bits<PC_BITS>>,
    pub word: Signal<Out, Bits<WORD_BITS>>,
    /// The lane that the host names, out of the instruction register: four clocks after the first
    /// of two in which it is named.
    pub lane: Signal<Out, Bits<LANE_BITS>>,
    /// The word that is being read, for the Z-CPU or for the host.
    pub read: Signal<Out, Bits<ADDRESS_BITS>>,
    /// Lowest first.
    lanes: Vec<Ram<Bits<LANE_BITS>>>,
    host_word: Signal<Local, Bits<ADDRESS_BITS>>,
    host_lane: Signal<Local, Bits<LANE_INDEX>>,
    wanted: Signal<Local, Bits<ADDRESS_BITS>>,
    piece: Signal<Local, Bits<LANE_BITS>>,
    gathered: Signal<Local, Bits<WORD_BITS>>,
    named: Stage<Named, 2>,
    instruction: DFF<Bits<WORD_BITS>>,
    shown: DFF<Bits<LANE_BITS>>,
}

impl Program {
    pub fn new(words: u32) -> Self {
        Self { lanes: (0..LANES).map(|_| Ram::new(words as usize)).collect(), ..Self::default() }
    }
}

impl Logic for Program {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, instruction, shown);
        clock!(self, clock, named);
        self.host_word.next = self.orders.index.val() >> 3;
        self.host_lane.next = self.orders.index.val().get_bits::<LANE_INDEX>(0);
        self.wanted.next = bit_cast::<ADDRESS_BITS, PC_BITS>(self.fetch.val());
        if self.orders.read_lane.val() {
            self.wanted.next = self.host_word.val();
        }

        self.read.next = self.wanted.val();
        self.named.d.lane.next = self.host_lane.val();

        self.gathered.next = 0.into();
        self.piece.next = 0.into();
        for i in 0..LANES {
            self.lanes[i].clock.next = self.clock.val();
            self.lanes[i].write.next =
                self.orders.write_lane.val() & (self.host_lane.val().index() == i);
            self.lanes[i].write_address.next = self.host_word.val();
            self.lanes[i].write_data.next = self.orders.value.val().get_bits::<LANE_BITS>(0);
            self.lanes[i].read_address.next = self.wanted.val();
            self.piece.next = self.lanes[i].read_data.val();
            self.gathered.next = self.gathered.val()
                | (bit_cast::<WORD_BITS, LANE_BITS>(self.piece.val()) << (18 * i).to_bits::<8>());
            if self.named.q.lane.val().index() == i {
                self.shown.d.next = self.instruction.q.val().get_bits::<LANE_BITS>(18 * i);
            }
        }
        if self.second.val() {
            self.instruction.d.next = self.gathered.val();
        }
        self.word.next = self.instruction.q.val();
        self.lane.next = self.shown.q.val();
    }
}

// `hdl_gen` takes no named constant in an expression.
const _: () = assert!(LANE_BITS == 18 && LANE_INDEX == 3);
