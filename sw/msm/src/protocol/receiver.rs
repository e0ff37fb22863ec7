//! The reader's half.

use std::io;

use bytemuck::Zeroable;

use super::{CELLS, Card, Done, Head, JOURNAL, Lost, at, get, put};
use crate::{Shape, State, os::Shared};

/// A copy can be spoilt once before the token is shown, twice before it is granted, and once by the
/// journal's wrapping. Only a writer that keeps beginning epochs could spoil more.
const TRIES: usize = 5;

#[derive(Clone, Copy, Zeroable)]
struct Progress {
    /// The frame that the buffer shows.
    writer: u32,
    epoch: u32,
    stamp: u32,
    count: u64,
    token: u32,
    news: usize,
}

/// The channels as the reader sees them.
pub struct Receiver {
    shape: Shape,
    session: u32,
    progress: Shared<Progress>,
    pub buffer: Shared<u32>,
    pub states: Shared<State>,
    news: Shared<u32>,
    /// The card's journal and cells, as far as they have been copied. The buffer takes nothing from here
    /// until all of a frame has proved sound.
    journal: Vec<u32>,
    cells: Vec<u32>,
    /// The channels that the frame has brought; and for each channel its cell's number plus one, or 0.
    brought: Vec<usize>,
    chosen: Vec<u8>,
}

impl Receiver {
    pub fn new(shape: Shape, session: u32) -> io::Result<Self> {
        Ok(Self {
            shape,
            session,
            progress: Shared::new(1)?,
            buffer: Shared::new(shape.channels * shape.words)?,
            states: Shared::new(shape.channels)?,
            news: Shared::new(shape.channels)?,
            journal: vec![0; shape.journal_entries()],
            cells: vec![0; shape.cell(CELLS, 0)],
            brought: Vec::with_capacity(shape.channels),
            chosen: vec![0; shape.channels],
        })
    }

    /// The channels that are new.
    pub fn news(&self) -> &[u32] {
        &self.news[..self.progress[0].news]
    }

    /// Moves on to the latest frame, if there is a later one.
    pub fn receive(&mut self, card: &mut (impl Card + ?Sized)) -> Done {
        for at in 0..std::mem::take(&mut self.progress[0].news) {
            self.states[self.news[at] as usize] = State::Valid;
        }
        let (mut token, mut wrapped) = (None, false);
        for _ in 0..TRIES {
            let (head, shown): (Head, _) = (get(card, Head::AT)?, self.progress[0]);
            let stamp = if token == Some(head.granted) { head.pinned } else { head.stamp };
            if head.epoch == 0
                || head.session != self.session
                || (head.epoch, stamp) == (shown.epoch, shown.stamp)
            {
                break;
            }
            // The journal must have room for the frame that is being written, too.
            let room = (self.shape.journal_entries() - self.shape.channels) as u32;
            let is_noted = |stamp: u32| stamp.wrapping_sub(shown.stamp) <= room;
            let by_journal =
                head.epoch == shown.epoch && !wrapped && is_noted(head.stamp) && is_noted(stamp);
            self.brought.drain(..).for_each(|channel| self.chosen[channel] = 0);
            if by_journal {
                self.follow(card, shown.stamp, stamp)
            } else {
                self.survey(card, stamp)
            }?;

            let after: Head = get(card, Head::AT)?;
            wrapped |= by_journal && !is_noted(after.stamp);
            let is_spared = after.stamp == stamp || (after.granted != 0 && after.pinned == stamp);
            if after.still_epoch == head.epoch && is_spared && !(by_journal && wrapped) {
                self.show(&head, stamp);
                break;
            }
            if token.is_none() {
                self.progress[0].token = shown.token.wrapping_add(1).max(1);
                token = Some(self.progress[0].token);
                put(card, at!(Sign.token), self.progress[0].token)?;
                card.fence();
            }
        }
        Ok(())
    }

    fn choose(&mut self, channel: usize, number: usize) {
        if std::mem::replace(&mut self.chosen[channel], number as u8 + 1) == 0 {
            self.brought.push(channel);
        }
    }

    fn cell_of(&self, channel: usize) -> usize {
        self.shape.cell(usize::from(self.chosen[channel]) - 1, channel)
    }

    /// Copies the cells that the journal names between two stamps.
    fn follow(&mut self, card: &mut (impl Card + ?Sized), from: u32, to: u32) -> Done {
        let (shape, changes, first) =
            (self.shape, to.wrapping_sub(from) as usize, from as usize % self.journal.len());
        let (tail, wrapped) =
            self.journal[..changes].split_at_mut(changes.min(shape.journal_entries() - first));
        // The entry is written after its stamp, so it is read before.
        if changes == 1
            && card.read(at!(Head.entry), tail).and_then(|()| get::<u32>(card, at!(Head.noted)))?
                == to
        {
            return self.copy(card, 1);
        }
        card.read(JOURNAL + first, tail)?;
        card.read(JOURNAL, wrapped)?;
        self.copy(card, changes)
    }

    /// Copies the cells that the first so many entries name.
    fn copy(&mut self, card: &mut (impl Card + ?Sized), changes: usize) -> Done {
        let shape = self.shape;
        for at in 0..changes {
            let (channel, number) = (self.journal[at] as usize >> 2, self.journal[at] as usize & 3);
            (channel < shape.channels && number < CELLS)
                .then(|| self.choose(channel, number))
                .ok_or(Lost)?;
        }
        // Cells that lie together are read together.
        let mut run = 0..0;
        for at in 0..self.brought.len() {
            let cell = self.cell_of(self.brought[at]);
            if cell != run.end {
                card.read(shape.first_cell() + run.start, &mut self.cells[run])?;
                run = cell..cell;
            }
            run.end += shape.cell_words();
        }
        card.read(shape.first_cell() + run.start, &mut self.cells[run])
    }

    /// Copies every cell, and finds each channel's last up to `stamp`.
    fn survey(&mut self, card: &mut (impl Card + ?Sized), stamp: u32) -> Done {
        card.read(self.shape.first_cell(), &mut self.cells)?;
        for channel in 0..self.shape.channels {
            let stamps =
                (0..CELLS).map(|number| (self.cells[self.shape.cell(number, channel)], number));
            if let Some((_, number)) = stamps.filter(|(it, _)| (1..=stamp).contains(it)).max() {
                self.choose(channel, number);
            }
        }
        Ok(())
    }

    fn show(&mut self, head: &Head, stamp: u32) {
        let (shape, base, mut shown) =
            (self.shape, u64::from(head.base[1]) << 32 | u64::from(head.base[0]), self.progress[0]);
        if shown.writer != head.writer {
            self.states.fill(State::Unsent);
            shown.count = 0;
        }
        for &channel in &self.brought {
            let cell = &self.cells[self.cell_of(channel)..][..shape.cell_words()];
            if base + u64::from(cell[0]) > shown.count {
                self.buffer[shape.span(channel)].copy_from_slice(&cell[1..]);
                (self.states[channel], self.news[shown.news]) = (State::New, channel as u32);
                shown.news += 1;
            }
        }
        self.progress[0] = Progress {
            writer: head.writer,
            epoch: head.epoch,
            stamp,
            count: base + u64::from(stamp),
            ..shown
        };
    }
}
