//! `troop debug`.

use rstest::rstest;

use crate::user::User;

/// The lines of `session.txt` that start with `> ` are typed, and the others are the answers.
const SESSION: &str = include_str!("debug/session.txt");

fn answers(user: &User, options: &str) -> String {
    user.save("scale.tao", include_str!("debug/scale.tao"));
    let typed =
        SESSION.lines().filter_map(|line| Some(line.strip_prefix("> ")?.to_owned() + "\r\n"));
    user.typing(&format!("debug scale.tao {options}"), &String::from_iter(typed)).ok()
}

#[test]
fn a_script_gets_the_same_answers_on_every_back_end() {
    let user = User::new();
    let _board = user.serve("--board colorlight-i9");
    let expected =
        SESSION.lines().filter(|line| !line.starts_with("> ")).flat_map(|line| [line, "\n"]);
    let expected = String::from_iter(expected);
    for on in ["model", "verilator", "serial:board"] {
        assert_eq!(answers(&user, &format!("--on {on}")), expected, "on {on}");
    }
}

#[test]
fn a_wrong_command_is_explained_and_the_rest_still_run() {
    let user = User::with("real total\ntotal = 4\n");
    let typed =
        "print totl\nbreak 1\nprint total[1]\nprint total on 8\nfrob\nc\nstep\nprint total\n";
    let outcome = user.typing("debug p.tao --on model", typed);
    for hint in [
        "did you mean `total`?",
        "line 2 does",
        "it is real",
        "no such node",
        "`help` lists",
        "has ended",
    ] {
        outcome.assert_fails(1, hint);
    }
    assert!(outcome.out.ends_with("total = 4.0\n"));
}

#[test]
fn doubles_are_printed_and_deposited_in_full() {
    let user = User::with("double complex z[2]; double real d\nd = z[1].im * 3\nwrite d\n");
    let typed = "deposit z = [(1, 0), (0.5, 0.100000000001)]\ndeposit z[0].im = 16777217\nprint z\nsymbols d\ncontinue\n";
    let answers = user.typing("debug p.tao --on model", typed).ok();
    for part in ["z = [(1.0, 16777217.0), (0.5, 0.100000000001)]", "double real", "0.300000000003"]
    {
        assert!(answers.contains(part), "{answers}");
    }
}

#[test]
fn a_brace_in_a_string_or_a_comment_opens_nothing() {
    let user = User::with("write 1\n");
    let typed = "/print \"{\" !! {\n/for n = 1 to 2 { ...\n/print n }\nfrob\n/print 3\n";
    let outcome = user.typing("debug p.tao --on model", typed);
    assert!(outcome.out.ends_with("{\n1\n2\n3\n"), "{outcome:?}");
}

#[rstest]
#[case("step\nquit", "", Some("has not run to its end, so no file"))]
#[case("continue", "--set most=0", Some("has failed, so no file"))]
#[case("frob\ncontinue", "", Some("commands failed, so no file"))]
#[case("continue", "", None)]
fn only_a_run_that_ends_well_is_written(
    #[case] typed: &str,
    #[case] options: &str,
    #[case] refusal: Option<&str>,
) {
    let user = User::with("constant most = 9; real x\nx = x + 1\nassert (all(x < most)) \"big\"\n");
    user.troop("run p.tao --on model --out x=x").ok();
    let before = user.open("x");
    user.typing(&format!("debug p.tao --on model --in x=x --out x=x {options}"), typed)
        .assert_fails(refusal.is_some().into(), refusal.unwrap_or_default());
    assert_eq!(user.open("x") == before, refusal.is_some());
}
