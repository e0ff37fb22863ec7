//! Refreshes the chip between spans, and initialises it, which is much the same: it closes every
//! bank, gives the REFRESHes that are owed, and perhaps sets the mode register.

use rust_hdl::prelude::*;
use troop_spec::sdram::{
    Chip,
    timing::{MRD, RETENTION_US, RFC, RP},
};

use super::bar;
use crate::parts::{Parameter, constants};

/// What is kept in hand of the time for which a row lasts, for the refreshes that have to wait.
const MARGIN_US: u32 = 500;

constants! {
    /// The waits after each command.
    struct Waits {
        closed: Bits<6> = bar(RP),
        refreshed: Bits<6> = bar(RFC),
        set: Bits<6> = bar(MRD),
    }
}

#[derive(LogicBlock, Default)]
pub struct Refresher {
    pub clock: Signal<In, Clock>,
    /// Asks for eight REFRESHes and the mode register. Nothing is done before the first time.
    pub initialise: Signal<In, Bit>,
    /// No refresh is to begin. Up to 15 are made up for afterwards.
    pub hold: Signal<In, Bit>,
    /// No span may be started.
    pub refreshing: Signal<Out, Bit>,
    /// Every bank may be closed.
    pub quiet: Signal<In, Bit>,
    /// Nothing is owed or under way.
    pub settled: Signal<Out, Bit>,
    pub closes: Signal<Out, Bit>,
    pub refreshes: Signal<Out, Bit>,
    pub sets_mode: Signal<Out, Bit>,
    waits: Waits,
    /// The clocks between refreshes, less one.
    interval: Parameter<11>,
    started: DFF<Bit>,
    timer: DFF<Bits<11>>,
    due: DFF<Bit>,
    owed: DFF<Bits<4>>,
    mode_owed: DFF<Bit>,
    busy: DFF<Bit>,
    closed: DFF<Bit>,
    pause: DFF<Bits<6>>,
    acts: Signal<Local, Bit>,
    owes: Signal<Local, Bit>,
}

impl Refresher {
    pub fn new(chip: Chip, hertz: u32) -> Self {
        let round = u64::from(hertz) * u64::from(RETENTION_US - MARGIN_US) / 1_000_000;
        Self {
            interval: Parameter::new(round / u64::from(chip.refreshes()) - 1),
            ..Self::default()
        }
    }
}

impl Logic for Refresher {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, timer, due, pause);
        dff_setup!(self, clock, started, owed, mode_owed, busy, closed);
        self.due.d.next = self.timer.q.val() == self.interval.val();
        self.timer.d.next = self.timer.q.val() + 1;
        if self.due.d.val() | !self.started.q.val() {
            self.timer.d.next = 0.into();
        }

        self.owes.next = self.owed.q.val().any() | self.mode_owed.q.val();
        self.acts.next = self.closed.q.val() & !self.pause.q.val().get_bit(0);
        self.closes.next = self.busy.q.val() & !self.closed.q.val() & self.quiet.val();
        self.refreshes.next = self.acts.val() & self.owed.q.val().any();
        self.sets_mode.next = self.acts.val() & !self.owed.q.val().any() & self.mode_owed.q.val();
        self.refreshing.next = self.busy.q.val();
        self.settled.next = !self.busy.q.val() & !self.owes.val();

        self.pause.d.next = self.pause.q.val() >> 1;
        if self.owes.val() & !self.hold.val() {
            self.busy.d.next = true;
        }
        if self.closes.val() {
            self.closed.d.next = true;
            self.pause.d.next = self.waits.closed.val();
        }
        if self.refreshes.val() {
            self.pause.d.next = self.waits.refreshed.val();
        }
        if self.sets_mode.val() {
            self.mode_owed.d.next = false;
            self.pause.d.next = self.waits.set.val();
        }
        // The wait's last clock goes in letting `rows` go.
        if self.closed.q.val() & !self.pause.q.val().get_bit(1) & !self.owes.val() {
            self.busy.d.next = false;
            self.closed.d.next = false;
        }

        if self.due.q.val() & !self.refreshes.val() {
            self.owed.d.next = self.owed.q.val() + 1;
        } else if self.refreshes.val() & !self.due.q.val() {
            self.owed.d.next = self.owed.q.val() - 1;
        }
        if self.initialise.val() {
            self.started.d.next = true;
            self.owed.d.next = 8.into();
            self.mode_owed.d.next = true;
        }
    }
}
