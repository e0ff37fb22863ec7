//! Errors of syntax, types and settings.

use rstest::rstest;

use crate::{analyse, brief, failure};

/// Line 1 of each program in `errors.txt`.
const DECLARATIONS: &str = "constant n = 16; integer i, k[4]; real x, v[4], w[4, 4]; complex z; \
    matrix real mat.[2, 2]; mat m; record pair; real a, b; end; pair p";

/// `errors.txt` has a paragraph for each case: the program's further lines, then its message.
#[test]
fn each_wrong_program_gets_its_message() {
    let mut wrong = Vec::new();
    for case in include_str!("errors.txt").split("\n\n") {
        let (source, expected) = case.trim_end().rsplit_once('\n').unwrap();
        let outcome = analyse(&format!("{DECLARATIONS}\n{source}"), &[]);
        let found =
            outcome.map_or_else(|failure| brief(&failure.diagnostic), |_| "no error".into());
        if found != expected {
            wrong.push(format!("{source}\n- {expected}\n+ {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_message_shows_the_line() {
    let expected = "\
error: the mesh 3x2x1 does not divide the grid: 16 is not a multiple of nx = 3
 --> test.tao:2:20
  |
2 | distributed real u[n / nx, n / ny, n / nz]
  |                    ^^^^^^
  |
  = hint: choose another mesh with --mesh, or another size with --set";
    let source = "constant n = 16\r\ndistributed real u[n / nx, n / ny, n / nz]\r\n";
    assert_eq!(failure(source).to_string(), expected);
}

#[rstest]
#[case("stpes", "3", "--set stpes: the program has no constant `stpes` | did you mean `steps`?")]
#[case("size", "3", "--set size: the program has no constant `size` | its constants: n, steps")]
#[case("NX", "3", "--set nx: the program has no constant `nx` | choose the mesh with --mesh")]
#[case(
    "n",
    "1,5",
    "--set n=1,5: `1,5` is not a number of 32 bits | write an integer or a real, as in 16 or 0.25"
)]
#[case(
    "n",
    "2.5",
    "2:8 expected an integer, found a real | `--set n=2.5` has made an integer constant real; write it with digits alone"
)]
fn a_wrong_setting_is_named(#[case] name: &str, #[case] value: &str, #[case] expected: &str) {
    let failure = analyse("constant n = 4, steps = 2\nreal v[n]", &[(name, value)]).unwrap_err();
    assert_eq!(brief(&failure.diagnostic), expected);
}

#[test]
fn what_zz_printed_survives_an_error() {
    assert_eq!(analyse("/print nx * ny\nwrong", &[]).unwrap_err().printed, "6\n");
}

#[test]
fn an_error_in_an_included_file_names_that_file() {
    let folder = tempfile::tempdir().unwrap();
    let part = folder.path().join("part.tao");
    std::fs::write(&part, "\n  call missing").unwrap();
    let at = failure(&format!("/include {part:?}")).location.unwrap();
    assert_eq!((at.file, at.line, at.column), (part.display().to_string(), 2, 3));
}
