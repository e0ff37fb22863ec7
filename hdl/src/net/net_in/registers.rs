//! Net-in as the host sees it.

use rust_hdl::prelude::*;
use troop_spec::{map::net::net_in::*, net::Function};

use super::{
    mailbox::{Commands, Dialogue, MoveCode},
    window::Grant,
};
use crate::{
    net::words::Count,
    parts::{ADDRESS_BITS, Pack, constants, layout},
    wishbone::Responder,
};

const fn number(address: u32) -> u32 {
    address / 4 % troop_spec::map::net::WORDS
}

constants! {
    /// The numbers of the registers, and the bit that only those of the mail have.
    struct Numbers {
        state: Bits<9> = number(NI_STATE.address),
        command: Bits<9> = number(NI_COMMAND.address),
        answer: Bits<9> = number(NI_ANSWER.address),
        first: Bits<9> = number(NI_FIRST.address),
        end: Bits<9> = number(NI_END.address),
        resets: Bits<9> = number(NI_RESETS.address),
        mail: Bits<9> = number(MAIL.base),
    }
}

layout! {
    /// `NI_STATE`.
    struct State {
        mailbox: MoveCode = state::MAILBOX,
        first: Bit = state::FIRST,
        error: Bit = state::ERROR,
        caller: Bits<8> = state::CALLER,
        length: Count = state::LENGTH,
    }
}

#[derive(LogicBlock, Default)]
pub struct Registers {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub wb: Responder,
    pub memory_words: Signal<In, Bits<ADDRESS_BITS>>,
    pub grant: Grant<Out>,
    pub commands: Commands<Out>,
    pub dialogue: Dialogue<In>,
    pub mail_word: Signal<In, Bits<32>>,
    pub remote_reset: Signal<In, Bit>,
    is: Numbers,
    state: Pack<State>,
    first: DFF<Bits<ADDRESS_BITS>>,
    end: DFF<Bits<ADDRESS_BITS>>,
    resets: DFF<Bits<8>>,
    word: DFF<Bits<32>>,
    done: DFF<Bit>,
    index: Signal<Local, Bits<9>>,
    writes: Signal<Local, Bit>,
    clamped: Signal<Local, Bits<ADDRESS_BITS>>,
}

impl Logic for Registers {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, first, end, resets, word, done);
        self.index.next = self.wb.adr.val().get_bits::<9>(0);
        self.done.d.next = self.wb.cyc.val() & self.wb.stb.val() & !self.done.q.val();
        self.writes.next =
            self.wb.cyc.val() & self.wb.stb.val() & !self.done.q.val() & self.wb.we.val();

        self.commands.given.next =
            self.reset.val() | (self.writes.val() & (self.index.val() == self.is.command.val()));
        self.commands.function.next = self.wb.dat_w.val().get_bits::<8>(0).into();
        if self.reset.val() {
            self.commands.function.next = Function::Abort.into();
        }
        self.commands.push.next = self.writes.val() & (self.index.val() == self.is.answer.val());
        self.commands.word.next = self.wb.dat_w.val();
        self.commands.place.next = self.index.val().get_bits::<8>(0);

        self.clamped.next = self.memory_words.val();
        if self.wb.dat_w.val() < bit_cast::<32, ADDRESS_BITS>(self.memory_words.val()) {
            self.clamped.next = self.wb.dat_w.val().get_bits::<ADDRESS_BITS>(0);
        }
        if self.reset.val() {
            self.first.d.next = 0.into();
            self.end.d.next = 0.into();
        } else if self.writes.val() & (self.index.val() == self.is.first.val()) {
            self.first.d.next = self.clamped.val();
        } else if self.writes.val() & (self.index.val() == self.is.end.val()) {
            self.end.d.next = self.clamped.val();
        }
        self.grant.first.next = self.first.q.val();
        self.grant.end.next = self.end.q.val();
        if self.remote_reset.val() {
            self.resets.d.next = self.resets.q.val() + 1;
        }

        self.state.field.mailbox.next = self.dialogue.phase.val();
        self.state.field.first.next = self.dialogue.first.val();
        self.state.field.error.next = self.dialogue.error.val();
        self.state.field.caller.next = self.dialogue.caller.val();
        self.state.field.length.next = self.dialogue.length.val();
        self.word.d.next = 0.into();
        if self.index.val() == self.is.state.val() {
            self.word.d.next = self.state.word.val();
        } else if self.index.val() == self.is.first.val() {
            self.word.d.next = bit_cast::<32, ADDRESS_BITS>(self.first.q.val());
        } else if self.index.val() == self.is.end.val() {
            self.word.d.next = bit_cast::<32, ADDRESS_BITS>(self.end.q.val());
        } else if self.index.val() == self.is.resets.val() {
            self.word.d.next = bit_cast::<32, 8>(self.resets.q.val());
        }
        self.wb.ack.next = self.done.q.val();
        self.wb.dat_r.next = self.word.q.val();
        if (self.index.val() & self.is.mail.val()).any() {
            self.wb.dat_r.next = self.mail_word.val();
        }
    }
}
