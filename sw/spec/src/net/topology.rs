//! Which port is wired to which.
//!
//! Each stage settles two bits of the destination, from the top. The stations that agree in the bits
//! so far are a *class*. Whatever feeds a class does so through two links, which lead to different
//! routers; and in the last stage a class has one crossbar in each of two routers.

use std::{fmt, str::FromStr};

use super::{PORTS, ROUTER_PORTS};

/// A network of 4, 16 or 64 stations, or one of the two that boards make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Topology {
    stages: u32,
    stations: u32,
}

/// Why there is no such network.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a network has 4, 16 or 64 stations, in 1, 2 or 3 stages")]
pub struct TopologyError;

/// One router. It prints as `STAGE.INDEX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Router {
    /// From 0, which is nearest to net-out.
    pub stage: u32,
    /// From 0, within its stage.
    pub index: u32,
}

/// One end of a link, with the number of its port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Socket {
    /// Net-out at a link's start, and net-in at its end.
    Station(u32, u32),
    /// An output at a link's start, and an input at its end. Outputs 2d and 2d + 1 go in direction d.
    Router(Router, u32),
}

impl Topology {
    /// Two `link` boards, back to back with no router.
    pub const PAIR: Self = Self { stages: 0, stations: 2 };
    /// A `cluster` board's four stations, and as the fifth whatever is at the end of its cable.
    pub const BOARD: Self = Self { stages: 2, stations: 5 };

    /// The network with this many stages.
    pub fn of_stages(stages: u32) -> Result<Self, TopologyError> {
        (1..=3)
            .contains(&stages)
            .then(|| Self { stages, stations: 1 << (2 * stages) })
            .ok_or(TopologyError)
    }

    /// The network of this many stations.
    pub fn new(stations: u32) -> Result<Self, TopologyError> {
        let topology = Self::of_stages(stations.trailing_zeros() / 2)?;
        if topology.stations() == stations { Ok(topology) } else { Err(TopologyError) }
    }

    /// The network, if any, that has so many stages and stations.
    pub fn of_shape(stages: u32, stations: u32) -> Option<Self> {
        let mut known = [Self::PAIR, Self::BOARD].into_iter().chain(Self::of_stages(stages));
        known.find(|&it| it == Self { stages, stations })
    }

    /// The smallest of the three that has room for this many.
    pub fn holding(stations: u32) -> Result<Self, TopologyError> {
        (1..=3).flat_map(Self::of_stages).find(|it| it.stations >= stations).ok_or(TopologyError)
    }

    /// The routers on a circuit.
    pub const fn stages(self) -> u32 {
        self.stages
    }

    /// Its stations, which are numbered from 0.
    pub const fn stations(self) -> u32 {
        self.stations
    }

    /// The routers in each stage.
    pub fn width(self) -> u32 {
        (self.stations() / 4).max(2)
    }

    /// Every router, stage by stage.
    pub fn routers(self) -> impl Iterator<Item = Router> {
        let stage = move |stage| (0..self.width()).map(move |index| Router { stage, index });
        (0..self.stages).flat_map(stage)
    }

    /// A router's place in [`routers`](Self::routers), if there is such a router.
    pub fn number_of(self, Router { stage, index }: Router) -> Option<u32> {
        (stage < self.stages && index < self.width()).then(|| stage * self.width() + index)
    }

    /// Whether a router works as two crossbars: inputs 0 to 3 reach only the even outputs, and the
    /// others only the odd ones.
    pub fn is_last(self, router: Router) -> bool {
        router.stage + 1 == self.stages
    }

    /// The direction in which `stage` sends a circuit to `destination`.
    pub fn direction(self, stage: u32, destination: u32) -> u32 {
        destination >> (2 * (self.stages - 1 - stage)) & 3
    }

    /// Where the link from `start` ends. Four stations leave half of each router unused.
    pub fn follow(self, start: Socket) -> Option<Socket> {
        match start {
            Socket::Station(station, port) if self == Self::PAIR => {
                Some(Socket::Station(1 - station, port))
            }
            _ if self == Self::BOARD => follow_on_board(start),
            Socket::Station(station, port) => Some(self.enter(0, 0, station, port)),
            Socket::Router(router, output) if self.is_last(router) => {
                let (direction, choice) = (output / 2, output % 2);
                let station =
                    4 * ((router.index + self.width() - choice) % self.width()) + direction;
                (station < self.stations()).then_some(Socket::Station(station, choice))
            }
            Socket::Router(Router { stage, index }, output) => {
                let (class, feeder) = (index / self.share(stage), index % self.share(stage));
                Some(self.enter(stage + 1, 4 * class + output / 2, feeder, output % 2))
            }
        }
    }

    /// Every link, from its start to its end.
    pub fn links(self) -> impl Iterator<Item = (Socket, Socket)> {
        let ports = |station| (0..PORTS as u32).map(move |port| Socket::Station(station, port));
        let outputs =
            |router| (0..ROUTER_PORTS as u32).map(move |output| Socket::Router(router, output));
        let starts = (0..self.stations()).flat_map(ports).chain(self.routers().flat_map(outputs));
        // Both ports of the station beyond a board's cable come in as its first.
        let starts =
            starts.filter(move |&it| self != Self::BOARD || it != Socket::Station(CABLED, 1));
        starts.filter_map(move |start| Some((start, self.follow(start)?)))
    }

    /// The routers of one class, in a stage before the last.
    fn share(self, stage: u32) -> u32 {
        self.width() >> (2 * stage)
    }

    /// The input that link `choice` of a class's `feeder` leads to.
    fn enter(self, stage: u32, class: u32, feeder: u32, choice: u32) -> Socket {
        let index = if stage + 1 == self.stages {
            (class + choice) % self.width()
        } else {
            // Four feeders that share one router are spread over the others for their second links.
            let share = self.share(stage);
            class * share + (feeder / 4 + choice * (1 + feeder % 4 % (share - 1))) % share
        };
        Socket::Router(Router { stage, index }, 4 * choice + feeder % 4)
    }
}

/// The station at the end of a `cluster` board's cable.
const CABLED: u32 = 4;

/// [`Topology::follow`] for [`Topology::BOARD`]. Every way to the cable ends in the second crossbar of
/// router 1.0, which is how they come to share it.
fn follow_on_board(start: Socket) -> Option<Socket> {
    let input = |stage, index, port| Some(Socket::Router(Router { stage, index }, port));
    match start {
        Socket::Station(CABLED, _) => input(0, 0, CABLED),
        Socket::Station(station, port) => input(0, port, station),
        Socket::Router(Router { stage: 0, index }, output @ 0..2) => input(1, output, index),
        Socket::Router(Router { stage: 0, index }, output @ 2..4) => {
            input(1, 0, 2 + 2 * index + output)
        }
        Socket::Router(Router { stage: 1, index: 0 }, 1) => Some(Socket::Station(CABLED, 0)),
        Socket::Router(Router { stage: 1, index }, output) if output % 2 == 0 => {
            Some(Socket::Station(output / 2, index))
        }
        Socket::Router(..) => None,
    }
}

impl FromStr for Topology {
    type Err = TopologyError;

    fn from_str(stations: &str) -> Result<Self, TopologyError> {
        Self::new(stations.trim().parse().map_err(|_| TopologyError)?)
    }
}

impl fmt::Display for Router {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{}", self.stage, self.index))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// The routers on every way from `start` to `to`.
    fn ways(net: Topology, start: Socket, to: u32) -> Vec<Vec<Router>> {
        let Socket::Router(router, input) = net.follow(start).unwrap() else {
            assert!(
                matches!(net.follow(start), Some(Socket::Station(reached, _)) if reached == to)
            );
            return vec![vec![]];
        };
        let choices = (0..2).filter(|&choice| !net.is_last(router) || choice == input / 4);
        let outputs = choices.map(|choice| 2 * net.direction(router.stage, to) + choice);
        let onward = outputs.flat_map(|output| ways(net, Socket::Router(router, output), to));
        onward.map(|rest| [vec![router], rest].concat()).collect()
    }

    #[test]
    fn every_way_arrives_and_no_router_lies_on_them_all() {
        for net in [4, 16, 64].map(|stations| Topology::new(stations).unwrap()) {
            let ends: HashSet<_> = net.links().map(|(_, end)| end).collect();
            assert_eq!(ends.len() as u32, 2 * net.stations() * (net.stages() + 1));
            for (from, to) in (0..net.stations().pow(2)).map(|n| (n >> (2 * net.stages), n)) {
                let from_port = |port| ways(net, Socket::Station(from, port), to % net.stations());
                let ways = [from_port(0), from_port(1)].concat();
                assert_eq!(ways.len(), 1 << net.stages());
                assert!(ways[0].iter().all(|router| ways.iter().any(|way| !way.contains(router))));
            }
        }
    }

    #[test]
    fn on_a_board_every_way_arrives_and_no_two_links_end_alike() {
        let net = Topology::BOARD;
        assert_eq!(
            net.links().map(|(_, end)| end).collect::<HashSet<_>>().len(),
            net.links().count()
        );
        for (from, to, port) in (0..50).map(|n| (n / 10, n % 5, n % 2)) {
            assert_eq!(ways(net, Socket::Station(from, port), to).len(), 2);
        }
    }

    #[test]
    fn the_sizes_are_three() {
        let routers = |stations| Some((stations, Topology::new(stations).ok()?.routers().count()));
        assert_eq!(Vec::from_iter((0..2000).filter_map(routers)), [(4, 2), (16, 8), (64, 48)]);
        let holding = |stations| Topology::holding(stations).map_or(0, Topology::stations);
        assert_eq!([0, 4, 5, 16, 17, 64, 65, u32::MAX].map(holding), [4, 4, 16, 16, 64, 64, 0, 0]);
    }
}
