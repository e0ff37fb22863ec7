//! The functions that may be off by a bounded amount.

use rstest::rstest;

use super::*;

type Function = fn(&mut Scalar, u32) -> u32;

/// Prints the largest error, in units of the last place.
#[rstest]
fn a_function_keeps_its_bound(
    #[values("sqrt", "isqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "tanh")]
    name: &str,
) {
    fn angle(x: f64) -> f64 {
        if x.abs() <= 1_048_576.0 { x } else { f64::NAN }
    }
    let (function, exact, bound): (Function, fn(f64) -> f64, f64) = match name {
        "sqrt" => (|b, x| sqrt(b, x, false), f64::sqrt, 1.0),
        "isqrt" => (isqrt, |x| x.sqrt().recip(), 2.0),
        "exp" => (exp, f64::exp, 2.0),
        "log" => (log, f64::ln, 2.0),
        "sin" => (sin, |x| angle(x).sin(), 2.0),
        "tan" => (tan, |x| angle(x).tan(), 4.0),
        "asin" => (asin, f64::asin, 2.0),
        "acos" => (acos, f64::acos, 2.0),
        "atan" => (atan, f64::atan, 2.0),
        "tanh" => (tanh, f64::tanh, 2.0),
        _ => (cos, |x| angle(x).cos(), 2.0),
    };
    // The reals nearest to multiples of π/2 leave the least of an angle once it is reduced.
    let turns = (1..667_544).step_by(stride().div_ceil(1000));
    let turns = turns.map(|k| ((f64::from(k) * std::f64::consts::FRAC_PI_2) as f32).to_bits());
    let limits =
        [88.72284f32, -87.33655, -103.97208, 0.5, -0.5, 0.625, 1.0, -1.0, 10.0].map(f32::to_bits);
    let limits = limits.into_iter().flat_map(|bits| bits - 8..bits + 8);
    let mut worst = (0.0, 0.0);
    for x in sweep().chain(turns).chain(limits).map(real) {
        let error = error(&[x], evaluate(|b| function(b, x.to_bits())), exact(x.into()));
        if error > worst.0 {
            worst = (error, x);
        }
    }
    println!("{name}: {:.3} ulp at {:e}", worst.0, worst.1);
    assert!(worst.0 < bound);
}

#[test]
fn what_users_expect_to_be_exact_is() {
    let exactly = |function: Function, x: f32, expected: f32| {
        assert_eq!(evaluate(|b| function(b, x.to_bits())).0, expected, "at {x}");
    };
    exactly(exp, 0.0, 1.0);
    exactly(cos, 0.0, 1.0);
    exactly(cos, std::f32::consts::PI, -1.0);
    exactly(sin, std::f32::consts::FRAC_PI_2, 1.0);
    exactly(acos, 1.0, 0.0);
    exactly(acos, 0.0, std::f32::consts::FRAC_PI_2);
    exactly(acos, -1.0, std::f32::consts::PI);
    exactly(asin, 1.0, std::f32::consts::FRAC_PI_2);
    exactly(atan, 1.0, std::f32::consts::FRAC_PI_4);
    exactly(tanh, f32::INFINITY, 1.0);
    for root in (1..=4096).map(|root| root as f32) {
        exactly(|b, x| sqrt(b, x, false), root * root, root);
    }
    for power in -63..=63 {
        exactly(isqrt, steps::power(2 * power), steps::power(-power));
    }
}
