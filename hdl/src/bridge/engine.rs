//! Carries out UARTBone's requests, and seals.

use rust_hdl::prelude::*;
use troop_spec::line;

use super::crc::Crc;
use crate::{
    parts::{Stage, bundle, constants},
    wishbone::Initiator,
};

constants! {
    /// The commands.
    struct Commands {
        write: Bits<8> = line::WRITE,
        read: Bits<8> = line::READ,
        write_fixed: Bits<8> = line::WRITE_FIXED,
        read_fixed: Bits<8> = line::READ_FIXED,
        seal: Bits<8> = line::SEAL,
    }
}

bundle! {
    /// The byte taken on the last clock, and what it would mean.
    struct Taken {
        valid: Bit,
        data: Bits<8>,
        writes: Bit,
        reads: Bit,
        fixed: Bit,
        seals: Bit,
        zero: Bit,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    /// These four await bytes.
    Command,
    Count,
    Address,
    Data,
    /// On the bus.
    Access,
    /// These two send bytes.
    SendWord,
    SendSum,
    /// A word is done.
    Advance,
}

#[derive(LogicBlock, Default)]
pub struct Engine {
    pub clock: Signal<In, Clock>,
    /// These three are the queue's `data`, `valid` and `take`.
    pub request: Signal<In, Bits<8>>,
    pub waiting: Signal<In, Bit>,
    pub take: Signal<Out, Bit>,
    /// Gives up a request that is short of bytes. What is under way on the bus or the line ends first.
    pub restart: Signal<In, Bit>,
    /// These two are the gate's.
    pub strict: Signal<In, Bit>,
    pub expected: Signal<In, Bits<8>>,
    /// For one clock: an unknown command, a count of zero, or an address beyond the bus.
    pub lost: Signal<Out, Bit>,
    /// These three are the transmitter's `data`, `valid` and `taken`.
    pub reply: Signal<Out, Bits<8>>,
    pub replying: Signal<Out, Bit>,
    pub taken: Signal<In, Bit>,
    pub wb: Initiator,
    commands: Commands,
    crc: Crc,
    got: Stage<Taken>,
    incoming: Signal<Local, Bits<32>>,
    hungry: Signal<Local, Bit>,
    last_byte: Signal<Local, Bit>,
    state: DFF<State>,
    /// Which byte of four is next.
    index: DFF<Bits<2>>,
    writing: DFF<Bit>,
    stepping: DFF<Bit>,
    sealing: DFF<Bit>,
    count: DFF<Bits<8>>,
    last_word: DFF<Bit>,
    address: DFF<Bits<30>>,
    word: DFF<Bits<32>>,
    asking: DFF<Bit>,
    giving_up: DFF<Bit>,
    confused: DFF<Bit>,
    sealed: DFF<Bit>,
}

impl Logic for Engine {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, crc, got);
        dff_setup!(self, clock, state, index, writing, stepping, sealing, count, last_word);
        dff_setup!(self, clock, address, word, asking, giving_up, confused, sealed);

        self.hungry.next = (self.state.q.val() == State::Command)
            | (self.state.q.val() == State::Count)
            | (self.state.q.val() == State::Address)
            | (self.state.q.val() == State::Data);
        self.take.next = self.waiting.val() & self.hungry.val() & !self.giving_up.q.val();
        self.got.d.valid.next = self.take.val() & !self.confused.q.val() & !self.restart.val();
        self.got.d.data.next = self.request.val();
        self.got.d.writes.next = (self.request.val() == self.commands.write.val())
            | (self.request.val() == self.commands.write_fixed.val());
        self.got.d.reads.next = (self.request.val() == self.commands.read.val())
            | (self.request.val() == self.commands.read_fixed.val());
        self.got.d.fixed.next = (self.request.val() == self.commands.write_fixed.val())
            | (self.request.val() == self.commands.read_fixed.val());
        self.got.d.seals.next =
            (self.request.val() == self.commands.seal.val()) & self.strict.val();
        self.got.d.zero.next = self.request.val() == 0;

        self.incoming.next = bit_cast::<32, 8>(self.got.q.data.val());
        self.last_byte.next = self.index.q.val() == 3;
        self.last_word.d.next = self.count.q.val() == 1;
        self.confused.d.next = false;
        self.sealed.d.next = false;
        if self.got.q.valid.val() | self.taken.val() {
            self.index.d.next = self.index.q.val() + 1;
        }

        match self.state.q.val() {
            State::Command => {
                self.writing.d.next = self.got.q.writes.val();
                self.stepping.d.next = !self.got.q.fixed.val();
                self.sealing.d.next = self.got.q.seals.val();
                if self.got.q.valid.val() {
                    self.state.d.next = State::Count;
                    self.confused.d.next = !(self.got.q.writes.val()
                        | self.got.q.reads.val()
                        | self.got.q.seals.val());
                }
            }
            State::Count => {
                self.count.d.next = self.got.q.data.val();
                self.word.d.next =
                    (self.incoming.val() << 24) | (bit_cast::<32, 8>(self.expected.val()) << 16);
                self.index.d.next = 0.into();
                if self.got.q.valid.val() & self.sealing.q.val() {
                    self.index.d.next = 2.into();
                    self.state.d.next = State::SendWord;
                } else if self.got.q.valid.val() {
                    self.confused.d.next = self.got.q.zero.val();
                    self.state.d.next = State::Address;
                }
            }
            State::Address => {
                if self.got.q.valid.val() {
                    self.address.d.next =
                        (self.address.q.val() << 8) | bit_cast::<30, 8>(self.got.q.data.val());
                    self.confused.d.next =
                        (self.index.q.val() == 0) & ((self.got.q.data.val() >> 6) != 0);
                    if self.last_byte.val() & self.writing.q.val() {
                        self.state.d.next = State::Data;
                    } else if self.last_byte.val() {
                        self.state.d.next = State::Access;
                    }
                }
            }
            State::Data => {
                if self.got.q.valid.val() {
                    self.word.d.next = (self.word.q.val() << 8) | self.incoming.val();
                    if self.last_byte.val() {
                        self.state.d.next = State::Access;
                    }
                }
            }
            State::Access => {
                if self.wb.ack.val() {
                    self.word.d.next = self.wb.dat_r.val();
                }
                if self.wb.ack.val() & self.writing.q.val() {
                    self.state.d.next = State::Advance;
                } else if self.wb.ack.val() {
                    self.state.d.next = State::SendWord;
                }
            }
            State::SendWord => {
                if self.taken.val() {
                    self.word.d.next = (self.word.q.val() << 8) | self.incoming.val();
                    if self.last_byte.val() & self.sealing.q.val() {
                        self.state.d.next = State::SendSum;
                    } else if self.last_byte.val() {
                        self.state.d.next = State::Advance;
                    }
                }
            }
            State::SendSum => {
                if self.taken.val() & self.last_byte.val() {
                    self.sealed.d.next = true;
                    self.state.d.next = State::Command;
                }
            }
            _ => {
                self.count.d.next = self.count.q.val() - 1;
                if self.stepping.q.val() {
                    self.address.d.next = self.address.q.val() + 1;
                }
                if self.last_word.q.val() {
                    self.state.d.next = State::Command;
                } else if self.writing.q.val() {
                    self.state.d.next = State::Data;
                } else {
                    self.state.d.next = State::Access;
                }
            }
        }

        self.giving_up.d.next = self.restart.val() | (self.giving_up.q.val() & !self.hungry.val());
        if self.giving_up.q.val() & self.hungry.val() {
            self.state.d.next = State::Command;
        }
        self.lost.next = self.confused.q.val();

        // A byte is on the line for forty clocks or more, so the sum is ready before the next.
        self.reply.next = self.word.q.val().get_bits::<8>(24);
        self.crc.data.next = self.reply.val();
        if self.state.q.val() == State::SendSum {
            self.reply.next = self.crc.sum.val().get_bits::<8>(0);
            self.crc.data.next = !self.reply.val();
        }
        self.replying.next =
            (self.state.q.val() == State::SendWord) | (self.state.q.val() == State::SendSum);
        self.crc.feed.next = self.taken.val();
        self.crc.clear.next = self.sealed.q.val();

        self.asking.d.next = (self.state.q.val() == State::Access) & !self.wb.ack.val();
        self.wb.cyc.next = self.asking.q.val();
        self.wb.stb.next = self.asking.q.val();
        self.wb.we.next = self.writing.q.val();
        self.wb.adr.next = self.address.q.val();
        self.wb.dat_w.next = self.word.q.val();
    }
}
