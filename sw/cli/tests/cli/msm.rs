//! MSM from C on each link, and `troop msm watch`.

use rstest::rstest;
use troop_msm::{Ends, Settings, Shape, Writer};

use crate::user::{Outcome, Server, User};

/// Routes for two interfaces, at loopback addresses that no other test has.
fn over_udp(first: u8) -> String {
    let [_, _, high, low] = std::process::id().to_be_bytes();
    [first, first + 1].map(|id| format!("{id} udp 127.{high}.{low}.{id}:24000\n")).concat()
}

#[rstest]
#[case("shm", 10, false)]
#[case("shm", 12, true)]
#[case("model", -1, false)]
#[case("verilator", -1, false)]
fn the_suite_passes(#[case] on: &str, #[case] first: i32, #[case] udp: bool) {
    let user = User::new();
    user.compile("sw/cli/tests/cli/c/channels.c", "suite");
    user.save("routes", over_udp(12));
    let mut command = user.command(&format!("launch -n 2 --on {on} -- ./suite {first}"));
    assert_eq!(
        Outcome::of(command.envs(udp.then_some(("MSM_ROUTES", "routes")))).ok(),
        "all is well\n"
    );
}

#[rstest]
fn the_robot_never_drops_its_box(#[values("shm", "model", "serial:board,other")] on: &str) {
    let user = User::new();
    let _board = on.contains(':').then(|| user.serve("--board icebreaker --pty other --pty board"));
    user.compile("examples/robot.c", "robot");
    let printed = user.troop(&format!("launch -n 2 --on {on} -- ./robot")).ok();
    assert_eq!(printed.lines().filter(|line| line.ends_with(", held")).count(), 20, "{printed}");
}

fn change_partners(frames: u32) {
    let user = User::new();
    user.compile("sw/cli/tests/cli/c/partners.c", "partners");
    let printed = user.troop(&format!("launch -n 5 --on model -- ./partners {frames} 1")).ok();
    print!("{printed}");
    assert!(printed.starts_with(&format!("0 of {frames} frames were wrong")));
}

#[test]
fn no_stopped_writer_reaches_another_writers_reader() {
    change_partners(600);
}

#[test]
#[ignore = "sees 100,000 frames"]
fn the_channels_outlast_changes_of_partner() {
    change_partners(100_000);
}

#[rstest]
#[case("0 shm\r\n1 smh\r\n", "robot: routes: line 2: a line is `ID shm`")]
#[case("256 shm", "line 1: an id is from 0 to 255, not `256`")]
#[case("0 udp localhost", "line 1: `localhost` is no HOST:PORT")]
#[case("0 shm\n\n0 rn1 3", "line 3: the id 0 has another line already")]
#[case("1 shm", "the routes have no line for the id 0")]
#[case("unit 0 1\n0 shm\n1 shm", "there is no unit 1")]
#[case("0 shm\n1 udp 127.0.0.1:9", "the interfaces 1 and 0 are on different kinds of link")]
#[case("0 rn1 0\n1 rn1 1", "this process does not have the first")]
fn bad_routes_are_named(#[case] routes: &str, #[case] said: &str) {
    let user = User::new();
    user.compile("examples/robot.c", "robot");
    user.save("routes", routes);
    Outcome::of(user.program("robot").arg("display").env("MSM_ROUTES", "routes"))
        .assert_fails(1, said);
}

#[test]
fn watch_learns_the_sizes_and_shows_the_channels() {
    let (user, shape) = (User::new(), Shape::new(5, 8).unwrap());
    let mut writer = Writer::connect(Ends::new(20, 2, 21, 3), shape, &Settings::default()).unwrap();
    writer.frame().channel_mut(4).fill(0xab);
    let line = "msm watch --unit 21 --port 3 --writer 20 --writer-port 2 --every 10";
    let printed = user.troop(&format!("{line} --count 1")).ok();
    let expected = "port 2 of interface 20: connected, 5 channels of 8 bytes; 1 valid, 1 new\n      4 new abababab abababab\n";
    assert!(printed.contains(expected), "{printed}");

    // A port is its first holder's, until that is killed.
    let writer = std::cell::RefCell::new(writer);
    while writer.borrow_mut().status().is_connected() {}
    let holder =
        Server::start(&mut user.command(line), || writer.borrow_mut().status().is_connected());
    user.troop(line).assert_fails(1, "port 3 of interface 21 is in use");
    drop(holder);
    assert!(user.troop(&format!("{line} --count 1")).ok().contains(expected));
}
