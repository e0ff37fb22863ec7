//! Multiply-adds through a whole MAD: loaded into registers, issued back to back, and stored.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use rand::Rng;
use troop_hdl::{
    Mad,
    emit::{Design, emit},
};
use troop_sim::{Options, Simulator};
use troop_spec::isa::{Flags, MadOp, MadReg, MadWord, Relation, Transfer, timing};

use super::{Case, Outcome, cases, spell};
use crate::{SeededRng, seeded};

/// The clocks of a word in which the ports of [`Mad`] belong to it.
const STORE: usize = 4;
const LOAD: usize = timing::LOAD as usize;
const FLAGS: usize = timing::OPERATION as usize + 1;

/// Flags are sticky, so a burst is kept short enough for most of its cases to show in them.
const BURST: usize = 5;
const CASES_A_SEED: usize = 2000;

static MAD: LazyLock<Design> = LazyLock::new(|| emit(Mad::default(), "mad"));

/// A MAD word, and what must be on the ports in its clocks.
#[derive(Clone, Copy)]
struct Step {
    word: MadWord,
    loaded: u32,
    stored: Option<(Case, u32)>,
    enabled: bool,
    flags: Flags,
}

/// A short program for a MAD fresh from reset.
#[derive(Default)]
struct Burst {
    steps: Vec<Step>,
    conditions: Vec<bool>,
    flags: Flags,
}

impl Burst {
    /// With `rng`, the mask may change in every clock that is not a multiply-add's.
    fn new(cases: &[(Case, Outcome)], mut rng: Option<&mut SeededRng>) -> Self {
        let mut burst = Self::default();
        let registers = |index: usize| [0, 1, 2, 3].map(|n| MadReg((2 + 4 * index + n) as u8));
        for (index, (case, _)) in cases.iter().enumerate() {
            for (r, bits) in registers(index).into_iter().zip(case.operands) {
                burst.push(MadWord { transfer: Transfer::Load, r, ..MadWord::NOP }).loaded = bits;
            }
        }
        burst.wait(LOAD - 1);
        for (index, (case, outcome)) in cases.iter().enumerate() {
            let quiet = rng.as_deref_mut().is_some_and(|rng| {
                (0..rng.random_range(0..3)).for_each(|_| burst.change_mask(rng));
                rng.random_ratio(1, 8)
            });
            if burst.enabled() && !quiet {
                burst.flags = burst.flags | outcome.flags;
            }
            let [a, b, c, d] = registers(index);
            let op = MadOp::normal(case.negate_b, case.negate_c, quiet);
            burst.push(MadWord { op, d, a, b, c, ..MadWord::NOP });
        }
        for _ in 1..timing::OPERATION {
            match rng.as_deref_mut() {
                Some(rng) => burst.change_mask(rng),
                None => burst.wait(1),
            }
        }
        for (index, &(case, outcome)) in cases.iter().enumerate() {
            let store =
                MadWord { transfer: Transfer::Store, r: registers(index)[3], ..MadWord::NOP };
            burst.push(store).stored = Some((case, outcome.bits));
        }
        burst
    }

    fn enabled(&self) -> bool {
        !self.conditions.contains(&false)
    }

    fn push(&mut self, word: MadWord) -> &mut Step {
        let (enabled, flags) = (self.enabled(), self.flags);
        self.steps.push(Step { word, loaded: 0, stored: None, enabled, flags });
        self.steps.last_mut().expect("one was just pushed")
    }

    fn wait(&mut self, clocks: usize) {
        for _ in 0..clocks {
            self.push(MadWord::NOP);
        }
    }

    fn change_mask(&mut self, rng: &mut SeededRng) {
        if self.conditions.is_empty() || rng.random_ratio(1, 6) {
            let holds = rng.random();
            let relation = if holds { Relation::EQUAL } else { Relation::LESS };
            self.push(MadWord { op: MadOp::Where, c: MadReg(relation.0), ..MadWord::NOP });
            self.conditions.push(holds);
        } else {
            let op = if rng.random_ratio(1, 3) { MadOp::Endwhere } else { MadOp::Elsewhere };
            self.push(MadWord { op, ..MadWord::NOP });
            let top = self.conditions.pop();
            self.conditions.extend(top.filter(|_| op == MadOp::Elsewhere).map(|holds| !holds));
        }
    }

    fn run(&self, mad: &mut Simulator) -> Result<()> {
        let pin = |name| mad.pin(name);
        let (reset, word, load_data) = (pin("reset")?, pin("word")?, pin("load_data")?);
        let (store_data, enabled, flags) = (pin("store_data")?, pin("enabled")?, pin("flags")?);
        for level in [1, 0] {
            mad.poke(reset, level);
            mad.tick(STORE as u64);
        }
        for now in 0..self.steps.len() + FLAGS {
            let in_clock = |clock| self.steps.get(now.checked_sub(clock)?);
            mad.poke(word, in_clock(0).and_then(|step| step.word.encode()).unwrap_or(0));
            mad.tick(1);
            mad.poke(load_data, in_clock(LOAD).map_or(u64::MAX, |step| step.loaded.into()));
            if let Some(step) = in_clock(STORE) {
                let found = mad.peek(enabled) == 1;
                ensure!(found == step.enabled, "`enabled` is {found} at word {}", now - STORE);
                if let Some((case, expected)) = step.stored {
                    let found = mad.peek(store_data) as u32;
                    ensure!(found == expected, "{case} gives {found:#010x}, not {expected:#010x}");
                }
            }
            if let Some(step) = in_clock(FLAGS) {
                let (found, word) = (Flags(mad.peek(flags) as u8), now - FLAGS);
                ensure!(
                    found == step.flags,
                    "the flags after word {word} are {}, not {}",
                    spell(found),
                    spell(step.flags)
                );
            }
        }
        Ok(())
    }
}

/// Runs each case alone, so that its own flags show; or, with `rng`, in bursts under `where`.
pub(super) fn check(cases: &[(Case, Outcome)], mut rng: Option<&mut SeededRng>) -> Result<()> {
    let mut mad = Simulator::new(&MAD, &Options::default())?;
    for cases in cases.chunks(if rng.is_some() { BURST } else { 1 }) {
        Burst::new(cases, rng.as_deref_mut()).run(&mut mad).with_context(|| {
            let cases: Vec<_> = cases.iter().map(|(case, _)| case.to_string()).collect();
            format!("in the burst {}", cases.join(", "))
        })?;
    }
    Ok(())
}

pub fn suite(seed: u64) -> Result<()> {
    let cases: Vec<_> = cases(seed).take(CASES_A_SEED).map(|it| (it, it.expected())).collect();
    check(&cases, Some(&mut seeded(!seed)))
}
