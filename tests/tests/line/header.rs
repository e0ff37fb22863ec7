//! What a board with a header has beside its first station.

use troop_bus::{Bus, identify};
use troop_spec::map::{
    ape::{BROADCAST, DATA as DATA_MEMORY, NODE_MEMORY, PC, PROGRAM},
    header::STRIDE,
    identity::SCRATCH,
    net::net_out::NO_STATION,
    station::MEMORY,
    wapers::{CONTROL, DATA, SETTLE},
};

use crate::rig::*;

#[test]
fn each_port_of_a_cluster_speaks_to_all() {
    let rig = Rig::of("ulx3s-85f", "cluster");
    let mut ports = rig.open().stations().unwrap();
    for (speaker, byte) in [0x0f, 0x33, 0x55, 0xa0].into_iter().enumerate() {
        ports[speaker].set(DATA, byte).unwrap();
        ports[speaker].set(CONTROL, 0x04).unwrap();
        ports.iter_mut().for_each(|port| assert_eq!(port.get(DATA).unwrap(), byte));
        ports[speaker].set(CONTROL, 0x24).unwrap();
    }
}

#[test]
fn a_station_that_is_not_there_reads_as_zero() {
    let rig = Rig::of("icebreaker", "link");
    let mut line = rig.open();
    let scratch = |station: u32| SCRATCH.address + station * STRIDE;
    run(&mut line, &[0, 1, 2, 3].map(|it| write(scratch(it), &[7 + it])));
    let expected =
        [0, 1, 2, 3].map(|it| Access::Read(scratch(it), vec![if it == 0 { 7 } else { 0 }]));
    assert_eq!(
        (run(&mut line, &[0, 1, 2, 3].map(|it| read(scratch(it), 1))), line.repairs()),
        (expected.into(), 0)
    );
}

#[test]
fn each_station_of_a_full_board_has_every_device_to_itself() {
    let rig = Rig::of("ulx3s-85f", "full");
    let mut stations = rig.open().stations().unwrap();
    let registers = [SCRATCH, PC, NO_STATION, SETTLE].map(|it| it.address);
    let words = [MEMORY.at(4095), DATA_MEMORY.at(1023), PROGRAM.at(8191), NODE_MEMORY.at(1535)];
    let places = || (1..).zip(registers.into_iter().chain(words));
    for (number, station) in (0..).zip(&mut stations) {
        places().for_each(|(nth, at)| station.write(at, &[16 * number + nth]).unwrap());
        station.write(BROADCAST.base, &[number]).unwrap();
    }
    for (number, station) in (0..).zip(&mut stations) {
        let config = identify(station).unwrap();
        assert_eq!((config.nodes(), config.net.unwrap().stations(), config.wapers), (2, 5, true));
        for (nth, at) in places().chain([(0, NODE_MEMORY.base)]) {
            let mut word = [0];
            station.read(at, &mut word).unwrap();
            assert_eq!(word[0], if nth == 0 { number } else { 16 * number + nth }, "{at:#x}");
        }
    }
}
