//! Served boards whose SDRAM is sound, and is not.

use crate::user::User;

const BOARD: &str = "--board colorlight-i9 --mesh 1x1x1";
/// It needs 2,033 words a node, and the cache has 1,536.
const LARGE: &str = "run heat --set n=10 --set steps=1";
/// Its fastest code would not fit on the chip.
const SMALL: &str = "run heat --set n=8 --set steps=3";

fn gives_the_models_result(user: &User, run: &str) {
    let expected = user.troop(&format!("{run} --on model --mesh 1x1x1")).ok();
    assert_eq!(user.troop(&format!("{run} --on serial:board")).ok(), expected);
}

#[test]
fn the_probe_reports_the_phase_and_a_program_outgrows_the_chip() {
    let user = User::new();
    let _board = user.serve(BOARD);
    let probed = user.troop("probe --on serial:board --whole").ok();
    for said in ["131072", "8 MB, on 32 data lines", "225°, in an eye of 195°", "self-test passed"]
    {
        assert!(probed.contains(said), "{probed}");
    }
    gives_the_models_result(&user, LARGE);
}

#[test]
fn a_stuck_line_is_named_and_what_fits_on_the_chip_still_runs() {
    let user = User::new();
    let _board = user.serve(&format!("{BOARD} --sdram-fault high:DQ20"));
    user.troop("probe --on serial:board").assert_fails(1, "DQ20 is stuck high");
    gives_the_models_result(&user, SMALL);
    user.troop(&format!("{LARGE} --on serial:board")).assert_fails(1, "the station has 1536");
}

#[test]
fn a_fault_that_the_board_cannot_have_is_wrong_usage() {
    let user = User::new();
    let serve = |more| user.troop(&format!("serve {BOARD} --pty board {more}"));
    serve("--sdram-fault low:A12").assert_fails(2, "this SDRAM cannot have the fault");
    serve("--sdram-fault absent --no-sdram").assert_fails(2, "needs a design with SDRAM");
    serve("--sdram-fault low").assert_fails(2, "a fault of the SDRAM is `absent`");
}
