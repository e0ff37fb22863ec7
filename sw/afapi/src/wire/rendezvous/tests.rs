//! Every order in which stations can come, write and look, and in which lines can rise.

use std::collections::HashMap;

use rstest::rstest;
use troop_spec::wapers::LINES;

use super::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Peer {
    rendezvous: Rendezvous,
    come: bool,
    /// What its port pulls, which lags behind what it means to.
    pulls: u32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct World {
    stations: Vec<Peer>,
    /// A line falls at once, and rises at any time after it is let go.
    high: u32,
}

impl World {
    fn free(&self) -> u32 {
        self.stations.iter().fold(LINES, |free, station| free & !station.pulls)
    }

    fn after(&self, at: usize) -> Option<Self> {
        let mut next = self.clone();
        let station = &mut next.stations[at];
        if !station.come || station.pulls != station.rendezvous.pulls() {
            (station.come, station.pulls) = (true, station.rendezvous.pulls());
        } else {
            let high = match station.rendezvous.look()? {
                Look::Until(lines, levels) => (self.high & lines == levels).then_some(true)?,
                Look::Door => self.high & DOOR == DOOR,
                // Data has had its time to settle.
                Look::Data => self.free() & DATA_LINE != 0,
            };
            station.rendezvous.advance(high);
        }
        next.high &= next.free();
        Some(next)
    }

    fn successors(&self) -> Vec<Self> {
        let rising =
            [DATA_LINE, A, B, C].into_iter().filter(|line| self.free() & !self.high & line != 0);
        let risen = rising.map(|line| Self { high: self.high | line, ..self.clone() });
        (0..self.stations.len()).filter_map(|at| self.after(at)).chain(risen).collect()
    }

    /// Once one is through, each of the others is through or at the last barrier of the last turn.
    fn is_safe(&self) -> bool {
        let states = || self.stations.iter().map(|station| station.rendezvous);
        let ending = |it: Rendezvous| {
            matches!(it.stage, Stage::At(C) | Stage::Joined) && it.answered && !it.goes_on()
        };
        states().all(|it| it.stage != Stage::Joined) || states().all(ending)
    }
}

/// `stale` is what each port pulls until its process comes.
fn check(stale: &[u32]) -> usize {
    check_sizes(stale, &vec![stale.len(); stale.len()])
}

/// `sizes` is what each takes the group's to be.
fn check_sizes(stale: &[u32], sizes: &[usize]) -> usize {
    let station =
        |(at, &pulls)| Peer { rendezvous: Rendezvous::new(at, sizes[at]), come: false, pulls };
    let differ = sizes.iter().any(|&size| size != sizes[0]);
    let mut first = World { stations: stale.iter().enumerate().map(station).collect(), high: 0 };
    first.high = first.free();
    let (mut worlds, mut numbers) = (vec![first.clone()], HashMap::from([(first, 0)]));
    let (mut sources, mut ends) = (vec![vec![]], Vec::new());
    for at in 0.. {
        let Some(world) = worlds.get(at) else { break };
        assert!(world.is_safe(), "{stale:?}");
        if world.stations.iter().all(|it| it.rendezvous.stage == Stage::Joined && it.pulls == A) {
            assert!(world.stations.iter().all(|it| it.rendezvous.differs == differ), "{sizes:?}");
            ends.push(at);
        }
        for next in world.successors() {
            let number = *numbers.entry(next).or_insert_with_key(|next| {
                worlds.push(next.clone());
                sources.push(Vec::new());
                worlds.len() - 1
            });
            sources[number].push(at);
        }
    }
    // The end can be reached from everywhere.
    let mut reaches = vec![false; worlds.len()];
    while let Some(at) = ends.pop() {
        if !std::mem::replace(&mut reaches[at], true) {
            ends.extend(&sources[at]);
        }
    }
    assert!(reaches.iter().all(|&it| it), "{stale:?} can get stuck");
    worlds.len()
}

#[rstest]
fn nobody_is_through_before_all_have_come_and_all_get_through(
    #[values(1, 2, 3, 4, 5)] nproc: usize,
) {
    assert!(check(&vec![0; nproc]) > nproc);
}

#[test]
fn whatever_a_port_was_left_holding() {
    for stale in 0..=0xff {
        check(&[stale & 15, stale >> 4]);
    }
    for left in [A, B, C, A | DATA_LINE] {
        (0..3).for_each(|at| _ = check(&[0, 1, 2].map(|it| if it == at { left } else { 0 })));
    }
}

#[test]
fn both_of_two_sizes_hear_of_the_other() {
    for size in 3..=MAX_PROCESSES {
        check_sizes(&[0, 0], &[2, size]);
        check_sizes(&[0, 0], &[size, size - 1]);
    }
}
