//! Joins the VCDs of simulators that run side by side into one, as they are written.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, Read, Write},
    os::unix::net::UnixStream,
    sync::mpsc::{Receiver, sync_channel},
    thread,
};

/// Verilator's waveforms are those of this clock, whatever the design's.
const SIMULATED_HZ: u128 = 100_000_000;
/// One thread writes all the texts, and each comes in chunks. So a busy design's must be able to pile up
/// while a quiet one's next chunk is awaited.
const CHUNK_BYTES: u64 = 1 << 18;
const PILE: usize = 1024;

/// A socket that a thread keeps emptying.
struct Piled {
    chunks: Receiver<Vec<u8>>,
    chunk: VecDeque<u8>,
}

impl Piled {
    fn new(socket: UnixStream) -> Self {
        let (sender, chunks) = sync_channel(PILE);
        thread::spawn(move || {
            let mut chunk = Vec::new();
            while (&socket).take(CHUNK_BYTES).read_to_end(&mut chunk).is_ok_and(|read| read > 0)
                && sender.send(std::mem::take(&mut chunk)).is_ok()
            {}
        });
        Self { chunks, chunk: VecDeque::new() }
    }
}

impl Read for Piled {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.is_empty() {
            self.chunk = self.chunks.recv().unwrap_or_default().into();
        }
        self.chunk.read(buffer)
    }
}

struct Part {
    text: BufReader<Piled>,
    scope: String,
    hz: u32,
    /// Begins the codes of its signals.
    mark: char,
    /// When its next changes are made, unless it has ended.
    time: Option<u64>,
}

impl Part {
    fn declare(&mut self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "$scope module {} $end", self.scope)?;
        for line in self.text.by_ref().lines() {
            match line?.split_whitespace().collect::<Vec<_>>()[..] {
                ["$enddefinitions", ..] => break,
                ["$var", kind, width, code, ref rest @ ..] => {
                    writeln!(out, "$var {kind} {width} {}{code} {}", self.mark, rest.join(" "))?;
                }
                ref words @ ["$scope" | "$upscope", ..] => writeln!(out, "{}", words.join(" "))?,
                _ => {}
            }
        }
        writeln!(out, "$upscope $end")
    }

    /// Copies its changes up to its next time.
    fn advance(&mut self, out: &mut impl Write) -> io::Result<()> {
        let mut line = Vec::new();
        self.time = None;
        while self.text.read_until(b'\n', &mut line)? > 0 {
            let code = match line[0] {
                b'#' => {
                    let steps: u64 = String::from_utf8_lossy(&line[1..])
                        .trim()
                        .parse()
                        .map_err(io::Error::other)?;
                    self.time =
                        Some((u128::from(steps) * SIMULATED_HZ / u128::from(self.hz)) as u64);
                    break;
                }
                b'b' | b'r' => line.iter().position(|&it| it == b' ').map(|space| space + 1),
                b'0' | b'1' | b'x' | b'z' => Some(1),
                _ => None,
            };
            if let Some(code) = code {
                line.insert(code, self.mark as u8);
                out.write_all(&line)?;
            }
            line.clear();
        }
        Ok(())
    }
}

/// The one text. Each design has a scope of its own, and times are nanoseconds on its real clock.
pub struct Merged {
    parts: Vec<Part>,
    /// The last time written, once the declarations have been.
    now: Option<u64>,
    ready: VecDeque<u8>,
}

impl Merged {
    pub fn new(sockets: Vec<UnixStream>, parts: Vec<(String, u32)>) -> Self {
        let part = |((socket, (scope, hz)), mark)| Part {
            text: BufReader::new(Piled::new(socket)),
            scope,
            hz,
            mark,
            time: None,
        };
        let parts = sockets.into_iter().zip(parts).zip('!'..).map(part).collect();
        Self { parts, now: None, ready: VecDeque::new() }
    }
}

impl Read for Merged {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self { parts, now, ready } = self;
        if now.is_none() {
            writeln!(ready, "$timescale 1ns $end")?;
            parts.iter_mut().try_for_each(|part| part.declare(ready))?;
            writeln!(ready, "$enddefinitions $end\n#0")?;
            parts.iter_mut().try_for_each(|part| part.advance(ready))?;
            *now = Some(0);
        }
        while ready.is_empty()
            && let Some(part) =
                parts.iter_mut().filter(|it| it.time.is_some()).min_by_key(|it| it.time)
        {
            if part.time > *now {
                *now = part.time;
                writeln!(ready, "#{}", part.time.unwrap_or_default())?;
            }
            part.advance(ready)?;
        }
        ready.read(buffer)
    }
}
