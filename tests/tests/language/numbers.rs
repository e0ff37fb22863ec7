//! Rounding, functions and random numbers, against the host's arithmetic.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rstest::rstest;
use troop_fields::Kind;

use crate::{Run, on, strictly};

const COUNT: usize = 200;

/// Triples from 0.1 to 10, each with what `expression` makes of it.
fn evaluate(expression: &str, strict: bool) -> impl Iterator<Item = ([f32; 3], f32)> {
    let source = format!(
        "real given[{COUNT}, 3], result[{COUNT}], a, b, c; integer i
         do i = 0, {COUNT} - 1
           a = given[i, 0]; b = given[i, 1]; c = given[i, 2]; result[i] = {expression}
         enddo"
    );
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let given = [(); COUNT].map(|()| [(); 3].map(|()| random.random_range(0.1..10.0)));
    let mut run = Run::new(&source, &strictly("1x1x1", strict));
    run.set("given", Kind::Real, &[COUNT, 3], given.as_flattened());
    run.resume();
    given.into_iter().zip(run.reals("result"))
}

#[rstest]
#[case("a * b + c", |[a, b, c]: [f32; 3]| a * b + c)]
#[case("fma(a, b, -c)", |[a, b, c]: [f32; 3]| a.mul_add(b, -c))]
#[case("a + 1e4 + b - 1e4 + c", |[a, b, c]: [f32; 3]| a + 1e4 + b - 1e4 + c)]
#[case("a / b / 3 * c", |[a, b, c]: [f32; 3]| a / b / 3.0 * c)]
#[case("sqrt(a) - 0.1 * 3 * b", |[a, b, _]: [f32; 3]| a.sqrt() - 0.1_f32 * 3.0 * b)]
#[case("(complex(a, b) * complex(c, a)).re", |[a, b, c]: [f32; 3]| a * c - b * a)]
fn strict_arithmetic_rounds_each_operation(#[case] text: &str, #[case] host: fn([f32; 3]) -> f32) {
    for (given, result) in evaluate(text, true) {
        assert_eq!(result, host(given), "{given:?}");
    }
}

#[rstest]
#[case("1 / a", f64::recip)]
#[case("sqrt(a)", f64::sqrt)]
#[case("isqrt(a)", |a: f64| a.sqrt().recip())]
#[case("exp(a)", f64::exp)]
#[case("log(a)", f64::ln)]
#[case("sin(a)", f64::sin)]
#[case("cos(a)", f64::cos)]
fn a_function_is_within_two_ulp(#[case] text: &str, #[case] host: fn(f64) -> f64) {
    for ([a, ..], result) in evaluate(text, false) {
        let exact = host(a.into());
        let size = (exact as f32).abs();
        assert!((f64::from(result) - exact).abs() <= 2.0 * f64::from(size.next_up() - size), "{a}");
    }
}

#[test]
fn a_constant_has_the_bits_that_a_node_computes() {
    let of = |x| format!("exp({x}) + log({x}) * sin({x}) - cos({x}) / sqrt({x}) + isqrt({x})");
    let source = format!("real x, y, z; constant c = {}; y = c; z = {}", of("0.7"), of("x"));
    let mut run = Run::new(&source, &strictly("1x1x1", true));
    run.set("x", Kind::Real, &[], &[0.7]);
    run.resume();
    assert_eq!(run.reals("y"), run.reals("z"));
}

#[test]
fn a_global_sum_has_the_same_bits_on_every_node() {
    let mut run = Run::new("real x, sum; sum = global_sum(x)", &on("3x2x1"));
    run.set("x", Kind::Real, &[3, 2, 1], &[1e8, 1.0, -1e8, 1.0, 3.0, 0.25]);
    run.resume();
    let sums = run.reals("sum");
    assert_eq!(sums, [sums[0]; 6]);
}

/// The two nodes' streams, one after the other.
fn draws(statement: &str, seed: u64) -> Vec<f32> {
    let source = format!("real r[2000]; integer i; do i = 0, 1999; {statement}; enddo");
    let mut run = Run::load(&source, &on("2x1x1"), seed).unwrap();
    run.resume();
    run.reals("r")
}

#[test]
fn random_numbers_are_uniform_with_a_stream_for_each_node_and_seed() {
    let all = draws("r[i] = random()", 1);
    assert!(all.iter().all(|x| (0.0..1.0).contains(x)));
    let mut bins = [0.0_f64; 10];
    all.iter().for_each(|x| bins[(x * 10.0) as usize] += 1.0);
    let chi_squared: f64 = bins.iter().map(|count| (count - 400.0).powi(2) / 400.0).sum();
    assert!(chi_squared < 27.9, "past the 0.1% point for nine degrees of freedom: {bins:?}");
    assert_ne!(all[..2000], all[2000..]);
    assert_eq!(all, draws("r[i] = random()", 1));
    assert_ne!(all, draws("r[i] = random()", 2));
}

#[test]
fn a_stream_advances_on_disabled_nodes_and_where_its_number_is_unused() {
    let all = draws("r[i] = random()", 1);
    let second: Vec<_> = all.chunks(2000).flat_map(|node| node.iter().skip(1).step_by(2)).collect();
    for waste in ["where (node_id == 0); r[i] = random(); endwhere", "r[i] = random()"] {
        let found = draws(&format!("{waste}; r[i] = random()"), 1);
        assert_eq!(found.chunks(2000).flat_map(|node| &node[..1000]).collect::<Vec<_>>(), second);
    }
}
