//! Chooses the effort for a board's caches.
//!
//! Unrolling changes how sums are fused, and so the last bits. A program that can fit the caches whole is
//! therefore made to, and then runs alike on a board that has no SDRAM, or whose SDRAM has failed.

use troop_spec::Caches;

use super::{
    Attempt, Error,
    effort::{Effort, LADDER},
};

/// The program memory of a board with SDRAM.
const PROGRAM_WORDS: u32 = 1 << 15;
/// Smaller code is taken if it needs less than this share of the clocks on a board. It has to gain clearly,
/// since the estimate is rough and a simulation has no cache to gain from.
const CLEAR_GAIN: f64 = 0.75;

impl Attempt {
    fn words(&self) -> u32 {
        self.module.program.words.len() as u32
    }

    fn is_on_chip(&self) -> bool {
        let (sizes, caches) = (self.module.program.sizes, Caches::BOARD);
        self.words() <= caches.program_words
            && sizes.node_words <= caches.node_words()
            && sizes.data_words <= caches.data_words
    }

    /// The clocks that smaller code has to beat.
    fn bar(&self) -> f64 {
        CLEAR_GAIN * self.clocks.total()
    }
}

/// The code that is fastest behind the cache, among that which fits `program_words` if any does.
pub(super) fn choose(
    attempt: impl Fn(Effort) -> Result<Attempt, Error>,
    program_words: Option<u32>,
) -> Result<Attempt, Error> {
    let [most, between @ .., least] = LADDER;
    let fits = |it: &Attempt| it.words() <= program_words.unwrap_or(PROGRAM_WORDS);
    let is_whole = |it: &Attempt| if program_words.is_some() { fits(it) } else { it.is_on_chip() };
    let fastest = attempt(most);
    if fastest.as_ref().is_ok_and(is_whole) {
        return fastest;
    }
    let Ok(smallest) = attempt(least) else { return fastest };
    let mut smaller = between.into_iter().filter_map(|it| attempt(it).ok());
    if is_whole(&smallest) {
        return Ok(smaller.find(is_whole).unwrap_or(smallest));
    }

    let (must_fit, least_fetching) = (fits(&smallest), smallest.clocks.fetching);
    let all = fastest.into_iter().chain(smaller).chain([smallest]);
    let mut all = all.filter(|it| fits(it) || !must_fit);
    let first = all.next().expect("the smallest is among them");
    // Smaller code runs no fewer words than the first, and fetches no fewer than the smallest.
    if first.clocks.running + least_fetching >= first.bar() {
        return Ok(first);
    }
    let better = all.filter(|it| it.clocks.total() < first.bar());
    Ok(better.min_by(|a, b| a.clocks.total().total_cmp(&b.clocks.total())).unwrap_or(first))
}
