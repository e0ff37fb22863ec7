//! How long either end waits for a sign of life.

use rust_hdl::prelude::*;
use troop_spec::net::{SILENCE, SLOW_DUMMY_CYCLES, SLOW_SILENCE};

/// A count of clocks, up to the longer limit.
pub type Quiet = Bits<{ clog2(SLOW_SILENCE as usize) }>;

// `hdl_gen` takes no named constant in an expression.
const _: () = assert!(SILENCE == 1 << 5 && SLOW_DUMMY_CYCLES == 1 << 4);

/// Says, at once, whether a silence has lasted long enough.
#[derive(LogicBlock, Default)]
pub struct Watchdog {
    pub dummy_cycles: Signal<In, Bits<8>>,
    pub clocks: Signal<In, Quiet>,
    pub expired: Signal<Out, Bit>,
}

impl Logic for Watchdog {
    #[hdl_gen]
    fn update(&mut self) {
        self.expired.next = self.clocks.val().all()
            | (self.clocks.val().get_bits::<5>(0).all()
                & !self.dummy_cycles.val().get_bits::<4>(4).any());
    }
}
