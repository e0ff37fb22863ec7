//! Frames that a reader can check alone. Channel c changes in the frames whose number c + 1 divides, and
//! in some frames all do; each of its words then holds that number, and which life of the writer this is.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use troop_msm::{Reader, Shape, State, Writer};

const ALL_CHANGE: u64 = 50;

pub fn write(writer: &mut Writer, shape: Shape, life: u64, number: u64) {
    let mut frame = writer.frame();
    for channel in (0..shape.channels()).filter(|&channel| last_change(channel, number) == number) {
        frame.channel_mut(channel).as_chunks_mut().0.fill((life << 40 | number).to_ne_bytes());
    }
}

fn last_change(channel: usize, number: u64) -> u64 {
    number - (number % (channel as u64 + 1)).min(number % ALL_CHANGE)
}

/// The last frame that a reader has seen, as the writer's life and the frame's number.
#[derive(Default)]
pub struct Audit(u64, u64);

impl Audit {
    /// Whether there was a new frame. It panics at one that is torn, backward or wrongly flagged.
    pub fn read(&mut self, reader: &mut Reader) -> bool {
        let frame = reader.frame();
        let word = u64::from_ne_bytes(frame.channel(0).as_chunks().0[0]);
        let (life, number) = (word >> 40, word & ((1 << 40) - 1));
        assert!(
            (life, number) >= (self.0, self.1),
            "frame {life}.{number} has come after {}.{}",
            self.0,
            self.1
        );
        let before = if life == self.0 { self.1 } else { 0 };
        for (channel, &state) in frame.states().iter().enumerate() {
            let changed = last_change(channel, number);
            let due = [State::Unsent, State::Valid, State::New]
                [usize::from(changed > 0) + usize::from(changed > before)];
            let is_whole = frame
                .channel(channel)
                .as_chunks()
                .0
                .iter()
                .all(|&it| it == (life << 40 | changed).to_ne_bytes());
            assert!(
                state == due && (is_whole || changed == 0),
                "channel {channel} of frame {life}.{number}"
            );
        }
        *self = Self(life, number);
        number > before
    }
}

/// Writes from another thread, until the reader has seen this many frames.
pub fn play(mut writer: Writer, mut reader: Reader, shape: Shape, frames: u64) {
    struct Ending<'a>(&'a AtomicBool);
    impl Drop for Ending<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    let (done, mut audit) = (AtomicBool::new(false), Audit::default());
    thread::scope(|threads| {
        let _ending = Ending(&done);
        threads.spawn(|| {
            crate::eventually(|| writer.status().is_connected());
            let numbers = (1..).take_while(|_| !done.load(Ordering::Relaxed));
            numbers.for_each(|number| write(&mut writer, shape, 1, number));
        });
        for _ in 0..frames {
            while !audit.read(&mut reader) {
                thread::sleep(std::time::Duration::from_micros(20));
            }
        }
    });
    // It would wait in vain for a reader that had gone.
    drop(writer);
    println!("{frames} frames seen, of {} written", audit.1);
}
