//! Heat flow through the whole cluster. Each station runs `slab.tao` on its rows of a plate, sends its edges to
//! its neighbours over the RN1 network, agrees with the others on the WAPERS wire when to stop, and publishes its
//! rows by MSM to a display on the first station.
//!
//! ```sh
//! troop launch -n 4 --mesh 2x1x1 --fault router:0.1 -- heat-cluster
//! troop launch -n 4 --on serial:/dev/ttyUSB0 -- heat-cluster
//! ```

mod display;

use std::{path::Path, thread};

use anyhow::{Context, Result, ensure};
use troop_afapi::{Group, Max};
use troop_net::Net;
use troop_runtime::{Machine, Stop};
use troop_tao::Options;

/// The plate's side.
const N: usize = 16;
/// It has converged when no point changes by this much in a step.
const TOLERANCE: f32 = 0.5;

fn main() -> Result<()> {
    let net = Net::launched()?.context("start this with `troop launch --mesh 2x1x1`")?;
    let mut group = Group::join()?;
    let (me, stations) = (group.iproc(), group.nproc());
    ensure!(N.is_multiple_of(stations), "{stations} stations cannot share {N} rows");
    let rows = N / stations;

    let core = troop_bus::identify(&mut net.bus())?.ape.context(
        "the stations have no nodes: give `troop launch` a --mesh, or a board the profile `full`",
    )?;
    let mut options = Options::new(core.mesh);
    options.strict = true;
    for (name, value) in [("n", N), ("rows", rows), ("first", me * rows)] {
        options.constants.push((name.into(), value.to_string()));
    }
    let compiled = troop_tao::compile(include_str!("slab.tao"), Path::new("slab.tao"), &options)?;
    let mut machine = Machine::load(net.bus(), compiled.program, 0)?;

    // An inbox has the row above and then the row below.
    let inbox = net.allot(2 * N as u32)?;
    let inboxes = group.gather(inbox.first())?;
    let (previous, next) = ((me + stations - 1) % stations, (me + 1) % stations);

    let display = (me == 0).then(|| thread::spawn(move || display::show(stations)));
    let mut feed = display::Feed::connect(me, stations)?;
    for step in 0.. {
        let stop = machine.resume(u64::MAX)?;
        ensure!(stop == Stop::Pause, "the program has stopped: {stop:?}");
        // No station gets past this before all have emptied their inboxes.
        let change = group.reduce(Max, machine.read_reals("change")?[0])?;
        let is_last = step > 0 && change < TOLERANCE;
        feed.publish(step, is_last, &machine.read_reals("u")?);
        if is_last {
            break;
        }

        net.write(next as u32, inboxes[next], machine.read("bottom")?.words())?;
        net.write(previous as u32, inboxes[previous] + N as u32, machine.read("top")?.words())?;
        group.wait()?;
        for (name, offset) in [("above", 0), ("below", N as u32)] {
            let mut row = [0; N];
            inbox.read(offset, &mut row)?;
            machine.write_reals(name, &row.map(f32::from_bits))?;
        }
    }

    if let Some(display) = display {
        display.join().expect("the display does not panic")?;
    }
    Ok(group.leave()?)
}
