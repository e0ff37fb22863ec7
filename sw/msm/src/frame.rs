//! Connections whose channels can be reached only through a frame.

use std::thread;

use crate::{Ends, Result, Settings, Shape, State, Status, raw};

/// The writing end. Dropping it waits for its last frame to reach the receiving interface.
pub struct Writer(raw::Writer);

/// A writer's frame. Dropping it publishes the channels that have changed, all at once.
/// One that a panic cuts short, or that is forgotten, leaves no trace.
pub struct WriteFrame<'a> {
    writer: &'a mut raw::Writer,
    /// A destructor may write a whole frame while its thread unwinds.
    began_in_panic: bool,
}

impl Writer {
    /// Takes a port. It does not wait for a reader that is not there.
    pub fn connect(ends: Ends, shape: Shape, settings: &Settings) -> Result<Self> {
        raw::Writer::connect(ends, shape, settings).map(Self)
    }

    /// How the connection stands.
    pub fn status(&mut self) -> Status {
        self.0.status()
    }

    /// Begins a frame, once the receiving interface has the last or has been given up.
    pub fn frame(&mut self) -> WriteFrame<'_> {
        self.0.discard();
        self.0.begin();
        WriteFrame { writer: &mut self.0, began_in_panic: thread::panicking() }
    }
}

impl WriteFrame<'_> {
    /// A channel, as it was last written, which counts as changed from now.
    ///
    /// # Panics
    ///
    /// If there is no such channel.
    pub fn channel_mut(&mut self, channel: usize) -> &mut [u8] {
        self.writer.channel_mut(channel)
    }
}

impl Drop for WriteFrame<'_> {
    fn drop(&mut self) {
        if self.began_in_panic || !thread::panicking() {
            self.writer.end();
        }
    }
}

/// The reading end.
pub struct Reader(raw::Reader);

/// One whole frame of the writer's. Any number of threads may share it.
pub struct ReadFrame<'a>(&'a mut raw::Reader);

impl Reader {
    /// Takes a port. It waits a moment for the latest frame of a writer that is there, but for no other.
    pub fn connect(ends: Ends, shape: Shape, settings: &Settings) -> Result<Self> {
        raw::Reader::connect(ends, shape, settings).map(Self)
    }

    /// How the connection stands.
    pub fn status(&mut self) -> Status {
        self.0.status()
    }

    /// The latest frame, which may be the same as last time.
    pub fn frame(&mut self) -> ReadFrame<'_> {
        self.0.begin();
        ReadFrame(&mut self.0)
    }
}

impl ReadFrame<'_> {
    /// One channel.
    ///
    /// # Panics
    ///
    /// If there is no such channel.
    pub fn channel(&self, channel: usize) -> &[u8] {
        self.0.channel(channel)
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
        self.0.buffer()
    }

    /// The same, to give channels a value that stays until data comes.
    pub fn buffer_mut(&mut self) -> &mut [u8] {
        self.0.buffer_mut()
    }
}
