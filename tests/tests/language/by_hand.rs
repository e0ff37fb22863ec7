//! Each optimisation, against a copy of the program in which it has been done by hand.

use rstest::rstest;
use troop_tao::Level;

use crate::{Run, on};

const START: &str = "real x, y, z, v[1000], w[1000]; integer i
do i = 0, 999; v[i] = random(); w[i] = random(); enddo; x = v[0]; y = w[0]
pause";

/// What it leaves behind, and its cycles.
fn outcome(body: &str) -> ([Vec<f32>; 5], u64) {
    let mut run = Run::new(&format!("{START}\n{body}"), &on("2x1x1").at(Level::Fast));
    run.resume();
    let before = run.0.counters().cycles;
    assert_eq!(run.resume(), [""; 0]);
    (["x", "y", "z", "v", "w"].map(|name| run.reals(name)), run.0.counters().cycles - before)
}

#[rstest]
#[case::reciprocal("z = x / -4", "z = x * -0.25")]
#[case::constants("z = x * (2.0 * 3)", "z = x * 6")]
#[case::either_order("z = (x + y) * (y + x)", "z = x + y; z = z * z")]
#[case::dead_store("z = x * y; z = 1", "z = 1")]
#[case::inlining(
    "subroutine f(real a); a = a * a; end; call f(x); call f(y)",
    "x = x * x; y = y * y"
)]
#[case::invariant(
    "do i = 0, 999; v[i] = w[i] * (x * y); enddo",
    "register real r; r = x * y; do i = 0, 999; v[i] = w[i] * r; enddo"
)]
#[case::invariant_of_a_neighbour(
    "do i = 0, 999; v[i] = v[i] * w[0 + right]; enddo",
    "register real r; r = w[0 + right]; do i = 0, 999; v[i] = v[i] * r; enddo"
)]
#[case::accumulator(
    "do i = 0, 999; x = x * w[i]; enddo",
    "register real r; r = x; do i = 0, 999; r = r * w[i]; enddo; x = r"
)]
#[case::only_stored(
    "do i = 0, 999; x = w[i]; v[i] = x; enddo",
    "do i = 0, 999; v[i] = w[i]; enddo; x = w[999]"
)]
#[case::known_branch("if (nx > 1); x = y; else; x = y / z; endif", "x = y")]
#[case::negative_divisor("z = x / -4.0", "z = x * -0.25")]
fn the_compiler_does_as_well(#[case] plain: &str, #[case] by_hand: &str) {
    let [(found, cycles), (expected, least)] = [plain, by_hand].map(outcome);
    assert!(found == expected && cycles <= least + least / 100, "{cycles} cycles for {least}");
}
