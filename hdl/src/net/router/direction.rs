//! Shares out the two outputs of one direction.
//!
//! The even output looks at the lowest input that wants it, and the odd one at the highest, both at
//! once. If that is the same input and both are free, a coin decides.

use rust_hdl::prelude::*;
use troop_spec::net::ROUTER_PORTS;

/// A bit for each input.
type Inputs = Bits<ROUTER_PORTS>;

#[derive(LogicBlock, Default)]
pub struct Direction {
    pub clock: Signal<In, Clock>,
    pub crossbars: Signal<In, Bit>,
    pub coin: Signal<In, Bit>,
    pub wanting: Signal<In, Inputs>,
    pub leaving: Signal<In, Inputs>,
    /// For each output, the input that it carries in this clock.
    pub selects: [Signal<Out, Inputs>; 2],
    /// The same, but only from the clock after the route.
    pub owners: [Signal<Out, Inputs>; 2],
    owner: [DFF<Inputs>; 2],
    taken: [DFF<Bit>; 2],
    /// The input that each output looks at.
    first: [Signal<Local, Inputs>; 2],
    asking: Signal<Local, Inputs>,
    /// The inputs that lie beyond one that asks.
    passed: Signal<Local, Inputs>,
    granted: Signal<Local, Inputs>,
}

impl Logic for Direction {
    #[hdl_gen]
    fn update(&mut self) {
        self.asking.next = self.wanting.val();
        if self.crossbars.val() {
            self.asking.next = self.wanting.val() & 0x0f;
        }
        self.passed.next = 0.into();
        for _step in 0..7 {
            self.passed.next = (self.passed.val() | self.asking.val()) << 1;
        }
        self.first[0].next = self.asking.val() & !self.passed.val();
        if self.crossbars.val() {
            self.asking.next = self.wanting.val() & 0xf0;
        }
        self.passed.next = 0.into();
        for _step in 0..7 {
            self.passed.next = (self.passed.val() | self.asking.val()) >> 1;
        }
        self.first[1].next = self.asking.val() & !self.passed.val();

        for k in 0..2 {
            self.granted.next = self.first[k].val();
            if self.taken[k].q.val() {
                self.granted.next = 0.into();
            } else if !self.taken[1 - k].q.val() & (self.coin.val() == (k == 0)) {
                self.granted.next = self.first[k].val() & !self.first[1 - k].val();
            }
            self.selects[k].next = self.owner[k].q.val() | self.granted.val();
            self.owners[k].next = self.owner[k].q.val();

            self.owner[k].clock.next = self.clock.val();
            self.taken[k].clock.next = self.clock.val();
            self.owner[k].d.next =
                (self.owner[k].q.val() & !self.leaving.val()) | self.granted.val();
            self.taken[k].d.next =
                (self.owner[k].q.val() & !self.leaving.val()).any() | self.granted.val().any();
        }
    }
}
