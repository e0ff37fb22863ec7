//! Turns a client's commands into the chip's, in order.
//!
//! ```text
//!  request ─ splitter ─ rows ─ columns ─┬─ order
//!                          refresher ───┘
//! ```
//!
//! A READ or WRITE moves two beats, so `columns` needs the pins on every other clock. In the clocks
//! between, `rows` opens the row of the next *span*, the part of a command that lies in one page.

mod columns;
mod refresher;
mod rows;
mod splitter;

use rust_hdl::prelude::*;
use troop_spec::sdram::{ALL_BANKS, Chip, Command};

use self::{columns::Columns, refresher::Refresher, rows::Rows, splitter::Splitter};
use super::port::Request;
use crate::parts::{Stage, bundle, constants};

bundle! {
    /// What the pins are to do in one clock.
    pub struct Order {
        command: Bits<3>,
        bank: Bits<2>,
        address: Bits<13>,
        /// A beat goes out with it.
        writes: Bit,
        /// A beat is asked for by it, or by the READ before it.
        reads: Bit,
    }
}

bundle! {
    /// Bursts that follow each other in one row.
    pub struct Span {
        valid: Bit,
        write: Bit,
        bank: Bits<2>,
        row: Bits<13>,
        /// The columns of the first and the last, halved.
        first: Bits<8>,
        last: Bits<8>,
    }
}

constants! {
    /// The chip's commands.
    struct Codes {
        nop: Bits<3> = Command::Nop.code(),
        read: Bits<3> = Command::Read.code(),
        write: Bits<3> = Command::Write.code(),
        activate: Bits<3> = Command::Activate.code(),
        precharge: Bits<3> = Command::Precharge.code(),
        refresh: Bits<3> = Command::Refresh.code(),
        set_mode: Bits<3> = Command::SetMode.code(),
        all_banks: Bits<13> = ALL_BANKS,
    }
}

/// Loaded into a register that shifts down, it keeps bit 0 high until `clocks` after the load.
const fn bar(clocks: u32) -> u32 {
    (1 << (clocks - 1)) - 1
}

#[derive(LogicBlock, Default)]
pub struct Controller {
    pub clock: Signal<In, Clock>,
    /// None may come before the first `initialise` has `settled`. Its data is not used here.
    pub request: Request<In>,
    pub accept: Signal<Out, Bit>,
    /// Straight from registers.
    pub order: Order<Out>,
    /// These five are the [`Refresher`]'s.
    pub initialise: Signal<In, Bit>,
    pub mode: Signal<In, Bits<13>>,
    pub hold: Signal<In, Bit>,
    pub refreshing: Signal<Out, Bit>,
    pub settled: Signal<Out, Bit>,
    codes: Codes,
    splitter: Splitter,
    rows: Rows,
    columns: Columns,
    refresher: Refresher,
    given: Stage<Order>,
}

impl Controller {
    pub fn new(chip: Chip, hertz: u32) -> Self {
        Self {
            splitter: Splitter::new(chip),
            rows: Rows::new(),
            refresher: Refresher::new(chip, hertz),
            ..Self::default()
        }
    }
}

impl Logic for Controller {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, splitter, rows, columns, refresher, given);
        Request::join(&mut self.request, &mut self.splitter.request);
        self.accept.next = self.splitter.accept.val();
        Span::join(&mut self.splitter.span, &mut self.rows.coming);
        self.splitter.taken.next = self.rows.vacant.val();
        Span::join(&mut self.rows.span, &mut self.columns.coming);
        self.rows.columns_busy.next = self.columns.busy.val();
        self.rows.pins_busy.next = self.columns.moves.val();
        self.rows.guarded.next = self.columns.guarded.val();

        self.refresher.initialise.next = self.initialise.val();
        self.refresher.hold.next = self.hold.val();
        self.refresher.quiet.next = self.rows.quiet.val();
        self.rows.stop.next = self.refresher.refreshing.val();
        self.rows.all_closed.next = self.refresher.closes.val();
        self.refreshing.next = self.refresher.refreshing.val();
        self.settled.next = self.refresher.settled.val();

        // Between commands the bank and A10 stay as the next burst needs them, so that a READ is
        // harmless even at a phase at which the chip cannot tell which clock it belongs to.
        self.given.d.command.next = self.codes.nop.val();
        self.given.d.bank.next = self.columns.bank.val();
        self.given.d.address.next = bit_cast::<13, 8>(self.columns.column.val()) << 1;
        self.given.d.writes.next = self.columns.writes.val();
        self.given.d.reads.next = self.columns.reads.val();
        if self.columns.moves.val() {
            self.given.d.command.next = self.codes.read.val();
            if self.columns.writes.val() {
                self.given.d.command.next = self.codes.write.val();
            }
        }
        if self.rows.activates.val() {
            self.given.d.command.next = self.codes.activate.val();
            self.given.d.bank.next = self.rows.span.bank.val();
            self.given.d.address.next = self.rows.span.row.val();
        }
        if self.rows.precharges.val() {
            self.given.d.command.next = self.codes.precharge.val();
            self.given.d.bank.next = self.rows.span.bank.val();
        }
        if self.refresher.closes.val() {
            self.given.d.command.next = self.codes.precharge.val();
            self.given.d.address.next = self.given.d.address.val() | self.codes.all_banks.val();
        }
        if self.refresher.refreshes.val() {
            self.given.d.command.next = self.codes.refresh.val();
        }
        if self.refresher.sets_mode.val() {
            self.given.d.command.next = self.codes.set_mode.val();
            self.given.d.bank.next = 0.into();
            self.given.d.address.next = self.mode.val();
        }
        Order::join(&mut self.given.q, &mut self.order);
    }
}
