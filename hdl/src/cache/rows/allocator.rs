//! Makes room for a line that the look-up has missed, a row a clock.

use rust_hdl::prelude::*;
use troop_spec::Caches;

use super::way::TIME_BITS;
use crate::{cache::Index, parts::Parameter};

/// The width of a row's number within its line.
pub const STEP_BITS: usize = 5;
/// The accesses that make one tick of a line's age.
pub const TICK: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum State {
    Idle,
    /// The ways are finding their oldest line.
    Choose,
    /// That line is so young that a waiting entry may use it, so all of those go first.
    Fence,
    Evict,
    ReadAhead,
    Claim,
}

#[derive(LogicBlock, Default)]
pub struct Allocator {
    pub clock: Signal<In, Clock>,
    /// For one clock. The next four inputs then hold still, as soon as they are needed.
    pub missed: Signal<In, Bit>,
    pub entry: Signal<In, Index>,
    /// The entry's row within its line, and whether it needs what that holds.
    pub row: Signal<In, Bits<STEP_BITS>>,
    pub needs: Signal<In, Bit>,
    pub victim_age: Signal<In, Bits<TIME_BITS>>,
    /// The next entry to go to the mesh.
    pub issued: Signal<In, Index>,
    pub crowded: Signal<In, Bit>,
    pub busy: Signal<Out, Bit>,
    /// Row `step` of the old line is to leave, or of the new one to come.
    pub evicts: Signal<Out, Bit>,
    pub fetches: Signal<Out, Bit>,
    pub step: Signal<Out, Bits<STEP_BITS>>,
    /// The last clock of `busy`.
    pub claim: Signal<Out, Bit>,
    choosing: Parameter<STEP_BITS>,
    young: Parameter<TIME_BITS>,
    last_row: Parameter<STEP_BITS>,
    reads_ahead: Parameter<1>,
    state: DFF<State>,
    working: DFF<Bit>,
    count: DFF<Bits<STEP_BITS>>,
    unused: DFF<Bit>,
}

impl Allocator {
    pub fn new(caches: &Caches) -> Self {
        Self {
            choosing: Parameter::new(3 + caches.ways),
            young: Parameter::new(caches.queue / TICK),
            last_row: Parameter::new(caches.line_rows - 1),
            reads_ahead: Parameter::new(caches.read_ahead),
            ..Self::default()
        }
    }
}

impl Logic for Allocator {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, state, working, count, unused);
        self.unused.d.next =
            (self.victim_age.val() > self.young.val()) | (self.issued.val() == self.entry.val());
        self.evicts.next = false;
        self.fetches.next = false;
        self.claim.next = false;
        match self.state.q.val() {
            State::Idle => {
                self.count.d.next = 0.into();
                if self.missed.val() {
                    self.state.d.next = State::Choose;
                    self.working.d.next = true;
                }
            }
            State::Choose => {
                self.count.d.next = self.count.q.val() + 1;
                if self.count.q.val() == self.choosing.val() {
                    self.state.d.next = State::Fence;
                }
            }
            State::Fence => {
                self.count.d.next = 0.into();
                if self.unused.q.val() {
                    self.state.d.next = State::Evict;
                }
            }
            State::Evict => {
                if !self.crowded.val() {
                    self.evicts.next = true;
                    self.count.d.next = self.count.q.val() + 1;
                    if self.count.q.val() == self.last_row.val() {
                        self.count.d.next = self.row.val() & self.last_row.val();
                        self.state.d.next = State::Claim;
                        if (self.reads_ahead.val() != 0) & self.needs.val() {
                            self.state.d.next = State::ReadAhead;
                        }
                    }
                }
            }
            State::ReadAhead => {
                if !self.crowded.val() {
                    self.fetches.next = true;
                    self.count.d.next = self.count.q.val() + 1;
                    if self.count.q.val() == self.last_row.val() {
                        self.state.d.next = State::Claim;
                    }
                }
            }
            State::Claim => {
                self.claim.next = true;
                self.working.d.next = false;
                self.state.d.next = State::Idle;
            }
        }
        self.busy.next = self.working.q.val();
        self.step.next = self.count.q.val() & self.last_row.val();
    }
}
