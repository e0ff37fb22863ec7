//! The functions that have one right answer.

use super::*;

/// All five flags of a result that rounds `exact`, which has more than twice its precision.
fn ieee(operands: &[f32], exact: f64) -> Flags {
    let rounded = exact as f32;
    let inexact = !exact.is_nan() && f64::from(rounded) != exact;
    let lift = steps::power(64);
    let tiny = ((exact * f64::from(lift)) as f32).abs() < f32::MIN_POSITIVE * lift;
    warnings(operands, exact)
        | match (inexact, tiny) {
            (false, _) => Flags::NONE,
            (true, false) => Flags::INEXACT,
            (true, true) => Flags::INEXACT | Flags::UNDERFLOW,
        }
}

/// Checks both kinds of division, and gives the error of the one that is not strict.
fn check_quotient(x: f32, y: f32) -> f64 {
    let exact = f64::from(x) / f64::from(y);
    let [strict, loose] =
        [true, false].map(|strict| evaluate(|b| divide(b, x.to_bits(), y.to_bits(), strict)));
    let expected = (x / y, ieee(&[x, y], exact));
    let right = same(strict.0, expected.0) && strict.1 == expected.1;
    assert!(right, "{x:e} / {y:e} gives {strict:?}, not {expected:?}");
    let error = error(&[x, y], loose, exact);
    assert!(error < 1.0, "{x:e} / {y:e} gives {loose:?}, which is {error} ulp off");
    error
}

fn check_quotients(pairs: impl Iterator<Item = (f32, f32)>) {
    let worst = pairs.map(|(x, y)| check_quotient(x, y)).fold(0.0, f64::max);
    println!("x / y: {worst:.3} ulp");
}

/// The mantissas x for which x / y comes nearest to a tie between two reals of `precision` bits:
/// those with x 2ⁿ = y m ± k, for odd m and small k.
fn near_ties(y: u64, precision: u32) -> impl Iterator<Item = u64> {
    let inverse = (0..5).fold(y, |it, _| it.wrapping_mul(2u64.wrapping_sub(y.wrapping_mul(it))));
    [-3i64, -1, 1, 3].into_iter().flat_map(move |k| {
        [precision, precision + 1].into_iter().filter_map(move |n| {
            let m =
                (inverse.wrapping_mul(k.cast_unsigned()) % (1 << (precision + 1))) | 1 << precision;
            let scaled = (y * m).wrapping_add_signed(-k);
            (scaled % (1 << n) == 0 && scaled >> n < 1 << 24).then_some(scaled >> n)
        })
    })
}

fn hard_quotients() -> impl Iterator<Item = (f32, f32)> {
    (1 << 23..1 << 24).rev().step_by(2 * stride().div_ceil(85)).flat_map(|y: u64| {
        // Fewer bits are those of a subnormal quotient.
        let precision = 1 + (y / 2 % 23) as u32;
        let low = f64::from(steps::power(-125)) / f64::from(1 << (24 - precision));
        let normal = near_ties(y, 24).map(move |x| (x as f32, y as f32));
        let subnormal = near_ties(y, precision).flat_map(move |x| {
            [low, low / 2.0].map(|low| ((x as f64 * low * 1024.0) as f32, y as f32 * 1024.0))
        });
        normal.chain(subnormal)
    })
}

fn scattered_pairs() -> impl Iterator<Item = (f32, f32)> {
    let words = (0..(1 << 30) / stride() as u64).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    words.map(|both| (real(both as u32), real((both >> 32) as u32)))
}

fn landmark_pairs() -> impl Iterator<Item = (f32, f32)> {
    let at_an_end = |bits: &u32| !(3..253).contains(&(bits >> 23 & 0xff));
    let ends = landmarks().filter(at_an_end);
    let with_an_end = ends.flat_map(|x| landmarks().flat_map(move |y| [(x, y), (y, x)]));
    let all = landmarks().flat_map(|x| landmarks().map(move |y| (x, y)));
    with_an_end.chain(all.step_by(stride().div_ceil(265))).map(|(x, y)| (real(x), real(y)))
}

#[test]
fn division_is_right_at_the_ends_of_the_range() {
    check_quotients(landmark_pairs().chain(scattered_pairs()));
}

#[test]
fn division_is_right_next_to_a_tie() {
    check_quotients(hard_quotients());
}

#[test]
fn division_rounds_a_subnormal_tie_to_even() {
    let odd = || (1..200u32).step_by(2);
    check_quotients(odd().flat_map(|m| odd().map(move |y| (real(m * y), 2.0 * y as f32))));
}

fn check_unary(words: impl Iterator<Item = u32>) {
    for bits in words {
        let x = real(bits);
        let check = |name, (found, flags): (f32, Flags), expected: f32, raised| {
            assert!(
                same(found, expected) && flags == raised,
                "{name}({x:e}): {found:e}, {flags:?}"
            );
        };
        check("sqrt", evaluate(|b| sqrt(b, bits, true)), x.sqrt(), ieee(&[x], f64::from(x).sqrt()));
        check("floor", evaluate(|b| floor(b, bits)), x.floor(), Flags::NONE);
        check("abs", evaluate(|b| abs(b, bits)), x.abs(), Flags::NONE);
        let promoted = bits.cast_signed() as f32;
        check("from_integer", evaluate(|b| from_integer(b, bits)), promoted, Flags::NONE);
    }
}

#[test]
fn root_floor_abs_and_promotion_are_right() {
    // Roots come nearest to a tie beside the powers of two.
    let beside_powers = [1f32, 2.0, 4.0].map(|x| x.to_bits() - 5000..x.to_bits() + 5000);
    check_unary(sweep().chain(beside_powers.into_iter().flatten()));
}

#[test]
fn min_and_max_order_the_zeros_and_keep_a_nan() {
    for (x, y) in landmark_pairs().chain(landmarks().map(|x| (real(x), real(x)))) {
        let mut sorted = [x, y];
        sorted.sort_by(f32::total_cmp);
        let expected = if x.is_nan() || y.is_nan() { [f32::NAN; 2] } else { sorted };
        for (function, expected) in [min::<Scalar>, max].into_iter().zip(expected) {
            let (found, flags) = evaluate(|b| function(b, x.to_bits(), y.to_bits()));
            assert!(same(found, expected) && flags == Flags::NONE, "{x:e}, {y:e}: {found:e}");
        }
    }
}
