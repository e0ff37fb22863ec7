//! The program's lines, and breakpoints on them.

use std::{collections::BTreeSet, path::Path};

use troop_bus::Bus;
use troop_object::{Line, Location};
use troop_runtime::Stop;
use troop_zz::Token;

use crate::{
    Debugger,
    commands::{Answer, DONE, carried, carry, number, refuse},
};

/// The lines that `list` shows on each side.
const CONTEXT: u32 = 5;
const OPTIMISED: &str = "this program is optimised: give its source, or build it with -O0";

/// The words at which a breakpoint stops.
type Spot = Vec<u32>;

impl<B: Bus> Debugger<'_, B> {
    pub(crate) fn stops(&self) -> &[Line] {
        &self.machine.program().debugging.lines
    }

    /// The word that the program is at, or that it has failed at.
    pub(crate) fn word(&self) -> u32 {
        if let Some(Stop::Failure(failure)) = &self.end { failure.word } else { self.machine.pc() }
    }

    /// The last line that starts at or before `word`.
    fn stop_before(&self, word: u32) -> Option<&Line> {
        self.stops()[..self.stops().partition_point(|it| it.word <= word)].last()
    }

    pub(crate) fn location(&self, word: u32) -> Option<Location> {
        let starting = self.stop_before(word).filter(|it| it.word == word);
        starting.map(|it| it.at).or_else(|| self.machine.program().location(word, None))
    }

    pub(crate) fn routine(&self) -> Option<String> {
        self.stop_before(self.word()).filter(|_| self.end != Some(Stop::Exit))?.routine.clone()
    }

    /// A file and a line, or else the word.
    pub(crate) fn name_of(&self, word: u32) -> String {
        let named = |at: Location| {
            format!("{}:{}", self.machine.program().files[at.file as usize], at.line)
        };
        self.location(word).map_or(format!("word {word}"), named)
    }

    fn here(&self) -> Location {
        self.location(self.word()).unwrap_or_default()
    }

    /// Shows some lines of the file that the program is in. False if it has not brought its text.
    pub(crate) fn list(&self, first: u32, last: u32) -> bool {
        let here = self.here();
        let Some(text) = self.machine.program().debugging.texts.get(here.file as usize) else {
            return false;
        };
        let marked = |has: &dyn Fn(&Line) -> bool| -> BTreeSet<_> {
            self.stops()
                .iter()
                .filter(|it| it.at.file == here.file && has(it))
                .map(|it| it.at.line)
                .collect()
        };
        let (breakable, set) =
            (marked(&|_| true), marked(&|it| self.breakpoints.contains(&it.word)));
        for (line, written) in (1..=last).zip(text.lines()).skip(first.saturating_sub(1) as usize) {
            let mark = [(&set, '*'), (&breakable, '.')].into_iter().find(|it| it.0.contains(&line));
            let arrow = if line == here.line && self.end != Some(Stop::Exit) { '>' } else { ' ' };
            self.say(
                format!("{line:5} {}{arrow} {written}", mark.map_or(' ', |it| it.1)).trim_end(),
            );
        }
        true
    }

    fn must_list(&self, first: u32, last: u32) -> Answer {
        if self.list(first, last) { DONE } else { refuse("there is no source to list", OPTIMISED) }
    }

    pub(crate) fn around(&mut self, _: &[Token]) -> Answer {
        self.must_list(
            self.here().line.saturating_sub(CONTEXT),
            self.here().line.saturating_add(CONTEXT),
        )
    }

    pub(crate) fn lines(&mut self, arguments: &[Token]) -> Answer {
        match (number(&arguments[0])?, number(&arguments[1])?) {
            (first, 0) => self.must_list(first, first.saturating_add(2 * CONTEXT)),
            (first, last) => self.must_list(first, last),
        }
    }

    pub(crate) fn at_line(&mut self, arguments: &[Token]) -> Answer {
        let (name, line) = (arguments[0].value.to_string(), number(&arguments[1])?);
        let files = &self.machine.program().files;
        let file = match files.iter().position(|file| Path::new(file).ends_with(&name)) {
            _ if name.is_empty() => self.here().file,
            Some(file) => file as u32,
            None => {
                return refuse(
                    format!("there is no file {name}"),
                    format!("there are {}", files.join(", ")),
                );
            }
        };
        let in_file = || self.stops().iter().filter(|it| it.at.file == file);
        let spot: Spot = in_file().filter(|it| it.at.line == line).map(|it| it.word).collect();
        let hint =
            match in_file().map(|it| it.at.line).min_by_key(|&it| (it < line, it.abs_diff(line))) {
                _ if !spot.is_empty() => return carry(spot),
                Some(near) => format!("line {near} does"),
                None => OPTIMISED.into(),
            };
        refuse(format!("line {line} takes no breakpoint"), hint)
    }

    pub(crate) fn at_routine(&mut self, arguments: &[Token]) -> Answer {
        let name = Some(arguments[0].value.to_string());
        match self.stops().iter().find(|it| it.routine == name) {
            Some(first) => carry(vec![first.word]),
            None if self.stops().is_empty() => refuse("there are no lines to stop at", OPTIMISED),
            None => refuse(format!("no subroutine `{}` is ever called", arguments[0].value), ""),
        }
    }

    pub(crate) fn at_word(&mut self, arguments: &[Token]) -> Answer {
        carry(vec![number(&arguments[0])?])
    }

    pub(crate) fn add_breakpoint(&mut self, arguments: &[Token]) -> Answer {
        let spot: Spot = carried(&arguments[0])?;
        let wanted: BTreeSet<_> = self.breakpoints.iter().chain(&spot).copied().collect();
        self.machine.set_breakpoints(wanted.clone())?;
        self.breakpoints = wanted;
        spot.iter()
            .take(1)
            .for_each(|&word| self.say(format!("breakpoint at {}", self.name_of(word))));
        DONE
    }

    pub(crate) fn list_breakpoints(&mut self, _: &[Token]) -> Answer {
        self.breakpoints
            .iter()
            .for_each(|&it| self.say(format!("breakpoint at {}, word {it}", self.name_of(it))));
        DONE
    }

    pub(crate) fn delete(&mut self, arguments: &[Token]) -> Answer {
        let removed =
            carried::<Spot>(&arguments[0])?.iter().filter(|it| self.breakpoints.remove(it)).count();
        if removed > 0 {
            DONE
        } else {
            refuse("there is no breakpoint there", "`break` lists them")
        }
    }

    pub(crate) fn delete_all(&mut self, _: &[Token]) -> Answer {
        self.breakpoints.clear();
        DONE
    }
}
