//! Station memory. It answers in one clock.

use rust_hdl::prelude::*;

use crate::{
    parts::{ADDRESS_BITS, Ram},
    wishbone::Responder,
};

#[derive(LogicBlock, Default)]
pub struct Memory {
    pub clock: Signal<In, Clock>,
    pub wb: Responder,
    cells: Ram<Bits<32>>,
    done: DFF<Bit>,
}

impl Memory {
    pub fn new(words: u32) -> Self {
        Self { cells: Ram::new(words.max(2) as usize), ..Self::default() }
    }
}

impl Logic for Memory {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, cells, done);
        self.cells.read_address.next = self.wb.adr.val().get_bits::<ADDRESS_BITS>(0);
        self.cells.write_address.next = self.wb.adr.val().get_bits::<ADDRESS_BITS>(0);
        self.cells.write_data.next = self.wb.dat_w.val();
        self.cells.write.next = self.wb.cyc.val() & self.wb.stb.val() & self.wb.we.val();
        self.done.d.next = self.wb.cyc.val() & self.wb.stb.val() & !self.done.q.val();
        self.wb.dat_r.next = self.cells.read_data.val();
        self.wb.ack.next = self.done.q.val();
    }
}
