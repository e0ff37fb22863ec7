//! Shares out SDRAM's data pins among the nodes, the lowest to node 0.

use rust_hdl::prelude::*;

use super::row_port::{RowLines, RowTraffic, WIRE_BITS};
use crate::parts::Parameter;

#[derive(LogicBlock, Default)]
pub struct RowPins {
    pub clock: Signal<In, Clock>,
    pub traffic: RowTraffic<In>,
    /// For each node, at once.
    pub lines: Vec<RowLines<Out>>,
    pub leaving: Vec<Signal<In, Bits<WIRE_BITS>>>,
    /// All that was leaving a clock ago.
    pub beat: Signal<Out, Bits<32>>,
    wires: Parameter<6>,
    /// A node's lowest pin.
    pin: Signal<Local, Bits<6>>,
    coming: Signal<Local, Bits<32>>,
    going: Signal<Local, Bits<WIRE_BITS>>,
    gathered: Signal<Local, Bits<32>>,
    held: DFF<Bits<32>>,
}

impl RowPins {
    pub fn new(nodes: u32, wires: u32) -> Self {
        Self {
            lines: (0..nodes).map(|_| RowLines::default()).collect(),
            leaving: (0..nodes).map(|_| Signal::default()).collect(),
            wires: Parameter::new(wires),
            ..Self::default()
        }
    }
}

impl Logic for RowPins {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, held);
        self.pin.next = 0.into();
        self.gathered.next = 0.into();
        for i in 0..self.lines.len() {
            self.coming.next = self.traffic.beat.val() >> self.pin.val();
            self.lines[i].wires.next = self.coming.val().get_bits::<WIRE_BITS>(0);
            self.lines[i].shift.next = self.traffic.shift.val();
            self.lines[i].fill.next = self.traffic.fill.val();
            self.lines[i].spill.next = self.traffic.spill.val();
            self.going.next = self.leaving[i].val();
            self.gathered.next = self.gathered.val()
                | (bit_cast::<32, WIRE_BITS>(self.going.val()) << self.pin.val());
            self.pin.next = self.pin.val() + self.wires.val();
        }
        self.held.d.next = self.gathered.val();
        self.beat.next = self.held.q.val();
    }
}
