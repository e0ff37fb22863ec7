//! The whole station under Verilator against its model: the same bits, flags, faults and counters.
//!
//! A case is a few *episodes*. In each, the host pokes at the halted core, a random [path](path) of
//! legal words is laid through program memory, and both machines run it, stopped at random by
//! budgets and halts and by its own traps and faults. They are compared at every stop.

mod caches;
mod episode;
mod lockstep;
mod mad;
mod path;
mod readiness;
mod traffic;
mod zcpu;

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use troop_model::Settings;
use troop_spec::{ApeConfig, Mesh, StationConfig};

use crate::{MESHES, seeded, stations};
use episode::Case;

/// The node and data memories for each mesh, small enough to compare whole. Some sizes are no power
/// of two, so that their ends need real comparators.
const MEMORIES: [(u32, u32); MESHES.len()] = [(200, 64), (40, 16), (32, 32)];
const PROGRAM_WORDS: u32 = 1100;
const EPISODES: usize = 3;
/// How many words a report shows, up to the one that goes wrong.
const SHOWN: usize = 12;

/// The names of the instructions, faults and tight spots that a case has met.
type Coverage = BTreeSet<&'static str>;

/// Runs the case of this seed through tiny caches, before SDRAM that has now and then failed.
pub(crate) fn run_caches(seed: u64) -> Result<Coverage> {
    compare(&caches::station(seed, PROGRAM_WORDS)?, seed % 7 == 6, stations::settings(seed), seed)
}

/// Runs the case of this seed, which also chooses the mesh.
pub(crate) fn run(seed: u64) -> Result<Coverage> {
    run_with(seed, stations::settings(seed))
}

pub(crate) fn run_with(seed: u64, settings: Settings) -> Result<Coverage> {
    let choice = (seed % MESHES.len() as u64) as usize;
    let (mesh, (node_words, data_words)) = (Mesh::new(MESHES[choice])?, MEMORIES[choice]);
    let ape = ApeConfig { mesh, node_words, program_words: PROGRAM_WORDS, data_words };
    let config = StationConfig { ape: Some(ape), memory_words: 24, ..StationConfig::EMPTY };
    compare(&config, false, settings, seed)
}

fn compare(
    config: &StationConfig,
    has_failed: bool,
    settings: Settings,
    seed: u64,
) -> Result<Coverage> {
    let mesh = config.ape.expect("a station with a core").mesh;
    let play = |limit| -> Result<_> {
        let mut case = Case::new(config, has_failed, settings, seeded(seed), limit)?;
        let outcome = (0..EPISODES).try_for_each(|_| case.episode());
        Ok((case, outcome))
    };

    let (case, outcome) = play(usize::MAX)?;
    let Err(mut error) = outcome else { return Ok(case.coverage) };
    // A wrong value is usually overwritten, and seen only through its heirs. Stopping the same case
    // sooner and sooner finds the word that first goes wrong.
    let (mut right, mut wrong) = (0, case.words_run + 1);
    while right < wrong {
        let middle = (right + wrong) / 2;
        match play(middle)?.1 {
            Ok(()) => right = middle + 1,
            Err(sooner) => (wrong, error) = (middle, sooner),
        }
    }
    let words = &case.history[..wrong.min(case.words_run)];
    let last = words[words.len().saturating_sub(SHOWN)..].iter();
    let listing: String = last.map(|(pc, word)| format!("\n{pc:5}  {word}")).collect();
    Err(anyhow!("on a {mesh} mesh, after {} words: {error:#}{listing}", words.len()))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use troop_spec::{
        Direction,
        isa::{MadOp, Transfer, ZOp},
        map::ape::Fault,
    };

    use super::{readiness::TIGHT, *};

    #[rstest]
    fn the_hardware_is_its_model(
        #[values(run, run_caches)] run: fn(u64) -> Result<Coverage>,
        #[values(0, 1, 2)] core: u64,
    ) {
        let seeds = (core..).step_by(MESHES.len()).take(8);
        let cases = seeds.map(|seed| run(seed).unwrap_or_else(|it| panic!("seed {seed}: {it:#}")));
        let met: Coverage = cases.flatten().collect();

        let mut wanted = Coverage::from(TIGHT);
        wanted.extend(ZOp::ALL.iter().map(|it| it.name()));
        wanted.extend(MadOp::ALL.iter().map(|it| it.name()));
        wanted.extend(Transfer::ALL.iter().map(|it| it.name()));
        wanted.extend(Direction::ALL.iter().map(|it| it.name()));
        wanted.extend(Fault::ALL.iter().map(|it| it.name()));
        wanted.extend(episode::EVENTS);
        assert_eq!(Vec::from_iter(wanted.difference(&met)), [""; 0].each_ref());
    }
}
