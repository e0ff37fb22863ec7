//! The WAPERS wire within a chip, where two drivers cannot share a conductor.

use rust_hdl::prelude::*;

use crate::wapers::Drive;

/// What the ports do together, at once. Of two that drive the bus, low wins.
#[derive(LogicBlock, Default)]
pub struct WiredAnd {
    pub ports: Vec<Drive<In>>,
    /// Its byte is all ones while no port speaks.
    pub all: Drive<Out>,
}

impl WiredAnd {
    pub fn new(ports: usize) -> Self {
        Self { ports: (0..ports).map(|_| Drive::default()).collect(), ..Self::default() }
    }
}

impl Logic for WiredAnd {
    #[hdl_gen]
    fn update(&mut self) {
        self.all.pulls.next = 0.into();
        self.all.speaks.next = false;
        self.all.byte.next = 0xff.into();
        for i in 0..self.ports.len() {
            self.all.pulls.next = self.all.pulls.val() | self.ports[i].pulls.val();
            if self.ports[i].speaks.val() {
                self.all.speaks.next = true;
                self.all.byte.next = self.all.byte.val() & self.ports[i].byte.val();
            }
        }
    }
}
