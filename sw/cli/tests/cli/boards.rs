//! `troop run` and `probe`, with `troop serve` in place of a board.

use std::{
    fs::File,
    io::{Read, Write},
    process::Stdio,
    time::Duration,
};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustix::fs::{Mode, OFlags};
use troop_backend::serve::Terminal;

use crate::user::{Outcome, Server, User, assert_published_plaquettes};

pub const ONE_NODE: &str = "--board ulx3s-85f --mesh 1x1x1 --no-sdram";
const HEAT: &str = "run heat --set n=4 --set steps=3";

#[test]
#[ignore = "needs the gauge field in TROOP_DATA"]
fn the_whole_ulx3s_gives_the_published_plaquettes() {
    let user = User::new();
    let _board = user.serve("--board ulx3s-85f");
    user.fetch_gauge_field("l4444.npy");
    let line = "run plaquette --on serial:board --in u=l4444.npy --stats stats.json";
    assert_published_plaquettes(&user.troop(line).ok());
    assert_eq!(user.json("stats.json")["nodes"], 16);
}

#[test]
fn a_board_passes_the_probe_and_gives_a_run_its_sizes() {
    let user = User::new();
    let _board = user.serve(ONE_NODE);
    let probed = user.troop("probe --on serial:board").ok();
    assert!(probed.starts_with("board: Troop station, 1x1x1 mesh\n"), "{probed}");
    assert!(probed.ends_with("The self-test passed.\n"), "{probed}");

    let expected = user.troop(&format!("{HEAT} --on model --mesh 1x1x1")).ok();
    assert_eq!(user.troop(&format!("{HEAT} --on serial:board")).ok(), expected);
    user.troop("run heat --on serial:board").assert_fails(1, "and the station has 1536");
    let outcome = user.troop("run heat --on serial:board --mesh 2x2x2");
    outcome.assert_fails(1, "the board's mesh is 1x1x1, not 2x2x2");
}

/// Runs `line` through a cable that drops one byte in `rarity`, and flips a bit in as many more.
fn over_a_bad_cable(user: &User, line: &str, rarity: u32) -> Outcome {
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::NONBLOCK;
    let mut board = File::from(rustix::fs::open(user.path("board"), flags, Mode::empty()).unwrap());
    let host = Terminal::new(&user.path("cable")).unwrap();
    host.publish().unwrap();
    let mut random = ChaCha8Rng::seed_from_u64(rarity.into());
    let mut damage = |bytes: &[u8]| {
        Vec::from_iter(bytes.iter().filter_map(|&byte| match random.random_range(0..rarity) {
            0 => None,
            1 => Some(byte ^ 1 << random.random_range(0..8)),
            _ => Some(byte),
        }))
    };

    std::thread::scope(|threads| {
        let run = threads.spawn(|| user.troop(&format!("{line} --on serial:cable")));
        let (mut buffer, mut held) = ([0; 4096], Vec::new());
        while !run.is_finished() {
            held.extend(damage(host.receive(&mut buffer, Duration::from_millis(1)).unwrap()));
            held.drain(..board.write(&held).unwrap_or(0));
            let count = board.read(&mut buffer).unwrap_or(0);
            host.send(&damage(&buffer[..count])).unwrap();
        }
        run.join().unwrap()
    })
}

#[test]
fn a_bad_cable_changes_no_result_and_a_hopeless_one_is_named() {
    let user = User::new();
    let _board = user.serve(ONE_NODE);
    let expected = user.troop(&format!("{HEAT} --on model --mesh 1x1x1 --out u=model.npy")).ok();
    for rarity in [3000, 500] {
        let outcome = over_a_bad_cable(&user, &format!("{HEAT} --out u=board.npy"), rarity);
        assert_eq!(outcome.ok(), expected);
        assert!(user.open("board.npy") == user.open("model.npy"));
    }
    over_a_bad_cable(&user, HEAT, 4).assert_fails(1, "cable: nothing answers");
}

#[test]
fn a_run_ends_when_its_board_is_unplugged() {
    let user = User::new();
    let board = user.serve(ONE_NODE);
    user.save("forever.tao", "real x\nwrite \"begun\"\nwhile (all(x == 0))\nendwhile");
    let mut command = user.command("run forever.tao --on serial:board");
    let mut run = Server(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    run.0.stdout.as_mut().unwrap().read_exact(&mut [0; 6]).unwrap();
    drop(board);
    let said = std::io::read_to_string(run.0.stderr.as_mut().unwrap()).unwrap();
    assert!(said.contains("board: the line has gone, as if unplugged"), "{said}");
    assert_eq!(run.0.wait().unwrap().code(), Some(1));
}

#[test]
#[cfg(target_os = "linux")]
fn a_port_is_asked_for_low_latency_and_for_nothing_else() {
    let user = User::new();
    let mut compiler = std::process::Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-o"]).arg(user.path("ftdi.so"));
    Outcome::of(compiler.arg(crate::user::repository("sw/cli/tests/cli/c/ftdi.c"))).ok();
    let port = Terminal::new(&user.path("port")).unwrap();
    port.publish().unwrap();
    let mut command = user.command("probe --on serial:port");
    command.env("LD_PRELOAD", user.path("ftdi.so")).stderr(Stdio::piped());
    let (mut probe, mut said) = (Server(command.spawn().unwrap()), [0; 12]);
    probe.0.stderr.as_mut().unwrap().read_exact(&mut said).unwrap();
    assert_eq!(String::from_utf8_lossy(&said), "low latency\n");
}
