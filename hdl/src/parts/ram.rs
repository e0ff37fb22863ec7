//! The one memory template.

use std::ops::Not;

use rust_hdl::prelude::*;

/// The width of every memory's address ports. A memory ignores the bits that it does not need.
pub const ADDRESS_BITS: usize = troop_spec::isa::address::LOCAL_BITS as usize;

/// Which of a chip's cells a large memory is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RamStyle {
    /// Whichever synthesis chooses.
    #[default]
    Any,
    /// Yosys's `huge`, such as an iCE40's SPRAM. Those hold any bits at power-up.
    Huge,
}

/// What a memory can hold.
pub trait Word: Synth + Not<Output = Self> {}

impl<T: Synth + Not<Output = T>> Word for T {}

/// A memory with one read port and one write port, zero at power-up.
///
/// `read_data` follows `read_address` by one clock. Reading a word on the clock that writes it, or a
/// word past the end, gives no defined value; in simulation the first gives noise. Its default has `DEPTH` words.
#[derive(LogicBlock)]
pub struct Ram<T: Word, const DEPTH: usize = 0> {
    pub clock: Signal<In, Clock>,
    pub read_address: Signal<In, Bits<ADDRESS_BITS>>,
    pub read_data: Signal<Out, T>,
    pub write: Signal<In, Bit>,
    pub write_address: Signal<In, Bits<ADDRESS_BITS>>,
    pub write_data: Signal<In, T>,
    _depth: usize,
    _words: std::collections::BTreeMap<usize, T>,
    _transparent: bool,
    _style: RamStyle,
}

impl<T: Word, const DEPTH: usize> Default for Ram<T, DEPTH> {
    fn default() -> Self {
        Self::new(DEPTH)
    }
}

impl<T: Word, const DEPTH: usize> Ram<T, DEPTH> {
    /// A memory of `depth` words, at least two.
    pub fn new(depth: usize) -> Self {
        Self {
            clock: Signal::default(),
            read_address: Signal::default(),
            read_data: Signal::default(),
            write: Signal::default(),
            write_address: Signal::default(),
            write_data: Signal::default(),
            _depth: depth,
            _words: Default::default(),
            _transparent: false,
            _style: RamStyle::Any,
        }
    }

    /// A small memory whose `read_data` follows `read_address` at once.
    pub fn transparent(depth: usize) -> Self {
        Self { _transparent: true, ..Self::new(depth) }
    }

    /// The same memory, in other cells.
    pub fn styled(self, style: RamStyle) -> Self {
        Self { _style: style, ..self }
    }

    /// The same memory, with `value` in one word at power-up.
    pub fn holding(mut self, address: usize, value: T) -> Self {
        self._words.insert(address, value);
        self
    }

    fn address_bits(&self) -> usize {
        clog2(self._depth)
    }
}

impl<T: Word, const DEPTH: usize> Logic for Ram<T, DEPTH> {
    fn update(&mut self) {
        let span = 1 << self.address_bits();
        let [read, written] =
            [self.read_address.val(), self.write_address.val()].map(|it| it.index() % span);
        let writes = self.clock.pos_edge() && self.write.val();
        if self._transparent || self.clock.pos_edge() {
            let word = self._words.get(&read).copied().unwrap_or_default();
            let collides = writes && read == written && !self._transparent;
            self.read_data.next = if collides { !word } else { word };
        }
        if writes {
            self._words.insert(written, self.write_data.val());
        }
    }

    fn connect(&mut self) {
        self.read_data.connect();
    }

    fn hdl(&self) -> Verilog {
        let (width, depth, top) = (T::BITS, self._depth, self.address_bits() - 1);
        let presets: String = (self._words.iter())
            .map(|(address, value)| format!("    words[{address}] = {:x};\n", value.verilog()))
            .collect();
        let read = if self._transparent {
            format!(
                "wire [{}:0] word = words[read_address[{top}:0]];\nalways @(*) read_data = word;",
                width - 1
            )
        } else {
            // Quartus does not define SYNTHESIS, and obeys the comments instead.
            let pattern = 0x9e37_79b9_7f4a_7c15_u64 >> 64_usize.saturating_sub(width);
            format!(
                "\
always @(posedge clock) begin
    read_data <= words[read_address[{top}:0]];
`ifndef SYNTHESIS
    // synthesis translate_off
    if (write && write_address[{top}:0] == read_address[{top}:0])
        read_data <= (words[read_address[{top}:0]] >> 1) ^ (write_data << 1) ^ {width}'h{pattern:x};
    // synthesis translate_on
`endif
end"
            )
        };
        let zeros = format!("for (i = 0; i < {depth}; i = i + 1) words[i] = {width}'d0;");
        let (style, initial) = match self._style {
            RamStyle::Any => {
                ("", format!("integer i;\ninitial begin\n    {zeros}\n{presets}end\n\n"))
            }
            RamStyle::Huge => (", ram_style = \"huge\"", String::new()),
        };
        Verilog::Custom(format!(
            "\
(* no_rw_check{style} *)
reg [{}:0] words [0:{}];

{initial}always @(posedge clock) if (write) words[write_address[{top}:0]] <= write_data;
{read}",
            width - 1,
            depth - 1,
        ))
    }
}
