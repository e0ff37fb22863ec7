//! When the model calls the C compiler, and its cache.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    process::Stdio,
};

use rstest::rstest;

use crate::user::{Outcome, Server, User};

/// A pass has 6 words, and 16 tiles' worth of nodes. A batch is compiled at a million of those.
const SOURCE: &str = "constant passes = 1; real x; integer i
    do i = 1, passes; x = x + 1; enddo
    write x";
const SHORT: u32 = 5_000;
const LONG: u32 = 100_000;

/// One whose compiler counts its calls, and then does `rest`.
fn user_with_compiler(rest: &str) -> User {
    let user = User::with(SOURCE);
    user.script("counting", &format!("echo >>{}\n{rest}", user.path("calls").display()));
    user.save("calls", "");
    user
}

fn command(user: &User, passes: u32) -> std::process::Command {
    let mut command =
        user.command(&format!("run p.tao --on model --mesh 4x8x8 -O1 --set passes={passes}"));
    command.env("TROOP_CACHE", user.path("cache")).env("TROOP_CC", user.path("counting"));
    command
}

/// Gives what it has said, and the calls of the compiler so far, once that has ended.
fn run(user: &User, passes: u32) -> (String, usize) {
    let outcome = Outcome::of(&mut command(user, passes));
    let said = outcome.err.clone();
    assert_eq!(outcome.ok(), format!("{passes}.0\n"));
    files(user, "lock").iter().for_each(|lock| fs::File::open(lock).unwrap().lock().unwrap());
    (said, user.text("calls").len())
}

fn children(folders: Vec<PathBuf>) -> Vec<PathBuf> {
    folders.iter().flat_map(fs::read_dir).flatten().map(|it| it.unwrap().path()).collect()
}

/// Those of all entries.
fn files(user: &User, ending: &str) -> Vec<PathBuf> {
    let all = children(children(children(vec![user.path("cache")])));
    all.into_iter().filter(|it| it.to_string_lossy().ends_with(ending)).collect()
}

#[test]
fn only_a_long_run_is_translated_and_only_once() {
    let user = user_with_compiler("exec cc \"$@\"");
    assert_eq!([SHORT, LONG, LONG].map(|passes| run(&user, passes).1), [0, 1, 1]);
    let [library] = &files(&user, ".so")[..] else { panic!("one library is kept") };
    fs::write(library, &fs::read(library).unwrap()[..2000]).unwrap();
    assert_eq!([LONG, LONG].map(|passes| run(&user, passes).1), [2, 2]);
    user.script(
        "counting",
        &format!("echo >>{}; cc \"$@\" # another", user.path("calls").display()),
    );
    assert_eq!(run(&user, LONG).1, 3);
}

#[test]
fn runs_wait_for_no_compiler_and_share_one() {
    let user = user_with_compiler(
        "for i in $(seq 600); do [ -e ../../../go ] || sleep 0.1; done; exec cc \"$@\"",
    );
    let runs = [(); 3].map(|()| {
        Server(command(&user, LONG).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    });
    runs.into_iter().for_each(|mut run| assert!(run.0.wait().unwrap().success()));
    assert!(files(&user, "made").is_empty());
    user.save("go", "");
    assert_eq!([LONG, LONG].map(|passes| run(&user, passes).1), [1, 1]);
    assert_eq!(files(&user, ".so").len(), 1);
}

#[rstest]
#[case::missing(None, "there is no C compiler")]
#[case::failing(Some("exit 1"), "counting has failed, as ")]
fn without_a_compiler_a_run_is_interpreted(#[case] compiler: Option<&str>, #[case] saying: &str) {
    let user = user_with_compiler(compiler.unwrap_or_default());
    if compiler.is_none() {
        fs::remove_file(user.path("counting")).unwrap();
    }
    assert!(!run(&user, SHORT).0.contains("warning"));
    let (said, _) = run(&user, 10 * LONG);
    assert!(said.matches(saying).count() == 1 && said.contains("interprets the program"), "{said}");
}

#[test]
fn a_cache_that_others_could_write_is_not_used() {
    let user = user_with_compiler("exec cc \"$@\"");
    run(&user, LONG);
    let [own] = &children(vec![user.path("cache")])[..] else { panic!("it has one folder") };
    assert_eq!(own.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    fs::set_permissions(own, Permissions::from_mode(0o777)).unwrap();
    assert_eq!(run(&user, 10 * LONG).1, 2);
}
