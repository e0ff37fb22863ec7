//! Why the core stopped: the trap, or the oldest fault with its word, value and node.

use rust_hdl::prelude::*;
use troop_spec::{
    isa::timing,
    map::ape::{Fault, status},
};

use crate::{
    mesh::{NODE_BITS, NodeFaults},
    parts::{ADDRESS_BITS, DelayLine, Stage, bundle, constants},
    zcpu::{PC_BITS, Stop},
};

/// The bits of a fault's code.
pub const CODE_BITS: usize = status::FAULT.width as usize;
/// The clock of a MAD word in which its faults come here.
pub const FAULT_ARRIVAL: usize = 15;

// A word's two MAD words have their clock 0 in its clocks 2 and 3. One clock after they arrive, the
// faults of both must first be seen in the same later word's clock 1.
const _: () =
    assert!(3 + FAULT_ARRIVAL as u32 + 1 == timing::FAULT_DELAY * timing::CLOCKS_PER_WORD + 1);

constants! {
    /// The codes of the faults.
    struct Codes {
        bounds: Bits<CODE_BITS> = Fault::Bounds.code(),
        divide_by_zero: Bits<CODE_BITS> = Fault::DivideByZero.code(),
        address: Bits<CODE_BITS> = Fault::Address.code(),
        memory: Bits<CODE_BITS> = Fault::Memory.code(),
        exception: Bits<CODE_BITS> = Fault::Exception.code(),
    }
}

bundle! {
    /// A word that was lost when the host read it.
    pub struct HostLoss {
        lost: Bit,
        address: Bits<ADDRESS_BITS>,
        node: Bits<NODE_BITS>,
    }
}

bundle! {
    /// What the host is told.
    pub struct Cause {
        trapped: Bit,
        trap_code: Bits<32>,
        fault: Bits<CODE_BITS>,
        pc: Bits<PC_BITS>,
        value: Bits<32>,
        node: Bits<NODE_BITS>,
    }
}

bundle! {
    /// The number of the word in hand.
    struct Place {
        pc: Bits<PC_BITS>,
    }
}

bundle! {
    /// Waits for the nodes' faults of the same MAD word.
    struct Stray {
        bad_address: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Faults {
    pub clock: Signal<In, Clock>,
    pub acknowledge: Signal<In, Bit>,
    pub pc: Signal<In, Bits<PC_BITS>>,
    pub stop: Stop<In>,
    /// In a MAD word's clock 1.
    pub address: Signal<In, Bits<32>>,
    /// Beside it, the word that it belongs to; empty unless a cache has delayed it.
    pub delayed_pc: Vec<Signal<In, Bits<PC_BITS>>>,
    /// In its clock 2.
    pub bad_address: Signal<In, Bit>,
    pub node_faults: NodeFaults<In>,
    pub host: HostLoss<In>,
    /// One of the late faults stands.
    pub late: Signal<Out, Bit>,
    pub cause: Cause<Out>,
    is: Codes,
    recent: Stage<Place, 2>,
    issuer: DFF<Bits<PC_BITS>>,
    old_pc: DelayLine<Bits<PC_BITS>, { FAULT_ARRIVAL - 1 }>,
    old_address: DelayLine<Bits<32>, { FAULT_ARRIVAL - 1 }>,
    stray: Stage<Stray, { FAULT_ARRIVAL - 2 }>,
    late_stands: DFF<Bit>,
    trapped: DFF<Bit>,
    trap_code: DFF<Bits<32>>,
    fault: DFF<Bits<CODE_BITS>>,
    fault_pc: DFF<Bits<PC_BITS>>,
    value: DFF<Bits<32>>,
    node: DFF<Bits<NODE_BITS>>,
}

impl Faults {
    pub fn cached() -> Self {
        Self { delayed_pc: vec![Signal::default()], ..Self::default() }
    }
}

impl Logic for Faults {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, recent, issuer, old_pc, old_address, stray);
        dff_setup!(self, clock, late_stands, trapped, trap_code, fault, fault_pc, value, node);
        self.recent.d.pc.next = self.pc.val();
        self.issuer.d.next = self.recent.q.pc.val();
        self.old_pc.d.next = self.issuer.q.val();
        for i in 0..self.delayed_pc.len() {
            self.old_pc.d.next = self.delayed_pc[i].val();
        }
        self.old_address.d.next = self.address.val();
        self.stray.d.bad_address.next = self.bad_address.val();

        if self.stop.trap.val() {
            self.trapped.d.next = true;
            self.trap_code.d.next = self.stop.x.val();
        }
        if !self.late_stands.q.val() {
            if self.stray.q.bad_address.val()
                | self.node_faults.lost_word.val()
                | self.node_faults.exception.val()
            {
                self.late_stands.d.next = true;
                self.fault_pc.d.next = self.old_pc.q.val();
                self.value.d.next = self.old_address.q.val();
                self.node.d.next = self.node_faults.node.val();
                if self.stray.q.bad_address.val() {
                    self.fault.d.next = self.is.address.val();
                } else if self.node_faults.lost_word.val() {
                    self.fault.d.next = self.is.memory.val();
                } else {
                    self.fault.d.next = self.is.exception.val();
                }
            } else if self.stop.bounds.val() | self.stop.divide_by_zero.val() {
                self.fault_pc.d.next = self.recent.q.pc.val();
                self.value.d.next = self.stop.a.val();
                self.fault.d.next = self.is.divide_by_zero.val();
                if self.stop.bounds.val() {
                    self.fault.d.next = self.is.bounds.val();
                }
            } else if self.host.lost.val() & (self.fault.q.val() == 0) {
                self.fault_pc.d.next = self.recent.q.pc.val();
                self.value.d.next = bit_cast::<32, ADDRESS_BITS>(self.host.address.val());
                self.node.d.next = self.host.node.val();
                self.fault.d.next = self.is.memory.val();
            }
        }
        if self.acknowledge.val() {
            self.late_stands.d.next = false;
            self.trapped.d.next = false;
            self.fault.d.next = 0.into();
        }

        self.late.next = self.late_stands.q.val();
        self.cause.trapped.next = self.trapped.q.val();
        self.cause.trap_code.next = self.trap_code.q.val();
        self.cause.fault.next = self.fault.q.val();
        self.cause.pc.next = self.fault_pc.q.val();
        self.cause.value.next = self.value.q.val();
        self.cause.node.next = self.node.q.val();
    }
}
