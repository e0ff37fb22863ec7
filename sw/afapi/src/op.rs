//! The operations of reductions and scans.

use crate::{Integer, Value, medium::Need, value::ones};

/// [`Add`], [`Mul`], [`Min`] or [`Max`]; for integers also [`And`] or [`Or`].
pub trait Op<T: Value>: Fold<T> {}
impl<T: Value, O: Fold<T>> Op<T> for O {}

/// What the crate needs of an [`Op`].
pub trait Fold<T: Value>: Copy {
    const CODE: u16;
    /// The result for no values.
    const IDENTITY: T;
    fn combine(a: T, b: T) -> T;

    /// How a wire can find the result by itself, without hearing every value.
    const SHORTCUT: Option<Need> = None;
    /// What a value is for the shortcut.
    fn word(value: T) -> u64 {
        value.raw()
    }
    fn of_word(word: u64) -> T {
        T::of_raw(word)
    }
}

/// The sum. Integers wrap, and reals are added in process order.
#[derive(Clone, Copy, Debug)]
pub struct Add;
/// The product, likewise.
#[derive(Clone, Copy, Debug)]
pub struct Mul;
/// The least. A NaN wins, and −0 is less than +0.
#[derive(Clone, Copy, Debug)]
pub struct Min;
/// The greatest, likewise.
#[derive(Clone, Copy, Debug)]
pub struct Max;
/// The bits that all have.
#[derive(Clone, Copy, Debug)]
pub struct And;
/// The bits that any has.
#[derive(Clone, Copy, Debug)]
pub struct Or;

impl<T: Value> Fold<T> for Add {
    const CODE: u16 = 1;
    const IDENTITY: T = T::ZERO;

    fn combine(a: T, b: T) -> T {
        a.add(b)
    }
}

impl<T: Value> Fold<T> for Mul {
    const CODE: u16 = 2;
    const IDENTITY: T = T::ONE;

    fn combine(a: T, b: T) -> T {
        a.mul(b)
    }
}

// A word of zero is a NaN's for both of these, and beats any other.

impl<T: Value> Fold<T> for Min {
    const CODE: u16 = 3;
    const SHORTCUT: Option<Need> = Some(Need::Least);
    const IDENTITY: T = T::GREATEST;

    fn combine(a: T, b: T) -> T {
        std::cmp::min_by_key(a, b, |&value| Self::word(value))
    }

    fn word(value: T) -> u64 {
        if value.is_nan() { 0 } else { value.key() }
    }

    fn of_word(word: u64) -> T {
        T::of_key(word)
    }
}

impl<T: Value> Fold<T> for Max {
    const CODE: u16 = 4;
    const SHORTCUT: Option<Need> = Some(Need::Least);
    const IDENTITY: T = T::LEAST;

    fn combine(a: T, b: T) -> T {
        std::cmp::min_by_key(a, b, |&value| Self::word(value))
    }

    fn word(value: T) -> u64 {
        if value.is_nan() { 0 } else { value.key() ^ ones(T::BITS) }
    }

    fn of_word(word: u64) -> T {
        T::of_key(word ^ ones(T::BITS))
    }
}

impl<T: Integer> Fold<T> for And {
    const CODE: u16 = 5;
    const SHORTCUT: Option<Need> = Some(Need::And);
    const IDENTITY: T = T::ONES;

    fn combine(a: T, b: T) -> T {
        T::of_raw(a.raw() & b.raw())
    }
}

impl<T: Integer> Fold<T> for Or {
    const CODE: u16 = 6;
    const SHORTCUT: Option<Need> = Some(Need::And);
    const IDENTITY: T = T::ZERO;

    fn combine(a: T, b: T) -> T {
        T::of_raw(a.raw() | b.raw())
    }

    fn word(value: T) -> u64 {
        value.raw() ^ ones(T::BITS)
    }

    fn of_word(word: u64) -> T {
        T::of_raw(!word)
    }
}
