//! MSM under attack by chance: killed processes, a bad relay, a faulty network.

mod datagrams;
mod partners;
mod script;
mod shm;
mod stations;
mod udp;

use std::{thread, time::Duration};

fn eventually(mut condition: impl FnMut() -> bool) {
    for _ in 0..60_000 {
        if condition() {
            return;
        }
        thread::sleep(Duration::from_millis(1));
    }
    panic!("it has not come about in a minute");
}
