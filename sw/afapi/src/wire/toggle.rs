//! What the engine does, done by toggling bits: all that a PC's port can do.

use troop_spec::{
    map::wapers::{CONTROL, DATA, Kind},
    wapers::{DATA_LINE, INVERTED, after},
};

use super::port::{Order, PortDriver};
use crate::{Result, call::others};

/// What a station does at a barrier, beside arriving.
#[derive(Clone, Copy, Default)]
struct Put {
    low: bool,
    speaks: bool,
}

fn barrier(port: &mut PortDriver, Put { low, speaks }: Put) -> Result<()> {
    let line = port.held;
    port.held = after(line);
    port.pull(port.held | if low { DATA_LINE } else { 0 }, speaks)?;
    port.await_lines(line, line, others)
}

/// Whether the data line is high, after a barrier at which all have put.
pub fn sample(port: &mut PortDriver) -> Result<bool> {
    port.settles(CONTROL, DATA_LINE, DATA_LINE & !INVERTED)
}

fn bit(port: &mut PortDriver, high: bool) -> Result<bool> {
    let put = Put { low: !high, speaks: false };
    barrier(port, put)?;
    let heard = high && sample(port)?;
    barrier(port, put).map(|()| heard)
}

/// The guard is in software here too, since a PC's port has none.
fn byte(port: &mut PortDriver, said: Option<u32>) -> Result<u32> {
    let mut put = Put::default();
    if let Some(byte) = said.filter(|_| !port.guarded) {
        port.bus().set(DATA, byte)?;
        port.pull(port.held, true)?;
        put.speaks = port.settles(DATA, 0xff, byte)?;
    }
    barrier(port, put)?;
    let heard = port.byte()?;
    put.speaks &= said == Some(heard);
    port.guarded |= said.is_some() && !put.speaks;
    barrier(port, put).map(|()| heard)
}

pub fn run(
    port: &mut PortDriver,
    Order { kind, steps, flag }: Order,
    mut word: u32,
) -> Result<(bool, u32)> {
    let on_bus = matches!(kind, Kind::Hear | Kind::Say);
    if on_bus || (steps == 0 && flag.is_none()) {
        barrier(port, Put::default())?;
    }
    let flagged = flag.map(|flag| bit(port, flag)).transpose()?;
    let mut outbid = false;
    for _ in 0..steps {
        if on_bus {
            word = word << 8 | byte(port, (kind == Kind::Say).then_some(word >> 24))?;
        } else {
            let sent = outbid || word >> 31 == 1;
            let heard = bit(port, sent)?;
            outbid |= kind == Kind::Least && sent && !heard;
            word = word << 1 | u32::from(heard);
        }
    }
    if kind == Kind::Say {
        port.pull(port.held, false)?;
    }
    Ok((flagged == Some(true), word))
}
