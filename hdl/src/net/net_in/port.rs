//! One of net-in's two ports: it asks for the server when a frame begins, and refuses by itself.

use rust_hdl::prelude::*;

use crate::{
    net::{
        LinkEnd, Symbol,
        link::Marks,
        receive_register::{ReceiveRegister, Received},
    },
    parts::bundle,
};

bundle! {
    /// What a port tells the server.
    pub struct Call {
        /// A frame begins with this symbol.
        knocks: Bit,
        /// The frame has ended with a turn.
        turned: Bit,
    }
}

bundle! {
    /// What the server tells a port.
    pub struct Service {
        /// It is at this port, or comes to it for the knock.
        present: Bit,
        /// One clock each: the frame is turned down.
        busy: Bit,
        corrupt: Bit,
        /// What to send back.
        speech: Symbol,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Circuit {
    Closed,
    Sound,
    /// These two answer a turn with their mark, until the circuit closes.
    Busy,
    Corrupt,
}

#[derive(LogicBlock, Default)]
pub struct Port {
    pub clock: Signal<In, Clock>,
    pub link: LinkEnd,
    pub received: Received<Out>,
    pub call: Call<Out>,
    pub service: Service<In>,
    marks: Marks,
    rx: ReceiveRegister,
    circuit: DFF<Circuit>,
    turned: DFF<Bit>,
    spoken: DFF<Symbol>,
}

impl Logic for Port {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, rx, spoken);
        dff_setup!(self, clock, circuit, turned);
        self.rx.symbol.next = self.link.forward.val();
        Received::join(&mut self.rx.received, &mut self.received);
        self.call.turned.next = self.turned.q.val();
        self.call.knocks.next = ((self.circuit.q.val() == Circuit::Closed)
            & self.rx.received.data.val())
            | ((self.circuit.q.val() == Circuit::Sound)
                & self.turned.q.val()
                & self.rx.received.start.val());

        if self.rx.received.dropped.val() {
            self.circuit.d.next = Circuit::Closed;
        } else if self.call.knocks.val() & self.service.present.val() {
            self.circuit.d.next = Circuit::Sound;
        } else if self.call.knocks.val() | self.service.busy.val() {
            self.circuit.d.next = Circuit::Busy;
        } else if self.service.corrupt.val()
            | ((self.circuit.q.val() == Circuit::Sound)
                & self.turned.q.val()
                & self.rx.received.turn.val())
        {
            // A second turn ends a frame whose start has been lost.
            self.circuit.d.next = Circuit::Corrupt;
        }
        self.turned.d.next = (self.turned.q.val() | self.rx.received.turn.val())
            & !self.call.knocks.val()
            & (self.circuit.q.val() != Circuit::Closed);

        self.spoken.d.next = self.marks.idle.val();
        if self.turned.q.val() {
            match self.circuit.q.val() {
                Circuit::Closed => {}
                Circuit::Sound => self.spoken.d.next = self.service.speech.val(),
                Circuit::Busy => self.spoken.d.next = self.marks.busy.val(),
                Circuit::Corrupt => self.spoken.d.next = self.marks.corrupt.val(),
            }
        }
        self.link.backward.next = self.spoken.q.val();
    }
}
