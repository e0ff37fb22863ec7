//! What the host's reads give.

use rust_hdl::prelude::*;
use troop_spec::{ecc::CHECK_BITS, isa::LANE_BITS, map::ape::status::*};

use super::{
    effects::Settings,
    faults::{CODE_BITS, Cause},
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
    pub refused: Signal<In, Bit>,
    pub from_node: Signal<In, Bits<32>>,
    pub word: Signal<Out, Bits<32>>,
    of: Numbers,
    at: StatusLayout,
    register: Signal<Local, Bits<32>>,
}

impl Logic for Readout {
    #[hdl_gen]
    fn update(&mut self) {
        self.register.next = 0.into();
        if self.request.number.val() == self.of.status.val() {
            self.register.next = (bit_cast::<32, 1>(self.view.halted.val().into())
                << self.at.halted.val())
                | (bit_cast::<32, 1>(self.cause.trapped.val().into()) << self.at.trapped.val())
                | (bit_cast::<32, 1>(self.refused.val().into()) << self.at.refused.val())
                | (bit_cast::<32, CODE_BITS>(self.cause.fault.val()) << self.at.fault.val());
        } else if self.request.number.val() == self.of.budget.val() {
            self.register.next = self.view.budget.val();
        } else if self.request.number.val() == self.of.pc.val() {
            self.register.next = bit_cast::<32, PC_BITS>(self.view.pc.val());
        } else if self.request.number.val() == self.of.next_pc.val() {
            self.register.next = bit_cast::<32, PC_BITS>(self.view.next_pc.val());
        } else if self.request.number.val() == self.of.trap_code.val() {
            self.register.next = self.cause.trap_code.val();
        } else if self.request.number.val() == self.of.fault_pc.val() {
            self.register.next = bit_cast::<32, PC_BITS>(self.cause.pc.val());
        } else if self.request.number.val() == self.of.fault_value.val() {
            self.register.next = self.cause.value.val();
        } else if self.request.number.val() == self.of.fault_node.val() {
            self.register.next = bit_cast::<32, NODE_BITS>(self.cause.node.val());
        } else if self.request.number.val() == self.of.cycles_low.val() {
            self.register.next = self.view.cycles.val().get_bits::<32>(0);
        } else if self.request.number.val() == self.of.cycles_high.val() {
            self.register.next = self.view.cycles.val().get_bits::<32>(32);
        } else if self.request.number.val() == self.of.flops_low.val() {
            self.register.next = self.view.flops.val().get_bits::<32>(0);
        } else if self.request.number.val() == self.of.flops_high.val() {
            self.register.next = self.view.flops.val().get_bits::<32>(32);
        } else if self.request.number.val() == self.of.trap_flags.val() {
            self.register.next = bit_cast::<32, FLAG_BITS>(self.settings.trap_flags.val());
        } else if self.request.number.val() == self.of.node.val() {
            self.register.next = bit_cast::<32, NODE_BITS>(self.settings.node.val());
        } else if self.request.number.val() == self.of.flip_data.val() {
            self.register.next = self.settings.flip_data.val();
        } else if self.request.number.val() == self.of.flip_check.val() {
            self.register.next = bit_cast::<32, CHECK_BITS>(self.settings.flip_check.val());
        }

        if self.request.node_status.val()
            | self.request.mad_register.val()
            | self.request.node_memory.val()
        {
            self.word.next = self.from_node.val();
        } else if self.request.z_register.val() {
            self.word.next = self.view.register.val();
        } else if self.request.data.val() {
            self.word.next = self.view.data.val();
        } else if self.request.program.val() {
            self.word.next = bit_cast::<32, LANE_BITS>(self.view.lane.val());
        } else if self.request.register.val() {
            self.word.next = self.register.val();
        } else {
            self.word.next = 0.into();
        }
    }
}
