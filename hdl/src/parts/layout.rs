//! The fields of a 32-bit word, where `troop_spec` puts them.

use rust_hdl::prelude::*;
use troop_spec::Field;

use super::Bundle;

/// A [`Bundle`] whose signals are fields of a word. Declared with [`layout!`].
pub trait Layout: Bundle {
    /// The field of each signal.
    const PLACES: &[Field];

    /// The word, in rust-hdl's own simulator.
    fn pack(fields: &Self::Ports<In>) -> u32;
    /// The reverse.
    fn unpack(word: u32, fields: &mut Self::Ports<Out>);
}

/// A signal's type that a field can hold.
pub trait Raw {
    /// Its bits.
    fn raw(self) -> u32;
    /// The reverse.
    fn of_raw(raw: u32) -> Self;
}

impl Raw for Bit {
    fn raw(self) -> u32 {
        self.into()
    }

    fn of_raw(raw: u32) -> Self {
        raw != 0
    }
}

impl<const N: usize> Raw for Bits<N> {
    fn raw(self) -> u32 {
        self.to_u32()
    }

    fn of_raw(raw: u32) -> Self {
        bits(raw.into())
    }
}

/// Declares a [`Layout`]: a bundle, with a `Field` after each signal's type.
macro_rules! layout {
    ($(#[$about:meta])+ $visible:vis struct $name:ident {
        $($field:ident: $kind:ty = $place:expr,)+
    }) => {
        $crate::parts::bundle! { $(#[$about])+ $visible struct $name { $($field: $kind,)+ } }

        $(const _: () = assert!(<$kind>::BITS == $place.width as usize);)+

        impl $crate::parts::Layout for $name {
            const PLACES: &[troop_spec::Field] = &[$($place),+];

            fn pack(fields: &$name<In>) -> u32 {
                0 $(| $place.put($crate::parts::Raw::raw(fields.$field.val())))+
            }

            fn unpack(word: u32, fields: &mut $name<Out>) {
                $(fields.$field.next = $crate::parts::Raw::of_raw($place.get(word));)+
            }
        }
    };
}
pub(crate) use layout;

/// The Verilog of each signal, and of its bits in `word`.
fn places<L: Layout>() -> impl Iterator<Item = (String, String)> {
    L::FIELDS.iter().zip(L::PLACES).map(|((name, _), Field { offset, width, .. })| {
        (format!("field${name}"), format!("word[{}:{offset}]", offset + width - 1))
    })
}

fn wires(assignments: impl Iterator<Item = (String, String)>) -> Verilog {
    let code = assignments.map(|(to, from)| format!("assign {to} = {from};\n")).collect();
    Verilog::Wrapper(Wrapper { code, cores: String::new() })
}

/// Puts fields together, with zeros between them.
#[derive(LogicBlock, Default)]
pub struct Pack<L: Layout> {
    pub field: L::Ports<In>,
    pub word: Signal<Out, Bits<32>>,
}

impl<L: Layout> Logic for Pack<L> {
    fn update(&mut self) {
        self.word.next = L::pack(&self.field).to_bits();
    }

    fn connect(&mut self) {
        self.word.connect();
    }

    fn hdl(&self) -> Verilog {
        let mut spare = !L::PLACES.iter().fold(0, |used, place| used | place.mask());
        let zeros = std::iter::from_fn(|| {
            let low = Some(spare.trailing_zeros()).filter(|_| spare != 0)?;
            let width = (spare >> low).trailing_ones();
            spare &= spare.wrapping_add(1 << low);
            Some((format!("word[{}:{low}]", low + width - 1), format!("{width}'d0")))
        });
        wires(places::<L>().map(|(field, bits)| (bits, field)).chain(zeros))
    }
}

/// Takes a word apart.
#[derive(LogicBlock, Default)]
pub struct Unpack<L: Layout> {
    pub word: Signal<In, Bits<32>>,
    pub field: L::Ports<Out>,
}

impl<L: Layout> Logic for Unpack<L> {
    fn update(&mut self) {
        L::unpack(self.word.val().to_u32(), &mut self.field);
    }

    fn connect(&mut self) {
        self.field.join_connect();
    }

    fn hdl(&self) -> Verilog {
        wires(places::<L>())
    }
}
