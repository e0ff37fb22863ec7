//! Three ways to play a script on the same Verilog.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use troop_bus::Bus;
use troop_hdl::emit::Design;
use troop_sim::{Options, Tool, Wishbone};
use troop_spec::{
    StationConfig,
    map::ape::{STATUS, status::HALTED},
};

use super::workload::Step;

pub enum Player {
    /// Through a `Bus`, polling for the halt as `troop run` does.
    Troop(StationConfig),
    /// This program, of C++ alone.
    Bare(PathBuf),
    /// What Icarus Verilog compiled into this folder.
    Icarus(TempDir),
}

impl Player {
    pub fn icarus(design: &Design) -> Result<Self> {
        let folder = TempDir::new()?;
        let verilog = [&design.verilog, include_str!("player.v")].concat();
        fs::write(folder.path().join("player.v"), verilog)?;
        let mut iverilog = Tool::ICARUS.command()?;
        Tool::ICARUS.run(iverilog.current_dir(&folder).args(["-g2012", "player.v"]))?;
        Ok(Self::Icarus(folder))
    }

    /// Plays `script` on a new station, and gives the words that it read.
    pub fn play(&self, script: &[Step]) -> Result<Vec<u32>> {
        let file = || -> Result<_> {
            let file = tempfile::NamedTempFile::new()?;
            fs::write(&file, script.iter().map(spell).collect::<String>())?;
            Ok(file)
        };
        let printed = match self {
            Self::Troop(config) => {
                return drive(Wishbone::station(config, &Options::default())?, script);
            }
            Self::Bare(program) => {
                Tool::VERILATOR.run(std::process::Command::new(program).arg(file()?.path()))?
            }
            Self::Icarus(folder) => {
                let (file, mut vvp) = (file()?, Tool::VVP.command()?);
                vvp.arg(folder.path().join("a.out"));
                Tool::VVP.run(vvp.arg(format!("+script={}", file.path().display())))?
            }
        };
        let word = |line| u32::from_str_radix(line, 16).with_context(|| format!("it read {line}"));
        printed.lines().map(word).collect()
    }
}

fn spell(step: &Step) -> String {
    match step {
        Step::Write(address, word) => format!("0 {address:x} {word:x}\n"),
        Step::Read(address) => format!("1 {address:x} 0\n"),
        Step::Run(clocks) => format!("2 0 {clocks:x}\n"),
    }
}

fn drive(mut bus: impl Bus, script: &[Step]) -> Result<Vec<u32>> {
    let mut words = Vec::new();
    for &step in script {
        match step {
            Step::Write(address, word) => bus.write(address, &[word])?,
            Step::Read(address) => {
                let mut word = [0];
                bus.read(address, &mut word)?;
                words.extend(word);
            }
            Step::Run(clocks) => {
                let halted =
                    bus.wait(STATUS.address, HALTED.mask(), HALTED.mask(), clocks.into())?;
                ensure!(halted.is_some(), "the core did not halt in {clocks} clocks");
            }
        }
    }
    Ok(words)
}
