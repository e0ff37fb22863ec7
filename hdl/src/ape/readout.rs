//! What the host's reads give.

use rust_hdl::prelude::*;
use troop_spec::{ecc::CHECK_BITS, isa::LANE_BITS, map::ape::status::*};

use super::{
    effects::Settings,
    faults::{CODE_BITS, Cause},
    filler::{COUNT_BITS, Fill},
    request::{Numbers, Request},
};
use crate::{
    mad::FLAG_BITS,
    mesh::NODE_BITS,
    parts::constants,
    zcpu::{PC_BITS, View},
};

constants! {
    /// Where the fields of the status register begin.
    struct StatusLayout {
        halted: Bits<5> = HALTED.offset,
        trapped: Bits<5> = TRAPPED.offset,
        refused: Bits<5> = REFUSED.offset,
        fault: Bits<5> = FAULT.offset,
    }
}

/// `word` is what the request names, at once; zero where nothing can be read.
#[derive(LogicBlock, Default)]
pub struct Readout {
    pub request: Request<In>,
    pub view: View<In>,
    pub cause: Cause<In>,
    pub settings: Settings<In>,
    pub fill: Fill<In>,
    pub stalls: Signal<In, Bits<64>>,
    pub refused: Signal<In, Bit>,
    pub from_node: Signal<In, Bits<32>>,
    pub word: Signal<Out, Bits<32>>,
    of: Numbers,
    at: StatusLayout,
}

impl Logic for Readout {
    #[hdl_gen]
    fn update(&mut self) {
        // At most one choice is made, so an OR of them all serves, and is shallower than a chain.
        self.word.next = 0.into();
        if self.request.chosen.val().get_bit(self.of.status.val().index()) {
            self.word.next = self.word.val()
                | (bit_cast::<32, 1>((self.view.halted.val() & !self.fill.busy.val()).into())
                    << self.at.halted.val())
                | (bit_cast::<32, 1>(self.cause.trapped.val().into()) << self.at.trapped.val())
                | (bit_cast::<32, 1>(self.refused.val().into()) << self.at.refused.val())
                | (bit_cast::<32, CODE_BITS>(self.cause.fault.val()) << self.at.fault.val());
        }
        if self.request.chosen.val().get_bit(self.of.budget.val().index()) {
            self.word.next = self.word.val() | self.view.budget.val();
        }
        if self.request.chosen.val().get_bit(self.of.pc.val().index()) {
            self.word.next = self.word.val() | bit_cast::<32, PC_BITS>(self.view.pc.val());
        }
        if self.request.chosen.val().get_bit(self.of.next_pc.val().index()) {
            self.word.next = self.word.val() | bit_cast::<32, PC_BITS>(self.view.next_pc.val());
        }
        if self.request.chosen.val().get_bit(self.of.trap_code.val().index()) {
            self.word.next = self.word.val() | self.cause.trap_code.val();
        }
        if self.request.chosen.val().get_bit(self.of.fault_pc.val().index()) {
            self.word.next = self.word.val() | bit_cast::<32, PC_BITS>(self.cause.pc.val());
        }
        if self.request.chosen.val().get_bit(self.of.fault_value.val().index()) {
            self.word.next = self.word.val() | self.cause.value.val();
        }
        if self.request.chosen.val().get_bit(self.of.fault_node.val().index()) {
            self.word.next = self.word.val() | bit_cast::<32, NODE_BITS>(self.cause.node.val());
        }
        if self.request.chosen.val().get_bit(self.of.cycles_low.val().index()) {
            self.word.next = self.word.val() | self.view.cycles.val().get_bits::<32>(0);
        }
        if self.request.chosen.val().get_bit(self.of.cycles_high.val().index()) {
            self.word.next = self.word.val() | self.view.cycles.val().get_bits::<32>(32);
        }
        if self.request.chosen.val().get_bit(self.of.flops_low.val().index()) {
            self.word.next = self.word.val() | self.view.flops.val().get_bits::<32>(0);
        }
        if self.request.chosen.val().get_bit(self.of.flops_high.val().index()) {
            self.word.next = self.word.val() | self.view.flops.val().get_bits::<32>(32);
        }
        if self.request.chosen.val().get_bit(self.of.trap_flags.val().index()) {
            self.word.next =
                self.word.val() | bit_cast::<32, FLAG_BITS>(self.settings.trap_flags.val());
        }
        if self.request.chosen.val().get_bit(self.of.node.val().index()) {
            self.word.next = self.word.val() | bit_cast::<32, NODE_BITS>(self.settings.node.val());
        }
        if self.request.chosen.val().get_bit(self.of.flip_data.val().index()) {
            self.word.next = self.word.val() | self.settings.flip_data.val();
        }
        if self.request.chosen.val().get_bit(self.of.flip_check.val().index()) {
            self.word.next =
                self.word.val() | bit_cast::<32, CHECK_BITS>(self.settings.flip_check.val());
        }
        if self.request.chosen.val().get_bit(self.of.stall_low.val().index()) {
            self.word.next = self.word.val() | self.stalls.val().get_bits::<32>(0);
        }
        if self.request.chosen.val().get_bit(self.of.stall_high.val().index()) {
            self.word.next = self.word.val() | self.stalls.val().get_bits::<32>(32);
        }
        if self.request.chosen.val().get_bit(self.of.fill_address.val().index()) {
            self.word.next = self.word.val() | (bit_cast::<32, 30>(self.fill.address.val()) << 2);
        }
        if self.request.chosen.val().get_bit(self.of.fill_value.val().index()) {
            self.word.next = self.word.val() | self.fill.value.val();
        }
        if self.request.chosen.val().get_bit(self.of.fill_count.val().index()) {
            self.word.next = self.word.val() | bit_cast::<32, COUNT_BITS>(self.fill.count.val());
        }
        if self.request.node_status.val()
            | self.request.mad_register.val()
            | self.request.node_memory.val()
        {
            self.word.next = self.word.val() | self.from_node.val();
        }
        if self.request.z_register.val() {
            self.word.next = self.word.val() | self.view.register.val();
        }
        if self.request.data.val() {
            self.word.next = self.word.val() | self.view.data.val();
        }
        if self.request.program.val() {
            self.word.next = self.word.val() | bit_cast::<32, LANE_BITS>(self.view.lane.val());
        }
    }
}
