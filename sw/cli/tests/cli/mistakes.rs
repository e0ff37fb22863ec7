//! Bad input: a message that names the cause, the right exit status, and no output file.

use rstest::rstest;

use crate::user::User;

#[rstest]
#[case::syntax("real x\nx = 1 +", "syntax error: the statement ends too soon\n --> p.tao:2:8")]
#[case::types("real x; integer i\ni = x", "cannot assign a real to an integer\n --> p.tao:2:5")]
#[case::mesh("real x[7 / nx]", "7 is not a multiple of nx = 2\n --> p.tao:1:8")]
#[case::data("real x[100000000]", "`x` is too big for node memory")]
#[case::cut_off("real x; integer i\ndo i = 1, 2\n", "this `do` is never closed\n --> p.tao:2:1")]
fn a_bad_source_gets_its_place_and_a_hint(#[case] source: &str, #[case] saying: &str) {
    let user = User::with(source);
    for line in ["run p.tao --out x=x.npy --stats stats.json", "build p.tao -o p.zex"] {
        let outcome = user.troop(line);
        outcome.assert_fails(1, saying);
        outcome.assert_fails(1, "hint: ");
        assert_eq!(user.files(), 1);
    }
}

#[rstest]
fn a_fault_gets_its_line_and_spares_the_old_output(#[values("verilator", "model")] on: &str) {
    let user = User::with("real v[4]; integer i\nwhile (i < 9)\n  v[i] = 1\n  i = i + 1\nendwhile");
    user.save("v.npy", "yesterday's");
    let said = "p.tao:3:5: index 1 of `v` is out of range: 4 is not from 0 to 3\n    3 | v[i] = 1";
    user.troop(&format!("run p.tao --on {on} --out v=v.npy")).assert_fails(1, said);
    assert_eq!(user.open("v.npy"), b"yesterday's");
}

#[rstest]
#[case(
    "run heat --in u=u.npy",
    1,
    "u.npy: the array has the shape (8, 8, 8), and `u` needs (16, 16, 16)"
)]
#[case("run heat --set n=8 --in u=cut.npy", 1, "cut.npy: the file is cut off")]
#[case("run heat --in u=heat.zex", 1, "heat.zex: ")]
#[case("run heat --in v=u.npy", 1, "the program has no variable `v`")]
#[case("run heat --set m=3", 1, "the program has no constant `m`")]
#[case("run heat --out u=nowhere/u.npy", 1, "cannot write nowhere/u.npy")]
#[case("run heat --on model --max-cycles 100", 1, "still running after 100 cycles")]
#[case("run heat --on serial:nowhere", 1, "nowhere: cannot open the line")]
#[case("run cut.zex", 1, "cut.zex: this .zex file is cut off")]
#[case("run absent.tao", 1, "cannot read absent.tao")]
#[case("run heat.zex --out u=heat.zex", 2, "heat.zex is the input")]
#[case("run heat --set n=8 --in u=u.npy --stats u.npy", 2, "u.npy would not be what its name says")]
#[case("run heat --set n=8 --in u=u.npy --in U=u.npy", 2, "the inputs give `U` twice")]
#[case("run heat --set n=8 --set N=4", 2, "the constant `n` is set twice")]
#[case("run heat.zex --program-words 99", 2, "heat.zex is compiled already")]
#[case("run heat --on serial:a,b", 2, "a program runs on one board, not 2")]
#[case("debug heat --on serial:a,b", 2, "a program runs on one board, not 2")]
#[case("sweep heat --over n=4,8 --set n=2", 2, "the constant `n` is set twice")]
#[case("sweep heat --over n=4,8 --in v=u.npy", 1, "the program has no variable `v`")]
#[case("sweep heat --over n=4,8 --plot p.png", 2, "end the name in .svg")]
#[case("sweep heat --over n=4,8 --table t.xlsx", 2, "end the name in .csv")]
#[case("build heat -o other.tao", 2, "end the name in .zex or .iar")]
#[case("emit fma --mesh 2x2x2 -o out", 2, "--mesh sizes nothing in `fma`")]
#[case("emit cluster --node-words 64 -o out", 2, "nothing in `cluster` without --mesh")]
#[case("emit station --node-words 15 -o out", 2, "node memory must have 16 to")]
#[case("emit zcpu --data-words 48 -o out", 2, "a power of two")]
#[case("emit cluster --mesh 16x16x8 -o out", 2, "at most 4096 can be emitted")]
#[case("emit fma --prefix 2x -o out", 2, "`2x` cannot begin the name of a module")]
#[case("emit fma --prefix ../x -o out", 2, "cannot begin the name of a module")]
#[case("bench tao --plot p.svg", 2, "--plot is for the benchmark msm")]
#[case("serve --pty a --five-wires", 2, "the profile `mesh` has no header for a cable")]
#[case("serve --pty a --profile mesh --profile link", 2, "give one --profile for each")]
#[case("tnt relay --journal j", 2, "a sub-server keeps no journal")]
#[case("run heat --mesh 1000x1000x1000", 2, "a mesh has at most 65536 nodes")]
#[case("run heat --on model --vcd waves.vcd", 2, "--vcd needs --on verilator")]
#[case("net traffic --vcd waves.vcd.GZ", 2, "end the name in .vcd or .fst")]
#[case("synth --board ulx3s -o out", 2, "there is no board `ulx3s`, only ulx3s-85f")]
#[case("synth --board icebreaker --mesh 2x2x2 -o out", 2, "has no APE core")]
#[case("synth --board colorlight-i9 --mesh 4x4x4 -o out", 1, "block RAMs")]
#[case("flash .", 1, "holds no report.json")]
fn a_bad_file_or_option_is_named(#[case] line: &str, #[case] status: i32, #[case] saying: &str) {
    let user = User::new();
    user.troop("run heat --on model --set n=8 --set steps=0 --out u=u.npy").ok();
    user.troop("build heat -o heat.zex").ok();
    user.save("cut.npy", &user.open("u.npy")[..300]);
    user.save("cut.zex", &user.open("heat.zex")[..300]);
    user.troop(line).assert_fails(status, saying);
    assert_eq!(user.files(), 4);
}

#[test]
fn a_run_that_is_stopped_in_any_word_of_a_loop_names_the_loop() {
    let user = User::with("real x\nwrite\nwhile (all(x == 0))\nendwhile");
    for cycles in (40..80).step_by(2) {
        user.troop(&format!("run p.tao --on model --max-cycles {cycles}"))
            .assert_fails(1, "p.tao:3:");
    }
}

#[test]
fn a_pin_without_a_constraint_stops_synthesis() {
    let (user, pins) = (User::new(), include_str!("../../../../constraints/icebreaker.pcf"));
    user.save("mine.pcf", pins.replace("uart_tx", "uart_out").replace('\n', "\r"));
    let outcome =
        user.troop("synth --board icebreaker --profile bridge --constraints mine.pcf -o out");
    outcome.assert_fails(1, "the constraints give no pin to uart_tx");
}
