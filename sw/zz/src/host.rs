//! What a language built on Zz supplies.

use crate::source::Sources;
use crate::{Name, Result, Span, Token, Value};

/// The kernel of a language. Every method has a default that suits plain Zz.
pub trait Host {
    /// Whether words are read in lower case, however they were typed.
    fn folds_case(&self) -> bool {
        false
    }

    /// The number by which [`call`](Self::call) knows the procedure that a rule names after `:`,
    /// and how many arguments it takes.
    fn procedure(&self, _name: &str) -> Option<(usize, usize)> {
        None
    }

    /// Runs a kernel procedure.
    fn call(&mut self, _procedure: usize, _call: &Call) -> Result<Value> {
        Ok(Value::Nothing)
    }

    /// The names and texts of the libraries that `/include <name>` finds.
    fn libraries(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// The tag of a host value, or of a name that the program has declared.
    ///
    /// A name that has one hides the same word in a library's rules.
    fn tag(&self, _value: &Value) -> Option<Name> {
        None
    }

    /// The `Int` or `Float` that a host value or a declared name is known to be.
    fn number(&self, _value: &Value) -> Option<Value> {
        None
    }

    /// The syntagma that reads what `/return` and `/x =` are given, when that is not Zz's own.
    fn expression(&self) -> Option<&'static str> {
        None
    }

    /// How a syntax error speaks of a syntagma that was expected.
    fn describe(&self, _syntagma: &str) -> Option<&'static str> {
        None
    }
}

/// One use of a kernel procedure.
pub struct Call<'a> {
    /// The values of the arguments that the rule lists.
    pub arguments: &'a [Token],
    /// The text that the rule matched.
    pub span: Span,
    pub(crate) sources: &'a Sources,
    pub(crate) expansions: &'a [Span],
    pub(crate) outermost_include: Option<Span>,
}

impl Call<'_> {
    /// The place in the user's own text that led to this call.
    pub fn origin(&self) -> Span {
        Span::origin(self.expansions.iter().copied().chain([self.span]))
    }

    /// The line, from 1, of the main file that led to this call.
    pub fn line(&self) -> usize {
        let span = self.outermost_include.unwrap_or_else(|| self.origin());
        self.sources.of(span).line(span)
    }

    /// The text at `span`.
    pub fn text(&self, span: Span) -> &str {
        self.sources.text(span)
    }

    /// Whether the call was written in a library.
    pub fn in_library(&self) -> bool {
        self.sources.of(self.span).is_library
    }
}
