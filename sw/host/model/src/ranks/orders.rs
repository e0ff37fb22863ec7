//! What the first rank tells the others.

use std::collections::HashMap;

use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use troop_bus::{Batch, Bus, config_of};
use troop_spec::map::identity;

use super::{Ranks, mpi};
use crate::{Settings, Station};

/// A call on a station.
#[derive(Serialize, Deserialize)]
pub enum Order<'a> {
    Build([u32; identity::BLOCK.registers.len()]),
    Transfer(Batch<'a>),
    Wait { address: u32, mask: u32, value: u32, clocks: u64 },
    Save,
    Restore(&'a [u8]),
    Drop,
    Quit,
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
            (Order::Build(identity), _) => {
                let config = config_of(identity).expect("the first rank has checked it");
                let station = Station::build(&config, Settings::from_env(), ranks, number);
                stations.extend(station.map(|station| (number, station)));
            }
            (Order::Transfer(batch), Some(station)) => drop(batch.run(station)),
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
