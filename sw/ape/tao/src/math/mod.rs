//! TAO's run-time functions, as branch-free sequences of MAD operations.
//!
//! `docs/reference/functions.md` gives their ranges, errors and flags.

mod arcs;
mod builder;
mod circular;
mod complex;
pub mod double;
mod exact;
mod exponential;
mod power;
mod quotient;
mod random;
mod root;
mod scalar;
mod steps;
#[cfg(test)]
mod tests;

pub use arcs::{acos, asin, atan, atan2};
pub use builder::Builder;
pub use circular::{cos, sin, tan};
pub use complex::{complex_quotient, hypot};
pub use exact::{abs, floor, from_integer, integer_parts, max, min, residue};
pub use exponential::{exp, log, scaled_exp, tanh};
pub use power::pow;
pub use quotient::divide;
pub use random::{gaussian, random, threefry};
pub use root::{isqrt, sqrt};
pub use scalar::Scalar;
