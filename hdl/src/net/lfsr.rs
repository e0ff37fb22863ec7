//! Random bits, from a linear-feedback shift register: x³¹ + x²⁸ + 1.

use rust_hdl::prelude::*;

/// One new bit every clock. The seed is mixed in on each, so it may be a register that is set late.
#[derive(LogicBlock, Default)]
pub struct Lfsr {
    pub clock: Signal<In, Clock>,
    pub seed: Signal<In, Bits<8>>,
    pub value: Signal<Out, Bits<31>>,
    state: DFF<Bits<31>>,
}

impl Logic for Lfsr {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, state);
        self.state.d.next = ((self.state.q.val() << 1)
            ^ (bit_cast::<31, 8>(self.seed.val()) << 20)
            ^ (bit_cast::<31, 8>(self.seed.val()) << 5))
            .replace_bit(0, self.state.q.val().get_bit(30) == self.state.q.val().get_bit(27));
        self.value.next = self.state.q.val();
    }
}
