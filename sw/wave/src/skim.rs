//! Passes over the changes of signals that nobody watches, which are nearly all of a waveform, at a
//! fraction of what it would cost to parse them.

use std::collections::BTreeMap;

use vcd::IdCode;

/// The bytes and the lines at the start of `text` that are whole changes of signals not `watched`.
/// Whatever is in any doubt is left to the parser.
pub fn unwatched<T>(text: &[u8], watched: &BTreeMap<IdCode, T>) -> (usize, u64) {
    let (mut start, mut lines) = (0, 0);
    for end in memchr::memchr_iter(b'\n', text) {
        let line = text[start..end].trim_ascii();
        if !line.is_empty() && code_in(line).is_none_or(|code| watched.contains_key(&code)) {
            break;
        }
        (start, lines) = (end + 1, lines + 1);
    }
    (start, lines)
}

/// The signal that `line` changes, if that is all that it does.
fn code_in(line: &[u8]) -> Option<IdCode> {
    let code = match line {
        [b'0' | b'1' | b'x' | b'z', code @ ..] => code,
        [b'b', rest @ ..] => &rest[memchr::memchr(b' ', rest)? + 1..],
        _ => return None,
    };
    str::from_utf8(code).ok()?.parse().ok()
}
