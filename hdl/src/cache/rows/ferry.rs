//! Takes rows into and out of node memory, each in a slot stolen from the entries.
//!
//! ```text
//!  clock   -1         0      3    4        6      7               8 …     9 …
//!  fill    last beat  steal  pop  clock 1  relay  onto the link
//!  spill              steal       clock 1  relay  word read       shifts  beats
//! ```
//!
//! Beats from SDRAM cannot wait, so a fill always gets its slot, and its beats are delayed until that
//! slot meets the last one. A spill gives way.

use rust_hdl::prelude::*;
use troop_spec::isa::timing;

use super::{dispatch::Steal, pending::Pending, presence::Move};
use crate::{
    cache::{Index, channel::Beat},
    mesh::RowTraffic,
    parts::{Parameter, Stage, bundle},
};

// An entry can go two clocks after its row's `pop`.
const _: () = assert!(timing::STORE_TO_LOAD == 3 + 2);

bundle! {
    /// Follows a stolen slot.
    struct Stolen {
        fill: Bit,
        spill: Bit,
        /// For as many clocks as a spilt row has beats.
        streams: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Ferry {
    pub clock: Signal<In, Clock>,
    pub moves: Move<In>,
    pub looked_up: Signal<In, Index>,
    /// The first entries that wait for a fill, and for a spill.
    pub fill_limit: Signal<Out, Index>,
    pub spill_limit: Signal<Out, Index>,
    pub crowded: Signal<Out, Bit>,
    pub steal: Steal<Out>,
    pub traffic: RowTraffic<Out>,
    pub from_nodes: Signal<In, Bits<32>>,
    pub arriving: Beat<In>,
    /// There is room for another row's beats.
    pub room: Signal<In, Bit>,
    pub leaving: Beat<Out>,
    /// With a row's first beat.
    pub leaves: Signal<Out, Bit>,
    /// A spilt row is still on its way to `leaving`.
    pub busy: Signal<Out, Bit>,
    last_beat: Parameter<6>,
    fills: Pending,
    spills: Pending,
    arrived: DFF<Bits<6>>,
    nearly_whole: DFF<Bit>,
    delayed: Stage<Beat, 6>,
    still_to_leave: DFF<Bits<6>>,
    fill: DFF<Bit>,
    spill: DFF<Bit>,
    third: Stage<Stolen, 3>,
    sixth: Stage<Stolen, 3>,
    ninth: Stage<Stolen, 3>,
}

impl Ferry {
    pub fn new(rows: u32, row_beats: u32) -> Self {
        Self {
            last_beat: Parameter::new(row_beats - 1),
            fills: Pending::new(rows),
            spills: Pending::new(rows),
            ..Self::default()
        }
    }
}

impl Logic for Ferry {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, fills, spills, delayed, fill, spill, third, sixth, ninth);
        dff_setup!(self, clock, arrived, nearly_whole, still_to_leave);
        self.fills.push.next = self.moves.fill.val();
        self.fills.entry.next = self.moves.entry.val();
        self.fills.row.next = self.moves.row.val();
        self.fills.looked_up.next = self.looked_up.val();
        self.fills.pop.next = self.third.q.fill.val();
        self.spills.push.next = self.moves.spill.val();
        self.spills.entry.next = self.moves.entry.val();
        self.spills.row.next = self.moves.row.val();
        self.spills.looked_up.next = self.looked_up.val();
        self.spills.pop.next = self.spill.q.val();
        self.fill_limit.next = self.fills.limit.val();
        self.spill_limit.next = self.spills.limit.val();
        self.crowded.next = self.fills.crowded.val() | self.spills.crowded.val();

        if self.arriving.valid.val() {
            self.arrived.d.next = self.arrived.q.val() + 1;
            self.nearly_whole.d.next = self.arrived.q.val() == (self.last_beat.val() - 1);
            if self.nearly_whole.q.val() {
                self.arrived.d.next = 0.into();
            }
        }
        self.fill.d.next = self.arriving.valid.val() & self.nearly_whole.q.val();
        Beat::join(&mut self.arriving, &mut self.delayed.d);

        self.spill.d.next = !self.spills.empty.val()
            & self.room.val()
            & !self.spill.q.val()
            & ((self.still_to_leave.q.val() >> 1) == 0)
            & !(self.arriving.valid.val() & self.nearly_whole.q.val());
        if self.spill.q.val() {
            self.still_to_leave.d.next = self.last_beat.val();
        } else if self.still_to_leave.q.val() != 0 {
            self.still_to_leave.d.next = self.still_to_leave.q.val() - 1;
        }

        self.steal.fill.next = self.fill.q.val();
        self.steal.spill.next = self.spill.q.val();
        self.steal.row.next = self.spills.oldest.val();
        if self.fill.q.val() {
            self.steal.row.next = self.fills.oldest.val();
        }
        self.third.d.fill.next = self.fill.q.val();
        self.third.d.spill.next = self.spill.q.val();
        self.third.d.streams.next = self.spill.q.val() | (self.still_to_leave.q.val() != 0);
        Stolen::join(&mut self.third.q, &mut self.sixth.d);
        Stolen::join(&mut self.sixth.q, &mut self.ninth.d);

        self.traffic.shift.next = self.delayed.q.valid.val();
        self.traffic.beat.next = self.delayed.q.data.val();
        self.traffic.fill.next = self.sixth.q.fill.val();
        self.traffic.spill.next = self.sixth.q.spill.val();
        self.leaving.valid.next = self.ninth.q.streams.val();
        self.leaving.data.next = self.from_nodes.val();
        self.leaves.next = self.ninth.q.spill.val();
        self.busy.next = self.third.q.streams.val() | self.ninth.q.streams.val();
    }
}
