//! The FIFO at its pins, against a list and a place in it.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use troop_hdl::{Fifo, emit::emit};
use troop_sim::{Options, Simulator};

#[test]
fn it_is_a_queue_that_can_be_rewound() {
    let mut fifo = Simulator::new(&emit(Fifo::default(), "fifo"), &Options::default()).unwrap();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    // All since the reset; how many of them can be read; how many have been.
    let (mut words, mut readable, mut taken) = (Vec::<u32>::new(), 0, 0);
    let mut counts = std::collections::BTreeSet::new();
    for clock in 0..200_000 {
        let count = words.len() - taken;
        let outputs =
            ["count", "empty", "half_full", "full"].map(|it| fifo.peek(fifo.pin(it).unwrap()));
        assert_eq!(
            outputs,
            [count as u64, (taken == readable).into(), (count > 128).into(), (count == 256).into()]
        );
        if taken < readable {
            assert_eq!(
                fifo.peek(fifo.pin("read_data").unwrap()),
                u64::from(words[taken]),
                "clock {clock}"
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
            fifo.poke(fifo.pin(name).unwrap(), level.into());
        }
        fifo.poke(fifo.pin("write_data").unwrap(), word.into());
        fifo.tick(1);

        taken = if reset || retransmit { 0 } else { readable.min(taken + usize::from(read)) };
        words.truncate(if reset { 0 } else { usize::MAX });
        readable = words.len();
        words.extend((write && (reset || count < 256)).then_some(word));
    }
    assert_eq!(counts.len(), 257);
}
