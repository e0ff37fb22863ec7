//! A lattice program has one result on all meshes, or else an error.

use rstest::rstest;
use troop_tao::Level;

use crate::{Run, on, strictly};

/// Line 1 of each program in `sweeps.txt`. `u` holds each site's number.
const START: &str = "/include <lattice>; lattice 4, 4, 4, 4; field real u, v, w[4]; \
    real a, b, c, total, row[4]; integer i, k, mu; \
    forall s; u[s] = ((s.x * 4 + s.y) * 4 + s.z) * 4 + s.t; endforall";

/// A paragraph of `sweeps.txt` is a program, and then after `> ` what it prints, worked out by hand.
/// Of an error or a fault it has a part. Some are none on a single node, whose share is the whole.
#[rstest]
fn each_program_has_one_outcome(#[values("1x1x1", "2x2x2", "4x1x2", "4x4x4")] mesh: &str) {
    let mut wrong = Vec::new();
    for case in include_str!("sweeps.txt").split("\n\n") {
        let (source, expected) = case.trim_end().split_once("\n> ").unwrap();
        if mesh == "1x1x1" && expected.contains("on several nodes") {
            continue;
        }
        let statements = source.lines().filter(|line| !line.starts_with("!!"));
        let source = Vec::from_iter([START].into_iter().chain(statements)).join("\n");
        for options in [on(mesh), strictly(mesh, true), on(mesh).at(Level::ALL[0])] {
            let found =
                Run::load(&source, &options, 0).map_or_else(|it| vec![it], |mut it| it.resume());
            let fits = |(found, expected): (&String, &str)| match expected.split_once(": ") {
                Some((kind, part)) => {
                    found.starts_with(if kind.starts_with("error") { "error" } else { "line" })
                        && found.contains(part)
                }
                None => found == expected,
            };
            let lines: Vec<_> = expected.split("\n> ").collect();
            if found.len() != lines.len() || !found.iter().zip(lines).all(fits) {
                wrong.push(format!("{case}\n+ {}", found.join("\n+ ")));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

fn outcome(source: &str, mesh: &str) -> String {
    let source = format!("/include <lattice>\n{source}");
    Run::load(&source, &on(mesh), 0).map_or_else(|error| error, |mut run| run.resume().join("\n"))
}

#[rstest]
#[case("9, 4, 4", "x", "odd extent")]
#[case("9, 4, 4", "y", "done")]
#[case("9, 4, 4", "y + 9 * x", "done")]
#[case("9, 4, 4", "mu", "reads another site")]
#[case("4, 3", "mu", "done")]
#[case("4, 4, 4", "t", "the lattice has no axis t")]
#[case("4, 4, 4", "axis(3)", "the lattice has no axis t")]
#[case("4, 4, 4", "axis(mu + 3)", "3 is not from 0 to 2")]
fn a_shift_must_suit_the_grid(#[case] grid: &str, #[case] step: &str, #[case] expected: &str) {
    let sweep = format!("forall even s; u[s] = u[s + {step}]; endforall");
    let found = outcome(
        &format!("lattice {grid}; field real u; integer mu\n{sweep}; write \"done\""),
        "1x1x1",
    );
    assert!(found.contains(expected), "{found}");
}

#[test]
fn a_refusal_names_meshes_that_fit() {
    let found = outcome("lattice 9, 10, 4", "2x4x2");
    assert!(found.contains("such as --mesh 1x2x2 or 3x5x2\n"), "{found}");
}

/// 0.1 is added 2²¹ times or more in each way; a plain sum is wrong by 1% or more on one node.
#[rstest]
fn sums_are_accurate(
    #[values(
        "128, 128, 128; forall s; total = total + r; endforall",
        "4, 4, 4, 32768; forall s; total = total + r; endforall",
        "16, 16, 16; do i = 1, 512; forall s; total = r + total; endforall; enddo",
        "8, 8, 8; forall s; do i = 1, 4096; total = total - (0 - r); enddo; endforall",
        "128, 128, 128; forall s; call add(total); endforall",
        "8, 8, 8; forall s; call add_many(total); endforall",
        "4, 4, 4; do i = 1, 32768; k = mod(i, 2); forall s; row[k] = row[k] + r; endforall; enddo; total = row[0] + row[1]",
        "4, 4, 4; subroutine fill(real sum); forall s; sum = sum + r; endforall; end; do i = 1, 16384; call fill(row[0]); call fill(row[1]); enddo; total = row[0] + row[1]",
        "128, 128, 128; forall s; a = r - c; b = total + a; c = (b - total) - a; total = b; endforall",
        "64, 128, 128, 2; forall s; k = local(s.t); row[k] = row[k] + r; endforall; total = row[0] + row[1]"
    )]
    sweep: &str,
    #[values(("1x1x1", false), ("1x1x1", true), ("4x4x4", false))] way: (&str, bool),
) {
    let source = format!(
        "/include <lattice>; real r, a, b, c, total, row[2]; integer i, k; r = 0.1
         subroutine add(real sum); sum = sum + r; end
         subroutine add_many(real sum); do k = 1, 4096; sum = sum + r; enddo; end
         lattice {sweep}; write global_sum(total)"
    );
    let found = Run::new(&source, &strictly(way.0, way.1)).last_numbers()[0];
    assert!((found / (f64::from(0.1_f32) * 2f64.powi(21)) - 1.0).abs() < 1e-6, "{found}");
}

#[test]
fn the_ising_model_keeps_its_ground_state_for_long() {
    let mut run = Run::example("ising", "5x5x5", "n=10 beta=2 sweeps=20000", 1);
    assert_eq!(run.last_numbers(), [-3.0, 1.0]);
}

/// Draws in a mask, in a loop of votes, in a subroutine, by parity and outside the sweeps.
const DRAWS: &str = "/include <lattice>; lattice 4, 6, 2, 3; field real u; real a
    subroutine draw(real r); r = r + random(); end
    forall s
      a = random()
      while (any(a < 0.7)); where (a < 0.7); a = random(); endwhere; endwhile
      u[s] = a + random()
    endforall
    a = random()
    forall odd s; where (u[s] > 1); call draw(u[s]); endwhere; u[s] = u[s] + a * random(); endforall
    seed 5; write random()";

#[test]
fn random_numbers_belong_to_sites() {
    let drawn = |mesh, seed| {
        let mut run = Run::load(DRAWS, &strictly(mesh, true), seed).unwrap();
        (run.resume(), run.reals("u"))
    };
    let (line, field) = drawn("1x1x1", 1);
    for mesh in ["2x2x2", "4x3x1", "4x6x2"] {
        assert_eq!(drawn(mesh, 1), (line.clone(), field.clone()), "{mesh}");
    }
    let other = drawn("1x1x1", 2);
    assert!(other.0 == line && field.iter().zip(other.1).all(|(a, b)| *a != b));
}

/// The checks follow sums of up to 32 terms, loops of up to 128 rounds and runs of up to 256 words one by
/// one, and longer ones as a whole.
#[rstest]
fn the_checks_hold_on_both_sides_of_their_thresholds(#[values(30, 34, 128, 129, 256, 257)] n: u32) {
    let after = |pass: &str| {
        let source = format!(
            "constant n = {n}; lattice 4, 4, 4; field real u, w[2 * n]
             real p[n], q[n], a, total; integer i
             forall s; do i = 0, n - 1; p[i] = s.x + i; enddo; {pass}; endforall
             write global_sum(total)"
        );
        outcome(&source, "2x2x1")
    };
    let sum = after("q = p; a = total; /for j = 0 to n - 1 { a = a + q[j] }; total = a");
    assert_eq!(sum, format!("{}.0", 96 * n + 32 * n * (n - 1)));
    assert_eq!(after("do i = 0, n - 1; w[s, i] = w[s + x, i + n]; enddo"), "0.0");
    let clash = after("do i = 0, n - 1; w[s, i] = w[s + x, i + n - 1]; enddo");
    assert!(clash.contains("reads another site"), "{clash}");
    let carried = after("u[s] = q[0]; q = p");
    assert!(carried.contains("`q` holds what the site before has left"), "{carried}");
}
