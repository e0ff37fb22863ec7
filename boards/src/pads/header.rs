//! The pads of a header.

use troop_hdl::emit::Direction;
use troop_spec::wapers::{FIRST_BUS_PIN, FIRST_RX_PIN, FIRST_TX_PIN, HEADER};

use super::Pads;

/// What the names of the header's signals begin with, in the top inside.
const INSIDE: &str = "header_0_";

pub(super) fn add(pads: &mut Pads) {
    pads.hide(INSIDE);
    for (at, pin) in HEADER.into_iter().enumerate() {
        let (direction, wiring) = pad(at, pin);
        pads.port(pin, direction);
        wiring.iter().for_each(|it| pads.line(&format!("assign {it};")));
    }
}

fn pad(at: usize, pin: &str) -> (Direction, Vec<String>) {
    let both_ways = |enable, value, sense| {
        let wiring = [format!("{pin} = {enable} ? {value} : 1'bz"), format!("{sense} = {pin}")];
        (Direction::Inout, wiring.into())
    };
    let bit = |signal, first: usize| format!("{INSIDE}{signal}[{}]", at - first);
    match at {
        ..FIRST_BUS_PIN => both_ways(bit("pulls", 0), "1'b0".into(), bit("lines", 0)),
        FIRST_BUS_PIN..FIRST_TX_PIN => {
            both_ways(bit("speaks", at), bit("byte", FIRST_BUS_PIN), bit("bus", FIRST_BUS_PIN))
        }
        FIRST_TX_PIN..FIRST_RX_PIN => {
            (Direction::Output, vec![format!("{pin} = {}", bit("tx", FIRST_TX_PIN))])
        }
        _ => (Direction::Input, vec![format!("{} = {pin}", bit("rx", FIRST_RX_PIN))]),
    }
}
