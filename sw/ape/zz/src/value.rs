//! Tokens and the values that they carry.

use std::any::Any;
use std::fmt;
use std::rc::Rc;

use crate::grammar::Syntagma;
use crate::variables::Home;
use crate::{Name, Span};

/// What a token, a variable or an action holds.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// The result of an action that returns nothing.
    #[default]
    Nothing,
    /// A word.
    Name(Name),
    /// A punctuation mark. The end of a line is `;`.
    Symbol(Name),
    /// An integer.
    Int(i64),
    /// A floating-point number.
    Float(f64),
    /// A quoted string.
    Text(Rc<String>),
    /// A list, which is also a block of statements.
    List(Rc<List>),
    /// Something that only the host understands.
    Host(Rc<dyn Any>),
}

impl Value {
    /// The spelling of a word or a mark. Anything else has none.
    pub fn as_word(&self) -> &str {
        if let Self::Name(name) | Self::Symbol(name) = self { name } else { "" }
    }

    /// The kind of value, for messages.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Nothing => "nothing",
            Self::Name(_) => "a name",
            Self::Symbol(_) => "a punctuation mark",
            Self::Int(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Text(_) => "a string",
            Self::List(_) => "a list",
            Self::Host(_) => "a value of the program",
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nothing => Ok(()),
            Self::Name(name) | Self::Symbol(name) => f.write_str(name),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(number) if *number == 0.0 || (1e-5..1e16).contains(&number.abs()) => {
                write!(f, "{number}")
            }
            Self::Float(number) => write!(f, "{number:e}"),
            Self::Text(text) => f.write_str(text),
            Self::List(list) => {
                f.write_str("{ ")?;
                list.tokens.iter().try_for_each(|token| write!(f, "{} ", token.value))?;
                f.write_str("}")
            }
            Self::Host(_) => f.write_str("<value>"),
        }
    }
}

/// A value at a place in the text.
#[derive(Clone, Debug, Default)]
pub struct Token {
    /// The value.
    pub value: Value,
    /// The text that it stands for.
    pub span: Span,
    /// What `as` gave it.
    pub(crate) tag: Option<Name>,
    /// The syntagma of the bead that delivered it to an action.
    pub(crate) via: Option<Syntagma>,
    /// The variable that it replaced.
    pub(crate) variable: Option<Name>,
    /// For `{`, how many tokens later its `}` comes; otherwise 0.
    pub(crate) skip: u32,
}

impl Token {
    pub(crate) fn new(value: Value, span: Span) -> Self {
        Self { value, span, ..Self::default() }
    }

    /// The word as it was written, even if a variable's value has replaced it.
    pub fn word(&self) -> Option<&Name> {
        match (&self.variable, &self.value) {
            (Some(name), _) | (None, Value::Name(name)) => Some(name),
            _ => None,
        }
    }

    /// The word or string that a rule passes to say which form it matched.
    pub fn text(&self) -> &str {
        match &self.value {
            Value::Text(text) => text,
            Value::Name(name) => name,
            _ => "",
        }
    }

    /// The items of a list. Anything else has none.
    pub fn items(&self) -> &[Token] {
        if let Value::List(list) = &self.value { list.tokens() } else { &[] }
    }

    pub(crate) fn is(&self, spelling: &str) -> bool {
        matches!(&self.value, Value::Name(name) | Value::Symbol(name) if **name == *spelling)
    }

    pub(crate) fn ends_statement(&self) -> bool {
        matches!(&self.value, Value::Symbol(mark) if matches!(&**mark, ";" | "}"))
    }
}

/// The span of a run of tokens.
pub(crate) fn span_of(tokens: &[Token]) -> Option<Span> {
    Some(tokens.first()?.span.to(tokens.last()?.span))
}

/// The positions of the tokens that are not inside braces.
pub(crate) fn outer_positions(tokens: &[Token]) -> impl Iterator<Item = usize> {
    let next = |at: &usize| Some(at + 1 + tokens.get(*at)?.skip as usize);
    std::iter::successors(Some(0), next).take_while(|at| *at < tokens.len())
}

/// Tokens between braces.
#[derive(Clone, Debug, Default)]
pub struct List {
    tokens: Vec<Token>,
    /// Where each element starts: an inner block is one element, and a line's end is none.
    starts: Vec<u32>,
    /// How deeply lists lie within this one.
    pub(crate) depth: usize,
    /// Tokens and characters in all, with inner lists counted as often as they occur.
    pub(crate) weight: usize,
    /// The action in which it was written, whose variables it sees when it runs.
    pub(crate) home: Home,
}

impl List {
    pub(crate) fn new(tokens: impl IntoIterator<Item = Token>, home: Home) -> Self {
        let mut list = Self { home, ..Self::default() };
        list.extend(tokens);
        list
    }

    pub(crate) fn extend(&mut self, tokens: impl IntoIterator<Item = Token>) {
        let old = self.tokens.len();
        self.tokens.extend(tokens);
        // A bead can match a `{` without its `}`, and it is then a mark like any other.
        for (following, token) in (0..).zip(self.tokens[old..].iter_mut().rev()) {
            if token.skip > following {
                token.skip = 0;
            }
        }
        let added = &self.tokens[old..];
        let starts = outer_positions(added).filter(|at| !added[*at].ends_statement());
        self.starts.extend(starts.map(|at| (old + at) as u32));
        for token in added {
            let (depth, weight) = match &token.value {
                Value::List(inner) => (inner.depth + 1, inner.weight),
                Value::Text(text) => (0, text.len()),
                Value::Name(name) => (0, name.len() / 16),
                _ => (0, 0),
            };
            self.depth = self.depth.max(depth);
            self.weight = self.weight.saturating_add(weight).saturating_add(1);
        }
    }

    /// Every token, inner braces and line ends included.
    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    pub(crate) fn length(&self) -> usize {
        self.starts.len()
    }

    /// The element at `index`, from 0.
    pub(crate) fn element(&self, index: usize) -> Option<Token> {
        let at = *self.starts.get(index)? as usize;
        let token = &self.tokens[at];
        if token.skip == 0 {
            return Some(token.clone());
        }
        let inner = self.tokens[at + 1..at + token.skip as usize].iter().cloned();
        Some(Token::new(Value::List(Rc::new(Self::new(inner, self.home))), token.span))
    }
}
