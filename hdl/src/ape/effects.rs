//! What the host's writes do.

use rust_hdl::prelude::*;
use troop_spec::{ecc::CHECK_BITS, map::ape::control::*};

use super::request::{Numbers, Request};
use crate::{
    mad::{Commands, FLAG_BITS, FlagBits, REGISTER_BITS, WordBits, WordLayout},
    mesh::{HostTransfer, NODE_BITS, STORED_BITS},
    parts::{Stage, bundle, constants},
    zcpu::Orders,
};

constants! {
    /// The commands of the control register.
    pub struct Controls {
        reset: Bits<32> = RESET.mask(),
        clear_flags: Bits<32> = RESET.mask() | CLEAR_FLAGS.mask(),
        acknowledge: Bits<32> = RESET.mask() | ACKNOWLEDGE.mask() | START.mask(),
        start: Bits<32> = START.mask(),
        halt: Bits<32> = HALT.mask(),
        /// Those that a running core refuses.
        when_halted: Bits<32> = RESET.mask() | CLEAR_FLAGS.mask() | ACKNOWLEDGE.mask() | START.mask(),
    }
}

bundle! {
    /// The registers that only the host changes.
    pub struct Settings {
        trap_flags: FlagBits,
        node: Bits<NODE_BITS>,
        flip_data: Bits<32>,
        flip_check: Bits<CHECK_BITS>,
    }
}

bundle! {
    /// Commands that are not the Z-CPU's alone.
    struct Pulses {
        reset: Bit,
        clear_flags: Bit,
        acknowledge: Bit,
    }
}

/// Every output follows `request` by one clock.
#[derive(LogicBlock, Default)]
pub struct Effects {
    pub clock: Signal<In, Clock>,
    /// Halts the core, and resets it as soon as it has halted.
    pub reset: Signal<In, Bit>,
    pub halted: Signal<In, Bit>,
    /// The request found the core idle, and may do anything.
    pub open: Signal<In, Bit>,
    pub request: Request<In>,
    /// For one clock: the request is new.
    pub begins: Signal<In, Bit>,
    /// A read is waiting for its answer.
    pub waiting: Signal<In, Bit>,
    pub orders: Orders<Out>,
    /// The same as in `orders`.
    pub halt: Signal<Out, Bit>,
    pub transfer: HostTransfer<Out>,
    pub commands: Commands<Out>,
    pub acknowledge: Signal<Out, Bit>,
    pub settings: Settings<Out>,
    /// At once: the request sets a register.
    pub sets_register: Signal<Out, Bit>,
    of: Numbers,
    command: Controls,
    at: WordLayout,
    writes: Signal<Local, Bit>,
    sets: Signal<Local, Bit>,
    controls: Signal<Local, Bits<32>>,
    resetting: DFF<Bit>,
    trap_flags: DFF<FlagBits>,
    node: DFF<Bits<NODE_BITS>>,
    flip_data: DFF<Bits<32>>,
    flip_check: DFF<Bits<CHECK_BITS>>,
    pulses: Stage<Pulses>,
    order: Stage<Orders>,
    host: Stage<HostTransfer>,
}

impl Logic for Effects {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, pulses, order, host);
        dff_setup!(self, clock, resetting, trap_flags, node, flip_data, flip_check);
        self.writes.next = self.begins.val() & self.request.write.val() & self.open.val();
        self.sets.next = self.writes.val() & self.request.register.val();
        self.sets_register.next = self.sets.val();
        if self.sets.val() {
            if self.request.number.val() == self.of.trap_flags.val() {
                self.trap_flags.d.next = self.request.value.val().get_bits::<FLAG_BITS>(0);
            }
            if self.request.number.val() == self.of.node.val() {
                self.node.d.next = self.request.value.val().get_bits::<NODE_BITS>(0);
            }
            if self.request.number.val() == self.of.flip_data.val() {
                self.flip_data.d.next = self.request.value.val();
            }
            if self.request.number.val() == self.of.flip_check.val() {
                self.flip_check.d.next = self.request.value.val().get_bits::<CHECK_BITS>(0);
            }
        }
        self.settings.trap_flags.next = self.trap_flags.q.val();
        self.settings.node.next = self.node.q.val();
        self.settings.flip_data.next = self.flip_data.q.val();
        self.settings.flip_check.next = self.flip_check.q.val();

        self.controls.next = 0.into();
        if self.begins.val()
            & self.request.write.val()
            & self.request.register.val()
            & (self.request.number.val() == self.of.control.val())
        {
            self.controls.next = self.request.value.val();
            if !self.open.val() {
                self.controls.next = self.controls.val() & !self.command.when_halted.val();
            }
        }
        self.resetting.d.next = self.reset.val() | (self.resetting.q.val() & !self.halted.val());
        if self.resetting.q.val() {
            self.controls.next = self.command.halt.val();
            if self.halted.val() {
                self.controls.next = self.controls.val() | self.command.reset.val();
            }
        }
        self.pulses.d.reset.next = (self.controls.val() & self.command.reset.val()) != 0;
        self.pulses.d.clear_flags.next =
            (self.controls.val() & self.command.clear_flags.val()) != 0;
        self.pulses.d.acknowledge.next =
            (self.controls.val() & self.command.acknowledge.val()) != 0;
        self.commands.reset.next = self.pulses.q.reset.val();
        self.commands.clear_flags.next = self.pulses.q.clear_flags.val();
        self.commands.trap_flags.next = self.trap_flags.q.val();
        self.acknowledge.next = self.pulses.q.acknowledge.val();

        self.order.d.reset.next = (self.controls.val() & self.command.reset.val()) != 0;
        self.order.d.start.next = (self.controls.val() & self.command.start.val()) != 0;
        self.order.d.halt.next = (self.controls.val() & self.command.halt.val()) != 0;
        self.order.d.set_pc.next =
            self.sets.val() & (self.request.number.val() == self.of.pc.val());
        self.order.d.set_budget.next =
            self.sets.val() & (self.request.number.val() == self.of.budget.val());
        self.order.d.write_register.next = self.writes.val() & self.request.z_register.val();
        self.order.d.write_data.next = self.writes.val() & self.request.data.val();
        self.order.d.write_lane.next = self.writes.val() & self.request.program.val();
        self.order.d.read_lane.next = self.waiting.val() & self.request.program.val();
        self.order.d.index.next = self.request.index.val();
        self.order.d.value.next = self.request.value.val();
        self.halt.next = self.order.q.halt.val();
        Orders::join(&mut self.order.q, &mut self.orders);

        self.host.d.read.next = self.begins.val()
            & !self.request.write.val()
            & self.open.val()
            & self.request.node_memory.val();
        self.host.d.write.next = self.writes.val() & self.request.node_memory.val();
        self.host.d.write_all.next = self.writes.val() & self.request.broadcast.val();
        self.host.d.refill.next = false;
        self.host.d.address.next = self.request.index.val();
        self.host.d.data.next = self.request.value.val();
        self.host.d.flip.next = (bit_cast::<STORED_BITS, CHECK_BITS>(self.flip_check.q.val())
            << 32)
            | bit_cast::<STORED_BITS, 32>(self.flip_data.q.val());
        self.host.d.word.next = 0.into();
        if self.waiting.val() & self.request.mad_register.val() {
            self.host.d.word.next = (bit_cast::<{ WordBits::BITS }, 2>(self.at.store.val())
                << self.at.transfer.val())
                | (bit_cast::<{ WordBits::BITS }, REGISTER_BITS>(
                    self.request.index.val().get_bits::<REGISTER_BITS>(0),
                ) << self.at.r.val());
        }
        self.host.d.show_status.next = self.request.node_status.val();
        HostTransfer::join(&mut self.host.q, &mut self.transfer);
    }
}
