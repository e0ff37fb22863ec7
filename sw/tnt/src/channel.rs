//! A connection that only the holders of a ticket can read or write, by the
//! [Noise](https://noiseprotocol.org/noise.html) protocol with a key made from its secret.
//!
//! ```text
//! client: greeting, handshake →      ← server: greeting, handshake      client: an empty frame →
//! ```
//!
//! All but the greetings are *frames*: a big-endian length of two bytes, and a message of Noise. The empty one
//! shows the server that the client's handshake is no recording.

use std::{
    io::{self, BufReader, Cursor, ErrorKind, Read, Write},
    sync::Arc,
};

use snow::{Builder, HandshakeState, StatelessTransportState};

use crate::Ticket;

const PROTOCOL: &str = "Noise_NNpsk0_25519_ChaChaPoly_SHA256";
/// It ends with the version of the messages.
const GREETING: [u8; 8] = *b"\x7fTNT\x02\0\0\0";
/// The bytes that vouch for a frame, and those of either side's handshake.
const TAG: usize = 16;
const HANDSHAKE: usize = 32 + TAG;
const MAX_PAYLOAD: usize = u16::MAX as usize - TAG;

/// The half that receives. A frame that was changed, dropped or repeated on its way is an error.
pub struct Reader<S> {
    stream: BufReader<S>,
    keys: Arc<StatelessTransportState>,
    frames: u64,
    unread: Cursor<Vec<u8>>,
}

/// The half that sends. Each write is a frame.
pub struct Writer<S> {
    stream: S,
    keys: Arc<StatelessTransportState>,
    frames: u64,
}

pub type Halves<S> = (Reader<S>, Writer<S>);

/// The client's side, on two handles of one stream.
pub fn greet<S: Read + Write>(
    ticket: &Ticket,
    [input, mut output]: [S; 2],
) -> io::Result<Halves<S>> {
    let (mut input, mut noise) = (BufReader::new(input), start(ticket, true)?);
    output.write_all(
        &[&GREETING[..], &frame(HANDSHAKE, |to| noise.write_message(&[], to))?].concat(),
    )?;
    expect_greeting(&mut input)?;
    expect_handshake(&mut input, &mut noise)?;
    let (reader, mut writer) = halves(input, output, noise)?;
    writer.write(&[]).map(|_| (reader, writer))
}

/// The server's side.
pub fn admit<S: Read + Write>(
    ticket: &Ticket,
    [input, mut output]: [S; 2],
) -> io::Result<Halves<S>> {
    let (mut input, mut noise) = (BufReader::new(input), start(ticket, false)?);
    expect_greeting(&mut input)?;
    output.write_all(&GREETING)?;
    expect_handshake(&mut input, &mut noise)?;
    output.write_all(&frame(HANDSHAKE, |to| noise.write_message(&[], to))?)?;
    let (mut reader, writer) = halves(input, output, noise)?;
    reader.next_frame().map(|()| (reader, writer))
}

fn start(ticket: &Ticket, is_client: bool) -> io::Result<HandshakeState> {
    let key = blake3::derive_key("TNT channel", ticket.secret.as_bytes());
    let build = if is_client { Builder::build_initiator } else { Builder::build_responder };
    let start = || build(Builder::new(PROTOCOL.parse()?).prologue(&GREETING)?.psk(0, &key)?);
    start().map_err(failed)
}

fn failed(cause: snow::Error) -> io::Error {
    io::Error::other(cause.to_string())
}

fn halves<S>(input: BufReader<S>, output: S, noise: HandshakeState) -> io::Result<Halves<S>> {
    let keys = Arc::new(noise.into_stateless_transport_mode().map_err(failed)?);
    let reader = Reader { stream: input, keys: keys.clone(), frames: 0, unread: Cursor::default() };
    Ok((reader, Writer { stream: output, keys, frames: 0 }))
}

fn expect_greeting(input: &mut impl Read) -> io::Result<()> {
    let mut theirs = [0; GREETING.len()];
    let is_right = input.read_exact(&mut theirs).map(|()| theirs == GREETING);
    require(is_right, "it does not speak this version of TNT")
}

fn expect_handshake(input: &mut impl Read, noise: &mut HandshakeState) -> io::Result<()> {
    let is_right = read_frame(input).map(|it| noise.read_message(&it, &mut []).is_ok());
    require(is_right, "the secret is wrong")
}

/// A side that objects only hangs up.
fn require(is_right: io::Result<bool>, why: &str) -> io::Result<()> {
    match is_right {
        Ok(true) => Ok(()),
        Err(cause)
            if ![ErrorKind::UnexpectedEof, ErrorKind::ConnectionReset].contains(&cause.kind()) =>
        {
            Err(cause)
        }
        _ => Err(io::Error::new(ErrorKind::PermissionDenied, why)),
    }
}

fn frame(
    length: usize,
    fill: impl FnOnce(&mut [u8]) -> Result<usize, snow::Error>,
) -> io::Result<Vec<u8>> {
    let mut frame = vec![0; 2 + length];
    frame[..2].copy_from_slice(&(length as u16).to_be_bytes());
    fill(&mut frame[2..]).map(|_| frame).map_err(failed)
}

fn read_frame(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 2];
    input.read_exact(&mut length)?;
    let mut message = vec![0; u16::from_be_bytes(length).into()];
    input.read_exact(&mut message).map(|()| message)
}

impl<S: Read> Reader<S> {
    pub fn stream(&self) -> &S {
        self.stream.get_ref()
    }

    fn next_frame(&mut self) -> io::Result<()> {
        let message = read_frame(&mut self.stream)?;
        let mut payload = vec![0; message.len().saturating_sub(TAG)];
        self.keys.read_message(self.frames, &message, &mut payload).map_err(|_| {
            io::Error::new(ErrorKind::InvalidData, "a message was changed on its way")
        })?;
        (self.frames, self.unread) = (self.frames + 1, Cursor::new(payload));
        Ok(())
    }
}

impl<S: Read> Read for Reader<S> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.unread.read(bytes)? {
                0 if !bytes.is_empty() => self.next_frame()?,
                count => return Ok(count),
            }
        }
    }
}

impl<S: Write> Write for Writer<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let payload = &bytes[..bytes.len().min(MAX_PAYLOAD)];
        let frame =
            frame(payload.len() + TAG, |to| self.keys.write_message(self.frames, payload, to))?;
        // The count is the nonce, so it moves on even if the frame is never sent.
        self.frames += 1;
        self.stream.write_all(&frame).map(|()| payload.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
