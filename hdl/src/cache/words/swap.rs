//! Replaces one line of program or data memory, a piece at a time. It reaches them as the host does.

use rust_hdl::prelude::*;
use troop_spec::{
    Caches,
    cache::{Layout, PIECE},
    isa::LANES,
};

use super::directory::Found;
use crate::{
    cache::{
        Address,
        channel::{Beat, Piece},
    },
    parts::{ADDRESS_BITS, Parameter, Stage, bundle},
};

/// The width of a word's number within its line.
const OFFSET_BITS: usize = 8;
// `hdl_gen` takes no named constant in an expression.
const _: () = assert!(PIECE == 8);

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Idle,
    /// These three write back one piece.
    AwaitRoom,
    Read,
    Drain,
    Ask,
    AwaitLine,
}

bundle! {
    /// Waits for a word that has been named to be read.
    struct Named {
        named: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Swap {
    pub clock: Signal<In, Clock>,
    /// For one clock. The next two hold still until `done`.
    pub start: Signal<In, Bit>,
    pub program: Signal<In, Bit>,
    pub found: Found<In>,
    /// With the last `write`.
    pub done: Signal<Out, Bit>,
    /// The word to read or write.
    pub index: Signal<Out, Address>,
    pub write: Signal<Out, Bit>,
    pub value: Signal<Out, Bits<32>>,
    /// Five clocks after the first of two in which `index` names it.
    pub read: Signal<In, Bits<32>>,
    pub crowded: Signal<In, Bit>,
    pub piece: Piece<Out>,
    pub leaving: Beat<Out>,
    pub arriving: Beat<In>,
    /// 1 if a word takes two beats.
    halves: Parameter<1>,
    program_base: Parameter<ADDRESS_BITS>,
    program_last: Parameter<OFFSET_BITS>,
    data_base: Parameter<ADDRESS_BITS>,
    data_last: Parameter<OFFSET_BITS>,
    state: DFF<State>,
    last: DFF<Bits<OFFSET_BITS>>,
    offset: DFF<Bits<OFFSET_BITS>>,
    /// The offset of the next command.
    asked: DFF<Bits<OFFSET_BITS>>,
    second: DFF<Bit>,
    clocks: DFF<Bits<3>>,
    low_half: DFF<Bits<16>>,
    named: Stage<Named, 5>,
    beat: Stage<Beat>,
    high_half_due: DFF<Bit>,
    place: Signal<Local, Address>,
    command: Stage<Piece>,
}

impl Swap {
    pub fn new(caches: &Caches, layout: &Layout) -> Self {
        Self {
            halves: Parameter::new(layout.word_beats - 1),
            program_base: Parameter::new(layout.program),
            program_last: Parameter::new(caches.program_line * LANES as u32 - 1),
            data_base: Parameter::new(layout.data),
            data_last: Parameter::new(caches.data_line - 1),
            ..Self::default()
        }
    }
}

impl Logic for Swap {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, named, beat, high_half_due, command);
        dff_setup!(self, clock, state, last, offset, asked, second, clocks, low_half);
        self.named.d.named.next = false;
        self.command.d.valid.next = false;
        self.clocks.d.next = 0.into();
        match self.state.q.val() {
            State::Idle => {
                if self.start.val() {
                    self.state.d.next = State::Ask;
                    if self.found.dirty.val() {
                        self.state.d.next = State::AwaitRoom;
                    }
                }
            }
            State::AwaitRoom => {
                if !self.crowded.val() {
                    self.state.d.next = State::Read;
                }
            }
            State::Read => {
                self.named.d.named.next = !self.second.q.val();
                self.second.d.next = !self.second.q.val();
                if self.second.q.val() {
                    self.offset.d.next = (self.offset.q.val() + 1) & self.last.q.val();
                    if self.offset.q.val().get_bits::<3>(0) == 7 {
                        self.state.d.next = State::Drain;
                    }
                }
            }
            State::Drain => {
                self.clocks.d.next = self.clocks.q.val() + 1;
                if self.clocks.q.val() == 7 {
                    self.command.d.valid.next = true;
                    self.asked.d.next = self.offset.q.val();
                    self.state.d.next = State::AwaitRoom;
                    if self.offset.q.val() == 0 {
                        self.state.d.next = State::Ask;
                    }
                }
            }
            State::Ask => {
                if !self.crowded.val() {
                    self.command.d.valid.next = true;
                    self.asked.d.next = (self.asked.q.val() + 8) & self.last.q.val();
                    if (self.asked.q.val() | 7) == self.last.q.val() {
                        self.state.d.next = State::AwaitLine;
                    }
                }
            }
            State::AwaitLine => {}
        }

        self.command.d.write.next = self.state.q.val() == State::Drain;
        self.place.next = self.found.line.val();
        if self.state.q.val() == State::Drain {
            self.place.next = self.found.resident.val();
        }
        self.place.next = (self.place.val()
            | bit_cast::<ADDRESS_BITS, OFFSET_BITS>(self.asked.q.val()))
            << self.halves.val();
        if self.program.val() {
            self.last.d.next = self.program_last.val();
            self.command.d.address.next = self.place.val() | self.program_base.val();
        } else {
            self.last.d.next = self.data_last.val();
            self.command.d.address.next = self.place.val() | self.data_base.val();
        }
        Piece::join(&mut self.command.q, &mut self.piece);

        self.beat.d.valid.next = self.named.q.named.val() | self.high_half_due.q.val();
        self.high_half_due.d.next = self.named.q.named.val() & (self.halves.val() != 0);
        self.beat.d.data.next = self.read.val();
        if self.high_half_due.q.val() {
            self.beat.d.data.next = self.beat.q.data.val() >> 16;
        }
        Beat::join(&mut self.beat.q, &mut self.leaving);

        self.value.next = self.arriving.data.val();
        if self.halves.val() != 0 {
            self.value.next =
                (self.arriving.data.val() << 16) | bit_cast::<32, 16>(self.low_half.q.val());
        }
        self.write.next = false;
        self.done.next = false;
        if self.arriving.valid.val() {
            self.low_half.d.next = self.arriving.data.val().get_bits::<16>(0);
            if (self.halves.val() != 0) & !self.second.q.val() {
                self.second.d.next = true;
            } else {
                self.second.d.next = false;
                self.write.next = true;
                self.offset.d.next = (self.offset.q.val() + 1) & self.last.q.val();
                if self.offset.q.val() == self.last.q.val() {
                    self.done.next = true;
                    self.state.d.next = State::Idle;
                }
            }
        }
        self.index.next =
            self.found.line.val() | bit_cast::<ADDRESS_BITS, OFFSET_BITS>(self.offset.q.val());
    }
}
