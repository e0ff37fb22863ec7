//! What a board with a header has beside its first station.

use troop_bus::Bus;
use troop_spec::map::{
    header::STRIDE,
    identity::SCRATCH,
    wapers::{CONTROL, DATA},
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
