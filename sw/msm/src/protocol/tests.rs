//! The hand-over: under `loom`, and with a writer that cuts in between any two of the reader's words.

use std::sync::{Arc, atomic::AtomicU32};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rstest::rstest;

use super::*;
use crate::State;

const SESSION: u32 = 7;

impl Word for loom::sync::atomic::AtomicU32 {
    fn load(&self, order: Ordering) -> u32 {
        self.load(order)
    }

    fn store(&self, word: u32, order: Ordering) {
        self.store(word, order);
    }

    fn fence(order: Ordering) {
        loom::sync::atomic::fence(order);
    }
}

/// As the shared-memory link does.
fn send(sender: &mut Sender, card: &mut impl Card, buffer: &[u32], changed: &[u32]) {
    sender.commit(buffer, changed);
    card.fence();
    let token = get(card, at!(Sign.token)).unwrap();
    sender.send(card, &Sign { session: SESSION, token, ..Sign::default() }).unwrap();
}

/// The reader wants frame 2 while the writer goes on, far enough to come back to that frame's cell.
#[test]
fn loom_finds_no_torn_frame() {
    let frames = 3;
    let mut model = loom::model::Builder::new();
    (model.preemption_bound, model.max_branches) = (Some(2), 10_000);
    model.check(move || {
        let shape = Shape::new(1, 8).unwrap();
        let words: Arc<[_]> =
            (0..shape.card_words()).map(|_| loom::sync::atomic::AtomicU32::new(0)).collect();
        let (mut home, mut afar) = (Memory(words.clone()), Memory(words));
        let (mut sender, mut receiver) =
            (Sender::new(shape, u32::MAX).unwrap(), Receiver::new(shape, SESSION).unwrap());
        send(&mut sender, &mut afar, &[1; 2], &[0]);
        receiver.receive(&mut home).unwrap();
        send(&mut sender, &mut afar, &[2; 2], &[0]);
        let writer = loom::thread::spawn(move || {
            (3..3 + frames).for_each(|frame| send(&mut sender, &mut afar, &[frame; 2], &[0]));
        });
        receiver.receive(&mut home).unwrap();
        let seen = receiver.buffer[0];
        assert!(seen == receiver.buffer[1] && seen >= 2, "{:?}", &receiver.buffer[..]);
        writer.join().unwrap();
        receiver.receive(&mut home).unwrap();
        assert_eq!(receiver.buffer[..], [2 + frames; 2]);
    });
}

/// A writer whose words reach the card a few at a time, whenever the reader touches it.
struct Race {
    card: Memory<Arc<[AtomicU32]>>,
    shape: Shape,
    sender: Sender,
    rng: ChaCha8Rng,
    /// How many words it may write for each that the reader reads.
    haste: u32,
    queued: std::collections::VecDeque<(usize, u32)>,
    /// The buffer after each frame, the last of which may still be queued. A word is its frame's number.
    history: Vec<Vec<u32>>,
}

struct Queue<'a>(&'a mut std::collections::VecDeque<(usize, u32)>);

impl Write for Queue<'_> {
    fn write(&mut self, at: usize, words: &[u32]) -> Done {
        self.0.extend((at..).zip(words.iter().copied()));
        Ok(())
    }
}

impl Race {
    fn advance(&mut self) {
        for _ in 0..self.rng.random_range(0..=self.haste) {
            if self.queued.is_empty() {
                let (mut buffer, frame) =
                    (self.history.last().unwrap().clone(), self.history.len() as u32);
                let (sure, share) = (
                    self.rng.random_range(0..self.shape.channels as u32),
                    self.rng.random::<f64>().powi(3),
                );
                let changed = Vec::from_iter(
                    (0..self.shape.channels as u32)
                        .filter(|&it| it == sure || self.rng.random_bool(share)),
                );
                changed
                    .iter()
                    .for_each(|&channel| buffer[self.shape.span(channel as usize)].fill(frame));
                let sign = Sign { session: SESSION, ..get(&mut self.card, Sign::AT).unwrap() };
                self.sender.commit(&buffer, &changed);
                self.sender.send(&mut Queue(&mut self.queued), &sign).unwrap();
                self.history.push(buffer);
            }
            let (at, word) = self.queued.pop_front().unwrap();
            self.card.write(at, &[word]).unwrap();
        }
    }
}

impl Write for Race {
    fn write(&mut self, at: usize, words: &[u32]) -> Done {
        self.advance();
        self.card.write(at, words)
    }
}

impl Card for Race {
    fn read(&mut self, at: usize, words: &mut [u32]) -> Done {
        (at..).zip(words.chunks_mut(1)).try_for_each(|(at, word)| {
            self.advance();
            self.card.read(at, word)
        })
    }
}

/// A narrow stamp ends an epoch every few frames.
#[rstest]
fn a_frame_is_whole_and_the_latest(
    #[values(1, 5, 40)] channels: usize,
    #[values(1, 8, 100)] haste: u32,
    #[values(u32::MAX, 400)] limit: u32,
) {
    let shape = Shape::new(channels, 8).unwrap();
    let mut race = Race {
        card: Memory((0..shape.card_words()).map(|_| AtomicU32::new(0)).collect()),
        shape,
        sender: Sender::new(shape, limit).unwrap(),
        rng: ChaCha8Rng::seed_from_u64(u64::from(haste)),
        haste,
        queued: Default::default(),
        history: vec![vec![0; 2 * channels]],
    };
    let (mut receiver, mut shown) = (Receiver::new(shape, SESSION).unwrap(), 0);
    for turn in 0..300 {
        // Epochs that end faster than they can be copied would show nothing at all.
        race.haste = if turn % 4 == 0 { 0 } else { haste };
        (0..race.rng.random_range(0..30)).for_each(|_| race.advance());
        let ended = race.history.len() - 1 - usize::from(!race.queued.is_empty());
        receiver.receive(&mut race).unwrap();
        let frame = *receiver.buffer.iter().max().unwrap() as usize;
        assert_eq!(receiver.buffer[..], race.history[frame]);
        assert!(
            frame >= shown && (frame >= ended || limit < u32::MAX),
            "{frame} after {shown}, with {ended} ended"
        );
        for (&state, &written) in receiver.states.iter().zip(race.history[frame].iter().step_by(2))
        {
            let due = [State::Unsent, State::Valid, State::New]
                [usize::from(written > 0) + usize::from(written as usize > shown)];
            // A reader that has missed half of all stamps may be told that an old channel is new.
            assert!(
                state == due || (limit < u32::MAX && (due, state) == (State::Valid, State::New))
            );
        }
        shown = frame;
    }
    assert!(shown > 0);
}
