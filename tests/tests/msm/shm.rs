//! Shared memory, with `kill -9`.

use std::{
    env,
    fs::File,
    os::unix::{fs::FileExt, process::ExitStatusExt},
    panic::{AssertUnwindSafe, catch_unwind},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use troop_msm::{Ends, Reader, Settings, Shape, Writer};

use crate::{
    eventually,
    script::{Audit, write},
};

/// Holds a victim's id and life, and the file in which a reader counts its frames.
const PART: &str = "TROOP_TEST_PART";

/// Plays until it is killed. Even ids write.
fn be_a_victim(part: &str) -> ! {
    let [id, life, file] = Vec::from_iter(part.splitn(3, ' '))[..] else { panic!("{part}") };
    let (id, shape): (i64, _) = (id.parse().unwrap(), Shape::new(6, 48).unwrap());
    let (ends, settings) = (Ends::new(id, 0, id ^ 1, 0), Settings::default());
    if id % 2 == 0 {
        let mut writer = Writer::connect(ends, shape, &settings).unwrap();
        for number in 1..u64::MAX {
            write(&mut writer, shape, life.parse().unwrap(), number);
        }
    }
    let (mut reader, mut audit) =
        (Reader::connect(ends, shape, &settings).unwrap(), Audit::default());
    let file = File::options().read(true).write(true).open(file).unwrap();
    loop {
        (0..100).for_each(|_| while !audit.read(&mut reader) {});
        file.write_at(&(count(&file) + 100).to_ne_bytes(), 0).unwrap();
    }
}

fn count(file: &File) -> u64 {
    let mut bytes = [0; 8];
    file.read_at(&mut bytes, 0).map(|_| u64::from_ne_bytes(bytes)).unwrap()
}

struct Victim(Child);

impl Drop for Victim {
    fn drop(&mut self) {
        let status = self.0.kill().and_then(|()| self.0.wait()).unwrap();
        assert!(status.signal() == Some(9) || thread::panicking(), "a victim has ended by itself");
    }
}

/// The victims are this same test, in other processes.
fn massacre(test: &str, first_id: u64, frames: u64) {
    if let Ok(part) = env::var(PART) {
        be_a_victim(&part);
    }
    let (file, mut rng) =
        (tempfile::NamedTempFile::new().unwrap(), ChaCha8Rng::seed_from_u64(frames));
    let start = |side: usize, life| {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", test, "--include-ignored", "--nocapture"]).stdout(Stdio::null());
        Victim(
            command
                .env(PART, format!("{} {life} {}", first_id + side as u64, file.path().display()))
                .spawn()
                .unwrap(),
        )
    };
    let (mut victims, mut kills) = ([0, 1].map(|side| Some(start(side, 1))), 0);
    while kills < 30 || count(file.as_file()) < frames {
        thread::sleep(Duration::from_micros(rng.random_range(0..60_000)));
        let side = rng.random_range(0..2);
        (victims[side], kills) = (None, kills + 1);
        victims[side] = Some(start(side, 1 + kills));
    }
    println!("{} frames seen, and {kills} processes killed", count(file.as_file()));
}

#[test]
fn no_kill_tears_a_frame() {
    massacre("shm::no_kill_tears_a_frame", 30, 20_000);
}

#[test]
#[ignore = "sees ten million frames"]
fn the_channels_outlast_kills() {
    massacre("shm::the_channels_outlast_kills", 32, 10_000_000);
}

#[test]
fn a_frame_allocates_nothing() {
    let shape = Shape::new(128, 48).unwrap();
    for (first, settings) in [(34, Settings::default()), (36, crate::udp::direct(36))] {
        let mut reader =
            Reader::connect(Ends::new(first + 1, 0, first, 0), shape, &settings).unwrap();
        let mut writer =
            Writer::connect(Ends::new(first, 0, first + 1, 0), shape, &settings).unwrap();
        let mut audit = Audit::default();
        let allocations = allocation_counter::measure(|| {
            for number in 1..200 {
                write(&mut writer, shape, 1, number);
                eventually(|| audit.read(&mut reader));
            }
        });
        assert_eq!(allocations.count_total, 0);
    }
}

#[test]
fn a_frame_that_is_cut_short_leaves_no_trace() {
    struct Farewell<'a>(&'a mut Writer);
    impl Drop for Farewell<'_> {
        fn drop(&mut self) {
            self.0.frame().channel_mut(2).fill(5);
        }
    }

    let (shape, settings) = (Shape::new(3, 4).unwrap(), Settings::default());
    let mut reader = Reader::connect(Ends::new(39, 0, 38, 0), shape, &settings).unwrap();
    let mut writer = Writer::connect(Ends::new(38, 0, 39, 0), shape, &settings).unwrap();
    eventually(|| writer.status().is_connected());
    let mut assert_shows = |news: &[usize], channels: [[u8; 4]; 3]| {
        let frame = reader.frame();
        assert_eq!(
            (&Vec::from_iter(frame.news())[..], frame.buffer()),
            (news, channels.as_flattened())
        );
    };
    writer.frame().channel_mut(0).fill(1);
    assert_shows(&[0], [[1; 4], [0; 4], [0; 4]]);

    let fail = |writer: &mut Writer| {
        let mut frame = writer.frame();
        (0..4).for_each(|channel| frame.channel_mut(channel).fill(2));
    };
    assert!(catch_unwind(AssertUnwindSafe(|| fail(&mut writer))).is_err());
    assert_shows(&[], [[1; 4], [0; 4], [0; 4]]);
    writer.frame().channel_mut(0)[0] = 3;
    assert_shows(&[0], [[3, 1, 1, 1], [0; 4], [0; 4]]);

    let mut forgotten = writer.frame();
    forgotten.channel_mut(1).fill(4);
    std::mem::forget(forgotten);
    assert!(catch_unwind(AssertUnwindSafe(|| fail(Farewell(&mut writer).0))).is_err());
    assert_shows(&[2], [[3, 1, 1, 1], [0; 4], [5; 4]]);
}
