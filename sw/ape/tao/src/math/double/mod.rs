//! Doubles: sums of two reals, of which the first is the nearest real to the sum.
//!
//! Each function finds the leading real of its result as single precision would, and with the same flags.
//! It then finds, quietly, what that lacks. Errors are relative, in units of u² = 2⁻⁴⁸.

mod arithmetic;
mod order;
mod quiet;

pub use arithmetic::{Term, add, complex_quotient, divide, from_integer, hypot, negate, sqrt, sum};
pub use order::{abs, comparands, floor, max, min};
pub use quiet::Quiet;
use troop_spec::isa::Relation;

use super::{
    Builder, residue,
    steps::{Steps, Word, WordOf},
};

/// A double, or a real that stands for one.
#[derive(Clone, Copy)]
pub struct Double<V> {
    pub high: V,
    /// A real has none. It is zero if `high` is not finite.
    pub low: Option<V>,
}

pub type DoubleOf<B> = Double<<B as Builder>::Value>;

impl<V: Copy> Double<V> {
    pub fn new([high, low]: [V; 2]) -> Self {
        Self { high, low: Some(low) }
    }

    pub fn real(high: V) -> Self {
        Self { high, low: None }
    }

    pub fn words(self, b: &mut impl Builder<Value = V>) -> [V; 2] {
        [self.high, self.low.unwrap_or_else(|| b.constant(0))]
    }

    pub fn map(self, mut each: impl FnMut(V) -> V) -> Self {
        Self { high: each(self.high), low: self.low.map(each) }
    }
}

/// A correction, or −0 if it is zero or not finite: adding that keeps an infinity, and the sign of a zero.
fn usable<B: Builder>(b: &mut B, correction: WordOf<B>) -> WordOf<B> {
    let nan_if_infinite = b.mul_add(correction, 0.0, correction);
    let counts = b.mask(nan_if_infinite, Relation::LESS | Relation::GREATER, 0.0);
    b.select(correction, counts, -0.0)
}

/// The double that is `lead` + `correction`. Unless terms have cancelled, the correction is the smaller.
fn corrected<B: Builder>(
    b: &mut B,
    lead: WordOf<B>,
    correction: WordOf<B>,
    is_smaller: bool,
) -> DoubleOf<B> {
    let correction = usable(b, correction);
    let high = b.loud_mul_add(lead, 1.0, correction);
    let low = if is_smaller {
        let taken = b.sub(lead, high);
        b.add(taken, correction)
    } else {
        Word(residue(b, lead.0, correction.0))
    };
    let nan_if_infinite = b.mul(high, 0.0);
    let is_finite = b.mask(nan_if_infinite, Relation::EQUAL, 0.0);
    Double::new([high.0, b.and_xor(low, is_finite, 0.0).0])
}
