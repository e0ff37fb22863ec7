//! The three ways to a card. Each has an *outlet* for the writer and an *inlet* for the reader.

mod rn1;
mod shm;
mod udp;

use std::time::Duration;

pub use self::rn1::Rn1Interface;
use crate::{
    Error, Result, Settings, Shape,
    os::{Lock, Rest},
    protocol::{Card, Done, Lost, Sign, Write, at, put},
    routes::Route,
    settings::End,
};

/// Its writes may be held back until the next push.
pub trait Outlet: Write + Send {
    /// Sets what has been written on its way.
    fn push(&mut self) -> Done {
        Ok(())
    }

    /// Whether what has been pushed may still be on its way.
    fn lags(&self) -> bool {
        false
    }

    /// The sign, as it has been since all that was pushed took effect; none if that takes longer than `wait`.
    fn look(&mut self, wait: Duration) -> std::result::Result<Option<Sign>, Lost>;

    /// Nothing more is written until the next look.
    fn leave(&mut self) {}

    /// Does what is needed now and then, such as calling an interface that is not there yet.
    fn service(&mut self) -> Rest;
}

/// What an inlet knows of the writer by itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Liveness {
    Gone,
    Unknown,
}

pub trait Inlet: Send {
    fn card(&mut self) -> &mut dyn Card;

    /// For [`Sign::place`].
    fn place(&self) -> u32 {
        0
    }

    /// Lets what has arrived take effect, before a frame.
    fn serve(&mut self) {}

    /// Does what is needed now and then. It is time to look for the writer if it `calls`.
    fn service(&mut self, calls: bool) -> (Liveness, Rest);

    /// Whether a writer that is there already will come within moments.
    fn is_prompt(&self) -> bool {
        true
    }

    /// Ends a connection that no forked process has.
    fn close(&mut self) {
        let _ = put(self.card(), at!(Sign.session), 0);
    }
}

/// What a link's two ends need of a route.
enum Way<'a> {
    Shm,
    Udp,
    Rn1(&'a Rn1Interface, u8),
}

fn way<'a>([own, partner]: &[End; 2], settings: &'a Settings) -> Result<(Way<'a>, Lock)> {
    let refuse = |why: &str| {
        Err(Error::NoRoute(format!("the interfaces {} and {} {why}", own.id, partner.id)))
    };
    match (&own.route, &partner.route, &settings.station) {
        (Route::Shm, Route::Shm, _) => Ok((Way::Shm, Lock::new()?)),
        (Route::Udp(..), Route::Udp(..), _) => Ok((Way::Udp, Lock::new()?)),
        (&Route::Rn1(here), &Route::Rn1(there), Some(station)) if here == station.number() => {
            Ok((Way::Rn1(station, there), station.lock()))
        }
        (Route::Rn1(_), Route::Rn1(_), _) => {
            refuse("are stations, and this process does not have the first: use `troop launch`")
        }
        _ => refuse("are on different kinds of link"),
    }
}

/// The writer's end, and the lock under which it must be used.
pub fn outlet(ends: &[End; 2], settings: &Settings) -> Result<(Box<dyn Outlet>, Lock)> {
    let (way, lock) = way(ends, settings)?;
    let outlet: Box<dyn Outlet> = match way {
        Way::Shm => Box::new(shm::WriterEnd::new(ends)?),
        Way::Udp => Box::new(udp::WriterEnd::new(ends, settings.patience)?),
        Way::Rn1(station, there) => {
            Box::new(rn1::WriterEnd::new(station, ends, there, settings.patience)?)
        }
    };
    Ok((outlet, lock))
}

/// The reader's, with a blank card.
pub fn inlet(ends: &[End; 2], shape: Shape, settings: &Settings) -> Result<(Box<dyn Inlet>, Lock)> {
    let (way, lock) = way(ends, settings)?;
    let inlet: Box<dyn Inlet> = match way {
        Way::Shm => Box::new(shm::ReaderEnd::new(ends, shape)?),
        Way::Udp => Box::new(udp::ReaderEnd::new(ends, shape)?),
        Way::Rn1(station, there) => {
            Box::new(rn1::ReaderEnd::new(station, ends, there, shape, settings.patience)?)
        }
    };
    Ok((inlet, lock))
}
