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
        let report = traffic.check(backend, stations).unwrap();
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

/// Each dead router, cut link and dead station.
fn every_single_fault(stations: u32) -> impl Iterator<Item = Fault> {
    let links = (0..2 * stations).map(|link| Fault::Link(link / 2, link % 2));
    every_fault(stations).skip(1).chain(links).chain((0..stations).map(Fault::Station))
}

fn check_amid(noise: f64, backend: &Backend, stations: u32, faults: impl Iterator<Item = Fault>) {
    for (seed, fault) in (1..).zip(faults) {
        let (faults, messages) = (vec![fault, Fault::Noise(noise)], 10 * u64::from(stations));
        let traffic = Traffic { faults, ..Traffic::new(messages, seed) };
        traffic.check(backend, stations).unwrap();
    }
}

#[rstest]
fn every_single_fault_is_named_on_the_model(#[values(0.0, 0.0003, 0.001, 0.002)] noise: f64) {
    check_amid(noise, &Backend::Model, 16, every_single_fault(16));
}

#[rstest]
fn each_kind_of_fault_is_named_on_the_verilog(
    #[values(0.0, 0.001)] noise: f64,
    #[values("router:0.3", "link:5.0", "link:14.1", "station:9")] fault: Fault,
) {
    check_amid(noise, &Backend::Verilator, 16, [fault].into_iter());
}

#[rstest]
#[case(&["link:4.0", "link:5.0", "link:6.0"])]
#[case(&["station:2", "station:3"])]
#[case(&["router:1.1", "link:0.1", "station:12", "noise:0.001"])]
fn faults_do_not_hide_each_other(#[case] faults: &[&str]) {
    let faults = faults.iter().map(|it| it.parse().unwrap()).collect();
    let traffic = Traffic { faults, ..Traffic::new(400, 1) };
    traffic.check(&Backend::Model, 16).unwrap();
}

/// The parts that are blamed, whatever has become of the messages.
fn culprits(traffic: &Traffic, backend: &Backend, stations: u32) -> Vec<troop_net::Part> {
    traffic.diagnose(backend, stations).unwrap().1.verdict().culprits()
}

/// The heavier rates make long frames fail hundreds of times on the same links.
#[rstest]
#[case(Backend::Model, 16, 100)]
#[case(Backend::Verilator, 4, 12)]
fn noise_alone_blames_nobody(
    #[case] backend: Backend,
    #[case] stations: u32,
    #[case] messages: u64,
    #[values(0.0003, 0.003, 0.01, 0.1)] noise: f64,
) {
    let patterns = [Pattern::Uniform, Pattern::Hotspot, Pattern::Shift];
    let kinds = patterns.into_iter().flat_map(|it| [(it, Mix::Mixed), (it, Mix::Reads)]);
    for (seed, (pattern, mix)) in (1..).zip(kinds) {
        let faults = vec![Fault::Noise(noise)];
        let traffic = Traffic { pattern, mix, faults, ..Traffic::new(messages, seed) };
        assert_eq!(culprits(&traffic, &backend, stations), [], "{traffic:?}");
    }
}

#[rstest]
fn scant_traffic_never_blames_a_sound_part(#[values(2, 8, 24)] messages: u64) {
    for (seed, fault) in (1..).zip(every_single_fault(16)) {
        let traffic =
            Traffic { faults: vec![fault, Fault::Noise(0.001)], ..Traffic::new(messages, seed) };
        let blamed = culprits(&traffic, &Backend::Model, 16);
        assert!(blamed.iter().all(|&part| Some(part) == fault.part()), "{traffic:?}: {blamed:?}");
    }
}

#[rstest]
fn a_crowd_with_noise_and_a_dead_router_gets_through(
    #[values(Pattern::Hotspot, Pattern::Shift)] pattern: Pattern,
    #[values(Mix::Writes, Mix::Reads, Mix::Rops)] mix: Mix,
) {
    let faults = ["router:1.0", "noise:0.001"].map(|it| it.parse().unwrap()).into();
    let traffic = Traffic { pattern, mix, faults, ..Traffic::new(200, 1) };
    traffic.check(&Backend::Verilator, 16).unwrap();
}

/// Nearly nothing gets through this, but what does must be right.
#[test]
fn heavy_noise_corrupts_and_duplicates_nothing() {
    let traffic = Traffic { faults: vec![Fault::Noise(0.015)], ..Traffic::new(100, 1) };
    let (report, _) = traffic.diagnose(&Backend::Verilator, 4).unwrap();
    assert!(report.delivered > 30 && report.lost > 5, "{report}");
    assert_eq!(report.corrupted + report.duplicated, 0, "{report}");
}

#[test]
fn a_seed_repeats_to_the_clock() {
    let traffic = Traffic { faults: vec![Fault::Noise(0.001)], ..Traffic::new(60, 5) };
    let run = || traffic.check(&Backend::Verilator, 4).unwrap();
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

#[rstest]
#[ignore = "simulates 112 networks under Verilator"]
fn the_network_of_16_stations_with_every_single_fault(#[values(0.0, 0.001)] noise: f64) {
    check_amid(noise, &Backend::Verilator, 16, every_single_fault(16));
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
