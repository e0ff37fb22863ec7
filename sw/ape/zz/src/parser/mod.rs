//! Parses one statement with the grammar as it stands.
//!
//! This is Earley's algorithm, which takes any rules and needs no tables, so stating a rule costs
//! nothing more than storing it. No action runs until the whole statement has one best reading.

mod chart;
mod choose;
mod matching;
mod syntax_error;

use std::ops::Range;
use std::rc::Rc;

pub(crate) use chart::Chart;

use crate::grammar::{Grammar, Rule, Syntagma, Treatment};
use crate::source::Sources;
use crate::variables::Variables;
use crate::{Host, Result, Token};

/// A reading is a program for a stack machine: each bead pushes one value, and a rule replaces its
/// beads' values by its own. Ranges are positions among the tokens.
pub(crate) enum Step {
    Push(Token),
    /// Pushes what lies between a pair of braces, with or without substituting local variables.
    Braces {
        range: Range<usize>,
        capture: bool,
    },
    /// Pushes text that was not evaluated.
    Text(Range<usize>, Treatment),
    Apply(Rc<Rule>, Range<usize>),
}

pub(crate) struct Reading {
    pub steps: Vec<Step>,
    /// The position after the last token read.
    pub end: usize,
}

pub(crate) struct Parser<'a> {
    pub grammar: &'a Grammar,
    pub variables: &'a Variables,
    pub host: &'a dyn Host,
    pub sources: &'a Sources,
    /// Not empty. The statement starts at the first.
    pub tokens: &'a [Token],
    pub chart: &'a mut Chart,
}

impl Parser<'_> {
    /// Reads `goal`, up to the first end of a statement at which it is complete.
    pub fn parse(mut self, goal: Syntagma) -> Result<Reading> {
        let accepted = self.recognise(goal)?;
        self.choose(accepted)?;
        Ok(Reading { steps: self.steps(accepted)?, end: self.chart.position() })
    }
}
