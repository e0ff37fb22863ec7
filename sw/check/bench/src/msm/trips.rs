//! Round trips between two threads, through MSM and through its peers. Each gives nanoseconds a trip.

use std::{
    fs,
    net::UdpSocket,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use troop_msm::{Ends, Reader, Settings, Shape, Writer};

/// The two interfaces.
const IDS: [i64; 2] = [254, 255];

/// The trips that fit in this time, after those that fit in a quarter of it.
const TIME: Duration = Duration::from_millis(60);

/// Times `trip`, which is told its number, while another thread does `echo`, which gives it. The last is 0.
fn time(mut trip: impl FnMut(u32), mut echo: impl FnMut() -> u32 + Send) -> Vec<f64> {
    thread::scope(|threads| {
        threads.spawn(|| while echo() != 0 {});
        // MSM's first frame writes the whole card.
        trip(u32::MAX);
        let (since, mut times) = (Instant::now(), Vec::with_capacity(1 << 20));
        for number in (1..).take_while(|_| since.elapsed() < TIME + TIME / 4) {
            let start = Instant::now();
            trip(number);
            times.extend((start - since > TIME / 4).then(|| start.elapsed().as_nanos() as f64));
        }
        trip(0);
        times
    })
}

/// Each thread's own loopback address, which no other run has.
fn address(side: usize) -> String {
    let [_, _, high, low] = std::process::id().to_be_bytes();
    format!("127.{high}.{low}.{}:24000", 1 + side)
}

pub fn over_udp() -> Result<Settings> {
    let mut settings = Settings::default();
    settings.routes =
        Some([0, 1].map(|side| format!("{} udp {}\n", IDS[side], address(side))).concat().parse()?);
    Ok(settings)
}

struct Side {
    writer: Writer,
    reader: Reader,
    changed: usize,
}

impl Side {
    fn send(&mut self, number: u32) {
        let mut frame = self.writer.frame();
        (0..self.changed).for_each(|channel| {
            frame.channel_mut(channel).as_chunks_mut().0.fill(number.to_ne_bytes())
        });
    }

    fn receive(&mut self) -> u32 {
        loop {
            let frame = self.reader.frame();
            if frame.news().len() == self.changed {
                return u32::from_ne_bytes(frame.channel(self.changed - 1).as_chunks().0[0]);
            }
        }
    }
}

pub fn msm(settings: &Settings, shape: Shape, changed: usize) -> Result<Vec<f64>> {
    let [a, b] = IDS;
    let reader = |own, other| Reader::connect(Ends::new(own, 1, other, 0), shape, settings);
    let side = |reader, own, other| {
        anyhow::Ok(Side {
            writer: Writer::connect(Ends::new(own, 0, other, 1), shape, settings)?,
            reader,
            changed,
        })
    };
    let readers = (reader(a, b)?, reader(b, a)?);
    let (mut first, mut echo) = (side(readers.0, a, b)?, side(readers.1, b, a)?);
    let trip = |number| {
        first.send(number);
        assert_eq!(first.receive(), number);
    };
    Ok(time(trip, || {
        let number = echo.receive();
        echo.send(number);
        number
    }))
}

/// 48 bytes each way on sockets that are polled, with each datagram acknowledged.
pub fn bare_udp() -> Result<Vec<f64>> {
    let sockets = [UdpSocket::bind(address(0))?, UdpSocket::bind(address(1))?];
    for (side, socket) in sockets.iter().enumerate() {
        socket.connect(address(1 - side)).and_then(|()| socket.set_nonblocking(true))?;
    }
    let send = |side: usize, number: u32| {
        while sockets[side].send([number.to_ne_bytes(); 12].as_flattened()).is_err() {}
    };
    let receive = |side: usize| {
        let mut words = [[0; 4]; 12];
        while !matches!(sockets[side].recv(words.as_flattened_mut()), Ok(48)) {}
        while sockets[side].send(&words[0]).is_err() {}
        u32::from_ne_bytes(words[0])
    };
    let trip = |number| {
        send(0, number);
        assert_eq!(receive(0), number);
    };
    Ok(time(trip, || {
        let number = receive(1);
        send(1, number);
        number
    }))
}

/// A program of its own, which cargo builds in the cache the first time.
pub fn iceoryx2(notify: fn(&str)) -> Result<Vec<f64>> {
    let folder = troop_sim::cache_folder()?.join("iceoryx2-peer");
    let files = [
        ("Cargo.toml", include_str!("peer/Cargo.toml.in")),
        ("Cargo.lock", include_str!("peer/Cargo.lock.in")),
        ("src/main.rs", include_str!("peer/main.rs.in")),
    ];
    fs::create_dir_all(folder.join("src"))?;
    let stale = Vec::from_iter(files.iter().filter(|(name, text)| {
        fs::read(folder.join(name)).ok().as_deref() != Some(text.as_bytes())
    }));
    stale.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    if !stale.is_empty() {
        notify("building the peer with iceoryx2, once; it takes a minute or two");
    }
    let mut cargo = Command::new("cargo");
    cargo
        .args(["run", "--quiet", "--release", "--locked", "--target-dir", "target", "100000"])
        .current_dir(&folder);
    let output = cargo.output().context("cannot run cargo")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?
        .lines()
        .skip(20_000)
        .map(str::parse)
        .collect::<Result<_, _>>()?)
}
