//! The texts being read, and places in them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::limits::SOURCE_BYTES;

/// A stretch of text. All files share one range of offsets, so a span also tells its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`, or this span alone if `last` lies before it.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: self.end.max(last.end) }
    }

    /// Whether `next` starts where this ends, with no space between.
    pub fn touches(self, next: Span) -> bool {
        self.end == next.start
    }

    pub(crate) fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    /// The place in the user's own text, given nested expansions from the outermost inwards.
    ///
    /// That is the outermost use of a rule, unless the expansion came back to text written inside
    /// that use, as it does when an action runs a block that it was given.
    pub(crate) fn origin(outermost_first: impl Iterator<Item = Span>) -> Span {
        let narrow = |best: Span, inner| if best.contains(inner) { inner } else { best };
        outermost_first.reduce(narrow).unwrap_or_default()
    }
}

/// Where a [`Span`] starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The number of its file among [`Sources::files`].
    pub file: usize,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
}

/// Reads a source file, as UTF-8 unless a byte-order mark says otherwise. Bytes that make no
/// character become `U+FFFD`, which only a comment may hold. A file past the size limit is not loaded.
pub fn read_source(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > SOURCE_BYTES {
        let message = format!("it is larger than the limit of {} MiB", SOURCE_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub(crate) struct Source {
    pub path: PathBuf,
    pub text: String,
    pub is_library: bool,
    pub base: u32,
    line_starts: Vec<u32>,
    /// The offsets of the bytes that start no character, so that no column needs a scan of its line.
    trailing_bytes: Vec<u32>,
}

impl Source {
    /// The number, from 1, of the line on which `span` starts.
    pub fn line(&self, span: Span) -> usize {
        self.line_starts.partition_point(|&start| start <= span.start - self.base)
    }

    /// That line, split where `span` starts.
    pub fn split_line(&self, span: Span) -> (&str, &str) {
        let start = self.line_starts[self.line(span) - 1] as usize;
        let at = (span.start - self.base) as usize;
        (&self.text[start..at], self.text[at..].lines().next().unwrap_or_default())
    }
}

/// Every text that an engine has read.
#[derive(Default)]
pub struct Sources {
    files: Vec<Source>,
    /// Bytes read that are not a library's.
    pub(crate) user_bytes: usize,
}

impl Sources {
    /// The name and text of each file, in the order read. Every line ends in a line feed alone.
    pub fn files(&self) -> impl ExactSizeIterator<Item = (&Path, &str)> {
        self.files.iter().map(|file| (file.path.as_path(), file.text.as_str()))
    }

    pub(crate) fn position(&self, span: Span) -> Position {
        let file = self.number(span);
        let source = &self.files[file];
        let line = source.line(span);
        let characters = |offset: u32| {
            offset as usize - source.trailing_bytes.partition_point(|&byte| byte < offset)
        };
        let column =
            characters(span.start - source.base) - characters(source.line_starts[line - 1]);
        Position { file, line, column: column + 1 }
    }

    fn number(&self, span: Span) -> usize {
        self.files.partition_point(|file| file.base <= span.start) - 1
    }

    pub(crate) fn add(&mut self, text: &str, path: &Path, is_library: bool) -> &Source {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let base = self.files.last().map_or(0, |last| last.base + last.text.len() as u32 + 1);
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let trailing = (0..text.len()).filter(|&at| !text.is_char_boundary(at));
        let (path, trailing_bytes) = (path.into(), trailing.map(|at| at as u32).collect());
        self.files.push(Source { path, text, is_library, base, line_starts, trailing_bytes });
        &self.files[self.files.len() - 1]
    }

    pub(crate) fn of(&self, span: Span) -> &Source {
        &self.files[self.number(span)]
    }

    pub(crate) fn text(&self, span: Span) -> &str {
        let file = self.of(span);
        let end = file.text.len().min((span.end - file.base) as usize);
        file.text.get((span.start - file.base) as usize..end).unwrap_or_default()
    }

    pub(crate) fn has_library(&self, path: &Path) -> bool {
        self.files.iter().any(|file| file.is_library && file.path == path)
    }
}
