//! On stations, a writer that is held up at each point of its frame while its reader goes.

use std::{
    sync::{Arc, Condvar, Mutex},
    thread,
    time::Duration,
};

use rstest::rstest;
use troop_backend::{Backend, NETWORKED, Request};
use troop_bus::{Burst, Bus};
use troop_msm::{Ends, Reader, Rn1Interface, Settings, Shape, Writer};
use troop_net::{Cluster, Net};
use troop_spec::net::Topology;

use crate::eventually;

/// Holds a thread up after so many transfers.
#[derive(Default)]
struct Brake(Mutex<Grip>, Condvar);

#[derive(Default)]
struct Grip {
    after: Option<u32>,
    is_holding: bool,
}

struct Braked(Box<dyn Bus>, Arc<Brake>);

impl Bus for Braked {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> troop_bus::Result<()> {
        let mut grip = self.1.0.lock().unwrap();
        // Not the connection's own thread.
        if thread::current().name().is_none() {
            grip.is_holding = grip.after == Some(0);
            grip = self.1.1.wait_while(grip, |grip| grip.after == Some(0)).unwrap();
            (grip.after, grip.is_holding) = (grip.after.map(|left| left - 1), false);
        }
        drop(grip);
        self.0.transfer(bursts)
    }

    fn wait(
        &mut self,
        address: u32,
        mask: u32,
        value: u32,
        clocks: u64,
    ) -> troop_bus::Result<Option<u32>> {
        self.0.wait(address, mask, value, clocks)
    }
}

/// Station 0 reads. Stations 1 and 2 write, and the first of them has the brake.
struct Rig {
    cluster: Box<dyn Cluster>,
    shape: Shape,
    brake: Arc<Brake>,
}

impl Rig {
    fn new(shape: Shape) -> Self {
        let topology = Topology::new(4).unwrap();
        let cluster = troop_backend::cluster(&Backend::Model, topology, &Request::new(NETWORKED));
        Self { cluster: cluster.unwrap(), shape, brake: Arc::default() }
    }

    fn open(&self, number: u32) -> (Net, Settings) {
        let brake = if number == 1 { self.brake.clone() } else { Arc::default() };
        let bus = Box::new(Braked(self.cluster.station(number), brake));
        let (net, mut settings) =
            (Net::open(bus, self.cluster.settings(number)).unwrap(), Settings::default());
        settings.station = Some(Rn1Interface::new(net.clone()).unwrap());
        (net, settings)
    }

    fn writer(&self, number: u32) -> Writer {
        Writer::connect(Ends::new(0, 0, 0, 0), self.shape, &self.open(number).1).unwrap()
    }

    fn reader(&self, writer: i64, settings: &Settings) -> troop_msm::Result<Reader> {
        Reader::connect(Ends::new(0, 0, writer, 0), self.shape, settings)
    }

    fn write(&self, writer: &mut Writer, byte: u8) {
        let mut frame = writer.frame();
        (0..self.shape.channels()).for_each(|channel| frame.channel_mut(channel).fill(byte));
    }

    /// Does `work` while `writer` is held up in a frame. None if the frame takes no more than `transfers`.
    fn while_held<T>(
        &self,
        writer: &mut Writer,
        transfers: u32,
        work: impl FnOnce() -> T,
    ) -> Option<T> {
        struct Release<'a>(&'a Brake);
        impl Drop for Release<'_> {
            fn drop(&mut self) {
                self.0.0.lock().unwrap().after = None;
                self.0.1.notify_all();
            }
        }

        eventually(|| writer.status().is_connected());
        self.brake.0.lock().unwrap().after = Some(transfers);
        thread::scope(|threads| {
            let _release = Release(&self.brake);
            let writing = threads.spawn(|| self.write(writer, 0x11));
            let is_held = || self.brake.0.lock().unwrap().is_holding;
            eventually(|| is_held() || writing.is_finished());
            is_held().then(work)
        })
    }
}

/// Waits for a frame of this byte, and allows no other.
fn expect(reader: &mut Reader, byte: u8) {
    eventually(|| reader.frame().news().len() > 0);
    assert!(reader.frame().buffer().iter().all(|&it| it == byte));
}

#[rstest]
fn nothing_that_it_writes_later_reaches_another_writers_reader_or_another_stack(
    #[values(false, true)] restarts: bool,
) {
    let rig = Rig::new(Shape::new(2, 600).unwrap());
    let (mut first, mut second, mut home) = (rig.writer(1), rig.writer(2), rig.open(0));
    rig.write(&mut first, 0x11);
    rig.write(&mut second, 0x22);
    for transfers in 0.. {
        let mut reader = rig.reader(1, &home.1).unwrap();
        expect(&mut reader, 0x11);
        let Some((mut reader, region)) = rig.while_held(&mut first, transfers, || {
            drop(reader);
            if restarts {
                home.1.station = None;
                home = rig.open(0);
            }
            let region = home.0.allot(300).unwrap();
            let mut reader = rig.reader(2, &home.1).unwrap();
            eventually(|| reader.status().is_connected());
            (reader, region)
        }) else {
            return assert!(transfers > 10);
        };
        expect(&mut reader, 0x22);
        let mut words = [1; 300];
        region.read(0, &mut words).unwrap();
        assert_eq!(words, [0; 300]);
    }
}

#[test]
fn where_one_card_fits_it_is_that_writers_alone_until_the_frame_ends() {
    let rig = Rig::new(Shape::new(2, 2000).unwrap());
    let (mut first, mut second, (_, mut settings)) = (rig.writer(1), rig.writer(2), rig.open(0));
    settings.patience = Duration::from_millis(50);
    rig.write(&mut first, 0x11);
    rig.write(&mut second, 0x22);
    // Station 3 is not there, and so can say nothing of its writer.
    drop(rig.reader(3, &settings).unwrap());
    let reader = rig.reader(1, &settings).unwrap();
    let again = rig.while_held(&mut first, 8, || {
        drop(reader);
        drop(rig.reader(1, &settings).unwrap());
        assert_eq!(
            rig.reader(2, &settings).err().unwrap().to_string(),
            "station memory has no room for 3046 more words: 3046 are kept for port 0 of station 1, \
             which has stopped in the middle of a frame"
        );
        rig.reader(1, &settings).unwrap()
    });
    expect(&mut again.unwrap(), 0x11);
    settings.patience = Duration::from_secs(60);
    expect(&mut rig.reader(2, &settings).unwrap(), 0x22);
}
