//! WAPERS ports on a wire that takes no time. After each write, every engine runs as far as it can.

use std::{collections::VecDeque, sync::Arc};

use parking_lot::Mutex;
use troop_bus::{Burst, Bus, Result, word_by_word};
use troop_spec::{
    map::{self, wapers::*},
    wapers::{DATA_LINE, INVERTED, LINES, after},
};

/// Models of ports on one cable.
pub struct Cable(Arc<Mutex<World>>);

struct World {
    ports: Vec<Port>,
    five_wires: bool,
    clashes: u64,
}

/// What a step moves.
#[derive(Clone, Copy, PartialEq)]
enum Load {
    Flag,
    Step(Kind),
}

/// A piece of an order.
#[derive(Clone, Copy)]
enum Deed {
    Put(Load),
    Arrive,
    /// Until the barrier has passed.
    Await,
    Sample(Load),
    End,
}

#[derive(Clone, Default)]
struct Port {
    pulls: u32,
    latch: u32,
    speaks: bool,
    guarded: bool,
    overrun: bool,
    settle: u32,
    deeds: VecDeque<Deed>,
    flag: bool,
    word: u32,
    outbid: bool,
}

impl Port {
    fn start(&mut self, number: u32, operand: u32) {
        let (kind, steps) = (Kind::ALL[order::KIND.get(number) as usize], order::STEPS.get(number));
        let flag = order::FLAGGED.is_set(number).then_some(Load::Flag);
        (self.word, self.flag, self.outbid) = (operand, order::FLAG.is_set(number), false);
        if matches!(kind, Kind::Hear | Kind::Say) || (steps == 0 && flag.is_none()) {
            self.deeds.extend([Deed::Arrive, Deed::Await]);
        }
        for load in flag.into_iter().chain((0..steps).map(|_| Load::Step(kind))) {
            use Deed::*;
            self.deeds.extend([Put(load), Arrive, Await, Sample(load), Arrive, Await]);
        }
        self.deeds.push_back(Deed::End);
    }

    fn put(&mut self, high: bool) {
        self.pulls = self.pulls & !DATA_LINE | if high { 0 } else { DATA_LINE };
    }

    /// Does the next deed, if there is one that it can.
    fn step(&mut self, lines: u32, bus: u32) -> Option<Deed> {
        let (held, high) = (self.pulls & !DATA_LINE, lines & DATA_LINE != 0);
        match *self.deeds.front()? {
            Deed::Put(Load::Flag) => self.put(self.flag),
            Deed::Put(Load::Step(Kind::And | Kind::Least)) => {
                self.put(self.outbid || self.word >> 31 == 1)
            }
            Deed::Put(Load::Step(kind)) => {
                self.put(true);
                if kind == Kind::Say {
                    (self.latch, self.speaks) = (self.word >> 24, !self.guarded);
                }
            }
            Deed::Arrive => self.pulls = self.pulls & DATA_LINE | after(held),
            Deed::Await if after(after(held)) & !lines != 0 => return None,
            Deed::Await => {}
            Deed::Sample(Load::Flag) => self.flag = high,
            Deed::Sample(Load::Step(Kind::Hear | Kind::Say)) => self.word = self.word << 8 | bus,
            Deed::Sample(Load::Step(kind)) => {
                self.outbid |= kind == Kind::Least && !high && self.pulls & DATA_LINE == 0;
                self.word = self.word << 1 | u32::from(high);
            }
            Deed::End => {
                self.put(true);
                self.speaks = false;
            }
        }
        self.deeds.pop_front()
    }
}

impl World {
    fn lines(&self) -> u32 {
        self.ports.iter().fold(LINES, |lines, port| lines & !port.pulls)
    }

    /// The bus at one port. In a clash, low wins.
    fn bus(&self, at: usize) -> u32 {
        let heard = if self.five_wires { &self.ports[at..=at] } else { &self.ports };
        heard.iter().filter(|port| port.speaks).fold(0xff, |bus, port| bus & port.latch)
    }

    fn guard(&mut self) {
        let speakers = (0..self.ports.len()).filter(|&at| self.ports[at].speaks);
        for at in Vec::from_iter(speakers.filter(|&at| self.bus(at) != self.ports[at].latch)) {
            (self.ports[at].speaks, self.ports[at].guarded) = (false, true);
            self.clashes += 1;
        }
    }

    fn run(&mut self) {
        let mut moved = true;
        while std::mem::take(&mut moved) {
            for at in 0..self.ports.len() {
                self.guard();
                let (lines, bus) = (self.lines(), self.bus(at));
                moved |= self.ports[at].step(lines, bus).is_some();
            }
        }
    }

    fn read(&self, at: usize, address: u32) -> u32 {
        let port = &self.ports[at];
        let state = [
            (state::BUSY, !port.deeds.is_empty()),
            (state::FLAG, port.flag),
            (state::GUARDED, port.guarded),
            (state::OVERRUN, port.overrun),
        ];
        match address {
            _ if address == DATA.address => self.bus(at),
            _ if address == STATUS.address => STATUS_VALUE,
            _ if address == CONTROL.address => {
                self.lines() ^ INVERTED | control::RELEASE.put((!port.speaks).into())
            }
            _ if address == MAP_HASH.address => map::hash(),
            _ if address == STATE.address => {
                state.iter().map(|&(field, set)| field.put(set.into())).sum()
            }
            _ if address == RESULT.address => port.word,
            _ if address == SETTLE.address => port.settle,
            _ => 0,
        }
    }

    fn write(&mut self, at: usize, address: u32, word: u32) {
        let port = &mut self.ports[at];
        match ORDERS.index_of(address) {
            Some(number) if port.deeds.is_empty() => port.start(number, word),
            Some(_) => port.overrun = true,
            None if address == DATA.address => port.latch = word & 0xff,
            None if address == SETTLE.address => port.settle = word & 0xff,
            None if address == CONTROL.address => {
                let release = control::RELEASE.is_set(word);
                port.deeds.clear();
                port.guarded &= !release;
                (port.pulls, port.overrun) = ((word ^ !INVERTED) & LINES, false);
                port.speaks = !release && !port.guarded;
            }
            None => {}
        }
        self.run();
    }
}

impl Cable {
    /// Ports that have just been powered up. With `five_wires` their buses are not joined.
    pub fn new(ports: usize, five_wires: bool) -> Self {
        let ports = vec![Port { settle: settle_value(0), ..Port::default() }; ports];
        Self(Arc::new(Mutex::new(World { ports, five_wires, clashes: 0 })))
    }

    /// A bus to one port.
    ///
    /// # Panics
    /// If there is no such port.
    pub fn port(&self, number: usize) -> Registers {
        assert!(number < self.0.lock().ports.len(), "the cable has no port {number}");
        Registers(self.0.clone(), number)
    }

    /// How often two drivers have disagreed, since the last call.
    pub fn take_clashes(&self) -> u64 {
        std::mem::take(&mut self.0.lock().clashes)
    }
}

/// The registers of one port of a [`Cable`].
pub struct Registers(Arc<Mutex<World>>, usize);

impl Registers {
    pub(crate) fn holds(address: u32) -> bool {
        address.wrapping_sub(BLOCK.base) / 4 < WORDS
    }

    /// Writes the word, if one is given, and reads.
    pub(crate) fn access(&self, address: u32, written: Option<u32>) -> u32 {
        let mut world = self.0.lock();
        written.into_iter().for_each(|word| world.write(self.1, address, word));
        world.read(self.1, address)
    }
}

impl Bus for Registers {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> Result<()> {
        word_by_word(bursts, |address, written| Ok(self.access(address, written)))
    }

    /// Only another host's write can change anything, and no count of clocks would bring that about.
    fn wait(&mut self, address: u32, mask: u32, value: u32, _: u64) -> Result<Option<u32>> {
        Ok(Some(self.access(address, None)).filter(|word| word & mask == value))
    }
}
