//! The paper's two experiments on shared memory and on UDP, and one channel beside each link's peer.

mod trips;

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use troop_fields::plot::{self, Panel};
use troop_msm::{Settings, Shape};

/// The bytes of one channel; and how many of 128 × 48 bytes are new.
const SIZES: [usize; 7] = [4, 16, 48, 256, 1024, 4096, 16_384];
const NEWS: [usize; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
/// The runs of each side beside its peer, in turn.
const RUNS: usize = 11;

/// Half of a round trip between two threads that poll.
#[derive(Clone, Copy, Debug, Serialize)]
struct Latency {
    median_ns: f64,
    p99_ns: f64,
}

impl Latency {
    fn of(mut trips: Vec<f64>) -> Self {
        trips.sort_by(f64::total_cmp);
        let [median_ns, p99_ns] = [50, 99]
            .map(|share| trips.get(trips.len() * share / 100).map_or(f64::NAN, |it| it / 2.0));
        Self { median_ns, p99_ns }
    }
}

#[derive(Debug, Serialize)]
struct Link {
    name: &'static str,
    /// One channel of 48 bytes.
    one: Latency,
    peer_name: &'static str,
    /// None if it could not be run.
    peer: Option<Latency>,
    /// One new channel among 100,000.
    one_of_many: Latency,
    by_size: Vec<(usize, Latency)>,
    by_news: Vec<(usize, Latency)>,
}

/// MSM's latency.
#[derive(Debug, Serialize)]
pub struct Msm {
    links: [Link; 2],
}

impl Link {
    fn measure(
        [name, peer_name]: [&'static str; 2],
        settings: &Settings,
        peer: impl Fn() -> Result<Vec<f64>>,
        notify: fn(&str),
    ) -> Result<Self> {
        let trips =
            |channels, bytes, changed| trips::msm(settings, Shape::new(channels, bytes)?, changed);
        let (mut own, mut theirs) = (Vec::new(), Some(Vec::new()));
        for _ in 0..RUNS {
            own.extend(trips(1, 48, 1)?);
            let left_out = |why: &anyhow::Error| notify(&format!("{peer_name} is left out: {why}"));
            theirs = theirs
                .and_then(|so_far| Some([so_far, peer().inspect_err(left_out).ok()?].concat()));
        }
        let series = |points: &[usize], trips: &dyn Fn(usize) -> Result<Vec<f64>>| {
            points.iter().map(|&it| Ok((it, Latency::of(trips(it)?)))).collect::<Result<_>>()
        };
        Ok(Self {
            name,
            one: Latency::of(own),
            peer_name,
            peer: theirs.map(Latency::of),
            one_of_many: Latency::of(trips(100_000, 48, 1)?),
            by_size: series(&SIZES, &|bytes| trips(1, bytes, 1))?,
            by_news: series(&NEWS, &|news| trips(128, 48, news))?,
        })
    }
}

impl Msm {
    /// Measures it, and gives `notify` a line if a peer must first be built or cannot be.
    pub fn measure(notify: fn(&str)) -> Result<Self> {
        let shm = Link::measure(
            ["shared memory", "iceoryx2"],
            &Settings::default(),
            || trips::iceoryx2(notify),
            notify,
        )?;
        let udp = Link::measure(["UDP", "bare UDP"], &trips::over_udp()?, trips::bare_udp, notify)?;
        Ok(Self { links: [shm, udp] })
    }

    /// The two experiments side by side, as SVG.
    pub fn svg(&self) -> Result<String> {
        let panel = |across, series: fn(&Link) -> &[(usize, Latency)]| {
            let lines = self.links.iter().flat_map(|link| {
                let line = |name, ns: fn(&Latency) -> f64| {
                    let points = series(link).iter().map(|(x, it)| [*x as f64, ns(it) / 1e3]);
                    (format!("{}, {name}", link.name), points.collect())
                };
                [line("median", |it| it.median_ns), line("99th percentile", |it| it.p99_ns)]
            });
            let (axes, lines) = ([across, "latency, µs"], lines.collect());
            Panel { axes, is_logarithmic: true, lines, ..Panel::default() }
        };
        Ok(plot::svg(&[
            panel("bytes of the one channel", |link| &link.by_size),
            panel("new channels, of 128 with 48 bytes", |link| &link.by_news),
        ])?)
    }
}

impl fmt::Display for Msm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [shm, udp] = &self.links;
        writeln!(f, "msm: half a round trip between two threads, in ns")?;
        writeln!(
            f,
            "{:28}{:>18}{:>18}\n{:28}{}",
            "",
            shm.name,
            udp.name,
            "",
            "   median      99%".repeat(2)
        )?;
        let mut row = |title: String, pick: &dyn Fn(&Link) -> Option<Latency>| {
            let cell = |link| {
                pick(link)
                    .map_or(" ".repeat(18), |it| format!("{:9.0}{:9.0}", it.median_ns, it.p99_ns))
            };
            writeln!(f, "{title:28}{}{}", cell(shm), cell(udp))
        };
        row("one channel of 48 bytes".into(), &|link| Some(link.one))?;
        row(format!("{}; {}", shm.peer_name, udp.peer_name), &|link| link.peer)?;
        row("1 new of 100,000".into(), &|link| Some(link.one_of_many))?;
        for (at, bytes) in SIZES.iter().enumerate() {
            row(format!("a channel of {bytes} bytes"), &|link| Some(link.by_size[at].1))?;
        }
        NEWS.iter().enumerate().try_for_each(|(at, news)| {
            row(format!("{news} new of 128"), &|link| Some(link.by_news[at].1))
        })
    }
}
