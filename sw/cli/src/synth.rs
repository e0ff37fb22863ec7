//! `troop synth`.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use troop_boards::{
    Chip, read_pins,
    synth::{Job, Stage, Tools},
};
use troop_hdl::Top;

use crate::{console, design};

/// Builds a board's bitstream, or measures one block, with Yosys and nextpnr
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub struct Args {
    /// One of `troop board list`, or a board's .toml file
    #[arg(long, value_name = "NAME", group = "what")]
    board: Option<String>,
    /// A block of `troop emit`, alone on the ECP5-85F
    #[arg(long, group = "what", value_parser = crate::emit::blocks(), ignore_case = true)]
    #[arg(conflicts_with_all = ["profile", "sizes", "baud", "constraints"])]
    block: Option<Top>,
    /// What to build for the board: mesh, full, cluster, link or bridge [default: the board's first]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    #[command(flatten)]
    sizes: design::Sizes,
    /// The clock; a board takes the nearest that its PLL gives and is no faster [default: the
    /// profile's, a little less with other sizes or tools, or 100 for a block]
    #[arg(long, value_name = "MHZ", value_parser = megahertz)]
    clock: Option<f64>,
    /// nextpnr's seed [default: the profile's, or 1]
    #[arg(long, value_parser = clap::value_parser!(u32).range(..1 << 31))]
    seed: Option<u32>,
    /// 3000000, 1000000 or 115200 [default: the board's]
    #[arg(long)]
    baud: Option<u32>,
    /// An .lpf, .pcf or .cst file to use instead of the board's
    #[arg(long, value_name = "FILE")]
    constraints: Option<PathBuf>,
    /// The folder for the bitstream, report.json and the tools' logs
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

fn megahertz(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|mhz| (1.0..=300.0).contains(mhz)).ok_or("give 1 to 300 MHz")
}

pub fn execute(args: Args) -> Result<()> {
    let (mut tools, mut progress) = (Tools::new(troop_sim::cache_folder()?), progress()?);
    let Args { clock, seed, baud, .. } = args;
    let job = if let Some(block) = args.block {
        let design = block.emit(&block.config())?;
        Job::block(design, Chip::largest(), clock.unwrap_or(100.0), seed.unwrap_or(1))
    } else {
        let constraints = args.constraints.as_deref().map(read_pins).transpose()?;
        let mut choices = args.sizes.choices(args.profile);
        (choices.clock_mhz, choices.baud, choices.constraints, choices.seed) =
            (clock, baud, constraints, seed);
        let plan = design::plan(&args.board.unwrap_or_default(), &choices)?;
        let cautious = plan.cautious(&mut tools, &mut progress)?;
        if cautious.is_some() {
            let (slower, faster) = (plan.profile.cautious_mhz, plan.profile.clock_mhz);
            console::note(format_args!(
                "taking {slower} MHz: {faster} is known to be met only by the profile as it stands, \
                 with the pinned tools; --clock chooses"
            ));
        }
        cautious.unwrap_or(plan).job()
    };

    let report = job.run(&args.output, &mut tools, &mut progress)?;
    console::println(&report)?;
    ensure!(report.timing_met, "timing is not met: try a lower --clock, or another --seed");
    let written = args.output.join(report.bitstream.unwrap_or_default());
    console::println(format_args!("Wrote {}", written.display()))
}

/// A spinner on a terminal, and elsewhere a line for each stage.
fn progress() -> Result<impl FnMut(Stage, &str)> {
    let style = ProgressStyle::with_template("{spinner} {elapsed_precise} {prefix} {wide_msg}")?;
    let spinner = ProgressBar::new_spinner().with_style(style);
    spinner.enable_steady_tick(Duration::from_millis(200));
    let (start, mut last) = (Instant::now(), None);
    Ok(move |stage, detail: &str| {
        spinner.set_prefix(format!("{stage:?}"));
        spinner.set_message(detail.to_owned());
        if (last.replace(stage) != Some(stage) || stage == Stage::Tools) && spinner.is_hidden() {
            let line = format!("{:5} s  {stage:?} {detail}", start.elapsed().as_secs());
            console::note(line.trim_end());
        }
    })
}
