//! Spares the parser the changes of signals that are no net-out's, which are nearly all of a VCD.
//!
//! Whatever is in any doubt is left to the parser.

use std::collections::HashSet;

use memchr::{memchr, memchr_iter, memmem};

use crate::wave::signals::PREFIX;

/// The codes of the signals that may matter.
pub struct Skimmer {
    codes: HashSet<Vec<u8>>,
    /// Whether some code begins with this byte, by its length up to 7. It spares most lines the hash.
    outlines: Box<[[bool; 256]; 8]>,
}

impl Skimmer {
    pub fn new(header: &[u8]) -> Self {
        let mut skimmer = Self { codes: HashSet::new(), outlines: Box::new([[false; 256]; 8]) };
        for start in memmem::find_iter(header, b"$var") {
            let words = header[start..].split(u8::is_ascii_whitespace);
            let mut words = words.filter(|word| !word.is_empty());
            let (Some(code), Some(name)) = (words.nth(3), words.next()) else { break };
            if memmem::find(&name.to_ascii_lowercase(), PREFIX.as_bytes()).is_some() {
                skimmer.outlines[code.len().min(7)][usize::from(code[0])] = true;
                skimmer.codes.insert(code.into());
            }
        }
        skimmer
    }

    /// Empties each whole line of `text` that only changes another signal. The first may not be whole.
    pub fn skim(&self, text: &[u8]) -> Vec<u8> {
        let (mut kept, mut start) = (Vec::with_capacity(text.len()), 0);
        for end in memchr_iter(b'\n', text) {
            let line = &text[start..end];
            if start == 0 || code_in(line).is_none_or(|code| self.matters(code)) {
                kept.extend_from_slice(line);
            }
            kept.push(b'\n');
            start = end + 1;
        }
        kept.extend_from_slice(&text[start..]);
        kept
    }

    fn matters(&self, code: &[u8]) -> bool {
        self.outlines[code.len().min(7)][usize::from(code[0])] && self.codes.contains(code)
    }
}

/// The signal that `line` changes, if that is all that it does.
fn code_in(line: &[u8]) -> Option<&[u8]> {
    let code = match line.trim_ascii_end() {
        [b'0' | b'1' | b'x' | b'z', code @ ..] => code,
        [b'b', rest @ ..] => &rest[memchr(b' ', rest)? + 1..],
        _ => return None,
    };
    (!code.is_empty() && code.iter().all(u8::is_ascii_graphic)).then_some(code)
}
