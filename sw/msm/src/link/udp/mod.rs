//! UDP. The card is memory of the reader's, and a thread in its process makes the writes that arrive.
//!
//! The writer says hello and is given a *ticket*. It numbers its datagrams, of which a *window* may be on
//! their way, and sends again those that are not acknowledged. The reader's end takes them in order and
//! once, and each acknowledgement carries the sign. What bears an old ticket is refused.

mod datagram;
mod inlet;
mod outlet;

use std::{
    io::ErrorKind,
    net::{SocketAddr, ToSocketAddrs, UdpSocket},
};

pub use self::{inlet::ReaderEnd, outlet::WriterEnd};
use crate::{Error, Result, routes::Route, settings::End};

/// The datagrams that may be unacknowledged: a bit each in a word.
const WINDOW: u32 = u32::BITS;

fn addresses(end: &End) -> Result<Vec<SocketAddr>> {
    let Route::Udp(host, first) = &end.route else { return Ok(Vec::new()) };
    let found = (host.as_str(), first + u16::from(end.port)).to_socket_addrs();
    Ok(found
        .map_err(|cause| {
            Error::NoRoute(format!("cannot find the host {}: {cause}", host.escape_debug()))
        })?
        .collect())
}

/// A socket that hears the partner's port alone. Both ends prefer IPv4, so that they choose alike.
fn open([own, partner]: &[End; 2]) -> Result<UdpSocket> {
    let (heres, theres) = (addresses(own)?, addresses(partner)?);
    let pairs = heres.iter().flat_map(|here| theres.iter().map(move |there| (here, there)));
    let pair = pairs
        .filter(|(here, there)| here.is_ipv4() == there.is_ipv4())
        .min_by_key(|(here, _)| here.is_ipv6());
    let (here, there) = pair
        .ok_or_else(|| Error::NoRoute("one interface is on IPv4, and the other on IPv6".into()))?;
    let socket = UdpSocket::bind(here).map_err(|cause| match cause.kind() {
        ErrorKind::AddrInUse => own.in_use(),
        _ => Error::Link(format!("cannot listen at {here}: {cause}")),
    })?;
    socket.connect(there).and_then(|()| socket.set_nonblocking(true))?;
    // Anyone may have sent to it before it was connected.
    while socket.recv(&mut []).is_ok() {}
    Ok(socket)
}
