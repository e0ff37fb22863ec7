//! From the changes of net-outs' signals to their attempts.

use std::{collections::HashMap, ops::ControlFlow};

use bitvec::prelude::*;
use troop_spec::net::{Kind, MAX_STAGES, Status, Topology};

use crate::wave::{
    Timescale, Visitor,
    error::not_parsing,
    signals::{ENDED, NetOuts, SIGNALS, STATUS, Slice},
};

/// One try at a leg.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// When it ended, in the file's [steps](Waveform::timescale).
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

/// What has been learnt of a file, besides its attempts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Waveform {
    /// One step of time.
    pub timescale: Timescale,
    /// The scope of each net-out's signals.
    pub net_outs: Vec<String>,
    /// Its routers are those of a `cluster` board.
    pub is_of_board: bool,
    /// The steps in a clock, once an attempt has shown that.
    pub clock: Option<u64>,
    /// The attempts that were left out, because their bits were `x` or `z`, or made no sense.
    pub unreadable: u64,
    /// The file ends within a moment, as that of a running or killed simulation may. That moment is left out.
    pub is_cut_off: bool,
}

#[derive(Clone, Copy)]
struct NetOut {
    /// As they were when last known.
    values: [u32; SIGNALS.len()],
    unknown: [u32; SIGNALS.len()],
    /// The bits that have been known at some time.
    seen: [u32; SIGNALS.len()],
    /// The last attempt's status word and time, while `attempt_ended` stays high.
    shown: Option<(u32, u64)>,
    /// The last attempt's status word.
    previous: Option<u32>,
    /// When some bit of the status word was last given a known value.
    written: Option<u64>,
}

/// Follows the net-outs through a file's changes.
pub(super) struct Decoder<'a> {
    waveform: Waveform,
    slices: HashMap<usize, Vec<Slice>>,
    net_outs: Vec<NetOut>,
    time: u64,
    /// The net-outs that have changed at `time`.
    changed: BitVec,
    visit: Visitor<'a>,
}

impl<'a> Decoder<'a> {
    pub fn new(found: NetOuts, timescale: Timescale, visit: Visitor<'a>) -> Self {
        let (count, nothing) = (found.scopes.len(), [0; SIGNALS.len()]);
        let waveform = Waveform {
            timescale,
            net_outs: found.scopes,
            is_of_board: found.last_router == Topology::BOARD.routers().last()
                && count <= Topology::BOARD.stations() as usize,
            clock: None,
            unreadable: 0,
            is_cut_off: false,
        };
        let net_out = NetOut {
            values: nothing,
            unknown: nothing,
            seen: nothing,
            shown: None,
            previous: None,
            written: None,
        };
        let (net_outs, changed) = (vec![net_out; count], bitvec![0; count]);
        Self { waveform, slices: found.slices, net_outs, time: 0, changed, visit }
    }

    /// The file's numbers for the signals that matter.
    pub fn watched(&self) -> impl Iterator<Item = usize> {
        self.slices.keys().copied()
    }

    /// Takes a signal's new value, as VHDL's or Verilog's characters with the lowest bit last.
    pub fn change(&mut self, time: u64, number: usize, digits: &[u8]) -> Result<(), ()> {
        if time != self.time {
            self.settle(false)?;
            self.time = time;
        }
        let (mut ones, mut known) = (0u32, 0u32);
        for (place, digit) in digits.iter().rev().take(32).enumerate() {
            ones.view_bits_mut::<Lsb0>().set(place, b"1hH".contains(digit));
            known.view_bits_mut::<Lsb0>().set(place, b"01hHlL".contains(digit));
        }
        for &slice in self.slices.get(&number).into_iter().flatten() {
            let (net_out, at, mask) =
                (&mut self.net_outs[slice.net_out], slice.signal, slice.mask());
            let known = known << slice.offset & mask;
            net_out.values[at] = net_out.values[at] & !known | ones << slice.offset & known;
            net_out.unknown[at] = net_out.unknown[at] & !mask | mask & !known;
            net_out.seen[at] |= known;
            if at == STATUS && known != 0 {
                net_out.written = Some(time);
            }
            self.changed.set(slice.net_out, true);
        }
        Ok(())
    }

    /// Ends the file, whose last moment is at `end`. `is_cut_off` if it is known to stop within that.
    pub fn finish(mut self, end: u64, is_cut_off: bool) -> Waveform {
        self.waveform.is_cut_off = is_cut_off;
        let is_last = self.time >= end;
        if !(is_last && is_cut_off) {
            // Whether the visitor wants more does not matter here.
            let _ = self.settle(is_last);
        }
        self.waveform
    }

    /// Gives what has been learnt so far, and shows no more attempts.
    pub fn abandon(self) -> Waveform {
        self.waveform
    }

    /// Shows the attempts that have ended at `time`. It fails if the visitor has had enough.
    fn settle(&mut self, may_be_partial: bool) -> Result<(), ()> {
        while let Some(place) = self.changed.first_one() {
            self.changed.set(place, false);
            let (net_out, time) = (&mut self.net_outs[place], self.time);
            let [ended, status, kind, stages] = net_out.values;
            if ended & 1 == 0 {
                // The strobe lasts one clock, or seems longer across a pause.
                let clock = net_out.shown.take().map(|(_, since)| time - since);
                self.waveform.clock = self.waveform.clock.into_iter().chain(clock).min();
                continue;
            }
            if net_out.shown.is_some_and(|(shown, _)| shown == status) {
                continue;
            }
            // The word of a strobe may be in the part of the moment that is missing.
            if may_be_partial && net_out.previous == Some(status) {
                self.waveform.is_cut_off = true;
                continue;
            }
            (net_out.shown, net_out.previous) = (Some((status, time)), Some(status));

            // A pause makes every signal unknown, and may begin in the moment of the strobe. The word
            // then counts only if it came before the pause did.
            let is_paused = net_out.unknown[ENDED] != 0;
            let is_known = net_out.seen[STATUS] == u32::MAX
                && net_out.seen.iter().all(|&bits| bits != 0)
                && if is_paused {
                    net_out.written == Some(time)
                } else {
                    net_out.unknown == [0; SIGNALS.len()]
                };
            let Some(kind) = Kind::from_code(kind).filter(|_| is_known && stages <= MAX_STAGES)
            else {
                self.waveform.unreadable += 1;
                continue;
            };
            let attempt = Attempt { time, net_out: place, kind, status: Status(status), stages };
            if let ControlFlow::Break(()) = not_parsing(|| (self.visit)(&self.waveform, attempt)) {
                return Err(());
            }
        }
        Ok(())
    }
}
