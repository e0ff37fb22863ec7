//! Frames and seals as bytes on the wire.

use troop_spec::line::{ESCAPE, FLAG, MASK, READ_FIXED, SEAL, WRITE};

/// The answer to a seal: its tag, the number expected, and a CRC.
pub(super) const SEAL_BYTES: usize = 6;

/// Tags count up, so this turns a new one into one that no frame in flight has.
const FAR: u8 = 0x80;

/// Appends a frame and the flag that ends it.
pub(super) fn encode(head: u8, requests: &[u8], wire: &mut Vec<u8>) {
    let content = [&[head], requests].concat();
    for &byte in content.iter().chain(&crc32fast::hash(&content).to_le_bytes()) {
        match byte ^ MASK {
            FLAG | ESCAPE | WRITE..=READ_FIXED => wire.extend([ESCAPE, byte]),
            masked => wire.push(masked),
        }
    }
    wire.push(FLAG);
}

/// The words' bytes, if `reply` is intact and ends with the answer to the seal `tag`.
pub(super) fn unseal(reply: &[u8], tag: u8) -> Option<&[u8]> {
    let (covered, sum) = reply.split_last_chunk()?;
    let (words, [echo, _]) = covered.split_last_chunk()?;
    (*echo == tag && crc32fast::hash(covered) == u32::from_le_bytes(*sum)).then_some(words)
}

/// The requests that ask what the bridge expects. The first seal closes whatever it sent before, so
/// that the second's CRC can be checked.
pub(super) fn question(tag: u8) -> [u8; 4] {
    [SEAL, tag ^ FAR, SEAL, tag]
}

/// The answer to that question, wherever it lies in `received`.
pub(super) fn answer(received: &[u8], tag: u8) -> Option<u8> {
    received.windows(2 * SEAL_BYTES).find_map(|both| {
        let (first, second) = both.split_at(SEAL_BYTES);
        (first[..2] == [tag ^ FAR, second[1]] && unseal(second, tag).is_some()).then_some(second[1])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_ends_in_the_published_check_value() {
        let mut wire = Vec::new();
        encode(b'1', b"23456789", &mut wire);
        let sum = wire[9..13].iter().map(|byte| byte ^ MASK);
        assert_eq!(Vec::from_iter(sum), 0xcbf4_3926_u32.to_le_bytes());
    }

    #[test]
    fn no_byte_inside_a_frame_is_a_plain_command_or_a_flag() {
        let mut wire = Vec::new();
        encode(0, &Vec::from_iter(0..=255), &mut wire);
        assert_eq!(wire.pop(), Some(FLAG));
        assert!(!wire.iter().any(|byte| [1, 2, 3, 4, FLAG].contains(byte)));
    }
}
