//! What AFAPI asks of a port: each call's bits and bytes are those that the manual gives.

use std::sync::mpsc::{Sender, channel};

use rstest::rstest;
use troop_afapi::{Group, Min, Settings};
use troop_bus::{Burst, Bus, Result};
use troop_model::Cable;
use troop_spec::map::wapers::{CONTROL, Kind, MAP_HASH, ORDERS, order};

use crate::{Call, refusal, together};

struct Tapped<B> {
    port: B,
    orders: Sender<u32>,
    /// What it shows instead of its map's hash.
    hash: Option<u32>,
}

impl<B: Bus> Bus for Tapped<B> {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> Result<()> {
        self.port.transfer(bursts)?;
        for burst in bursts {
            match burst {
                Burst::Write(at, ..) if *at >= ORDERS.at(0) => {
                    self.orders.send((*at - ORDERS.at(0)) / 4).unwrap()
                }
                Burst::Read(at, _, [word]) if *at == MAP_HASH.address => {
                    *word = self.hash.unwrap_or(*word)
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn wait(&mut self, address: u32, mask: u32, value: u32, clocks: u64) -> Result<Option<u32>> {
        self.port.wait(address, mask, value, clocks)
    }
}

/// The bits and the bytes that a call of two processes takes, after they have made it so many times.
fn cost(call: Call, before: u32, five_wires: bool) -> [u32; 2] {
    let cable = Cable::new(2, five_wires);
    together(2, |iproc| {
        let (orders, given) = channel();
        let port = Tapped { port: cable.port(iproc), orders, hash: None };
        let mut group = Group::on_station(port, &Settings::new(iproc, 2)).unwrap();
        (0..before).for_each(|_| call(&mut group).unwrap());
        given.try_iter().for_each(drop);
        call(&mut group).unwrap();
        let mut sums = [0; 2];
        for order in given.try_iter() {
            let is_bus = [Kind::Say, Kind::Hear].map(Kind::code).contains(&order::KIND.get(order));
            sums[0] += order::FLAGGED.get(order);
            sums[usize::from(is_bus)] += order::STEPS.get(order);
        }
        group.leave().unwrap();
        sums
    })[0]
}

/// A width of up to 32 is measured in 6 bits, and one more bit says that the guard has kept still.
#[rstest]
#[case::barrier(|it: &mut Group| it.wait(), [1, 0])]
#[case::any(|it: &mut Group| it.any(true).map(drop), [1 + 1, 0])]
#[case::flags(|it: &mut Group| it.count(true).map(drop), [1 + 2, 0])]
#[case::least(|it: &mut Group| it.reduce(Min, 5_u64).map(drop), [1 + 64, 0])]
#[case::short_type(|it: &mut Group| it.gather(1_u16).map(drop), [1 + 2 * 16, 0])]
#[case::zeros(|it: &mut Group| it.gather(0_u64).map(drop), [1 + 7, 0])]
#[case::narrow(|it: &mut Group| it.gather(0xffff_u32).map(drop), [1 + 6 + 2 * 16, 0])]
#[case::wide(|it: &mut Group| it.gather(0x10000_u32).map(drop), [1 + 6 + 1, 2 * 3])]
#[case::signal(|it: &mut Group| it.signal(3).and_then(|()| it.wait()), [1 + 1 + 24 + 32, 0])]
fn a_call_moves_no_more_than_it_must(#[case] call: Call, #[case] expected: [u32; 2]) {
    assert_eq!(cost(call, 1, false), expected);
}

#[test]
fn without_a_bus_wide_values_go_by_the_line() {
    assert_eq!(cost(|it| it.gather(0x10000_u32).map(drop), 1, true), [1 + 6 + 2 * 17, 0]);
}

#[test]
fn a_call_that_is_no_repeat_is_compared() {
    assert_eq!(cost(Group::wait, 0, false), [1 + 1 + 24, 0]);
}

#[test]
fn a_group_that_has_left_holds_no_line() {
    let cable = Cable::new(3, false);
    together(2, |iproc| {
        Group::on_station(cable.port(iproc), &Settings::new(iproc, 2))
            .and_then(Group::leave)
            .unwrap()
    });
    assert_eq!(cable.port(2).get(CONTROL).unwrap(), 0x24);
}

#[rstest]
#[case(0, "this station has no WAPERS port")]
#[case(1, "the WAPERS port has another register map")]
fn a_strange_port_is_refused(#[case] hash: u32, #[case] why: &str) {
    let port = Tapped { port: Cable::new(1, false).port(0), orders: channel().0, hash: Some(hash) };
    let said = refusal(Group::on_station(port, &Settings::new(0, 1)));
    assert!(said.starts_with(why), "{said}");
}
