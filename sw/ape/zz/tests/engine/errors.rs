//! Messages and limits.

use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use rstest::rstest;
use troop_zz::limits::SOURCE_BYTES;

use crate::failure;

#[rstest]
#[case("/print \"é\", )", "1:13 syntax error: unexpected `)` | expected an expression")]
#[case("/pirnt 1", "1:8 syntax error: unexpected `1` | did you mean `/print`?")]
#[case("/print \"a", "1:8 this string never ends | close it with `\"` on the same line")]
#[case("/if 1 {\n/print a", "1:7 this `{` is never closed | add `}`")]
#[case("/print 1 ...\n", "1:10 no line follows this `...` | the file may have been cut off")]
#[case("/print 1 / 0", "1:8 division by zero | test the divisor with `/if` first")]
#[case("/l = { a }\n/print l.2", "2:8 a list of 1 has no element 2 | elements are counted from 1")]
#[case("/error \"size\", 2 + 2", "1:1 size 4 | raised by `/error`")]
#[case("/include <qcd>", "1:11 there is no library <qcd> | name a file in quotes instead")]
#[case(
    "/a -> x; /b -> x; /stat -> a^p; /stat -> b^q\nx",
    "2:1 ambiguous syntax: this can be read in two ways | \
     both `/stat -> a^p` and `/stat -> b^q` match it; change one of them"
)]
fn an_error_has_a_place_and_a_hint(#[case] source: &str, #[case] expected: &str) {
    let error = failure(source);
    let at = error.location.as_ref().unwrap();
    assert_eq!(format!("{}:{} {} | {}", at.line, at.column, error.message, error.hint), expected);
}

#[test]
fn an_error_in_an_action_points_at_the_use_and_then_at_the_rule() {
    let expected = "\
error: division by zero
 --> test.zz:2:1
  |
2 | invert 0
  | ^^^^^^^^
  |
  = hint: test the divisor with `/if` first
note: in the expansion of `/stat -> invert int^n`
 --> test.zz:1:32
  |
1 | /stat -> invert int^n { /print 1 / n }
  |                                ^^^^^";
    assert_eq!(failure("/stat -> invert int^n { /print 1 / n }\ninvert 0").to_string(), expected);
}

#[rstest]
#[case("/stat -> a { a }; a".into(), "runaway expansion: nested deeper than the limit of 4000")]
#[case("/while (1) { }".into(), "runaway expansion: past the limit of 40 million steps")]
#[case("/s = \"x\"; /while (1) { /s = s & s }".into(), "runaway expansion: past the limit of 40 million steps")]
#[case("/l = { x }; /while (1) { /l = l & l }".into(), "this list is longer than the limit of 1000000 tokens")]
#[case("/l = { x }; /while (1) { /l = { l } }".into(), "lists are nested deeper than the limit of 256")]
#[case(format!("/print {}", "(".repeat(100_000)), "brackets are nested deeper than the limit of 256")]
#[case(" ".repeat(SOURCE_BYTES + 1), "the source is larger than the limit of 8 MiB")]
#[case("/e -> e^a; /e -> x; /stat -> e^a; x".into(), "ambiguous syntax: this has endless readings")]
#[case(
    format!("/e -> e^a e^b; /e -> x; /stat -> e^a; {}", "x ".repeat(5000)),
    "this statement is too ambiguous or too deeply nested: reading it passes the limit of 1000000 steps"
)]
fn limits_are_named(#[case] source: String, #[case] message: &str) {
    assert_eq!(failure(&source).message, message);
}

#[test]
fn any_jumble_runs_or_is_refused_at_a_place() {
    let pieces = "/ /print /if /a= /b:= /return /execute /stat-> /e-> e^a stat^s any^b int^a param^p \
        { } {} ( ) ; ; a b s x 1 2.5 \"é\" & . , + - : as else length é ...\n ^ list(a)";
    let pieces: Vec<_> = pieces.split(' ').collect();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..2000 {
        let length = random.random_range(1..12);
        let source: Vec<_> = (0..length).map(|_| *pieces.choose(&mut random).unwrap()).collect();
        let source = source.join(" ");
        if let (_, Err(error)) = troop_zz::run(&source, "test.zz".as_ref()) {
            assert!(error.to_string().contains("--> test.zz:"), "{source}\n{error}");
        }
    }
}
