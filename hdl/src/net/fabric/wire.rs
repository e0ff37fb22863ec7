//! One direction of a link, which can be cut or made noisy. It adds no clock.

use rust_hdl::prelude::*;

use crate::{net::Symbol, parts::bundle};

/// A chance, in units of 2⁻²⁴.
type Chance = Bits<25>;

bundle! {
    /// What is wrong with a network.
    pub struct Faults {
        /// A bit for each router that sends nothing, either way.
        dead: Bits<64>,
        /// The chance that a wire has one of its nine bits flipped in a clock, be it in use or not.
        noise: Chance,
        /// Chooses the flips, and the routers' random choices.
        seed: Bits<32>,
    }
}

#[derive(LogicBlock, Default)]
pub struct Wire {
    pub clock: Signal<In, Clock>,
    pub noise: Signal<In, Chance>,
    pub seed: Signal<In, Bits<32>>,
    /// A number that no other wire has.
    pub name: Signal<In, Bits<16>>,
    pub cut: Signal<In, Bit>,
    pub sent: Signal<In, Symbol>,
    pub received: Signal<Out, Symbol>,
    state: DFF<Bits<32>>,
    flip: DFF<Symbol>,
    mixed: Signal<Local, Bits<32>>,
    byte: Signal<Local, Bits<12>>,
}

impl Logic for Wire {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, state, flip);
        // Marsaglia's xorshift. The sum keeps different wires from being shifts of one sequence.
        self.mixed.next = self.state.q.val() ^ (self.state.q.val() << 13);
        self.mixed.next = self.mixed.val() ^ (self.mixed.val() >> 17);
        self.mixed.next = self.mixed.val() ^ (self.mixed.val() << 5);
        self.byte.next = bit_cast::<12, 8>(self.state.q.val().get_bits::<8>(0));
        self.flip.d.next = 0.into();
        if self.noise.val() != 0 {
            self.state.d.next =
                self.mixed.val() + (self.seed.val() ^ (bit_cast::<32, 16>(!self.name.val()) << 12));
            if bit_cast::<25, 24>(self.state.q.val().get_bits::<24>(8)) < self.noise.val() {
                self.flip.d.next =
                    bits::<9>(1) << ((self.byte.val() << 3) + self.byte.val()).get_bits::<4>(8);
            }
        }
        self.received.next = self.sent.val() ^ self.flip.q.val();
        if self.cut.val() {
            self.received.next = self.flip.q.val();
        }
    }
}
