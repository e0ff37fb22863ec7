//! Division and the functions as compiled programs, against the oracle and the host's doubles.

use anyhow::{Result, ensure};
use rand::Rng;
use troop_backend::Backend;
use troop_runtime::Stop;
use troop_spec::{Mesh, isa::Flags};

use crate::{
    arithmetic::{Outcome, corner, oracle, spell},
    seeded,
    stations::{self, WARNED},
};

/// The operands of one seed, for each formula.
const OPERANDS: usize = 256;
const NODES: [u32; 3] = [2, 2, 2];

type Exact = fn(f64, f64) -> f64;
type Oracle = fn([u32; 2]) -> Outcome;

/// The formulas that `--strict` rounds correctly.
const ROUNDED: [(&str, Oracle); 2] =
    [("x / y", oracle::divide), ("sqrt(x)", |[x, _]| oracle::sqrt(x))];

/// The other formulas, each with its bound in ulp and the size of a usual operand.
const BOUNDED: [(&str, Exact, f64, f32); 15] = [
    ("sqrt(x)", |x, _| x.sqrt(), 1.0, 1e3),
    ("isqrt(x)", |x, _| x.sqrt().recip(), 2.0, 1e3),
    ("exp(x)", |x, _| x.exp(), 2.0, 110.0),
    ("log(x)", |x, _| x.ln(), 2.0, 4.0),
    ("sin(x)", |x, _| angle(x).sin(), 2.0, 30.0),
    ("cos(x)", |x, _| angle(x).cos(), 2.0, 1e6),
    ("tan(x)", |x, _| angle(x).tan(), 4.0, 30.0),
    ("asin(x)", |x, _| x.asin(), 2.0, 1.0),
    ("acos(x)", |x, _| x.acos(), 2.0, 1.0),
    ("atan(x)", |x, _| x.atan(), 2.0, 4.0),
    ("tanh(x)", |x, _| x.tanh(), 2.0, 4.0),
    ("atan2(x, y)", f64::atan2, 2.0, 4.0),
    ("pow(x, y)", |x, y| quiet(x).powf(quiet(y)), 1.0, 30.0),
    ("exp(complex(x, y)).re", |x, y| x.exp() * angle(y).cos(), 4.0, 100.0),
    (
        "exp(complex(x, y)).im",
        |x, y| if y == 0.0 { y } else { x.exp() * angle(y).sin() },
        4.0,
        100.0,
    ),
];

/// Hosts differ on whether a signalling NaN spoils x⁰.
fn quiet(x: f64) -> f64 {
    if x.is_nan() { f64::NAN } else { x }
}

fn angle(x: f64) -> f64 {
    if x.abs() <= 1_048_576.0 { x } else { f64::NAN }
}

/// `formula` of each pair `x`, `y`, and the flags of each node. Each takes an equal run of the pairs.
fn evaluate(
    formula: &str,
    strict: bool,
    pairs: &[[u32; 2]],
    backend: &Backend,
) -> Result<(Vec<u32>, Vec<Flags>)> {
    let mut options = troop_tao::Options::new(Mesh::new(NODES)?);
    options.strict = strict;
    let each = pairs.len() / options.mesh.nodes() as usize;
    let source = format!(
        "real xs[{each}], ys[{each}], results[{each}], x, y; integer i
        do i = 0, {each} - 1; x = xs[i]; y = ys[i]; results[i] = {formula}; enddo"
    );
    let program = stations::compile(&source, &options)?;
    let mut machine = stations::load(backend, stations::settings(0), &program, 0)?;
    for (side, name) in ["xs", "ys"].into_iter().enumerate() {
        machine
            .write_reals(name, &Vec::from_iter(pairs.iter().map(|it| f32::from_bits(it[side]))))?;
    }
    let stop = machine.resume(u64::MAX)?;
    ensure!(stop == Stop::Exit, "{formula} stops with {stop:?}");
    let flags = machine.report()?.iter().map(|node| node.flags).collect();
    Ok((machine.read("results")?.words().into(), flags))
}

fn same(a: u32, b: u32) -> bool {
    a == b || f32::from_bits(a).is_nan() && f32::from_bits(b).is_nan()
}

/// Under `--strict`, `formula` must give each outcome, and each node the flags of its share.
fn check_rounded(formula: &str, cases: &[([u32; 2], Outcome)], backend: &Backend) -> Result<()> {
    let pairs: Vec<_> = cases.iter().map(|(pair, _)| *pair).collect();
    let (results, flags) = evaluate(formula, true, &pairs, backend)?;
    for (found, ([x, y], expected)) in results.into_iter().zip(cases) {
        ensure!(
            same(found, expected.bits),
            "{formula} of {x:#010x}, {y:#010x} is {found:#010x} on {backend}, not {expected}"
        );
    }
    for (share, found) in cases.chunks(cases.len() / flags.len()).zip(flags) {
        let due = share.iter().fold(Flags::NONE, |due, (_, outcome)| due | outcome.flags);
        ensure!(
            found == due,
            "{formula} raises {} on {backend}, not {}, for {share:#010x?}",
            spell(found),
            spell(due)
        );
    }
    Ok(())
}

fn check_bounded(formula: &str, exact: Exact, bound: f64, pairs: &[[u32; 2]]) -> Result<()> {
    let rtl = evaluate(formula, false, pairs, &Backend::Verilator)?;
    let model = evaluate(formula, false, pairs, &Backend::Model)?;
    let agree = rtl.0.iter().zip(&model.0).all(|(&a, &b)| same(a, b)) && rtl.1 == model.1;
    ensure!(agree, "{formula} differs between Verilator and the model");
    let (results, flags) = rtl;
    for (pair, &found) in pairs.iter().zip(&results) {
        let ([x, y], found) = (pair.map(f32::from_bits), f32::from_bits(found));
        let exact = exact(x.into(), y.into());
        let size = (exact as f32).abs().min(f32::MAX.next_down());
        let close = (f64::from(found) - exact).abs() <= bound * f64::from(size.next_up() - size);
        let right = close || same(found.to_bits(), (exact as f32).to_bits());
        ensure!(right, "{formula} of {x:e}, {y:e} is {found:e}, not {exact:e}");
    }
    let each = results.len() / flags.len();
    for ((share, pairs), flags) in results.chunks(each).zip(pairs.chunks(each)).zip(flags) {
        let is_finite = share.iter().all(|&bits| f32::from_bits(bits).is_finite());
        let is_harmless = is_finite && !pairs.iter().any(has_nan);
        ensure!(!(is_harmless && flags.intersects(WARNED)), "{formula} raises {}", spell(flags));
    }
    Ok(())
}

fn has_nan(pair: &[u32; 2]) -> bool {
    pair.iter().any(|&bits| f32::from_bits(bits).is_nan())
}

pub fn suite(seed: u64) -> Result<()> {
    let rng = &mut seeded(seed);
    let pairs: Vec<_> = (0..OPERANDS).map(|_| [corner(rng), corner(rng)]).collect();
    for (formula, outcome) in ROUNDED {
        let mut cases: Vec<_> = pairs.iter().map(|&pair| (pair, outcome(pair))).collect();
        // Flags are sticky, so a node shows most when its cases raise the same.
        cases.sort_by_key(|(_, outcome)| outcome.flags.0);
        for backend in [Backend::Model, Backend::Verilator] {
            check_rounded(formula, &cases, &backend)?;
        }
    }
    for (formula, exact, bound, size) in BOUNDED {
        let mut pairs = pairs[..OPERANDS / 2].to_vec();
        let mut usual = || rng.random_range(-size / 8.0..size).to_bits();
        pairs.resize_with(OPERANDS, || [usual(), usual()]);
        pairs.sort_by_key(|pair| {
            let [x, y] = pair.map(|bits| f32::from_bits(bits).into());
            (exact(x, y) as f32).is_finite() && !has_nan(pair)
        });
        check_bounded(formula, exact, bound, &pairs)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{arithmetic::fpgen, suite::assert_passes};

    #[test]
    fn compiled_functions_keep_their_promises() {
        assert_passes("functions", 1..=3);
    }

    #[test]
    #[ignore = "reads IBM's FPgen vectors from TROOP_DATA"]
    fn fpgen_quotients_and_roots_match_on_verilator() {
        let nodes = NODES.iter().product::<u32>() as usize;
        for (operation, (formula, outcome)) in ["/", "V"].into_iter().zip(ROUNDED) {
            let case = |(operands, published): (Vec<u32>, Outcome)| {
                let pair = [operands[0], operands.get(1).copied().unwrap_or(0)];
                let oracle = outcome(pair);
                let expected = fpgen::as_on_x86(&operands, published, oracle);
                assert_eq!(oracle, expected, "the oracle on {operands:#010x?}");
                (pair, expected)
            };
            let mut cases: Vec<_> = fpgen::vectors(operation).into_iter().map(case).collect();
            println!("{operation}: {} vectors", cases.len());
            cases.sort_by_key(|(_, outcome)| outcome.flags.0);
            for alike in cases.chunk_by(|a, b| a.1.flags == b.1.flags) {
                let filled =
                    alike.iter().copied().cycle().take(alike.len().next_multiple_of(nodes));
                check_rounded(formula, &filled.collect::<Vec<_>>(), &Backend::Verilator).unwrap();
            }
        }
    }
}
