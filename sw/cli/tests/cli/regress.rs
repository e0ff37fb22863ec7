//! The report of `troop regress`.

use quick_junit::Report;
use rstest::rstest;
use rustix::process::Signal;

use crate::user::{Server, User};

fn report(user: &User) -> Report {
    Report::deserialize_from_str(&user.text("j.xml")).unwrap()
}

#[rstest]
fn one_that_is_stopped_says_what_has_run(
    #[values(Signal::INT, Signal::TERM, Signal::KILL)] signal: Signal,
) {
    let (user, line) = (User::new(), "regress --suite compiler --workers 1 --junit j.xml --seeds");
    user.troop(&format!("{line} 1")).ok();
    let green = report(&user);
    assert_eq!((green.tests, green.failures, green.errors), (1, 0, 0));

    let has_begun = || (1..900).contains(&report(&user).errors);
    let mut regress = Server::start(&mut user.command(&format!("{line} 900")), has_begun);
    assert!(!regress.stop(signal).success() && has_begun());
    assert_eq!((report(&user).tests, user.files()), (900, 1));
}
