//! The *key* of a row: its address, with higher bits folded into those that choose its set, so that
//! arrays a power of two apart do not fight over one. Folding a key gives the address back.

use rust_hdl::prelude::*;
use troop_spec::Caches;

use crate::{
    cache::Address,
    parts::{ADDRESS_BITS, Parameter},
};

/// The fields of a key, from the lowest: the row within its line, the set and the tag.
#[derive(Clone, Copy)]
pub struct Fields {
    pub row: u32,
    pub set: u32,
    pub tag: u32,
}

impl Fields {
    pub fn new(caches: &Caches, node_words: u32) -> Self {
        let all = node_words.max(caches.node_words()).next_power_of_two() - 1;
        let (row, way) = (caches.line_rows - 1, caches.sets * caches.line_rows - 1);
        Self { row, set: way & !row, tag: all & !way }
    }
}

/// Turns an address into its key or back, at once.
#[derive(LogicBlock, Default)]
pub struct Fold {
    pub from: Signal<In, Address>,
    pub to: Signal<Out, Address>,
    all: Parameter<ADDRESS_BITS>,
    set: Parameter<ADDRESS_BITS>,
    set_bits: Parameter<5>,
    kept: Signal<Local, Address>,
    higher: Signal<Local, Address>,
}

impl Fold {
    pub fn new(Fields { row, set, tag }: Fields) -> Self {
        Self {
            all: Parameter::new(row | set | tag),
            set: Parameter::new(set),
            set_bits: Parameter::new(set.count_ones()),
            ..Self::default()
        }
    }
}

impl Logic for Fold {
    #[hdl_gen]
    fn update(&mut self) {
        self.kept.next = self.from.val() & self.all.val();
        self.higher.next = self.kept.val() >> self.set_bits.val();
        self.to.next = self.kept.val()
            ^ ((self.higher.val() ^ (self.higher.val() >> self.set_bits.val())) & self.set.val());
    }
}
