//! Finds the net-outs among a waveform's declarations.

use std::collections::HashMap;

use troop_spec::net::Router;

use crate::wave::Error;

/// The registers in which net-out shows its last attempt, with their widths.
pub const SIGNALS: [(&str, u32); 4] =
    [("attempt_ended", 1), ("attempt_status", 32), ("attempt_kind", 4), ("attempt_stages", 3)];
/// How all their names begin.
pub const PREFIX: &str = "attempt_";
pub const ENDED: usize = 0;
pub const STATUS: usize = 1;

/// Some bits of one of a net-out's [`SIGNALS`]. Questa declares a vector a bit at a time.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    pub net_out: usize,
    pub signal: usize,
    pub offset: u32,
    pub width: u32,
}

impl Slice {
    pub fn mask(self) -> u32 {
        u32::MAX >> (32 - self.width) << self.offset
    }
}

/// The declarations so far. A scope may be opened many times.
#[derive(Default)]
pub struct Signals {
    /// In the order of their first signals, each with its slices and the file's numbers for them.
    scopes: Vec<(String, Vec<(usize, Slice)>)>,
    by_name: HashMap<String, usize>,
    last_router: Option<Router>,
}

/// The net-outs of a waveform.
pub struct NetOuts {
    pub scopes: Vec<String>,
    /// By the file's number for a signal. A simulator gives one number to signals that are wired together.
    pub slices: HashMap<usize, Vec<Slice>>,
    /// The last of the design's routers.
    pub last_router: Option<Router>,
}

impl Signals {
    pub fn scope(&mut self, name: &str) {
        let router = || {
            let (stage, index) = name.strip_prefix("router_")?.split_once('_')?;
            Some(Router { stage: stage.parse().ok()?, index: index.parse().ok()? })
        };
        self.last_router = self.last_router.max(router());
    }

    /// Notes that the signal `number` holds `width` bits of `name`, from bit `offset` up.
    pub fn variable(
        &mut self,
        scope: impl FnOnce() -> String,
        name: &str,
        (offset, width): (i64, u32),
        number: usize,
    ) {
        let name = name.trim().trim_start_matches('\\');
        let signal = SIGNALS.iter().position(|(it, _)| it.eq_ignore_ascii_case(name));
        let (Some(signal), 0..32, 1..) = (signal, offset, width) else { return };
        let net_out = *self.by_name.entry(scope()).or_insert_with_key(|scope| {
            self.scopes.push((scope.clone(), Vec::new()));
            self.scopes.len() - 1
        });
        let (offset, width) = (offset as u32, width.min(32 - offset as u32));
        self.scopes[net_out].1.push((number, Slice { net_out, signal, offset, width }));
    }

    /// A scope that has the status word and its strobe is a net-out, and must have the rest.
    pub fn finish(self) -> Result<NetOuts, Error> {
        let mut found =
            NetOuts { scopes: Vec::new(), slices: HashMap::new(), last_router: self.last_router };
        for (scope, slices) in self.scopes {
            let mut declared = [0; SIGNALS.len()];
            slices.iter().for_each(|(_, slice)| declared[slice.signal] |= slice.mask());
            if declared[ENDED] == 0 || declared[STATUS] == 0 {
                continue;
            }
            let mut widths = SIGNALS.iter().zip(declared.map(u32::trailing_ones));
            if let Some((&(signal, _), _)) = widths.find(|(it, declared)| *declared < it.1) {
                return Err(Error::Incomplete { scope, signal });
            }
            for (number, slice) in slices {
                let slice = Slice { net_out: found.scopes.len(), ..slice };
                found.slices.entry(number).or_default().push(slice);
            }
            found.scopes.push(scope);
        }
        if found.scopes.is_empty() { Err(Error::NoNetOut) } else { Ok(found) }
    }
}
