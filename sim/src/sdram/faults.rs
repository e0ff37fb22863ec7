//! What can be wrong with a board's SDRAM.

use std::str::FromStr;

use troop_spec::sdram::{Chip, Line};

use super::SdramInputs;
use crate::Error;

/// A fault to plant. It parses from `absent`, `low:LINE`, `high:LINE`, `swap:LINE,LINE`,
/// `short:LINE,LINE` or `cell:ADDRESS,BIT`, where a line is such as `DQ3`, `A10` or `BA1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SdramFault {
    /// The chip takes no command.
    Absent,
    /// The line stays at this level.
    Stuck(Line, bool),
    /// Each has the other's pin on the chip.
    Swap(Line, Line),
    /// They touch, and low wins.
    Short(Line, Line),
    /// This bit of the beat with this address is always one.
    Cell(u32, u32),
}

impl FromStr for SdramFault {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let line = |name: &str| {
            let mut lines = Chip { data_bits: 32, ..Chip::IS42S16160 }.lines();
            lines.find(|line| line.to_string().eq_ignore_ascii_case(name))
        };
        let text = text.to_lowercase();
        let parse = || match text.split([':', ',']).map(str::trim).collect::<Vec<_>>()[..] {
            ["absent"] => Some(Self::Absent),
            [level @ ("low" | "high"), name] => Some(Self::Stuck(line(name)?, level == "high")),
            ["swap", a, b] => Some(Self::Swap(line(a)?, line(b)?)),
            ["short", a, b] => Some(Self::Short(line(a)?, line(b)?)),
            ["cell", address, bit] => Some(Self::Cell(address.parse().ok()?, bit.parse().ok()?)),
            _ => None,
        };
        parse().ok_or_else(|| {
            Error::Design(
                "a fault of the SDRAM is `absent`, `low:LINE`, `high:LINE`, `swap:LINE,LINE`, \
                 `short:LINE,LINE` or `cell:ADDRESS,BIT`, with lines such as DQ3, A10 and BA1"
                    .into(),
            )
        })
    }
}

/// A line's bit in a word of all the levels.
fn place(line: Line) -> u32 {
    match line {
        Line::Data(number) => number,
        Line::Address(number) => 32 + number,
        Line::Bank(number) => 48 + number,
    }
}

impl SdramFault {
    /// Checks that `chip` has what it names. Data lines go with data lines only.
    pub fn check(self, chip: Chip) -> Result<(), Error> {
        let has = |line| chip.lines().any(|it| it == line);
        let suits = match self {
            Self::Absent => true,
            Self::Stuck(line, _) => has(line),
            Self::Swap(a, b) | Self::Short(a, b) => {
                has(a) && has(b) && matches!(a, Line::Data(_)) == matches!(b, Line::Data(_))
            }
            Self::Cell(address, bit) => address < chip.beats() && bit < chip.data_bits,
        };
        let Chip { data_bits, row_bits, .. } = chip;
        suits.then_some(()).ok_or_else(|| {
            Error::Design(format!(
                "this SDRAM cannot have the fault: it has {data_bits} data lines, which touch only \
                 each other, {row_bits} address lines and {} beats",
                chip.beats()
            ))
        })
    }

    fn spoil(self, levels: u64) -> u64 {
        let level = |line| levels >> place(line) & 1;
        let with = |levels: u64, line, to: u64| (levels & !(1 << place(line))) | to << place(line);
        match self {
            Self::Stuck(line, high) => with(levels, line, high.into()),
            Self::Swap(a, b) => with(with(levels, a, level(b)), b, level(a)),
            Self::Short(a, b) => with(with(levels, a, level(a) & level(b)), b, level(a) & level(b)),
            Self::Absent | Self::Cell(..) => levels,
        }
    }

    /// What reaches the chip.
    pub(super) fn outward(self, inputs: SdramInputs) -> SdramInputs {
        if self == Self::Absent {
            return SdramInputs::NOP;
        }
        let SdramInputs { command, bank, address, data } = inputs;
        let levels = u64::from(bank << 16 | address) << 32 | u64::from(data.unwrap_or(0));
        let levels = self.spoil(levels);
        let (bank, address) = ((levels >> 48) as u32, (levels >> 32) as u32 & 0xffff);
        SdramInputs { command, bank, address, data: data.map(|_| levels as u32) }
    }

    /// What reaches the FPGA.
    pub(super) fn inward(self, beat: u32) -> u32 {
        self.spoil(beat.into()) as u32
    }
}
