//! AFAPI's conformance suite. Each process makes up everyone's values from one seed, so it can work out
//! by itself what each call must give.

mod numbers;

use std::{
    fmt::Debug,
    ops::{BitAnd, BitOr, Not},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use rand::Rng;
use troop_afapi::{Add, And, Group, Integer, Max, Min, Mul, Op, Or};

use self::numbers::{Number, Style};
use crate::{SeededRng, seeded};

/// The rounds that it takes to try each style of values, and a mask with each kind of call.
pub const ROUNDS: usize = Style::ALL.len();

/// Takes this process's part in `rounds` rounds of every call, and gives how many results it has checked.
pub fn conform(group: &mut Group, seed: u64, rounds: usize) -> Result<u64> {
    let (me, nproc) = (group.iproc(), group.nproc());
    let mut suite = Suite { group, rng: seeded(seed), me, nproc, counted: Vec::new(), checked: 0 };
    for round in 0..rounds {
        let style = Style::ALL[round % ROUNDS];
        suite
            .round(style, (round + round / ROUNDS) % 2 == 1)
            .with_context(|| format!("process {me}, round {round}"))?;
    }
    Ok(suite.checked)
}

struct Suite<'a> {
    group: &'a mut Group,
    rng: SeededRng,
    me: usize,
    nproc: usize,
    /// The processes whose values count.
    counted: Vec<usize>,
    checked: u64,
}

fn mask(processes: impl IntoIterator<Item = usize>) -> u64 {
    processes.into_iter().map(|process| 1 << process).sum()
}

impl Suite<'_> {
    /// Makes a call, at which now and then one process is late or has a signal.
    fn check<T: Debug>(
        &mut self,
        what: &dyn Debug,
        expected: T,
        call: impl FnOnce(&mut Group) -> troop_afapi::Result<T>,
    ) -> Result<()> {
        let [late, signaller] = [32, 8].map(|rarity| self.rng.random_range(0..rarity * self.nproc));
        let signal = (signaller < self.nproc).then(|| self.rng.random_range(1..=i32::MAX as u32));
        if late == self.me {
            thread::sleep(Duration::from_millis(2));
        }
        signal.filter(|_| signaller == self.me).map(|it| self.group.signal(it)).transpose()?;
        let found = call(self.group)?;
        // As text, which tells −0 from 0 and takes a NaN for itself.
        ensure!(
            format!("{found:?}") == format!("{expected:?}"),
            "{what:?} gave {found:?}, not {expected:?}"
        );
        let signals = [self.group.signalled(), self.group.signalled()];
        ensure!(
            signals == [signal, None],
            "{what:?} brought the signals {signals:?}, not {signal:?}"
        );
        self.checked += 1;
        Ok(())
    }

    fn round(&mut self, style: Style, masked: bool) -> Result<()> {
        let sure = self.rng.random_range(0..self.nproc);
        self.counted =
            (0..self.nproc).filter(|&it| !masked || it == sure || self.rng.random()).collect();
        let place = self.counted.iter().position(|&it| it == self.me);
        let (given, expected) =
            (mask(self.counted.clone()), (self.counted.len(), place, self.counted[0]));
        self.check(&"enqueue", expected, |group| {
            group.enqueue(if masked { given } else { u64::MAX })?;
            Ok((group.population(), group.enumerate(), group.select_first()))
        })?;
        self.check(&"wait", (), Group::wait)?;
        [0.0, 0.5, 1.0].into_iter().try_for_each(|chance| self.flags(chance))?;

        let votes = Vec::from_iter(
            (0..self.nproc).map(|_| self.rng.random_range(0..=self.nproc).checked_sub(1)),
        );
        let (own, voters) = (votes[self.me], self.those(|it| votes[it] == Some(self.me)));
        self.check(&("vote", &votes), voters, |group| group.vote(own))?;

        self.integers::<i8>(style)?;
        self.integers::<u8>(style)?;
        self.integers::<i16>(style)?;
        self.integers::<u16>(style)?;
        self.integers::<i32>(style)?;
        self.integers::<u32>(style)?;
        self.integers::<i64>(style)?;
        self.integers::<u64>(style)?;
        self.values::<f32>(style)?;
        self.values::<f64>(style).map(drop)
    }

    fn those(&self, test: impl Fn(usize) -> bool) -> u64 {
        mask(self.counted.iter().copied().filter(|&it| test(it)))
    }

    fn flags(&mut self, chance: f64) -> Result<()> {
        let flags = Vec::from_iter((0..self.nproc).map(|_| self.rng.random_bool(chance)));
        let (own, set) = (flags[self.me], self.those(|it| flags[it]));
        self.check(&("waitvec", &flags), set, |group| group.waitvec(own))?;
        self.check(&("any", &flags), set != 0, |group| group.any(own))?;
        self.check(&("all", &flags), set == self.those(|_| true), |group| group.all(own))?;
        self.check(&("count", &flags), set.count_ones() as usize, |group| group.count(own))
    }

    fn integers<T>(&mut self, style: Style) -> Result<()>
    where
        T: Number + Integer + Default + Not<Output = T> + BitAnd<Output = T> + BitOr<Output = T>,
    {
        let values = self.values::<T>(style)?;
        self.folds(And, &values, !T::default(), |a, b| a & b)?;
        self.folds(Or, &values, T::default(), |a, b| a | b)
    }

    fn values<T: Number>(&mut self, style: Style) -> Result<Vec<T>> {
        let values = T::make(style, self.nproc, &mut self.rng);
        let (me, own) = (self.me, values[self.me]);
        let sources = Vec::from_iter((0..self.nproc).map(|_| self.rng.random_range(0..self.nproc)));
        let (putter, exactly) = (sources[0], |value: T| (value, value.bits()));
        let put = (putter == me).then_some(own);
        self.check(&("bcast", &values), exactly(values[putter]), |group| {
            group.bcast(put).map(exactly)
        })?;
        let source = sources[me];
        self.check(&("putget", &values), exactly(values[source]), |group| {
            group.putget(own, source).map(exactly)
        })?;
        let all = |values: Vec<T>| Vec::from_iter(values.into_iter().map(exactly));
        self.check(&"gather", all(values.clone()), |group| group.gather(own).map(all))?;

        let mut sorted = self.counted.clone();
        sorted.sort_by(|&a, &b| values[a].order(values[b]));
        self.check(&("rank", &values), sorted.iter().position(|&it| it == me), |group| {
            group.rank(own)
        })?;
        let equals = self.those(|it| values[it].order(own).is_eq());
        self.check(&("match", &values), equals, |group| group.matches(own))?;

        let [zero, one, least, greatest] = T::IDENTITIES;
        self.folds(Add, &values, zero, T::plus)?;
        self.folds(Mul, &values, one, T::times)?;
        self.folds(Min, &values, greatest, T::lesser)?;
        self.folds(Max, &values, least, T::greater)?;
        Ok(values)
    }

    fn folds<T: Number>(
        &mut self,
        op: impl Op<T> + Debug,
        values: &[T],
        identity: T,
        combine: fn(T, T) -> T,
    ) -> Result<()> {
        let up_to = |last| {
            self.counted
                .iter()
                .filter(|&&it| it <= last)
                .map(|&it| values[it])
                .reduce(combine)
                .unwrap_or(identity)
        };
        let (own, whole, part) = (values[self.me], up_to(self.nproc), up_to(self.me));
        self.check(&("reduce", op, values), whole, |group| group.reduce(op, own))?;
        self.check(&("scan", op, values), part, |group| group.scan(op, own))
    }
}
