//! A station on a board, over a serial line. [`troop_spec::line`] describes the protocol.
//!
//! A transfer is cut into numbered, sealed frames, which are sent without waiting for each other. A
//! frame is *confirmed* when its reply has come with the right CRC. If one is not, the bridge is
//! *asked* which frames it has carried out, and the transfer goes on from there:
//!
//! - What it has not carried out is sent again.
//! - Writes that it has carried out are not.
//! - Reads whose reply was lost are made again. That is sound because no write is sent until the
//!   reads before it are confirmed.

mod cut;
mod frame;
mod link;
mod overrun;
mod station;
mod tty;

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

pub use self::station::BoardStation;
use self::{link::Link, tty::Tty};
use crate::{Burst, Bus, Error, Result, identify};

/// A wait reads ever more rarely, up to once in this long.
const LONGEST_PAUSE: Duration = Duration::from_millis(5);

/// A [`Bus`] over a board's serial line.
///
/// Lost, changed and added bytes are repaired. What cannot be is an error within seconds: a line
/// that is dead or hopelessly noisy, a board that has been reset, or noise in the reply to a read of
/// `no_data` or at a [fixed](crate::Step::Fixed) address, which may have emptied a FIFO. Such a reply
/// never overruns the adapter, however the host stalls.
pub struct Serial {
    link: Link,
    name: String,
    clock_hz: u32,
}

impl Serial {
    /// Takes the line for this process alone, finds its rate, and refuses a board that was built
    /// from another register map.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let link = Tty::open(path).and_then(Link::claim).map_err(|cause| blame(&name, cause))?;
        let mut serial = Self { link, name, clock_hz: 0 };
        serial.clock_hz = match identify(&mut serial) {
            Err(Error::Stranger(why)) => Err(Error::Stranger(format!("{}: {why}", serial.name))),
            outcome => outcome,
        }?
        .clock_hz;
        Ok(serial)
    }

    /// The rate of the line.
    pub fn baud(&self) -> u32 {
        self.link.baud
    }

    /// How often it has had to wait for the board before it could go on.
    pub fn round_trips(&self) -> u64 {
        self.link.round_trips
    }

    /// How often something has had to be sent again. A sound line needs none of that.
    pub fn repairs(&self) -> u64 {
        self.link.repairs
    }
}

/// Why a line cannot be used.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("cannot open the line: {0}")]
    Closed(String),
    #[error("another program is using the line")]
    Busy,
    #[error("the line has gone, as if unplugged ({0})")]
    Gone(std::io::Error),
    #[error(
        "nothing answers: is this the board's port, is the cable sound, and has `troop flash` run?"
    )]
    Nobody,
    #[error("what answers is not a Troop bridge, or the line is too noisy to tell")]
    Babble,
    #[error("the board has stopped answering: is it unplugged, or without power?")]
    Silent,
    #[error("the line is too noisy: nothing has come through intact for {0} s")]
    Noisy(u64),
    #[error("the board has been reset, or another program has used it")]
    Reset,
    #[error("the line damaged words read from {0:#010x}, which may not be read twice")]
    Unrepeatable(u32),
}

fn blame(name: &str, cause: Failure) -> Error {
    Error::Link(format!("{name}: {cause}"))
}

impl Bus for Serial {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> Result<()> {
        self.transfer_watched(bursts, &mut |_| {})
    }

    /// In one piece, since the line would stand idle for a round trip between two.
    fn transfer_watched(
        &mut self,
        bursts: &mut [Burst<'_>],
        progress: &mut dyn FnMut(usize),
    ) -> Result<()> {
        self.link.transfer(bursts, progress).map_err(|cause| blame(&self.name, cause))
    }

    fn wait(&mut self, address: u32, mask: u32, value: u32, clocks: u64) -> Result<Option<u32>> {
        poll(self, self.clock_hz, address, mask, value, clocks)
    }
}

fn poll(
    bus: &mut impl Bus,
    clock_hz: u32,
    address: u32,
    mask: u32,
    value: u32,
    clocks: u64,
) -> Result<Option<u32>> {
    let (start, seconds) = (Instant::now(), clocks as f64 / f64::from(clock_hz.max(1)));
    loop {
        let (waited, mut word) = (start.elapsed(), [0]);
        bus.read(address, &mut word)?;
        if word[0] & mask == value {
            return Ok(Some(word[0]));
        }
        if waited.as_secs_f64() >= seconds {
            return Ok(None);
        }
        thread::sleep((waited / 8).min(LONGEST_PAUSE));
    }
}
