//! The writing end of a connection.

use std::{
    cell::Cell,
    sync::{
        Arc, Weak,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use crate::{
    Ends, Result, Settings, Shape, Status,
    link::{self, Outlet},
    os::{Guarded, Lock, Rest, Shared, Task, Worker, nonce},
    protocol::{Done, Knock, Lost, Sender, Sign, put},
    status::{BEAT, Heartbeat, MEETING},
};

struct Line {
    outlet: Box<dyn Outlet>,
    heartbeat: Heartbeat,
    /// The reader that was last knocked for, and when.
    knocked: (u32, Instant),
}

struct Core {
    shape: Shape,
    name: u32,
    /// The first is locked before the second. A writer that has no card to write takes only the second.
    line: Guarded<Option<Line>>,
    sender: Guarded<Sender>,
    /// The channels and words of a reader's card, with [`ALIVE`]; 0 for none.
    partner: AtomicU64,
}

const ALIVE: u64 = 1 << 63;

fn summary(channels: u32, words: u32) -> u64 {
    u64::from(channels & i32::MAX as u32) << 32 | u64::from(words)
}

impl Core {
    fn has_card(&self) -> bool {
        self.partner.load(Relaxed) & !ALIVE
            == summary(self.shape.channels as u32, self.shape.words as u32)
    }

    /// Sends what there is to send, once what went before has arrived; and keeps up the `greetings`.
    fn send(&self, line: &mut Line, wait: Duration, greetings: bool) {
        let outcome = line
            .outlet
            .look(wait)
            .and_then(|sign| sign.map_or(Ok(()), |sign| self.act(line, &sign, greetings)));
        line.outlet.leave();
        if outcome.is_err() {
            self.lose(line);
        }
    }

    fn lose(&self, line: &mut Line) {
        self.partner.store(0, Relaxed);
        self.sender.with(Sender::forget);
        line.knocked.0 = 0;
    }

    /// Whether the last frame is still on its way.
    fn is_awaited(&self, line: &mut Line) -> bool {
        line.outlet
            .look(Duration::ZERO)
            .map_err(|Lost| self.lose(line))
            .is_ok_and(|sign| sign.is_none())
    }

    fn act(&self, line: &mut Line, sign: &Sign, greetings: bool) -> Done {
        if !sign.is_for(self.name) {
            return Err(Lost);
        }
        let Shape { channels, words } = self.shape;
        if (sign.channels, sign.words) == (channels as u32, words as u32) {
            self.sender.with(|sender| sender.send(&mut *line.outlet, sign))?;
        }
        if greetings || line.knocked.0 != sign.session {
            // After the frame, so that a reader which has seen the knock has the frame too.
            if line.knocked.0 != sign.session || line.knocked.1.elapsed() > BEAT {
                line.knocked = (sign.session, Instant::now());
                put(
                    &mut *line.outlet,
                    Knock::AT,
                    Knock { channels: channels as u32, words: words as u32, beat: nonce() },
                )?;
            }
            let alive = if line.heartbeat.is_alive(sign.beat) { ALIVE } else { 0 };
            self.partner.store(summary(sign.channels, sign.words) | alive, Relaxed);
        }
        line.outlet.push()
    }

    fn service_within(&self, wait: Duration) -> Rest {
        self.line.with(|line| {
            let Some(line) = line else { return Rest::millis(0) };
            let rest = line.outlet.service();
            self.send(line, wait, true);
            rest
        })
    }
}

thread_local! {
    /// The writer whose frame this thread has sent last, until that has arrived.
    static AWAITED: Cell<Option<Weak<Core>>> = const { Cell::new(None) };
}

/// Spends an idle moment on that frame's acknowledgement. A thread that answers what it reads then need
/// not fetch it between the two.
pub fn idle() {
    let is_awaited = |core: Arc<Core>| {
        core.line.try_with(|line| line.as_mut().is_some_and(|it| core.is_awaited(it)))
    };
    let _ = AWAITED.try_with(|awaited| {
        awaited
            .set(awaited.take().filter(|core| core.upgrade().and_then(is_awaited) == Some(true)));
    });
}

impl Task for Core {
    fn service(&self) -> Rest {
        self.service_within(Duration::ZERO)
    }
}

/// The writing end. Dropping it waits for its last frame to reach the receiving interface.
pub struct Writer {
    worker: Worker<Core>,
    patience: Duration,
    lags: bool,
    buffer: Shared<u32>,
    /// Whether each channel has been marked in this frame; and how many have, and then which.
    is_marked: Shared<bool>,
    marked: Shared<u32>,
}

impl Writer {
    /// Takes a port. It does not wait for a reader that is not there.
    pub fn connect(ends: Ends, shape: Shape, settings: &Settings) -> Result<Self> {
        let ends = ends.resolve(settings)?;
        let (buffer, is_marked) =
            (Shared::new(shape.channels * shape.words)?, Shared::new(shape.channels)?);
        let (marked, (outlet, lock)) =
            (Shared::new(1 + shape.channels)?, link::outlet(&ends, settings)?);
        let lags = outlet.lags();
        let core = Core {
            shape,
            name: ends[0].name(),
            line: Guarded::new(
                lock,
                Some(Line {
                    outlet,
                    heartbeat: Heartbeat::default(),
                    knocked: (0, Instant::now()),
                }),
            ),
            sender: Guarded::new(Lock::new()?, Sender::new(shape, u32::MAX)?),
            partner: AtomicU64::new(0),
        };
        core.service_within(MEETING);
        Ok(Self {
            worker: Worker::new(core)?,
            patience: settings.patience,
            lags,
            buffer,
            is_marked,
            marked,
        })
    }

    /// Its sizes.
    pub fn shape(&self) -> Shape {
        self.worker.task.shape
    }

    /// How the connection stands.
    pub fn status(&mut self) -> Status {
        let core = self.worker.revive();
        let found = Some(core.partner.load(Relaxed)).filter(|found| found & ALIVE != 0);
        let shape = |found: u64| {
            Shape::new(((found ^ ALIVE) >> 32) as usize, 4 * (found as u32 as usize)).ok()
        };
        Status { own: core.shape, partner: found.and_then(shape) }
    }

    /// Where the channels lie, in order. It never changes.
    pub fn address(&self) -> *mut u8 {
        self.buffer.address().cast()
    }

    /// Notes that a channel has changed.
    ///
    /// # Panics
    ///
    /// If there is no such channel.
    pub fn mark(&mut self, channel: usize) {
        if !std::mem::replace(&mut self.is_marked[channel], true) {
            let count = self.marked[0] + 1;
            (self.marked[count as usize], self.marked[0]) = (channel as u32, count);
        }
    }

    /// The same, and gives the channel.
    pub fn channel_mut(&mut self, channel: usize) -> &mut [u8] {
        let span = self.shape().span(channel);
        self.mark(channel);
        bytemuck::cast_slice_mut(&mut self.buffer[span])
    }

    /// Waits until the receiving interface has the last frame, or has been given up.
    pub fn begin(&mut self) {
        if self.lags {
            self.send();
        }
    }

    /// Publishes the channels that have been marked, all at once.
    pub fn end(&mut self) {
        let marked = &self.marked[1..][..self.marked[0] as usize];
        self.worker.task.sender.with(|sender| sender.commit(&self.buffer, marked));
        self.unmark();
        self.send();
        if self.lags && self.worker.task.has_card() {
            let _ =
                AWAITED.try_with(|awaited| awaited.set(Some(Arc::downgrade(&self.worker.task))));
        }
    }

    /// Puts the channels that have been marked back as they were at the last frame's end.
    pub fn discard(&mut self) {
        let marked = &self.marked[1..][..self.marked[0] as usize];
        if !marked.is_empty() {
            self.worker.task.sender.with(|sender| sender.restore(&mut self.buffer, marked));
            self.unmark();
        }
    }

    fn unmark(&mut self) {
        let marked = &self.marked[1..][..self.marked[0] as usize];
        marked.iter().for_each(|&channel| self.is_marked[channel as usize] = false);
        self.marked[0] = 0;
    }

    fn send(&mut self) {
        let core = self.worker.revive();
        if core.has_card() {
            core.line.with(|line| {
                line.iter_mut().for_each(|line| core.send(line, self.patience, false))
            });
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let (is_alone, core) = (self.worker.stop(), &self.worker.task);
        core.line.with(|line| {
            let Some(mut line) = line.take().filter(|_| core.partner.load(Relaxed) != 0) else {
                return;
            };
            core.send(&mut line, self.patience, false);
            let has_arrived =
                matches!(line.outlet.look(self.patience), Ok(Some(sign)) if sign.is_for(core.name));
            if is_alone && has_arrived && core.partner.load(Relaxed) != 0 {
                let said = put(&mut *line.outlet, Knock::AT, Knock::default())
                    .and_then(|()| line.outlet.push());
                let _ = said.and_then(|()| line.outlet.look(MEETING));
            }
            line.outlet.leave();
        });
    }
}
