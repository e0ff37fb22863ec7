//! The [`Bus`] through which software reaches a Troop station, be it a model, a simulation or a board.

mod batch;
pub mod framing;
mod identify;
pub mod launcher;
pub mod local;
pub mod serial;

pub use batch::Batch;
pub use identify::{await_sdram, config_of, identify};
use troop_spec::map::Register;

/// Why a station could not be reached or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The link or the simulator failed; the text names the cause.
    #[error("{0}")]
    Link(String),
    /// What answered is not a station that this software can drive.
    #[error("{0}")]
    Stranger(String),
    /// A model was made to do something whose result the hardware does not define.
    #[error("{0}")]
    Undefined(String),
    /// `troop launch` has ended the job, and has told the user why.
    #[error("{0}")]
    Ended(String),
}

/// The result of using a [`Bus`].
pub type Result<T> = std::result::Result<T, Error>;

/// How the address moves from one word of a burst to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Step {
    /// On to the next word, as through a memory.
    Next,
    /// Not at all, as at a FIFO.
    Fixed,
}

impl Step {
    /// The address of word `index` of a burst that begins at `address`.
    pub const fn address(self, address: u32, index: usize) -> u32 {
        match self {
            Self::Next => address.wrapping_add((index as u32).wrapping_mul(4)),
            Self::Fixed => address,
        }
    }
}

/// Any number of words to move, from a byte address that is a multiple of four.
#[derive(Debug)]
pub enum Burst<'a> {
    /// Fills the slice.
    Read(u32, Step, &'a mut [u32]),
    /// Writes the slice.
    Write(u32, Step, &'a [u32]),
}

impl Burst<'_> {
    /// The words that it fills: none, if it writes.
    pub fn words_read(&mut self) -> &mut [u32] {
        if let Self::Read(.., words) = self { words } else { &mut [] }
    }

    /// How many words it moves.
    pub fn words(&self) -> usize {
        match self {
            Self::Read(_, _, words) => words.len(),
            Self::Write(_, _, words) => words.len(),
        }
    }
}

/// A watched transfer is cut into at most so many parts, of at least so many words.
const MOST_PARTS: usize = 100;
const PART_WORDS: usize = 1 << 13;

/// Carries out bursts through `access`, which is given an address, with the word if it is to be
/// written, and gives the word if it is to be read.
pub fn word_by_word(
    bursts: &mut [Burst<'_>],
    mut access: impl FnMut(u32, Option<u32>) -> Result<u32>,
) -> Result<()> {
    bursts.iter_mut().try_for_each(|burst| match burst {
        Burst::Read(address, step, words) => {
            (words.iter_mut().enumerate()).try_for_each(|(at, word)| {
                access(step.address(*address, at), None).map(|it| *word = it)
            })
        }
        Burst::Write(address, step, words) => (words.iter().enumerate())
            .try_for_each(|(at, &word)| access(step.address(*address, at), Some(word)).map(drop)),
    })
}

fn no_checkpoints() -> Error {
    Error::Stranger("only the model keeps checkpoints".into())
}

/// One station's registers.
///
/// A call may cost a round trip of many milliseconds however little it moves, so put into one
/// [`transfer`](Bus::transfer) all that does not depend on an answer. A simulated station's clock
/// runs only inside these calls.
pub trait Bus: Send {
    /// Carries out the bursts in order, each word exactly once.
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> Result<()>;

    /// The same for a long transfer: `progress` is told now and then how many of the bursts are done.
    fn transfer_watched(
        &mut self,
        bursts: &mut [Burst<'_>],
        progress: &mut dyn FnMut(usize),
    ) -> Result<()> {
        let part = PART_WORDS.max(bursts.iter().map(Burst::words).sum::<usize>() / MOST_PARTS);
        let (mut start, mut words) = (0, 0);
        for end in 1..=bursts.len() {
            words += bursts[end - 1].words();
            if words >= part || end == bursts.len() {
                self.transfer(&mut bursts[start..end])?;
                progress(end);
                (start, words) = (end, 0);
            }
        }
        Ok(())
    }

    /// Reads `address` until its bits under `mask` equal `value`, and gives that word; or `None`
    /// once about `clocks` of the station's clocks have passed. It reads at least once.
    fn wait(&mut self, address: u32, mask: u32, value: u32, clocks: u64) -> Result<Option<u32>>;

    /// All that the halted core holds but its program, for a checkpoint. Only the model can give it.
    fn save(&mut self) -> Result<Vec<u8>> {
        Err(no_checkpoints())
    }

    /// Takes back what [`save`](Bus::save) gave.
    fn restore(&mut self, _state: &[u8]) -> Result<()> {
        Err(no_checkpoints())
    }

    /// Reads consecutive words.
    fn read(&mut self, address: u32, words: &mut [u32]) -> Result<()> {
        self.transfer(&mut [Burst::Read(address, Step::Next, words)])
    }

    /// Writes consecutive words.
    fn write(&mut self, address: u32, words: &[u32]) -> Result<()> {
        self.transfer(&mut [Burst::Write(address, Step::Next, words)])
    }

    /// Reads one register.
    fn get(&mut self, register: Register) -> Result<u32> {
        let mut word = [0];
        self.read(register.address, &mut word)?;
        Ok(word[0])
    }

    /// Writes one register.
    fn set(&mut self, register: Register, value: u32) -> Result<()> {
        self.write(register.address, &[value])
    }
}

impl<B: Bus + ?Sized> Bus for Box<B> {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> Result<()> {
        (**self).transfer(bursts)
    }

    fn transfer_watched(
        &mut self,
        bursts: &mut [Burst<'_>],
        progress: &mut dyn FnMut(usize),
    ) -> Result<()> {
        (**self).transfer_watched(bursts, progress)
    }

    fn wait(&mut self, address: u32, mask: u32, value: u32, clocks: u64) -> Result<Option<u32>> {
        (**self).wait(address, mask, value, clocks)
    }

    fn save(&mut self) -> Result<Vec<u8>> {
        (**self).save()
    }

    fn restore(&mut self, state: &[u8]) -> Result<()> {
        (**self).restore(state)
    }
}
