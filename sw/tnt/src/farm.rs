//! Where a job's clients run, and how its server behaves. Every front end takes these options.

use std::{
    env,
    ffi::OsString,
    net::{IpAddr, SocketAddr},
    path::PathBuf,
    time::Duration,
};

use clap::{Parser, ValueEnum, value_parser};

use crate::{Error, Result};

/// The most clients that one server starts.
pub(crate) const MAX_WORKERS: u32 = 4096;

/// Options of the taskbag
#[derive(Clone, Debug, Default, PartialEq, Parser)]
#[command(name = "TNT", about = None, no_binary_name = true, args_override_self = true, next_help_heading = "Workers")]
#[non_exhaustive]
pub struct Farm {
    /// The clients to start; with 0, it prints the ticket and waits for others [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(MAX_WORKERS)))]
    pub workers: Option<u32>,
    /// Starts the clients over ssh; a line is a host, and perhaps its number of clients
    #[arg(long, value_name = "FILE", conflicts_with_all = ["workers", "launcher"])]
    pub hosts: Option<PathBuf>,
    /// Shows the load of those hosts, and asks which to use
    #[arg(long, requires = "hosts", conflicts_with_all = ["workers", "launcher"])]
    pub choose: bool,
    /// Starts the clients with a cluster's launcher
    #[arg(long, ignore_case = true)]
    pub launcher: Option<Launcher>,
    /// The program that is the client, if not the usual one
    #[arg(long, value_name = "PROGRAM")]
    pub client: Option<OsString>,
    /// Lets other hosts connect, as with 0.0.0.0 [default: loopback, and any free port]
    #[arg(long, value_name = "ADDRESS[:PORT]", value_parser = address)]
    pub listen: Option<SocketAddr>,
    /// Keeps results here, so that a restarted job does not redo them
    #[arg(long, value_name = "FILE")]
    pub journal: Option<PathBuf>,
    /// Gives a client's tasks to others once it has been silent for this long [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = silence)]
    pub silence: Option<Duration>,
    /// Takes `status`, `clients`, `quit` and `help` from standard input
    #[arg(long)]
    pub console: bool,
}

/// A program that starts processes on a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Launcher {
    /// Open MPI's
    Mpirun,
    /// Slurm's
    Srun,
}

fn address(text: &str) -> Result<SocketAddr> {
    let address = text.parse().or_else(|_| text.parse::<IpAddr>().map(|ip| (ip, 0).into()));
    address.map_err(|_| {
        Error::Input("it is an IP address of this host, as in 0.0.0.0 or 10.0.0.1:7000".into())
    })
}

fn silence(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().filter(|seconds| (0.05..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or(Error::Input("it is from 0.05 to 86400".into()))
}

impl Farm {
    /// The options in the variable `TNT_OPTIONS`, and then `words`: for front ends with no command line.
    pub fn from_words(words: impl IntoIterator<Item = OsString>) -> Result<Self> {
        let usual = Self::split(&env::var("TNT_OPTIONS").unwrap_or_default())?;
        Self::try_parse_from(usual.into_iter().chain(words)).map_err(|error| {
            Error::Input(error.to_string().trim_start_matches("error: ").trim_end().into())
        })
    }

    /// The words of a line of options, as a shell would split it.
    pub fn split(line: &str) -> Result<Vec<OsString>> {
        let words = shlex::split(line)
            .ok_or(Error::Input("a quotation mark in TNT's options is never closed".into()))?;
        Ok(words.into_iter().map(Into::into).collect())
    }
}
