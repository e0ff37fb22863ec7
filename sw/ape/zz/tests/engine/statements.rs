//! Values, variables, control and files.

use std::fs;

use rstest::rstest;

use crate::output;

#[rstest]
#[case::nothing("", "")]
#[case::precedence("/print 2 + 3 * 4, (2 + 3) * 4, 2 - 3 - 4, -7 / 2", "14 20 -5 -3")]
#[case::floats("/print 1 / 4.0, .5 + 1e2, 1e-7", "0.25 100.5 1e-7")]
#[case::comparisons(r#"/print 1 < 2, 2.5 <= 2, a == a, "x" < "y", !3"#, "1 0 1 1 0")]
#[case::short_circuit("/print 0 && 1 / 0, 1 || 1 / 0", "0 1")]
#[case::joining(r#"/print row & 3, "a " & b, { 1 2 } & 3"#, "row3 a b { 1 2 3 }")]
#[case::lists("/l = { a { b c } 3 }; /print l.length, l.1, l.2.2, l.(1 + 2)", "3 a c 3")]
#[case::letter_case("/a = 1; /A = 2; /print a, A", "1 2")]
#[case::continuation("/print 1 + ... !! more\n\n 2", "3")]
#[case::escapes(r#"/print "a\"b\\ !! c""#, r#"a"b\ !! c"#)]
#[case::line_ends("\u{feff}/print 1\r\n/print 2\r/print 3", "1|2|3")]
fn values(#[case] source: &str, #[case] printed: &str) {
    assert_eq!(output(source), printed);
}

#[rstest]
#[case::counting(r#"/for i = 1 to 3 { /print "pass", i }"#, "pass 1|pass 2|pass 3")]
#[case::stepping("/for i = 5 to 0 step -2 { /print i }", "5|3|1")]
#[case::no_pass("/for i = 1 to 0 { /print i }", "")]
#[case::counter_is_restored(
    "/i = 9; /for i = 1 to 2 { }; /foreach j in { 1 } { }; /print i, j",
    "9 j"
)]
#[case::sum("/s = 0; /for i = 1 to 100 { /s = s + i }; /print s", "5050")]
#[case::each(r#"/foreach x in { a 2 "c" } { /print x }"#, "a|2|c")]
#[case::choice("/if 1 > 2 { /print a }\nelse { /print b }", "b")]
#[case::chain("/if 0 { /print a } else /if 1 { /print b } else { /print c }", "b")]
#[case::collatz(
    "/n = 27; /k = 0
     /while (n != 1) { /if n / 2 * 2 == n { /n = n / 2 } else { /n = 3 * n + 1 }; /k = k + 1 }
     /print k",
    "111"
)]
#[case::at_least_once("/do { /print once } /while (0)", "once")]
#[case::execute("/b = { /print 1; /print 2 }; /execute b", "1|2")]
#[case::param(r#"/a = 1; /b := "x" as word; /param"#, r#"/a = 1|/b := "x" as word"#)]
fn control(#[case] source: &str, #[case] printed: &str) {
    assert_eq!(output(source), printed);
}

#[test]
fn a_local_is_substituted_when_a_block_is_defined_and_a_global_when_it_runs() {
    let source = "/a = 1; /b := 1; /stat -> show { /print a, b }; /a = 2; /b := 2; show";
    assert_eq!(output(source), "1 2");
}

#[test]
fn an_action_keeps_its_locals_to_itself() {
    assert_eq!(output("/stat -> set { /a = 1; /b := 2 }; set; /print a, b"), "a 2");
}

#[test]
fn a_file_is_included_from_beside_the_one_that_names_it() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("lib")).unwrap();
    fs::write(folder.path().join("lib/a.zz"), r#"/include "b.zz""#).unwrap();
    fs::write(folder.path().join("lib/b.zz"), b"!! caf\xe9\n/stat -> hello { /print hi }").unwrap();
    let outcome = troop_zz::run("/include \"lib/a.zz\"\nhello", &folder.path().join("main.zz"));
    assert_eq!(outcome, ("hi\n".into(), Ok(())));
}

#[test]
fn a_byte_order_mark_names_the_encoding() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let bytes: Vec<u8> = "\u{feff}/print é".encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(&file, bytes).unwrap();
    assert_eq!(troop_zz::read_source(file.path()).unwrap(), "/print é");
}
