//! A small memory of bundles, in look-up tables.

use rust_hdl::prelude::*;

use super::Bundle;

/// The width of a table's addresses. It ignores the bits that it does not need.
pub const INDEX_BITS: usize = 8;

/// `q` is the entry at `read_address`, at once. All are zero at power-up.
#[derive(LogicBlock)]
pub struct Table<B: Bundle> {
    pub clock: Signal<In, Clock>,
    pub write: Signal<In, Bit>,
    pub write_address: Signal<In, Bits<INDEX_BITS>>,
    pub d: B::Ports<In>,
    pub read_address: Signal<In, Bits<INDEX_BITS>>,
    pub q: B::Ports<Out>,
    _entries: Vec<B::Ports<Out>>,
}

impl<B: Bundle> Table<B> {
    /// A table of `depth` entries: a power of two, from 2 to 256.
    pub fn new(depth: u32) -> Self {
        assert!(depth.is_power_of_two() && (2..=1 << INDEX_BITS).contains(&depth));
        let (clock, write, write_address, d, read_address, q) = Default::default();
        let entries = (0..depth).map(|_| Default::default()).collect();
        Self { clock, write, write_address, d, read_address, q, _entries: entries }
    }
}

impl<B: Bundle> Default for Table<B> {
    fn default() -> Self {
        Self::new(2)
    }
}

impl<B: Bundle> Logic for Table<B> {
    fn update(&mut self) {
        let depth = self._entries.len();
        if self.clock.pos_edge() && self.write.val() {
            B::copy(&self.d, &mut self._entries[self.write_address.val().index() % depth]);
        }
        B::copy(&self._entries[self.read_address.val().index() % depth], &mut self.q);
    }

    fn connect(&mut self) {
        self.q.join_connect();
    }

    fn hdl(&self) -> Verilog {
        let (depth, top) = (self._entries.len(), clog2(self._entries.len()) - 1);
        let width: usize = B::FIELDS.iter().map(|(_, width)| width).sum();
        let [d, q] = ["d", "q"].map(|port| {
            Vec::from_iter(B::FIELDS.iter().map(|(name, _)| format!("{port}${name}"))).join(", ")
        });
        Verilog::Custom(format!(
            "\
(* no_rw_check, ram_style = \"distributed\" *)
reg [{0}:0] words [0:{1}];

integer i;
initial for (i = 0; i < {depth}; i = i + 1) words[i] = {width}'d0;

always @(posedge clock) if (write) words[write_address[{top}:0]] <= {{{d}}};
wire [{0}:0] word = words[read_address[{top}:0]];
always @(*) {{{q}}} = word;",
            width - 1,
            depth - 1,
        ))
    }
}
