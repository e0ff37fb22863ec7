//! Which word runs next, and whether any does.
//!
//! Everything changes between one word and the next, so `pc` and `next_pc` are all that a halt has
//! to keep, even in a delay slot.

use rust_hdl::prelude::*;
use troop_spec::isa::timing;

use super::{Orders, PC_BITS};
use crate::parts::constants;

constants! {
    /// How long after the last word every result and every fault has arrived.
    struct Drain {
        clocks: Bits<6> = timing::DIVIDE * timing::CLOCKS_PER_WORD,
    }
}

const _: () = assert!(timing::FAULT_DELAY < timing::DIVIDE && timing::DELAY_SLOTS == 1);

#[derive(LogicBlock, Default)]
pub struct Sequence {
    pub clock: Signal<In, Clock>,
    pub orders: Orders<In>,
    /// In a word's clock 1: the word after next is `target`.
    pub taken: Signal<In, Bit>,
    pub target: Signal<In, Bits<PC_BITS>>,
    /// In a word's clock 1: none is to follow it.
    pub last_word: Signal<In, Bit>,
    /// In a word's clock 1, or while none runs: the next must wait.
    pub stall: Signal<In, Bit>,
    /// The word that waits is not to run at all.
    pub abandon: Signal<In, Bit>,
    /// Words that have run are still unfinished.
    pub backlog: Signal<In, Bit>,
    /// This is a word's clock 1, or would be if one were running.
    pub second: Signal<Out, Bit>,
    pub running: Signal<Out, Bit>,
    /// The word at `pc` is to run as soon as it may.
    pub waiting: Signal<Out, Bit>,
    pub halted: Signal<Out, Bit>,
    /// In a word's clock 0, or while none runs: the word to run next.
    pub fetch: Signal<Out, Bits<PC_BITS>>,
    pub pc: Signal<Out, Bits<PC_BITS>>,
    pub next_pc: Signal<Out, Bits<PC_BITS>>,
    pub budget: Signal<Out, Bits<32>>,
    drain: Drain,
    phase: DFF<Bit>,
    /// A start waits a clock for the word at a new `pc`, and then for the next word's time.
    /// A stall goes back to that wait.
    fetching: DFF<Bit>,
    starting: DFF<Bit>,
    halting: DFF<Bit>,
    going: DFF<Bit>,
    draining: DFF<Bits<6>>,
    busy: DFF<Bit>,
    current: DFF<Bits<PC_BITS>>,
    following: DFF<Bits<PC_BITS>>,
    /// A branch reaches `following` a clock after it is decided.
    branching: DFF<Bit>,
    destination: DFF<Bits<PC_BITS>>,
    goes_on: Signal<Local, Bit>,
    /// The word after `following`, but for a branch.
    straight_on: Signal<Local, Bits<PC_BITS>>,
    allowance: DFF<Bits<32>>,
    /// The allowance is 0 or 1.
    nearly_spent: DFF<Bit>,
}

impl Logic for Sequence {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, fetching, starting, halting, going, draining, busy);
        dff_setup!(
            self,
            clock,
            current,
            following,
            branching,
            destination,
            allowance,
            nearly_spent
        );
        self.phase.d.next = !self.phase.q.val();
        self.nearly_spent.d.next = (self.allowance.q.val() >> 1) == 0;

        // `following` is kept with its lowest bit inverted, which makes it 1 at power-up.
        self.next_pc.next = self.following.q.val() ^ 1;
        self.straight_on.next = self.next_pc.val();
        if self.orders.set_pc.val() {
            self.straight_on.next = self.orders.value.val().get_bits::<PC_BITS>(0);
        }
        self.straight_on.next = self.straight_on.val() + 1;

        self.goes_on.next =
            !(self.last_word.val() | self.nearly_spent.q.val() | self.halting.q.val());
        if self.phase.q.val() {
            if self.going.q.val() {
                self.current.d.next = self.next_pc.val();
                self.following.d.next = self.straight_on.val() ^ 1;
                self.allowance.d.next = self.allowance.q.val() - 1;
                self.going.d.next = self.goes_on.val() & !self.stall.val();
                self.starting.d.next = self.goes_on.val() & self.stall.val();
            } else if self.starting.q.val() & !self.stall.val() {
                self.going.d.next = !self.nearly_spent.q.val() | self.allowance.q.val().get_bit(0);
                self.starting.d.next = false;
            }
        }
        if self.abandon.val() {
            self.starting.d.next = false;
        }
        self.branching.d.next = self.taken.val();
        self.destination.d.next = self.target.val();
        if self.branching.q.val() {
            self.following.d.next = self.destination.q.val() ^ 1;
        }
        if !self.going.q.val() {
            self.fetch.next = self.current.q.val();
        } else if self.branching.q.val() {
            self.fetch.next = self.destination.q.val();
        } else {
            self.fetch.next = self.next_pc.val();
        }

        self.fetching.d.next = self.orders.start.val();
        if self.fetching.q.val() {
            self.starting.d.next = true;
        }
        self.halting.d.next = self.orders.halt.val() | (self.halting.q.val() & self.busy.q.val());
        if self.orders.set_pc.val() {
            self.current.d.next = self.orders.value.val().get_bits::<PC_BITS>(0);
            self.following.d.next = self.straight_on.val() ^ 1;
        }
        if self.orders.set_budget.val() {
            self.allowance.d.next = self.orders.value.val();
        }
        if self.orders.reset.val() {
            self.current.d.next = 0.into();
            self.following.d.next = 0.into();
        }

        if self.orders.start.val()
            | self.going.q.val()
            | self.starting.q.val()
            | (self.backlog.val() & (self.draining.q.val() != 0))
        {
            self.draining.d.next = self.drain.clocks.val();
        } else if self.draining.q.val() != 0 {
            self.draining.d.next = self.draining.q.val() - 1;
        }
        self.busy.d.next = self.orders.start.val() | (self.draining.q.val() != 0);

        self.second.next = self.phase.q.val();
        self.running.next = self.going.q.val();
        self.waiting.next = self.starting.q.val();
        self.halted.next = !self.busy.q.val();
        self.pc.next = self.current.q.val();
        self.budget.next = self.allowance.q.val();
    }
}
