//! A served board, and a cable to it that a test can damage.

use std::{
    collections::VecDeque,
    fs::File,
    io::{Read, Write},
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use rand::{Rng, seq::IndexedRandom};
use rustix::fs::{Mode, OFlags};
use tempfile::TempDir;
use troop_backend::serve::{Board, Terminal};
use troop_boards::{Choices, Plan};
use troop_bus::{Burst, Bus, Step, serial::Serial};
use troop_sim::Options;
use troop_spec::map::{ape::*, identity::SCRATCH, station::MEMORY};

/// The size of each memory.
pub const WORDS: u32 = 512;
const NODES: u32 = 3;

pub fn plan() -> Plan {
    let mut choices = Choices::default();
    choices.mesh = Some(format!("{NODES}x1x1").parse().unwrap());
    [choices.node_words, choices.program_words, choices.data_words, choices.station_words] =
        [Some(WORDS); 4];
    Plan::new(troop_boards::Board::named("ulx3s-85f").unwrap(), &choices).unwrap()
}

pub fn profiled(board: &str, profile: &str) -> Plan {
    let mut choices = Choices::default();
    choices.profile = Some(profile.into());
    Plan::new(troop_boards::Board::named(board).unwrap(), &choices).unwrap()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    ToBoard,
    ToHost,
}

/// Gives what comes out of the cable for each byte that goes in.
type Damage = Box<dyn FnMut(Way, u8) -> Vec<u8> + Send>;

/// A thread that runs until it is told to stop.
pub struct Worker<T>(Arc<AtomicBool>, Option<JoinHandle<T>>);

impl<T: Send + 'static> Worker<T> {
    pub fn spawn(work: impl FnOnce(&AtomicBool) -> T + Send + 'static) -> Self {
        let stop = Arc::new(AtomicBool::new(false));
        Self(stop.clone(), Some(thread::spawn(move || work(&stop))))
    }

    pub fn stop(&mut self) -> T {
        self.0.store(true, Relaxed);
        self.1.take().unwrap().join().unwrap()
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

pub struct Rig {
    /// The host's end of the cable.
    pub port: PathBuf,
    damage: Arc<Mutex<Damage>>,
    server: Worker<(Board, Terminal)>,
    cable: Worker<()>,
    _folder: TempDir,
}

fn serve(mut board: Board, terminal: Terminal) -> Worker<(Board, Terminal)> {
    Worker::spawn(move |stop| {
        board.serve(&terminal, stop).unwrap();
        (board, terminal)
    })
}

pub fn open_raw(path: &std::path::Path) -> File {
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::NONBLOCK;
    rustix::fs::open(path, flags, Mode::empty()).unwrap().into()
}

impl Rig {
    pub fn new() -> Self {
        Self::around(Board::new(&plan(), &Options::default()).unwrap())
    }

    pub fn of(board: &str, profile: &str) -> Self {
        Self::around(Board::new(&profiled(board, profile), &Options::default()).unwrap())
    }

    pub fn around(board: Board) -> Self {
        let folder = TempDir::new().unwrap();
        let (socket, port) = (folder.path().join("board"), folder.path().join("port"));
        let [far, near] = [&socket, &port].map(|link| Terminal::new(link).unwrap());
        let mut plug = open_raw(far.publish().unwrap());
        near.publish().unwrap();

        let damage: Arc<Mutex<Damage>> = Arc::new(Mutex::new(Box::new(|_, byte| vec![byte])));
        let shared = damage.clone();
        let cable = Worker::spawn(move |stop| {
            let pass = |way, bytes: &[u8]| {
                let mut damage = shared.lock().unwrap();
                Vec::from_iter(bytes.iter().flat_map(|&byte| damage(way, byte)))
            };
            let (mut buffer, mut held) = ([0; 4096], VecDeque::new());
            while !stop.load(Relaxed) {
                let sent = near.receive(&mut buffer, Duration::from_millis(1)).unwrap();
                held.extend(pass(Way::ToBoard, sent));
                held.drain(..plug.write(held.as_slices().0).unwrap_or(0));
                let count = plug.read(&mut buffer).unwrap_or(0);
                near.send(&pass(Way::ToHost, &buffer[..count])).unwrap();
            }
        });
        Self { port, damage, server: serve(board, far), cable, _folder: folder }
    }

    pub fn open(&self) -> Serial {
        Serial::open(&self.port).unwrap()
    }

    pub fn damage(&self, damage: impl FnMut(Way, u8) -> Vec<u8> + Send + 'static) {
        *self.damage.lock().unwrap() = Box::new(damage);
    }

    /// Lets only the byte number `at` that goes `way` be `changed`. The flag says that it has been.
    pub fn damage_one(&self, way: Way, at: usize, changed: fn(u8) -> Vec<u8>) -> Arc<AtomicBool> {
        let (hit, mut places) = (Arc::new(AtomicBool::new(false)), 0..);
        let flag = hit.clone();
        self.damage(move |going, byte| {
            if going != way || places.next() != Some(at) {
                return vec![byte];
            }
            flag.store(true, Relaxed);
            changed(byte)
        });
        hit
    }

    pub fn mend(&self) {
        self.damage(|_, byte| vec![byte]);
    }

    pub fn unplug(&mut self) {
        self.cable.stop();
    }

    pub fn press_button(&mut self) {
        let (mut board, terminal) = self.server.stop();
        board.press_button();
        self.server = serve(board, terminal);
    }
}

/// A burst that owns its words.
#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    Read(u32, Vec<u32>),
    Write(u32, Step, Vec<u32>),
}

pub fn read(address: u32, words: u32) -> Access {
    Access::Read(address, vec![0; words as usize])
}

pub fn write(address: u32, words: &[u32]) -> Access {
    Access::Write(address, Step::Next, words.into())
}

/// Gives the accesses back, with what they read.
pub fn run(bus: &mut impl Bus, accesses: &[Access]) -> Vec<Access> {
    let mut accesses = accesses.to_vec();
    let bursts = accesses.iter_mut().map(|access| match access {
        Access::Read(address, words) => Burst::Read(*address, Step::Next, words),
        Access::Write(address, step, words) => Burst::Write(*address, *step, words),
    });
    bus.transfer(&mut Vec::from_iter(bursts)).unwrap();
    accesses
}

/// Reads and writes of up to `longest` words that overlap often, among choices of a node.
pub fn jumble(random: &mut impl Rng, count: usize, longest: u32) -> Vec<Access> {
    let access = |_| {
        let window = [MEMORY, NODE_MEMORY, NODE_MEMORY].choose(random).unwrap();
        let words = random.random_range(0..=longest);
        let address = window.at(random.random_range(0..=longest - words));
        // Among these are the bytes that the wire must not show as they are.
        let awkward = [0x0101_0101, 0x6162_6364, 0x9091_f0f1, random.random(), random.random()];
        let values = Vec::from_iter((0..words).map(|_| *awkward.choose(random).unwrap()));
        match random.random_range(0..10) {
            0..3 => write(NODE.address, &[random.random_range(0..NODES)]),
            3..7 => read(address, words),
            7..9 => write(address, &values),
            _ => Access::Write(SCRATCH.address, Step::Fixed, values),
        }
    };
    (0..count).map(access).collect()
}

/// Reads all that a stray write could have changed.
pub fn everything() -> Vec<Access> {
    let mut all = vec![read(SCRATCH.address, 1), read(BLOCK.base, BLOCK.registers.len() as u32)];
    all.extend([MEMORY, DATA, PROGRAM].map(|window| read(window.base, WORDS)));
    for node in 0..NODES {
        all.extend([write(NODE.address, &[node]), read(NODE_MEMORY.base, WORDS)]);
    }
    all
}

pub fn model() -> troop_model::Station {
    troop_model::Station::new(&plan().config.station).unwrap()
}
