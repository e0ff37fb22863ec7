//! The examples outside QCD, against plain programs in double precision.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rstest::rstest;
use troop_fields::Kind;

use crate::{
    Run,
    plain::{Grid, noise},
};

#[rstest]
#[case("1x1x1", 6)]
#[case("2x2x2", 6)]
#[case("3x2x1", 6)]
#[case("2x2x32", 32)]
fn heat_flows_as_in_a_plain_program(#[case] mesh: &str, #[case] n: usize) {
    let (grid, start) = (Grid(&[n; 3]), noise(n * n * n, 1));
    let mut run = Run::example("examples/heat.tao", mesh, &format!("n={n} steps=3"), 0);
    run.set("u", Kind::Real, grid.0, &start);
    run.resume();

    let mut u: Vec<f64> = start.into_iter().map(f64::from).collect();
    for _ in 0..3 {
        let gain =
            |at: usize, axis| u[grid.step(at, axis, 1)] + u[grid.step(at, axis, -1)] - 2.0 * u[at];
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
        let mut run = Run::example("heat", mesh, &format!("steps={steps}"), 0);
        run.resume();
        run.reals("u")
    });
    let total = |u: &[f32]| u.iter().copied().map(f64::from).sum::<f64>();
    assert!(total(&start) > 0.0 && (total(&one) / total(&start) - 1.0).abs() < 1e-6);
    assert!(one != start && one.iter().zip(many).all(|(a, b)| (a - b).abs() < 1e-4));
}

#[rstest]
fn the_fluid_streams_and_collides_as_in_a_plain_program(#[values("1x1x1", "4x2x1")] mesh: &str) {
    let [start, end] = [0, 20].map(|steps| {
        let mut run = Run::example("flow", mesh, &format!("steps={steps}"), 0);
        run.resume();
        run.reals("f").into_iter().map(f64::from).collect::<Vec<_>>()
    });
    let (grid, mut f) = (Grid(&[16, 16]), start.clone());
    let velocity = |k: usize| [k as isize / 3 - 1, k as isize % 3 - 1];
    for _ in 0..20 {
        let collided = (0..grid.sites()).flat_map(|site| {
            let source = |k| grid.step(grid.step(site, 0, -velocity(k)[0]), 1, -velocity(k)[1]);
            let arriving: [f64; 9] = std::array::from_fn(|k| f[source(k) * 9 + k]);
            let density: f64 = arriving.iter().sum();
            let u = [0, 1].map(|axis| {
                (0..9).map(|k| arriving[k] * velocity(k)[axis] as f64).sum::<f64>() / density
            });
            (0..9).map(move |k| {
                let [i, j] = velocity(k);
                let weight = [4.0 / 9.0, 1.0 / 9.0, 1.0 / 36.0][(i * i + j * j) as usize];
                let along = i as f64 * u[0] + j as f64 * u[1];
                let shape =
                    1.0 + 3.0 * along + 4.5 * along * along - 1.5 * (u[0] * u[0] + u[1] * u[1]);
                arriving[k] + (weight * density * shape - arriving[k]) / (3.0 * 0.003 + 0.5)
            })
        });
        f = collided.collect();
    }
    let furthest =
        |other: &[f64]| f.iter().zip(other).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    assert!(furthest(&end) < 3e-6 && furthest(&start) > 1e-3, "{}", furthest(&end));
}

/// The energy and the magnetisation of a site of 4³, by a heat bath at random sites.
fn ising_heat_bath(sweeps: usize, seed: u64) -> Vec<f64> {
    let (grid, mut random) = (Grid(&[4; 3]), ChaCha8Rng::seed_from_u64(seed));
    let around: Vec<_> = (0..64)
        .map(|site| [0, 1, 2, 3, 4, 5].map(|k| grid.step(site, k / 2, [1, -1][k % 2])))
        .collect();
    let (mut spins, mut means) = ([1.0_f64; 64], vec![0.0; 2]);
    let field = |spins: &[f64], site: usize| around[site].iter().map(|&it| spins[it]).sum::<f64>();
    for sweep in 0..sweeps + 100 {
        for _ in 0..64 {
            let site = random.random_range(0..64);
            let up = 1.0 / (1.0 + (-2.0 * 0.2216 * field(&spins, site)).exp());
            spins[site] = if random.random_bool(up) { 1.0 } else { -1.0 };
        }
        let share = f64::from(sweep >= 100) / (64 * sweeps) as f64;
        means[0] -=
            share * (0..64).map(|site| spins[site] * field(&spins, site)).sum::<f64>() / 2.0;
        means[1] += share * spins.iter().sum::<f64>().abs();
    }
    means
}

#[rstest]
#[case::briefly(500)]
#[ignore = "long: physics"]
#[case::at_length(100_000)]
fn ising_is_within_three_standard_errors_of_a_heat_bath(#[case] sweeps: usize) {
    const RUNS: u64 = 16;
    let ours = |seed| {
        Run::example("ising", "2x2x2", &format!("warmup=100 sweeps={sweeps}"), seed).last_numbers()
    };
    let runs: [Vec<_>; 2] = [
        (0..RUNS).map(ours).collect(),
        (0..RUNS).map(|seed| ising_heat_bath(sweeps, seed)).collect(),
    ];
    for (at, what) in ["energy", "magnetisation"].into_iter().enumerate() {
        let [(a, of_a), (b, of_b)] = runs.each_ref().map(|runs| {
            let mean = runs.iter().map(|run| run[at]).sum::<f64>() / RUNS as f64;
            let spread: f64 = runs.iter().map(|run| (run[at] - mean).powi(2)).sum();
            (mean, (spread / (RUNS * (RUNS - 1)) as f64).sqrt())
        });
        println!("{what}: {a:.5} ± {of_a:.5} in TAO, {b:.5} ± {of_b:.5} in Rust");
        assert!((a - b).abs() < 3.0 * of_a.hypot(of_b));
    }
}

#[rstest]
#[case("heat", "2x2x2")]
#[case("heat", "2x2x4")]
#[case("plaquette", "2x2x4")]
#[case("ising", "2x2x2")]
#[case("flow", "2x2x2")]
fn an_example_fits_a_board(#[case] name: &str, #[case] mesh: &str) {
    let run = Run::example(name, mesh, "", 0);
    let program = run.0.program();
    let needs = (program.words.len(), program.sizes.node_words);
    assert!(needs.0 <= 1024 && needs.1 <= 1536, "{needs:?}");
}
