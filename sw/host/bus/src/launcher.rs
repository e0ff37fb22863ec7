//! A process's line to the `troop launch` that started it, which is also its station's [`Bus`].

use std::{env, io};

use serde::{Deserialize, Serialize};

use crate::{Batch, Burst, Bus, Error, Result, local::Channel};

/// The variable that holds the name of the launcher's socket.
pub const VARIABLE: &str = "TROOP_LAUNCHER";
/// The variable that holds the number of the process.
pub const PROCESS: &str = "TROOP_IPROC";
/// The version of the messages. [`Request::Hello`] and [`Reply::Failed`] are the same in all.
pub const VERSION: u32 = 2;

/// What a process says. All but [`Request::Call`] are answered.
#[derive(Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the fields are the arguments of the calls that they stand for")]
pub enum Request<'a> {
    /// The first message.
    Hello { version: u32, process: u32 },
    /// [`Bus::transfer`].
    Transfer(Batch<'a>),
    /// [`Bus::wait`].
    Wait { address: u32, mask: u32, value: u32, clocks: u64 },
    /// It begins the collective call with this code, as must every other process.
    Call(u16),
    /// What are its network's stages and dummy cycles? No words if the job has no stations.
    Network,
    /// Which processes have exited?
    Exited,
    /// Which have not begun the call that this one is in?
    Late,
    /// How many are there?
    Size,
    /// It has left its group in good order, so nobody waits for it.
    Left,
    /// The job cannot go on, for this reason.
    Fault(String),
}

/// What the launcher answers.
#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// The request has failed, for this reason.
    Failed(String),
    /// The words read, or those asked for.
    Words(Vec<u32>),
    /// The job is over, for this reason.
    Ended(String),
}

/// The process's end.
pub struct Launcher(Channel);

fn gone(cause: io::Error) -> Error {
    Error::Link(format!("`troop launch` has gone ({cause})"))
}

impl Launcher {
    /// Connects as `process`, if a launcher has started this one.
    pub fn find(process: u32) -> Result<Option<Self>> {
        let Ok(name) = env::var(VARIABLE) else { return Ok(None) };
        let mut launcher = Self(Channel::connect(&name).map_err(gone)?);
        launcher.ask(&Request::Hello { version: VERSION, process })?;
        Ok(Some(launcher))
    }

    /// Sends a request, and gives the words of its reply.
    pub fn ask(&mut self, request: &Request) -> Result<Vec<u32>> {
        match self.0.send(request).and_then(|()| self.0.receive()).map_err(gone)? {
            Reply::Words(words) => Ok(words),
            Reply::Failed(why) => Err(Error::Link(why)),
            Reply::Ended(why) => Err(Error::Ended(why)),
        }
    }

    /// Has [`Request::Call`] go before the next request.
    pub fn announce(&mut self, call: u16) -> Result<()> {
        self.0.queue(&Request::Call(call)).map_err(gone)
    }
}

impl Bus for Launcher {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> Result<()> {
        let found = self.ask(&Request::Transfer(Batch::of(bursts)))?;
        let words = bursts.iter_mut().flat_map(Burst::words_read);
        words.zip(found).for_each(|(word, found)| *word = found);
        Ok(())
    }

    fn wait(&mut self, address: u32, mask: u32, value: u32, clocks: u64) -> Result<Option<u32>> {
        Ok(self.ask(&Request::Wait { address, mask, value, clocks })?.pop())
    }
}
