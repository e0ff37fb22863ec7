//! What a language built on Zz supplies.

use crate::source::Sources;
use crate::{Name, Position, Result, Span, Token, Value};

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
    /// A name that has one hides the same word in a library's rules, except from a library's own text.
    fn tag(&self, _value: &Value) -> Option<Name> {
        None
    }

    /// What is wrong with an operand that has no tag, such as a name that was never declared.
    fn examine(&self, _operand: &Token) -> Result<()> {
        Ok(())
    }

    /// The `Int` or `Float` that a host value or a declared name is known to be.
    fn number(&self, _value: &Value) -> Option<Value> {
        None
    }

    /// The syntagma that reads what `/return` and `/x =` are given, when that is not Zz's own.
    fn expression(&self) -> Option<&'static str> {
        None
    }

    /// The syntagma that takes all but the first rule in the place of this one, and stands for it at
    /// either end of them. An operator added to a language's widest expression can so
    /// bind like its `+`.
    fn extension_point(&self, _syntagma: &str) -> Option<&'static str> {
        None
    }

    /// If the rules of this syntagma can be overloaded: the syntagmas that read an operand at the start
    /// of such a rule, within it, and at its end.
    fn operands(&self, _syntagma: &str) -> Option<[&'static str; 3]> {
        None
    }

    /// Whether a bead with this syntagma stands for a type.
    fn is_type(&self, _syntagma: &Name) -> bool {
        false
    }

    /// A hint for a statement that cannot be read past the tokens `read`, if the host knows better
    /// than a list of what was expected. `next` is the token at fault, unless the statement ended.
    fn advise(&self, _read: &[Token], _next: Option<&Value>) -> Option<String> {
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
}

impl Call<'_> {
    /// The place in the user's own text that led to `span`, a part of this call.
    pub fn origin(&self, span: Span) -> Span {
        Span::origin(self.expansions.iter().copied().chain([span]))
    }

    /// Where `span` starts.
    pub fn position(&self, span: Span) -> Position {
        self.sources.position(span)
    }

    /// The text at `span`.
    pub fn text(&self, span: Span) -> &str {
        self.sources.text(span)
    }

    /// Whether it is made while a library is read, and not for any text of the user's.
    pub fn is_librarys_own(&self) -> bool {
        self.sources.of(self.origin(self.span)).is_library
    }

    /// Whether the call was written in a library.
    pub fn in_library(&self) -> bool {
        self.sources.of(self.span).is_library
    }
}
