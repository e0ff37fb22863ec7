//! The RN1 network, with a dead router and noise.

use rstest::rstest;
use troop_backend::{Backend, NETWORKED, Request};
use troop_msm::{Ends, Reader, Rn1Interface, Settings, Shape, Writer};
use troop_net::{Faults, Net};
use troop_spec::net::Topology;

use crate::script::play;

fn on_a_faulty_network(on: &Backend, frames: u64) {
    let (topology, shape) = (Topology::new(16).unwrap(), Shape::new(6, 16).unwrap());
    let cluster = troop_backend::cluster(on, topology, &Request::new(NETWORKED)).unwrap();
    let faults = ["router:1.2", "noise:0.001"].map(|fault| fault.parse().unwrap());
    cluster.inject(Faults::new(topology, &faults, 1).unwrap());
    let [writing, reading] = [3, 9].map(|number| {
        let mut settings = Settings::default();
        settings.station = Some(
            Rn1Interface::new(
                Net::open(cluster.station(number), cluster.settings(number)).unwrap(),
            )
            .unwrap(),
        );
        settings
    });
    let writer = Writer::connect(Ends::new(0, 0, 9, 1), shape, &writing).unwrap();
    play(writer, Reader::connect(Ends::new(0, 1, 3, 0), shape, &reading).unwrap(), shape, frames);
}

#[rstest]
fn no_fault_tears_a_frame(#[values(Backend::Verilator, Backend::Model)] on: Backend) {
    on_a_faulty_network(&on, 100);
}

#[test]
#[ignore = "sees 2,000 frames on Verilator"]
fn the_channels_outlast_a_faulty_network() {
    on_a_faulty_network(&Backend::Verilator, 2000);
}
