//! Which function a process is in, so that processes that differ can be found and named.

use std::fmt;

use crate::value::{TYPE_NAMES, Value};

/// The collective functions.
#[derive(Clone, Copy)]
pub enum Function {
    Init,
    Exit,
    Wait,
    Waitvec,
    Any,
    All,
    Count,
    Vote,
    Enqueue,
    Bcast,
    Putget,
    Gather,
    Rank,
    Match,
    Reduce,
    Scan,
}

const FUNCTION_NAMES: [&str; 16] = [
    "init", "exit", "wait", "waitvec", "any", "all", "count", "vote", "enqueue", "bcast", "putget",
    "gather", "rank", "match", "reduce", "scan",
];
/// By [`crate::op::Fold::CODE`].
const OP_NAMES: [&str; 7] = ["", "Add", "Mul", "Min", "Max", "And", "Or"];

/// A function, an operation and a type, in four bits each. It prints as its name in C.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Call(pub u16);

impl Call {
    pub const BITS: u32 = 12;

    pub const fn new(function: Function) -> Self {
        Self(function as u16)
    }

    pub const fn of<T: Value>(function: Function, op: u16) -> Self {
        Self(function as u16 | op << 4 | T::CODE << 8)
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |names: &[&'static str], shift: u16| {
            names.get(usize::from(self.0 >> shift & 15)).copied().unwrap_or("?")
        };
        write!(f, "p_{}{}{}", name(&FUNCTION_NAMES, 0), name(&OP_NAMES, 4), name(&TYPE_NAMES, 8))
    }
}

/// "process 2", or "processes 0, 1 and 3".
pub fn processes(numbers: impl IntoIterator<Item = usize>) -> String {
    match &Vec::from_iter(numbers.into_iter().map(|number| number.to_string()))[..] {
        [] => "no process".into(),
        [one] => format!("process {one}"),
        [most @ .., last] => format!("processes {} and {last}", most.join(", ")),
    }
}

/// Whom a wait is for, where that cannot be told.
pub fn others() -> String {
    "the others".into()
}

/// Says which processes `did` what, the fewest first.
pub fn dissent<T: PartialEq>(
    choices: impl Iterator<Item = (usize, T)>,
    did: impl Fn(&T) -> String,
) -> String {
    let mut parties: Vec<(T, Vec<usize>)> = Vec::new();
    for (process, choice) in choices {
        match parties.iter_mut().find(|(theirs, _)| *theirs == choice) {
            Some((_, members)) => members.push(process),
            None => parties.push((choice, vec![process])),
        }
    }
    parties.sort_by_key(|(_, members)| members.len());
    let say = |(choice, members)| format!("{} {}", processes(members), did(&choice));
    Vec::from_iter(parties.into_iter().map(say)).join(", but ")
}

/// Names the processes that differ, given each one's number and the code that it has announced.
pub fn disagreement(calls: impl Iterator<Item = (usize, u16)>) -> String {
    dissent(calls, |&code| format!("called {}", Call(code)))
}
