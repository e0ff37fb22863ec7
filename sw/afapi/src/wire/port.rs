//! A port's registers, and its engine.

use troop_bus::{Burst, Bus, Step};
use troop_spec::{
    map::{Register, wapers::*},
    wapers::{BARRIER_LINES, INVERTED},
};

use super::toggle;
use crate::{
    Error, Result,
    call::{Call, Function, others},
    wait::{Waiter, Watch},
};

/// The clocks for which one wait may keep the bus.
const SLICE: u64 = 64;
/// A port sees the wire this many clocks late.
const SYNCHRONISER: u64 = 2;

/// How a port is reached.
pub enum Reach {
    /// Through the launcher.
    Launcher,
    Station(Box<dyn Bus>),
    /// It has only the first three registers, and perhaps cannot let the bus go.
    Pc {
        bus: Box<dyn Bus>,
        can_release: bool,
    },
}

/// Some steps, perhaps after a flag.
#[derive(Clone, Copy)]
pub struct Order {
    pub kind: Kind,
    pub steps: u32,
    pub flag: Option<bool>,
}

pub struct PortDriver {
    reach: Reach,
    watch: Watch,
    call: Call,
    has_engine: bool,
    /// The clocks by which data may lag.
    settle: u64,
    /// The barrier line that this driver holds low, until the engine takes over.
    pub held: u32,
    /// The bus has read back otherwise than this port drove it.
    pub guarded: bool,
}

impl PortDriver {
    pub fn new(reach: Reach, watch: Watch) -> Self {
        let (call, held) = (Call::new(Function::Init), BARRIER_LINES[0]);
        Self { reach, watch, call, has_engine: false, settle: 0, held, guarded: false }
    }

    pub fn bus(&mut self) -> &mut dyn Bus {
        match &mut self.reach {
            Reach::Station(bus) | Reach::Pc { bus, .. } => bus,
            Reach::Launcher => self.watch.launcher.as_mut().expect("it was found before"),
        }
    }

    pub fn can_release(&self) -> bool {
        !matches!(self.reach, Reach::Pc { can_release: false, .. })
    }

    /// Makes sure that there is a port, and learns its ways.
    pub fn prepare(&mut self, toggles: bool) -> Result<()> {
        if matches!(self.reach, Reach::Pc { .. }) {
            return Ok(());
        }
        let why = match self.bus().get(MAP_HASH)? {
            0 => "this station has no WAPERS port: the profiles `link`, `cluster` and `full` have",
            hash if hash != troop_spec::map::hash() => {
                "the WAPERS port has another register map: synthesise it again"
            }
            _ => {
                self.settle = SYNCHRONISER + u64::from(self.bus().get(SETTLE)?);
                self.has_engine = !toggles;
                return Ok(());
            }
        };
        Err(Error::Setup(why.into()))
    }

    /// The launcher hears of a call before the wire does, and so can stop one that is wrong.
    pub fn begin(&mut self, call: Call) -> Result<()> {
        self.call = call;
        self.watch.announce(call)
    }

    pub fn has_launcher(&self) -> bool {
        self.watch.launcher.is_some()
    }

    /// Pulls these lines low and lets the others go; the bus too, unless it `speaks`.
    pub fn pull(&mut self, lines: u32, speaks: bool) -> Result<()> {
        Ok(self.bus().set(CONTROL, pulling(lines, speaks))?)
    }

    /// Waits for as long as it takes for these `lines` to have these `levels`.
    pub fn await_lines(
        &mut self,
        lines: u32,
        levels: u32,
        missing: impl Fn() -> String,
    ) -> Result<()> {
        self.until(CONTROL, lines, (levels ^ INVERTED) & lines, missing).map(drop)
    }

    /// The levels of the lines.
    pub fn lines(&mut self) -> Result<u32> {
        Ok(levels(self.bus().get(CONTROL)?))
    }

    /// Whether the bits under `mask` come to be `value` in the time that data may lag.
    pub fn settles(&mut self, register: Register, mask: u32, value: u32) -> Result<bool> {
        let settle = self.settle;
        Ok(self.bus().wait(register.address, mask, value, settle)?.is_some())
    }

    /// The bus, once it has had that time.
    pub fn byte(&mut self) -> Result<u32> {
        self.settles(DATA, 0, 1)?;
        Ok(self.bus().get(DATA)? & 0xff)
    }

    fn until(
        &mut self,
        register: Register,
        mask: u32,
        value: u32,
        missing: impl Fn() -> String,
    ) -> Result<u32> {
        let mut waiter = Waiter::new(self.call);
        loop {
            match self.bus().wait(register.address, mask, value, SLICE)? {
                Some(word) => return Ok(word),
                None => _ = waiter.pause(&mut self.watch, &missing)?,
            }
        }
    }

    /// Gives the AND of the flags, and the operand shifted up by what the steps have brought.
    pub fn run(&mut self, order: Order, operand: u32) -> Result<(bool, u32)> {
        if !self.has_engine {
            return toggle::run(self, order, operand);
        }
        let number = order::STEPS.put(order.steps)
            | order::KIND.put(order.kind.code())
            | order::FLAGGED.put(order.flag.is_some().into())
            | order::FLAG.put((order.flag == Some(true)).into());
        let mut found = [0; 2];
        self.bus().transfer(&mut [
            Burst::Write(ORDERS.at(number), Step::Next, &[operand]),
            Burst::Read(STATE.address, Step::Next, &mut found),
        ])?;
        let [mut now, mut result] = found;
        if state::BUSY.is_set(now) {
            now = self.until(STATE, state::BUSY.mask(), 0, others)?;
            result = if order.steps > 0 { self.bus().get(RESULT)? } else { operand };
        }
        self.guarded |= state::GUARDED.is_set(now);
        Ok((state::FLAG.is_set(now), result))
    }

    /// The lines stay as they are, so that no barrier passes without this station.
    pub fn fail(&mut self, error: Error) -> Error {
        self.watch.report(error)
    }

    pub fn leave(&mut self) -> Result<()> {
        self.pull(0, false)?;
        self.watch.leave()
    }
}
