//! The top byte of a node address.

use rust_hdl::prelude::*;
use troop_spec::{Direction as Way, isa::address::route};

use crate::parts::constants;

constants! {
    /// Sets of top bytes.
    struct Routes {
        good: Bits<16> = Way::ALL.iter().fold(1_u32, |routes, way| routes | 1 << way.code()),
    }
}

constants! {
    /// Where the fields of the top byte begin.
    pub struct RouteLayout {
        way: Bits<5> = route::WAY.offset,
        remote: Bits<5> = route::REMOTE.offset,
        spare: Bits<5> = route::SPARE.offset,
    }
}

/// Says, at once, whether the top byte is zero or a direction.
#[derive(LogicBlock, Default)]
pub struct RouteCheck {
    pub address: Signal<In, Bits<32>>,
    pub good: Signal<Out, Bit>,
    at: RouteLayout,
    routes: Routes,
}

impl Logic for RouteCheck {
    #[hdl_gen]
    fn update(&mut self) {
        self.good.next = (self.address.val().get_bits::<4>(self.at.spare.val().index()) == 0)
            & self
                .routes
                .good
                .val()
                .get_bit(self.address.val().get_bits::<4>(self.at.way.val().index()).index());
    }
}
