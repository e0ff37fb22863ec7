//! The tags of a direct-mapped cache. At power-up it holds the first words of its memory.

use rust_hdl::prelude::*;

use crate::{
    cache::Address,
    parts::{ADDRESS_BITS, INDEX_BITS, Parameter, Stage, Table, bundle},
};

bundle! {
    /// What is known of an address's line.
    pub struct Found {
        present: Bit,
        /// Its first word.
        line: Address,
        /// The first word of the line that is in its place, and whether that has been written.
        resident: Address,
        dirty: Bit,
    }
}

bundle! {
    /// The line in one place.
    struct Line {
        tag: Address,
        dirty: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Directory {
    pub clock: Signal<In, Clock>,
    /// There is no SDRAM, so addresses wrap at the cache's size and every line is present.
    pub failed: Signal<In, Bit>,
    pub address: Signal<In, Address>,
    /// At once: its line is present.
    pub hit: Signal<Out, Bit>,
    /// A clock later.
    pub found: Found<Out>,
    /// The line of `found` is present from now on, and dirty or not.
    pub mark: Signal<In, Bit>,
    pub dirties: Signal<In, Bit>,
    word_bits: Parameter<5>,
    place_field: Parameter<ADDRESS_BITS>,
    tag_field: Parameter<ADDRESS_BITS>,
    lines: Table<Line>,
    number: Signal<Local, Address>,
    place: DFF<Address>,
    wanted: DFF<Address>,
    held: Stage<Line>,
}

impl Directory {
    /// The sizes of the memory, the cache and a line, in words.
    pub fn new(words: u32, cached: u32, line: u32) -> Self {
        Self {
            word_bits: Parameter::new(line.ilog2()),
            place_field: Parameter::new(cached - line),
            tag_field: Parameter::new(words.next_power_of_two().saturating_sub(cached)),
            lines: Table::new(cached / line),
            ..Self::default()
        }
    }
}

impl Logic for Directory {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, lines, place, wanted, held);
        self.number.next = self.address.val() >> self.word_bits.val();
        self.lines.read_address.next = self.number.val().get_bits::<INDEX_BITS>(0);
        self.hit.next = self.failed.val()
            | (((self.lines.q.tag.val() ^ self.address.val()) & self.tag_field.val()) == 0);
        self.place.d.next = self.address.val() & self.place_field.val();
        self.wanted.d.next = self.address.val() & self.tag_field.val();
        self.held.d.tag.next = self.lines.q.tag.val() & self.tag_field.val();
        self.held.d.dirty.next = self.lines.q.dirty.val();

        self.found.present.next =
            self.failed.val() | (self.held.q.tag.val() == self.wanted.q.val());
        self.found.line.next = self.wanted.q.val() | self.place.q.val();
        self.found.resident.next = self.held.q.tag.val() | self.place.q.val();
        self.found.dirty.next = self.held.q.dirty.val();

        self.number.next = self.place.q.val() >> self.word_bits.val();
        self.lines.write.next = self.mark.val();
        self.lines.write_address.next = self.number.val().get_bits::<INDEX_BITS>(0);
        self.lines.d.tag.next = self.wanted.q.val();
        self.lines.d.dirty.next = self.dirties.val();
    }
}
