//! Makes one word of program or data memory present: for a kept access, a fetch or the host.
//!
//! The Z-CPU stands still meanwhile, and takes this block's orders in place of the host's. Naming a
//! word in them also looks it up.

use rust_hdl::prelude::*;

use super::directory::Found;
use crate::{
    cache::Address,
    parts::{ADDRESS_BITS, Stage, bundle},
    zcpu::{DataAccess, Orders, PC_BITS, REGISTER_BITS},
};

bundle! {
    /// A word that the host is about to read or write.
    pub struct Need {
        stands: Bit,
        program: Bit,
        index: Address,
        write: Bit,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Idle,
    Look,
    Swap,
    Mark,
    /// A kept load is reading its word.
    Read,
    Repeat,
    /// The last order takes effect, and the Z-CPU's own fetch is looked up afresh.
    Rest,
}

#[derive(LogicBlock, Default)]
pub struct Server {
    pub clock: Signal<In, Clock>,
    /// Nothing else uses SDRAM, and no word is in the Z-CPU's pipelines.
    pub quiet: Signal<In, Bit>,
    pub busy: Signal<Out, Bit>,
    pub kept: DataAccess<In>,
    pub repeated: Signal<Out, Bit>,
    pub fetch_missed: Signal<In, Bit>,
    pub pc: Signal<In, Bits<PC_BITS>>,
    pub need: Need<In>,
    pub served: Signal<Out, Bit>,
    /// The orders follow the host's by one clock.
    pub host: Orders<In>,
    pub orders: Orders<Out>,
    pub data: Signal<In, Bits<32>>,
    /// Which memory `found` is about, and `mark` for.
    pub program: Signal<Out, Bit>,
    pub found: Found<In>,
    pub mark: Signal<Out, Bit>,
    pub dirties: Signal<Out, Bit>,
    /// These lead to the [`Swap`](super::swap::Swap).
    pub swap: Signal<Out, Bit>,
    pub swapped: Signal<In, Bit>,
    pub swap_index: Signal<In, Address>,
    pub swap_write: Signal<In, Bit>,
    pub swap_value: Signal<In, Bits<32>>,
    state: DFF<State>,
    working: DFF<Bit>,
    /// The clocks in this state, one bit for each.
    clocks: DFF<Bits<4>>,
    in_program: DFF<Bit>,
    for_host: DFF<Bit>,
    writes: DFF<Bit>,
    index: DFF<Address>,
    order: Stage<Orders>,
}

impl Logic for Server {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, order);
        dff_setup!(self, clock, state, working, clocks, in_program, for_host, writes, index);
        Orders::join(&mut self.host, &mut self.order.d);
        self.clocks.d.next = (self.clocks.q.val() << 1) | 1;
        self.swap.next = false;
        self.mark.next = false;
        self.served.next = false;
        self.repeated.next = false;
        match self.state.q.val() {
            State::Idle => {
                self.clocks.d.next = 0.into();
                self.for_host.d.next = self.need.stands.val();
                if self.need.stands.val() {
                    self.in_program.d.next = self.need.program.val();
                    self.writes.d.next = self.need.write.val();
                    self.index.d.next = self.need.index.val();
                } else if self.kept.accesses.val() {
                    self.in_program.d.next = false;
                    self.writes.d.next = self.kept.store.val();
                    self.index.d.next = self.kept.address.val();
                } else {
                    self.in_program.d.next = true;
                    self.writes.d.next = false;
                    self.index.d.next = bit_cast::<ADDRESS_BITS, PC_BITS>(self.pc.val()) << 3;
                }
                if self.quiet.val()
                    & (self.need.stands.val() | self.kept.accesses.val() | self.fetch_missed.val())
                {
                    self.working.d.next = true;
                    self.state.d.next = State::Look;
                }
            }
            State::Look => {
                self.order.d.index.next = self.index.q.val();
                self.order.d.read_lane.next = self.in_program.q.val();
                if self.clocks.q.val().get_bit(3) {
                    self.state.d.next = State::Mark;
                    if !self.found.present.val() {
                        self.swap.next = true;
                        self.state.d.next = State::Swap;
                    }
                }
            }
            State::Swap => {
                self.order.d.index.next = self.swap_index.val();
                self.order.d.value.next = self.swap_value.val();
                self.order.d.read_lane.next = self.in_program.q.val();
                self.order.d.write_lane.next = self.swap_write.val() & self.in_program.q.val();
                self.order.d.write_data.next = self.swap_write.val() & !self.in_program.q.val();
                if self.swapped.val() {
                    self.state.d.next = State::Mark;
                }
            }
            State::Mark => {
                self.mark.next = true;
                self.clocks.d.next = 0.into();
                if self.for_host.q.val() {
                    self.served.next = true;
                    self.working.d.next = false;
                    self.state.d.next = State::Idle;
                } else if self.in_program.q.val() {
                    self.state.d.next = State::Rest;
                } else {
                    self.state.d.next = State::Read;
                }
            }
            State::Read => {
                self.order.d.index.next = self.index.q.val();
                if self.clocks.q.val().get_bit(3) {
                    self.state.d.next = State::Repeat;
                }
            }
            State::Repeat => {
                if self.writes.q.val() {
                    self.order.d.write_data.next = true;
                    self.order.d.index.next = self.index.q.val();
                    self.order.d.value.next = self.kept.value.val();
                } else {
                    self.order.d.write_register.next = true;
                    self.order.d.index.next =
                        bit_cast::<ADDRESS_BITS, REGISTER_BITS>(self.kept.d.val());
                    self.order.d.value.next = self.data.val();
                }
                self.repeated.next = true;
                self.clocks.d.next = 0.into();
                self.state.d.next = State::Rest;
            }
            State::Rest => {
                if self.clocks.q.val().get_bit(3) {
                    self.working.d.next = false;
                    self.state.d.next = State::Idle;
                }
            }
        }
        self.dirties.next =
            self.writes.q.val() | (self.found.present.val() & self.found.dirty.val());
        self.busy.next = self.working.q.val();
        self.program.next = self.in_program.q.val();
        Orders::join(&mut self.order.q, &mut self.orders);
    }
}
