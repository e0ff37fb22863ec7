//! What becomes of an attempt between net-out and net-in.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use troop_net::Faults;
use troop_spec::net::{Kind, Outcome, Socket, Status, Topology, back_off_bits, status_fields};

use super::{
    Member,
    net_in::{Frame, NetIn, Response},
};

/// Across a cable, a station's number need not be its place.
fn net_in_of(members: &mut [Member], number: u32) -> Option<&mut NetIn> {
    members.iter_mut().find(|it| it.net_out.number == number).map(|it| &mut it.net_in)
}

pub struct Network {
    topology: Topology,
    faults: Faults,
    dice: ChaCha8Rng,
}

impl Network {
    pub fn new(topology: Topology, faults: Faults) -> Self {
        Self { topology, faults, dice: ChaCha8Rng::seed_from_u64(faults.seed) }
    }

    /// Does what is due at the net-out in `place`: an attempt, or the end of its patience.
    pub fn step(&mut self, members: &mut [Member], place: usize, now: u64) {
        let net_out = &mut members[place].net_out;
        let Some(frame) = net_out.frame() else {
            let (caller, other) = (net_out.number, net_out.time_out(now));
            return net_in_of(members, other).into_iter().for_each(|it| it.forsake(caller));
        };
        let stages = net_out.stages();
        let port = net_out.port_to_retry().unwrap_or_else(|| self.dice.random_range(0..2));
        let (status, reached) = self.travel(place as u32, port, stages, &frame);
        let response = reached.and_then(|at| members.get_mut(at as usize)).map(|other| {
            other.net_in.expire(now);
            let intact = other.net_out.number == frame.destination
                && stages == self.topology.stages()
                && !self.damages(frame.body.len(), 1);
            if intact {
                other.net_in.receive(&frame, &mut other.station.memory)
            } else {
                Response::Corrupt
            }
        });
        let net_in = match response {
            _ if frame.kind == Kind::Post => return members[place].net_out.finish(now),
            Some(Response::Reply(kind, words)) => {
                return self.reply(members, place, status, (kind, words), now);
            }
            Some(Response::Later) => return members[place].net_out.listen(status, now),
            Some(Response::Busy) => Outcome::Blocked,
            Some(Response::Corrupt) => Outcome::Corrupt,
            None => Outcome::Silent,
        };
        self.fail(&mut members[place], status, net_in, now);
    }

    /// Brings each waiting caller its answer, if the host has given one.
    pub fn answer(&mut self, members: &mut [Member], now: u64) {
        for place in 0..members.len() {
            if let Some(status) = members[place].net_out.listening()
                && let Some(other) = net_in_of(members, status.destination())
                && let Some(answer) = other.answer(status.source())
            {
                self.reply(members, place, status, answer, now);
            }
        }
    }

    fn reply(
        &mut self,
        members: &mut [Member],
        place: usize,
        status: Status,
        (kind, words): (Kind, Vec<u32>),
        now: u64,
    ) {
        if self.damages(words.len(), self.topology.stages() + 1) {
            return self.fail(&mut members[place], status, Outcome::Corrupt, now);
        }
        members[place].net_out.succeed(status, kind, words, now);
        if kind == Kind::LastAnswer
            && let Some(other) = net_in_of(members, status.destination())
        {
            other.forsake(status.source());
        }
    }

    fn fail(&mut self, member: &mut Member, status: Status, net_in: Outcome, now: u64) {
        let net_out = &mut member.net_out;
        let crowding = if net_in == Outcome::Blocked { net_out.attempts + 1 } else { 0 };
        let rest = self.dice.random_range(0..1 << back_off_bits(crowding));
        net_out.fail(status.with(net_out.stages(), net_in), now, rest);
    }

    /// Takes a frame through the routers. Gives its status so far, and the place that it has reached.
    fn travel(
        &mut self,
        place: u32,
        port: u32,
        stages: u32,
        frame: &Frame,
    ) -> (Status, Option<u32>) {
        let mut status = Status(
            status_fields::SOURCE.put(frame.source)
                | status_fields::DESTINATION.put(frame.destination)
                | status_fields::PORT.put(port),
        );
        let mut start = Socket::Station(place, port);
        loop {
            let is_lost = self.loses_turn(start);
            let (router, input) = match self.topology.follow(start) {
                Some(Socket::Router(router, input)) => (router, input),
                Some(Socket::Station(place, _)) if !is_lost && !self.faults.is_dead(place) => {
                    return (status, Some(place));
                }
                _ => return (status, None),
            };
            let silent = is_lost
                || self
                    .topology
                    .number_of(router)
                    .is_some_and(|it| self.faults.dead >> it & 1 == 1);
            if silent || self.damages(frame.body.len(), 1) {
                let outcome = if silent { Outcome::Silent } else { Outcome::Corrupt };
                return ((router.stage..stages).fold(status, |it, at| it.with(at, outcome)), None);
            }
            let choice = if self.topology.is_last(router) {
                input / 4
            } else {
                self.dice.random_range(0..2)
            };
            status.0 |= status_fields::CHOICES.put(choice << router.stage);
            let direction = self.topology.direction(router.stage, frame.destination);
            start = Socket::Router(router, 2 * direction + choice);
        }
    }

    /// Whether the link from `start` is cut, or noise there hits the symbol that asks for a report.
    fn loses_turn(&mut self, start: Socket) -> bool {
        matches!(start, Socket::Station(place, port) if self.faults.is_cut(place, port))
            || self.faults.noise > 0.0 && self.dice.random_bool(self.faults.noise)
    }

    /// Whether noise hits a frame with a body of `words` on any of `links` links.
    fn damages(&mut self, words: usize, links: u32) -> bool {
        let symbols = (4 * (words as i32 + 2) + 1) * links as i32;
        self.faults.noise > 0.0 && !self.dice.random_bool((1.0 - self.faults.noise).powi(symbols))
    }
}
