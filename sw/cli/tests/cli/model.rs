//! Large runs on the model: threads, ranks and checkpoints.

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    process::{Command, Stdio},
};

use rstest::rstest;
use rustix::{process::Signal, pty};

use crate::user::{Outcome, Server, TROOP, User};

const UPDATES: &str = "run montecarlo --on model --seed 1 --mesh 8x8x8 --set n=8 --set warmup=0 --out u=u.npy --stats stats.json";

/// What a run of [`UPDATES`] has left.
fn results(user: &User) -> (Vec<u8>, [Option<u64>; 2]) {
    (user.open("u.npy"), ["cycles", "flops"].map(|key| user.json("stats.json")[key].as_u64()))
}

#[test]
fn neither_vectors_nor_threads_change_a_bit() {
    let user = User::new();
    let [usual, plain] = [("", "3"), ("portable", "1")].map(|(vectors, threads)| {
        (
            Outcome::of(
                user.command(UPDATES).env("TROOP_VECTORS", vectors).env("TROOP_THREADS", threads),
            )
            .ok(),
            results(&user),
        )
    });
    assert!(usual == plain);
    Outcome::of(user.command(UPDATES).env("TROOP_THREADS", "many"))
        .assert_fails(1, "TROOP_THREADS is `many`");
}

#[rstest]
fn a_store_reaches_a_neighbour_whose_word_was_fetched_before(
    #[values("2x2x2", "3x5x17", "4x8x8", "8x8x8")] mesh: &str,
) {
    let source = "real a[64], b[64]; integer i
        do i = 0, 63; a[i] = b[i + left] + 1; enddo
        b[0 + front] = 7
        write global_min(b[0]), global_max(b[0])";
    let user = User::with(source);
    assert_eq!(user.troop(&format!("run p.tao --on model --mesh {mesh}")).ok(), "7.0 7.0\n");
}

#[rstest]
#[ignore = "needs the gauge fields in TROOP_DATA"]
fn a_published_plaquette_is_the_same_on_the_verilog_and_on_any_mesh(
    #[values("verilator --mesh 2x2x2", "model --mesh 2x2x2", "model --mesh 8x8x8")] machine: &str,
) {
    let user = User::new();
    user.fetch_gauge_field("nersc.l8t4b3360");
    let line = format!("run plaquette --on {machine} --set n=8 --in u=nersc.l8t4b3360");
    let printed = user.troop(&line).ok();
    let mean: f64 = printed.split_whitespace().last().unwrap().parse().unwrap();
    assert!((mean - 0.5038664469).abs() < 2e-7, "{printed}");
}

/// A program of 32,768 sites, with `more` at its end.
fn large_lattice(more: &str) -> User {
    User::with(format!(
        "/include <lattice>
        constant n = 32
        lattice n, n, n
        field real u, v
        real total
        integer k
        subroutine show; write 1; end
        forall s; u[s] = s.x + random(); endforall
        forall s; v[s] = u[s + x] - u[s - 3 * z]; total = total + v[s]; endforall
        total = global_sum(total)
        {more}"
    ))
}

#[rstest]
#[case("", "--out v=v.npy --out k=k.npy", "8x8x4")]
#[case("constant nx = 3; write nx; save u to \"u.npy\"", "", "8x8x4")]
#[case("", "--set n=25", "1x1x1")]
#[case("", "--set n=28", "14x2x2")]
#[case("", "--mesh 1x2x2", "1x2x2")]
#[case("", "--out Total=total.npy", "2x2x2")]
#[case("save total to \"total.npy\"", "", "2x2x2")]
#[case("write nodes", "", "2x2x2")]
#[case("/if nz > 2 { write 1 }", "", "2x2x2")]
#[case("write fetch(total, up)", "", "2x2x2")]
#[case("write u[local(0, 0, 0)]", "", "2x2x2")]
#[case("forall s; u[s] = local(s.x); endforall", "", "2x2x2")]
#[case("distributed real a[2, 2, 2]", "", "2x2x2")]
#[case("write v", "", "2x2x2")]
#[case("forall s; call show; endforall", "", "2x2x2")]
fn a_large_lattice_has_a_larger_mesh_unless_that_would_show(
    #[case] more: &str,
    #[case] options: &str,
    #[case] mesh: &str,
) {
    let user = large_lattice(more);
    let outcome = user.troop(&format!("run p.tao --on model --stats stats.json {options}"));
    let is_said = outcome.err.contains(&format!("mesh {mesh}, which suits"));
    outcome.ok();
    assert_eq!(
        (user.json("stats.json")["mesh"].as_str(), is_said),
        (Some(mesh), ["8x8x4", "14x2x2"].contains(&mesh))
    );
}

#[test]
fn the_larger_mesh_gives_the_same_file_and_resumes() {
    let (user, line) = (large_lattice(""), "run p.tao --on model --strict --seed 1");
    user.troop(&format!("{line} --mesh 2x2x2 --out v=small.npy")).ok();
    user.troop(&format!("{line} --max-cycles 2000 --checkpoint saved"))
        .assert_fails(1, "still running");
    user.troop(&format!("{line} --resume saved --out v=large.npy")).ok();
    assert!(user.open("small.npy") == user.open("large.npy"));
}

#[test]
fn a_long_run_shows_its_progress_at_a_terminal() {
    let user = User::with("integer i\nwhile (i >= 0); i = mod(i + 1, 9); endwhile");
    let master = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY).unwrap();
    pty::unlockpt(&master).unwrap();
    let name = pty::ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
    let terminal = fs::File::options().write(true).open(name).unwrap();
    let _run = Server(
        user.command("run p.tao --on model").env("TERM", "xterm").stderr(terminal).spawn().unwrap(),
    );
    let mut shown = BufReader::new(fs::File::from(master)).split(b'\r').map_while(Result::ok);
    let is_progress = |line: &str| line.contains(" cycles, ") && line.contains("at p.tao:2");
    assert!(shown.by_ref().take(1000).any(|line| is_progress(&String::from_utf8_lossy(&line))));
}

#[test]
fn a_mesh_that_cannot_fit_is_refused_with_the_amount() {
    let user = User::with("real v[16000000]");
    user.troop("run p.tao --on model --mesh 64x32x32")
        .assert_fails(1, "needs 3906.3 GiB on a 64x32x32 mesh");
    user.save("p.tao", "write global_sum(1.0)");
    assert_eq!(user.troop("run p.tao --on model --mesh 64x32x32").ok(), "65536.0\n");
}

#[rstest]
fn a_run_that_is_killed_goes_on_to_the_same_bits(
    #[values(Signal::KILL, Signal::INT, Signal::TERM)] signal: Signal,
) {
    let (user, line) = (User::new(), format!("{UPDATES} --set sweeps=30"));
    let whole = (user.troop(&line).ok(), results(&user));
    fs::remove_file(user.path("u.npy")).unwrap();

    let mut command = user.command(&format!("{line} --checkpoint saved --checkpoint-every 0.02"));
    let mut run = Server(command.stdout(Stdio::piped()).spawn().unwrap());
    // The checkpoint must be later than the first line that is printed.
    run.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let _ = fs::remove_file(user.path("saved"));
    run.wait_until(|| user.path("saved").exists());
    assert!(!run.stop(signal).success() && !user.path("u.npy").exists());

    let rest = user.troop(&format!("{line} --resume saved --checkpoint saved")).ok();
    assert!(whole.0.ends_with(&rest) && rest.len() < whole.0.len(), "{rest}");
    assert!(results(&user) == whole.1);
}

#[test]
fn a_run_may_be_saved_at_any_word() {
    let source = "real x, v[3]; integer i, k[2]
        subroutine report; write \"at\", i, v; end
        trap on overflow call report
        x = 2 + node_id; k[0] = 3
        while (any(x > 0))
          where (node_id > 0); v[mod(i, k[0]) + right] = x + random(); endwhere
          x = x * x * x * x * x; i = i + 1
        endwhile";
    let user = User::with(source);
    let line = "run p.tao --on model --seed 1 --mesh 3x1x1";
    let (whole, mut printed) = (user.troop(line), String::new());
    whole.assert_fails(1, "p.tao:7:11: overflow on node 2");
    for cycles in (2..).step_by(6) {
        let resume = if cycles > 2 { "--resume saved" } else { "" };
        let part = user.troop(&format!("{line} --max-cycles {cycles} --checkpoint saved {resume}"));
        printed += &part.out;
        if !part.err.contains("go on with --resume saved") {
            assert!(
                cycles > 300 && part.err.ends_with(whole.err.split_once("error").unwrap().1),
                "{part:?}"
            );
            break;
        }
    }
    assert_eq!(printed, whole.out);
}

#[rstest]
#[case("run heat --on model --resume flipped", 1, "flipped: the checkpoint is damaged or cut off")]
#[case("run heat --on model --resume later", 1, "has version 3, and this troop reads only 1 and 2")]
#[case("run ising --on model --resume saved", 1, "saved is of another program")]
#[case("run heat --on model --set n=8 --resume saved", 1, "other options: --mesh 2x2x2 --set n=4")]
#[case("run heat --on model --program-words 99 --resume saved", 1, "other options")]
#[case("run heat --on model --seed 1 --resume saved", 1, "its own random numbers, from the seed")]
#[case("run heat --on model --in u=later --resume saved", 2, "leave the input `u` out")]
#[case("build saved -o p.zex", 1, "saved is a checkpoint, not a source")]
#[case("run heat --resume saved", 2, "checkpoints need --on model")]
fn a_wrong_checkpoint_is_named(#[case] line: &str, #[case] status: i32, #[case] saying: &str) {
    let user = User::new();
    user.troop("run heat --on model --set n=4 --max-cycles 500 --checkpoint saved")
        .assert_fails(1, "--resume saved");
    for (name, at, bits) in [("flipped", 900, 1), ("later", 4, 2)] {
        let mut file = user.open("saved");
        file[at] ^= bits;
        user.save(name, file);
    }
    user.troop(line).assert_fails(status, saying);
}

#[test]
fn a_checkpoint_is_only_for_the_files_that_made_it() {
    let user = User::new();
    fs::create_dir(user.path("src")).unwrap();
    user.save("src/g.tao", "constant g = 2");
    user.save(
        "src/p.tao",
        "/include \"g.tao\"\ninteger i, k\ndo i = 1, 99; k = k + i * i * g; enddo\nwrite k",
    );
    user.troop("run src/p.tao --on model --max-cycles 4 --checkpoint saved")
        .assert_fails(1, "--resume saved");
    let mut elsewhere = user.command("run p.tao --on model --resume ../saved");
    assert_eq!(Outcome::of(elsewhere.current_dir(user.path("src"))).ok(), "656700\n");
    user.save("src/g.tao", "constant g = 3");
    user.troop("run src/p.tao --on model --resume saved")
        .assert_fails(1, "saved was made before src/g.tao changed; `troop run saved --on model`");
    assert_eq!(user.troop("run saved --on model").ok(), "656700\n");
}

#[rstest]
#[case::refused("", false)]
#[case::its_own_doing("save x to \"x\"", true)]
fn a_checkpoint_is_only_for_the_file_that_it_has_loaded(#[case] end: &str, #[case] goes_on: bool) {
    let user = User::new();
    let put = |value: u32| {
        user.save("put.tao", format!("real x; x = {value}"));
        user.troop("run put.tao --on model --out x=x").ok();
    };
    let begin = "real x; integer i; load x from \"x\"; do i = 1, 999; x = x + 1; enddo; write x";
    user.save("p.tao", format!("{begin}\n{end}"));
    put(1);
    let line = "run p.tao --on model --checkpoint saved";
    user.troop(&format!("{line} --max-cycles 200")).assert_fails(1, "still running");
    user.troop(&format!("{line} --resume saved --max-cycles 400")).assert_fails(1, "still running");
    put(2);
    let outcome = user.troop("run p.tao --on model --resume saved");
    match goes_on {
        true => assert_eq!(outcome.ok(), "1000.0\n"),
        false => outcome.assert_fails(1, "saved was made before x changed"),
    }
    fs::remove_file(user.path("x")).unwrap();
    assert_eq!(user.troop("run p.tao --on model --resume saved").ok(), "1000.0\n");
}

fn mpirun(user: &User, ranks: u32, line: &str) -> Outcome {
    let mut command = Command::new("mpirun");
    command.args(["--allow-run-as-root", "--oversubscribe", "-n", &ranks.to_string(), TROOP]);
    Outcome::of(command.args(line.split_whitespace()).current_dir(user.path("")))
}

#[rstest]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the feature mpi")]
fn ranks_agree_with_verilator_on_random_programs_and_words(#[values(1, 2, 4)] ranks: u32) {
    let printed = mpirun(
        &User::new(),
        ranks,
        &format!("regress --suite tao --seed {} --seeds 1", 4 * ranks + 2),
    )
    .ok();
    assert!(
        printed.starts_with("tao        1 of 1 passed") && printed.lines().count() == 1,
        "{printed}"
    );
    mpirun(&User::new(), ranks, "regress --suite machine --seed 1 --seeds 2").ok();
}

#[rstest]
#[case::even_shares("large", 1)]
#[case::uneven_shares("large", 7)]
#[case::translated("translator", 3)]
#[case::a_lattice("lattice", 1)]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the feature mpi")]
fn two_ranks_agree_with_an_oracle_on_large_meshes(#[case] suite: &str, #[case] seed: u32) {
    let line = format!("regress --suite {suite} --seed {seed} --seeds 1");
    let printed = mpirun(&User::new(), 2, &line).ok();
    assert!(printed.starts_with(&format!("{suite:10} 1 of 1 passed")), "{printed}");
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the feature mpi")]
fn a_run_moves_between_any_numbers_of_ranks() {
    let user = User::new();
    let whole = (user.troop(UPDATES).ok(), results(&user));
    let first = mpirun(&user, 3, &format!("{UPDATES} --max-cycles 200000 --checkpoint saved"));
    first.assert_fails(1, "go on with --resume saved");
    let rest = mpirun(&user, 2, &format!("{UPDATES} --resume saved")).ok();
    assert!((first.out + &rest, results(&user)) == whole);
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the feature mpi")]
fn ranks_share_a_fresh_seed() {
    let user = User::with("write random()");
    let printed = mpirun(&user, 2, "run p.tao --on model --stats stats.json").ok();
    let seed = &user.json("stats.json")["seed"];
    assert_eq!(user.troop(&format!("run p.tao --on model --seed {seed}")).ok(), printed);
}
