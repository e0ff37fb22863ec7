//! Letting the program run: to a breakpoint, by lines, or by cycles.

use std::{collections::BTreeSet, sync::atomic::Ordering};

use troop_bus::Bus;
use troop_runtime::{Pace, Stop};
use troop_spec::isa::timing::CLOCKS_PER_WORD;
use troop_zz::{Token, Value};

use crate::{
    Debugger,
    commands::{Answer, DONE, number, refuse},
};

impl<B: Bus> Debugger<'_, B> {
    /// Runs for at most `cycles`, or to one of `words`, or until the program or its user wants to stop.
    fn run(&mut self, words: BTreeSet<u32>, cycles: u64) -> Answer<Stop> {
        if self.end.is_some() {
            return refuse("the program has ended", "its variables can still be printed");
        }
        self.machine.set_breakpoints(words)?;
        self.interrupt.store(false, Ordering::Relaxed);
        let (mut pace, limit) =
            (Pace::default(), self.machine.counters().cycles.saturating_add(cycles));
        loop {
            let left = limit - self.machine.counters().cycles;
            match pace.resume(self.machine, left)? {
                Stop::Output(line) => self.say(line),
                Stop::Limit if self.machine.counters().cycles < limit => {}
                stop => {
                    self.end = matches!(stop, Stop::Exit | Stop::Failure(_)).then(|| stop.clone());
                    return Ok(stop);
                }
            }
            if self.interrupt.load(Ordering::Relaxed) {
                return Ok(Stop::Limit);
            }
        }
    }

    /// Says where the program has come to, and gives the name of that place's scope.
    fn arrive(&mut self, stop: &Stop) -> Answer {
        let place = self.name_of(self.word());
        match stop {
            Stop::Exit => self.say(format!(
                "the program has ended, after {} cycles",
                self.machine.counters().cycles
            )),
            Stop::Failure(failure) => self.say(format!("the program has failed at {failure}")),
            Stop::Pause => self.say(format!("paused, before {place}")),
            Stop::Breakpoint => self.say(format!("stopped at {place}")),
            _ => self.say(format!("stopped within {place}, at word {}", self.word())),
        }
        if let Some(at) = self.location(self.word()).filter(|_| self.end != Some(Stop::Exit)) {
            self.list(at.line, at.line);
        }
        if self.end.is_some() {
            let warnings = troop_runtime::warnings(&self.machine.report()?);
            warnings.iter().for_each(|warning| self.say(format!("warning: {warning}")));
        }
        Ok(Value::Name(self.routine().as_deref().unwrap_or("debug_main").into()))
    }

    /// Goes to the first line, if the program has any.
    pub(crate) fn start(&mut self, _: &[Token]) -> Answer {
        if self.stops().is_empty() {
            self.say(
                "this program is optimised: it has no lines to stop at, and its variables may lag",
            );
            return self.arrive(&Stop::Limit);
        }
        self.by_lines(1)
    }

    pub(crate) fn go_on(&mut self, _: &[Token]) -> Answer {
        let stop = self.run(self.breakpoints.clone(), u64::MAX)?;
        self.arrive(&stop)
    }

    pub(crate) fn step(&mut self, arguments: &[Token]) -> Answer {
        if self.stops().is_empty() {
            return refuse(
                "there are no lines to stop at",
                "use `step cycle`, or build the program with -O0",
            );
        }
        self.by_lines(number(&arguments[0])?)
    }

    fn by_lines(&mut self, lines: u32) -> Answer {
        let words: BTreeSet<_> =
            self.stops().iter().map(|it| it.word).chain(self.breakpoints.clone()).collect();
        let mut stop = Stop::Breakpoint;
        for _ in 0..lines {
            stop = self.run(words.clone(), u64::MAX)?;
            if stop != Stop::Breakpoint || self.breakpoints.contains(&self.machine.pc()) {
                break;
            }
        }
        self.arrive(&stop)
    }

    pub(crate) fn cycles(&mut self, arguments: &[Token]) -> Answer {
        let cycles = u64::from(number(&arguments[0])?).next_multiple_of(CLOCKS_PER_WORD.into());
        let stop = self.run(self.breakpoints.clone(), cycles)?;
        self.arrive(&stop)
    }

    pub(crate) fn whereabouts(&mut self, _: &[Token]) -> Answer {
        let (word, cycles) = (self.word(), self.machine.counters().cycles);
        let routine = self.routine().map(|it| format!(", in {it}")).unwrap_or_default();
        self.say(format!("{}{routine}: word {word}, after {cycles} cycles", self.name_of(word)));
        DONE
    }
}
