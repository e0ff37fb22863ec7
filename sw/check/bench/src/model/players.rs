//! What is timed: a kernel on the model, and a peer in a process of its own. Both work in *turns*.

use std::{
    io::{BufRead, BufReader, Write},
    num::NonZero,
    process::{Child, ChildStdout, Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use troop_backend::{Settings, Translation};
use troop_job::{Backend, Job, Request, Run, Source};
use troop_runtime::Stop;

/// One that has been loaded and translated, and is paused before a turn.
pub struct Player(pub Run);

impl Player {
    pub fn new(source: &Source, threads: usize) -> Result<Self> {
        let mut request = Request::default();
        let settings = request.model.insert(Settings::from_env()?);
        (settings.threads, settings.translation) = (NonZero::new(threads), Translation::AtOnce);
        let mut player = Self(Job::new(source, &Backend::Model, request)?.load(0)?);
        player.seconds(1).map(|_| player)
    }

    pub fn seconds(&mut self, turns: u32) -> Result<f64> {
        let start = Instant::now();
        for _ in 0..turns {
            let stop = self.0.machine.resume(u64::MAX)?;
            ensure!(stop == Stop::Pause, "a kernel has stopped with {stop:?}");
        }
        Ok(start.elapsed().as_secs_f64())
    }
}

pub struct Peer {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Peer {
    /// It is ready when this returns.
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut peer =
            Self { answers: BufReader::new(process.stdout.take().expect("it is piped")), process };
        peer.seconds(1, 1).map(|_| peer)
    }

    pub fn seconds(&mut self, threads: usize, turns: u32) -> Result<f64> {
        let (mut answer, questions) =
            (String::new(), self.process.stdin.as_mut().expect("it is piped"));
        let _ = writeln!(questions, "{threads} {turns}")
            .and_then(|()| self.answers.read_line(&mut answer));
        answer.trim().parse().ok().context("a peer has failed")
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
