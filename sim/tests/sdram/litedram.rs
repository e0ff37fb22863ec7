//! The chip's model, and the controller, against LiteDRAM's checker of timings.

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use troop_sim::SdramInputs;
use troop_spec::sdram::{self, ALL_BANKS, Chip};

use crate::{
    chip::{AMPLE, CASES, awake, given, spaced, with_gap},
    rig::Rig,
    traffic::random,
};

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The clocks at which LiteDRAM finds fault with a stream.
fn objections(stream: &[SdramInputs]) -> BTreeSet<usize> {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("litedram");
    let python = || Command::new(home.join("bin/python"));
    output(Command::new("python3").args(["-m", "venv"]).arg(&home));
    output(python().args([
        "-m",
        "pip",
        "install",
        "litedram==2024.12",
        "litex==2024.12",
        "migen==0.10.0",
    ]));
    let line = |it: &SdramInputs| format!("{} {} {}\n", it.command.code(), it.bank, it.address);
    fs::write(home.join("stream"), stream.iter().map(line).collect::<String>()).unwrap();
    let said = output(python().args(["-c", include_str!("checker.py")]).arg(home.join("stream")));
    said.lines().map(|clock| clock.parse().unwrap()).collect()
}

#[test]
#[ignore = "fetches LiteDRAM from PyPI"]
fn litedram_objects_at_the_same_clocks_as_the_model_and_never_to_the_controller() {
    let close = spaced([(given(sdram::Command::Precharge, 0, ALL_BANKS), AMPLE)]);
    let (mut stream, mut expected) = (vec![SdramInputs::NOP; AMPLE], BTreeSet::new());
    for &(commands, _, least) in CASES {
        for gap in (least - 1).max(1)..=least {
            let (mut chip, case) = (awake(), with_gap(commands, gap));
            let broken = case.iter().position(|&inputs| {
                chip.edge(inputs);
                chip.violation().is_some()
            });
            expected.extend(broken.map(|clock| stream.len() + clock));
            stream.extend(case.iter().chain(&close));
        }
    }
    assert_eq!(expected.len(), 9);

    let mut rig = Rig::started(Chip::IS42S16160);
    rig.log = Some(Vec::new());
    rig.play(random(Chip::IS42S16160, 5, 100));
    let code = |command: u64| sdram::Command::from_code(command as u32).unwrap();
    let played = rig.log.unwrap().into_iter();
    let played =
        Vec::from_iter(played.map(|[it, bank, at]| given(code(it), bank as u32, at as u32)));
    assert!(played.iter().any(|it| it.command == sdram::Command::Refresh));
    assert_eq!(objections(&[stream, played].concat()), expected);
}
