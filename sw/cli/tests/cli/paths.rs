//! No command replaces a file that it was given, or writes two things to one.

use std::{collections::BTreeMap, ffi::OsString, fs, os::unix::fs::symlink};

use rstest::rstest;
use rustix::process::Signal;

use crate::user::{Server, User};

fn contents(user: &User) -> BTreeMap<OsString, Option<Vec<u8>>> {
    let entries = fs::read_dir(user.path("")).unwrap().map(Result::unwrap);
    entries.map(|it| (it.file_name(), fs::read(it.path()).ok())).collect()
}

/// In each line `victim` is read, and `target` is written.
#[rstest]
#[case("run p.tao --on model --out x=target", "p.tao")]
#[case("run p.tao --on model --out x=target", "included")]
#[case("run p.tao --on model --stats target", "included")]
#[case("run p.tao --on model --stats target", "loaded")]
#[case("run p.tao --on model --in x=given --stats target", "given")]
#[case("run p.tao --on model --checkpoint target", "included")]
#[case("run p.tao --on model --resume saved --out x=target", "saved")]
#[case("run p.tao --on model --resume saved --stats target", "included")]
#[case("run p.tao --vcd target", "included")]
#[case("run saves.tao --on model", "included")]
#[case("run saves.tao --on model", "saves.tao")]
#[case("debug p.tao --on model --out x=target", "included")]
#[case("build p.tao -o target", "included")]
#[case("link p.iar -o target", "p.iar")]
#[case("link p.iar -o target", "p.tao")]
#[case("convert given target --to npy", "given")]
#[case("sweep p.tao --on model --over n=1:2 --table target", "included")]
#[case("sweep p.tao --on model --over n=1:2 --in x=given --table target", "given")]
#[case("sweep p.tao --on model --over n=1:2 --journal target", "loaded")]
#[case("sweep p.tao --on model --over n=1:2 --hosts given --plot target", "given")]
#[case("regress --hosts given --junit target", "given")]
fn an_input_is_spared_under_any_name(#[case] line: &str, #[case] victim: &str) {
    let user = User::new();
    user.save("included", "constant n = 1; real x");
    user.save("p.tao", "/include \"included\"\nload x from \"loaded\"");
    user.save("saves.tao", "/include \"included\"\nsave x to \"target\"");
    user.troop("run included --on model --out x=given --out x=loaded").ok();
    user.troop("build p.tao -o p.iar").ok();
    user.troop("run p.tao --on model --max-cycles 0 --checkpoint saved")
        .assert_fails(1, "--resume");
    for link in [symlink, fs::hard_link] {
        link(user.path(victim), user.path("target")).unwrap();
        let before = contents(&user);
        user.troop(line).assert_fails(2, &format!("target is the input (as {victim})"));
        assert!(contents(&user) == before);
        fs::remove_file(user.path("target")).unwrap();
    }
}

#[rstest]
#[case("run p.tao --on model --out x=one --out x=other")]
#[case("run p.tao --on model --out x=one --stats other")]
#[case("run p.tao --on model --stats one --checkpoint other")]
#[case("run saves.tao --on model --stats other")]
#[case("sweep p.tao --on model --over n=1:2 --table one --journal other")]
#[case("regress --junit one --journal other")]
fn two_outputs_never_share_a_file_that_is_yet_to_be_made(#[case] line: &str) {
    let user = User::with("constant n = 1; real x");
    user.save("saves.tao", "real x; save x to \"one\"");
    symlink("one", user.path("other")).unwrap();
    user.troop(line).assert_fails(2, "is named for two outputs");
    assert_eq!(user.files(), 3);
}

#[rstest]
#[case("run p1 --on model")]
#[case("sweep p1 --on model --over n=1")]
fn a_name_that_is_made_at_run_time_is_checked_then(#[case] line: &str) {
    let (user, source) = (User::new(), "constant n = 1; real x\nsave x to \"p\", n");
    user.save("p1", source);
    user.troop(line).assert_fails(1, "p1:2:1: p1 is the input");
    assert_eq!(user.open("p1"), source.as_bytes());
}

#[test]
fn a_checkpoint_replaces_only_the_one_that_it_goes_on_from() {
    let user = User::new();
    let run = |rest: &str| user.troop(&format!("run heat --on model --set n=4 {rest}"));
    for name in ["mine", "theirs"] {
        run(&format!("--max-cycles 50 --checkpoint {name}")).assert_fails(1, "still running");
    }
    let before = contents(&user);
    for rest in ["--checkpoint theirs", "--resume mine --checkpoint theirs"] {
        run(&format!("--max-cycles 90 {rest}")).assert_fails(1, "theirs exists: go on from it");
    }
    assert!(contents(&user) == before);
    run("--max-cycles 90 --resume mine --checkpoint ./mine").assert_fails(1, "still running");
    assert!(contents(&user) != before);
}

#[test]
fn a_run_that_is_ended_amid_its_saves_leaves_one_whole_file() {
    let user =
        User::with("distributed real u[32, 32, 32]; while (1 == 1); save u to \"u\"; endwhile");
    let mut command = user.command("run p.tao --on model");
    let mut run = Server::start(&mut command, || user.path("u").exists());
    assert_eq!((run.stop(Signal::TERM).code(), user.files()), (Some(1), 2));
    user.save("p.tao", "distributed real u[32, 32, 32]; load u from \"u\"");
    user.troop("run p.tao --on model").ok();
}

#[rstest]
fn no_output_replaces_a_source_that_the_job_does_not_read(
    #[values(
        "run p.tao --on model --stats",
        "run p.tao --on model --checkpoint",
        "sweep p.tao --on model --over n=1 --journal",
        "regress --junit",
        "wave net.vcd --gtkw",
        "convert u.npy --to milc"
    )]
    line: &str,
) {
    let user = User::new();
    ["p.tao", "other.tao", "bench.V"].into_iter().for_each(|it| user.save(it, "constant n = 1"));
    symlink("other.tao", user.path("link")).unwrap();
    let before = contents(&user);
    for name in ["other.tao", "bench.V", "link"] {
        user.troop(&format!("{line} {name}")).assert_fails(2, "source; write to another file");
    }
    assert!(contents(&user) == before);
}

#[rstest]
fn a_report_takes_no_other_formats_name(
    #[values("run heat --on model --stats", "regress --junit", "wave net.vcd --gtkw")] line: &str,
) {
    User::new().troop(&format!("{line} u.npy")).assert_fails(2, "would not be what its name says");
}

#[test]
fn a_run_that_is_cut_short_says_how_to_keep_saving() {
    let user = User::new();
    let run =
        |rest: &str| user.troop(&format!("run heat --on model --set n=4 --max-cycles {rest}"));
    let hint = "--resume saved --checkpoint saved";
    run("50 --checkpoint saved").assert_fails(1, hint);
    let before = user.open("saved");
    run("90 --resume saved").assert_fails(1, "its work since saved is not saved");
    run(&format!("90 {hint}")).assert_fails(1, hint);
    assert!(user.open("saved") != before);
}
