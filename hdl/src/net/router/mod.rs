//! RN1: a circuit switch with eight inputs, and two equivalent outputs in each of four directions.
//!
//! Each symbol is registered once, as it comes in. A route is decoded on the way into that register,
//! so one clock is enough to choose its output and cross to it:
//!
//! ```text
//!  clock            0       1       2       3       4        5
//!  input forward    route   data    turn
//!  output forward           route   data    turn
//!  input backward                                   report   checksum   then the next stage's
//! ```

mod direction;
mod inlet;

use rust_hdl::prelude::*;
use troop_spec::net::ROUTER_PORTS;

use self::{direction::Direction, inlet::Inlet};
use super::{LinkEnd, LinkStart, Symbol, lfsr::Lfsr};
use crate::parts::Attribute;

/// One router. It needs no reset: two idle symbols close any circuit.
#[derive(LogicBlock, Default)]
pub struct Router {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// Makes it two crossbars: inputs 0 to 3 reach only the even outputs, and the others the odd.
    pub crossbars: Signal<In, Bit>,
    /// Sets its random choices apart from those of other routers.
    pub seed: Signal<In, Bits<8>>,
    /// Where circuits come in.
    pub inputs: [LinkEnd; ROUTER_PORTS],
    /// Outputs 2d and 2d + 1 go in direction d.
    pub outputs: [LinkStart; ROUTER_PORTS],
    /// The name of its scope in a waveform.
    label: Attribute,
    lfsr: Lfsr,
    inlets: [Inlet; ROUTER_PORTS],
    directions: [Direction; 4],
    returned: [DFF<Symbol>; ROUTER_PORTS],
    /// A bit for each input.
    among: Signal<Local, Bits<ROUTER_PORTS>>,
    crossing: Signal<Local, Symbol>,
    found: Signal<Local, Bits<2>>,
}

impl Router {
    /// Router 1.2 of a network is `router_1_2`.
    pub(crate) fn at(place: troop_spec::net::Router) -> Self {
        let label = Attribute::new(format_args!("router_{}_{}", place.stage, place.index));
        Self { label, ..Self::default() }
    }
}

impl Logic for Router {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, lfsr);
        self.lfsr.seed.next = self.seed.val();
        self.among.next = 0.into();
        for d in 0..4 {
            self.directions[d].clock.next = self.clock.val();
            self.directions[d].crossbars.next = self.crossbars.val();
            self.directions[d].coin.next = self.lfsr.value.val().get_bit(7 * d);
            for i in 0..8 {
                self.among.next =
                    self.among.val().replace_bit(i, self.inlets[i].wants.val().get_bit(d));
            }
            self.directions[d].wanting.next = self.among.val();
            for i in 0..8 {
                self.among.next = self.among.val().replace_bit(i, self.inlets[i].leaving.val());
            }
            self.directions[d].leaving.next = self.among.val();
        }

        for d in 0..4 {
            for k in 0..2 {
                self.crossing.next = 0.into();
                for i in 0..8 {
                    if self.directions[d].selects[k].val().get_bit(i) {
                        self.crossing.next = self.crossing.val() | self.inlets[i].symbol.val();
                    }
                }
                self.outputs[2 * d + k].forward.next = self.crossing.val();
                self.returned[2 * d + k].clock.next = self.clock.val();
                self.returned[2 * d + k].d.next = self.outputs[2 * d + k].backward.val();
            }
        }

        for i in 0..8 {
            self.crossing.next = 0.into();
            self.found.next = 0.into();
            for d in 0..4 {
                for k in 0..2 {
                    if self.directions[d].owners[k].val().get_bit(i) {
                        self.crossing.next = self.crossing.val() | self.returned[2 * d + k].q.val();
                        self.found.next = self.found.val().replace_bit(k, true);
                    }
                }
            }
            self.inlets[i].clock.next = self.clock.val();
            self.inlets[i].returned.next = self.crossing.val();
            self.inlets[i].holds.next = self.found.val();
            LinkEnd::link(&mut self.inputs[i], &mut self.inlets[i].link);
        }
    }
}
