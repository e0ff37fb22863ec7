use rstest::rstest;

use super::*;

/// Runs `messages` with each of `faults` in turn.
fn check_each(
    backend: &Backend,
    stations: u32,
    messages: u64,
    faults: impl Iterator<Item = Fault>,
) {
    for (seed, fault) in (1..).zip(faults) {
        let traffic = Traffic { faults: vec![fault], ..Traffic::new(messages, seed) };
        let report = traffic.check(backend, Topology::new(stations).unwrap()).unwrap();
        println!("{stations} stations, {fault:?}: {report}");
        assert!(report.attempts > messages);
    }
}

/// Noise, and then each router dead.
fn every_fault(stations: u32) -> impl Iterator<Item = Fault> {
    [Fault::Noise(0.001)]
        .into_iter()
        .chain(Topology::new(stations).unwrap().routers().map(Fault::Dead))
}

#[rstest]
fn no_fault_loses_a_message_and_a_dead_router_is_named(
    #[values(Backend::Verilator, Backend::Model)] backend: Backend,
    #[values(4, 16)] stations: u32,
) {
    check_each(&backend, stations, 400, every_fault(stations));
}

#[rstest]
fn a_crowd_with_noise_and_a_dead_router_gets_through(
    #[values(Pattern::Hotspot, Pattern::Shift)] pattern: Pattern,
    #[values(Mix::Writes, Mix::Reads, Mix::Rops)] mix: Mix,
) {
    let faults = ["router:1.0", "noise:0.001"].map(|it| it.parse().unwrap()).into();
    let traffic = Traffic { pattern, mix, faults, ..Traffic::new(200, 1) };
    traffic.check(&Backend::Verilator, Topology::new(16).unwrap()).unwrap();
}

/// Nearly nothing gets through this, but what does must be right.
#[test]
fn heavy_noise_corrupts_and_duplicates_nothing() {
    let cluster = troop_backend::cluster(
        &Backend::Verilator,
        Topology::new(4).unwrap(),
        &Request::new(NETWORKED),
    );
    let traffic = Traffic { faults: vec![Fault::Noise(0.015)], ..Traffic::new(100, 1) };
    let report = traffic.run(&*cluster.unwrap(), |_, _| {}).unwrap();
    assert!(report.delivered > 30 && report.lost > 5, "{report}");
    assert_eq!(report.corrupted + report.duplicated, 0, "{report}");
}

#[test]
fn a_seed_repeats_to_the_clock() {
    let traffic = Traffic { faults: vec![Fault::Noise(0.001)], ..Traffic::new(60, 5) };
    let run = || traffic.check(&Backend::Verilator, Topology::new(4).unwrap()).unwrap();
    assert_eq!(run(), run());
}

#[test]
fn the_model_has_64_stations_too() {
    check_each(&Backend::Model, 64, 2000, every_fault(64).step_by(16));
}

#[test]
#[ignore = "sends 90,000 messages"]
fn the_network_of_16_stations_at_length() {
    check_each(&Backend::Verilator, 16, 10_000, every_fault(16));
}

#[test]
#[ignore = "simulates 64 stations under Verilator"]
fn the_network_of_64_stations_with_each_router_dead() {
    check_each(&Backend::Verilator, 64, 640, every_fault(64));
}

#[test]
#[ignore = "simulates 64 stations under Verilator"]
fn the_network_of_64_stations_at_length() {
    check_each(&Backend::Verilator, 64, 10_000, every_fault(64).step_by(15));
}
