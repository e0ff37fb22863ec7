//! A run that can be taken up again.
//!
//! The file is `\x7fTCK`, the version of the format as a little-endian word, a [`Header`] in `postcard`'s
//! encoding, the station's state, and the CRC-32 of all that. Version 2 is the same, for a program that has ended.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use troop_bus::Bus;
use troop_object::{Array, Program};
use troop_spec::{isa::Flags, map::ape::*};

use crate::{
    Counters, Error, Failure, Machine, NodeReport, Result, Stop,
    services::Handler,
    span::{Span, fetch},
};

const MAGIC: &[u8; 4] = b"\x7fTCK";
const RUNNING: u32 = 1;
const ENDED: u32 = 2;
/// The words of all nodes that are carried over at a time.
const CARRIED_WORDS: usize = 1 << 22;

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
    has_ended: bool,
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
        if !matches!(version, RUNNING | ENDED) {
            return Err(wrong(&format!(
                "the checkpoint has version {version}, and this troop reads only {RUNNING} and {ENDED}"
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
        Ok(Self { header, program, station, has_ended: version == ENDED })
    }

    /// The program that was running.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Whether the program had come to its end.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// What its maker had to say of it.
    pub fn label(&self) -> &str {
        &self.header.label
    }
}

impl<B: Bus> Machine<B> {
    /// The file from which [`restore`](Self::restore) goes on to the same bits. It needs the model,
    /// and a program that has not failed.
    pub fn checkpoint(&mut self, label: &str) -> Result<Vec<u8>> {
        let version = match self.end {
            None => RUNNING,
            Some(Stop::Exit) => ENDED,
            Some(_) => {
                return Err(Error::Checkpoint(
                    "the program has failed, and cannot be taken up".into(),
                ));
            }
        };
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
        let start = [*MAGIC, version.to_le_bytes()].concat();
        let start = postcard::to_extend(&header, start).expect("a vector takes any length");
        let mut bytes = self.bus.save()?;
        bytes.splice(..0, start);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Loads a checkpoint's program, as it stood.
    pub fn restore(bus: B, checkpoint: Checkpoint) -> Result<Self> {
        let Checkpoint { header, program, station, has_ended } = checkpoint;
        let mut machine = Self::load(bus, program, 0)?;
        machine.bus.restore(station)?;
        (machine.pc, machine.end) = (machine.bus.get(PC)?, has_ended.then_some(Stop::Exit));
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

    /// Has a program that is yet to start go on where an `earlier` one has ended: with its counters, and with some of
    /// its arrays, each at a new address.
    pub fn take_over(
        &mut self,
        earlier: &mut Machine<impl Bus>,
        carried: &[(Array, u32)],
    ) -> Result<()> {
        let mesh = self.program.mesh;
        let step = (CARRIED_WORDS / mesh.nodes() as usize).max(1);
        for (array, to) in carried {
            let whole = Span::whole(array, mesh);
            for done in (0..whole.words).step_by(step) {
                let (nodes, words) = (whole.nodes.clone(), step.min(whole.words - done));
                let from = Span { nodes, address: whole.address + done as u32, words };
                let words = fetch(&mut earlier.bus, [from.clone()])?;
                Span { address: to + done as u32, ..from }.write(&words).run(&mut self.bus)?;
            }
        }
        (self.counters, self.before_reset) = (earlier.counters, earlier.counters);
        (self.loaded, self.provenances) = (earlier.loaded, earlier.provenances.clone());
        Ok(())
    }
}
