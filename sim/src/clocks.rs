//! Time for designs that share no clock.

/// Clocks that keep no step with each other.
pub struct Clocks {
    /// Each one's next rising edge and its period, in picoseconds.
    edges: Vec<(u64, u64)>,
}

impl Clocks {
    /// Clocks of these frequencies, each slowed by its own part of `spread`.
    pub fn new(hertz: impl IntoIterator<Item = f64>, spread: f64) -> Self {
        // Multiples of the golden ratio fall as far apart as they can.
        let period = |(at, hz): (usize, f64)| {
            (1e12 / hz * (1.0 + spread * (at as f64 * 0.618_034).fract())) as u64
        };
        Self { edges: hertz.into_iter().enumerate().map(period).map(|it| (it, it)).collect() }
    }

    /// Moves on to the next edge, and gives its time and its clock. There must be at least one clock.
    pub fn edge(&mut self) -> (u64, usize) {
        let edges = self.edges.iter().enumerate().map(|(clock, &(time, _))| (time, clock));
        let (time, clock) = edges.min().expect("there is a clock");
        self.edges[clock].0 += self.edges[clock].1;
        (time, clock)
    }
}
