//! Whether a load has worked. For an iCE40 or a Gowin, openFPGALoader exits with 0 either way, and only its
//! words tell.

use std::process::ExitStatus;

/// A successful run may say "failed" too, of a kind of probe that it has looked for and not needed.
fn tells_of_failure(line: &str) -> bool {
    let openings = ["Error:", "Verification failed", "Failed to read flash", "flash overflow"];
    line.ends_with("FAIL")
        || line.ends_with("Fail")
        || openings.iter().any(|it| line.starts_with(it))
}

/// What has gone wrong, if anything has, to follow the loader's name.
pub(super) fn failure(status: ExitStatus, said: &str, board: &str) -> Option<String> {
    let complaint = said.lines().map(str::trim).find(|line| tells_of_failure(line));
    if status.success() && complaint.is_none() {
        return None;
    }
    let says = |texts: &[&str]| texts.iter().any(|text| said.contains(text));
    Some(if says(&["block protection is set"]) {
        format!(
            "found the {board}'s flash memory write-protected, and has left it as it was; add \
             --unprotect-flash to replace what it holds"
        )
    } else if says(&["cannot find board"]) {
        format!("does not know the {board}: install a newer one, or see its --list-boards")
    } else if says(&["mismatch between target's idcode"]) {
        format!("found another FPGA than the {board}'s: see `troop board list`")
    } else if says(&["JTAG init failed", "Failed to claim cable", "unable to open ftdi device"]) {
        format!(
            "failed ({status}): is the {board} plugged in, and may you use its USB device? \
             `troop doctor` tells"
        )
    } else {
        let sign = complaint.map_or(status.to_string(), |line| format!("it said `{line}`"));
        format!("failed ({sign}), so the {board} may not hold the design")
    })
}
