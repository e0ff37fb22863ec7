//! Holds the next span until its row is open. A row stays open until another of its bank is wanted,
//! or a refresh comes.
//!
//! A row is always used before it is closed again, which alone keeps tRAS, tRC and tRRD.

use rust_hdl::prelude::*;
use troop_spec::sdram::timing::{RAS, RCD, RP};

use super::{Span, bar};
use crate::parts::{Stage, constants};

constants! {
    /// The waits after each command.
    struct Waits {
        precharged: Bits<2> = bar(RP),
        /// The last clock of tRCD goes in handing the span on.
        activated: Bits<2> = bar(RCD - 1),
        young: Bits<4> = bar(RAS),
    }
}

#[derive(LogicBlock, Default)]
pub struct Rows {
    pub clock: Signal<In, Clock>,
    pub coming: Span<In>,
    /// It takes `coming` on this clock.
    pub vacant: Signal<Out, Bit>,
    /// The span that it holds, which is `valid` on the clock that hands it on.
    pub span: Span<Out>,
    pub columns_busy: Signal<In, Bit>,
    /// A READ or WRITE has this clock.
    pub pins_busy: Signal<In, Bit>,
    /// A bit for each bank that may not be closed yet.
    pub guarded: Signal<In, Bits<4>>,
    /// It is to do nothing, for a refresh.
    pub stop: Signal<In, Bit>,
    /// Every bank may be closed.
    pub quiet: Signal<Out, Bit>,
    pub all_closed: Signal<In, Bit>,
    pub activates: Signal<Out, Bit>,
    pub precharges: Signal<Out, Bit>,
    waits: Waits,
    held: Stage<Span>,
    /// The held span's bank, as one bit of four.
    chosen: DFF<Bits<4>>,
    /// If that bank is open, it is at the right row.
    fits: DFF<Bit>,
    /// The row that was last asked of each bank.
    latest: Vec<DFF<Bits<13>>>,
    open: DFF<Bits<4>>,
    pause: DFF<Bits<2>>,
    young: DFF<Bits<4>>,
    acts: Signal<Local, Bit>,
    is_open: Signal<Local, Bit>,
}

impl Rows {
    pub fn new() -> Self {
        Self { latest: (0..4).map(|_| DFF::default()).collect(), ..Self::default() }
    }
}

impl Logic for Rows {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, held, pause, young);
        dff_setup!(self, clock, chosen, fits, open);
        Span::join(&mut self.held.q, &mut self.held.d);
        self.vacant.next = !self.held.q.valid.val();
        if !self.held.q.valid.val() {
            Span::join(&mut self.coming, &mut self.held.d);
            self.chosen.d.next = 0.into();
        }
        for i in 0..self.latest.len() {
            self.latest[i].clock.next = self.clock.val();
            self.latest[i].d.next = self.latest[i].q.val();
            if !self.held.q.valid.val() & (self.coming.bank.val().index() == i) {
                self.chosen.d.next = self.chosen.d.val().replace_bit(i, true);
                self.fits.d.next = self.latest[i].q.val() == self.coming.row.val();
                if self.coming.valid.val() {
                    self.latest[i].d.next = self.coming.row.val();
                }
            }
        }

        self.acts.next =
            self.held.q.valid.val() & !self.stop.val() & !self.pause.q.val().get_bit(0);
        self.is_open.next = (self.open.q.val() & self.chosen.q.val()).any();
        self.activates.next = self.acts.val() & !self.is_open.val() & !self.pins_busy.val();
        self.precharges.next = self.acts.val()
            & (self.open.q.val() & self.chosen.q.val() & !self.guarded.val()).any()
            & !self.fits.q.val()
            & !self.pins_busy.val();
        self.span.valid.next =
            self.acts.val() & self.is_open.val() & self.fits.q.val() & !self.columns_busy.val();
        self.span.write.next = self.held.q.write.val();
        self.span.bank.next = self.held.q.bank.val();
        self.span.row.next = self.held.q.row.val();
        self.span.first.next = self.held.q.first.val();
        self.span.last.next = self.held.q.last.val();

        self.pause.d.next = self.pause.q.val() >> 1;
        self.young.d.next = self.young.q.val() >> 1;
        if self.activates.val() {
            self.open.d.next = self.open.q.val() | self.chosen.q.val();
            self.fits.d.next = true;
            self.pause.d.next = self.waits.activated.val();
            self.young.d.next = self.waits.young.val();
        }
        if self.precharges.val() {
            self.open.d.next = self.open.q.val() & !self.chosen.q.val();
            self.pause.d.next = self.waits.precharged.val();
        }
        if self.span.valid.val() {
            self.held.d.valid.next = false;
        }
        if self.all_closed.val() {
            self.open.d.next = 0.into();
        }
        self.quiet.next = !self.guarded.val().any()
            & !self.young.q.val().get_bit(0)
            & !self.pause.q.val().get_bit(0);
    }
}
