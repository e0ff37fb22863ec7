//! Frames, which alone lend a connection's channels.

use std::thread;

use crate::{Reader, State, Writer};

/// A writer's frame. Dropping it publishes the channels that have changed, all at once.
/// One that a panic cuts short, or that is forgotten, leaves no trace.
pub struct WriteFrame<'a> {
    writer: &'a mut Writer,
    /// A destructor may write a whole frame while its thread unwinds.
    began_in_panic: bool,
}

impl Writer {
    /// Begins a frame, once the receiving interface has the last or has been given up.
    pub fn frame(&mut self) -> WriteFrame<'_> {
        self.discard();
        self.begin();
        WriteFrame { writer: self, began_in_panic: thread::panicking() }
    }
}

impl WriteFrame<'_> {
    /// A channel, as it was last written, which counts as changed from now.
    ///
    /// # Panics
    ///
    /// If there is no such channel.
    pub fn channel_mut(&mut self, channel: usize) -> &mut [u8] {
        let span = self.writer.shape().span(channel);
        self.writer.mark(channel);
        bytemuck::cast_slice_mut(&mut self.writer.buffer[span])
    }
}

impl Drop for WriteFrame<'_> {
    fn drop(&mut self) {
        if self.began_in_panic || !thread::panicking() {
            self.writer.end();
        }
    }
}

/// One whole frame of the writer's. Any number of threads may share it.
pub struct ReadFrame<'a>(&'a mut Reader);

impl Reader {
    /// The latest frame, which may be the same as last time.
    pub fn frame(&mut self) -> ReadFrame<'_> {
        self.begin();
        ReadFrame(self)
    }
}

impl ReadFrame<'_> {
    /// One channel.
    ///
    /// # Panics
    ///
    /// If there is no such channel.
    pub fn channel(&self, channel: usize) -> &[u8] {
        bytemuck::cast_slice(&self.0.receiver.buffer[self.0.shape().span(channel)])
    }

    /// What each channel holds.
    pub fn states(&self) -> &[State] {
        self.0.states()
    }

    /// The channels that have been written since the reader's last frame, in no order.
    pub fn news(&self) -> impl ExactSizeIterator<Item = usize> {
        self.0.news()
    }

    /// All the channels, in order, at an address that never changes.
    pub fn buffer(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0.receiver.buffer)
    }

    /// The same, to give channels a value that stays until data comes.
    pub fn buffer_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.0.receiver.buffer)
    }
}
