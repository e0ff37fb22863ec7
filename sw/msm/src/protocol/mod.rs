//! The one protocol. The receiving interface has a *card*: words that the writer writes from afar, in
//! order, and that the reader reads at home. Neither ever waits for the other.
//!
//! Each channel has three *cells* there, each with a *stamp*: the count of changes at the end of the frame
//! that filled it. A frame fills a spare cell for each changed channel, notes those in a *journal*, and
//! then moves the *head* to its stamp. The reader copies what the journal names, and keeps the copy if
//! the head has not moved meanwhile.
//!
//! A writer may be too quick for that. The reader then shows a new *token*, and the writer *pins* its
//! latest frame, whose cells it spares until the next token. Hence three: the pinned, the latest, a spare.
//!
//! A writer that does not know what a card holds begins a new *epoch*, and writes all of it.

mod receiver;
mod sender;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::{Pod, Zeroable};

pub use self::{receiver::Receiver, sender::Sender};
use crate::Shape;

/// The version of all that travels or is shared.
pub const VERSION: u32 = 1;
const CELLS: usize = 3;

/// What the reader shows, at the card's first word.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Sign {
    /// Differs from one reader to the next; 0 for none.
    pub session: u32,
    pub version: u32,
    /// The name of the writer's port.
    pub partner: u32,
    pub channels: u32,
    pub words: u32,
    /// Where the card goes on after the sign, on a link that keeps the two apart.
    pub place: u32,
    pub token: u32,
    pub beat: u32,
}

/// What a writer shows, even one of another shape.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Knock {
    pub channels: u32,
    pub words: u32,
    pub beat: u32,
}

/// How far the writer has come. The epoch is read first and last, and is 0 while one is being begun.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Head {
    epoch: u32,
    session: u32,
    /// Differs from one writer to the next.
    writer: u32,
    /// The count from which the epoch's stamps are taken, low word first.
    base: [u32; 2],
    /// The journal's last entry, after the stamp of its frame. Here it saves a trip between caches.
    noted: u32,
    entry: u32,
    stamp: u32,
    /// The token for which the frame with the stamp `pinned` is pinned.
    granted: u32,
    pinned: u32,
    still_epoch: u32,
}

/// The number of a field's word on the card.
macro_rules! at {
    ($kind:ident . $field:ident) => {
        $crate::protocol::$kind::AT + std::mem::offset_of!($crate::protocol::$kind, $field) / 4
    };
}
pub(crate) use at;

impl Sign {
    pub const AT: usize = 0;

    /// Whether a reader is there, and wants the writer with this name.
    pub fn is_for(&self, name: u32) -> bool {
        self.session != 0 && self.version == VERSION && self.partner == name
    }
}

impl Knock {
    pub const AT: usize = 8;
}

impl Head {
    const AT: usize = LINE;
}

/// The words in a line of a cache. The sign and the knock share one, and the head has the next.
const LINE: usize = 16;
const JOURNAL: usize = 2 * LINE;

impl Shape {
    /// A stamp, and a channel's words.
    fn cell_words(self) -> usize {
        1 + self.words
    }

    fn journal_entries(self) -> usize {
        (2 * self.channels + 1).next_multiple_of(LINE)
    }

    /// A cell's first word, counted from the first cell's. Cells of one number lie together.
    fn cell(self, number: usize, channel: usize) -> usize {
        (number * self.channels + channel) * self.cell_words()
    }

    fn first_cell(self) -> usize {
        JOURNAL + self.journal_entries()
    }

    pub(crate) fn card_words(self) -> usize {
        self.first_cell() + self.cell(CELLS, 0)
    }
}

/// The interface has stopped answering, and what was written may or may not have come.
#[derive(Debug)]
pub struct Lost;

pub type Done = Result<(), Lost>;

/// A card that can be written. Words take effect one by one, in order.
pub trait Write {
    fn write(&mut self, at: usize, words: &[u32]) -> Done;
}

/// One that can be read too, in the same way.
pub trait Card: Write {
    fn read(&mut self, at: usize, words: &mut [u32]) -> Done;

    /// Keeps the reads that follow from passing the writes before.
    fn fence(&self) {}
}

pub fn get<T: Pod>(card: &mut (impl Card + ?Sized), at: usize) -> Result<T, Lost> {
    let mut value = [T::zeroed()];
    card.read(at, bytemuck::cast_slice_mut(&mut value)).map(|()| value[0])
}

pub fn put<T: Pod>(card: &mut (impl Write + ?Sized), at: usize, value: T) -> Done {
    card.write(at, bytemuck::cast_slice(&[value]))
}

/// A word of a card in memory: the processor's own, or a model checker's.
pub trait Word {
    fn load(&self, order: Ordering) -> u32;
    fn store(&self, word: u32, order: Ordering);
    fn fence(order: Ordering);
}

impl Word for AtomicU32 {
    fn load(&self, order: Ordering) -> u32 {
        self.load(order)
    }

    fn store(&self, word: u32, order: Ordering) {
        self.store(word, order);
    }

    fn fence(order: Ordering) {
        std::sync::atomic::fence(order);
    }
}

/// A card in memory.
pub struct Memory<M>(pub M);

impl<W: Word, M: std::ops::Deref<Target = [W]>> Write for Memory<M> {
    fn write(&mut self, at: usize, words: &[u32]) -> Done {
        let cells = self.0.get(at..at + words.len()).ok_or(Lost)?;
        cells.iter().zip(words).for_each(|(cell, &word)| cell.store(word, Ordering::Release));
        Ok(())
    }
}

impl<W: Word, M: std::ops::Deref<Target = [W]>> Card for Memory<M> {
    fn read(&mut self, at: usize, words: &mut [u32]) -> Done {
        let cells = self.0.get(at..at + words.len()).ok_or(Lost)?;
        cells.iter().zip(words).for_each(|(cell, word)| *word = cell.load(Ordering::Acquire));
        Ok(())
    }

    fn fence(&self) {
        W::fence(Ordering::SeqCst);
    }
}
