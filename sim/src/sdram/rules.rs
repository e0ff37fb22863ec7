//! The data sheets' rules for a stream of commands. Each figure is the worst among the boards' chips,
//! and none is taken from the controller's.

use std::fmt;

use troop_spec::sdram::{Chip, Command};

/// The refreshes that may be put off.
const MOST_OWED: i64 = 16;
/// A time before any other.
const LONG_AGO: i64 = i64::MIN / 2;

/// A rule of the data sheet that was broken.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// The rule's name, such as `tRCD`.
    pub rule: &'static str,
    /// The chip's clock, counted from 0.
    pub clock: u64,
    /// What was done.
    pub deed: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rule, clock, deed } = self;
        write!(f, "the SDRAM's rule {rule} was broken at clock {clock}: {deed}")
    }
}

/// The clocks at which things last happened in a bank.
#[derive(Clone, Copy)]
struct Bank {
    /// At power-up it may be, for all that anyone knows.
    open: bool,
    activated: i64,
    precharged: i64,
    written: i64,
}

pub struct Rules {
    pub now: i64,
    /// The first that was broken.
    pub violation: Option<Violation>,
    hertz: f64,
    /// The clocks in which a row fades, and those for each refresh.
    pub retention: i64,
    interval: f64,
    banks: [Bank; 4],
    refreshed: i64,
    /// Since the mode was set, or else since power-up.
    refreshes: i64,
    mode_set: Option<i64>,
    /// The next clock at which to look for what has been left too long.
    review: i64,
}

impl Rules {
    pub fn new(chip: Chip, hertz: f64) -> Self {
        let bank =
            Bank { open: true, activated: LONG_AGO, precharged: LONG_AGO, written: LONG_AGO };
        Self {
            now: -1,
            violation: None,
            hertz,
            retention: (0.064 * hertz) as i64,
            interval: 0.064 * hertz / f64::from(chip.refreshes()),
            banks: [bank; 4],
            refreshed: LONG_AGO,
            refreshes: 0,
            mode_set: None,
            review: 0,
        }
    }

    #[cold]
    pub fn broken(&mut self, rule: &'static str, deed: fmt::Arguments<'_>) {
        let clock = self.now as u64;
        self.violation.get_or_insert_with(|| Violation { rule, clock, deed: deed.to_string() });
    }

    fn clocks(&self, nanoseconds: f64) -> i64 {
        (nanoseconds * self.hertz / 1e9).ceil() as i64
    }

    #[inline]
    fn wait(
        &mut self,
        rule: &'static str,
        command: Command,
        (what, when): (&str, i64),
        least: i64,
    ) {
        let (name, gap) = (command.name(), self.now - when);
        if gap < least {
            self.broken(rule, format_args!("{name} came {gap} clocks after {what}, not {least}"));
        }
    }

    /// Moves on to the next edge.
    #[inline]
    pub fn edge(&mut self) {
        self.now += 1;
        if self.now >= self.review {
            self.look_back();
        }
    }

    fn look_back(&mut self) {
        let longest = self.clocks(100e3);
        self.review = self.now + longest;
        let Some(set) = self.mode_set else { return };
        let open = self.banks.iter().filter(|bank| bank.open);
        let closes_by = open.map(|bank| bank.activated + longest).min().unwrap_or(self.review);
        let refreshes_by = set + ((self.refreshes + MOST_OWED) as f64 * self.interval) as i64;
        self.review = self.review.min(closes_by.min(refreshes_by) + 1);
        if self.now > closes_by {
            self.broken("tRAS(max)", format_args!("a row was open for over 100 µs"));
        } else if self.now > refreshes_by {
            self.broken("tREFI", format_args!("{MOST_OWED} refreshes were overdue"));
        }
    }

    /// Notes a command other than NOP. PRECHARGE is noted for each bank that it reaches.
    pub fn command(&mut self, command: Command, bank: usize) {
        let name = command.name();
        self.wait("power-up", command, ("the clock's start", 0), self.clocks(200e3));
        self.wait("tRFC", command, ("REFRESH", self.refreshed), self.clocks(70.0));
        self.wait("tMRD", command, (Command::SetMode.name(), self.mode_set.unwrap_or(LONG_AGO)), 2);
        let Bank { open, activated, precharged, written } = self.banks[bank];
        match command {
            Command::Activate => {
                if self.mode_set.is_none() {
                    self.broken("power-up", format_args!("{name} came before the mode was set"));
                } else if open {
                    self.broken("one row a bank", format_args!("{name} found bank {bank} open"));
                }
                self.wait("tRP", command, ("PRECHARGE", precharged), self.clocks(20.0));
                self.wait("tRC", command, ("ACTIVATE", activated), self.clocks(67.5));
                let latest = self.banks.iter().fold(LONG_AGO, |it, bank| it.max(bank.activated));
                self.wait("tRRD", command, ("ACTIVATE", latest), self.clocks(15.0));
                (self.banks[bank].open, self.banks[bank].activated) = (true, self.now);
            }
            Command::Read | Command::Write => {
                if !open || self.mode_set.is_none() {
                    self.broken("an open row", format_args!("{name} found none in bank {bank}"));
                }
                self.wait("tRCD", command, ("ACTIVATE", activated), self.clocks(20.0));
            }
            Command::Precharge if open => {
                self.wait("tRAS", command, ("ACTIVATE", activated), self.clocks(45.0));
                self.wait("tWR", command, ("the last beat written", written), 2);
                self.closed(bank, 0);
            }
            Command::Refresh | Command::SetMode => self.with_all_closed(command),
            Command::Precharge | Command::Stop | Command::Nop => {}
        }
    }

    fn with_all_closed(&mut self, command: Command) {
        let name = command.name();
        if let Some(bank) = self.banks.iter().position(|bank| bank.open) {
            self.broken("all banks closed", format_args!("{name} found bank {bank} open"));
        }
        let latest = self.banks.iter().fold(LONG_AGO, |it, bank| it.max(bank.precharged));
        self.wait("tRP", command, ("PRECHARGE", latest), self.clocks(20.0));
        if command == Command::Refresh {
            (self.refreshed, self.refreshes) = (self.now, self.refreshes + 1);
            return;
        }
        if let (None, count @ ..8) = (self.mode_set, self.refreshes) {
            self.broken("power-up", format_args!("{name} came after {count} refreshes, not 8"));
        }
        (self.mode_set, self.refreshes, self.review) = (Some(self.now), 0, self.now);
    }

    /// A bank begins to close, that many clocks from now.
    pub fn closed(&mut self, bank: usize, clocks: i64) {
        (self.banks[bank].open, self.banks[bank].precharged) = (false, self.now + clocks);
    }

    #[inline]
    pub fn written(&mut self, bank: usize) {
        self.banks[bank].written = self.now;
    }
}
