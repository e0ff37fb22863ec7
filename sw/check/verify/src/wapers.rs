//! WAPERS ports on a wire that is slow to rise, under AFAPI's conformance suite.

use std::{panic, thread, time::Duration};

use anyhow::{Result, ensure};
use rand::Rng;
use troop_afapi::{Group, Settings};
use troop_sim::{Cable, Options, Wiring};

use crate::{aggregates::conform, seeded};

pub fn suite(seed: u64) -> Result<()> {
    let (mut rng, mut wiring) = (seeded(seed), Wiring::default());
    (wiring.rise_ns, wiring.five_wires) = (rng.random_range(0..100), seed.is_multiple_of(4));
    let stations = rng.random_range(2..=3);
    let cable = Cable::new(stations, &wiring, &Options::default())?;
    let take_part = |iproc| {
        let mut settings = Settings::new(iproc, stations);
        (settings.toggles, settings.timeout) = (iproc == 2, Some(Duration::from_secs(10)));
        let mut group = Group::on_station(cable.port(iproc), &settings)?;
        conform(&mut group, seed, 1)?;
        anyhow::Ok(group.leave()?)
    };
    thread::scope(|threads| {
        let parts =
            Vec::from_iter((0..stations).map(|iproc| threads.spawn(move || take_part(iproc))));
        parts
            .into_iter()
            .try_for_each(|part| part.join().unwrap_or_else(|it| panic::resume_unwind(it)))
    })?;
    let clashes = cable.take_clashes();
    ensure!(clashes.is_empty(), "{}", clashes[0]);
    Ok(())
}
