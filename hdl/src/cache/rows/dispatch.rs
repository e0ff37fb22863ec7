//! Hands the entries to the mesh, each as soon as its rows have moved, with the row of the cache in
//! place of its address.
//!
//! ```text
//!  clock   0     1           2                       3        4
//!          go    read word   word out, read origin   compose  address out
//! ```

use rust_hdl::prelude::*;

use super::{
    Row, SLOT_BITS,
    intake::{Origin, Work},
    presence::Visit,
};
use crate::{
    cache::Index,
    mad::WordBits,
    parts::{Parameter, Stage, Table, bundle},
    zcpu::PC_BITS,
};

bundle! {
    /// A slot that no entry may have, because a row of the cache moves in it.
    pub struct Steal {
        fill: Bit,
        spill: Bit,
        row: Row,
    }
}

bundle! {
    /// What the mesh takes in a transfer's clock 1, and what names a fault in it.
    pub struct Dispatched {
        address: Bits<32>,
        /// It is one of the Z-CPU's.
        issued: Bit,
        /// For the host's transfers and stolen slots.
        row: Row,
        read: Bit,
        write: Bit,
        write_all: Bit,
        refill: Bit,
        /// The program's address, or the host's word.
        given: Bits<32>,
        pc: Bits<PC_BITS>,
    }
}

bundle! {
    /// Where the look-up found an entry's row, if it has one.
    struct Place {
        found: Bit,
        row: Row,
    }
}

bundle! {
    /// An entry, or a stolen slot, on its way.
    struct Slot {
        valid: Bit,
        entry: Index,
        fill: Bit,
        row: Row,
    }
}

#[derive(LogicBlock, Default)]
pub struct Dispatch {
    pub clock: Signal<In, Clock>,
    /// The entry `tail` is new.
    pub enters: Signal<In, Bit>,
    pub tail: Signal<In, Index>,
    pub work: Work<In>,
    pub origin: Origin<In>,
    pub visit: Visit<In>,
    /// Two entries that may not go yet.
    pub fill_limit: Signal<In, Index>,
    pub spill_limit: Signal<In, Index>,
    pub steal: Steal<In>,
    /// The next entry to go.
    pub issued: Signal<Out, Index>,
    /// Zero where no entry goes.
    pub word: Signal<Out, WordBits>,
    pub dispatched: Dispatched<Out>,
    row_mask: Parameter<SLOT_BITS>,
    works: Table<Work>,
    origins: Table<Origin>,
    places: Table<Place>,
    next: DFF<Index>,
    goes: Signal<Local, Bit>,
    first: Stage<Slot>,
    second: Stage<Slot>,
    third: Stage<Slot>,
    held: DFF<WordBits>,
    traced: Stage<Origin>,
    placed: Stage<Place>,
    stage: Stage<Dispatched>,
}

impl Dispatch {
    pub fn new(entries: u32, rows: u32) -> Self {
        Self {
            row_mask: Parameter::new(rows.next_power_of_two() - 1),
            works: Table::new(entries),
            origins: Table::new(entries),
            places: Table::new(entries),
            ..Self::default()
        }
    }
}

impl Logic for Dispatch {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, works, origins, places, first, second, third, held);
        clock!(self, clock, traced, placed, stage);
        dff_setup!(self, clock, next);
        self.works.write.next = self.enters.val();
        self.works.write_address.next = self.tail.val();
        Work::join(&mut self.work, &mut self.works.d);
        self.origins.write.next = self.enters.val();
        self.origins.write_address.next = self.tail.val();
        Origin::join(&mut self.origin, &mut self.origins.d);
        self.places.write.next = self.visit.ends.val();
        self.places.write_address.next = self.visit.entry.val();
        self.places.d.found.next = self.visit.touches.val();
        self.places.d.row.next = self.visit.row.val();

        self.goes.next = (self.next.q.val() != self.fill_limit.val())
            & (self.next.q.val() != self.spill_limit.val())
            & !self.steal.fill.val()
            & !self.steal.spill.val();
        if self.goes.val() {
            self.next.d.next = self.next.q.val() + 1;
        }
        self.issued.next = self.next.q.val();
        self.first.d.valid.next = self.goes.val();
        self.first.d.entry.next = self.next.q.val();
        self.first.d.fill.next = self.steal.fill.val();
        self.first.d.row.next = self.steal.row.val();
        Slot::join(&mut self.first.q, &mut self.second.d);
        Slot::join(&mut self.second.q, &mut self.third.d);

        self.works.read_address.next = self.first.q.entry.val();
        self.held.d.next = 0.into();
        if self.first.q.valid.val() {
            self.held.d.next = self.works.q.word.val();
        }
        self.word.next = self.held.q.val();

        self.origins.read_address.next = self.second.q.entry.val();
        self.places.read_address.next = self.second.q.entry.val();
        Origin::join(&mut self.origins.q, &mut self.traced.d);
        self.placed.d.found.next = self.places.q.found.val();
        self.placed.d.row.next = self.places.q.row.val() & self.row_mask.val();

        self.stage.d.address.next = self.traced.q.address.val();
        if self.placed.q.found.val() {
            self.stage.d.address.next = ((self.traced.q.address.val() >> 24) << 24)
                | bit_cast::<32, SLOT_BITS>(self.placed.q.row.val());
        } else if self.traced.q.bad.val() {
            self.stage.d.address.next = self.traced.q.address.val() | (bits::<32>(1) << 31);
        }
        self.stage.d.row.next = self.third.q.row.val();
        if self.third.q.valid.val() {
            self.stage.d.row.next = self.placed.q.row.val();
        }
        self.stage.d.issued.next = self.third.q.valid.val()
            & !(self.traced.q.read.val()
                | self.traced.q.write.val()
                | self.traced.q.write_all.val());
        self.stage.d.read.next = self.third.q.valid.val() & self.traced.q.read.val();
        self.stage.d.write.next = self.third.q.valid.val() & self.traced.q.write.val();
        self.stage.d.write_all.next = self.third.q.valid.val() & self.traced.q.write_all.val();
        self.stage.d.refill.next = self.third.q.fill.val();
        self.stage.d.given.next = self.traced.q.address.val();
        self.stage.d.pc.next = self.traced.q.pc.val();
        Dispatched::join(&mut self.stage.q, &mut self.dispatched);
    }
}
