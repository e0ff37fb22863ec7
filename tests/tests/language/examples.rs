//! The examples, against plain programs in double precision.

use std::{fs::File, path::Path};

use num_complex::Complex64;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rstest::rstest;
use troop_fields::{Kind, npy};
use troop_tao::Options;

use crate::{Run, on};

fn example(name: &str, mesh: &str, constants: &[(&str, usize)]) -> Run {
    let constants = constants.iter().map(|(name, n)| (name.to_string(), n.to_string())).collect();
    Run::new(troop_tao::example(name.as_ref()).unwrap(), &Options { constants, ..on(mesh) })
}

fn noise(count: usize) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    (0..count).map(|_| random.random_range(-1.0..1.0)).collect()
}

/// The point one step along `axis` in a periodic grid with sides of `n`. Axis 0 is the fastest.
fn step(point: usize, axis: usize, n: usize, by: usize) -> usize {
    let stride = n.pow(axis as u32);
    let place = point / stride % n;
    point - place * stride + (place + by) % n * stride
}

#[rstest]
#[case("1x1x1", 6)]
#[case("2x2x2", 6)]
#[case("3x2x1", 6)]
#[case("2x2x32", 32)]
fn heat_flows_as_in_a_plain_program(#[case] mesh: &str, #[case] n: usize) {
    let start = noise(n * n * n);
    let mut run = example("examples/heat.tao", mesh, &[("n", n), ("steps", 3)]);
    run.set("u", Kind::Real, &[n; 3], &start);
    run.resume();

    let mut u: Vec<f64> = start.into_iter().map(f64::from).collect();
    for _ in 0..3 {
        let gain =
            |at: usize, axis| u[step(at, axis, n, 1)] + u[step(at, axis, n, n - 1)] - 2.0 * u[at];
        u = (0..u.len())
            .map(|at| u[at] + (0..3).map(|axis| gain(at, axis)).sum::<f64>() / 8.0)
            .collect();
    }
    for (found, expected) in run.reals("u").into_iter().zip(u) {
        assert!((f64::from(found) - expected).abs() < 1e-6, "{found} for {expected}");
    }
}

#[test]
fn the_ring_is_the_same_on_every_mesh_and_keeps_its_heat() {
    let [start, one, many] = [("1x1x1", 0), ("1x1x1", 4), ("4x2x8", 4)].map(|(mesh, steps)| {
        let mut run = example("heat", mesh, &[("steps", steps)]);
        run.resume();
        run.reals("u")
    });
    let total = |u: &[f32]| u.iter().copied().map(f64::from).sum::<f64>();
    assert!(total(&start) > 0.0 && (total(&one) / total(&start) - 1.0).abs() < 1e-6);
    assert!(one != start && one.iter().zip(many).all(|(a, b)| (a - b).abs() < 1e-4));
}

/// The spatial and the temporal plaquette, as the example prints them.
fn plaquettes(mesh: &str, field: &[f32]) -> Vec<f64> {
    let mut run = example("plaquette", mesh, &[]);
    run.set("u", Kind::Complex, &[4, 4, 4, 4, 4, 3, 3], field);
    run.resume().iter().map(|line| line.rsplit(' ').next().unwrap().parse().unwrap()).collect()
}

#[rstest]
fn the_plaquette_is_the_trace_around_each_square(#[values("1x1x1", "2x2x2", "2x2x4")] mesh: &str) {
    let field = noise(256 * 4 * 18);
    let link = |site: usize, direction: usize, row: usize, column: usize| {
        let at = 2 * (((site * 4 + direction) * 3 + row) * 3 + column);
        Complex64::new(field[at].into(), field[at + 1].into())
    };
    let mut expected = [0.0; 2];
    for (m, n) in [(0, 1), (0, 2), (1, 2), (0, 3), (1, 3), (2, 3)] {
        for (site, indices) in (0..256).flat_map(|site| (0..81).map(move |at| (site, at))) {
            let [a, b, c, d] = [1, 3, 9, 27].map(|digit| indices / digit % 3);
            let out = link(site, m, a, b) * link(step(site, 3 - m, 4, 1), n, b, c);
            let home = link(step(site, 3 - n, 4, 1), m, d, c) * link(site, n, a, d);
            expected[n / 3] += (out * home.conj()).re / 768.0;
        }
    }
    let found = plaquettes(mesh, &field);
    assert!((0..2).all(|at| (found[at] - expected[at]).abs() < 2e-6), "{found:?} for {expected:?}");
}

#[rstest]
#[case("heat", "2x2x2")]
#[case("heat", "2x2x4")]
#[case("plaquette", "2x2x4")]
fn an_example_fits_a_board(#[case] name: &str, #[case] mesh: &str) {
    let run = example(name, mesh, &[]);
    let program = run.0.program();
    let needs = (program.words.len(), program.sizes.node_words);
    assert!(needs.0 <= 1024 && needs.1 <= 1536, "{needs:?}");
}

#[rstest]
#[ignore = "needs the gauge field in TROOP_DATA"]
fn the_plaquettes_of_a_real_field_are_the_published_ones(
    #[values("1x1x1", "2x2x2", "2x2x4")] mesh: &str,
) {
    let path = Path::new(&std::env::var_os("TROOP_DATA").unwrap()).join("gauge/l4444.npy");
    let field = npy::Reader::new(File::open(path).unwrap()).unwrap().read(Kind::Complex).unwrap();
    let field: Vec<_> = field.words().iter().copied().map(f32::from_bits).collect();
    let found = plaquettes(mesh, &field);
    assert!(
        (found[0] - 1.794675).abs() <= 2e-6 && (found[1] - 1.774426).abs() <= 2e-6,
        "{found:?}"
    );
}
