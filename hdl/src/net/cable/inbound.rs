//! From a wire to symbols.

use rust_hdl::prelude::*;
use troop_spec::net::cable::LAPSE_BITS;

use crate::{
    net::{Symbol, link::Marks},
    parts::Parameter,
    uart::Receiver,
};

/// A wire that falls silent, as when it is unplugged, closes its circuit.
#[derive(LogicBlock, Default)]
pub struct Inbound {
    pub clock: Signal<In, Clock>,
    /// Already synchronised to the clock.
    pub line: Signal<In, Bit>,
    pub symbol: Signal<Out, Symbol>,
    marks: Marks,
    lapse: Parameter<11>,
    receiver: Receiver,
    /// The clocks for which the circuit is still held.
    left: DFF<Bits<11>>,
    spoken: DFF<Symbol>,
}

impl Inbound {
    pub fn new(clocks_per_bit: f64) -> Self {
        let lapse = Parameter::new((f64::from(LAPSE_BITS) * clocks_per_bit) as u32);
        Self { lapse, receiver: Receiver::new(clocks_per_bit), ..Self::default() }
    }
}

impl Logic for Inbound {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, receiver, spoken);
        dff_setup!(self, clock, left);
        self.receiver.line.next = self.line.val();
        self.spoken.d.next = self.marks.idle.val();
        if self.receiver.valid.val() | self.receiver.broken.val() {
            self.spoken.d.next = bit_cast::<9, 8>(self.receiver.data.val())
                .replace_bit(8, self.receiver.valid.val());
            self.left.d.next = self.lapse.val();
            if self.spoken.d.val() == self.marks.idle.val() {
                self.left.d.next = 0.into();
            }
        } else if self.left.q.val() != 0 {
            self.spoken.d.next = self.marks.hold.val();
            self.left.d.next = self.left.q.val() - 1;
        }
        self.symbol.next = self.spoken.q.val();
    }
}
