//! TAO's run-time functions, as branch-free sequences of MAD operations.
//!
//! `docs/reference/functions.md` gives their ranges, errors and flags.

mod builder;
mod circular;
mod complex;
mod exact;
mod exponential;
mod quotient;
mod random;
mod root;
mod scalar;
mod steps;
#[cfg(test)]
mod tests;

pub use builder::Builder;
pub use circular::{cos, sin};
pub use complex::{complex_quotient, hypot};
pub use exact::{abs, floor, from_integer, max, min, residue};
pub use exponential::{exp, log};
pub use quotient::divide;
pub use random::{random, threefry};
pub use root::{isqrt, sqrt};
pub use scalar::Scalar;
