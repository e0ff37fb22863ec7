//! The registers, against the paper's numbers and plain arithmetic.

use std::{sync::Barrier, time::Duration};

use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;
use rstest::rstest;
use troop_afapi::{Group, Settings};
use troop_backend::{Backend, NETWORKED, Request, Wired};
use troop_bus::Bus;
use troop_sim::{Cable, Options, Wiring};
use troop_spec::map::wapers::*;

use self::On::*;
use crate::together;

/// Bare ports under Verilator, each on its own clock; the model's; or those of a cluster's stations.
#[derive(Clone, Copy, Debug, PartialEq)]
enum On {
    Verilator,
    Model,
    Cluster,
}

struct Ports {
    stations: Vec<Box<dyn Bus>>,
    clashes: Box<dyn Fn() -> Vec<String>>,
}

fn cabled(on: &On, count: u32, change: impl FnOnce(&mut Wiring)) -> Ports {
    let mut wiring = Wiring::default();
    change(&mut wiring);
    if *on == Verilator {
        let cable = Cable::new(count as usize, &wiring, &Options::default()).unwrap();
        let stations = (0..count as usize).map(|at| Box::new(cable.port(at)) as _).collect();
        let clashes = move || cable.take_clashes().iter().map(ToString::to_string).collect();
        return Ports { stations, clashes: Box::new(clashes) };
    }
    let mut request = Request::new(NETWORKED);
    request.rise_ns = Some(wiring.rise_ns);
    let backend = if *on == Model { Backend::Model } else { Backend::Verilator };
    let Wired { stations, cluster, .. } = Wired::new(&backend, count, &request).unwrap();
    Ports { stations, clashes: Box::new(move || cluster.as_ref().unwrap().take_clashes()) }
}

/// A register, once all has had time to rise.
fn settled(port: &mut impl Bus, register: troop_spec::map::Register) -> u32 {
    port.wait(STATUS.address, 0, 1, 64).unwrap();
    port.get(register).unwrap()
}

fn give(port: &mut impl Bus, kind: Kind, steps: u32, flag: Option<bool>, operand: u32) {
    let flag = flag.map_or(0, |flag| order::FLAGGED.mask() | order::FLAG.put(flag.into()));
    port.write(ORDERS.at(order::KIND.put(kind.code()) | steps | flag), &[operand]).unwrap();
}

fn finish(port: &mut impl Bus) -> (u32, u32) {
    (
        port.wait(STATE.address, state::BUSY.mask(), 0, 100_000).unwrap().unwrap(),
        port.get(RESULT).unwrap(),
    )
}

/// Every station holds line 0x02.
fn ready(wire: &mut Ports) -> &mut [Box<dyn Bus>] {
    wire.stations.iter_mut().for_each(|port| port.set(CONTROL, 0x26).unwrap());
    &mut wire.stations
}

#[rstest]
fn it_is_a_pcs_port_on_a_wired_and(#[values(Verilator, Model, Cluster)] on: On) {
    let mut wire = cabled(&on, 3, |_| {});
    let [a, b, c] = &mut wire.stations[..] else { unreachable!() };
    assert_eq!([DATA, STATUS, CONTROL].map(|it| settled(a, it)), [0xff, 0x78, 0x24]);
    for (first, second) in (0..256).map(|both| (both & 15, both >> 4)) {
        a.set(CONTROL, 0x20 | first).and_then(|()| b.set(CONTROL, 0x20 | second)).unwrap();
        assert_eq!(settled(c, CONTROL), 0x20 | (first | second) & 0x0b | first & second & 0x04);
    }
    a.set(DATA, 0x5a).unwrap();
    assert_eq!(settled(c, DATA), 0xff);
    a.set(CONTROL, 0x04).unwrap();
    assert_eq!([settled(c, DATA), settled(a, CONTROL) & 0x20, settled(a, STATE)], [0x5a, 0, 0]);
}

#[test]
fn a_line_falls_at_once_and_rises_slowly() {
    let mut wire = cabled(&Verilator, 2, |wiring| wiring.rise_ns = 2000);
    let [a, b] = &mut wire.stations[..] else { unreachable!() };
    b.set(CONTROL, 0x25).unwrap();
    assert!(a.wait(CONTROL.address, 1, 1, 6).unwrap().is_some());
    b.set(CONTROL, 0x24).unwrap();
    assert!(a.wait(CONTROL.address, 1, 0, 180).unwrap().is_none());
    assert!(a.wait(CONTROL.address, 1, 0, 40).unwrap().is_some());
}

#[rstest]
fn the_guard_ends_a_clash_and_the_wire_reports_it(#[values(Verilator, Model)] on: On) {
    let mut wire = cabled(&on, 2, |_| {});
    let [a, b] = &mut wire.stations[..] else { unreachable!() };
    for (port, byte) in [(&mut *a, 0x0f), (b, 0x1f)] {
        port.set(DATA, byte).and_then(|()| port.set(CONTROL, 0x04)).unwrap();
    }
    let guarded = state::GUARDED.mask();
    assert!(b.wait(STATE.address, guarded, guarded, 8).unwrap().is_some());
    b.set(CONTROL, 0x04).unwrap();
    assert_eq!([settled(b, CONTROL), settled(a, CONTROL), settled(a, DATA)], [0x24, 0x04, 0x0f]);
    b.set(CONTROL, 0x24).unwrap();
    assert_eq!(settled(b, STATE), 0);
    let clashes = (wire.clashes)();
    assert_eq!(clashes.len(), 1);
    assert!(
        on == Model || clashes[0].ends_with("driver 1 disagreed with another on bus_4"),
        "{clashes:?}"
    );
}

#[rstest]
fn no_engine_leaves_before_the_last_arrives(
    #[values(Verilator, Model)] on: On,
    #[values(2, 3, 5)] count: u32,
) {
    let (mut wire, mut dice) =
        (cabled(&on, count, |_| {}), ChaCha8Rng::seed_from_u64(count.into()));
    let ports = ready(&mut wire);
    for _ in 0..40 {
        ports.shuffle(&mut dice);
        for arrived in 0..ports.len() {
            assert!(
                ports[..arrived].iter_mut().all(|port| state::BUSY.is_set(settled(port, STATE)))
            );
            finish(&mut ports[arrived]);
            give(&mut ports[arrived], Kind::And, 0, None, 0);
        }
    }
}

#[rstest]
fn an_order_is_one_write(
    #[values(Verilator, Model, Cluster)] on: On,
    #[values(0, 300)] rise_ns: u32,
) {
    let (mut wire, mut dice) =
        (cabled(&on, 4, |it| it.rise_ns = rise_ns), ChaCha8Rng::seed_from_u64(5));
    let ports = ready(&mut wire);
    for _ in 0..150 {
        let (kind, flagged) = (Kind::ALL[dice.random_range(0..3)], dice.random::<bool>());
        let (common, flags) = (dice.random::<u32>(), [(); 4].map(|()| dice.random_bool(0.8)));
        let words = [(); 4].map(|()| common ^ dice.random::<u32>() >> dice.random_range(0..32));
        let (speaker, steps) = (
            dice.random_range(0..4),
            dice.random_range(1..=if kind == Kind::Hear { 4 } else { 32 }),
        );
        for (at, port) in ports.iter_mut().enumerate() {
            let kind = if kind == Kind::Hear && at == speaker { Kind::Say } else { kind };
            give(port, kind, steps, flagged.then_some(flags[at]), words[at]);
        }
        let (bits, whole) = match kind {
            Kind::And => (steps, words.into_iter().fold(!0, |all, word| all & word)),
            Kind::Least => (steps, words.into_iter().min().unwrap()),
            _ => (8 * steps, words[speaker]),
        };
        let flag = state::FLAG.put((flagged && flags == [true; 4]).into());
        for (port, word) in ports.iter_mut().zip(words) {
            assert_eq!(finish(port), (flag, word.unbounded_shl(bits) | whole >> (32 - bits)));
        }
    }
    assert_eq!((wire.clashes)(), [""; 0]);
}

#[rstest]
fn an_order_for_a_busy_engine_is_dropped_and_noted(#[values(Verilator, Model)] on: On) {
    let mut wire = cabled(&on, 2, |_| {});
    let [a, b] = ready(&mut wire) else { unreachable!() };
    [0xf000_0000, 0].into_iter().for_each(|operand| give(a, Kind::And, 4, None, operand));
    give(b, Kind::And, 4, None, 0x6000_0000);
    assert_eq!(finish(a), (state::OVERRUN.mask(), 6));
}

#[rstest]
fn only_writing_control_stops_the_engine(#[values(Verilator, Model)] on: On) {
    let mut wire = cabled(&on, 2, |_| {});
    let [a, _] = ready(&mut wire) else { unreachable!() };
    (0..2).for_each(|_| give(a, Kind::And, 4, None, 0));
    for register in [DATA, STATUS, MAP_HASH, STATE, RESULT, SETTLE] {
        a.set(register, 0x26).unwrap();
        assert_eq!(settled(a, STATE), state::BUSY.mask() | state::OVERRUN.mask());
    }
    a.set(CONTROL, 0x26).unwrap();
    assert_eq!([STATE, CONTROL, SETTLE].map(|it| settled(a, it)), [0, 0x26, 0x26]);
}

#[test]
fn a_host_may_take_the_bus_from_its_engine_in_any_clock() {
    let mut wire = cabled(&Verilator, 1, |_| {});
    for (settle, reads) in (2..5).flat_map(|settle| (0..40).map(move |reads| (settle, reads))) {
        let [port] = ready(&mut wire) else { unreachable!() };
        port.set(SETTLE, settle).unwrap();
        settled(port, STATE);
        give(port, Kind::Say, 1, None, 0x5a00_0000);
        (0..reads).for_each(|_| _ = port.get(STATE).unwrap());
        port.set(CONTROL, 0x04).unwrap();
        assert_eq!(settled(port, CONTROL), 0x04, "after {reads} reads");
    }
}

#[rstest]
#[case(2, 0)]
#[case(32, 1)]
fn a_lagging_data_line_needs_more_settling(#[case] settle: u32, #[case] heard: u32) {
    let mut wire = cabled(&Verilator, 2, |wiring| wiring.lag_ns = 300);
    let ports = ready(&mut wire);
    ports.iter_mut().for_each(|port| port.set(SETTLE, settle).unwrap());
    ports.iter_mut().for_each(|port| give(port, Kind::And, 2, None, 0x4000_0000));
    assert_eq!(finish(&mut ports[0]).1, heard);
}

/// The bus fails while it is in use: one of its wires is held low by a port that is no member.
#[rstest]
fn a_bus_that_goes_bad_gives_no_wrong_value(#[values(false, true)] toggles: bool) {
    let (cable, pause) =
        (Cable::new(3, &Wiring::default(), &Options::default()).unwrap(), Barrier::new(2));
    let values = [0xffff_1234_5678_9abc_u64, 0x8123_4567_89ab_cdef];
    together(2, |iproc| {
        let mut settings = Settings::new(iproc, 2);
        settings.toggles = toggles;
        let mut group = Group::on_station(cable.port(iproc), &settings).unwrap();
        assert_eq!(group.gather(values[iproc]).unwrap(), values);
        if pause.wait().is_leader() {
            assert_eq!(cable.take_clashes(), []);
            cable.port(2).set(CONTROL, 0x04).unwrap();
        }
        pause.wait();
        (0..2).for_each(|_| assert_eq!(group.gather(values[iproc]).unwrap(), values));
    });
    assert!(!cable.take_clashes().is_empty());
}

#[test]
fn a_time_out_names_the_process_that_has_not_come() {
    let cable = troop_model::Cable::new(3, false);
    let settings = |iproc| {
        let mut settings = Settings::new(iproc, 3);
        settings.timeout = Some(Duration::from_millis(200));
        settings
    };
    let alone = [
        Group::on_station(cable.port(0), &settings(0)),
        Group::in_memory("a time-out", &settings(0)),
    ];
    let said = alone.map(|outcome| outcome.err().unwrap().to_string());
    assert_eq!(
        said,
        ["p_init has waited 0.2 s for process 1", "p_init has waited 0.2 s for processes 1 and 2"]
    );
}
