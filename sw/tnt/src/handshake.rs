//! Each side proves that it holds the job's secret, which never crosses the network.
//!
//! ```text
//! client: greeting, nonce →      ← server: nonce      client: proof →      ← server: proof
//! ```

use std::{
    env, fmt,
    io::{self, ErrorKind, Read, Write},
    str::FromStr,
};

use crate::{Error, Result, system};

/// The variable that gives a client its [`Ticket`]. If it is `-`, the first line of standard input does.
pub const TICKET: &str = "TNT_TICKET";
/// It ends with the version of the messages.
const GREETING: [u8; 8] = *b"\x7fTNT\x01\0\0\0";

type Nonce = [u8; 16];

/// Where a server is, and its secret. It reads and prints as `SECRET@HOST:PORT`.
#[derive(Clone, PartialEq, Eq)]
pub struct Ticket {
    pub(crate) address: String,
    pub(crate) secret: String,
}

impl Ticket {
    /// The one that this process was started with.
    pub fn from_env() -> Result<Self> {
        let missing = || Error::Input(format!("a client needs {TICKET}, as its server gives it"));
        match env::var(TICKET).map_err(|_| missing())?.as_str() {
            "-" => io::stdin()
                .lines()
                .next()
                .ok_or_else(missing)?
                .map_err(system("cannot read the ticket"))?
                .parse(),
            text => text.parse(),
        }
    }

    /// `HOST:PORT`.
    pub fn address(&self) -> &str {
        &self.address
    }

    fn proof(&self, side: &str, nonces: [Nonce; 2]) -> blake3::Hash {
        blake3::keyed_hash(&blake3::derive_key(side, self.secret.as_bytes()), nonces.as_flattened())
    }

    pub(crate) fn greet(&self, stream: &mut (impl Read + Write)) -> io::Result<()> {
        let own: Nonce = rand::random();
        stream.write_all(&[&GREETING[..], &own].concat())?;
        let nonces = [own, read(stream)?];
        stream.write_all(self.proof("TNT client", nonces).as_bytes())?;
        let theirs = read(stream)
            .map_err(|it| if it.kind() == ErrorKind::UnexpectedEof { denied() } else { it })?;
        if self.proof("TNT server", nonces) == theirs { Ok(()) } else { Err(denied()) }
    }

    pub(crate) fn admit(&self, stream: &mut (impl Read + Write)) -> io::Result<()> {
        if read(stream)? != GREETING {
            return Err(denied());
        }
        let nonces = [read(stream)?, rand::random()];
        stream.write_all(&nonces[1])?;
        // A hash compares in constant time.
        if self.proof("TNT client", nonces) != read::<32>(stream)? {
            return Err(denied());
        }
        stream.write_all(self.proof("TNT server", nonces).as_bytes())
    }
}

fn denied() -> io::Error {
    io::Error::new(ErrorKind::PermissionDenied, "the secret is wrong")
}

fn read<const N: usize>(stream: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes).map(|()| bytes)
}

impl FromStr for Ticket {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text
            .trim()
            .rsplit_once('@')
            .filter(|(secret, address)| !secret.is_empty() && address.contains(':'));
        let (secret, address) = parts.ok_or(Error::Input("a ticket is SECRET@HOST:PORT".into()))?;
        Ok(Self { address: address.into(), secret: secret.into() })
    }
}

impl fmt::Display for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.secret, self.address)
    }
}
