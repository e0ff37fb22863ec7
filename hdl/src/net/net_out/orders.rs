//! What an operation word means, and whether it may be obeyed. All at once.

use rust_hdl::prelude::*;
use troop_spec::{
    map::net::net_out::{Cause, Phase, operation, state},
    net::{Function, Kind, Operation},
};

use super::attempts::{Leg, PhaseCode};
use crate::{
    net::words::{Count, FunctionCode},
    parts::{Unpack, code, layout},
};

code! {
    /// A signal that can be compared with an [`Operation`].
    OperationCode: Operation in operation::OP
}

code! {
    /// A signal that can be compared with a [`Cause`].
    CauseCode: Cause in state::ERROR
}

layout! {
    /// The operation word.
    struct Order {
        dst: Bits<8> = operation::DST,
        len: Bits<8> = operation::LEN,
        op: OperationCode = operation::OP,
        function: FunctionCode = operation::FUNCTION,
    }
}

#[derive(LogicBlock, Default)]
pub struct Orders {
    pub word: Signal<In, Bits<32>>,
    /// The host writes it now.
    pub given: Signal<In, Bit>,
    pub reset: Signal<In, Bit>,
    /// An error stands.
    pub stopped: Signal<In, Bit>,
    pub phase: Signal<In, PhaseCode>,
    pub stages: Signal<In, Bits<3>>,
    /// The words in the FIFO.
    pub loaded: Signal<In, Count>,
    pub leg: Leg<Out>,
    /// What would be wrong with it.
    pub misuse: Signal<Out, CauseCode>,
    order: Unpack<Order>,
    launches: Signal<Local, Bit>,
    goes_on: Signal<Local, Bit>,
    known: Signal<Local, Bit>,
    too_short: Signal<Local, Bit>,
}

impl Logic for Orders {
    #[hdl_gen]
    fn update(&mut self) {
        self.order.word.next = self.word.val();
        self.launches.next = (self.order.field.function.val() == Function::NetOp)
            | (self.order.field.function.val() == Function::NetOpStat)
            | (self.order.field.function.val() == Function::NetOpNoTurn);
        self.goes_on.next = (self.order.field.function.val() == Function::Respond)
            | (self.order.field.function.val() == Function::RespondFinal)
            | (self.order.field.function.val() == Function::EndNow);

        self.leg.words.next = self.loaded.val();
        self.known.next = self.order.field.function.val() != Function::NetOpNoTurn;
        self.too_short.next = false;
        if self.order.field.function.val() == Function::Respond {
            self.leg.kind.next = Kind::Respond.into();
        } else if self.order.field.function.val() == Function::RespondFinal {
            self.leg.kind.next = Kind::Final.into();
        } else if self.order.field.function.val() == Function::EndNow {
            self.leg.kind.next = Kind::Final.into();
            self.leg.words.next = 0.into();
        } else if self.order.field.op.val() == Operation::Rop {
            self.leg.kind.next = Kind::Post.into();
            if self.known.val() {
                self.leg.kind.next = Kind::Rop.into();
            }
            self.known.next = true;
            self.too_short.next = self.loaded.val() == 0;
        } else if self.order.field.op.val() == Operation::Write {
            self.leg.kind.next = Kind::Write.into();
            self.too_short.next = (self.loaded.val() >> 1) == 0;
        } else if self.order.field.op.val() == Operation::Read {
            self.leg.kind.next = Kind::Read.into();
            self.leg.words.next = 1.into();
            self.too_short.next = (self.loaded.val() == 0) | (self.order.field.len.val() == 0);
        } else if self.order.field.op.val() == Operation::Reset {
            self.leg.kind.next = Kind::Reset.into();
            self.leg.words.next = 0.into();
        } else {
            self.leg.kind.next = Kind::Noop.into();
            self.leg.words.next = 0.into();
            self.known.next = self.known.val() & (self.order.field.op.val() == Operation::Noop);
        }

        self.misuse.next = Cause::None.into();
        if self.launches.val() {
            if self.phase.val() != Phase::Idle {
                self.misuse.next = Cause::Busy.into();
            } else if !self.known.val() {
                self.misuse.next = Cause::Operation.into();
            } else if (self.stages.val() != 0)
                & (((self.order.field.dst.val() >> self.stages.val()) >> self.stages.val()) != 0)
            {
                self.misuse.next = Cause::Destination.into();
            } else if self.too_short.val() {
                self.misuse.next = Cause::Length.into();
            }
        } else if self.goes_on.val() {
            if self.phase.val() == Phase::Idle {
                self.misuse.next = Cause::NoDialogue.into();
            } else if self.phase.val() != Phase::Open {
                self.misuse.next = Cause::Busy.into();
            }
        } else if self.order.field.function.val() != Function::Abort {
            self.misuse.next = Cause::Function.into();
        }

        self.leg.start.next = self.given.val()
            & !self.stopped.val()
            & (self.launches.val() | self.goes_on.val())
            & (self.misuse.val() == Cause::None);
        self.leg.abort.next = self.reset.val()
            | (self.given.val() & (self.order.field.function.val() == Function::Abort));
        self.leg.destination.next = self.order.field.dst.val();
        self.leg.len.next = self.order.field.len.val();
        self.leg.with_status.next = self.order.field.function.val() == Function::NetOpStat;
    }
}
