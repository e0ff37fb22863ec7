//! Takes one frame at a time from either port, has it admitted or refused, and replies.
//!
//! For each source it remembers the last leg's number and whether that leg had its effect, so an
//! attempt that repeats one whose reply was lost gets the reply again, but not the effect.

use rust_hdl::prelude::*;
use troop_spec::{
    map::net::net_in::Move,
    net::{Kind, PORTS},
};

use super::{
    admission::Admission,
    mailbox::{Delivery, Dialogue},
    port::{Call, Service},
    window::Use,
};
use crate::{
    net::{
        link::Marks,
        receive_register::Received,
        receiver::{Body, Receiver},
        sender::Sender,
        words::{Header, Settings},
    },
    parts::{ADDRESS_BITS, Pack, Ram},
};

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Work {
    Free,
    Receiving,
    /// From station memory, or with no body.
    Replying,
    /// From the mailbox.
    Answering,
}

#[derive(LogicBlock, Default)]
pub struct Server {
    pub clock: Signal<In, Clock>,
    pub settings: Settings<In>,
    pub received: [Received<In>; PORTS],
    pub calls: [Call<In>; PORTS],
    pub services: [Service<Out>; PORTS],
    pub body: Body<Out>,
    pub to_window: Use<Out>,
    /// These three are the window's `fits`, `writing` and `word`.
    pub fits: Signal<In, Bit>,
    pub writing: Signal<In, Bit>,
    pub fetched: Signal<In, Bits<32>>,
    pub to_mailbox: Delivery<Out>,
    pub dialogue: Dialogue<In>,
    marks: Marks,
    receiver: Receiver,
    admission: Admission,
    reply: Pack<Header>,
    sender: Sender,
    /// For each source, a sequence number under a bit that says "done".
    legs: Ram<Bits<5>, 256>,
    repeat: DFF<Bit>,
    kept: DFF<Bit>,
    work: DFF<Work>,
    port: DFF<Bits<1>>,
    /// The port that the dialogue's caller is on, a bit each.
    attached: DFF<Bits<PORTS>>,
    /// It has not had its answer on that circuit.
    owed: DFF<Bit>,
    at: Signal<Local, Bits<1>>,
    knocked: Signal<Local, Bit>,
    turned: Signal<Local, Bit>,
    answers: Signal<Local, Bit>,
    decides: Signal<Local, Bit>,
    sound: Signal<Local, Bit>,
    acts: Signal<Local, Bit>,
    leg: Signal<Local, Bits<5>>,
}

impl Logic for Server {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, receiver, sender, legs, repeat);
        dff_setup!(self, clock, kept, work, port, attached, owed);

        // Where to be. An answer goes before a new frame, so that traffic cannot starve it.
        self.answers.next = (self.work.q.val() == Work::Free)
            & self.owed.q.val()
            & self.attached.q.val().any()
            & (self.dialogue.phase.val() != Move::Asked);
        self.knocked.next = (self.work.q.val() == Work::Free)
            & !self.answers.val()
            & (self.calls[0].knocks.val() | self.calls[1].knocks.val());
        self.at.next = self.port.q.val();
        if self.answers.val() {
            self.at.next = self.attached.q.val().get_bits::<1>(1);
        } else if self.knocked.val() {
            self.at.next = (!self.calls[0].knocks.val()).into();
        }
        self.port.d.next = self.at.val();
        if self.at.val() == 0 {
            Received::join(&mut self.received[0], &mut self.receiver.received);
            self.turned.next = self.calls[0].turned.val();
        } else {
            Received::join(&mut self.received[1], &mut self.receiver.received);
            self.turned.next = self.calls[1].turned.val();
        }

        // The frame. A read or a write waits for the last write to reach memory.
        self.decides.next = (self.work.q.val() == Work::Receiving)
            & self.receiver.ended.val()
            & !self.receiver.received.dropped.val()
            & !(self.writing.val()
                & ((self.receiver.header.kind.val() == Kind::Read)
                    | (self.receiver.header.kind.val() == Kind::Write)));
        self.receiver.listen.next = self.knocked.val()
            | ((self.work.q.val() == Work::Receiving)
                & !self.receiver.received.dropped.val()
                & !self.decides.val());
        self.receiver.dummy_cycles.next = self.settings.dummy_cycles.val();
        Body::join(&mut self.receiver.body, &mut self.body);
        self.leg.next = bit_cast::<5, 4>(self.receiver.header.sequence.val());
        self.legs.read_address.next =
            bit_cast::<ADDRESS_BITS, 8>(self.receiver.header.source.val());
        self.repeat.d.next = self.legs.read_data.val() == (self.leg.val() | 0x10);
        if self.knocked.val() {
            self.kept.d.next = !self.dialogue.unread.val();
        }

        // Its fate.
        Header::join(&mut self.receiver.header, &mut self.admission.header);
        Dialogue::join(&mut self.dialogue, &mut self.admission.dialogue);
        self.admission.repeat.next = self.repeat.q.val();
        self.admission.fits.next = self.fits.val();
        self.admission.kept.next = self.kept.q.val();
        self.sound.next = self.receiver.intact.val()
            & (self.receiver.header.destination.val() == self.settings.number.val())
            & (self.turned.val() != (self.receiver.header.kind.val() == Kind::Post));
        self.acts.next = self.decides.val() & self.sound.val();
        self.legs.write.next = self.acts.val() & !self.admission.decision.busy.val();
        self.legs.write_address.next = self.legs.read_address.val();
        self.legs.write_data.next = self
            .leg
            .val()
            .replace_bit(4, self.repeat.q.val() | !self.admission.decision.refuse.val());

        self.to_window.reading.next = self.receiver.header.kind.val() == Kind::Read;
        self.to_window.len.next = self.receiver.header.len.val();
        self.to_window.commit.next = self.acts.val() & self.admission.decision.commit.val();
        self.to_window.fetch.next = self.acts.val() & self.admission.decision.fetch.val();
        self.to_window.take.next = self.sender.take.val() & (self.work.q.val() == Work::Replying);
        self.to_mailbox.keep.next = self.kept.q.val();
        self.to_mailbox.deliver.next = self.acts.val() & self.admission.decision.deliver.val();
        self.to_mailbox.reset.next = self.acts.val() & self.admission.decision.reset.val();
        self.to_mailbox.kind.next = self.receiver.header.kind.val();
        self.to_mailbox.source.next = self.receiver.header.source.val();
        self.to_mailbox.sequence.next = self.receiver.header.sequence.val();
        self.to_mailbox.sending.next = self.work.q.val() == Work::Answering;
        self.to_mailbox.take.next = self.sender.take.val();

        // The reply.
        self.reply.field.source.next = self.settings.number.val();
        self.reply.field.len.next = 0.into();
        self.reply.field.kind.next = Kind::Refused.into();
        self.sender.frame.words.next = 0.into();
        if self.answers.val() {
            self.reply.field.destination.next = self.dialogue.caller.val();
            self.reply.field.sequence.next = self.dialogue.sequence.val();
            if self.dialogue.phase.val() == Move::Open {
                self.reply.field.kind.next = Kind::Answer.into();
                self.sender.frame.words.next = self.dialogue.answer_words.val();
            } else if self.dialogue.phase.val() == Move::Closing {
                self.reply.field.kind.next = Kind::LastAnswer.into();
                self.sender.frame.words.next = self.dialogue.answer_words.val();
            }
        } else {
            self.reply.field.destination.next = self.receiver.header.source.val();
            self.reply.field.sequence.next = self.receiver.header.sequence.val();
            if self.admission.decision.accept.val() {
                self.reply.field.kind.next = Kind::Accepted.into();
            }
            if self.admission.decision.fetch.val() {
                self.sender.frame.words.next = bit_cast::<9, 8>(self.receiver.header.len.val());
            }
        }
        self.sender.frame.start.next = self.answers.val()
            | (self.acts.val()
                & (self.admission.decision.accept.val() | self.admission.decision.refuse.val()));
        self.sender.frame.header.next = self.reply.word.val();
        self.sender.frame.route.next = self.reply.field.destination.val();
        self.sender.frame.turns.next = self.reply.field.kind.val() == Kind::Answer;
        self.sender.cancel.next = self.receiver.received.dropped.val();
        self.sender.dummy_cycles.next = self.settings.dummy_cycles.val();
        self.sender.word.next = self.fetched.val();
        if self.work.q.val() == Work::Answering {
            self.sender.word.next = self.dialogue.answer_word.val();
        }

        // The ports.
        self.to_mailbox.done.next = false;
        for i in 0..2 {
            self.services[i].present.next = self.knocked.val() & (self.at.val().index() == i);
            self.services[i].busy.next =
                self.acts.val() & self.admission.decision.busy.val() & (self.at.val().index() == i);
            self.services[i].corrupt.next =
                self.decides.val() & !self.sound.val() & (self.at.val().index() == i);
            self.services[i].speech.next = self.marks.idle.val();
            if self.sender.frame.start.val() & (self.at.val().index() == i) {
                self.services[i].speech.next = self.marks.start.val();
            } else if (self.work.q.val() != Work::Free) & (self.at.val().index() == i) {
                self.services[i].speech.next = self.sender.symbol.val();
            } else if self.owed.q.val() & self.attached.q.val().get_bit(i) {
                self.services[i].speech.next = self.marks.hold.val();
            }
            if self.attached.q.val().get_bit(i) & self.received[i].done.val() {
                self.to_mailbox.done.next = true;
            }
            if self.received[i].dropped.val() | self.calls[i].knocks.val() {
                self.attached.d.next = self.attached.d.val().replace_bit(i, false);
            }
        }
        if self.acts.val() & self.admission.decision.attach.val() {
            self.attached.d.next = bits::<PORTS>(1) << self.at.val();
            self.owed.d.next = true;
        } else if self.to_mailbox.deliver.val() {
            self.attached.d.next = 0.into();
        } else if self.answers.val() {
            self.owed.d.next = false;
        }

        if self.receiver.received.dropped.val() | self.sender.finished.val() {
            self.work.d.next = Work::Free;
        } else if self.answers.val() {
            self.work.d.next = Work::Answering;
        } else if self.sender.frame.start.val() {
            self.work.d.next = Work::Replying;
        } else if self.decides.val() {
            self.work.d.next = Work::Free;
        } else if self.knocked.val() {
            self.work.d.next = Work::Receiving;
        }
    }
}
