//! Keeps a reader of the nodes' votes behind its `test`, which the node cache delays.
//!
//! Any word may be one, from [`timing::VOTE`] words after the `test`, so the Z-CPU waits there.

use rust_hdl::prelude::*;
use troop_spec::isa::{MadOp, timing};

use crate::{
    mad::{Tap, WordBits},
    parts::{Stage, bundle},
};

/// The clocks from a MAD word to the Z-CPU's `stall` that are not spent in a stage of [`Test`].
const REACTION: usize = 3;
/// Whether a word may begin is decided in the clock before it, and a second MAD word is two late.
const DUE: usize = (timing::VOTE * timing::CLOCKS_PER_WORD) as usize - 3;
/// The votes come eight clocks after the mesh is given the word, and are read two after the decision.
const CAST: usize = 8 - 2;

bundle! {
    /// A `test` has passed.
    struct Test {
        test: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct VoteGuard {
    pub clock: Signal<In, Clock>,
    /// The MAD words that the Z-CPU issues, and those that the mesh is given.
    pub issued: Signal<In, WordBits>,
    pub dispatched: Signal<In, WordBits>,
    /// The Z-CPU must stall on the next clock.
    pub awaited: Signal<Out, Bit>,
    early: Tap,
    late: Tap,
    due: Stage<Test, { DUE - REACTION }>,
    cast: Stage<Test, { CAST - REACTION }>,
    owed: DFF<Bits<4>>,
}

impl Logic for VoteGuard {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, early, late, due, cast);
        dff_setup!(self, clock, owed);
        self.early.coming.next = self.issued.val();
        self.late.coming.next = self.dispatched.val();
        self.due.d.test.next = self.early.op.val() == MadOp::Test;
        self.cast.d.test.next = self.late.op.val() == MadOp::Test;
        if self.due.q.test.val() & !self.cast.q.test.val() {
            self.owed.d.next = self.owed.q.val() + 1;
        } else if self.cast.q.test.val() & !self.due.q.test.val() {
            self.owed.d.next = self.owed.q.val() - 1;
        }
        self.awaited.next = self.owed.q.val() != 0;
    }
}
