//! `troop net status`.

use anyhow::Result;
use clap::value_parser;
use troop_spec::net::{MAX_STAGES, Status, Topology, status_fields};

use crate::{console, routers, values::word};

/// Explains one status word
#[derive(clap::Args)]
pub struct Args {
    /// In decimal, or after 0x, 0b or Verilog's 32'h
    #[arg(value_parser = |text: &str| word(text).map(Status))]
    word: Status,
    /// The stages of the network
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(MAX_STAGES)))]
    stages: u32,
    #[command(flatten)]
    routers: routers::Args,
}

pub fn execute(Args { word, stages, routers }: Args) -> Result<()> {
    let topology = routers.topology(word, stages, false)?;
    let on_board = word.explain_on(stages, Some(Topology::BOARD));
    if routers::fits_board(word, stages) && on_board != word.explain_on(stages, topology) {
        console::note(format_args!(
            "note: this is read as a word of 16 stations; with --cluster-board it is: {on_board}"
        ));
    }
    let verdict = if word.failed() { "FAIL" } else { "success" };
    console::println(format_args!("{word}: {verdict}, {}", word.explain_on(stages, topology)))?;
    let (from, to, port) = (word.source(), word.destination(), status_fields::PORT.get(word.0));
    console::println(format_args!("  from station {from} by its port {port}, to station {to}"))?;

    let path = topology.map(|topology| word.path(topology)).unwrap_or_default();
    let last = word.trouble(stages).map_or(stages, |(place, _)| place);
    (0..=stages).try_for_each(|place| {
        let name = if place == stages { "net-in".into() } else { format!("stage {place}") };
        let outcome = if place <= last { word.outcome(place).name() } else { "not reached" };
        let router = path.get(place as usize).map(|(router, _)| format!(", router {router}"));
        console::println(format_args!("  {name:<9}{outcome}{}", router.unwrap_or_default()))
    })
}
