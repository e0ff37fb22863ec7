//! Doubles, against the host's double precision, which has nine bits more than they promise.

use num_complex::Complex64;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rstest::rstest;
use troop_backend::Backend;
use troop_bus::Bus;
use troop_fields::{Array, Kind, double};
use troop_object::Program;
use troop_runtime::{Machine, Stop};
use troop_sim::Wishbone;
use troop_tao::Options;

use crate::{Run, on, strictly};

const BOUND: f64 = 1.0 / (1_u64 << 44) as f64;

type Oracle = fn(f64, f64) -> f64;

const ARITHMETIC: [(&str, Oracle); 5] = [
    ("a + b", |a, b| a + b),
    ("a - b", |a, b| a - b),
    ("a * b", |a, b| a * b),
    ("a / b", |a, b| a / b),
    ("sqrt(abs(a))", |a, _| a.abs().sqrt()),
];

/// Pairs that are exactly doubles. Many nearly cancel, or lie beside a power of two.
fn pairs(count: usize, octaves: i32) -> Vec<[f64; 2]> {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    let any = |random: &mut ChaCha8Rng| {
        let near_one =
            1.0 + random.random_range(-1.0..1.0) * 2f64.powi(-random.random_range(20..40));
        let size = if random.random_bool(0.2) { near_one } else { random.random_range(1.0..2.0) };
        let sign = if random.random() { 1.0 } else { -1.0 };
        sign * size * 2f64.powi(random.random_range(-octaves..=octaves))
    };
    let pair = |number: usize| {
        let a = any(random);
        let close = a * (1.0 + any(random).signum() * 2f64.powi(-random.random_range(0..48)));
        let b = [any(random), close, -close, a * random.random_range(0.01..100.0)][number % 4];
        [a, if b == 0.0 { a } else { b }].map(|it| double::join(double::split(it)))
    };
    (0..count).map(pair).collect()
}

/// A program that evaluates each expression of `a` and `b` for so many pairs, shared among the nodes.
fn program(expressions: &[&str], pairs: usize, options: &Options) -> Program {
    let each = pairs / options.mesh.nodes() as usize;
    let statements =
        expressions.iter().enumerate().map(|(k, it)| format!("result[i, {k}] = {it}\n"));
    let source = format!(
        "double real given[{each}, 2], result[{each}, {}], a, b; integer i
         do i = 0, {each} - 1; a = given[i, 0]; b = given[i, 1]\n{} enddo",
        expressions.len(),
        String::from_iter(statements)
    );
    Run::new(&source, options).0.program().clone()
}

fn results(mut machine: Machine<impl Bus>, pairs: &[[f64; 2]]) -> Array {
    let shape = troop_runtime::Variable::find(machine.program(), "given").unwrap().shape();
    let words = pairs.as_flattened().iter().copied().flat_map(double::split).collect();
    machine.write("given", &Array::new(Kind::Double, shape, words)).unwrap();
    assert_eq!(machine.resume(u64::MAX).unwrap(), Stop::Exit);
    machine.read("result").unwrap()
}

/// The greatest relative error of each expression. What is zero or not finite must be just so.
fn errors(cases: &[(&str, Oracle)], pairs: &[[f64; 2]], options: &Options) -> Vec<f64> {
    let texts = Vec::from_iter(cases.iter().map(|it| it.0));
    let found = results(Run::of(program(&texts, pairs.len(), options), 0).0, pairs);
    let worst = |(k, (text, oracle)): (usize, &(&str, Oracle))| {
        let error = |(at, &[a, b]): (usize, &[f64; 2])| {
            let (found, exact) = (found.number(at * cases.len() + k), oracle(a, b));
            let error = (found / exact - 1.0).abs();
            let is_same = found.to_bits() == exact.to_bits() || found.is_nan() && exact.is_nan();
            assert!(
                is_same || error < BOUND,
                "{text} of {a:e} and {b:e} is {exact:e}, not {found:e}"
            );
            if is_same { 0.0 } else { error }
        };
        pairs.iter().enumerate().map(error).fold(0.0, f64::max)
    };
    cases.iter().enumerate().map(worst).collect()
}

#[test]
fn arithmetic_has_44_bits_on_a_million_pairs() {
    let worst = errors(&ARITHMETIC, &pairs(1 << 20, 40), &on("4x4x4"));
    println!("in units of 2⁻⁴⁸: {:.1?}", Vec::from_iter(worst.iter().map(|it| it / BOUND * 16.0)));
}

#[rstest]
fn each_function_has_44_bits(#[values(false, true)] strict: bool) {
    let others: [(&str, Oracle); 13] = [
        ("isqrt(abs(a))", |a, _| a.abs().sqrt().recip()),
        ("min(a, b)", f64::min),
        ("max(a, b)", f64::max),
        ("floor(a)", |a, _| a.floor()),
        ("-a", |a, _| -a),
        ("single(a)", |a, _| (a as f32).into()),
        ("a + single(b)", |a, b| a + f64::from(b as f32)),
        ("single(a) * b", |a, b| f64::from(a as f32) * b),
        ("single(a) / b", |a, b| f64::from(a as f32) / b),
        ("fma(a, a, abs(b))", |a, b| a.mul_add(a, b.abs())),
        ("0.1 * a / 3 * pi", |a, _| 0.1 * a / 3.0 * std::f64::consts::PI),
        ("abs(complex(a, b))", f64::hypot),
        ("(1 / complex(a, 0.5 * a)).im", |a, _| Complex64::new(a, 0.5 * a).inv().im),
    ];
    errors(&[&others[..], &ARITHMETIC].concat(), &pairs(4096, 30), &strictly("2x2x2", strict));
}

/// Eight terms share one correction, and the ninth starts another.
#[test]
fn a_long_sum_of_products_has_44_bits() {
    let texts =
        [7, 8, 9, 30].map(|terms| ["a * a", "abs(b)", "b * b"].repeat(10)[..terms].join(" + "));
    let oracles: [Oracle; 4] = [
        |a, b| 3.0 * a * a + 2.0 * b.abs() + 2.0 * b * b,
        |a, b| 3.0 * a * a + 3.0 * b.abs() + 2.0 * b * b,
        |a, b| 3.0 * (a * a + b.abs() + b * b),
        |a, b| 10.0 * (a * a + b.abs() + b * b),
    ];
    let cases = Vec::from_iter(texts.iter().map(String::as_str).zip(oracles));
    errors(&cases, &pairs(4096, 3), &on("2x2x2"));
}

#[test]
fn zeros_infinities_and_nans_behave_as_in_ieee_754() {
    let values = [0.0, -0.0, 1.0, -0.1, 3e15, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let values = values.map(|it| double::join(double::split(it)));
    let pairs = Vec::from_iter(values.into_iter().flat_map(|a| values.map(|b| [a, b])));
    errors(&ARITHMETIC, &pairs, &on("1x1x1"));
}

#[test]
fn a_modulus_and_a_complex_quotient_keep_their_bits_where_squares_would_leave_the_range() {
    let cases: [(&str, Oracle); 2] = [
        ("abs(complex(a, b))", f64::hypot),
        ("(complex(b, 0) / complex(a, b)).re", |a, b| (b / Complex64::new(a, b)).re),
    ];
    let pairs =
        [1e-29, 1e-22, 1e20, 1e37].map(|it| [it, 0.7 * it].map(double::split).map(double::join));
    errors(&cases, &pairs, &on("1x1x1"));
}

#[rstest]
#[case(512)]
#[ignore = "long: doubles"]
#[case(1 << 20)]
fn the_verilog_gives_the_bits_of_the_model(#[case] count: usize) {
    let (pairs, texts) = (pairs(count, 40), ARITHMETIC.map(|it| it.0));
    for pairs in pairs.chunks(1 << 14) {
        let program = program(&texts, pairs.len(), &on("2x2x2"));
        let config = troop_backend::config_for(&program, &"verilator".parse::<Backend>().unwrap());
        let station = Wishbone::station(&config.unwrap(), &Default::default()).unwrap();
        let theirs = results(Machine::load(station, program.clone(), 0).unwrap(), pairs);
        assert!(theirs == results(Run::of(program, 0).0, pairs));
    }
}
