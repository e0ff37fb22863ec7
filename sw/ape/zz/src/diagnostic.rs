//! Errors and warnings as the user sees them.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::Sources;
use crate::{Error, Position, Span};

/// Characters of a long line that are kept on each side of the fault.
const CONTEXT: usize = 100;
/// Expansions that are shown at each end of a long chain.
const CHAIN_ENDS: usize = 3;

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file, as it was named.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    excerpt: String,
    marked: Range<usize>,
}

impl Location {
    pub(crate) fn new(sources: &Sources, span: Span) -> Self {
        let source = sources.of(span);
        let (before, after) = source.split_line(span);
        let Position { line, column, .. } = sources.position(span);
        let before: String = before.chars().skip(column.saturating_sub(CONTEXT + 1)).collect();
        let after: String = after.chars().take(CONTEXT).collect();
        let bytes = after.len().min((span.end - span.start) as usize);
        let length = (bytes..).find(|&end| after.is_char_boundary(end)).unwrap_or(bytes);
        Self {
            file: source.path.display().to_string(),
            line,
            column,
            marked: before.len()..before.len() + length,
            excerpt: before + &after + "\n",
        }
    }

    fn show<'a>(&'a self, group: Group<'a>) -> Group<'a> {
        // The excerpt may have lost its start, so the column is not left to the renderer.
        let origin = annotate_snippets::Origin::path(&self.file);
        let mark = AnnotationKind::Primary.span(self.marked.clone());
        let snippet = Snippet::source(&self.excerpt).line_start(self.line).annotation(mark);
        if self.column > CONTEXT {
            group.element(origin.line(self.line).char_column(self.column)).element(snippet)
        } else {
            group.element(snippet.path(&self.file))
        }
    }
}

/// An error or a warning. Its `Display` shows the place, the source line, the hint and the chain
/// of expansions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: String,
    /// Where, in the user's own text, unless the fault lies in no line.
    pub location: Option<Box<Location>>,
    expansions: Vec<(String, Option<Location>)>,
    is_warning: bool,
}

impl Diagnostic {
    /// An error that belongs to no line.
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        let (message, hint) = (message.into(), hint.into());
        Self { message, hint, location: None, expansions: Vec::new(), is_warning: false }
    }

    /// The same, shown as a warning.
    pub fn into_warning(self) -> Self {
        Self { is_warning: true, ..self }
    }
}

impl Sources {
    /// Finds the error's lines.
    pub fn explain(&self, Error(error): Error) -> Diagnostic {
        let uses = error.expansions.iter().rev().map(|(span, _)| *span);
        let path: Vec<Span> = uses.chain([error.span]).collect();
        let origin = Span::origin(path.iter().copied());
        let explained = path.iter().rposition(|span| *span == origin).unwrap_or_default();
        let chain: Vec<_> = error.expansions.iter().rev().zip(&path[1..]).skip(explained).collect();

        let mut expansions = Vec::new();
        for (depth, ((_, rule), inside)) in chain.iter().enumerate() {
            if depth < CHAIN_ENDS || depth + CHAIN_ENDS >= chain.len() {
                let location = Location::new(self, **inside);
                expansions.push((format!("in the expansion of `{rule}`"), Some(location)));
            } else if depth == CHAIN_ENDS {
                expansions.push((format!("and {} more", chain.len() - 2 * CHAIN_ENDS), None));
            }
        }
        let location = Some(Box::new(Location::new(self, origin)));
        Diagnostic { location, expansions, ..Diagnostic::new(error.message, error.hint) }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let level = if self.is_warning { Level::WARNING } else { Level::ERROR };
        let mut head = Group::with_title(level.primary_title(&self.message));
        if let Some(location) = &self.location {
            head = location.show(head);
        }
        if !self.hint.is_empty() {
            head = head.element(Level::HELP.with_name("hint").message(&self.hint));
        }
        let notes = self.expansions.iter().map(|(title, location)| {
            let note = Group::with_title(Level::NOTE.secondary_title(title));
            location.iter().fold(note, |note, location| location.show(note))
        });
        let report: Vec<_> = std::iter::once(head).chain(notes).collect();
        f.write_str(&Renderer::plain().render(&report))
    }
}

impl std::error::Error for Diagnostic {}
