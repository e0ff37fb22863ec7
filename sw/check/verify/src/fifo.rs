//! The FIFO at its pins, against a list and a place in it.

use anyhow::{Result, ensure};
use rand::Rng;
use troop_hdl::{Fifo, emit::emit};
use troop_sim::{Options, Simulator};

pub fn suite(seed: u64) -> Result<()> {
    let mut fifo = Simulator::new(&emit(Fifo::default(), "fifo"), &Options::default())?;
    let mut random = crate::seeded(seed);
    // All since the reset; how many of them can be read; how many have been.
    let (mut words, mut readable, mut taken) = (Vec::<u32>::new(), 0, 0);
    let mut counts = std::collections::BTreeSet::new();
    for clock in 0..100_000 {
        let count = words.len() - taken;
        let expected = [
            ("count", Some(count as u64)),
            ("empty", Some((taken == readable).into())),
            ("half_full", Some((count > 128).into())),
            ("full", Some((count == 256).into())),
            ("read_data", words[..readable].get(taken).map(|&word| word.into())),
        ];
        for (name, due) in expected {
            let found = fifo.peek(fifo.pin(name)?);
            ensure!(
                due.is_none_or(|due| due == found),
                "in clock {clock}, `{name}` is {found}, not {due:?}"
            );
        }
        counts.insert(count);

        let filling = [0.9, 0.5, 0.1][clock / 1000 % 3];
        let (write, read) = (random.random_bool(filling), random.random_bool(1.0 - filling));
        let (reset, word) = (random.random_bool(0.001), random.random::<u32>());
        let retransmit = words.len() < 256 && random.random_bool(0.02);
        for (name, level) in
            [("write", write), ("read", read), ("reset", reset), ("retransmit", retransmit)]
        {
            fifo.poke(fifo.pin(name)?, level.into());
        }
        fifo.poke(fifo.pin("write_data")?, word.into());
        fifo.tick(1);

        taken = if reset || retransmit { 0 } else { readable.min(taken + usize::from(read)) };
        words.truncate(if reset { 0 } else { usize::MAX });
        readable = words.len();
        words.extend((write && (reset || count < 256)).then_some(word));
    }
    ensure!(counts.len() == 257, "the case has not tried every count");
    Ok(())
}
