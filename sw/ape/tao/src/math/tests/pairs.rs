//! The functions of two reals. Rust's `powf` and `atan2` are C's, with its special cases.

use std::f64::consts::PI;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

/// Each pair of the numbers at which a function changes its ways.
fn corners() -> impl Iterator<Item = [f32; 2]> {
    let powers = [-126, -64, -1, 0, 1, 23, 24, 25, 31, 40, 60, 64, 126].map(steps::power);
    let around = powers.into_iter().flat_map(|it| [it.next_down(), it, it.next_up()]);
    let others = [0.0, 1e-45, 1.5, 3.0, 88.0, 100.0, 190.0, 194.0, 195.0, f32::MAX, f32::INFINITY];
    let sizes = around.chain(others).chain([f32::NAN, real(0x7f80_0001)]);
    let all: Vec<_> = sizes.flat_map(|size| [size, -size]).collect();
    let pairs = all.iter().flat_map(|&a| all.iter().map(move |&b| [a, b]));
    Vec::from_iter(pairs).into_iter()
}

/// Half as many pairs as a sweep has operands.
fn drawn(mut draw: impl FnMut(&mut ChaCha8Rng) -> [f32; 2]) -> impl Iterator<Item = [f32; 2]> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    (0..u32::MAX / 2).step_by(stride()).map(move |_| draw(&mut random))
}

/// Prints the largest error, in units of the last place.
fn assert_bound(
    name: &str,
    bound: f64,
    pairs: impl Iterator<Item = [f32; 2]>,
    error: impl Fn([f32; 2]) -> f64,
) {
    let errors = pairs.map(|pair| (error(pair), pair));
    let (worst, at) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    println!("{name}: {worst:.3} ulp at {at:?}");
    assert!(worst < bound);
}

#[test]
fn pow_keeps_its_bound() {
    let pairs = drawn(|random| {
        let x = match random.random_range(0..4) {
            0 => real(random.random()),
            1 => 1.0 + random.random_range(-1.0..1.0) * steps::power(random.random_range(-24..0)),
            _ => random.random_range(0.5..2.0),
        };
        let in_range = random.random_range(-106.0..90.0) / x.abs().ln();
        [
            x,
            [in_range, in_range, in_range.round(), real(random.random())]
                [random.random_range(0..4)],
        ]
    });
    assert_bound("pow", 1.0, corners().chain(pairs), |[x, y]| {
        let found = evaluate(|b| pow(b, x.to_bits(), y.to_bits()));
        let quiet = |it: f32| if it.is_nan() { f64::NAN } else { it.into() };
        let exact = quiet(x).powf(quiet(y));
        let is_limit = x == 0.0 || x.is_infinite() || y.is_infinite();
        assert!(!(is_limit && found.1.intersects(Flags::UNDERFLOW)), "{x:e} {y:e}");
        error(&[x, y], found, exact)
    });
}

#[test]
fn a_power_that_is_a_real_is_exact() {
    let pow = |x: f32, y: f32| evaluate(|b| pow(b, x.to_bits(), y.to_bits())).0;
    for base in (2..=4096_i32).flat_map(|base| [base, -base]) {
        let powers = (1..).map(|n| (n, i64::from(base).pow(n)));
        for (n, exact) in powers.take_while(|(_, exact)| exact.abs() <= 1 << 24) {
            assert_eq!(pow(base as f32, n as f32), exact as f32, "{base} to the {n}");
        }
        assert_eq!(pow((base * base) as f32, 0.5), base.abs() as f32);
    }
    for n in -149..=127 {
        assert_eq!(pow(2.0, n as f32), 2f64.powi(n) as f32, "2 to the {n}");
    }
    for x in landmarks().map(real).filter(|x| !x.is_nan()) {
        assert!(same(pow(x, 1.0), x), "{x:e}");
    }
}

#[test]
fn atan2_keeps_its_bound() {
    let pairs = drawn(|random| {
        let [y, x] = [(); 2].map(|()| real(random.random()));
        [y, if random.random_ratio(1, 4) { x } else { y * random.random_range(-3.0..3.0) }]
    });
    assert_bound("atan2", 2.0, corners().chain(pairs), |[y, x]| {
        let found = evaluate(|b| atan2(b, y.to_bits(), x.to_bits()));
        error(&[y, x], found, f64::from(y).atan2(x.into()))
    });
}

#[test]
fn each_part_of_a_complex_exponential_keeps_its_bound() {
    type Part = (fn(&mut Scalar, u32) -> u32, fn(f64) -> f64);
    let pairs = || {
        drawn(|random| {
            let y = if random.random() {
                real(random.random())
            } else {
                random.random_range(-9.0..9.0)
            };
            [random.random_range(-110.0..200.0), y]
        })
    };
    for (part, host) in [(cos, f64::cos), (sin, f64::sin)] as [Part; 2] {
        assert_bound("complex exp", 4.0, corners().chain(pairs()), |[x, y]| {
            let found = evaluate(|b| {
                let factor = part(b, y.to_bits());
                scaled_exp(b, x.to_bits(), factor)
            });
            let factor = if y.abs() <= 1_048_576.0 { host(y.into()) } else { f64::NAN };
            let exact = if factor == 0.0 { factor } else { f64::from(x).exp() * factor };
            if x.is_nan() && factor.is_nan() {
                assert!(found.0.is_nan());
                return 0.0;
            }
            // A zero angle is no pole.
            error(&[x, if y == 0.0 { 1.0 } else { y }], found, exact)
        });
    }
}

#[test]
fn a_gaussian_is_box_and_mullers() {
    let draw = |steps: u32| steps as f32 * steps::power(-23);
    let ends = [0, 1, (1 << 22) - 1, 1 << 22, (1 << 23) - 1].map(draw);
    let corners = ends.into_iter().flat_map(|a| ends.map(|b| [a, b]));
    let pairs = drawn(|random| [(); 2].map(|()| draw(random.random_range(0..1 << 23))));
    assert_bound("gaussian", 5.0, corners.chain(pairs), |pair| {
        let [u, v] = pair.map(|it| f64::from(it) + 0.5f64.powi(24));
        let exact = (-2.0 * u.ln()).sqrt() * (PI * (v - 0.5)).sin();
        let found = evaluate(|b| gaussian(b, pair[0].to_bits(), pair[1].to_bits()));
        assert!(found.0.abs() < 5.77 && found.1 == Flags::NONE);
        error(&pair, found, exact)
    });
}
