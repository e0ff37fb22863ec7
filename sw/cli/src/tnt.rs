//! `troop tnt`.

use std::{env, ffi::OsString, path::PathBuf};

use anyhow::{Result, bail, ensure};
use troop_job::{Backend, Usage, sweep::Study};
use troop_tnt::{Client, Farm, nearest};

/// Joins a taskbag, whose ticket is in TNT_TICKET
#[derive(clap::Subcommand)]
pub enum Command {
    /// Does the tasks of a sweep, a regression or a search for neighbours
    Work {
        /// The serial line of the board to run a sweep's programs on
        #[arg(long, value_name = "PATH")]
        board: Option<PathBuf>,
    },
    /// Is a sub-server, which takes bags for clients of its own
    Relay {
        /// What those run [default: troop tnt work]
        #[arg(last = true)]
        command: Vec<OsString>,
        #[command(flatten)]
        farm: Farm,
    },
}

/// The command of a client.
pub fn worker() -> Result<Vec<OsString>> {
    Ok(vec![env::current_exe()?.into(), "tnt".into(), "work".into()])
}

pub fn execute(command: Command) -> Result<()> {
    let keeps = matches!(&command, Command::Relay { farm, .. } if farm.journal.is_some());
    ensure!(!keeps, Usage("a sub-server keeps no journal; give --journal to the root".into()));
    let client = Client::from_env()?;
    match command {
        Command::Work { board } => work(client, board.map(|path| Backend::Serial(vec![path]))),
        Command::Relay { command, farm } => Ok(troop_tnt::relay(
            client,
            &farm,
            &if command.is_empty() { worker()? } else { command },
        )?),
    }
}

fn work(mut client: Client, board: Option<Backend>) -> Result<()> {
    ensure!(
        board.is_none() || client.kind() == troop_job::sweep::KIND,
        Usage("--board is for the tasks of a sweep".into())
    );
    Ok(match client.kind() {
        nearest::KIND => {
            let problem = nearest::Problem::from_bytes(client.common())?;
            client.serve(|task| problem.work(task))
        }
        troop_job::sweep::KIND => {
            let study = Study::from_bytes(client.common())?;
            // In a bag, a finished run would wait for the next, and be lost if that is interrupted.
            client.set_bag(1);
            client.serve(|task| study.work(task, board.as_ref()))
        }
        troop_verify::distributed::KIND => client.serve(troop_verify::distributed::work),
        troop_bench::Tnt::SLEEP => client.serve(troop_bench::Tnt::sleep),
        other => bail!("the server's tasks are of the kind {other:?}, which needs its own client"),
    }?)
}
