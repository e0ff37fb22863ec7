//! The modulus and the quotient, against double precision, whose range holds every square.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

/// Complex numbers of every size. The parts of half of them are of like size.
fn numbers() -> impl Iterator<Item = [f32; 2]> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let pairs = std::iter::repeat_with(move || {
        let [a, b] = [(); 2].map(|()| real(random.random()));
        [a, if random.random() { b } else { a * random.random_range(-2.0..2.0) }]
    });
    pairs.filter(|pair| pair.iter().all(|it| it.is_finite())).take(200_000)
}

#[test]
fn the_modulus_is_right_over_the_whole_range() {
    for (strict, [a, b]) in [false, true].into_iter().cycle().zip(numbers()) {
        let (found, flags) = evaluate(|mad| hypot(mad, a.to_bits(), b.to_bits(), strict));
        let found = (found, Flags(flags.0 & WARNED.0));
        assert!(error(&[a, b], found, f64::from(a).hypot(b.into())) < 2.0, "{a:e} {b:e}");
    }
}

#[test]
fn the_quotient_is_right_over_the_whole_range() {
    for (strict, (top, bottom)) in
        [false, true].into_iter().cycle().zip(numbers().zip(numbers().skip(1)))
    {
        let parts = [top[0], top[1], bottom[0], bottom[1]];
        let [p, q, r, s] = parts.map(f64::from);
        let exact = [p * r + q * s, q * r - p * s].map(|it| it / (r * r + s * s));
        let size = exact[0].hypot(exact[1]);
        for part in (0..2).filter(|_| size < f64::from(f32::MAX)) {
            let (found, flags) =
                evaluate(|mad| complex_quotient(mad, parts.map(f32::to_bits), part, strict));
            let ulp = size.max(f32::MIN_POSITIVE.into()) * f64::from(f32::EPSILON);
            let is_near = (f64::from(found) - exact[part]).abs() < 3.0 * ulp;
            assert!(
                is_near && !flags.intersects(WARNED),
                "{parts:?} gives {found:e} for {exact:?}"
            );
        }
    }
}
