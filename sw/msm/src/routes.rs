//! The routes file.

use std::{collections::BTreeMap, fs::File, io::Read, path::Path, str::FromStr};

use crate::{Error, PORTS, Result};

/// Far more than 256 interfaces with their comments take.
const MOST_BYTES: u64 = 1 << 20;

/// The way to an interface.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    Shm,
    /// A host, and the UDP port of the interface's port 0.
    Udp(String, u16),
    Rn1(u8),
}

/// The lines of a routes file: `ID shm`, `ID udp HOST:PORT`, `ID rn1 STATION` and `unit U ID`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Routes {
    routes: BTreeMap<u8, Route>,
    units: BTreeMap<u8, u8>,
}

fn number(what: &str, text: &str) -> std::result::Result<u8, String> {
    text.parse().map_err(|_| format!("{what} is from 0 to 255, not `{}`", text.escape_debug()))
}

/// The same line may come twice.
fn enter<T: Clone + PartialEq>(
    map: &mut BTreeMap<u8, T>,
    what: &str,
    key: u8,
    value: T,
) -> std::result::Result<(), String> {
    match map.insert(key, value.clone()) {
        Some(old) if old != value => Err(format!("{what} {key} has another line already")),
        _ => Ok(()),
    }
}

fn udp(address: &str) -> std::result::Result<Route, String> {
    let last = u16::MAX - u16::from(PORTS - 1);
    let (host, port) = address.rsplit_once(':').unwrap_or((address, ""));
    match (host.trim_matches(['[', ']']), port.parse()) {
        (host, Ok(port @ 1..)) if port <= last && !host.is_empty() => {
            Ok(Route::Udp(host.into(), port))
        }
        _ => Err(format!(
            "`{}` is no HOST:PORT with a port from 1 to {last}",
            address.escape_debug()
        )),
    }
}

impl Routes {
    /// Reads a file.
    pub fn read(path: &Path) -> Result<Self> {
        let (mut bytes, blame) =
            (Vec::new(), |why: String| Error::Routes(format!("{}: {why}", path.display())));
        File::open(path)
            .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|it| blame(it.to_string()))?;
        if bytes.len() as u64 > MOST_BYTES {
            return Err(blame(format!("a routes file has at most {MOST_BYTES} bytes")));
        }
        encoding_rs::UTF_8.decode(&bytes).0.parse().map_err(|cause: Error| blame(cause.to_string()))
    }

    fn add(&mut self, line: &str) -> std::result::Result<(), String> {
        let said = line.split('#').next().unwrap_or_default().to_lowercase();
        let words = said
            .split(|it: char| it.is_whitespace() || ",;".contains(it))
            .filter(|it| !it.is_empty());
        let (id, route) = match Vec::from_iter(words)[..] {
            [] => return Ok(()),
            ["unit", unit, id] => {
                return enter(
                    &mut self.units,
                    "unit",
                    number("a unit", unit)?,
                    number("an id", id)?,
                );
            }
            [id, "shm"] => (id, Route::Shm),
            [id, "udp", address] => (id, udp(address)?),
            [id, "rn1", station] => (id, Route::Rn1(number("a station", station)?)),
            _ => {
                return Err(
                    "a line is `ID shm`, `ID udp HOST:PORT`, `ID rn1 STATION` or `unit U ID`"
                        .into(),
                );
            }
        };
        enter(&mut self.routes, "the id", number("an id", id)?, route)
    }

    pub(crate) fn has_stations(&self) -> bool {
        self.routes.values().any(|route| matches!(route, Route::Rn1(_)))
    }

    /// With no `unit` line, unit 0 is the process's station, or else each unit is its own id.
    pub(crate) fn id_of(&self, unit: u8, station: Option<u8>) -> Option<u8> {
        if !self.units.is_empty() {
            return self.units.get(&unit).copied();
        }
        let own = self
            .routes
            .iter()
            .find(|(_, route)| unit == 0 && Some(*route) == station.map(Route::Rn1).as_ref());
        Some(own.map_or(unit, |(&id, _)| id))
    }

    pub(crate) fn to(&self, id: u8) -> Result<Route> {
        self.routes
            .get(&id)
            .cloned()
            .ok_or_else(|| Error::NoRoute(format!("the routes have no line for the id {id}")))
    }
}

impl FromStr for Routes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut routes = Self::default();
        for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
            routes.add(line).map_err(|why| Error::Routes(format!("line {number}: {why}")))?;
        }
        Ok(routes)
    }
}
