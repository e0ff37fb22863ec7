//! `msmapi.h`.

mod errors;

use std::{
    ffi::{c_int, c_void},
    ptr,
    sync::{PoisonError, RwLock},
};

use troop_msm::{Ends, Error, PORTS, Reader, Result, Settings, Shape, State, Status, Writer};

const CONNECTED: c_int = 1;
const VALID: c_int = 1;
const NEW: c_int = 2;
const MISMATCH: c_int = 4;

enum Connection {
    Writer(Box<Writer>),
    Reader(Box<Reader>),
}

/// By their ids: room for every port of every interface. One that waits holds up no other.
static CONNECTIONS: [RwLock<Option<Connection>>; 256 * PORTS as usize] =
    [const { RwLock::new(None) }; 256 * PORTS as usize];

fn place(cid: c_int) -> Option<&'static RwLock<Option<Connection>>> {
    CONNECTIONS.get(usize::try_from(cid).ok()?)
}

fn change<T>(cid: c_int, work: impl FnOnce(&mut Connection) -> Option<T>) -> Option<T> {
    place(cid)?.write().unwrap_or_else(PoisonError::into_inner).as_mut().and_then(work)
}

fn within(channel: c_int, shape: Shape) -> Option<usize> {
    usize::try_from(channel).ok().filter(|&channel| channel < shape.channels())
}

/// Gives `work` the address and size of a reader's channel if it is new, and then its flags. A channel is
/// never lent as a slice, since the caller's pointers may lead to it too.
fn inspect(cid: c_int, channel: c_int, work: impl FnOnce(*const u8, usize)) -> Option<c_int> {
    let connection = place(cid)?.read().unwrap_or_else(PoisonError::into_inner);
    let Some(Connection::Reader(reader)) = &*connection else { return None };
    let (channel, bytes) = (within(channel, reader.shape())?, reader.shape().bytes());
    Some(match reader.states()[channel] {
        State::Unsent => 0,
        State::Valid => VALID,
        State::New => {
            work(reader.address().wrapping_add(channel * bytes), bytes);
            VALID | NEW
        }
    })
}

/// Marks a writer's channel, and gives it to `work` in the same way.
fn mark(cid: c_int, channel: c_int, work: impl FnOnce(*mut u8, usize)) -> Option<c_int> {
    change(cid, |connection| {
        let Connection::Writer(writer) = connection else { return None };
        let (channel, bytes) = (within(channel, writer.shape())?, writer.shape().bytes());
        writer.mark(channel);
        work(writer.address().wrapping_add(channel * bytes), bytes);
        Some(0)
    })
}

impl Connection {
    fn status(&mut self) -> Status {
        match self {
            Self::Writer(writer) => writer.status(),
            Self::Reader(reader) => reader.status(),
        }
    }

    /// Gives it an id.
    fn enter(self) -> Result<c_int> {
        let free = |(cid, place): (_, &'static RwLock<Option<Self>>)| {
            Some((cid, place.try_write().ok().filter(|it| it.is_none())?))
        };
        let (cid, mut place) = (0..)
            .zip(&CONNECTIONS)
            .find_map(free)
            .ok_or_else(|| Error::Link("too many connections".into()))?;
        *place = Some(self);
        Ok(cid)
    }
}

macro_rules! connect {
    ($($name:ident: $end:ident;)+) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(
            unit: c_int,
            port: c_int,
            partner_id: c_int,
            partner_port: c_int,
            channels: c_int,
            bytes: c_int,
            error: Option<&mut c_int>,
        ) -> c_int {
            let ends = Ends::new(unit.into(), port.into(), partner_id.into(), partner_port.into());
            let shape = Shape::new(channels.max(0) as usize, bytes.max(0) as usize);
            let end = shape.and_then(|shape| $end::connect(ends, shape, &Settings::from_environment()?));
            let cid = end.and_then(|end| Connection::$end(Box::new(end)).enter());
            *error.unwrap_or(&mut 0) = cid.as_ref().map_or_else(errors::note, |_| 0);
            cid.unwrap_or(-1)
        }
    )+};
}

connect! {
    msm_connect_write: Writer;
    msm_connect_read: Reader;
}

#[unsafe(no_mangle)]
extern "C" fn msm_disconnect(cid: c_int) -> c_int {
    place(cid)
        .and_then(|place| place.write().unwrap_or_else(PoisonError::into_inner).take())
        .map_or(-1, |_| 0)
}

#[unsafe(no_mangle)]
extern "C" fn msm_begin_frame(cid: c_int) -> c_int {
    let begin = |connection: &mut Connection| {
        match connection {
            Connection::Writer(writer) => writer.begin(),
            Connection::Reader(reader) => reader.begin(),
        }
        Some(0)
    };
    change(cid, begin).unwrap_or(-1)
}

#[unsafe(no_mangle)]
extern "C" fn msm_end_frame(cid: c_int) -> c_int {
    let end = |connection: &mut Connection| {
        if let Connection::Writer(writer) = connection {
            writer.end();
        }
        Some(0)
    };
    change(cid, end).unwrap_or(-1)
}

#[unsafe(no_mangle)]
extern "C" fn msm_begin_write(cid: c_int) -> c_int {
    msm_begin_frame(cid)
}

#[unsafe(no_mangle)]
extern "C" fn msm_end_write(cid: c_int) -> c_int {
    msm_end_frame(cid)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn msm_channel_write(cid: c_int, channel: c_int, from: *const u8) -> c_int {
    // SAFETY: the header asks for a channel's worth, which may be the channel itself.
    let copy = |to, bytes| unsafe { from.copy_to(to, bytes) };
    (!from.is_null()).then(|| mark(cid, channel, copy)).flatten().unwrap_or(-1)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn msm_channel_read(cid: c_int, channel: c_int, to: *mut u8) -> c_int {
    // SAFETY: as above.
    let copy = |from, bytes| unsafe { to.copy_from(from, bytes) };
    (!to.is_null()).then(|| inspect(cid, channel, copy)).flatten().unwrap_or(-1)
}

#[unsafe(no_mangle)]
extern "C" fn msm_buffer_address(cid: c_int) -> *mut c_void {
    let address = |connection: &mut Connection| match connection {
        Connection::Writer(writer) => Some(writer.address().cast()),
        Connection::Reader(reader) => Some(reader.address().cast()),
    };
    change(cid, address).unwrap_or(ptr::null_mut())
}

#[unsafe(no_mangle)]
extern "C" fn msm_mark_write(cid: c_int, channel: c_int) -> c_int {
    mark(cid, channel, |_, _| {}).unwrap_or(-1)
}

#[unsafe(no_mangle)]
extern "C" fn msm_check_read(cid: c_int, channel: c_int) -> c_int {
    inspect(cid, channel, |_, _| {}).unwrap_or(-1)
}

#[unsafe(no_mangle)]
extern "C" fn msm_status(cid: c_int) -> c_int {
    let flag = |flag, is_set| if is_set { flag } else { 0 };
    let flags = |connection: &mut Connection| {
        let status = connection.status();
        let has_news = matches!(connection, Connection::Reader(it) if it.news().len() > 0);
        let partner =
            flag(CONNECTED, status.is_connected()) | flag(MISMATCH, status.mismatch().is_some());
        Some(partner | flag(NEW, has_news))
    };
    change(cid, flags).unwrap_or(-1)
}

#[unsafe(no_mangle)]
extern "C" fn msm_mismatch(cid: c_int) -> c_int {
    change(cid, |connection| Some(connection.status().mismatch().as_ref().map_or(0, errors::note)))
        .unwrap_or(-1)
}
