//! How the model uses its host. No setting changes a result.

use std::{env, fmt, num::NonZero, thread};

use sysinfo::System;

use crate::{Error, ape::WIDTHS, ranks::Ranks};

const MAX_THREADS: usize = 4096;

/// A set of vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vectors {
    /// x86's AVX-512.
    Avx512,
    /// x86's AVX2, with FMA.
    Avx2,
    /// Arm's NEON.
    Neon,
    /// Whatever the target always has, and no fused multiply-add.
    Portable,
}

impl Vectors {
    /// Those that this host has, the fastest first.
    pub fn present() -> impl Iterator<Item = Self> {
        [Self::Avx512, Self::Avx2, Self::Neon, Self::Portable]
            .into_iter()
            .filter(|it| it.usable() == *it)
    }

    /// Itself if this host has it, and else the portable path.
    pub(crate) fn usable(self) -> Self {
        let is_present = match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512dq")
                    && is_x86_feature_detected!("avx512vl")
                    && is_x86_feature_detected!("avx512bw")
                    && Self::Avx2.usable() == Self::Avx2
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
            other => other == Self::Neon && cfg!(target_arch = "aarch64"),
        };
        if is_present { self } else { Self::Portable }
    }
}

impl fmt::Display for Vectors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The choices of a [`Station`](crate::Station).
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The instructions to compute with.
    pub vectors: Vectors,
    /// The most threads; by default, one for each core.
    pub threads: Option<NonZero<usize>>,
    lanes: Option<usize>,
    /// The least work, in steps times tiles, that is worth sharing among threads.
    pub(crate) grain: usize,
    optimises: Option<bool>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            vectors: Vectors::present().next().unwrap_or(Vectors::Portable),
            threads: None,
            lanes: None,
            grain: 1024,
            optimises: None,
        }
    }
}

impl Settings {
    /// The defaults, unless `TROOP_VECTORS` or `TROOP_THREADS` says otherwise.
    pub fn from_env() -> Result<Self, Error> {
        let mut settings = Self::default();
        let given = |name| {
            env::var(name).ok().map(|it| it.trim().to_lowercase()).filter(|it| !it.is_empty())
        };
        if let Some(name) = given("TROOP_VECTORS") {
            let present =
                || Vectors::present().map(|it| it.to_string()).collect::<Vec<_>>().join(", ");
            let found = Vectors::present().find(|it| it.to_string() == name);
            settings.vectors = found.ok_or_else(|| {
                Error::Setting(format!(
                    "TROOP_VECTORS is `{name}`, and this host has {}",
                    present()
                ))
            })?;
        }
        if let Some(count) = given("TROOP_THREADS") {
            let threads = count.parse().ok().filter(|it: &NonZero<usize>| it.get() <= MAX_THREADS);
            let wrong = || {
                Error::Setting(format!(
                    "TROOP_THREADS is `{count}`, not a number from 1 to {MAX_THREADS}"
                ))
            };
            settings.threads = Some(threads.ok_or_else(wrong)?);
        }
        Ok(settings)
    }

    /// Every path through the model that this host can take, even with a small mesh: for tests.
    pub fn every() -> Vec<Self> {
        let widths = |vectors| {
            WIDTHS.map(|lanes| Self {
                vectors,
                threads: NonZero::new(2),
                lanes: Some(lanes),
                grain: 0,
                optimises: Some(lanes != WIDTHS[1]),
            })
        };
        Vectors::present().flat_map(widths).collect()
    }

    /// The width of a tile.
    pub(crate) fn lanes(self, nodes: usize) -> usize {
        let [narrow, middling, wide] = WIDTHS;
        self.lanes.unwrap_or(match nodes {
            _ if nodes <= 3 * narrow => narrow,
            _ if nodes >= 4 * wide && self.vectors == Vectors::Avx512 => wide,
            _ => middling,
        })
    }

    /// The steps of the shortest segment to rewrite, if any is. With fewer nodes that costs more than it saves;
    /// with fewer steps, so does putting the registers back in place.
    pub(crate) fn optimising(self, nodes: usize) -> Option<usize> {
        self.optimises.map_or((nodes >= 256).then_some(128), |optimises| optimises.then_some(0))
    }

    /// Ranks that are not bound to cores of their own share those of their host.
    pub(crate) fn threads(self, ranks: Ranks) -> usize {
        let cores = || thread::available_parallelism().map_or(1, NonZero::get);
        let share = || match ranks.neighbours {
            1 => cores(),
            many => cores().min(System::physical_core_count().unwrap_or(1) / many),
        };
        self.threads.map_or_else(share, NonZero::get)
    }
}
