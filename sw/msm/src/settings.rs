//! What a connection is made with.

use std::{env, path::Path, time::Duration};

use crate::{Error, Result, Rn1Interface, Routes, routes::Route};

/// The ports of an interface.
pub const PORTS: u8 = 8;

/// The two ends of a connection, as one of them names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ends {
    unit: i64,
    port: i64,
    partner_id: i64,
    partner_port: i64,
}

/// A port of an interface, and the way to it.
#[derive(Clone, Debug)]
pub struct End {
    pub id: u8,
    pub port: u8,
    pub route: Route,
}

impl End {
    /// A number that no other port has, with the version of the way in which its link lays a card out.
    pub fn name(&self) -> u32 {
        let layout = if matches!(self.route, Route::Rn1(_)) { 2 } else { 1 };
        u32::from_be_bytes([0, layout, self.id, self.port])
    }

    pub fn in_use(&self) -> Error {
        Error::PortInUse { id: self.id, port: self.port }
    }
}

impl Ends {
    /// A port of one of this host's units, and a port of the interface with some id.
    pub fn new(unit: i64, port: i64, partner_id: i64, partner_port: i64) -> Self {
        Self { unit, port, partner_id, partner_port }
    }

    /// This end, and the partner's.
    pub(crate) fn resolve(self, settings: &Settings) -> Result<[End; 2]> {
        let port =
            |port: i64| u8::try_from(port).ok().filter(|&it| it < PORTS).ok_or(Error::Port(port));
        let (own_port, partner_port) = (port(self.port)?, port(self.partner_port)?);
        let partner = u8::try_from(self.partner_id).map_err(|_| Error::Id(self.partner_id))?;
        let station = settings.station.as_ref().map(Rn1Interface::number);
        let own = u8::try_from(self.unit).ok().and_then(|unit| match (&settings.routes, station) {
            (Some(routes), _) => routes.id_of(unit, station),
            (None, Some(station)) => (unit == 0).then_some(station),
            (None, None) => Some(unit),
        });
        let end = |id: u8, port| {
            let route = match (&settings.routes, station) {
                (Some(routes), _) => routes.to(id)?,
                (None, Some(_)) => Route::Rn1(id),
                (None, None) => Route::Shm,
            };
            Ok::<_, Error>(End { id, port, route })
        };
        Ok([end(own.ok_or(Error::Unit(self.unit))?, own_port)?, end(partner, partner_port)?])
    }
}

/// What a connection is made with. By default every unit is on this machine, and is its own id.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    /// The way to each interface.
    pub routes: Option<Routes>,
    /// This process's station. Without routes it is unit 0, and ids are the numbers of stations.
    pub station: Option<Rn1Interface>,
    /// How long a writer waits for an interface that has stopped answering, and a new reader for room on its station.
    pub patience: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self { routes: None, station: None, patience: Duration::from_secs(10) }
    }
}

impl Settings {
    /// Takes the routes from the file `MSM_ROUTES`, the patience from `MSM_PATIENCE` in seconds, and the
    /// station from `troop launch`.
    pub fn from_environment() -> Result<Self> {
        let set = |name| env::var_os(name).filter(|value| !value.is_empty());
        let mut settings = Self::default();
        if let Some(text) = set("MSM_PATIENCE") {
            let text = text.to_string_lossy();
            let seconds =
                text.trim().parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
            let bad = || {
                Error::Setting(format!("MSM_PATIENCE must be 0.001 to 86400 seconds, not `{text}`"))
            };
            settings.patience = Duration::from_secs_f64(seconds.ok_or_else(bad)?);
        }
        settings.routes =
            set("MSM_ROUTES").map(|path| Routes::read(Path::new(&path))).transpose()?;
        if settings.routes.as_ref().is_none_or(Routes::has_stations) {
            settings.station = Rn1Interface::launched()?;
        }
        Ok(settings)
    }
}
