//! A station's log of attempts, against the status words that its driver takes from the queue.

use rstest::rstest;
use troop_backend::Backend::{self, Model, Verilator};
use troop_net::{Log, Net, Settings};
use troop_spec::net::Kind;

use crate::rig::{cluster, inject};

#[rstest]
fn the_log_has_the_latest_attempts_and_counts_the_rest(#[values(Verilator, Model)] on: Backend) {
    let cluster = cluster(&on, 4);
    let open = |number| Net::open(cluster.station(number), Settings::new(number, 1)).unwrap();
    let (net, other) = (open(1), open(3));
    let region = other.allot(1).unwrap();
    let (mut bus, mut whole) = (net.bus(), Log::default());
    let start = cluster.clocks();
    let clocks =
        net.start(3, troop_net::Request::Read(region.first(), 1)).unwrap().wait().unwrap().clocks;
    net.write(3, region.first(), &[7]).unwrap();
    whole.fetch(&mut bus).unwrap();
    assert_eq!(
        Vec::from_iter(whole.attempts.iter().map(|it| (it.kind, it.stages))),
        [(Kind::Read, 1), (Kind::Write, 1)]
    );
    let late = whole.attempts[0].clocks - start - u64::from(clocks);
    assert!(late < 20 && whole.clocks() < cluster.clocks(), "{late}");

    // Each of these is tried 256 times.
    inject(&*cluster, &["station:3"]);
    let (mut fresh, mut statuses) = (Log::from_now(&mut bus).unwrap(), net.take_statuses());
    for _ in 0..2 {
        net.read(3, 0, &mut [0]).unwrap_err();
    }
    statuses.extend(net.take_statuses());
    fresh.fetch(&mut bus).unwrap();
    assert!(fresh.attempts.iter().map(|it| it.status).eq(statuses[2..].iter().copied()));
    assert!(fresh.attempts.is_sorted_by(|a, b| a.clocks < b.clocks));
    assert_eq!((fresh.attempts.len(), fresh.dropped), (512, 0));

    inject(&*cluster, &[]);
    net.read(3, region.first(), &mut [0]).unwrap();
    statuses.extend(net.take_statuses());
    statuses.remove(2);
    whole.fetch(&mut bus).unwrap();
    assert!(whole.attempts.iter().map(|it| it.status).eq(statuses));
    assert_eq!(whole.dropped, 1);
}
