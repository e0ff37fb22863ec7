//! Translates the program to C, and has the system's compiler make native code of it.
//!
//! ```text
//! program ─ split → blocks ─┬─ plan → the Z-CPU's half ───────────┬─ source → cache → library
//!                           └─ graph → order → the MAD's half ────┘
//! ```
//!
//! The interpreter starts at once, and a batch of blocks is translated only when it has taken some time there.
//! Translated code does only what is usual. It hands every other pass back, so the interpreter alone decides flags
//! and faults.

mod block;
mod cache;
mod graph;
mod kernel;
mod library;
mod order;
mod plan;
mod prefetch;
mod source;
mod split;

use std::{cmp::Reverse, io, ops::Range, sync::Arc, thread, time::Duration};

use troop_spec::ApeConfig;

pub use self::{
    block::Block,
    library::{Native, Watch},
};
use self::{
    block::Style,
    cache::{Cache, Entry},
    library::Library,
    source::{Source, deepened},
};
#[cfg(test)]
pub use self::{
    block::{GAP, PAIRS},
    kernel::{BOUT_PASSES, BOUT_STORES},
    split::{BATCH_WORDS, BLOCK_WORDS},
};
use super::{
    WIDTHS,
    program::{Count, Program},
};
use crate::{Settings, Translation, Vectors, ranks::Ranks};

/// The *heat* of a batch is the words of it that have been interpreted, times the widest tiles that a rank's nodes
/// would fill. It is looked for in the cache when that has taken a few milliseconds, and compiled after ten times that.
const WARM: u64 = 100_000;
const HOT: u64 = 10 * WARM;
/// The most compilers that one core keeps at work.
const COMPILERS: usize = 4;
const NAP: Duration = Duration::from_millis(2);

/// The translated blocks, by their first words.
#[derive(Default)]
pub struct Natives(Vec<Option<Box<Native>>>);

impl Natives {
    #[inline(always)]
    pub fn at(&self, pc: u32) -> Option<&Native> {
        self.0.get(pc as usize)?.as_deref()
    }
}

/// One that is yet to be translated, or that may have to be again in the other style.
struct Batch {
    blocks: Vec<Arc<Block>>,
    style: Style,
    words: Range<u32>,
    depth: u32,
    /// From when it is warm.
    entry: Option<Entry>,
    is_asked_for: bool,
}

pub struct Translator {
    pub natives: Natives,
    config: ApeConfig,
    lanes: usize,
    settings: Settings,
    ranks: Ranks,
    /// What a word adds to the heat.
    weight: u64,
    cache: Option<Cache>,
    /// The rest is for this version of the program.
    version: u64,
    batches: Option<Vec<Batch>>,
    /// The heat of the whole program at which the batches are next looked at.
    due: u64,
}

impl Translator {
    pub fn new(config: ApeConfig, lanes: usize, settings: Settings, ranks: Ranks) -> Self {
        let weight =
            (config.mesh.nodes() as usize).div_ceil(ranks.count * WIDTHS[WIDTHS.len() - 1]) as u64;
        let (natives, cache, version, batches) = Default::default();
        Self { natives, config, lanes, settings, ranks, weight, cache, version, batches, due: 0 }
    }

    /// The ranks cut their traces alike only if they translate alike, so all take the first one's way.
    pub fn agree(&mut self) {
        let Self { settings, ranks, .. } = self;
        let is_portable = settings.vectors.usable() == Vectors::Portable;
        let all =
            ranks.gather([is_portable.into(), settings.translation as u32, settings.keeps.into()]);
        let ([_, wanted, keeps], can) = (all[0], all.iter().all(|it| it[0] == 0));
        let mut ways = [Translation::WhenHot, Translation::AtOnce].into_iter().filter(|_| can);
        settings.translation = ways.find(|&it| it as u32 == wanted).unwrap_or(Translation::Never);
        settings.keeps = keeps != 0;
    }

    pub fn is_eager(&self) -> bool {
        self.settings.translation == Translation::AtOnce
    }

    /// Asks for the translations that have become worth while, and takes those that are ready. All ranks do so together.
    pub fn tend(&mut self, program: &mut Program) -> Result<(), String> {
        if self.version != program.version {
            (self.version, self.natives, self.batches, self.due) =
                (program.version, Natives::default(), None, 0);
        }
        let heat = program.interpreted * self.weight;
        let least = if self.is_eager() { 0 } else { WARM };
        if self.settings.translation == Translation::Never || heat < self.due.max(least) {
            return Ok(());
        }
        self.due = heat + 1 + least / 4;
        let mut batches = self.batches.take().unwrap_or_else(|| batches(program));
        let outcome = self.work_on(&mut batches, program);
        self.batches = Some(batches);
        let Err(why) = outcome else { return Ok(()) };
        if self.is_eager() {
            return Err(format!("the program cannot be translated: {why}"));
        }
        self.settings.translation = Translation::Never;
        let note = format!(
            "warning: {why}; so the model interprets the program, which is many times slower"
        );
        self.settings.notify.iter().for_each(|notify| notify(&note));
        Ok(())
    }

    fn work_on(&mut self, batches: &mut Vec<Batch>, program: &Program) -> io::Result<()> {
        let (is_eager, weight) = (self.is_eager(), self.weight);
        let heat = |batch: &Batch| match (batch.style, program.interpreted_in(batch.words.clone()))
        {
            (Style::Apart, _) | (_, Count { refused: 1.., .. }) if is_eager => HOT,
            (Style::Apart, count) => count.all * weight,
            (Style::Ordered, count) => count.refused * weight,
        };
        batches.sort_by_cached_key(|batch| (!batch.is_asked_for, Reverse(heat(batch))));
        let mut compilers = self.settings.threads(self.ranks).clamp(1, COMPILERS);
        for batch in batches.iter_mut().filter(|batch| heat(batch) >= WARM) {
            let waits = is_eager || self.ranks.count > 1;
            batch.is_asked_for |= heat(batch) >= HOT && compilers > 0;
            let found = self.obtain(batch, waits);
            let states =
                self.ranks.gather([found.is_err().into(), matches!(found, Ok(None)).into()]);
            match found? {
                _ if states.iter().any(|it| it[0] != 0) => {
                    return Err(io::Error::other("another rank cannot translate"));
                }
                Some(library) if states.iter().all(|it| it[1] == 0) => self.adopt(library, batch),
                _ => compilers = compilers.saturating_sub(batch.is_asked_for.into()),
            }
        }
        batches.retain(|batch| !batch.blocks.is_empty());
        Ok(())
    }

    fn obtain(&mut self, batch: &mut Batch, waits: bool) -> io::Result<Option<Library>> {
        let cache = match self.cache.take() {
            Some(cache) => cache,
            None => {
                match Cache::open(
                    self.settings.compiler,
                    self.settings.vectors,
                    self.settings.keeps,
                ) {
                    // A run that stays short does not miss a compiler.
                    Err(_) if !batch.is_asked_for => return Ok(None),
                    cache => cache?,
                }
            }
        };
        let (cache, is_new) = (self.cache.insert(cache), batch.entry.is_none());
        let source = Source {
            blocks: &batch.blocks,
            style: batch.style,
            depth: batch.depth,
            config: self.config,
            lanes: self.lanes,
            vectors: self.settings.vectors,
        };
        let entry = batch.entry.get_or_insert_with(|| cache.entry(source.to_string()));
        let mut library = is_new.then(|| entry.find()).flatten();
        while library.is_none() && batch.is_asked_for {
            library = cache.make(entry)?;
            match library {
                None if waits => thread::sleep(NAP),
                _ => break,
            }
        }
        Ok(library)
    }

    fn adopt(&mut self, library: Library, batch: &mut Batch) {
        let natives = &mut self.natives.0;
        natives.resize_with(natives.len().max(batch.words.end as usize), || None);
        for native in library.natives(batch.blocks.clone(), batch.style) {
            let start = native.block.start as usize;
            natives[start] = Some(Box::new(native));
        }
        if std::mem::replace(&mut batch.style, Style::Ordered) == Style::Ordered {
            batch.blocks.clear();
        }
        (batch.entry, batch.is_asked_for) = (None, false);
    }
}

fn batches(program: &mut Program) -> Vec<Batch> {
    let mut next = 0;
    Vec::from_iter(split::batches(program).into_iter().map(|blocks| {
        let (words, depth) = (blocks[0].start..blocks[blocks.len() - 1].end(), next);
        next = blocks.iter().fold(depth, deepened);
        let blocks = blocks.into_iter().map(Arc::new).collect();
        Batch { blocks, style: Style::Apart, words, depth, entry: None, is_asked_for: false }
    }))
}
