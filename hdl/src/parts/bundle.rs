//! Named groups of signals, and of constants.

use rust_hdl::prelude::*;

/// Signals that travel together, all one way. Declared with [`bundle!`].
pub trait Bundle {
    /// The signals as ports.
    type Ports<D: Direction>: Block + LogicJoin + Default;
    /// Their names and widths.
    const FIELDS: &[(&str, usize)];

    /// Copies them all, in rust-hdl's own simulator.
    fn copy<F: Source, T: Direction>(from: &Self::Ports<F>, to: &mut Self::Ports<T>);
}

/// A direction of signal that can be read. rust-hdl has `val` for each, but no trait for it.
pub trait Source: Direction {
    /// The signal's value.
    fn read<T: Synth>(signal: &Signal<Self, T>) -> T;
}

impl Source for In {
    fn read<T: Synth>(signal: &Signal<Self, T>) -> T {
        signal.val()
    }
}

impl Source for Out {
    fn read<T: Synth>(signal: &Signal<Self, T>) -> T {
        signal.val()
    }
}

/// Makes the fields of a struct appear in Verilog as `name$field`.
macro_rules! namespace {
    ($name:ident $(<$direction:ident>)? { $($field:ident)+ }) => {
        impl$(<$direction: Direction>)? Logic for $name$(<$direction>)? {
            fn update(&mut self) {}
        }

        impl$(<$direction: Direction>)? Block for $name$(<$direction>)? {
            fn connect_all(&mut self) {}

            fn update_all(&mut self) {
                $(self.$field.update_all();)+
            }

            fn has_changed(&self) -> bool {
                $(self.$field.has_changed())||+
            }

            fn accept(&self, name: &str, probe: &mut dyn Probe) {
                probe.visit_start_namespace(name, self);
                $(self.$field.accept(stringify!($field), probe);)+
                probe.visit_end_namespace(name, self);
            }
        }
    };
}
pub(crate) use namespace;

/// Declares a [`Bundle`]. `Name<In>` and `Name<Out>` are ports, `Stage<Name>` is a register of it,
/// and `Name::join(&mut from, &mut to)` wires all of its signals.
///
/// A child's output that is joined to the block's own output loses its name in Verilog, so it cannot
/// be read as well.
macro_rules! bundle {
    ($(#[$about:meta])+ $visible:vis struct $name:ident {
        $($(#[$doc:meta])* $field:ident: $kind:ty,)+
    }) => {
        $(#[$about])+
        #[allow(missing_docs)]
        $visible struct $name<D: Direction = Local> {
            $($(#[$doc])* pub $field: Signal<D, $kind>,)+
        }

        $crate::parts::namespace!($name<D> { $($field)+ });

        impl<D: Direction> Default for $name<D> {
            fn default() -> Self {
                Self { $($field: Signal::default(),)+ }
            }
        }

        impl<D: Direction> LogicJoin for $name<D> {
            fn join_connect(&mut self) {
                $(self.$field.connect();)+
            }
        }

        #[allow(dead_code, reason = "a bundle that stays within its block is never joined")]
        impl $name {
            /// Drives each signal of `to` from its namesake in `from`.
            pub fn join<F: $crate::parts::Source, T: Direction>(
                from: &mut $name<F>,
                to: &mut $name<T>,
            ) {
                <Self as $crate::parts::Bundle>::copy(from, to);
            }

            /// The same, for `hdl_gen`.
            pub fn join_hdl(_: &str, from: &str, to: &str) -> Vec<ast::VerilogLink> {
                vec![$(ast::VerilogLink::Forward(ast::VerilogLinkDetails {
                    my_name: stringify!($field).into(),
                    owner_name: from.into(),
                    other_name: to.into(),
                })),+]
            }
        }

        impl $crate::parts::Bundle for $name {
            type Ports<D: Direction> = $name<D>;
            const FIELDS: &[(&str, usize)] = &[$((stringify!($field), <$kind>::BITS)),+];

            fn copy<F: $crate::parts::Source, T: Direction>(from: &$name<F>, to: &mut $name<T>) {
                $(to.$field.next = F::read(&from.$field);)+
            }
        }
    };
}
pub(crate) use bundle;

/// Declares a struct of constants, which is how numbers from `troop_spec` get into `hdl_gen`.
macro_rules! constants {
    ($(#[$about:meta])+ $visible:vis struct $name:ident {
        $($(#[$doc:meta])* $field:ident: $kind:ty = $value:expr,)+
    }) => {
        $(#[$about])+
        $visible struct $name {
            $($(#[$doc])* pub $field: Constant<$kind>,)+
        }

        $crate::parts::namespace!($name { $($field)+ });

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: Constant::new(LiteralType::from($value).into()),)+ }
            }
        }
    };
}
pub(crate) use constants;
