//! The writer's half.

use std::io;

use bytemuck::Zeroable;

use super::{CELLS, Done, Head, JOURNAL, Sign, Write, at, put};
use crate::{
    Shape,
    os::{Shared, nonce},
};

/// Cells up to this size are cleared whole, so that a link can join the writes.
const SMALL: usize = 32;

#[derive(Clone, Copy, Zeroable)]
struct Channel {
    /// The count at which each cell was filled; 0 for never.
    counts: [u64; CELLS],
    latest: u8,
    unsent: bool,
}

#[derive(Clone, Copy, Zeroable)]
struct Progress {
    writer: u32,
    /// The reader whose card holds all that has been sent; 0 for none.
    session: u32,
    granted: u32,
    /// The changes so far, and how many there were at stamp 0 and in the pinned frame.
    count: u64,
    base: u64,
    pinned: u64,
    unsent: usize,
    has_framed: bool,
}

/// The channels as of the last frame's end, and what a card holds of them.
pub struct Sender {
    shape: Shape,
    /// An epoch ends before a stamp reaches this, so none ever wraps.
    limit: u64,
    progress: Shared<Progress>,
    channels: Shared<Channel>,
    /// A cell for each channel.
    cells: Shared<u32>,
    /// The numbers of the unsent channels. Each becomes its entry in the journal.
    unsent: Shared<u32>,
}

impl Sender {
    pub fn new(shape: Shape, limit: u32) -> io::Result<Self> {
        let mut progress = Shared::<Progress>::new(1)?;
        progress[0].writer = nonce();
        let (channels, unsent) = (Shared::new(shape.channels)?, Shared::new(shape.channels)?);
        Ok(Self {
            shape,
            limit: limit.into(),
            progress,
            channels,
            cells: Shared::new(shape.cell(1, 0))?,
            unsent,
        })
    }

    /// Ends a frame in which these channels of `buffer` have changed.
    pub fn commit(&mut self, buffer: &[u32], changed: &[u32]) {
        let (shape, progress) = (self.shape, &mut self.progress[0]);
        progress.has_framed = true;
        for &number in changed {
            let channel = number as usize;
            self.cells[shape.cell(0, channel) + 1..][..shape.words]
                .copy_from_slice(&buffer[shape.span(channel)]);
            if !std::mem::replace(&mut self.channels[channel].unsent, true) {
                self.unsent[progress.unsent] = number;
                progress.unsent += 1;
            }
        }
    }

    /// Puts these channels of `buffer` back as they were last committed.
    pub fn restore(&self, buffer: &mut [u32], changed: &[u32]) {
        for channel in changed.iter().map(|&number| number as usize) {
            let cell = &self.cells[self.shape.cell(0, channel)..][..self.shape.cell_words()];
            buffer[self.shape.span(channel)].copy_from_slice(&cell[1..]);
        }
    }

    /// What has been written may not have come.
    pub fn forget(&mut self) {
        self.progress[0].session = 0;
    }

    /// Brings a card up to the last frame. `sign` must have been read since the last write took effect.
    pub fn send(&mut self, card: &mut (impl Write + ?Sized), sign: &Sign) -> Done {
        let Progress { session, count, base, unsent, has_framed, .. } = self.progress[0];
        let is_known = session == sign.session && count + unsent as u64 - base < self.limit;
        if !has_framed || (is_known && unsent == 0) {
            return Ok(());
        }
        // Should this process die now, one that shares the connection starts afresh.
        self.forget();
        self.assign(is_known.then_some(sign.token));
        if is_known {
            self.send_changes(card, count, unsent)
        } else {
            self.send_all(card, sign.session)
        }?;
        self.progress[0].session = sign.session;
        Ok(())
    }

    /// Counts the unsent changes, and chooses a cell for each.
    fn assign(&mut self, token: Option<u32>) {
        let progress = &mut self.progress[0];
        if let Some(token) = token.filter(|&token| token != progress.granted) {
            (progress.granted, progress.pinned) = (token, progress.count);
        }
        progress.count += progress.unsent as u64;
        for entry in &mut self.unsent[..std::mem::take(&mut progress.unsent)] {
            let Channel { counts, latest, unsent } = &mut self.channels[*entry as usize];
            let [next, other] = [1, 2].map(|step| (usize::from(*latest) + step) % CELLS);
            let is_pinned = counts.iter().filter(|&&count| count <= progress.pinned).max()
                == Some(&counts[next]);
            let spare = if is_pinned && counts[next] != 0 { other } else { next };
            (counts[spare], *latest, *unsent) = (progress.count, spare as u8, false);
            *entry = *entry << 2 | spare as u32;
        }
    }

    fn stamp(&self, count: u64) -> u32 {
        count.saturating_sub(self.progress[0].base).max(count.min(1)) as u32
    }

    fn send_cell(&mut self, card: &mut (impl Write + ?Sized), channel: usize) -> Done {
        let (shape, Channel { counts, latest, .. }) = (self.shape, self.channels[channel]);
        let stamp = self.stamp(counts[usize::from(latest)]);
        let cell = &mut self.cells[shape.cell(0, channel)..][..shape.cell_words()];
        cell[0] = stamp;
        card.write(shape.first_cell() + shape.cell(latest.into(), channel), cell)
    }

    /// `before` is the count before these changes.
    fn send_changes(
        &mut self,
        card: &mut (impl Write + ?Sized),
        before: u64,
        changes: usize,
    ) -> Done {
        let Progress { granted, pinned, count, .. } = self.progress[0];
        if pinned == before && granted != 0 {
            put(card, at!(Head.pinned), self.stamp(pinned))?;
            put(card, at!(Head.granted), granted)?;
        }
        (0..changes).try_for_each(|at| self.send_cell(card, self.unsent[at] as usize >> 2))?;
        let first = self.stamp(before) as usize % self.shape.journal_entries();
        let (tail, wrapped) =
            self.unsent[..changes].split_at(changes.min(self.shape.journal_entries() - first));
        card.write(JOURNAL + first, tail)?;
        card.write(JOURNAL, wrapped)?;
        card.write(
            at!(Head.noted),
            &[self.stamp(count), self.unsent[changes - 1], self.stamp(count)],
        )
    }

    fn send_all(&mut self, card: &mut (impl Write + ?Sized), session: u32) -> Done {
        let (shape, progress) = (self.shape, &mut self.progress[0]);
        (progress.base, progress.granted, progress.pinned) =
            (progress.count.saturating_sub(self.limit / 2), 0, 0);
        let Progress { writer, base, count, .. } = *progress;
        put(card, at!(Head.still_epoch), 0)?;
        put(card, at!(Head.epoch), 0)?;
        for channel in self.channels.iter_mut() {
            *channel = Channel {
                counts: [channel.counts[usize::from(channel.latest)], 0, 0],
                latest: 0,
                unsent: false,
            };
        }
        let blank =
            &[0; SMALL][..Some(shape.cell_words()).filter(|&words| words <= SMALL).unwrap_or(1)];
        for (number, channel) in
            (0..CELLS).flat_map(|number| (0..shape.channels).map(move |it| (number, it)))
        {
            match self.channels[channel].counts[number] {
                0 => card.write(shape.first_cell() + shape.cell(number, channel), blank),
                _ => self.send_cell(card, channel),
            }?;
        }
        let (epoch, base) = (nonce(), [base as u32, (base >> 32) as u32]);
        put(
            card,
            Head::AT,
            Head {
                session,
                writer,
                base,
                stamp: self.stamp(count),
                still_epoch: epoch,
                ..Head::default()
            },
        )?;
        put(card, at!(Head.epoch), epoch)
    }
}
