//! The TAO compiler.
