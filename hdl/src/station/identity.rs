//! The identity block. It answers in one clock, and also for every address that leads nowhere.

use rust_hdl::prelude::*;
use troop_spec::{StationConfig, map::identity::*};

use crate::{
    parts::{Parameter, constants},
    wishbone::{Responder, Span},
};

const NUMBER_BITS: usize = clog2(BLOCK.registers.len());
const LETTER_BITS: usize = clog2(IDENTIFIER.words as usize);

constants! {
    /// The scratch register.
    struct Scratch {
        number: Bits<NUMBER_BITS> = BLOCK.number(SCRATCH),
        first: Bits<32> = SCRATCH_VALUE,
    }
}

#[derive(LogicBlock, Default)]
pub struct Identity {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub wb: Responder,
    scratch: Scratch,
    values: Vec<Parameter<32>>,
    letters: Vec<Parameter<7>>,
    registers: Span,
    identifier: Span,
    number: Signal<Local, Bits<NUMBER_BITS>>,
    letter: Signal<Local, Bits<7>>,
    value: Signal<Local, Bits<32>>,
    /// How the scratch register differs from its value at power-up.
    change: DFF<Bits<32>>,
    /// The request, which stands until it is done, is a write to the scratch register.
    writing: DFF<Bit>,
    word: DFF<Bits<32>>,
    done: DFF<Bit>,
}

impl Identity {
    pub fn new(config: &StationConfig) -> Self {
        Self {
            values: values(config).map(Parameter::new).into(),
            letters: identifier(config).bytes().map(Parameter::new).collect(),
            registers: Span::new(BLOCK.base, BLOCK.registers.len() as u32),
            identifier: Span::new(IDENTIFIER.base, IDENTIFIER.words),
            ..Self::default()
        }
    }
}

impl Logic for Identity {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, change, writing, word, done);
        self.registers.address.next = self.wb.adr.val();
        self.identifier.address.next = self.wb.adr.val();
        self.number.next = self.wb.adr.val().get_bits::<NUMBER_BITS>(0);
        self.value.next = 0.into();
        for i in 0..self.values.len() {
            if self.number.val().index() == i {
                self.value.next = self.values[i].val();
            }
        }
        self.letter.next = 0.into();
        for i in 0..self.letters.len() {
            if self.wb.adr.val().get_bits::<LETTER_BITS>(0).index() == i {
                self.letter.next = self.letters[i].val();
            }
        }

        self.done.d.next = self.wb.cyc.val() & self.wb.stb.val() & !self.done.q.val();
        self.word.d.next = 0.into();
        self.writing.d.next = false;
        if self.identifier.hit.val() {
            self.word.d.next = bit_cast::<32, 7>(self.letter.val());
        } else if self.registers.hit.val() {
            self.word.d.next = self.value.val();
            if self.number.val() == self.scratch.number.val() {
                self.word.d.next = self.scratch.first.val() ^ self.change.q.val();
                self.writing.d.next = self.wb.we.val();
            }
        }
        if self.done.q.val() & self.writing.q.val() {
            self.change.d.next = self.scratch.first.val() ^ self.wb.dat_w.val();
        }
        if self.reset.val() {
            self.change.d.next = 0.into();
        }
        self.wb.dat_r.next = self.word.q.val();
        self.wb.ack.next = self.done.q.val();
    }
}
