//! A sub-server: a client of its root, and the server of clients of its own.

use std::{
    collections::HashMap,
    ffi::OsString,
    mem::take,
    thread,
    time::{Duration, Instant},
};

use crate::{
    Client, Farm, Result, Server,
    client::Traded,
    server::SILENCE,
    wire::{BAG_BYTES, Request, Results},
};

const TICK: Duration = Duration::from_millis(10);
/// The most tasks that it holds for each of its clients.
const MAX_DEPTH: usize = 1024;

/// Takes bags from `root` for the clients of `farm`, which run `command`, until the job is over.
pub fn relay(mut root: Client, farm: &Farm, command: &[OsString]) -> Result<()> {
    let server = Server::open(farm, root.kind(), root.common().into())?;
    server.start_clients(farm, command)?;
    // For each of its own numbers of tasks, the root's.
    let (mut held, mut depth) = (HashMap::new(), 2);
    let mut last_manned = Instant::now();
    loop {
        let done = match server.results(TICK)? {
            // Its console has quit. Leaving gives the root back the tasks that were not begun.
            None if !held.is_empty() => return Ok(()),
            done => done.unwrap_or_default(),
        };
        let mut done: Vec<_> = done
            .into_iter()
            .filter_map(|(id, outcome)| Some((held.remove(&id)?, outcome)))
            .collect();
        let clients = server.clients().len();
        if clients > 0 {
            last_manned = Instant::now();
        }
        // Not at once: the root would then never hear of a task that keeps killing its clients.
        let is_deserted = last_manned.elapsed() > farm.silence.unwrap_or(SILENCE);
        let deserted = held.extract_if(|&own, _| is_deserted && server.remove(own));
        let mut returned = deserted.map(|(_, id)| id).collect();
        // If it has had to wait for its clients, it will hold less; if they have had to wait for it, more.
        let has_results = !done.is_empty();
        if !has_results && !held.is_empty() {
            depth = 2.max(depth / 2);
        }
        loop {
            let (mut results, mut bytes) = (Results::new(), 0);
            while let Some((id, outcome)) = done.pop_if(|_| bytes < BAG_BYTES) {
                bytes += 16 + outcome.as_ref().map_or_else(String::len, Vec::len);
                results.push((id, outcome.map(Into::into)));
            }
            let most = Some((clients * depth).saturating_sub(held.len()) as u32);
            match root.trade(Request::Trade {
                results,
                returned: take(&mut returned),
                most,
                waits: false,
            })? {
                Traded::Tasks(tasks) => {
                    if has_results && !tasks.is_empty() && server.unfinished() < clients {
                        depth = MAX_DEPTH.min(2 * depth);
                    }
                    for (id, task) in tasks {
                        held.insert(server.add(task.into_vec())?, id);
                    }
                }
                Traded::Rejoined => held.drain().for_each(|(own, _)| _ = server.remove(own)),
                Traded::Finished => return Ok(()),
            }
            if done.is_empty() {
                break;
            }
        }
        if held.is_empty() {
            thread::sleep(TICK);
        }
    }
}
