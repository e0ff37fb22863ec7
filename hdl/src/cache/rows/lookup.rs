//! Finds the line of each entry in turn: reads the entry, reads the tags of its set, and compares.
//!
//! A miss empties the three stages, and they then all show the entry that missed until the
//! [`Allocator`] has given it a line. It is then looked up again.

use rust_hdl::prelude::*;
use troop_spec::Caches;

use super::{
    Row, SLOT_BITS,
    allocator::{Allocator, STEP_BITS, TICK},
    intake::Wish,
    key::Fields,
    presence::Visit,
    way::{TIME_BITS, Victim, Way},
};
use crate::{
    cache::{Address, Index},
    parts::{ADDRESS_BITS, Parameter, Stage, Table, bundle},
};

// The time is the count of accesses without its two lowest bits.
const _: () = assert!(TICK == 4);

bundle! {
    /// An entry in one of the stages.
    struct Query {
        valid: Bit,
        entry: Index,
        accesses: Bit,
        key: Address,
        writes: Bit,
        whole: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Lookup {
    pub clock: Signal<In, Clock>,
    /// The entry `tail` is new.
    pub enters: Signal<In, Bit>,
    pub tail: Signal<In, Index>,
    pub wish: Wish<In>,
    /// The next entry to go to the mesh.
    pub issued: Signal<In, Index>,
    /// Only a dozen more rows can be moved.
    pub crowded: Signal<In, Bit>,
    pub visit: Visit<Out>,
    row_field: Parameter<ADDRESS_BITS>,
    set_field: Parameter<ADDRESS_BITS>,
    tag_field: Parameter<ADDRESS_BITS>,
    wishes: Table<Wish>,
    next: DFF<Index>,
    paused: DFF<Bit>,
    first: Stage<Query>,
    second: Stage<Query>,
    third: Stage<Query>,
    ways: Vec<Way>,
    accesses: DFF<Bits<{ TIME_BITS + 2 }>>,
    allocator: Allocator,
    advances: Signal<Local, Bit>,
    uses: Signal<Local, Bit>,
    hit: Signal<Local, Bit>,
    missed: Signal<Local, Bit>,
    base: Signal<Local, Row>,
    victim: Victim<Local>,
    /// A row's place within its way.
    place: Signal<Local, Address>,
    stage: Stage<Visit>,
}

impl Lookup {
    pub fn new(caches: &Caches, fields: Fields) -> Self {
        Self {
            row_field: Parameter::new(fields.row),
            set_field: Parameter::new(fields.set),
            tag_field: Parameter::new(fields.tag),
            wishes: Table::new(caches.queue),
            ways: (0..caches.ways).map(|number| Way::new(number, fields)).collect(),
            allocator: Allocator::new(caches),
            ..Self::default()
        }
    }
}

impl Logic for Lookup {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, wishes, paused, first, second, third, allocator, stage);
        dff_setup!(self, clock, next, accesses);
        self.wishes.write.next = self.enters.val();
        self.wishes.write_address.next = self.tail.val();
        Wish::join(&mut self.wish, &mut self.wishes.d);
        self.wishes.read_address.next = self.next.q.val();

        self.uses.next = self.third.q.valid.val() & self.third.q.accesses.val();
        self.hit.next = false;
        self.base.next = 0.into();
        self.victim.age.next = 0.into();
        self.victim.tag.next = 0.into();
        self.victim.base.next = 0.into();
        for i in 0..self.ways.len() {
            self.ways[i].clock.next = self.clock.val();
            self.ways[i].first.next = self.first.q.key.val();
            self.ways[i].second.next = self.second.q.key.val();
            self.ways[i].third.next = self.third.q.key.val();
            self.ways[i].uses.next = self.uses.val();
            self.ways[i].now.next = self.accesses.q.val().get_bits::<TIME_BITS>(2);
            self.hit.next = self.hit.val() | self.ways[i].hit.val();
            self.base.next = self.base.val() | self.ways[i].base.val();
            self.ways[i].oldest_before.age.next = self.victim.age.val();
            self.ways[i].oldest_before.tag.next = self.victim.tag.val();
            self.ways[i].oldest_before.base.next = self.victim.base.val();
            self.victim.age.next = self.ways[i].oldest.age.val();
            self.victim.tag.next = self.ways[i].oldest.tag.val();
            self.victim.base.next = self.ways[i].oldest.base.val();
        }
        for i in 0..self.ways.len() {
            self.ways[i].claim.next = self.allocator.claim.val();
            self.ways[i].claimed.next = self.victim.base.val();
        }
        self.missed.next = self.uses.val() & !self.hit.val();
        if self.uses.val() & self.hit.val() {
            self.accesses.d.next = self.accesses.q.val() + 1;
        }

        self.paused.d.next = self.crowded.val();
        self.advances.next = (self.next.q.val() != self.tail.val())
            & !self.paused.q.val()
            & !self.allocator.busy.val();
        if self.missed.val() {
            self.next.d.next = self.third.q.entry.val();
        } else if self.advances.val() {
            self.next.d.next = self.next.q.val() + 1;
        }
        self.first.d.valid.next = self.advances.val() & !self.missed.val();
        self.first.d.entry.next = self.next.q.val();
        self.first.d.accesses.next = self.wishes.q.accesses.val();
        self.first.d.key.next = self.wishes.q.key.val()
            & (self.row_field.val() | self.set_field.val() | self.tag_field.val());
        self.first.d.writes.next = self.wishes.q.writes.val();
        self.first.d.whole.next = self.wishes.q.whole.val();
        Query::join(&mut self.first.q, &mut self.second.d);
        self.second.d.valid.next = self.first.q.valid.val() & !self.missed.val();
        Query::join(&mut self.second.q, &mut self.third.d);
        self.third.d.valid.next = self.second.q.valid.val() & !self.missed.val();

        self.allocator.missed.next = self.missed.val();
        self.allocator.entry.next = self.third.q.entry.val();
        self.allocator.row.next = self.third.q.key.val().get_bits::<STEP_BITS>(0);
        self.allocator.needs.next = !self.third.q.whole.val();
        self.allocator.victim_age.next = self.victim.age.val();
        self.allocator.issued.next = self.issued.val();
        self.allocator.crowded.next = self.paused.q.val();

        self.place.next = self.third.q.key.val() & (self.set_field.val() | self.row_field.val());
        if self.allocator.busy.val() {
            self.base.next = self.victim.base.val();
            self.place.next = (self.third.q.key.val() & self.set_field.val())
                | bit_cast::<ADDRESS_BITS, STEP_BITS>(self.allocator.step.val());
        }
        self.stage.d.entry.next = self.third.q.entry.val();
        self.stage.d.ends.next = self.third.q.valid.val() & !self.missed.val();
        self.stage.d.touches.next = (self.uses.val() & self.hit.val())
            | self.allocator.evicts.val()
            | self.allocator.fetches.val();
        self.stage.d.evicts.next = self.allocator.evicts.val();
        self.stage.d.needs.next = !self.third.q.whole.val();
        self.stage.d.writes.next = self.third.q.writes.val() & !self.allocator.busy.val();
        self.stage.d.row.next = self.base.val() | self.place.val().get_bits::<SLOT_BITS>(0);
        self.stage.d.key.next = (self.third.q.key.val() & self.tag_field.val()) | self.place.val();
        if self.allocator.evicts.val() {
            self.stage.d.key.next = self.victim.tag.val() | self.place.val();
        }
        Visit::join(&mut self.stage.q, &mut self.visit);
    }
}
