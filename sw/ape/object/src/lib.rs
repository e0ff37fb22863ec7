//! Compiled programs and modules, the `.zex` and `.iar` files that hold them, the assembler and the linker.

mod append;
pub mod asm;
mod check;
mod debugging;
mod file;
mod link;
mod module;
mod preset;
mod program;
mod service;
mod symbol;

pub use debugging::{Debugging, Declaration, Field, Line, Type};
pub use file::{FileError, Format};
pub use link::{LinkError, link};
pub use module::{Form, Import, Module, Relocation, Routine, Target, Wanted};
pub use preset::Preset;
pub use program::{Check, Location, Origin, Program, Segment, Sizes};
pub use service::{Item, Service};
pub use symbol::{Array, Element, Symbol};
