//! Codes as signals, under the names that `troop_spec` gives them.

use rust_hdl::prelude::*;
use troop_spec::isa::{MadOp, ZOp, mad_fields, z_fields};

/// Declares a type of signal for the codes of an enum, and perhaps a function that makes sets of them.
macro_rules! code {
    ($(#[$about:meta])+ $name:ident $(, $set:ident)?: $op:ident in $field:path) => {
        $(#[$about])+
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $name(Bits<{ $field.width as usize }>);

        $(
            impl $name {
                /// The code as a number, to look it up in a set.
                pub fn index(self) -> usize {
                    self.0.index()
                }
            }

            /// The operations that pass `test`, a bit for each code.
            pub fn $set(test: impl Fn($op) -> bool) -> u32 {
                $op::ALL.iter().map(|&op| u32::from(test(op)) << op.code()).sum()
            }
        )?

        impl $crate::parts::Raw for $name {
            fn raw(self) -> u32 {
                self.0.to_u32()
            }

            fn of_raw(raw: u32) -> Self {
                Self(bits(raw.into()))
            }
        }

        impl From<$op> for $name {
            fn from(op: $op) -> Self {
                $crate::parts::Raw::of_raw(op.code())
            }
        }

        impl From<Bits<{ $field.width as usize }>> for $name {
            fn from(code: Bits<{ $field.width as usize }>) -> Self {
                Self(code)
            }
        }

        impl PartialEq<$op> for $name {
            fn eq(&self, op: &$op) -> bool {
                self.0.to_u32() == op.code()
            }
        }

        impl Synth for $name {
            const BITS: usize = $field.width as usize;

            fn descriptor() -> TypeDescriptor {
                let label = |code| match $op::from_code(code) {
                    Some(op) => format!("{}::{op:?}", stringify!($op)),
                    None => format!("{}::Undefined{code}", stringify!($op)),
                };
                let labels = (0..1 << Self::BITS).map(label).collect();
                TypeDescriptor { name: stringify!($op).into(), kind: TypeKind::Enum(labels) }
            }

            fn vcd(self) -> VCDValue {
                VCDValue::String($op::from_code(self.0.to_u32()).map_or("?", $op::name).into())
            }

            fn verilog(self) -> VerilogLiteral {
                self.0.verilog()
            }
        }
    };
}
pub(crate) use code;

code! {
    /// A signal that can be compared with a [`MadOp`].
    MadCode, mad_ops: MadOp in mad_fields::OP
}

code! {
    /// A signal that can be compared with a [`ZOp`].
    ZCode, z_ops: ZOp in z_fields::OP
}
