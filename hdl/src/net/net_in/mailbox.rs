//! The dialogue: mail that waits for the host, and an answer that waits for the caller.
//!
//! An answer is kept until the caller shows that it has it, by its next leg or by `done`, since the
//! caller may have to ask again.

use rust_hdl::prelude::*;
use troop_spec::{
    map::net::net_in::{Move, state},
    net::{FIFO_WORDS, Function, Kind},
};

use crate::{
    net::{
        Fifo,
        receiver::Body,
        timeout::Timeout,
        words::{Count, FunctionCode, KindCode},
    },
    parts::{ADDRESS_BITS, Ram, bundle, code},
};

code! {
    /// A signal that can be compared with a [`Move`].
    MoveCode: Move in state::MAILBOX
}

bundle! {
    /// What the server brings.
    pub struct Delivery {
        /// The arriving body may be laid in the mail.
        keep: Bit,
        /// One clock each: it is mail; a reset has come; the caller has said `done`.
        deliver: Bit,
        reset: Bit,
        done: Bit,
        kind: KindCode,
        source: Bits<8>,
        sequence: Bits<4>,
        /// The answer is on its way out, and its next word is taken.
        sending: Bit,
        take: Bit,
    }
}

bundle! {
    /// What the host does.
    pub struct Commands {
        /// One clock each: it gives `function`; it adds `word` to the answer.
        given: Bit,
        push: Bit,
        function: FunctionCode,
        word: Bits<32>,
        /// The word of the mail that it reads.
        place: Bits<8>,
    }
}

bundle! {
    /// How the dialogue stands.
    pub struct Dialogue {
        phase: MoveCode,
        /// The phase is `asked` or `told`.
        unread: Bit,
        first: Bit,
        error: Bit,
        caller: Bits<8>,
        sequence: Bits<4>,
        length: Count,
        answer_words: Count,
        answer_word: Bits<32>,
    }
}

#[derive(LogicBlock, Default)]
pub struct Mailbox {
    pub clock: Signal<In, Clock>,
    pub patience: Signal<In, Bits<5>>,
    pub body: Body<In>,
    pub delivery: Delivery<In>,
    pub commands: Commands<In>,
    pub dialogue: Dialogue<Out>,
    /// A clock after `place`.
    pub mail_word: Signal<Out, Bits<32>>,
    mail: Ram<Bits<32>, { FIFO_WORDS as usize }>,
    answer: Fifo,
    timer: Timeout,
    phase: DFF<MoveCode>,
    first: DFF<Bit>,
    error: DFF<Bit>,
    caller: DFF<Bits<8>>,
    sequence: DFF<Bits<4>>,
    length: DFF<Count>,
    answer_words: DFF<Count>,
    /// The caller wants no more of this dialogue.
    forsaken: DFF<Bit>,
    asked: Signal<Local, Bit>,
}

impl Logic for Mailbox {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, mail, answer, timer);
        dff_setup!(self, clock, phase, first, error, caller, sequence, length, answer_words);
        dff_setup!(self, clock, forsaken);
        self.mail.write.next = self.body.valid.val() & self.delivery.keep.val();
        self.mail.write_address.next = bit_cast::<ADDRESS_BITS, 9>(self.body.length.val());
        self.mail.write_data.next = self.body.word.val();
        self.mail.read_address.next = bit_cast::<ADDRESS_BITS, 8>(self.commands.place.val());
        self.mail_word.next = self.mail.read_data.val();

        self.asked.next = self.phase.q.val() == Move::Asked;
        self.answer.reset.next = self.delivery.deliver.val();
        self.answer.write.next = self.commands.push.val() & self.asked.val();
        self.answer.write_data.next = self.commands.word.val();
        self.answer.retransmit.next = !self.delivery.sending.val();
        self.answer.read.next = self.delivery.take.val();
        if self.commands.push.val() & (!self.asked.val() | self.answer.full.val()) {
            self.error.d.next = true;
        }

        self.timer.power.next = self.patience.val();
        self.timer.waiting.next =
            (self.phase.q.val() == Move::Open) | (self.phase.q.val() == Move::Closing);
        if self.delivery.done.val() {
            self.forsaken.d.next = true;
        }
        if self.timer.waiting.val()
            & (self.timer.expired.val() | self.forsaken.q.val() | self.delivery.reset.val())
        {
            self.phase.d.next = Move::Free.into();
        }

        if self.commands.given.val() {
            if self.commands.function.val() == Function::Abort {
                self.phase.d.next = Move::Free.into();
                self.error.d.next = false;
            } else if self.asked.val() & (self.commands.function.val() == Function::Respond) {
                self.phase.d.next = Move::Open.into();
                self.answer_words.d.next = self.answer.count.val();
            } else if self.asked.val() & (self.commands.function.val() == Function::RespondFinal) {
                self.phase.d.next = Move::Closing.into();
                self.answer_words.d.next = self.answer.count.val();
            } else if self.asked.val() & (self.commands.function.val() == Function::EndNow) {
                self.phase.d.next = Move::Closing.into();
                self.answer_words.d.next = 0.into();
            } else if (self.phase.q.val() == Move::Told)
                & (self.commands.function.val() == Function::EndNow)
            {
                self.phase.d.next = Move::Free.into();
            } else {
                self.error.d.next = true;
            }
        }

        if self.delivery.deliver.val() {
            self.phase.d.next = Move::Told.into();
            if (self.delivery.kind.val() == Kind::Rop) | (self.delivery.kind.val() == Kind::Respond)
            {
                self.phase.d.next = Move::Asked.into();
            }
            self.first.d.next =
                (self.delivery.kind.val() == Kind::Rop) | (self.delivery.kind.val() == Kind::Post);
            self.caller.d.next = self.delivery.source.val();
            self.sequence.d.next = self.delivery.sequence.val();
            self.length.d.next = self.body.length.val();
            self.forsaken.d.next = false;
        }

        self.dialogue.phase.next = self.phase.q.val();
        self.dialogue.unread.next = self.asked.val() | (self.phase.q.val() == Move::Told);
        self.dialogue.first.next = self.first.q.val();
        self.dialogue.error.next = self.error.q.val();
        self.dialogue.caller.next = self.caller.q.val();
        self.dialogue.sequence.next = self.sequence.q.val();
        self.dialogue.length.next = self.length.q.val();
        self.dialogue.answer_words.next = self.answer_words.q.val();
        self.dialogue.answer_word.next = self.answer.read_data.val();
    }
}
