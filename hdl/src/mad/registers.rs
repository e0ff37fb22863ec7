//! The register file: four reads and two writes every clock.
//!
//! A block RAM has one port of each kind. So there are two banks, one written by results and one by
//! loads, each copied for every read port, and the decoder says which bank has the latest value.

use rust_hdl::prelude::*;
use troop_spec::isa::MadReg;

use super::{REGISTER_BITS, Steering};
use crate::parts::{ADDRESS_BITS, Ram, bundle};

bundle! {
    /// The registers to read, each in the clock that the timeline of the MAD gives it.
    pub struct Addresses {
        a: Bits<REGISTER_BITS>,
        b: Bits<REGISTER_BITS>,
        c: Bits<REGISTER_BITS>,
        store: Bits<REGISTER_BITS>,
    }
}

/// One read port, with its copy of both banks. `value` comes two clocks after `number`, and
/// `loaded` between them.
#[derive(LogicBlock)]
pub struct Port {
    pub clock: Signal<In, Clock>,
    pub steering: Steering<In>,
    pub result: Signal<In, Bits<32>>,
    pub load_data: Signal<In, Bits<32>>,
    pub number: Signal<In, Bits<REGISTER_BITS>>,
    pub loaded: Signal<In, Bit>,
    pub value: Signal<Out, Bits<32>>,
    results: Ram<Bits<32>>,
    loads: Ram<Bits<32>>,
    latest: DFF<Bits<32>>,
}

impl Default for Port {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            steering: Steering::default(),
            result: Signal::default(),
            load_data: Signal::default(),
            number: Signal::default(),
            loaded: Signal::default(),
            value: Signal::default(),
            results: Ram::new(MadReg::COUNT)
                .holding(MadReg::ONE.0.into(), ToBits::to_bits(1f32.to_bits())),
            loads: Ram::new(MadReg::COUNT),
            latest: DFF::default(),
        }
    }
}

impl Logic for Port {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, results, loads, latest);
        self.results.write.next = self.steering.write_result.val();
        self.results.write_address.next =
            bit_cast::<ADDRESS_BITS, REGISTER_BITS>(self.steering.result.val());
        self.results.write_data.next = self.result.val();
        self.results.read_address.next = bit_cast::<ADDRESS_BITS, REGISTER_BITS>(self.number.val());

        self.loads.write.next = self.steering.write_load.val();
        self.loads.write_address.next =
            bit_cast::<ADDRESS_BITS, REGISTER_BITS>(self.steering.load.val());
        self.loads.write_data.next = self.load_data.val();
        self.loads.read_address.next = bit_cast::<ADDRESS_BITS, REGISTER_BITS>(self.number.val());

        if self.loaded.val() {
            self.latest.d.next = self.loads.read_data.val();
        } else {
            self.latest.d.next = self.results.read_data.val();
        }
        self.value.next = self.latest.q.val();
    }
}
