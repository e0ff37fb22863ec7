//! Decides which of the bytes that arrive may reach the engine.
//!
//! Bytes come forty clocks apart or more, so every comparison has a register to itself.

use rust_hdl::prelude::*;
use troop_spec::line;

use super::{crc::Crc, queue::Filling};
use crate::parts::{Stage, bundle, constants, crc32::RESIDUE};

constants! {
    /// The bytes that mean something to the gate, and the CRC of an intact frame.
    struct Marks {
        flag: Bits<8> = line::FLAG,
        escape: Bits<8> = line::ESCAPE,
        mask: Bits<8> = line::MASK,
        claim: Bits<8> = line::CLAIM,
        residue: Bits<32> = RESIDUE,
    }
}

const _: () = assert!(line::NUMBERS == 1 << 7 && line::UNCLAIMED == 1 << 7);

bundle! {
    /// A byte that has just come, and what it is.
    struct Arrival {
        data: Bits<8>,
        plain: Bit,
        flag: Bit,
        escape: Bit,
        /// Part of a frame.
        content: Bit,
    }
}

bundle! {
    /// What the frame so far would be, if it ended now.
    struct Findings {
        intact: Bit,
        due: Bit,
        unnumbered: Bit,
        claims: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Gate {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    /// These three are the receiver's.
    pub data: Signal<In, Bits<8>>,
    pub valid: Signal<In, Bit>,
    pub broken: Signal<In, Bit>,
    pub silent: Signal<In, Bit>,
    /// The queue has no room.
    pub full: Signal<In, Bit>,
    /// The engine has met a byte that cannot belong to a request.
    pub lost: Signal<In, Bit>,
    pub filling: Filling<Out>,
    /// Empties the queue, and makes the engine await a command.
    pub restart: Signal<Out, Bit>,
    pub strict: Signal<Out, Bit>,
    /// The number of the next frame.
    pub expected: Signal<Out, Bits<8>>,
    pub damage: Signal<Out, Bit>,
    marks: Marks,
    crc: Crc,
    arrival: Stage<Arrival>,
    findings: Stage<Findings>,
    orders: Stage<Filling>,
    framed: Signal<Local, Bit>,
    sound: Signal<Local, Bit>,
    accept: Signal<Local, Bit>,
    /// The byte belongs in the queue.
    wanted: Signal<Local, Bit>,
    only_frames: DFF<Bit>,
    escaped: DFF<Bit>,
    /// A one for each of the frame's first five bytes, which is the least that it can have.
    length: DFF<Bits<5>>,
    head: DFF<Bits<8>>,
    /// A byte could not be received or queued.
    dropped: DFF<Bit>,
    spoiled: DFF<Bit>,
    number: DFF<Bits<7>>,
    claimed: DFF<Bit>,
    restarting: DFF<Bit>,
    damaged: DFF<Bit>,
}

impl Logic for Gate {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, crc, arrival, findings, orders);
        dff_setup!(self, clock, only_frames, escaped, length, head, dropped, spoiled);
        dff_setup!(self, clock, number, claimed, restarting, damaged);

        self.framed.next = self.valid.val() & self.only_frames.q.val();
        self.arrival.d.plain.next = self.valid.val() & !self.only_frames.q.val();
        self.arrival.d.flag.next = self.framed.val() & (self.data.val() == self.marks.flag.val());
        self.arrival.d.escape.next =
            self.framed.val() & (self.data.val() == self.marks.escape.val());
        self.arrival.d.content.next = self.framed.val()
            & (self.data.val() != self.marks.flag.val())
            & (self.data.val() != self.marks.escape.val());
        self.arrival.d.data.next = self.data.val();
        if self.only_frames.q.val() & !self.escaped.q.val() {
            self.arrival.d.data.next = self.data.val() ^ self.marks.mask.val();
        }

        self.crc.data.next = self.arrival.q.data.val();
        self.crc.feed.next = self.arrival.q.content.val();
        self.crc.clear.next = self.arrival.q.flag.val();
        if self.arrival.q.escape.val() {
            self.escaped.d.next = true;
        }
        if self.arrival.q.content.val() {
            self.escaped.d.next = false;
            self.length.d.next = (self.length.q.val() << 1) | 1;
        }
        if !self.length.q.val().get_bit(0) {
            self.head.d.next = self.arrival.q.data.val();
        }

        self.expected.next =
            bit_cast::<8, 7>(self.number.q.val()).replace_bit(7, !self.claimed.q.val());
        self.findings.d.intact.next = self.crc.sum.val() == self.marks.residue.val();
        self.findings.d.due.next = self.head.q.val() == self.expected.val();
        self.findings.d.unnumbered.next = self.head.q.val().get_bit(7);
        self.findings.d.claims.next = self.head.q.val() == self.marks.claim.val();
        self.sound.next =
            self.findings.q.intact.val() & self.length.q.val().get_bit(4) & !self.spoiled.q.val();
        self.accept.next =
            self.sound.val() & (self.findings.q.due.val() | self.findings.q.unnumbered.val());

        self.orders.d.data.next = self.arrival.q.data.val();
        self.wanted.next = self.arrival.q.plain.val()
            | (self.arrival.q.content.val() & self.length.q.val().get_bit(0));
        self.dropped.d.next = self.broken.val() | (self.wanted.val() & self.full.val());
        self.orders.d.push.next = self.wanted.val() & !self.full.val();
        self.orders.d.trim.next = self.arrival.q.flag.val() & self.accept.val();
        self.orders.d.discard.next = self.arrival.q.flag.val() & !self.accept.val();
        self.orders.d.keep.next = self.orders.q.trim.val() | !self.only_frames.q.val();
        if self.arrival.q.flag.val() {
            self.escaped.d.next = false;
            self.length.d.next = 0.into();
            self.spoiled.d.next = false;
            if self.length.q.val().get_bit(0) & !self.sound.val() {
                self.damaged.d.next = true;
            }
        }
        if self.orders.q.trim.val() {
            if self.findings.q.claims.val() {
                self.claimed.d.next = true;
                self.number.d.next = 0.into();
            } else if !self.findings.q.unnumbered.val() {
                self.number.d.next = self.number.q.val() + 1;
            }
        }

        self.restarting.d.next = false;
        if self.dropped.q.val() {
            self.spoiled.d.next = true;
            self.damaged.d.next = true;
        }
        if self.lost.val() | (self.dropped.q.val() & !self.only_frames.q.val()) {
            self.only_frames.d.next = true;
            self.spoiled.d.next = true;
            self.restarting.d.next = true;
        }
        if self.silent.val() | self.reset.val() {
            self.only_frames.d.next = false;
            self.damaged.d.next = false;
            self.restarting.d.next = true;
        }
        if self.reset.val() {
            self.claimed.d.next = false;
            self.number.d.next = 0.into();
        }

        self.filling.data.next = self.orders.q.data.val();
        self.filling.push.next = self.orders.q.push.val();
        self.filling.trim.next = self.orders.q.trim.val();
        self.filling.keep.next = self.orders.q.keep.val();
        self.filling.discard.next = self.orders.q.discard.val();
        self.restart.next = self.restarting.q.val();
        self.strict.next = self.only_frames.q.val();
        self.damage.next = self.damaged.q.val();
    }
}
