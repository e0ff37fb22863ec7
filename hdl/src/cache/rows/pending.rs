//! The rows that wait to move one way, and the entry that they hold back.

use rust_hdl::prelude::*;

use super::{Row, SLOT_BITS};
use crate::{
    cache::{Index, MOVES, MOVES_CROWD, queue::Queue},
    parts::{Parameter, Table, bundle},
};

bundle! {
    /// A row, and the entry that waits for it to move.
    struct Waiting {
        entry: Index,
        row: Row,
    }
}

/// `oldest` and `limit` are a clock behind the queue.
#[derive(LogicBlock, Default)]
pub struct Pending {
    pub clock: Signal<In, Clock>,
    pub push: Signal<In, Bit>,
    pub entry: Signal<In, Index>,
    pub row: Signal<In, Row>,
    /// The first entry whose rows have not all been pushed.
    pub looked_up: Signal<In, Index>,
    pub pop: Signal<In, Bit>,
    pub empty: Signal<Out, Bit>,
    pub crowded: Signal<Out, Bit>,
    pub oldest: Signal<Out, Row>,
    /// The first entry that may not go to the mesh.
    pub limit: Signal<Out, Index>,
    row_mask: Parameter<SLOT_BITS>,
    queue: Queue,
    table: Table<Waiting>,
    head: DFF<Row>,
    blocked: DFF<Index>,
}

impl Pending {
    pub fn new(rows: u32) -> Self {
        Self {
            row_mask: Parameter::new(rows.next_power_of_two() - 1),
            queue: Queue::new(MOVES_CROWD),
            table: Table::new(MOVES),
            ..Self::default()
        }
    }
}

impl Logic for Pending {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, queue, table, head, blocked);
        self.queue.push.next = self.push.val();
        self.queue.pop.next = self.pop.val();
        self.table.write.next = self.push.val();
        self.table.write_address.next = self.queue.tail.val();
        self.table.d.entry.next = self.entry.val();
        self.table.d.row.next = self.row.val();
        self.table.read_address.next = self.queue.head.val();

        self.head.d.next = self.table.q.row.val() & self.row_mask.val();
        self.blocked.d.next = self.table.q.entry.val();
        if self.queue.empty.val() {
            self.blocked.d.next = self.looked_up.val();
        }
        self.empty.next = self.queue.empty.val();
        self.crowded.next = self.queue.crowded.val();
        self.oldest.next = self.head.q.val();
        self.limit.next = self.blocked.q.val();
    }
}
