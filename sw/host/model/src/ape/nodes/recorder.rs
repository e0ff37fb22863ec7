//! Makes a [`Trace`], and cuts it into segments.

use troop_spec::{
    Mesh,
    isa::{MadOp, MadWord, Transfer, address},
};

use super::{
    marks::{Marks, has_remote},
    trace::{Cut, Entry, Rows, Span, Step, Trace},
};
use crate::{ape::translator::Native, ranks::Ranks};

/// The most steps and entries of a trace, and its addresses. A lone tile has fewer, so that it starts
/// soon. Several tiles want a whole sweep each, before the next takes the caches.
pub const STEPS: usize = 1 << 12;
pub const ADDRESSES: usize = 1 << 16;
pub const LONE_ADDRESSES: usize = 1 << 13;
/// About the translated MAD words that take as long as one step.
const STEP_WORK: usize = 16;

pub struct Recorder {
    /// Whether the health of words is tracked. It is once the host has damaged one.
    pub is_damaged: bool,
    /// No word from this one on has been written.
    pub words_used: u32,
    words: u32,
    extents: [u32; 3],
    /// One tile has the whole mesh.
    is_lone: bool,
    has_ranks: bool,
    trace: Trace,
    /// Those that the trace holds.
    addresses: usize,
    work: usize,
    marks: Marks,
}

impl Recorder {
    pub fn new(mesh: Mesh, words: u32, tiles: usize, ranks: Ranks) -> Self {
        Self {
            is_damaged: false,
            words_used: 0,
            words,
            extents: mesh.extents(),
            is_lone: tiles == 1 && ranks.count == 1,
            has_ranks: ranks.count > 1,
            trace: Trace::default(),
            addresses: 0,
            work: 0,
            marks: Marks::new(words),
        }
    }

    pub fn has(&self, word: u32) -> bool {
        word < self.words
    }

    fn room(&self) -> usize {
        if self.is_lone { LONE_ADDRESSES } else { ADDRESSES }.saturating_sub(self.addresses)
    }

    pub fn is_full(&self) -> bool {
        self.trace.steps.len().max(self.trace.entries.len()) >= STEPS || self.room() == 0
    }

    /// Adds a MAD word. If it loads or stores, the memory [has](Self::has) the word at `address`.
    #[inline]
    pub fn step(&mut self, mad: MadWord, mut address: u32) {
        if let Some((way, word)) =
            address::split(address).filter(|_| mad.transfer != Transfer::Send)
        {
            if way.is_some_and(|way| self.extents[way.axis()] == 1) {
                address = word;
            }
            let stores = u64::from(mad.transfer.stores());
            self.words_used = self.words_used.max((word + 1) * stores as u32);
            let spans = [Span { loads: 1 - stores, stores, is_reused: false }];
            if !self.claim(&spans, &[address]) {
                self.start_anew(&spans, &[address]);
            }
        }
        self.trace.has_test |= mad.op == MadOp::Test;
        self.trace.steps.push(Step { mad, slot: None, offset: address });
        self.work += STEP_WORK;
        let end = self.trace.steps.len();
        match self.open_entry() {
            Some(Entry::Steps(steps)) => steps.end = end,
            _ => self.trace.entries.push(Entry::Steps(end - 1..end)),
        }
    }

    /// Adds at most `most` passes through a block, and gives their number. `plan` makes them: it is given room
    /// for their addresses, the most that fit, and [`words_used`](Self::words_used).
    pub fn passes(
        &mut self,
        native: &Native,
        most: u32,
        plan: impl FnOnce(&mut [u32], u32, &mut u32) -> u32,
    ) -> u32 {
        let block = &*native.block;
        let (start, slots) = (self.addresses, block.slots.len());
        let most = most.min(self.room().div_ceil(slots.max(1)) as u32);
        let (mut addresses, end) =
            (std::mem::take(&mut self.trace.addresses), start + most as usize * slots);
        addresses.resize(addresses.len().max(end), 0);
        let passes = plan(&mut addresses[start..end], most, &mut self.words_used);
        self.addresses += passes as usize * slots;
        self.trace.has_test |= block.tests && passes > 0;
        let new = &addresses[start..self.addresses];
        // A pass fetches before it stores, which matters only if it does both to one word.
        let stored = block.spans.iter().take_while(|it| it.stores != 0).count();
        let is_unhindered = || match native.is_disjoint {
            true => new.chunks_exact(slots).all(|pass| self.is_unhindered(&pass[..stored])),
            false => self.is_unhindered(new),
        };
        if block.spans.is_empty() || is_unhindered() {
            self.push_passes(native, passes, start, new);
        } else {
            self.admit_passes(native, start, new);
        }
        self.trace.addresses = addresses;
        passes
    }

    /// Adds the passes that have these addresses, which lie in the trace from `start` on.
    fn admit_passes(&mut self, native: &Native, start: usize, addresses: &[u32]) {
        let (block, mut pushed) = (&native.block, 0);
        let slots = block.slots.len();
        let push = |this: &mut Self, from: usize, to: usize| {
            let own = &addresses[from * slots..to * slots];
            this.push_passes(native, (to - from) as u32, start + from * slots, own)
        };
        for (at, pass) in addresses.chunks_exact(slots).enumerate() {
            if !self.claim(&block.spans, pass) {
                push(self, pushed, at);
                pushed = at;
                if !self.start_anew(&block.spans, pass) {
                    block.steps.iter().for_each(|step| self.step(step.mad, step.address(pass)));
                    pushed += 1;
                }
            }
        }
        push(self, pushed, addresses.len() / slots);
    }

    #[inline(always)]
    fn push_passes(&mut self, native: &Native, passes: u32, start: usize, addresses: &[u32]) {
        let (block, left) = (&native.block, &native.left);
        self.work += passes as usize * block.steps.len();
        match self.open_entry() {
            _ if passes == 0 || block.steps.is_empty() => {}
            Some(Entry::Passes { pc, count, first, .. })
                if *pc == block.start
                    && *first + *count as usize * block.slots.len() == start
                    && left.is_empty() =>
            {
                *count += passes
            }
            _ => self.trace.entries.push(Entry::Passes {
                pc: block.start,
                count: passes,
                first: start,
                are_clear: left.iter().all(|&slot| block.is_clear(slot, addresses)),
            }),
        }
    }

    /// The last entry, unless a cut follows it.
    #[inline(always)]
    fn open_entry(&mut self) -> Option<&mut Entry> {
        let start = self.trace.cuts.last().map_or(0, |cut| cut.entries);
        self.trace.entries[start..].last_mut()
    }

    /// A lone tile does everything in order, but for what goes by way of a copy.
    #[inline(always)]
    fn is_unhindered(&self, addresses: &[u32]) -> bool {
        self.is_lone && !self.marks.has_posts && !has_remote(addresses)
    }

    /// Adds the use of these spans to the open segment. False if they clash with it, and it then has to end.
    #[inline(always)]
    fn claim(&mut self, spans: &[Span], addresses: &[u32]) -> bool {
        if self.is_unhindered(&addresses[..spans.len()]) {
            return true;
        }
        if self.is_lone && !self.marks.has_posts {
            self.marks.clear();
        }
        let fits = self.marks.claim(spans, addresses);
        if fits && (self.has_ranks || self.marks.has_posts) {
            self.list_rows(spans, addresses);
        }
        fits
    }

    /// The same in a new segment. False if no one segment can hold them.
    #[cold]
    fn start_anew(&mut self, spans: &[Span], addresses: &[u32]) -> bool {
        self.cut();
        let fits = self.claim(spans, addresses);
        if !fits {
            self.marks.clear();
        }
        fits
    }

    fn list_rows(&mut self, spans: &[Span], addresses: &[u32]) {
        for (span, &address) in spans.iter().zip(addresses) {
            let Some((Some(way), first)) = address::split(address) else { continue };
            if self.has_ranks {
                self.trace.fetches.push(Rows { way, first, bits: span.all() });
            }
            if span.stores != 0 {
                self.trace.posts.push(Rows { way: way.opposite(), first, bits: span.stores });
            }
        }
    }

    fn cut(&mut self) {
        if self.open_entry().is_some() {
            let Trace { entries, fetches, posts, cuts, .. } = &mut self.trace;
            let (entries, fetches, posts) = (entries.len(), fetches.len(), posts.len());
            cuts.push(Cut { entries, fetches, posts, work: self.work });
        }
        self.marks.clear();
    }

    /// Puts the trace in the place of `spent`, and starts another.
    pub fn hand_over(&mut self, spent: &mut Trace) {
        self.cut();
        std::mem::swap(&mut self.trace, spent);
        self.trace.clear();
        (self.addresses, self.work) = (0, 0);
    }
}
