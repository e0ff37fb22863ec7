//! What a client needs to join a server.

use std::{env, fmt, io, str::FromStr};

use crate::{Error, Result, system};

/// The variable that gives a client its [`Ticket`]. If it is `-`, the first line of standard input does.
pub const TICKET: &str = "TNT_TICKET";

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
