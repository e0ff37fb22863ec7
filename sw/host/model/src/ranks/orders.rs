//! What the first rank tells the others.

use std::{borrow::Cow, collections::HashMap};

use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use troop_bus::{Burst, Bus, Step};
use troop_spec::{ApeConfig, Mesh, StationConfig};

use super::{Ranks, mpi};
use crate::{Settings, Station};

/// A call on a station.
#[derive(Serialize, Deserialize)]
pub enum Order<'a> {
    Build { mesh: [u32; 3], words: [u32; 3], memory_words: u32, clock_hz: u32 },
    Transfer(Vec<Access<'a>>),
    Wait { address: u32, mask: u32, value: u32, clocks: u64 },
    Save,
    Restore(&'a [u8]),
    Drop,
    Quit,
}

#[derive(Serialize, Deserialize)]
pub enum Access<'a> {
    Read(u32, Step, usize),
    Write(u32, Step, Cow<'a, [u32]>),
}

impl<'a> Order<'a> {
    pub fn build(
        ape: ApeConfig,
        &StationConfig { memory_words, clock_hz, .. }: &StationConfig,
    ) -> Self {
        let words = [ape.node_words, ape.program_words, ape.data_words];
        Self::Build { mesh: ape.mesh.extents(), words, memory_words, clock_hz }
    }

    pub fn transfer(bursts: &[Burst<'a>]) -> Self {
        let access = |burst: &Burst<'a>| match *burst {
            Burst::Read(address, step, ref words) => Access::Read(address, step, words.len()),
            Burst::Write(address, step, words) => Access::Write(address, step, words.into()),
        };
        Self::Transfer(bursts.iter().map(access).collect())
    }
}

/// On the first rank of several, tells the others to do to their station `number` what it is about to do. No
/// other thread gives an order until the guard is dropped.
pub fn announce<'a>(
    ranks: Ranks,
    number: u64,
    order: impl FnOnce() -> Order<'a>,
) -> Option<MutexGuard<'static, ()>> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = (ranks.count > 1 && ranks.rank == 0).then(|| TURN.lock())?;
    mpi::broadcast(
        &mut postcard::to_stdvec(&(number, order())).expect("a vector takes any length"),
    );
    Some(turn)
}

/// Obeys until it is told to quit. A call fails on all ranks or on none, so the first reports for all.
pub fn follow(ranks: Ranks) {
    let (mut stations, mut bytes) = (HashMap::new(), Vec::new());
    loop {
        mpi::broadcast(&mut bytes);
        let (number, order): (u64, Order) =
            postcard::from_bytes(&bytes).expect("all ranks run one program");
        match (order, stations.get_mut(&number)) {
            (
                Order::Build {
                    mesh,
                    words: [node_words, program_words, data_words],
                    memory_words,
                    clock_hz,
                },
                _,
            ) => {
                let ape = Mesh::new(mesh).ok().map(|mesh| ApeConfig {
                    mesh,
                    node_words,
                    program_words,
                    data_words,
                });
                let station = Station::build(
                    &StationConfig { ape, memory_words, clock_hz, ..StationConfig::EMPTY },
                    Settings::from_env(),
                    ranks,
                    number,
                );
                stations.extend(station.map(|station| (number, station)));
            }
            (Order::Transfer(accesses), Some(station)) => transfer(station, &accesses),
            (Order::Wait { address, mask, value, clocks }, Some(station)) => {
                drop(station.wait(address, mask, value, clocks))
            }
            (Order::Save, Some(station)) => drop(station.save()),
            (Order::Restore(state), Some(station)) => drop(station.restore(state)),
            (Order::Quit, _) => return,
            _ => drop(stations.remove(&number)),
        }
    }
}

fn transfer(station: &mut Station, accesses: &[Access]) {
    let room =
        |access: &Access| vec![0; if let Access::Read(.., count) = access { *count } else { 0 }];
    let mut answers: Vec<_> = accesses.iter().map(room).collect();
    let bursts = accesses.iter().zip(&mut answers).map(|(access, answer)| match access {
        &Access::Read(address, step, _) => Burst::Read(address, step, answer),
        Access::Write(address, step, words) => Burst::Write(*address, *step, words),
    });
    let _ = station.transfer(&mut Vec::from_iter(bursts));
}
