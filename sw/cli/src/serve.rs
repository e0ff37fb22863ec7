//! `troop serve`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{ArgMatches, Command, FromArgMatches};
use troop_backend::serve::{Bench, serve};
use troop_boards::Plan;
use troop_sim::{SdramFault, WireFault, Wiring};

use crate::{
    console::{self, Usage},
    design, request, signals, targets, wiring,
};

/// Simulates boards down to their pins, each behind a pseudo-terminal, until it is interrupted
///
/// With several --pty, the boards are cabled together. Give one --board for all or one for each; a
/// --profile belongs to the --board before it.
#[derive(clap::Args)]
struct Plain {
    /// One of `troop board list`, or a board's .toml file
    #[arg(long, value_name = "NAME", default_value = "ulx3s-85f")]
    board: Vec<String>,
    /// mesh, full, cluster, link or bridge [default: the board's first]
    #[arg(long, value_name = "NAME")]
    profile: Vec<String>,
    #[command(flatten)]
    sizes: design::Sizes,
    /// Becomes a symbolic link to the terminal once the board is ready
    #[arg(long, value_name = "LINK", required = true)]
    pty: Vec<PathBuf>,
    #[command(flatten)]
    wiring: wiring::Args,
    /// cut:PIN or swap:PIN,PIN, at the last board's end of the cable; may be repeated
    #[arg(long = "fault", value_name = "F")]
    faults: Vec<WireFault>,
    /// absent, low:LINE, high:LINE, swap:LINE,LINE, short:LINE,LINE or cell:ADDRESS,BIT, in the last
    /// board's SDRAM, with lines such as DQ3, A10 and BA1; may be repeated
    #[arg(long = "sdram-fault", value_name = "F")]
    sdram_faults: Vec<SdramFault>,
    /// Records one waveform of all the boards: FST if the name ends in .fst, else VCD
    #[arg(long, value_name = "FILE")]
    vcd: Option<PathBuf>,
}

/// The options, and for each --profile the number of its --board. Clap's derivation keeps no order.
pub struct Args(Plain, Vec<usize>);

impl clap::Args for Args {
    fn augment_args(command: Command) -> Command {
        Plain::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Plain::augment_args_for_update(command)
    }
}

impl FromArgMatches for Args {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let places = |name| matches.indices_of(name).into_iter().flatten();
        let owner =
            |place| places("board").filter(|&board| board < place).count().saturating_sub(1);
        Ok(Self(Plain::from_arg_matches(matches)?, places("profile").map(owner).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

fn plans(Args(args, owners): &Args) -> Result<Vec<Plan>> {
    let (boards, links) = (args.board.len(), args.pty.len());
    ensure!(
        boards == 1 || boards == links,
        Usage(format!("{boards} --board need as many --pty, not {links}"))
    );
    ensure!(
        args.profile.len() == links || owners.windows(2).all(|pair| pair[0] != pair[1]),
        Usage("give one --profile for each --board, or one for each --pty".into())
    );
    let has_cable = links > 1
        || args.wiring.rise.is_some()
        || args.wiring.five_wires
        || !args.faults.is_empty();
    let plan = |link: usize| {
        let board = link.min(boards - 1);
        let own = owners.iter().rposition(|&owner| owner == board);
        let profile = if args.profile.len() == links { Some(link) } else { own };
        let plan = design::plan(
            &args.board[board],
            &args.sizes.choices(profile.map(|at| args.profile[at].clone())),
        )?;
        if has_cable && !plan.config.cable {
            let name = plan.profile.name;
            return Err(Usage(format!(
                "the profile `{name}` has no header for a cable; `link`, `cluster` and `full` have"
            ))
            .into());
        }
        for fault in args.sdram_faults.iter().filter(|_| link + 1 == links) {
            let missing = || Usage("--sdram-fault needs a design with SDRAM".into());
            let chip = plan.config.station.sdram.ok_or_else(missing)?.chip;
            fault.check(chip).map_err(|why| Usage(why.to_string()))?;
        }
        Ok(plan)
    };
    (0..links).map(plan).collect()
}

pub fn execute(args: Args) -> Result<()> {
    let (plans, Args(args, _)) = (plans(&args)?, args);
    args.vcd.iter().try_for_each(|path| request::check_waveform(path))?;
    targets::check(&args.vcd, None)?;
    let mut wiring = Wiring::default();
    wiring.rise_ns = args.wiring.rise.unwrap_or(wiring.rise_ns);
    (wiring.five_wires, wiring.faults) = (args.wiring.five_wires, args.faults);
    let bench = Bench { wiring, sdram_faults: args.sdram_faults, vcd: args.vcd };
    Ok(serve(&plans, &args.pty, &bench, |line| console::note(line), signals::stop)?)
}
