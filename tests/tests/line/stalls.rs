//! An adapter with 512 bytes, behind a host that stalls.

use std::{
    io::{Read, Write},
    path::PathBuf,
    sync::atomic::Ordering::Relaxed,
    time::Duration,
};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;
use troop_backend::{
    Backend, NETWORKED, Request,
    serve::{Adapter, Terminal},
};
use troop_bus::{Burst, Bus, Step, serial::Serial};
use troop_net::{Net, Settings};
use troop_spec::{
    ApeConfig, StationConfig,
    map::{
        ape::NODE_MEMORY,
        identity::SCRATCH,
        net::{
            fifo::FIFO_DATA,
            net_out::{NO_DATA, NO_OPERATION, NO_STATE, operation, state},
        },
        station::MEMORY,
    },
    net::{Function, Operation, Topology},
};
use troop_verify::network::Traffic;

use crate::{bridge_model::BridgeModel, rig::*};

/// Most stalls end before the driver grows anxious. Every tenth does not.
const BRIEF: Duration = Duration::from_millis(10);
const LONG: Duration = Duration::from_millis(150);

struct Stalling {
    port: PathBuf,
    adapter: Worker<u64>,
    _folder: TempDir,
}

impl Stalling {
    /// `board` answers what the host sends. A stall begins at one in `rarity` of its bytes.
    fn new(
        rarity: u32,
        brief: Duration,
        mut board: impl FnMut(&[u8]) -> Vec<u8> + Send + 'static,
    ) -> Self {
        let folder = TempDir::new().unwrap();
        let port = folder.path().join("port");
        let host = Terminal::new(&port).unwrap();
        host.publish().unwrap();
        let adapter = Worker::spawn(move |stop| {
            let (mut adapter, mut random) = (Adapter::default(), ChaCha8Rng::seed_from_u64(1));
            let mut buffer = [0; 4096];
            while !stop.load(Relaxed) {
                let idle = adapter.until_due().unwrap_or(Duration::from_millis(1));
                for byte in board(host.receive(&mut buffer, idle).unwrap()) {
                    if random.random_ratio(1, rarity) {
                        adapter.stall(if random.random_ratio(1, 10) { LONG } else { brief });
                    }
                    adapter.receive(byte);
                    adapter.deliver(&host).unwrap();
                }
                adapter.deliver(&host).unwrap();
            }
            adapter.dropped()
        });
        Self { port, adapter, _folder: folder }
    }

    /// Four stations, with a clock that gives a byte of 3 Mbaud its forty cycles.
    fn before_a_network(rarity: u32) -> Self {
        let request = Request::new(StationConfig { clock_hz: 12_000_000, ..NETWORKED });
        let cluster = troop_backend::cluster(&Backend::Model, Topology::BOARD, &request).unwrap();
        let mut bridge = BridgeModel::new((0..4).map(|number| cluster.station(number)).collect());
        Self::new(rarity, BRIEF, move |bytes| {
            cluster.run(40 * bytes.len() as u64);
            bridge.answer(bytes)
        })
    }

    fn open(&self) -> Serial {
        Serial::open(&self.port).unwrap()
    }

    /// Ends it, and gives the bytes that the adapter has dropped.
    fn dropped(mut self) -> u64 {
        self.adapter.stop()
    }
}

fn random_words(count: usize, seed: u64) -> Vec<u32> {
    ChaCha8Rng::seed_from_u64(seed).random_iter().take(count).collect()
}

#[test]
fn the_adapter_overflows_as_daplink_does() {
    for (sent, kept, text) in [(493, 493, ""), (494, 493, "<DAPLink:Overflow>\n")] {
        let mut replies = Some(vec![7; sent]);
        let line = Stalling::new(1, LONG, move |_| replies.take().unwrap_or_default());
        let (mut port, mut received) = (std::fs::File::open(&line.port).unwrap(), [0; 512]);
        let expected = [&vec![7; kept], text.as_bytes()].concat();
        port.read_exact(&mut received[..expected.len()]).unwrap();
        assert_eq!(received[..expected.len()], expected);
        assert_eq!(line.dropped(), (sent - kept) as u64);
    }
}

#[test]
fn the_verilog_loses_no_word_to_an_overrun() {
    let rig = Rig::new();
    let (mut plug, mut unsent) = (open_raw(&rig.port), Vec::new());
    let stalling = Stalling::new(3000, LONG, move |bytes| {
        unsent.extend(bytes);
        unsent.drain(..plug.write(&unsent).unwrap_or(0));
        let mut reply = Vec::new();
        // It stops at the first moment when there is nothing to read.
        let _ = plug.read_to_end(&mut reply);
        reply
    });
    let (mut line, words) = (stalling.open(), random_words(WORDS as usize, 1));
    line.write(MEMORY.base, &words).unwrap();
    let mut fixed = [0; 1500];
    line.transfer(&mut [Burst::Read(SCRATCH.address, Step::Fixed, &mut fixed)]).unwrap();
    assert_eq!((fixed, line.repairs()), ([0x1234_5678; 1500], 0));
    for _ in 0..50 {
        let found = run(&mut line, &vec![read(MEMORY.base, WORDS); 3]);
        assert!(found == vec![Access::Read(MEMORY.base, words.clone()); 3]);
        if line.repairs() > 0 {
            break;
        }
    }
    assert!(stalling.dropped() > 0);
}

/// The second frame's reply is short, but has queued behind a long one.
#[test]
fn a_fifo_is_not_read_behind_a_reply_that_may_have_been_overrun() {
    let rig = Rig::new();
    let (mut line, mut long, mut short, mut fixed) = (rig.open(), [0; 255], [[0]; 20], [0; 3]);
    let mut bursts = vec![Burst::Read(MEMORY.base, Step::Next, &mut long)];
    bursts.extend(short.iter_mut().map(|word| Burst::Read(MEMORY.base, Step::Next, word)));
    bursts.push(Burst::Read(SCRATCH.address, Step::Fixed, &mut fixed));
    rig.damage_one(Way::ToHost, 4 * 255 + 40, |_| vec![]);
    line.transfer(&mut bursts).unwrap();
    assert_eq!((fixed, line.repairs()), ([0x1234_5678; 3], 1));
}

/// Each new connection is bold again, and the read before the FIFO's is large enough to be overrun.
#[test]
fn no_overrun_takes_a_word_of_the_data_port() {
    let stalling = Stalling::before_a_network(2000);
    for round in 0..12 {
        let stations = stalling.open().stations().unwrap();
        let [near, far] = [1, 2].map(|number| {
            let bus = Box::new(stations[number as usize].clone());
            Net::open(bus, Settings::on(Topology::BOARD, number)).unwrap()
        });
        let (region, words) = (far.allot(255).unwrap(), random_words(255, round));
        region.write(0, &words).unwrap();

        let mut bus = near.bus();
        bus.set(FIFO_DATA, region.first()).unwrap();
        let order = operation::FUNCTION.put(Function::NetOp.code())
            | operation::OP.put(Operation::Read.code())
            | operation::LEN.put(255)
            | operation::DST.put(2);
        bus.set(NO_OPERATION, order).unwrap();
        assert!(bus.wait(NO_STATE.address, state::BUSY.mask(), 0, u64::MAX).unwrap().is_some());

        let (mut before, mut found) = (vec![0; 270 + 30 * round as usize], [0; 255]);
        bus.transfer(&mut [
            Burst::Read(MEMORY.base, Step::Next, &mut before),
            Burst::Read(NO_DATA.address, Step::Fixed, &mut found),
            Burst::Read(MEMORY.base, Step::Next, &mut [0; 300]),
        ])
        .unwrap();
        assert_eq!(found[..], words);
        assert_eq!(state::ERROR.get(bus.get(NO_STATE).unwrap()), 0);
    }
    assert!(stalling.dropped() > 0);
}

fn messages_arrive(messages: u64) {
    let stalling = Stalling::before_a_network(5000);
    let cluster = troop_backend::cabled(std::slice::from_ref(&stalling.port), None).unwrap();
    let report = Traffic::new(messages, 1).run(&*cluster, |_, _| {}).unwrap();
    assert!(report.is_sound() && report.delivered == messages, "{report}");
    let dropped = stalling.dropped();
    println!("{messages} messages arrived; the adapter dropped {dropped} bytes");
    assert!(dropped > 0);
}

#[test]
fn a_hundred_messages_arrive() {
    messages_arrive(100);
}

#[test]
#[ignore = "long: stalls"]
fn ten_thousand_messages_arrive() {
    messages_arrive(10_000);
}

#[test]
fn a_megabyte_of_node_memory_arrives_and_overruns_are_few() {
    const NODE_WORDS: u32 = 1 << 18;
    let mesh = "1x1x1".parse().unwrap();
    let ape = ApeConfig { mesh, node_words: NODE_WORDS, program_words: 16, data_words: 16 };
    let station = troop_model::Station::new(&StationConfig { ape: Some(ape), ..NETWORKED });
    let mut bridge = BridgeModel::new(vec![Box::new(station.unwrap())]);
    let stalling = Stalling::new(20_000, BRIEF, move |bytes| bridge.answer(bytes));
    let (mut line, words) = (stalling.open(), random_words(NODE_WORDS as usize, 1));
    let mut found = vec![0; words.len()];
    line.write(NODE_MEMORY.base, &words).unwrap();
    assert_eq!(line.repairs(), 0);
    line.read(NODE_MEMORY.base, &mut found).unwrap();
    assert!(found == words);
    let (repairs, dropped) = (line.repairs(), stalling.dropped());
    println!("a megabyte arrived; the adapter dropped {dropped} bytes, for {repairs} repairs");
    // There are some fifty stalls.
    assert!((2..=5).contains(&repairs) && dropped > 0);
}
