//! The `troop` command: one file a subcommand, each of which parses, calls and prints.

mod afapi;
mod bench;
mod board;
mod build;
mod completions;
mod console;
mod convert;
mod debug;
mod design;
mod disasm;
mod doctor;
mod emit;
mod flash;
mod launch;
mod link;
mod msm;
mod net;
mod probe;
mod progress;
mod reg;
mod regress;
mod regs;
mod request;
mod routers;
mod run;
mod serve;
mod signals;
mod source;
mod sweep;
mod synth;
mod targets;
mod tnt;
mod values;
mod wave;
mod wiring;
mod zz;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use console::{ClosedPipe, Usage};
use troop_job::source::Failure;

/// An open parallel computer whose hardware is written in Rust.
#[derive(Parser)]
#[command(name = "troop", version)]
enum Command {
    Run(run::Args),
    Build(build::Args),
    Debug(debug::Args),
    Link(link::Args),
    Disasm(disasm::Args),
    Convert(convert::Args),
    Sweep(sweep::Args),
    Zz(zz::Args),
    Emit(emit::Args),
    #[command(subcommand)]
    Reg(reg::Command),
    Regs(regs::Args),
    Regress(regress::Args),
    Doctor(doctor::Args),
    Bench(bench::Args),
    #[command(subcommand)]
    Board(board::Command),
    Synth(synth::Args),
    Flash(flash::Args),
    Probe(probe::Args),
    Serve(serve::Args),
    #[command(subcommand)]
    Net(net::Command),
    Wave(wave::Args),
    Launch(launch::Args),
    #[command(subcommand)]
    Afapi(afapi::Command),
    #[command(subcommand)]
    Msm(msm::Command),
    #[command(subcommand)]
    Tnt(tnt::Command),
    Completions(completions::Args),
}

fn execute(command: Command) -> Result<()> {
    match command {
        Command::Run(args) => run::execute(args),
        Command::Build(args) => build::execute(args),
        Command::Debug(args) => debug::execute(args),
        Command::Link(args) => link::execute(args),
        Command::Disasm(args) => disasm::execute(args),
        Command::Convert(args) => convert::execute(args),
        Command::Sweep(args) => sweep::execute(args),
        Command::Zz(args) => zz::execute(args),
        Command::Emit(args) => emit::execute(args),
        Command::Reg(command) => reg::execute(command),
        Command::Regs(args) => regs::execute(args),
        Command::Regress(args) => regress::execute(args),
        Command::Doctor(args) => doctor::execute(args),
        Command::Bench(args) => bench::execute(args),
        Command::Board(command) => board::execute(command),
        Command::Synth(args) => synth::execute(args),
        Command::Flash(args) => flash::execute(args),
        Command::Probe(args) => probe::execute(args),
        Command::Serve(args) => serve::execute(args),
        Command::Net(command) => net::execute(command),
        Command::Wave(args) => wave::execute(args),
        Command::Launch(args) => launch::execute(args),
        Command::Afapi(command) => afapi::execute(command),
        Command::Msm(command) => msm::execute(command),
        Command::Tnt(command) => tnt::execute(command),
        Command::Completions(args) => completions::execute(args),
    }
}

fn main() -> ExitCode {
    match execute(Command::parse()) {
        Ok(()) if troop_sim::has_lost_a_waveform() => ExitCode::FAILURE,
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<ClosedPipe>() => ExitCode::SUCCESS,
        Err(error) => {
            match error.downcast_ref::<Failure>() {
                Some(failure) => {
                    let _ = console::print(&failure.printed);
                    console::note(failure);
                }
                None => console::note(format_args!("error: {error:#}")),
            }
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}
