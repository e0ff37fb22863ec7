//! The network with nobody else on it, under Verilator, beside what its wires allow.

use std::fmt;

use anyhow::{Result, ensure};
use serde::Serialize;
use troop_backend::NETWORKED;
use troop_net::{Cluster as _, Net, Settings};
use troop_sim::{Cluster, Options};
use troop_spec::{
    map::net::{fifo::FIFO_DATA, net_out::*},
    net::{Function, Operation, Topology},
};

const WRITE_WORDS: usize = 64;
const TARGET: u32 = 9;

/// The clocks from the first in which the operation word stands on the bus, until net-out's `busy` pin
/// has fallen with the acknowledgement checked.
#[derive(Debug, Serialize)]
pub struct Network {
    stages: u32,
    write_words: usize,
    write_clocks: u64,
    write_bytes_per_clock: f64,
    /// A link is a byte wide.
    limit_bytes_per_clock: f64,
    read_clocks: u64,
}

impl Network {
    /// Measures it on 16 stations, and gives `notify` a line if those must first be built.
    pub fn measure(notify: fn(&str)) -> Result<Self> {
        let topology = Topology::new(16)?;
        let cluster = Cluster::new(
            &troop_spec::ClusterConfig::filling(topology, NETWORKED),
            &Default::default(),
            &Options::notifying(notify),
        )?;
        let open =
            |number| Net::open(cluster.station(number), Settings::new(number, topology.stages()));
        let (_sender, region) = (open(0)?, open(TARGET)?.allot(WRITE_WORDS as u32)?);

        let words: Vec<u32> = (1..=WRITE_WORDS as u32).collect();
        let write_clocks =
            time(&cluster, Operation::Write, &[&[region.first()], &words[..]].concat())?;
        let mut stored = [0; WRITE_WORDS];
        region.read(0, &mut stored)?;
        let read_clocks = time(&cluster, Operation::Read, &[region.first() + 4])?;
        ensure!(
            stored[..] == words && cluster.station(0).get(NO_DATA)? == words[4],
            "a word is wrong"
        );
        Ok(Self {
            stages: topology.stages(),
            write_words: WRITE_WORDS,
            write_clocks,
            write_bytes_per_clock: 4.0 * WRITE_WORDS as f64 / write_clocks as f64,
            limit_bytes_per_clock: 1.0,
            read_clocks,
        })
    }
}

fn time(cluster: &Cluster, op: Operation, fifo: &[u32]) -> Result<u64> {
    let mut bus = cluster.station(0);
    fifo.iter().try_for_each(|&word| bus.set(FIFO_DATA, word))?;
    let order = operation::DST.put(TARGET)
        | operation::LEN.put(1)
        | operation::OP.put(op.code())
        | operation::FUNCTION.put(Function::NetOp.code());
    let start = cluster.clocks();
    bus.set(NO_OPERATION, order)?;
    while cluster.peek("busy_0")? == 1 {
        cluster.run(1);
    }
    let clocks = cluster.clocks() - start;
    ensure!(bus.get(NO_ACK)? == 1, "the {} was not acknowledged", op.name());
    Ok(clocks)
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stages, write_words, write_clocks, read_clocks, .. } = self;
        let (rate, limit) = (self.write_bytes_per_clock, self.limit_bytes_per_clock);
        writeln!(
            f,
            "net: from operation word to acknowledgement, across {stages} stages with no other traffic"
        )?;
        writeln!(
            f,
            "write of {write_words} words{write_clocks:6} clocks, {rate:.3} bytes a clock; the link's limit is {limit}"
        )?;
        writeln!(f, "read of 1 word   {read_clocks:6} clocks")
    }
}
