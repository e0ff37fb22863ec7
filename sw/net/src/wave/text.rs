//! A VCD's text, as `wellen` needs to be given it.
//!
//! That parser goes back and forth in the header, which a pipe cannot do. It takes half a token at the end
//! of a file for a whole one, skips what is left of the header's last line, and skips changes whose time
//! runs backwards. It refuses some attributes, and remarks on others on standard output. Nor does it count
//! lines.

use std::io::{self, BufRead, Cursor, Read, Seek, SeekFrom};

use memchr::{memchr_iter, memmem};

use crate::wave::{Error, skim::Skimmer};

const CHUNK_BYTES: u64 = 1 << 16;
/// The most that is held at once: a header, or a token. That of 64 stations has 10 MB.
const MOST_BYTES: usize = 1 << 30;

pub struct Text<R> {
    file: R,
    skimmer: Skimmer,
    /// The whole header at first, and then some whole tokens of the body.
    chunk: Cursor<Vec<u8>>,
    /// What has been read beyond it.
    rest: Vec<u8>,
    /// The line ends before it, counting one that is added to the header.
    lines: u64,
    /// Whether it begins a line.
    begins_line: bool,
    time: u64,
    /// The parser has just sought the end.
    is_far: bool,
    /// The line in which time runs backwards. Nothing is given from there on.
    pub backwards: Option<u64>,
    pub is_at_end: bool,
}

impl<R: Read> Text<R> {
    /// Reads the header.
    pub fn new(file: R) -> Result<Self, Error> {
        let mut text = Self {
            file,
            skimmer: Skimmer::new(b""),
            chunk: Cursor::default(),
            rest: Vec::new(),
            lines: 0,
            begins_line: true,
            time: 0,
            is_far: false,
            backwards: None,
            is_at_end: false,
        };
        text.read_more()?;
        if text.rest.starts_with("\u{feff}".as_bytes()) {
            text.rest.drain(..3);
        }
        if !text.rest.trim_ascii_start().starts_with(b"$") {
            return Err(Error::OtherFormat);
        }
        let end = text.find(b"$enddefinitions", 0)?;
        let end = text.find(b"$end", end)?;
        let mut header: Vec<_> = text.rest.drain(..end).chain([b'\n']).collect();
        blank_attributes(&mut header);
        Ok(Self { skimmer: Skimmer::new(&header), chunk: Cursor::new(header), ..text })
    }

    /// The number of the line that the parser has reached.
    pub fn line(&self) -> u64 {
        self.line_at((self.chunk.position() as usize).saturating_sub(1))
    }

    /// Whether the file ends within a token.
    pub fn is_cut_off(&self) -> bool {
        self.is_at_end && !self.rest.is_empty() && self.rest != b"$end"
    }

    /// The time of the last moment that has begun. One whose time is cut off is later than any other.
    pub fn last_time(&self) -> u64 {
        if self.begins_line && self.rest.starts_with(b"#") { u64::MAX } else { self.time }
    }

    fn line_at(&self, place: usize) -> u64 {
        let chunk = self.chunk.get_ref();
        self.lines.max(1) + memchr_iter(b'\n', &chunk[..place.min(chunk.len())]).count() as u64
    }

    fn read_more(&mut self) -> io::Result<bool> {
        if self.rest.len() > MOST_BYTES {
            return Err(io::Error::other("the header, or one value, takes more than 1 GiB"));
        }
        Ok(self.file.by_ref().take(CHUNK_BYTES).read_to_end(&mut self.rest)? > 0)
    }

    /// The place after the first `word` from `start` on.
    fn find(&mut self, word: &[u8], mut start: usize) -> Result<usize, Error> {
        loop {
            if let Some(found) = memmem::find(&self.rest[start..], word) {
                return Ok(start + found + word.len());
            }
            start = start.max(self.rest.len().saturating_sub(word.len()));
            self.read_more()?.then_some(()).ok_or(Error::CutOff)?;
        }
    }

    fn next_chunk(&mut self) -> io::Result<()> {
        let mut chunk = std::mem::take(&mut self.chunk).into_inner();
        self.lines += memchr_iter(b'\n', &chunk).count() as u64;
        self.begins_line = chunk.last().map_or(self.begins_line, |&last| last == b'\n');
        chunk.clear();
        let mut searched = 0;
        while chunk.is_empty() && self.backwards.is_none() && !self.is_at_end {
            match self.rest[searched..].iter().rposition(u8::is_ascii_whitespace) {
                Some(last) => {
                    let rest = self.rest.split_off(searched + last + 1);
                    chunk = std::mem::replace(&mut self.rest, rest);
                }
                None => (searched, self.is_at_end) = (self.rest.len(), !self.read_more()?),
            }
        }
        self.chunk = Cursor::new(self.skimmer.skim(&chunk));
        self.check_times();
        Ok(())
    }

    fn check_times(&mut self) {
        let chunk = self.chunk.get_ref();
        let begins_line =
            |&at: &usize| if at == 0 { self.begins_line } else { chunk[at - 1] == b'\n' };
        for at in memchr_iter(b'#', chunk).filter(begins_line) {
            let digits = chunk[at + 1..].split(u8::is_ascii_whitespace).next().unwrap_or_default();
            match str::from_utf8(digits).ok().and_then(|it| it.parse().ok()) {
                Some(time) if time < self.time => {
                    self.backwards = Some(self.line_at(at));
                    return self.chunk.get_mut().truncate(at);
                }
                time => self.time = time.unwrap_or(self.time),
            }
        }
    }
}

impl<R: Read> BufRead for Text<R> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.chunk.position() >= self.chunk.get_ref().len() as u64 {
            self.next_chunk()?;
        }
        self.chunk.fill_buf()
    }

    #[inline]
    fn consume(&mut self, bytes: usize) {
        self.chunk.consume(bytes);
    }
}

impl<R: Read> Read for Text<R> {
    /// One byte, which is all that the parser asks for.
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (Some(&byte), Some(place)) = (self.fill_buf()?.first(), buffer.first_mut()) else {
            return Ok(0);
        };
        *place = byte;
        self.consume(1);
        Ok(1)
    }
}

impl<R> Seek for Text<R> {
    /// Within the header. The parser looks for the end only to learn where to stop, so that is far away.
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.is_far = match to {
            SeekFrom::Start(_) => false,
            SeekFrom::Current(_) => self.is_far,
            SeekFrom::End(_) => true,
        };
        if self.is_far { Ok(isize::MAX as u64) } else { self.chunk.seek(to) }
    }
}

/// Attributes tell of types and source lines, which do not matter here.
fn blank_attributes(header: &mut [u8]) {
    for start in Vec::from_iter(memmem::find_iter(header, b"$attrbegin")) {
        let length = memmem::find(&header[start..], b"$end").map_or(0, |it| it + b"$end".len());
        header[start..][..length].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ');
    }
}
