//! A WAPERS wire. It moves one bit at a time, so a meeting sends as few as it can:
//!
//! - An AND or a least word takes each bit once, however many processes there are.
//! - Words that must be heard one by one are first measured, and end with the widest's last bit.
//! - They go by the bus for as long as that proves sound.
//!
//! Processes in different calls would take each other's bits for their own. A launcher stops that before it
//! starts. Without one they compare their calls on the wire, unless all are repeating the last.

mod port;
mod rendezvous;
mod toggle;

use bitvec::prelude::*;
use troop_spec::map::wapers::Kind;

pub use self::port::Reach;
use self::port::{Order, PortDriver};
use crate::{
    Error, Group, Result, Settings,
    call::{Call, Function, disagreement},
    medium::{Medium, Need, Offer, members},
    value::ones,
    wait::Watch,
};

/// The bits of an order's operand.
const WORD: u32 = u32::BITS;
/// Each wire of the bus goes both ways in these bytes, and no two alike.
const PATTERN: u64 = 0x55_33_0f_f0;

pub struct Wire {
    port: PortDriver,
    iproc: usize,
    /// The bus has been sound so far.
    has_bus: bool,
    /// This process has no signal: a flag for the meeting's first order to carry.
    untold: Option<bool>,
    /// No process has one.
    quiet: bool,
    /// The last call that all are known to have made.
    last: Call,
}

impl Wire {
    pub fn join(reach: Reach, settings: &Settings, watch: Watch) -> Result<Group> {
        let (Settings { iproc, nproc, toggles, .. }, port) =
            (*settings, PortDriver::new(reach, watch));
        let mut wire = Self {
            port,
            iproc,
            has_bus: false,
            untold: None,
            quiet: true,
            last: Call::new(Function::Init),
        };
        wire.start(nproc, toggles).map_err(|error| wire.fail(error))?;
        Ok(Group::new(wire, iproc, nproc))
    }

    fn start(&mut self, nproc: usize, toggles: bool) -> Result<()> {
        self.port.prepare(toggles)?;
        rendezvous::join(&mut self.port, self.iproc, nproc)?;
        // A port that cannot let the bus go holds it low, and must never meet a driver.
        if self.everyone(self.port.can_release())? {
            let mut words = vec![0; nproc];
            let kept = self.by_bus(ones(nproc as u32), WORD, PATTERN, &mut words)?;
            self.has_bus = self.everyone(kept && words.iter().all(|&word| word == PATTERN))?;
        }
        Ok(())
    }

    /// Moves the low `bits` of `word`, at most [`WORD`], and gives as many.
    fn order(&mut self, kind: Kind, bits: u32, word: u64) -> Result<u64> {
        let steps = if matches!(kind, Kind::And | Kind::Least) { bits } else { bits / 8 };
        let (flag, operand) = (self.untold.take(), (word << (WORD - bits)) as u32);
        let (all_flagged, result) = self.port.run(Order { kind, steps, flag }, operand)?;
        self.quiet &= flag.is_none() || all_flagged;
        Ok(u64::from(result) & ones(bits))
    }

    /// The same for up to 64 bits, the top ones first.
    fn long_order(&mut self, kind: Kind, bits: u32, word: u64) -> Result<u64> {
        if bits <= WORD {
            return self.order(kind, bits, word);
        }
        let top = self.order(kind, bits - WORD, word >> WORD)?;
        let outbid = kind == Kind::Least && top != word >> WORD;
        Ok(top << WORD | self.order(kind, WORD, if outbid { !0 } else { word })?)
    }

    fn everyone(&mut self, flag: bool) -> Result<bool> {
        Ok(self.order(Kind::And, 1, flag.into())? == 1)
    }

    fn greatest(&mut self, bits: u32, word: u32) -> Result<u32> {
        Ok((self.order(Kind::Least, bits, (!word).into())? ^ ones(bits)) as u32)
    }

    /// Makes sure that all are in this call, and finds whether any has a signal. It is a barrier too.
    fn compare(&mut self, call: Call, signal: u32, words: &mut [u64]) -> Result<()> {
        self.untold = Some(call == self.last && signal == 0);
        self.order(Kind::And, 0, 0)?;
        if self.quiet {
            return Ok(());
        }
        (self.untold, self.quiet, self.last) = (Some(signal == 0), true, call);
        // Where two codes differ, each loses a one from itself or from its complement.
        let code = u64::from(call.0);
        let both = code << Call::BITS | code ^ ones(Call::BITS);
        if self.order(Kind::And, 2 * Call::BITS, both)? == both {
            return Ok(());
        }
        self.hear(ones(words.len() as u32), Call::BITS, code, words)?;
        Err(Error::Fault(disagreement(words.iter().map(|&code| code as u16).enumerate())))
    }

    fn hear(&mut self, speakers: u64, mut bits: u32, word: u64, words: &mut [u64]) -> Result<()> {
        let word = if speakers >> self.iproc & 1 == 1 { word } else { 0 };
        let is_long = |bits| speakers.count_ones() * bits > WORD;
        if is_long(bits) {
            bits = self.greatest(bits.ilog2() + 1, u64::BITS - word.leading_zeros())?.min(bits);
        }
        if self.has_bus && is_long(bits) && bits > 2 {
            let kept = self.by_bus(speakers, bits.next_multiple_of(8), word, words)?;
            self.has_bus = self.everyone(kept)?;
            if self.has_bus {
                return Ok(());
            }
        }
        self.by_line(speakers, bits as usize, word, words)
    }

    /// False if the guard has acted while this process spoke.
    fn by_bus(&mut self, speakers: u64, bits: u32, word: u64, words: &mut [u64]) -> Result<bool> {
        for speaker in members(speakers) {
            let kind = if speaker == self.iproc { Kind::Say } else { Kind::Hear };
            words[speaker] = self.long_order(kind, bits, word)?;
        }
        Ok(!self.port.guarded)
    }

    /// One long AND, in which each speaker has a field and leaves the others high.
    fn by_line(&mut self, speakers: u64, bits: usize, word: u64, words: &mut [u64]) -> Result<()> {
        words.fill(0);
        if bits == 0 {
            return Ok(());
        }
        let mut fields = bitvec![u64, Lsb0; 1; speakers.count_ones() as usize * bits];
        if let Some(own) = members(speakers).position(|speaker| speaker == self.iproc) {
            fields[own * bits..][..bits].store_le(word);
        }
        for part in fields.chunks_mut(WORD as usize) {
            part.store_le(self.order(Kind::And, part.len() as u32, part.load_le())?);
        }
        members(speakers)
            .zip(fields.chunks(bits))
            .for_each(|(at, field)| words[at] = field.load_le());
        Ok(())
    }
}

impl Medium for Wire {
    fn meet(&mut self, offer: &Offer, words: &mut [u64]) -> Result<u32> {
        let Offer { call, need, bits, word, signal } = *offer;
        self.port.begin(call)?;
        (self.untold, self.quiet) = (Some(signal == 0), true);
        if !self.port.has_launcher() {
            self.compare(call, signal, words)?;
        }
        match need {
            _ if bits == 0 && self.untold.is_none() => words.fill(0),
            Need::And => words.fill(self.long_order(Kind::And, bits, word)?),
            Need::Least => words.fill(self.long_order(Kind::Least, bits, word)?),
            Need::Of(speakers) => self.hear(speakers, bits, word, words)?,
        }
        if self.quiet { Ok(0) } else { self.greatest(WORD, signal) }
    }

    fn fail(&mut self, error: Error) -> Error {
        self.port.fail(error)
    }

    fn leave(&mut self) -> Result<()> {
        self.port.leave()
    }
}
