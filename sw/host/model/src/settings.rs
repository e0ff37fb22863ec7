//! How the model uses its host. No setting changes a result.

use std::{env, fmt, num::NonZero, thread};

use sysinfo::System;

use crate::{Error, ape::WIDTHS, ranks::Ranks};

const MAX_THREADS: usize = 4096;
/// A few nodes with more words than this outgrow a core's cache, and then gain more from threads than from lanes.
const CACHED_WORDS: u32 = 1 << 16;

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
    /// Whatever the target always has, and no fused multiply-add. Nothing is translated for it.
    Portable,
}

impl Vectors {
    /// Those that this host has, the fastest first.
    pub fn present() -> impl Iterator<Item = Self> {
        [Self::Avx512, Self::Avx2, Self::Neon, Self::Portable]
            .into_iter()
            .filter(|it| it.usable() == *it)
    }

    /// The widths of tile that it has.
    fn widths(self) -> &'static [usize] {
        match self {
            Self::Neon => &WIDTHS[..1],
            Self::Avx2 => &WIDTHS[..2],
            Self::Avx512 | Self::Portable => &WIDTHS,
        }
    }

    /// How many vector registers it has.
    pub(crate) fn registers(self) -> usize {
        if self == Self::Avx2 { 16 } else { 32 }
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

/// When a program is translated to native code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Translation {
    /// It is only interpreted.
    Never,
    /// Each part is once it has taken some time, while the run goes on.
    WhenHot,
    /// All of it is before it starts. If that fails, so does the run.
    AtOnce,
}

/// The choices of a [`Station`](crate::Station).
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The instructions to compute with.
    pub vectors: Vectors,
    /// The most threads; by default, one for each core.
    pub threads: Option<NonZero<usize>>,
    /// When to translate.
    pub translation: Translation,
    /// Is given a line for the user if translating fails.
    pub notify: Option<fn(&str)>,
    /// The C compiler, if not `TROOP_CC` or `cc`.
    pub(crate) compiler: Option<&'static str>,
    /// Translations are kept in the cache.
    pub(crate) keeps: bool,
    pub(crate) lanes: Option<usize>,
    /// The least work, in translated MAD words times tiles, that is worth sharing among threads.
    pub(crate) grain: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            vectors: Vectors::present().next().unwrap_or(Vectors::Portable),
            threads: None,
            translation: Translation::WhenHot,
            notify: None,
            compiler: None,
            keeps: true,
            lanes: None,
            grain: 1 << 13,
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

    /// Every path through the interpreter that this host can take, even with a small mesh: for tests.
    pub fn every() -> Vec<Self> {
        let path = |vectors, &lanes| Self {
            vectors,
            threads: NonZero::new(2),
            translation: Translation::Never,
            keeps: false,
            lanes: Some(lanes),
            grain: 0,
            ..Self::default()
        };
        Vectors::present()
            .flat_map(|it| it.widths().iter().map(move |lanes| path(it, lanes)))
            .collect()
    }

    /// Likewise through the translator.
    pub fn every_translated() -> Vec<Self> {
        let paths = Self::every().into_iter().filter(|it| it.vectors != Vectors::Portable);
        paths.map(|it| Self { translation: Translation::AtOnce, ..it }).collect()
    }

    /// The width of a tile, for a rank with so many nodes of so many words.
    pub(crate) fn lanes(self, nodes: usize, words: u32, ranks: Ranks) -> usize {
        let widths = self.vectors.usable().widths();
        let threads = if words > CACHED_WORDS { self.threads(ranks) } else { 1 };
        // A thread gains more by running the Z-CPU than by taking half of 8 lanes.
        let busy = |lanes: usize| nodes.div_ceil(lanes) + usize::from(lanes == WIDTHS[1]);
        let suits = |&&lanes: &&usize| nodes > lanes / 2 && busy(lanes) >= threads;
        self.lanes
            .filter(|it| widths.contains(it))
            .unwrap_or(*widths.iter().rfind(suits).unwrap_or(&widths[0]))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_are_narrow_for_few_nodes_and_for_threads_that_large_nodes_would_leave_idle() {
        let large = CACHED_WORDS + 1;
        for (nodes, words, threads, lanes) in [
            (4, 1, 1, 4),
            (5, 1, 1, 8),
            (8, 1, 1, 8),
            (9, 1, 1, 16),
            (16, CACHED_WORDS, 2, 16),
            (16, large, 2, 8),
            (17, large, 2, 16),
            (8, large, 2, 8),
            (8, large, 3, 4),
        ] {
            let (vectors, threads) = (Vectors::Portable, NonZero::new(threads));
            let settings = Settings { vectors, threads, ..Settings::default() };
            assert_eq!(settings.lanes(nodes, words, Ranks::ALONE), lanes, "{nodes} of {words}");
        }
    }
}
