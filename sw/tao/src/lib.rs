//! The TAO compiler.

pub mod tree;
