//! Knows of each row in the cache whether it has been fetched and whether it has been written, and so
//! which rows must move.

use rust_hdl::prelude::*;

use super::{Row, SLOT_BITS};
use crate::{
    cache::{Address, Index},
    parts::{ADDRESS_BITS, Ram, Stage, bundle},
};

bundle! {
    /// A step of the look-up, on behalf of an entry.
    pub struct Visit {
        entry: Index,
        /// It is that entry's last.
        ends: Bit,
        /// It does something to this row of the cache, which holds the row with this key.
        touches: Bit,
        row: Row,
        key: Address,
        /// The row leaves the cache. Otherwise it is present from now on, and the next two apply.
        evicts: Bit,
        /// What it holds matters.
        needs: Bit,
        writes: Bit,
    }
}

bundle! {
    /// A row that must move before an entry can go to the mesh.
    pub struct Move {
        /// From SDRAM.
        fill: Bit,
        /// To it.
        spill: Bit,
        entry: Index,
        row: Row,
        key: Address,
    }
}

/// A `moves` follows its `visit` by three clocks.
#[derive(LogicBlock, Default)]
pub struct Presence {
    pub clock: Signal<In, Clock>,
    pub visit: Visit<In>,
    pub moves: Move<Out>,
    /// The first entry whose moves have not all been given on earlier clocks.
    pub looked_up: Signal<Out, Index>,
    /// Bit 0 says that a row is absent, and bit 1 that it is dirty. At power-up none is either.
    states: Ram<Bits<2>>,
    second: Stage<Visit>,
    third: Stage<Visit>,
    fourth: Stage<Visit>,
    stored: DFF<Bits<2>>,
    /// What the two visits before wrote, too late for `stored`, and whether to the same row.
    last: DFF<Bits<2>>,
    before_last: DFF<Bits<2>>,
    same_as_last: DFF<Bit>,
    same_as_before: DFF<Bit>,
    state: Signal<Local, Bits<2>>,
    written: Signal<Local, Bits<2>>,
    fill: DFF<Bit>,
    spill: DFF<Bit>,
    ended: DFF<Index>,
}

impl Presence {
    pub fn new(rows: u32) -> Self {
        Self { states: Ram::new(rows as usize), ..Self::default() }
    }
}

impl Logic for Presence {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, states, second, third, fourth, stored, last, before_last);
        dff_setup!(self, clock, same_as_last, same_as_before, fill, spill, ended);
        Visit::join(&mut self.visit, &mut self.second.d);
        Visit::join(&mut self.second.q, &mut self.third.d);
        Visit::join(&mut self.third.q, &mut self.fourth.d);
        self.states.read_address.next = bit_cast::<ADDRESS_BITS, SLOT_BITS>(self.visit.row.val());
        self.stored.d.next = self.states.read_data.val();
        self.same_as_last.d.next =
            self.third.q.touches.val() & (self.third.q.row.val() == self.second.q.row.val());
        self.same_as_before.d.next =
            self.fourth.q.touches.val() & (self.fourth.q.row.val() == self.second.q.row.val());

        if self.same_as_last.q.val() {
            self.state.next = self.last.q.val();
        } else if self.same_as_before.q.val() {
            self.state.next = self.before_last.q.val();
        } else {
            self.state.next = self.stored.q.val();
        }
        if self.third.q.evicts.val() {
            self.written.next = 1.into();
        } else if self.third.q.writes.val() {
            self.written.next = 2.into();
        } else {
            self.written.next = self.state.val() & 2;
        }
        self.states.write.next = self.third.q.touches.val();
        self.states.write_address.next =
            bit_cast::<ADDRESS_BITS, SLOT_BITS>(self.third.q.row.val());
        self.states.write_data.next = self.written.val();
        self.last.d.next = self.written.val();
        self.before_last.d.next = self.last.q.val();
        self.spill.d.next = self.third.q.evicts.val() & self.state.val().get_bit(1);
        self.fill.d.next = self.third.q.touches.val()
            & !self.third.q.evicts.val()
            & self.third.q.needs.val()
            & self.state.val().get_bit(0);

        self.moves.fill.next = self.fill.q.val();
        self.moves.spill.next = self.spill.q.val();
        self.moves.entry.next = self.fourth.q.entry.val();
        self.moves.row.next = self.fourth.q.row.val();
        self.moves.key.next = self.fourth.q.key.val();
        if self.fourth.q.ends.val() {
            self.ended.d.next = self.ended.q.val() + 1;
        }
        self.looked_up.next = self.ended.q.val();
    }
}
