//! A waveform's unit of time.

/// What one step of time is: a count of some unit, such as 10 ps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timescale {
    /// How many of the unit.
    pub count: u32,
    /// The unit's power of ten, in seconds, if the file says. It is a multiple of three.
    exponent: Option<i8>,
}

impl Timescale {
    pub(super) const UNKNOWN: Self = Self { count: 1, exponent: None };

    /// `count` times 10 to the power of `exponent` seconds.
    pub(super) fn new(count: u32, exponent: i8) -> Self {
        let rest = exponent.rem_euclid(3);
        let count = count.max(1).saturating_mul(10u32.pow(rest as u32));
        Self { count, exponent: exponent.checked_sub(rest) }
    }

    /// So many steps as a time with its unit, such as `70 ps`.
    pub fn show(self, steps: u64) -> String {
        let time = u128::from(steps) * u128::from(self.count);
        let unit = |exponent: i8| {
            let units = ["s", "ms", "us", "ns", "ps", "fs", "as", "zs"];
            units.get(usize::try_from(exponent / -3).ok()?).copied()
        };
        self.exponent.and_then(unit).map_or(time.to_string(), |unit| format!("{time} {unit}"))
    }

    /// The steps in a nanosecond.
    pub(super) fn nanosecond(self) -> f64 {
        10f64.powi(-9 - i32::from(self.exponent.unwrap_or(-9))) / f64::from(self.count)
    }
}
