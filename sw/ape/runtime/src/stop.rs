//! Why a program stops, in the terms of its source.

use std::fmt;

use troop_object::{Location, Program};
use troop_spec::{
    isa::{Flags, address},
    map::ape::*,
};

use crate::report::{EXCEPTIONS, Snapshot};

/// Why [`Machine::resume`](crate::Machine::resume) has returned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The program has ended. Resuming gives this again.
    Exit,
    /// The program has failed. Resuming gives this again.
    Failure(Failure),
    /// It has come to a `pause`.
    Pause,
    /// It has written this line.
    Output(String),
    /// It has come to a [breakpoint](crate::Machine::set_breakpoints).
    Breakpoint,
    /// It has run for all the cycles that it was given.
    Limit,
}

/// A place in a program's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The name of the file.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The character in the line, from 1.
    pub column: u32,
}

impl Place {
    pub(crate) fn of(program: &Program, word: u32, fault: Option<Fault>) -> Option<Self> {
        Self::at(program, program.location(word, fault)?)
    }

    /// The place that a location of `program` means.
    pub fn at(program: &Program, at: Location) -> Option<Self> {
        let file = program.files.get(at.file as usize)?.clone();
        Some(Self { file, line: at.line, column: at.column })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A fault of the machine, or a failure that the program declares, such as a false `assert`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[error("{}: {message}", .place.as_ref().map_or(format!("word {}", .word), Place::to_string))]
pub struct Failure {
    /// The fault, unless the program declared the failure.
    pub fault: Option<Fault>,
    /// What happened, with the node and the address where they are known.
    pub message: String,
    /// The program word to blame.
    pub word: u32,
    /// The source of that word.
    pub place: Option<Place>,
}

impl Failure {
    pub(crate) fn new(program: &Program, word: u32, fault: Option<Fault>, message: String) -> Self {
        Self { fault, message, word, place: Place::of(program, word, fault) }
    }

    /// Explains `fault`; `flags` are those of the node at fault.
    pub(crate) fn of(program: &Program, fault: Fault, core: &Snapshot, flags: Flags) -> Self {
        let [word, value, node] = [FAULT_PC, FAULT_VALUE, FAULT_NODE].map(|it| core.get(it));
        let message = match (fault, address::split(value)) {
            (Fault::Bounds, _) => match program.checks.get(&word) {
                Some(check) => check.explain(value),
                None => format!("the index {} is out of range", value as i32),
            },
            (Fault::DivideByZero, _) => format!("integer division by zero: {} / 0", value as i32),
            (Fault::Address, Some((_, word))) => {
                format!("address {word} lies past the end of node memory")
            }
            (Fault::Address, None) => {
                format!("address {value:#010x} is negative or has two directions")
            }
            (Fault::Memory, route) => {
                let (way, word) = route.unwrap_or_default();
                let node = way.map_or(node, |way| program.mesh.neighbour(node, way));
                crate::Error::Lost { node, word }.to_string()
            }
            (Fault::Exception, _) => {
                let trapped = Flags(flags.0 & core.get(TRAP_FLAGS) as u8);
                let raised = EXCEPTIONS.iter().filter(|(flag, _)| trapped.intersects(*flag));
                let names: Vec<_> = raised.map(|&(_, name)| name).collect();
                format!("{} on node {node}", names.join(" or "))
            }
        };
        Self::new(program, word, Some(fault), message)
    }
}
