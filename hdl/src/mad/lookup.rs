//! The look-up circuitry: seeds for 1/x and 1/√x, at once.

use rust_hdl::prelude::*;
use troop_spec::isa::lookup::*;

use crate::parts::constants;

const FRACTION: usize = SEED_BITS as usize;
const INDEX: usize = INDEX_BITS as usize;

constants! {
    /// How a seed is put together.
    struct Recipe {
        reciprocal_index: Bits<5> = RECIPROCAL_INDEX,
        inverse_root_index: Bits<5> = INVERSE_ROOT_INDEX,
        reciprocal_bias: Bits<8> = RECIPROCAL_BIAS,
        inverse_root_bias: Bits<9> = INVERSE_ROOT_BIAS,
        fraction: Bits<5> = 23 - SEED_BITS,
    }
}

/// A table, stored as one truth table for each bit of its entries.
#[derive(LogicBlock)]
struct Table {
    index: Signal<In, Bits<INDEX>>,
    entry: Signal<Out, Bits<FRACTION>>,
    gathered: Signal<Local, Bits<FRACTION>>,
    /// Highest bit first.
    planes: [Constant<Bits<{ 1 << INDEX }>>; FRACTION],
}

impl Table {
    fn new(entries: [u8; 1 << INDEX]) -> Self {
        let plane =
            |bit| entries.iter().rev().fold(0, |all, it| all << 1 | u64::from(it >> bit & 1));
        Self {
            index: Signal::default(),
            entry: Signal::default(),
            gathered: Signal::default(),
            planes: std::array::from_fn(|place| Constant::new(plane(FRACTION - 1 - place).into())),
        }
    }
}

impl Logic for Table {
    #[hdl_gen]
    fn update(&mut self) {
        self.gathered.next = 0.into();
        for i in 0..FRACTION {
            self.gathered.next = self.gathered.val() << 1;
            if self.planes[i].val().get_bit(self.index.val().index()) {
                self.gathered.next = self.gathered.val() | 1;
            }
        }
        self.entry.next = self.gathered.val();
    }
}

#[derive(LogicBlock)]
pub struct Lookup {
    pub x: Signal<In, Bits<32>>,
    pub reciprocal: Signal<Out, Bits<32>>,
    pub inverse_root: Signal<Out, Bits<32>>,
    recipe: Recipe,
    reciprocals: Table,
    inverse_roots: Table,
    negated: Signal<Local, Bits<8>>,
    doubled: Signal<Local, Bits<9>>,
}

impl Default for Lookup {
    fn default() -> Self {
        Self {
            x: Signal::default(),
            reciprocal: Signal::default(),
            inverse_root: Signal::default(),
            recipe: Recipe::default(),
            reciprocals: Table::new(RECIPROCALS),
            inverse_roots: Table::new(INVERSE_ROOTS),
            negated: Signal::default(),
            doubled: Signal::default(),
        }
    }
}

impl Logic for Lookup {
    #[hdl_gen]
    fn update(&mut self) {
        self.reciprocals.index.next =
            self.x.val().get_bits::<INDEX>(self.recipe.reciprocal_index.val().index());
        self.negated.next = self.recipe.reciprocal_bias.val() - self.x.val().get_bits::<8>(23);
        self.reciprocal.next = ((self.x.val() >> 31) << 31)
            | (bit_cast::<32, 8>(self.negated.val()) << 23)
            | (bit_cast::<32, FRACTION>(self.reciprocals.entry.val())
                << self.recipe.fraction.val());

        self.inverse_roots.index.next =
            self.x.val().get_bits::<INDEX>(self.recipe.inverse_root_index.val().index());
        self.doubled.next =
            self.recipe.inverse_root_bias.val() - bit_cast::<9, 8>(self.x.val().get_bits::<8>(23));
        self.inverse_root.next = (bit_cast::<32, 8>(self.doubled.val().get_bits::<8>(1)) << 23)
            | (bit_cast::<32, FRACTION>(self.inverse_roots.entry.val())
                << self.recipe.fraction.val());
    }
}
