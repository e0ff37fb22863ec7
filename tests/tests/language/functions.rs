//! `pi`, powers, angles and normal numbers, as programs use them.

use std::f64::consts::{PI, SQRT_2};

use rstest::rstest;
use troop_fields::Kind;
use troop_tao::Level;

use crate::{Run, on, strictly};

#[rstest]
#[case("pow(a, b)", 0.7_f64.powf(2.5))]
#[case("pow(-a, 3)", -0.343)]
#[case("pow(-b, 2)", 6.25)]
#[case("atan2(a, -b)", 0.7_f64.atan2(-2.5))]
#[case("tan(b)", 2.5_f64.tan())]
#[case("asin(a)", 0.7_f64.asin())]
#[case("acos(-a)", (-0.7_f64).acos())]
#[case("atan(b)", 2.5_f64.atan())]
#[case("tanh(a)", 0.7_f64.tanh())]
#[case("exp(complex(a, b)).re", 0.7_f64.exp() * 2.5_f64.cos())]
#[case("exp(complex(a, b)).im", 0.7_f64.exp() * 2.5_f64.sin())]
#[case("exp(complex(40 * b, 0 * a)).im", 0.0)]
#[case("pi * b", PI * 2.5)]
fn a_formula_has_the_same_bits_as_a_constant_and_on_a_node(#[case] text: &str, #[case] exact: f64) {
    let folded = format!("constant a = 0.7, b = 2.5, c = {text}; real r; r = c");
    let computed = format!("real a, b, r; r = {text}");
    let mut run = Run::new(&folded, &on("1x1x1"));
    run.resume();
    let constant = run.reals("r")[0];
    assert!((f64::from(constant) - exact).abs() <= 3e-7 * exact.abs(), "{constant}");
    for level in Level::ALL {
        let mut run = Run::new(&computed, &on("1x1x1").at(level));
        run.set("a", Kind::Real, &[], &[0.7]);
        run.set("b", Kind::Real, &[], &[2.5]);
        assert_eq!(run.resume(), [""; 0]);
        assert_eq!(run.reals("r"), [constant]);
    }
}

#[rstest]
#[case("write pi, 4 * atan(1), acos(-1), pow(2, 10)", "3.1415927 3.1415927 3.1415927 1024.0")]
#[case("constant pi = 3; write pi", "3")]
#[case("constant pi = 2 * pi; write pi", "6.2831855")]
#[case("real pi[2], pow; pi[1] = 2; pow = 3; write pi[1] * pow", "6.0")]
#[case("record meson; real pi; end; meson m; m.pi = pi / pi; write m.pi", "1.0")]
#[case("subroutine f(integer pi); write pi; end; call f(7)", "7")]
#[case("/pi = 4\nwrite pi", "4")]
fn a_programs_own_names_hide_the_built_in_ones(#[case] source: &str, #[case] line: &str) {
    assert_eq!(Run::new(source, &on("1x1x1")).resume(), [line]);
}

/// The field that `statements` leave in `u`.
fn field(statements: &str, mesh: &str) -> Vec<f32> {
    let source = format!("/include <lattice>\nlattice 12, 8, 8, 16\nfield real u\n{statements}");
    let mut run = Run::load(&source, &strictly(mesh, true), 5).unwrap();
    assert_eq!(run.resume(), [""; 0]);
    run.reals("u")
}

#[test]
fn normal_numbers_do_not_depend_on_the_mesh() {
    let statements = "real shared; shared = gaussian()
        forall s
          u[s] = gaussian() + shared
          where (u[s] > 0); u[s] = gaussian(); endwhere
          u[s] = u[s] * gaussian()
        endforall";
    let alone = field(statements, "1x1x1");
    for mesh in ["2x2x2", "3x1x4"] {
        assert_eq!(field(statements, mesh), alone, "{mesh}");
    }
}

#[test]
fn normal_numbers_have_the_normal_distribution() {
    // Φ at 0, ½, 1, …, 3, from Abramowitz and Stegun's table 26.1.
    const BELOW: [f64; 7] = [0.5, 0.691462, 0.841345, 0.933193, 0.977250, 0.993790, 0.998650];
    // The difference of two has it only if they are independent.
    for (formula, scale) in [("gaussian()", 1.0), ("gaussian() - gaussian()", SQRT_2)] {
        let numbers = field(&format!("forall s; u[s] = {formula}; endforall"), "2x2x2");
        let count = numbers.len() as f64;
        for (sign, (halves, due)) in [1.0, -1.0]
            .into_iter()
            .flat_map(|sign| BELOW.into_iter().enumerate().map(move |it| (sign, it)))
        {
            let limit = halves as f64 / 2.0 * scale;
            let below = numbers.iter().filter(|&&it| sign * f64::from(it) < limit).count() as f64;
            let sigmas = (below - count * due) / (count * due * (1.0 - due)).sqrt();
            assert!(sigmas.abs() < 4.0, "{formula} at {}: {sigmas}", sign * limit);
        }
    }
}
