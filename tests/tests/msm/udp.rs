//! UDP on loopback, directly and through a relay.

use std::{
    net::UdpSocket,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use troop_msm::{Ends, Reader, Routes, Settings, Shape, Writer};

use crate::{
    eventually,
    script::{Audit, play, write},
};

/// An address that no other test has.
pub fn address(id: i64) -> String {
    let [_, _, high, low] = std::process::id().to_be_bytes();
    format!("127.{high}.{low}.{id}:24000")
}

fn settings(routes: [(i64, i64); 2]) -> Settings {
    let mut settings = Settings::default();
    settings.routes = Some(
        routes.map(|(id, at)| format!("{id} udp {}\n", address(at))).concat().parse().unwrap(),
    );
    settings
}

pub fn direct(first: i64) -> Settings {
    settings([(first, first), (first + 1, first + 1)])
}

/// Carries datagrams between `first` and the next id, until it is dropped.
struct Relay {
    /// It carries nothing for now.
    is_cut: Arc<AtomicBool>,
    first: i64,
}

impl Relay {
    /// Each way, it drops a fifth, and sends a tenth twice. A tenth it holds back, some for long; and
    /// after one in twenty it sends a damaged copy.
    fn new(first: i64) -> Self {
        let is_cut = Arc::new(AtomicBool::new(false));
        let sockets = [2, 3].map(|side| Arc::new(UdpSocket::bind(address(first + side)).unwrap()));
        for side in 0..2 {
            let (from, to, cut) =
                (sockets[side].clone(), sockets[1 - side].clone(), Arc::downgrade(&is_cut));
            let (goal, mut rng) =
                (address(first + 1 - side as i64), ChaCha8Rng::seed_from_u64(side as u64));
            let (mut buffer, mut held) = ([0; 2048], Vec::<Vec<u8>>::new());
            from.set_read_timeout(Some(Duration::from_millis(50))).unwrap();
            thread::spawn(move || {
                while let Some(is_cut) = cut.upgrade().map(|it| it.load(Ordering::Relaxed)) {
                    let Some(length) = from.recv(&mut buffer).ok().filter(|_| !is_cut) else {
                        continue;
                    };
                    let (datagram, send) =
                        (&mut buffer[..length], |bytes: &[u8]| _ = to.send_to(bytes, &goal));
                    match rng.random_range(0..10) {
                        0 | 1 => {}
                        2 => held.push(datagram.to_vec()),
                        3 => (0..2).for_each(|_| send(datagram)),
                        _ => send(datagram),
                    }
                    if rng.random_ratio(held.len().min(40) as u32, 40) {
                        send(&held.swap_remove(rng.random_range(0..held.len())));
                    }
                    if rng.random_ratio(1, 20) {
                        datagram[rng.random_range(0..length)] ^= 1 << rng.random_range(0..8);
                        send(
                            &datagram
                                [..if rng.random() { length } else { rng.random_range(0..length) }],
                        );
                    }
                }
            });
        }
        Self { is_cut, first }
    }

    fn connect(&self, shape: Shape, patience: Duration) -> (Writer, Reader) {
        let first = self.first;
        let mut writing = settings([(first, first), (first + 1, first + 2)]);
        writing.patience = patience;
        let writer = Writer::connect(Ends::new(first, 0, first + 1, 0), shape, &writing).unwrap();
        let reading = settings([(first, first + 3), (first + 1, first + 1)]);
        (writer, Reader::connect(Ends::new(first + 1, 0, first, 0), shape, &reading).unwrap())
    }
}

fn through_a_bad_relay(first: i64, shape: Shape, frames: u64) {
    let relay = Relay::new(first);
    let (writer, reader) = relay.connect(shape, Duration::from_secs(10));
    play(writer, reader, shape, frames);
}

#[test]
fn loss_reordering_duplicates_and_damage_tear_no_frame() {
    through_a_bad_relay(40, Shape::new(100, 48).unwrap(), 2000);
}

#[test]
fn a_frame_may_be_larger_than_a_window() {
    through_a_bad_relay(44, Shape::new(3, 100_000).unwrap(), 20);
}

#[test]
#[ignore = "sees 100,000 frames"]
fn the_channels_outlast_a_bad_relay() {
    through_a_bad_relay(48, Shape::new(100, 48).unwrap(), 100_000);
}

#[test]
fn a_writer_gives_a_silent_interface_up_and_finds_it_again() {
    let (relay, shape, mut audit) = (Relay::new(52), Shape::new(4, 8).unwrap(), Audit::default());
    let (mut writer, mut reader) = relay.connect(shape, Duration::from_millis(300));
    write(&mut writer, shape, 1, 1);
    eventually(|| audit.read(&mut reader));
    eventually(|| writer.status().is_connected());
    relay.is_cut.store(true, Ordering::Relaxed);
    thread::sleep(Duration::from_millis(100));
    (2..=100_000).for_each(|number| write(&mut writer, shape, 1, number));
    eventually(|| !writer.status().is_connected());
    relay.is_cut.store(false, Ordering::Relaxed);
    eventually(|| audit.read(&mut reader));
    assert_eq!(reader.frame().channel(0), (1_u64 << 40 | 100_000).to_ne_bytes());
}

/// A true writer with the right id, but at another address than the reader's routes give.
#[test]
fn a_stranger_changes_nothing() {
    let shape = Shape::new(1, 8).unwrap();
    let mut reader = Reader::connect(Ends::new(57, 0, 56, 0), shape, &direct(56)).unwrap();
    let mut stranger =
        Writer::connect(Ends::new(56, 0, 57, 0), shape, &settings([(56, 58), (57, 57)])).unwrap();
    write(&mut stranger, shape, 1, 1);
    thread::sleep(Duration::from_millis(300));
    assert_eq!((reader.status().partner(), reader.frame().buffer()), (None, &[0; 8][..]));
    let mut writer = Writer::connect(Ends::new(56, 0, 57, 0), shape, &direct(56)).unwrap();
    write(&mut writer, shape, 1, 1);
    eventually(|| reader.frame().news().len() == 1);
}

#[test]
fn routes_may_be_typed_as_people_do() {
    let clean: Routes = "0 shm\n1 udp host:5000\n2 rn1 3\nunit 0 1".parse().unwrap();
    let typed = "# the lab\r\n\r\n  0\tSHM \r1, UDP, Host:5000 # the robot\r\n2;rn1;3;\n,,\nUnit 0 1\n0 shm\n";
    let file = tempfile::NamedTempFile::new().unwrap();
    let utf16 = "\u{feff}".encode_utf16().chain(typed.encode_utf16()).flat_map(u16::to_le_bytes);
    for bytes in [typed.into(), format!("\u{feff}{typed}").into_bytes(), utf16.collect()] {
        std::fs::write(&file, bytes).unwrap();
        assert_eq!(Routes::read(file.path()).unwrap(), clean);
    }
}
