//! Division and the functions as compiled programs, against the oracle and the host's doubles.

use anyhow::{Result, ensure};
use rand::Rng;
use troop_backend::Backend;
use troop_fields::{Array, Kind};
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

type Exact = fn(f64) -> f64;

/// The functions that are within 2 ulp, and the size of a usual operand.
const BOUNDED: [(&str, Exact, f32); 6] = [
    ("sqrt", f64::sqrt, 1e3),
    ("isqrt", |x| x.sqrt().recip(), 1e3),
    ("exp", f64::exp, 110.0),
    ("log", f64::ln, 4.0),
    ("sin", |x| angle(x).sin(), 30.0),
    ("cos", |x| angle(x).cos(), 1e6),
];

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
    let mut machine = stations::load(backend, &stations::compile(&source, &options)?, 0)?;
    let shape = [&NODES.map(|extent| extent as usize)[..], &[each]].concat();
    for (side, name) in ["xs", "ys"].into_iter().enumerate() {
        let words = pairs.iter().map(|pair| pair[side]).collect();
        machine.write(name, &Array::new(Kind::Real, shape.clone(), words))?;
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

fn check_bounded(name: &str, exact: Exact, operands: &[u32]) -> Result<()> {
    let (formula, pairs) = (format!("{name}(x)"), operands.iter().map(|&x| [x, 0]));
    let pairs: Vec<_> = pairs.collect();
    let rtl = evaluate(&formula, false, &pairs, &Backend::Verilator)?;
    let model = evaluate(&formula, false, &pairs, &Backend::Model)?;
    let agree = rtl.0.iter().zip(&model.0).all(|(&a, &b)| same(a, b)) && rtl.1 == model.1;
    ensure!(agree, "{formula} differs between Verilator and the model");
    let (results, flags) = rtl;
    for (&x, &found) in operands.iter().zip(&results) {
        let (x, found) = (f32::from_bits(x), f32::from_bits(found));
        let exact = exact(x.into());
        let below = (exact as f32).abs().next_down().max(0.0);
        let close = (f64::from(found) - exact).abs() <= 2.0 * f64::from(below.next_up() - below);
        let right = close || same(found.to_bits(), (exact as f32).to_bits());
        ensure!(right, "{name}({x:e}) is {found:e}, not {exact:e}");
    }
    for (share, flags) in results.chunks(results.len() / flags.len()).zip(flags) {
        let is_finite = share.iter().all(|&bits| f32::from_bits(bits).is_finite());
        ensure!(!(is_finite && flags.intersects(WARNED)), "{formula} raises {}", spell(flags));
    }
    Ok(())
}

pub fn suite(seed: u64) -> Result<()> {
    let rng = &mut seeded(seed);
    let pairs: Vec<_> = (0..OPERANDS).map(|_| [corner(rng), corner(rng)]).collect();
    for formula in ["x / y", "sqrt(x)"] {
        let outcome = |pair: [u32; 2]| match formula {
            "x / y" => oracle::divide(pair),
            _ => oracle::sqrt(pair[0]),
        };
        let mut cases: Vec<_> = pairs.iter().map(|&pair| (pair, outcome(pair))).collect();
        // Flags are sticky, so a node shows most when its cases raise the same.
        cases.sort_by_key(|(_, outcome)| outcome.flags.0);
        for backend in [Backend::Model, Backend::Verilator] {
            check_rounded(formula, &cases, &backend)?;
        }
    }
    for (name, exact, size) in BOUNDED {
        let mut operands: Vec<_> = pairs[..OPERANDS / 2].iter().map(|[_, y]| *y).collect();
        operands.resize_with(OPERANDS, || rng.random_range(-size / 8.0..size).to_bits());
        operands.sort_by_key(|&x| (exact(f32::from_bits(x).into()) as f32).is_finite());
        check_bounded(name, exact, &operands)?;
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
        for (operation, formula) in [("/", "x / y"), ("V", "sqrt(x)")] {
            let case = |(operands, published): (Vec<u32>, Outcome)| {
                let (pair, oracle) = match operands[..] {
                    [x, y] => ([x, y], oracle::divide([x, y])),
                    _ => ([operands[0], 0], oracle::sqrt(operands[0])),
                };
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
