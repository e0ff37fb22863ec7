//! Version 1 of the UDP link, word for word: the test plays one end, and the library the other.

use std::{collections::BTreeSet, net::UdpSocket, thread, time::Duration};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use troop_msm::{Ends, Reader, Shape, Writer};

use crate::{
    script::write,
    udp::{address, direct},
};

const HELLO: u8 = 1;
const DATA: u8 = 2;
const ACK: u8 = 3;
const REFUSAL: u8 = 4;
const NUDGE: u8 = 5;

struct Puppet(UdpSocket);

impl Puppet {
    fn new(own: i64, partner: i64) -> Self {
        let socket = UdpSocket::bind(address(own)).unwrap();
        socket.connect(address(partner)).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
        Self(socket)
    }

    fn say(&self, kind: u8, body: &[u32]) -> &Self {
        let mut bytes = vec![b'M', b'S', 1, kind];
        bytes.extend(body.iter().flat_map(|word| word.to_le_bytes()));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        self.0.send(&bytes).unwrap();
        self
    }

    /// The next that is no nudge.
    fn next(&self) -> (u8, Vec<u32>) {
        let mut bytes = [0; 1200];
        let length = self.0.recv(&mut bytes).unwrap();
        let (bytes, sum) = bytes[..length].split_last_chunk().unwrap();
        assert_eq!(
            (&bytes[..3], crc32fast::hash(bytes)),
            (&b"MS\x01"[..], u32::from_le_bytes(*sum))
        );
        let body = bytes[4..].as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
        if bytes[3] == NUDGE { self.next() } else { (bytes[3], body.collect()) }
    }

    fn expect(&self, kind: u8) -> Vec<u32> {
        let (found, body) = self.next();
        assert_eq!(found, kind, "{body:?}");
        body
    }

    fn skip_to(&self, is_it: impl Fn(u8, &[u32]) -> bool) -> Vec<u32> {
        (0..10_000).map(|_| self.next()).find(|(kind, body)| is_it(*kind, body)).unwrap().1
    }
}

fn reader(first: i64, shape: Shape) -> (Puppet, Reader) {
    (
        Puppet::new(first, first + 1),
        Reader::connect(Ends::new(first + 1, 0, first, 0), shape, &direct(first)).unwrap(),
    )
}

/// A writer that has said hello, and what a real reader would answer.
fn writer(first: i64, shape: Shape) -> (Puppet, Writer, Vec<u32>) {
    let mut ack = reader(first, shape).0.say(HELLO, &[1]).expect(ACK);
    let puppet = Puppet::new(first + 1, first);
    let writer = Writer::connect(Ends::new(first, 0, first + 1, 0), shape, &direct(first)).unwrap();
    ack[0] = puppet.expect(HELLO)[0];
    (puppet, writer, ack)
}

#[test]
fn a_reader_honours_only_its_latest_ticket() {
    let (puppet, _reader) = reader(60, Shape::new(8, 12).unwrap());
    assert_eq!(puppet.say(DATA, &[0, 0]).expect(REFUSAL), [0]);
    let ack = puppet.say(HELLO, &[0]).expect(ACK);
    let [0, ticket @ (1..), 0, 0, _session @ (1..), 1, _partner, 8, 3, 0, _token, _beat] = ack[..]
    else {
        panic!("{ack:?}")
    };
    assert_eq!(puppet.say(DATA, &[ticket, 0]).expect(ACK)[..4], [0, ticket, 1, 0]);
    assert_eq!(puppet.say(HELLO, &[0]).expect(ACK)[..4], [0, ticket, 1, 0]);
    let ack = puppet.say(HELLO, &[7]).expect(ACK);
    assert_eq!((ack[0], ack[1] == ticket, ack[2]), (7, false, 0));
    assert_eq!(puppet.say(DATA, &[ticket, 0]).expect(REFUSAL), [ticket]);
}

#[test]
fn a_reader_takes_a_window_of_writes_that_stay_on_its_card() {
    let (puppet, _reader) = reader(62, Shape::new(8, 12).unwrap());
    let ticket = puppet.say(HELLO, &[1]).expect(ACK)[1];
    // The door and the head; 17 entries of the journal, in whole lines; three cells for each channel.
    let end = 32 + 32 + 3 * 8 * (1 + 3);
    let longest = [&[3, 64, 90][..], &[0; 90], &[64, 0].repeat(102)].concat();
    for (rest, expected, early) in [
        (&[1][..], 0, 0b10),
        (&[32], 0, 0b10),
        (&[31], 0, 1 << 31 | 0b10),
        (&[0, 7, 1, 0], 0, 1 << 31 | 0b10),
        (&[0, end - 1, 2, 0, 0], 0, 1 << 31 | 0b10),
        (&[0, 64, 2, 0], 0, 1 << 31 | 0b10),
        (&[0, 64], 0, 1 << 31 | 0b10),
        (&[0, end - 1, 1, 0], 2, 1 << 29),
        (&[1], 2, 1 << 29),
        (&[2, 8, 1, 0], 3, 1 << 28),
        (&longest, 4, 1 << 27),
    ] {
        let ack = puppet.say(DATA, &[&[ticket], rest].concat()).expect(ACK);
        assert_eq!(ack[2..4], [expected, early], "after {rest:?}");
    }
    // One that is too long, or of no known kind, gets no answer.
    puppet.say(DATA, &[ticket + 1; 299]).say(6, &[ticket + 2, 0]);
    assert_eq!(puppet.say(DATA, &[ticket + 3, 0]).expect(REFUSAL), [ticket + 3]);
}

#[test]
fn a_reader_outlives_nonsense_on_its_card() {
    let (puppet, mut reader) = reader(68, Shape::new(2, 4).unwrap());
    let (ack, mut rng) = (puppet.say(HELLO, &[1]).expect(ACK), ChaCha8Rng::seed_from_u64(1));
    let mut frames = 0;
    for number in 0..2000 {
        // A sound head, with an epoch, the session, a writer, a base, the last entry and the stamp.
        let (epoch, stamp) = (1 + number / 2, number % 2);
        let head = [epoch, ack[4], 1, 0, 0, stamp, rng.random_range(0..16), stamp, 0, 0, epoch];
        let cells = [(); 12].map(|()| rng.random_range(0..2));
        puppet
            .say(DATA, &[&[ack[1], number, 48, 12][..], &cells, &[16, 11], &head].concat())
            .expect(ACK);
        frames += usize::from(reader.frame().news().len() > 0);
    }
    assert!(frames > 100, "{frames}");
}

#[test]
fn a_writer_repeats_itself_until_it_is_answered_or_refused() {
    let (puppet, _writer, ack) = writer(64, Shape::new(1, 8).unwrap());
    let (nonce, ticket) = (ack[0], ack[1]);
    puppet.say(ACK, &[&[!nonce], &ack[1..]].concat());
    (0..2).for_each(|_| assert_eq!(puppet.expect(HELLO), [nonce]));
    let first = puppet.say(ACK, &ack).skip_to(|kind, _| kind == DATA);
    assert_eq!(first[..2], [ticket, 0]);

    // Neither a stranger's refusal counts, nor a word of what was never sent.
    puppet.say(REFUSAL, &[!ticket]).say(ACK, &[&[nonce, ticket, 40], &ack[3..]].concat());
    puppet.say(ACK, &[&[nonce, !ticket, 1], &ack[3..]].concat());
    (0..8).for_each(|_| assert_eq!(puppet.expect(DATA), first));
    assert_ne!(puppet.say(REFUSAL, &[ticket]).skip_to(|kind, _| kind == HELLO), [nonce]);
}

#[test]
fn a_writer_keeps_to_its_window_and_repeats_only_what_is_missing() {
    let shape = Shape::new(1, 100_000).unwrap();
    let (puppet, mut writer, ack) = writer(66, shape);
    let acknowledge =
        |expected, early| puppet.say(ACK, &[&ack[..2], &[expected, early], &ack[4..]].concat());
    let numbers = |count| BTreeSet::from_iter((0..count).map(|_| puppet.expect(DATA)[1]));
    thread::spawn(move || {
        write(&mut writer, shape, 1, 1);
        thread::sleep(Duration::from_secs(20));
    });
    // Short ones may go before the frame.
    let mut start = 0;
    while let [_, number, rest @ ..] =
        &acknowledge(start, 0).skip_to(|kind, body| kind == DATA && body[1] == start)[..]
        && rest.len() < 296
    {
        start = number + 1;
    }
    assert_eq!(numbers(200), (start..start + 31).collect());
    acknowledge(start + 1, (1 << 30) - 1 - 0b101).skip_to(|_, body| body[1] == start + 31);
    assert_eq!(numbers(9), [start + 1, start + 3, start + 31].into());
}
