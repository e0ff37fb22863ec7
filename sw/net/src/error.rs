//! What can go wrong on the network.

use troop_spec::{
    map::net::net_out::Cause,
    net::{Router, Status, Topology},
};

/// Why something was not done, or is not known to have been.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by the message that holds it")]
pub enum Error {
    #[error(transparent)]
    Bus(#[from] troop_bus::Error),
    #[error("this station has no network interface")]
    NoInterface,
    #[error("{what} must be from {least} to {most}, not {found}")]
    Range { what: &'static str, least: u64, most: u64, found: u64 },
    #[error("net-out is in use: an operation is under way, or a dialogue is open")]
    Busy,
    #[error("station memory has no room for {0} more words")]
    NoRoom(u32),
    #[error("the tag {0} is served already")]
    TagTaken(u32),
    /// It was not carried out.
    #[error("station {station} refused: {why}")]
    Refused { station: u32, why: &'static str },
    /// It may have been carried out, once, if only the replies were lost.
    #[error(
        "station {} is unreachable after {attempts} attempts; the last: {}",
        .last.destination(),
        .last.explain_on(*.stages, *.topology)
    )]
    Unreachable { attempts: u32, last: Status, stages: u32, topology: Option<Topology> },
    /// It may yet be carried out, once.
    #[error("the dialogue with station {0} has timed out: a host at one end took too long")]
    Timeout(u32),
    #[error("net-out's error line is high, as if another program were using it: {}", .0.doc())]
    Misuse(Cause),
    #[error(
        "a fault is `router:STAGE.INDEX`, `link:STATION.PORT` with port 0 or 1, `station:N`, or \
         `noise:RATE` with a rate from 0 to 1"
    )]
    Fault,
    #[error("there is no router {router}: the last is {last}")]
    NoRouter { router: Router, last: Router },
    #[error("there is no station {station}: the last is {last}")]
    NoStation { station: u32, last: u32 },
}

/// The result of using the network.
pub type Result<T> = std::result::Result<T, Error>;

/// `found`, if it lies in `least..=most`.
pub(crate) fn within(what: &'static str, found: usize, least: u32, most: u32) -> Result<u32> {
    let (found, least, most) = (found as u64, least.into(), most.into());
    if (least..=most).contains(&found) {
        Ok(found as u32)
    } else {
        Err(Error::Range { what, least, most, found })
    }
}
