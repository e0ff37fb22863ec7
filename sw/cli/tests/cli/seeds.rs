//! Random numbers are fresh unless a seed is given, and can always be replayed.

use crate::user::{Outcome, User};

pub const DRAW: &str = "constant n = 1; write \"drawn\", global_sum(random())";

/// The seed that a command has said.
pub fn said(err: &str) -> &str {
    err.split_once("replay it with --seed ").unwrap().1.lines().next().unwrap()
}

#[test]
fn a_run_says_the_fresh_seed_that_replays_it() {
    let user = User::with(DRAW);
    let run = |rest: &str| user.troop(&format!("run p.tao --on model {rest}"));
    let (first, second) = (run("--stats stats.json"), run(""));
    assert_ne!(first.out, second.out);
    assert_eq!(user.json("stats.json")["seed"].to_string(), said(&first.err));
    assert_eq!(run(&format!("--seed {}", said(&first.err))).ok(), first.out);
    assert_ne!(run("--seed 1").ok(), run("--seed 2 --stats stats.json").ok());
    assert_eq!(user.json("stats.json")["seed"], 2);

    user.save("p.tao", "write 1");
    assert!(!run("").err.contains("seed"));
}

#[test]
fn the_debugger_says_its_seed_too() {
    let user = User::with(DRAW);
    let debug = |rest: &str| user.typing(&format!("debug p.tao --on model {rest}"), "continue\n");
    let Outcome { out, err, .. } = debug("");
    assert_ne!(debug("").out, out);
    assert_eq!(debug(&format!("--seed {}", said(&err))).out, out);
}

#[test]
fn a_checkpoint_keeps_its_seed() {
    let user = User::with(DRAW);
    let begun = user.troop("run p.tao --on model --max-cycles 10 --checkpoint saved");
    let Outcome { out, err, .. } =
        user.troop("run p.tao --on model --resume saved --stats stats.json");
    let seed = said(&begun.err);
    assert_eq!([said(&err), &user.json("stats.json")["seed"].to_string()], [seed; 2]);
    assert_eq!(user.troop(&format!("run p.tao --on model --seed {seed}")).ok(), out);
}
