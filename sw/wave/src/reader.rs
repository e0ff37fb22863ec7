//! Streams a waveform. It keeps four values for each net-out, however long the file is.

use std::{
    collections::{BTreeMap, VecDeque},
    io::{self, BufRead},
};

use bitvec::prelude::*;
use troop_spec::net::{Kind, MAX_STAGES, Status};
use vcd::{Command, IdCode, ParseError, Parser, Value};

use crate::skim;

/// The registers in which net-out shows its last attempt. A scope that has them all is a net-out.
pub(crate) const SIGNALS: [&str; 4] =
    ["attempt_ended", "attempt_status", "attempt_kind", "attempt_stages"];

/// Why a file gives no attempts, or no more.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It is not a VCD file, or not from some line on.
    #[error("this is not a VCD file, or it is damaged: {what} in line {line}")]
    Malformed {
        /// What the parser met.
        what: String,
        /// Where, from 1.
        line: u64,
    },
    /// It cannot be read.
    #[error(transparent)]
    Io(io::Error),
    /// It ends before its list of signals does.
    #[error("the file is cut off within its header")]
    CutOff,
    /// It has no net-out.
    #[error("the waveform has no net-out: no scope holds `{}`; dump every level", SIGNALS[1])]
    NoNetOut,
}

impl Error {
    /// `skimmed` lines have gone by without the parser's counting them.
    fn of(cause: io::Error, skimmed: u64) -> Self {
        match cause.get_ref().and_then(|cause| cause.downcast_ref::<ParseError>()) {
            Some(bad) => {
                Self::Malformed { what: bad.kind().to_string(), line: bad.line() + skimmed }
            }
            None if cause.kind() == io::ErrorKind::UnexpectedEof => Self::CutOff,
            None => Self::Io(cause),
        }
    }
}

/// One try at a leg.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// When it ended, in the file's [unit](Waveform::unit).
    pub time: u64,
    /// Its place among the file's [net-outs](Waveform::net_outs).
    pub net_out: usize,
    /// What it was.
    pub kind: Kind,
    /// How it went.
    pub status: Status,
    /// The stages that its net-out was set for.
    pub stages: u32,
}

/// A VCD file, as its attempts in the order of their ends.
pub struct Waveform<R> {
    parser: Parser<R>,
    unit: Option<(u32, String)>,
    scopes: Vec<String>,
    /// The net-out and the one of [`SIGNALS`] that each code stands for; a simulator may merge several.
    watched: BTreeMap<IdCode, Vec<(usize, usize)>>,
    skimmed: u64,
    values: Vec<[u32; SIGNALS.len()]>,
    time: u64,
    /// The net-outs whose attempt has ended at `time`. Its other signals may yet change at that time.
    ending: Vec<usize>,
    ready: VecDeque<Attempt>,
    finished: bool,
    cut_off: bool,
}

impl<R: BufRead> Waveform<R> {
    /// Reads the header.
    pub fn new(file: R) -> Result<Self, Error> {
        let (mut parser, mut unit) = (Parser::new(file), None);
        let mut open: Vec<(String, [Option<IdCode>; SIGNALS.len()])> = Vec::new();
        let (mut scopes, mut watched) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        loop {
            match parser.next().ok_or(Error::CutOff)?.map_err(|cause| Error::of(cause, 0))? {
                Command::Timescale(count, name) => unit = Some((count, name.to_string())),
                Command::ScopeDef(_, name) => open.push((name, Default::default())),
                Command::VarDef(_, _, code, name, _) => {
                    let name = name.split('[').next().unwrap_or_default();
                    let signal = SIGNALS.iter().position(|&it| it == name);
                    if let (Some(signal), Some((_, codes))) = (signal, open.last_mut()) {
                        codes[signal] = Some(code);
                    }
                }
                Command::Upscope => {
                    if let Some((_, codes)) = open.last().filter(|(_, it)| !it.contains(&None)) {
                        for (signal, &code) in codes.iter().flatten().enumerate() {
                            watched.entry(code).or_default().push((scopes.len(), signal));
                        }
                        scopes
                            .push(Vec::from_iter(open.iter().map(|(name, _)| &name[..])).join("."));
                    }
                    open.pop();
                }
                Command::Enddefinitions => break,
                _ => {}
            }
        }
        if scopes.is_empty() {
            return Err(Error::NoNetOut);
        }
        let (values, ending, ready) = (vec![Default::default(); scopes.len()], vec![], [].into());
        Ok(Self {
            parser,
            unit,
            scopes,
            skimmed: 0,
            watched,
            values,
            time: 0,
            ending,
            ready,
            finished: false,
            cut_off: false,
        })
    }

    /// What one step of time is, such as 10 and `ps`, if the file says.
    pub fn unit(&self) -> Option<(u32, &str)> {
        self.unit.as_ref().map(|(count, name)| (*count, &name[..]))
    }

    /// The scope of each net-out's signals.
    pub fn net_outs(&self) -> &[String] {
        &self.scopes
    }

    /// Whether the file has ended within a line, as that of a running or killed simulation may.
    pub fn is_cut_off(&self) -> bool {
        self.cut_off
    }

    fn change(&mut self, code: IdCode, bits: impl Iterator<Item = Value>) {
        let Some(places) = self.watched.get(&code) else { return };
        let bits: BitVec<u32, Msb0> = bits.map(|bit| bit == Value::V1).collect();
        let value = bits[bits.len().saturating_sub(32)..].load_be();
        for &(net_out, signal) in places {
            let before = std::mem::replace(&mut self.values[net_out][signal], value);
            if (signal, before, value) == (0, 0, 1) && !self.ending.contains(&net_out) {
                self.ending.push(net_out);
            }
        }
    }

    fn settle(&mut self) {
        self.ending.sort_unstable();
        for net_out in self.ending.drain(..) {
            let [ended, status, kind, stages] = self.values[net_out];
            let (time, status, stages) = (self.time, Status(status), stages.min(MAX_STAGES));
            let kind = Kind::from_code(kind).filter(|_| ended == 1);
            self.ready.extend(kind.map(|kind| Attempt { time, net_out, kind, status, stages }));
        }
    }
}

impl<R: BufRead> Iterator for Waveform<R> {
    type Item = Result<Attempt, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() && !self.finished {
            // If the file cannot be read, the parser will say so.
            let text = self.parser.reader().fill_buf().unwrap_or_default();
            let (bytes, lines) = skim::unwatched(text, &self.watched);
            self.parser.reader().consume(bytes);
            self.skimmed += lines;
            match self.parser.next() {
                Some(Ok(Command::ChangeScalar(code, bit))) => self.change(code, [bit].into_iter()),
                Some(Ok(Command::ChangeVector(code, bits))) => self.change(code, bits.iter()),
                Some(Ok(Command::Timestamp(time))) if time != self.time => {
                    self.settle();
                    self.time = time;
                }
                Some(Ok(_)) => {}
                Some(Err(cause)) => {
                    self.finished = true;
                    self.cut_off = cause.kind() == io::ErrorKind::UnexpectedEof;
                    return (!self.cut_off).then(|| Err(Error::of(cause, self.skimmed)));
                }
                None => {
                    self.finished = true;
                    self.settle();
                }
            }
        }
        self.ready.pop_front().map(Ok)
    }
}
