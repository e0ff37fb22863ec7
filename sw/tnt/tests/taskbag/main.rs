//! A server with clients in threads, on loopback.

mod bags;
mod channel;
mod console;
mod faults;
mod journal;
mod listener;
mod nearest;
mod proxy;
mod relay;

use std::{
    collections::BTreeMap,
    thread,
    time::{Duration, Instant},
};

use troop_tnt::{Client, Farm, Outcome, Server, Status, TaskId};

fn farm(options: &str) -> Farm {
    Farm::from_words(Farm::split(options).unwrap()).unwrap()
}

/// Task n is the byte n.
fn server(options: &str, tasks: u8) -> Server {
    let server = Server::open(&farm(options), "test", b"common".to_vec()).unwrap();
    (0..tasks).for_each(|task| assert_eq!(server.add(vec![task]).unwrap(), task.into()));
    server
}

fn join(server: &Server) -> Client {
    Client::join(server.ticket().clone()).unwrap()
}

fn doubler(server: &Server) -> thread::JoinHandle<()> {
    let client = join(server);
    thread::spawn(|| client.serve(|task| Ok(task.repeat(2))).unwrap())
}

fn results(server: &Server) -> BTreeMap<TaskId, Outcome> {
    let mut all = BTreeMap::new();
    while let Some((id, outcome)) = server.next_result().unwrap() {
        assert_eq!(all.insert(id, outcome), None, "task {id} is delivered twice");
    }
    all
}

fn doubled(tasks: impl IntoIterator<Item = u8>) -> BTreeMap<TaskId, Outcome> {
    tasks.into_iter().map(|task| (task.into(), Ok(vec![task; 2]))).collect()
}

fn until(mut holds: impl FnMut() -> bool) {
    let since = Instant::now();
    while !holds() {
        assert!(since.elapsed() < Duration::from_secs(30), "it never happens");
        thread::sleep(Duration::from_millis(1));
    }
}

/// Those of the first 1,000 tasks that are there.
fn having(server: &Server, status: Status) -> Vec<TaskId> {
    (0..1000).filter(|&id| server.find(id) == Some(status)).collect()
}

fn named(ticket: &troop_tnt::Ticket, name: &str) -> Client {
    let mut client = Client::connect(ticket.clone()).unwrap();
    client.register(Some(name)).unwrap();
    client
}
