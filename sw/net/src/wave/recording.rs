//! A waveform made from the logs of a network's stations, for boards, where nothing else can be seen.

use std::io;

use troop_bus::identify;
use troop_spec::net::Topology;
use vcd::{IdCode, TimescaleUnit, Value, Writer};

use super::signals::SIGNALS;
use crate::{Cluster, Log, Result};

/// How the scope of each station's signals ends.
pub(super) const SCOPE: &str = "log";
/// The clock of a simulated station, which states none.
const USUAL_HZ: u64 = 100_000_000;

/// The attempts of all stations of a network, from when this was started.
pub struct Recording<'a> {
    cluster: &'a dyn Cluster,
    stations: Vec<Station>,
}

struct Station {
    log: Log,
    /// Its count of clocks at the waveform's time 0.
    origin: u64,
    hz: u64,
}

impl<'a> Recording<'a> {
    /// Begins with each station's next attempt.
    pub fn start(cluster: &'a dyn Cluster) -> Result<Self> {
        let (topology, mut stations) = (cluster.topology(), Vec::<Station>::new());
        for number in 0..cluster.stations() {
            let mut bus = cluster.station(number);
            let (hz, log) = (u64::from(identify(&mut bus)?.clock_hz), Log::from_now(&mut bus)?);
            // Only the station beyond a cable has a clock of its own.
            let has_cable = [Topology::PAIR, Topology::BOARD].contains(&topology);
            let first = stations.first().filter(|_| !has_cable || number + 1 < topology.stations());
            let origin = first.map_or(log.clocks(), |it| it.origin);
            stations.push(Station { log, origin, hz: if hz == 0 { USUAL_HZ } else { hz } });
        }
        Ok(Self { cluster, stations })
    }

    /// Fetches what one station has logged since. None is dropped if this follows each of its operations.
    pub fn fetch(&mut self, station: u32) -> Result<()> {
        Ok(self.stations[station as usize].log.fetch(&mut self.cluster.station(station))?)
    }

    /// What has been fetched, by station.
    pub fn logs(&self) -> impl Iterator<Item = &Log> {
        self.stations.iter().map(|it| &it.log)
    }

    /// Writes it as VCD, which [`read`](super::read) takes. Each router shows the outcome of the last attempt
    /// that reached it.
    pub fn write_vcd(&self, out: impl io::Write) -> io::Result<()> {
        let (topology, mut vcd) = (self.cluster.topology(), Writer::new(out));
        vcd.timescale(1, TimescaleUnit::NS)?;
        vcd.add_module("top")?;
        let mut changes = Vec::new();
        let mut scope = |names: &[&str], signals: &[(&str, u32)]| {
            names.iter().try_for_each(|name| vcd.add_module(name))?;
            let declare = |&(name, width): &(&str, u32)| {
                let range = (width > 1).then(|| vcd::ReferenceIndex::Range(width as i32 - 1, 0));
                Ok((vcd.add_var(vcd::VarType::Wire, width, name, range)?, width))
            };
            let declared =
                signals.iter().map(declare).collect::<io::Result<Vec<(IdCode, u32)>>>()?;
            changes.extend(declared.iter().map(|&signal| (0, signal, 0)));
            names.iter().try_for_each(|_| vcd.upscope()).map(|()| declared)
        };
        let routers = topology.routers().map(|router| {
            let name = format!("router_{}_{}", router.stage, router.index);
            Ok(scope(&[&name], &[("outcome", 2)])?[0])
        });
        let routers = routers.collect::<io::Result<Vec<_>>>()?;
        let stations =
            (0..self.stations.len()).map(|at| scope(&[&format!("stations_{at}"), SCOPE], &SIGNALS));
        let stations = stations.collect::<io::Result<Vec<_>>>()?;
        vcd.upscope()?;
        vcd.enddefinitions()?;

        for (Station { log, origin, hz }, signals) in self.stations.iter().zip(stations) {
            let time = |clocks: u64| {
                (u128::from(clocks.saturating_sub(*origin)) * 1_000_000_000 / u128::from(*hz))
                    as u64
            };
            for attempt in &log.attempts {
                let (now, values) = (
                    time(attempt.clocks),
                    [1, attempt.status.0, attempt.kind.code(), attempt.stages],
                );
                changes.extend(
                    signals.iter().zip(values).map(|(&signal, value)| (now, signal, value)),
                );
                changes.push((time(attempt.clocks + 1), signals[0], 0));
                for (router, outcome) in attempt.status.path(topology) {
                    changes.extend(
                        topology
                            .number_of(router)
                            .map(|at| (now, routers[at as usize], outcome.code())),
                    );
                }
            }
        }
        changes.sort_by_key(|it| it.0);
        for moment in changes.chunk_by(|a, b| a.0 == b.0) {
            vcd.timestamp(moment[0].0)?;
            for &(_, (code, width), value) in moment {
                match width {
                    1 => vcd.change_scalar(code, value == 1)?,
                    _ => vcd.change_vector(
                        code,
                        (0..width).rev().map(|bit| Value::from(value >> bit & 1 == 1)),
                    )?,
                }
            }
        }
        vcd.timestamp(changes.last().map_or(0, |it| it.0) + 1)
    }
}
