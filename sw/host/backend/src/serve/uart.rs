//! The serial adapter's end of the line, a clock at a time.

/// A start bit, eight of data and a stop bit.
const BITS: u32 = 10;

/// A byte on its way, and the clocks since its start bit began.
#[derive(Clone, Copy)]
struct Passing {
    bits: u16,
    clocks: f64,
}

pub(super) struct Uart {
    clocks_per_bit: f64,
    sending: Option<Passing>,
    /// How far the last stop bit ran into its last clock.
    early: f64,
    receiving: Option<Passing>,
    sampled: u32,
}

impl Uart {
    pub fn new(clocks_per_bit: f64) -> Self {
        Self { clocks_per_bit, sending: None, early: 0.0, receiving: None, sampled: 0 }
    }

    pub fn is_idle(&self) -> bool {
        self.sending.is_none() && self.receiving.is_none()
    }

    /// Takes the line low for one clock, which is too short for a start bit.
    pub fn glitch(&mut self) {
        self.sending = Some(Passing { bits: !1, clocks: self.clocks_per_bit - 1.0 });
    }

    /// The level to drive for one clock. Between bytes it takes the `next`, if there is one.
    pub fn drive(&mut self, next: impl FnOnce() -> Option<u8>) -> bool {
        let begin = |byte| Passing { bits: 0x200 | u16::from(byte) << 1, clocks: self.early };
        let Some(Passing { bits, clocks }) = self.sending.or_else(|| next().map(begin)) else {
            return true;
        };
        self.early = clocks + 1.0 - f64::from(BITS) * self.clocks_per_bit;
        self.sending = (self.early < 0.0).then_some(Passing { bits, clocks: clocks + 1.0 });
        bits >> (clocks / self.clocks_per_bit) as u32 & 1 != 0
    }

    /// Takes the board's level for one clock, and gives a byte at its stop bit.
    pub fn sense(&mut self, level: bool) -> Option<u8> {
        let start = (!level).then_some(Passing { bits: 0, clocks: 0.0 });
        let Passing { mut bits, clocks } = self.receiving.take().or(start)?;
        if clocks >= (f64::from(self.sampled) + 0.5) * self.clocks_per_bit {
            bits |= u16::from(level) << self.sampled;
            self.sampled = (self.sampled + 1) % BITS;
            if self.sampled == 0 {
                return level.then_some((bits >> 1) as u8);
            }
        }
        self.receiving = Some(Passing { bits, clocks: clocks + 1.0 });
        None
    }
}
