//! One way of the node cache: for each set a tag, and the time at which that line was last used.

use rust_hdl::prelude::*;

use super::{Row, SLOT_BITS, key::Fields};
use crate::{
    cache::Address,
    parts::{ADDRESS_BITS, INDEX_BITS, Parameter, Stage, Table, bundle},
};

/// The width of a time. It wraps, which can make an old line look young but never the reverse.
pub const TIME_BITS: usize = 12;

bundle! {
    /// A line that might give way to another.
    pub struct Victim {
        age: Bits<TIME_BITS>,
        tag: Address,
        /// The first row of its way.
        base: Row,
    }
}

bundle! {
    /// Kept as its difference from the tag at power-up.
    struct Tag {
        tag: Address,
    }
}

bundle! {
    /// When a line was last used.
    struct Stamp {
        time: Bits<TIME_BITS>,
    }
}

#[derive(LogicBlock, Default)]
pub struct Way {
    pub clock: Signal<In, Clock>,
    /// The keys in the look-up's three stages.
    pub first: Signal<In, Address>,
    pub second: Signal<In, Address>,
    pub third: Signal<In, Address>,
    /// The third's line is here.
    pub hit: Signal<Out, Bit>,
    /// The way's first row if so, and else zero.
    pub base: Signal<Out, Row>,
    /// The third stage uses its line, wherever that is.
    pub uses: Signal<In, Bit>,
    pub now: Signal<In, Bits<TIME_BITS>>,
    /// The oldest line of the set in the ways before this one, and then with this one. That is right
    /// a clock after the one before, and three after `first`.
    pub oldest_before: Victim<In>,
    pub oldest: Victim<Out>,
    /// The third's line takes the place of the one in the way that begins at `claimed`.
    pub claim: Signal<In, Bit>,
    pub claimed: Signal<In, Row>,
    own_base: Parameter<SLOT_BITS>,
    first_tag: Parameter<ADDRESS_BITS>,
    tag_field: Parameter<ADDRESS_BITS>,
    row_bits: Parameter<5>,
    set: Signal<Local, Address>,
    tags: Table<Tag>,
    stamps: Table<Stamp>,
    tag: DFF<Address>,
    stamp: DFF<Bits<TIME_BITS>>,
    age: DFF<Bits<TIME_BITS>>,
    matches: DFF<Bit>,
    older: Stage<Victim>,
}

impl Way {
    /// At power-up the ways hold the first rows of node memory, in order.
    pub fn new(number: u32, fields: Fields) -> Self {
        let (base, sets) = (number * (fields.set + fields.row + 1), 1 << fields.set.count_ones());
        Self {
            own_base: Parameter::new(base),
            first_tag: Parameter::new(base),
            tag_field: Parameter::new(fields.tag),
            row_bits: Parameter::new(fields.row.count_ones()),
            tags: Table::new(sets),
            stamps: Table::new(sets),
            ..Self::default()
        }
    }
}

impl Logic for Way {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tags, stamps, tag, stamp, age, matches, older);
        self.set.next = self.first.val() >> self.row_bits.val();
        self.tags.read_address.next = self.set.val().get_bits::<INDEX_BITS>(0);
        self.stamps.read_address.next = self.set.val().get_bits::<INDEX_BITS>(0);
        self.tag.d.next = (self.tags.q.tag.val() & self.tag_field.val()) ^ self.first_tag.val();
        self.stamp.d.next = self.stamps.q.time.val();

        self.matches.d.next = self.tag.q.val() == (self.second.val() & self.tag_field.val());
        self.age.d.next = self.now.val() - self.stamp.q.val();

        self.hit.next = self.matches.q.val();
        self.base.next = 0.into();
        if self.matches.q.val() {
            self.base.next = self.own_base.val();
        }
        Victim::join(&mut self.oldest_before, &mut self.older.d);
        if self.age.q.val() >= self.oldest_before.age.val() {
            self.older.d.age.next = self.age.q.val();
            self.older.d.tag.next = self.tag.q.val();
            self.older.d.base.next = self.own_base.val();
        }
        Victim::join(&mut self.older.q, &mut self.oldest);

        self.set.next = self.third.val() >> self.row_bits.val();
        self.stamps.write.next = self.uses.val() & self.matches.q.val();
        self.stamps.write_address.next = self.set.val().get_bits::<INDEX_BITS>(0);
        self.stamps.d.time.next = self.now.val();
        self.tags.write.next = self.claim.val() & (self.claimed.val() == self.own_base.val());
        self.tags.write_address.next = self.set.val().get_bits::<INDEX_BITS>(0);
        self.tags.d.tag.next = (self.third.val() & self.tag_field.val()) ^ self.first_tag.val();
    }
}
