//! A chip of single-data-rate SDRAM, edge by edge at its own pins. CKE is high, and CS# and DQM low.

use troop_spec::sdram::{ALL_BANKS, Chip, Command, Place};

use super::{Violation, cells::Cells, rules::Rules};

/// What a chip is given at one edge of its clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SdramInputs {
    /// RAS#, CAS# and WE#.
    pub command: Command,
    /// BA0 and BA1.
    pub bank: u32,
    /// A0 and up.
    pub address: u32,
    /// DQ0 and up, if the controller drives them.
    pub data: Option<u32>,
}

impl SdramInputs {
    /// Nothing at all.
    pub const NOP: Self = Self { command: Command::Nop, bank: 0, address: 0, data: None };
}

/// The mode register.
#[derive(Clone, Copy)]
struct Mode {
    length: u32,
    interleaved: bool,
    latency: i64,
    single_writes: bool,
}

impl Mode {
    /// None for a reserved value, and for bursts of a whole page.
    fn of(word: u32) -> Option<Self> {
        let (length, latency) = (word & 7, word >> 4 & 7);
        (length < 4 && matches!(latency, 2 | 3) && word >> 7 & 3 == 0).then_some(Self {
            length: 1 << length,
            interleaved: word >> 3 & 1 == 1,
            latency: latency.into(),
            single_writes: word >> 9 & 1 == 1,
        })
    }
}

#[derive(Clone, Copy)]
struct Burst {
    start: Place,
    write: bool,
    closes: bool,
    done: u32,
}

/// A model of the chip. It holds noise at power-up, checks every rule of the data sheet, and forgets
/// a row that is not refreshed. After a broken rule it goes on as best it can.
pub struct SdramChip {
    chip: Chip,
    pub(super) rules: Rules,
    pub(super) cells: Cells,
    mode: Option<Mode>,
    open: [Option<u32>; 4],
    burst: Option<Burst>,
    /// The beats on their way out, by the edge that will send each, modulo 4.
    coming: [Option<u32>; 4],
    last_sent: i64,
    next_refreshed: u32,
}

impl SdramChip {
    /// One that has just been powered up, with a clock of this frequency.
    pub fn new(chip: Chip, hertz: u32) -> Self {
        Self {
            chip,
            rules: Rules::new(chip, hertz.into()),
            cells: Cells::new(chip),
            mode: None,
            open: [None; 4],
            burst: None,
            coming: [None; 4],
            last_sent: i64::MIN / 2,
            next_refreshed: 0,
        }
    }

    /// The first rule that was broken.
    pub fn violation(&self) -> Option<&Violation> {
        self.rules.violation.as_ref()
    }

    /// Takes one rising edge, and gives the beat that it then sends out for the next.
    #[inline]
    pub fn edge(&mut self, inputs: SdramInputs) -> Option<u32> {
        self.rules.edge();
        if inputs.command != Command::Nop {
            self.obey(inputs);
        }
        if let (Some(burst), Some(mode)) = (self.burst, self.mode) {
            self.go_on(burst, mode, inputs.data);
        }
        let now = self.rules.now;
        let sent = self.coming[now as usize % 4].take();
        if sent.is_some() {
            self.last_sent = now;
        }
        // A beat stays for a clock, and the chip takes most of the next to let go.
        if inputs.data.is_some() && now - self.last_sent < 3 {
            self.rules.broken("tHZ", format_args!("both ends drove the data lines"));
        }
        sent
    }

    fn obey(&mut self, SdramInputs { command, bank, address, .. }: SdramInputs) {
        let (bank, address) = (bank % 4, address % (1 << self.chip.row_bits));
        let all = address & ALL_BANKS != 0;
        if command != Command::Precharge {
            self.rules.command(command, bank as usize);
        }
        match command {
            Command::Activate => {
                self.restore(bank, address);
                if self.open[bank as usize].replace(address).is_some() {
                    self.cells.spoil(bank, address);
                }
            }
            Command::Read | Command::Write => {
                let (column, write) =
                    (address % (1 << self.chip.column_bits), command == Command::Write);
                let start = self.open[bank as usize].map(|row| Place { bank, row, column });
                self.burst = start.map(|start| Burst { start, write, closes: all, done: 0 });
            }
            Command::Precharge => {
                for bank in (0..4).filter(|&it| all || it == bank) {
                    self.rules.command(command, bank as usize);
                    self.open[bank as usize] = None;
                    self.burst.take_if(|burst| burst.start.bank == bank);
                }
            }
            Command::Refresh => {
                let row = self.next_refreshed;
                (0..4).for_each(|bank| self.restore(bank, row));
                self.next_refreshed = (row + 1) % self.chip.refreshes();
            }
            Command::SetMode => {
                self.mode = Mode::of(address);
                if self.mode.is_none() || bank != 0 {
                    let deed = format_args!("{address:#x} in bank {bank} is no known mode");
                    self.rules.broken("mode register", deed);
                }
            }
            Command::Stop => self.burst = None,
            Command::Nop => {}
        }
    }

    fn restore(&mut self, bank: u32, row: u32) {
        if self.cells.restore(bank, row, self.rules.now, self.rules.retention) {
            let deed = format_args!("row {row} of bank {bank} was left for over 64 ms");
            self.rules.broken("tREF", deed);
        }
    }

    #[inline]
    fn go_on(&mut self, burst: Burst, mode: Mode, data: Option<u32>) {
        let Burst { start, write, closes, done } = burst;
        let (now, bank, within) = (self.rules.now, start.bank as usize, mode.length - 1);
        let turned = if mode.interleaved { start.column ^ done } else { start.column + done };
        let place = Place { column: (start.column & !within) | (turned & within), ..start };
        if write {
            let beat = data.unwrap_or_else(|| self.cells.noise.beat());
            *self.cells.beat(place, now) = beat & self.chip.data_mask();
            self.rules.written(bank);
        } else {
            self.coming[(now + mode.latency - 1) as usize % 4] = Some(*self.cells.beat(place, now));
        }
        let is_over = done >= within || (write && mode.single_writes);
        self.burst = (!is_over).then_some(Burst { done: done + 1, ..burst });
        if is_over && closes {
            self.open[bank] = None;
            self.rules.closed(bank, if write { 2 } else { 1 });
        }
    }
}
