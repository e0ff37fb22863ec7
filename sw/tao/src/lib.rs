//! The TAO compiler.

pub mod tree;
pub mod math;
