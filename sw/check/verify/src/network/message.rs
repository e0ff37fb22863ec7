//! Random messages, and their places in station memory.

use std::iter::Peekable;

use rand::Rng;
use troop_spec::net::Operation;

use super::Traffic;
use crate::{pick, seeded};

const MOST_WORDS: usize = 64;

/// Who sends to whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// To any other station.
    Uniform,
    /// Half of the messages go to station 0, and the rest to any other.
    Hotspot,
    /// To the station with the next number.
    Shift,
}

/// Which operations are sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mix {
    /// Writes, but for a read and a ROP in every eight.
    Mixed,
    /// Only writes.
    Writes,
    /// Only reads.
    Reads,
    /// Only ROPs.
    Rops,
}

pub struct Message {
    pub from: u32,
    pub to: u32,
    pub operation: Operation,
    /// None is zero, so that each can be told from a word that never came.
    pub words: Vec<u32>,
    /// The clock at which it is ready to go.
    pub ready: u64,
    /// Its *slot* at `to`: a word in which that host counts a ROP's runs, then room for the words.
    pub slot: u32,
}

impl Message {
    pub fn address(&self) -> u32 {
        self.slot + 1
    }

    pub fn end(&self) -> u32 {
        self.address() + self.words.len() as u32
    }
}

pub fn messages(traffic: &Traffic, stations: u32) -> impl Iterator<Item = Message> {
    use Operation::{Read, Rop, Write};
    let mut rng = seeded(traffic.seed);
    let operations: &[_] = match traffic.mix {
        Mix::Mixed => &[Write, Write, Write, Write, Write, Write, Read, Rop],
        Mix::Writes => &[Write],
        Mix::Reads => &[Read],
        Mix::Rops => &[Rop],
    };
    let mean_bytes = 2.0 * (MOST_WORDS + 1) as f64;
    let mut now = 0.0;
    (0..traffic.messages).map(move |number| {
        // Under a set load messages come at random; otherwise each station has its equal share at once.
        let from = traffic.load.map_or((number % u64::from(stations)) as u32, |load| {
            now -= mean_bytes / (load * f64::from(stations)) * (1.0 - rng.random::<f64>()).ln();
            rng.random_range(0..stations)
        });
        let to = match traffic.pattern {
            Pattern::Shift => (from + 1) % stations,
            Pattern::Hotspot if from != 0 && rng.random() => 0,
            _ => (from + rng.random_range(1..stations)) % stations,
        };
        let length = rng.random_range(1..=MOST_WORDS);
        // Among these are the bytes that one flipped control bit would make marks of.
        let word = |_| {
            let any = rng.random_range(1..=u32::MAX);
            pick(&mut rng, &[any, any, 1, 0xffff_ffff, 0x0ff0_33cc])
        };
        let words = (0..length).map(word).collect();
        Message {
            from,
            to,
            operation: pick(&mut rng, operations),
            words,
            ready: now as u64,
            slot: 0,
        }
    })
}

/// Takes messages, and gives each a slot, until some station's memory is full.
pub fn round(
    messages: &mut Peekable<impl Iterator<Item = Message>>,
    stations: u32,
    memory_words: u32,
) -> Vec<Message> {
    let (mut used, mut round) = (vec![0; stations as usize], Vec::new());
    while let Some(message) = messages.next_if(|it| used[it.to as usize] + it.end() <= memory_words)
    {
        let message = Message { slot: used[message.to as usize], ..message };
        used[message.to as usize] = message.end();
        round.push(message);
    }
    round
}
