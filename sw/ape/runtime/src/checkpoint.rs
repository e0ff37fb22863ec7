//! A run that can be taken up again.
//!
//! The file is `\x7fTCK`, the version of the format as a little-endian word, a [`Header`] in `postcard`'s
//! encoding, the station's state, and the CRC-32 of all that.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use troop_bus::Bus;
use troop_object::Program;
use troop_spec::{isa::Flags, map::ape::*};

use crate::{Counters, Error, Failure, Machine, NodeReport, Result, services::Handler};

const MAGIC: &[u8; 4] = b"\x7fTCK";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    label: String,
    /// A `.zex` file, so that no later compiler has to make the same words.
    program: Vec<u8>,
    /// Cycles and flops: in all, and before the handler began.
    counters: [[u64; 2]; 2],
    idle_cycles: u64,
    seconds: Duration,
    handler: Option<u32>,
    /// The word and the message of the exception that it is running for.
    cause: Option<(u32, String)>,
    /// Each node's flags and corrections before it began.
    earlier: Vec<(u8, u32)>,
}

/// The contents of a checkpoint file.
pub struct Checkpoint<'a> {
    header: Header,
    program: Program,
    station: &'a [u8],
}

impl<'a> Checkpoint<'a> {
    /// Whether a file that starts with `bytes` is one.
    pub fn starts(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    /// Reads a file, and verifies its checksum.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        let wrong = |why: &str| Error::Checkpoint(why.into());
        let damaged = || wrong("the checkpoint is damaged or cut off");
        let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| wrong("this is no checkpoint"))?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let version = u32::from_le_bytes(*version);
        if version != VERSION {
            return Err(wrong(&format!(
                "the checkpoint has version {version}, and this troop reads only {VERSION}"
            )));
        }
        let (body, sum) = rest.split_last_chunk().ok_or_else(damaged)?;
        if crc32fast::hash(&bytes[..bytes.len() - sum.len()]) != u32::from_le_bytes(*sum) {
            return Err(damaged());
        }
        let (header, station): (Header, _) =
            postcard::take_from_bytes(body).map_err(|_| damaged())?;
        let program =
            Program::from_bytes(&header.program).map_err(|error| wrong(&error.to_string()))?;
        Ok(Self { header, program, station })
    }

    /// The program that was running.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// What its maker had to say of it.
    pub fn label(&self) -> &str {
        &self.header.label
    }
}

impl<B: Bus> Machine<B> {
    /// The file from which [`restore`](Self::restore) goes on to the same bits. It needs the model,
    /// and a program that has not ended.
    pub fn checkpoint(&mut self, label: &str) -> Result<Vec<u8>> {
        if self.end.is_some() {
            return Err(Error::Checkpoint("the program has ended, and cannot be taken up".into()));
        }
        let header = Header {
            label: label.into(),
            program: self.program.to_bytes(),
            counters: [self.counters, self.before_reset].map(|it| [it.cycles, it.flops]),
            idle_cycles: self.idle_cycles,
            seconds: self.loaded.elapsed(),
            handler: self.handler.entry,
            cause: self.handler.cause.as_ref().map(|it| (it.word, it.message.clone())),
            earlier: self.earlier.iter().map(|it| (it.flags.0, it.corrected)).collect(),
        };
        let start = [*MAGIC, VERSION.to_le_bytes()].concat();
        let start = postcard::to_extend(&header, start).expect("a vector takes any length");
        let mut bytes = self.bus.save()?;
        bytes.splice(..0, start);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Loads a checkpoint's program, as it stood.
    pub fn restore(bus: B, Checkpoint { header, program, station }: Checkpoint) -> Result<Self> {
        let mut machine = Self::load(bus, program, 0)?;
        machine.bus.restore(station)?;
        machine.pc = machine.bus.get(PC)?;
        [machine.counters, machine.before_reset] =
            header.counters.map(|[cycles, flops]| Counters { cycles, flops, stall_cycles: 0 });
        machine.idle_cycles = header.idle_cycles;
        machine.loaded = Instant::now().checked_sub(header.seconds).unwrap_or(machine.loaded);
        let (program, fault) = (&machine.program, Some(Fault::Exception));
        let cause = header.cause.map(|(word, why)| Failure::new(program, word, fault, why));
        machine.handler = Handler { entry: header.handler, cause };
        machine.earlier = header
            .earlier
            .into_iter()
            .map(|(flags, corrected)| NodeReport { flags: Flags(flags), corrected })
            .collect();
        Ok(machine)
    }
}
