//! The reading end of a connection.

use std::{
    thread,
    time::{Duration, Instant},
};

use crate::{
    Ends, Error, Result, Settings, Shape, State, Status,
    link::{self, Inlet, Liveness},
    os::{Guarded, Rest, Task, Worker, nonce},
    protocol::{Knock, Receiver, Sign, VERSION, at, get, put},
    status::{BEAT, Heartbeat, MEETING},
    writer,
};

struct Line {
    inlet: Box<dyn Inlet>,
    heartbeat: Heartbeat,
    beaten: Option<Instant>,
}

impl Line {
    fn service(&mut self) -> Rest {
        let is_due = self.beaten.is_none_or(|beaten| beaten.elapsed() > BEAT);
        if is_due {
            self.beaten = Some(Instant::now());
            let _ = put(self.inlet.card(), at!(Sign.beat), nonce());
        }
        let (liveness, rest) = self.inlet.service(is_due);
        let beat = get(self.inlet.card(), at!(Knock.beat)).unwrap_or(0);
        match liveness {
            Liveness::Gone => self.heartbeat.stop(beat),
            Liveness::Unknown => _ = self.heartbeat.is_alive(beat),
        }
        rest
    }

    fn partner(&mut self) -> Option<Shape> {
        let Knock { channels, words, beat } = get(self.inlet.card(), Knock::AT).ok()?;
        Shape::new(channels as usize, 4 * words as usize)
            .ok()
            .filter(|_| self.heartbeat.is_alive(beat))
    }
}

impl Task for Guarded<Option<Line>> {
    fn service(&self) -> Rest {
        self.with(|line| line.as_mut().map_or(Rest::millis(0), Line::service))
    }
}

/// The reading end.
pub struct Reader {
    worker: Worker<Guarded<Option<Line>>>,
    shape: Shape,
    receiver: Receiver,
}

impl Reader {
    /// Takes a port. It waits a moment for the latest frame of a writer that is there, but for no other.
    pub fn connect(ends: Ends, shape: Shape, settings: &Settings) -> Result<Self> {
        let (ends, session) = (ends.resolve(settings)?, nonce());
        let (receiver, (inlet, lock)) =
            (Receiver::new(shape, session)?, link::inlet(&ends, shape, settings)?);
        let (channels, words, place) = (shape.channels as u32, shape.words as u32, inlet.place());
        let sign = Sign {
            version: VERSION,
            partner: ends[1].name(),
            channels,
            words,
            place,
            beat: nonce(),
            ..Sign::default()
        };
        let line =
            Guarded::new(lock, Some(Line { inlet, heartbeat: Heartbeat::default(), beaten: None }));
        let open = |line: &mut Line| {
            put(line.inlet.card(), Sign::AT, sign)
                .and_then(|()| put(line.inlet.card(), at!(Sign.session), session))
                .ok()?;
            line.service();
            Some(line.inlet.is_prompt())
        };
        let is_prompt = line.with(|line| line.as_mut().and_then(open));
        let is_prompt =
            is_prompt.ok_or_else(|| Error::Link("the station has stopped answering".into()))?;

        let (mut reader, since) =
            (Self { worker: Worker::new(line)?, shape, receiver }, Instant::now());
        while is_prompt && reader.status().partner.is_none() && since.elapsed() < MEETING {
            thread::sleep(Duration::from_micros(500));
        }
        Ok(reader)
    }

    /// Its sizes.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// How the connection stands.
    pub fn status(&mut self) -> Status {
        Status {
            own: self.shape,
            partner: self.worker.revive().with(|line| line.as_mut()?.partner()),
        }
    }

    /// Brings the channels up to the latest whole frame. They then stay as they are until the next call.
    pub fn begin(&mut self) {
        self.worker.revive().with(|line| {
            let Some(Line { inlet, .. }) = line else { return };
            inlet.serve();
            // A station that has failed shows no new frame, and no partner.
            let _ = self.receiver.receive(inlet.card());
        });
        if self.receiver.news().is_empty() {
            writer::idle();
        }
    }

    /// All the channels, in order, at an address that never changes.
    pub fn buffer(&self) -> &[u8] {
        bytemuck::cast_slice(&self.receiver.buffer)
    }

    /// That address, for a caller that keeps pointers of its own there.
    pub fn address(&self) -> *mut u8 {
        self.receiver.buffer.address().cast()
    }

    /// The buffer, to give channels a value until data comes.
    pub fn buffer_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.receiver.buffer)
    }

    /// One channel.
    ///
    /// # Panics
    ///
    /// If there is no such channel.
    pub fn channel(&self, channel: usize) -> &[u8] {
        bytemuck::cast_slice(&self.receiver.buffer[self.shape.span(channel)])
    }

    /// What each channel holds.
    pub fn states(&self) -> &[State] {
        &self.receiver.states
    }

    /// The channels that are new, in no order.
    pub fn news(&self) -> impl ExactSizeIterator<Item = usize> {
        self.receiver.news().iter().map(|&channel| channel as usize)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let is_alone = self.worker.stop();
        self.worker.task.with(|line| {
            if let Some(mut line) = line.take().filter(|_| is_alone) {
                line.inlet.close();
            }
        });
    }
}
