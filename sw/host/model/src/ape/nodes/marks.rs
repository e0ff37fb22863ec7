//! What a segment has done to each word of node memory, and so what it may not do as well.

use troop_spec::isa::address::{LOCAL_BITS, LOCAL_MASK};

use super::trace::Span;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Store,
    /// A load from a neighbour.
    Fetch,
    /// A store to a neighbour, which arrives when the segment ends.
    Post,
    /// A load of the node's own word, which leaves no mark.
    Load,
}

#[inline(always)]
fn is_remote(address: u32) -> bool {
    address >> LOCAL_BITS != 0
}

#[inline(always)]
pub fn has_remote(addresses: &[u32]) -> bool {
    is_remote(addresses.iter().fold(0, |all, it| all | it))
}

pub struct Marks {
    /// For 64 words, the bits of each [`Use`].
    groups: Vec<[u64; 3]>,
    marked: Vec<usize>,
    pub has_posts: bool,
}

impl Marks {
    pub fn new(words: u32) -> Self {
        Self {
            groups: vec![[0; 3]; words.div_ceil(64) as usize],
            marked: Vec::new(),
            has_posts: false,
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.marked.drain(..).for_each(|group| self.groups[group] = [0; 3]);
        self.has_posts = false;
    }

    /// Marks spans that are used in any order. False if that clashes with the segment so far, or with itself.
    #[inline(always)]
    pub fn claim(&mut self, spans: &[Span], addresses: &[u32]) -> bool {
        let all = || spans.iter().zip(addresses.iter().copied());
        let mut fits = true;
        for (span, address) in all().take_while(|it| it.0.stores != 0) {
            if is_remote(address) {
                self.has_posts = true;
                fits &= !span.is_reused && self.mark(address, span.loads, Use::Fetch);
                fits &= self.mark(address, span.stores, Use::Post);
            } else {
                fits &= self.mark(address, span.stores, Use::Store);
            }
        }
        if !self.has_posts && !has_remote(addresses) {
            return fits;
        }
        for (span, address) in all() {
            match is_remote(address) {
                true if span.stores == 0 => fits &= self.mark(address, span.loads, Use::Fetch),
                false if self.has_posts => fits &= self.mark(address, span.loads, Use::Load),
                _ => {}
            }
        }
        fits
    }

    #[inline(always)]
    fn mark(&mut self, address: u32, bits: u64, new: Use) -> bool {
        if bits == 0 {
            return true;
        }
        let word = (address & LOCAL_MASK) as usize;
        let bits = u128::from(bits) << (word % 64);
        self.mark_group(word / 64, bits as u64, new)
            && (bits >> 64 == 0 || self.mark_group(word / 64 + 1, (bits >> 64) as u64, new))
    }

    #[inline(always)]
    fn mark_group(&mut self, group: usize, bits: u64, new: Use) -> bool {
        let marks @ &mut [stored, fetched, posted] = &mut self.groups[group];
        // A post keeps the word of a node that is disabled, and so fetches it first.
        let barred = match new {
            Use::Load => return posted & bits == 0,
            Use::Store => fetched,
            Use::Fetch | Use::Post => stored,
        };
        if stored | fetched | posted == 0 {
            self.marked.push(group);
        }
        marks[new as usize] |= bits;
        (barred | posted) & bits == 0
    }
}
