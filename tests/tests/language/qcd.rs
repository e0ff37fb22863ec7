//! The examples and the benchmarks of lattice QCD, against plain programs in double precision.

use num_complex::Complex64;
use rstest::rstest;
use troop_fields::Kind;
use troop_tao::Level;

use crate::{
    Run, on,
    plain::{self, Grid, complex, distance, noise},
};

const GRID: Grid = Grid(&[4; 4]);
const LINKS: [usize; 7] = [4, 4, 4, 4, 4, 3, 3];
const SPINORS: [usize; 6] = [4, 4, 4, 4, 4, 3];

#[rstest]
fn the_plaquette_is_the_trace_around_each_square(
    #[values("1x1x1", "2x2x2", "2x2x4", "4x4x4")] mesh: &str,
) {
    let (field, mut run) = (noise(256 * 72, 1), Run::example("plaquette", mesh, "", 0));
    run.set("u", Kind::Complex, &LINKS, &field);
    let (found, expected) = (run.last_numbers(), plain::plaquettes(GRID, &complex(&field)));
    assert!((0..2).all(|at| (found[at] - expected[at]).abs() < 2e-6), "{found:?} for {expected:?}");
}

#[test]
fn the_benchmarks_products_are_those_of_matrices() {
    let mut run =
        Run::new(include_str!("../../../sw/check/bench/src/tao/products.tao"), &on("1x1x1"));
    let [a, b] = [("a", 1), ("b", 2)].map(|(name, seed)| {
        run.set(name, Kind::Complex, &[256, 3, 3], &noise(256 * 18, seed));
        complex(&noise(256 * 18, seed))
    });
    run.resume();
    let element =
        |at: usize| (0..3).map(|k| a[at - at % 3 + k] * b[at - at % 9 + 3 * k + at % 3]).sum();
    assert!(distance(&complex(&run.reals("c")), &Vec::from_iter((0..a.len()).map(element))) < 1e-7);
}

#[rstest]
#[case("2x2x2", None)]
#[case("1x3x1", Some(Level::Small))]
fn the_benchmarks_hopping_term_is_wilsons(#[case] mesh: &str, #[case] level: Option<Level>) {
    let options = on(mesh).at(level);
    let [x, y, z] = options.mesh.extents().map(|nodes| 4 * nodes as usize);
    let (grid, mut run) = (
        Grid(&[x, y, z, 4]),
        Run::new(include_str!("../../../sw/check/bench/src/tao/hopping.tao"), &options),
    );
    let (u, psi) = (noise(grid.sites() * 72, 1), noise(grid.sites() * 24, 2));
    run.set("u", Kind::Complex, &[x, y, z, 4, 4, 3, 3], &u);
    run.set("psi", Kind::Complex, &[x, y, z, 4, 4, 3], &psi);
    run.resume();
    let expected = plain::hopping(grid, &complex(&u), &complex(&psi));
    assert!(distance(&complex(&run.reals("result")), &expected) < 3e-7);
}

/// A field near equilibrium, and the plaquettes of its sweeps.
fn thermalised() -> (Vec<f32>, Vec<f64>) {
    let mut run = Run::example("montecarlo", "4x4x4", "warmup=20 sweeps=20", 1);
    let printed = run.last_numbers();
    (run.reals("u"), printed)
}

#[test]
fn the_heat_bath_keeps_its_links_in_su3_and_finds_the_plaquette_of_a_small_lattice() {
    let (field, printed) = thermalised();
    for m in complex(&field).chunks(9) {
        let rows = |i: usize, j: usize| {
            (0..3).map(|k| m[3 * i + k] * m[3 * j + k].conj()).sum::<Complex64>()
        };
        assert!((0..9).all(|at| (rows(at / 3, at % 3) - f64::from(at % 4 == 0)).norm() < 1e-6));
        let minor = |k: usize| {
            m[3 + (k + 1) % 3] * m[6 + (k + 2) % 3] - m[3 + (k + 2) % 3] * m[6 + (k + 1) % 3]
        };
        assert!(((0..3).map(|k| m[k] * minor(k)).sum::<Complex64>() - 1.0).norm() < 2e-6);
    }
    // One field of 4⁴ sites strays by about 0.007.
    let last = plain::plaquettes(GRID, &complex(&field)).iter().sum::<f64>() / 6.0;
    assert!(
        (last - 0.594).abs() < 0.025 && (printed[40] - 0.594).abs() < 0.012,
        "{last} {printed:?}"
    );
}

#[test]
#[ignore = "long: physics"]
fn the_heat_bath_finds_the_published_plaquette() {
    let printed =
        Run::example("montecarlo", "8x8x8", "n=8 warmup=200 sweeps=2000", 1).last_numbers();
    println!("the plaquette of 8⁴ at β = 6.0 is {:.5}", printed[2200]);
    assert!((printed[2200] - 0.594).abs() <= 0.001);
}

/// From a cold start the first sweep gives 0.77.
#[test]
fn the_heat_bath_goes_on_from_a_given_field() {
    let mut run = Run::example("montecarlo", "2x2x2", "warmup=0 sweeps=1", 2);
    run.set("u", Kind::Complex, &LINKS, &thermalised().0);
    assert!((run.last_numbers()[0] - 0.594).abs() < 0.025);
}

#[rstest]
fn the_solvers_residual_is_as_small_as_it_says(#[values(1e-5, 1e-12)] tolerance: f64) {
    let ((u, _), source) = (thermalised(), noise(256 * 24, 3));
    let mut run = Run::example("dirac", "2x2x2", &format!("kappa=0.12 tolerance={tolerance:e}"), 0);
    run.set("u", Kind::Complex, &LINKS, &u);
    run.set("source", Kind::Complex, &SPINORS, &source);
    let (claimed, parts) =
        (run.last_numbers()[0], Vec::from_iter(run.0.read("psi").unwrap().numbers()));
    let psi = Vec::from_iter(parts.chunks(2).map(|z| Complex64::new(z[0], z[1])));
    let hops = plain::hopping(GRID, &complex(&u), &psi);
    let image: Vec<_> = psi.iter().zip(hops).map(|(psi, hops)| psi - 0.12 * hops).collect();
    let residual = distance(&image, &complex(&source));
    assert!(
        claimed <= tolerance && (residual / claimed - 1.0).abs() < 0.01,
        "{residual} for {claimed}"
    );
}

/// Along an extent of 1 a site is its own neighbour.
#[rstest]
fn what_works_by_parity_refuses_an_odd_extent(
    #[values("heat_bath(u, 2.0)", "wilson_even(a, u, b, 0.1)")] statement: &str,
    #[values(1, 3)] extent: u32,
) {
    let source = format!(
        "/include <quarks>; lattice 2, {extent}, 2, 2; field su3 u[4]; field spinor a, b; {statement}"
    );
    assert!(Run::load(&source, &on("1x1x1"), 0).err().unwrap().contains("needs even extents"));
}
