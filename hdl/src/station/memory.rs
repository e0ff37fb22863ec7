//! Station memory. It answers the bus in one clock, once net-in has left it alone for one.

use rust_hdl::prelude::*;

use crate::{
    net::Access,
    parts::{ADDRESS_BITS, Ram, RamStyle},
    wishbone::Responder,
};

#[derive(LogicBlock, Default)]
pub struct Memory {
    pub clock: Signal<In, Clock>,
    pub wb: Responder,
    /// Net-in's way in. What it reads stands on the bus's `dat_r` a clock later.
    pub direct: Access<In>,
    cells: Ram<Bits<32>>,
    done: DFF<Bit>,
    address: Signal<Local, Bits<ADDRESS_BITS>>,
}

impl Memory {
    pub fn new(words: u32, style: RamStyle) -> Self {
        Self { cells: Ram::new(words.max(2) as usize).styled(style), ..Self::default() }
    }
}

impl Logic for Memory {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, cells, done);
        if self.direct.read.val() | self.direct.write.val() {
            self.address.next = self.direct.address.val();
            self.cells.write_data.next = self.direct.word.val();
            self.cells.write.next = self.direct.write.val();
            self.done.d.next = false;
        } else {
            self.address.next = self.wb.adr.val().get_bits::<ADDRESS_BITS>(0);
            self.cells.write_data.next = self.wb.dat_w.val();
            self.cells.write.next = self.wb.cyc.val() & self.wb.stb.val() & self.wb.we.val();
            self.done.d.next = self.wb.cyc.val() & self.wb.stb.val() & !self.done.q.val();
        }
        self.cells.read_address.next = self.address.val();
        self.cells.write_address.next = self.address.val();
        self.wb.dat_r.next = self.cells.read_data.val();
        self.wb.ack.next = self.done.q.val();
    }
}
