//! The figures as a person reads them.

use std::fmt;

use super::{FLAGS, Host, Model, Row, Whole};

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "model: with {}, beside gcc {FLAGS}, and Devito", self.vectors)?;
        for Host { threads, peak_gigaflops: peak, memory_gigabytes_a_second: memory } in self.hosts
        {
            writeln!(
                f,
                "the host on {threads} of its threads: {peak:.1} GFLOP/s, and {memory:.1} GB/s from memory"
            )?;
        }
        writeln!(
            f,
            "kernel          nodes  threads  GFLOP/s    peer  GFLOP/s  ratio  of peak  of memory  of triad"
        )?;
        for row @ Row { name, nodes, threads, gigaflops, peer, .. } in &self.rows {
            let [theirs, ratio] = [(row.peer_gigaflops, 1), (row.ratio, 2)]
                .map(|(figure, digits)| figure.map_or("-".into(), |it| format!("{it:.digits$}")));
            let [peak, memory, triad] =
                [row.share_of_host_peak, row.share_of_memory_bandwidth, row.share_of_triad]
                    .map(|it| 100.0 * it);
            write!(
                f,
                "{name:15}{nodes:6}{threads:9}{gigaflops:9.1}{peer:>8}{theirs:>9}{ratio:>7}"
            )?;
            writeln!(f, "{peak:8.0}%{memory:10.0}%{triad:9.0}%")?;
        }
        let Self { two_threads_gain: gain, ten_times_the_sites_cost: cost, .. } = self;
        writeln!(
            f,
            "two threads gain {gain:.2}; ten times the sites cost {cost:.1} times the time"
        )?;
        self.whole.iter().try_for_each(
            |Whole { name, mesh, cold_seconds: cold, warm_seconds: warm }| {
                writeln!(
                    f,
                    "{name}, on {mesh}: {cold:.2} s with an empty cache, and then {warm:.2} s"
                )
            },
        )
    }
}
