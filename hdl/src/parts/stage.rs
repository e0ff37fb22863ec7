//! The registers of a pipeline stage.

use rust_hdl::prelude::*;

use super::{Attribute, Bundle};

/// `q` is `d` of `CLOCKS` clocks ago, for each signal of a bundle. All are zero at power-up.
#[derive(LogicBlock)]
pub struct Stage<B: Bundle, const CLOCKS: usize = 1, const KEPT: bool = false> {
    pub clock: Signal<In, Clock>,
    pub d: B::Ports<In>,
    pub q: B::Ports<Out>,
    /// Lets the printer make plain registers of it.
    delay: Attribute,
    _between: Vec<B::Ports<Out>>,
}

impl<B: Bundle, const CLOCKS: usize, const KEPT: bool> Default for Stage<B, CLOCKS, KEPT> {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            d: Default::default(),
            q: Default::default(),
            delay: if KEPT { Attribute::default() } else { Attribute::new(CLOCKS) },
            _between: (1..CLOCKS).map(|_| Default::default()).collect(),
        }
    }
}

/// A stage that synthesis may not merge with its twins. Each node takes the signals that are
/// broadcast to it through one, so that a wire across the chip has a clock to itself.
pub type Relay<B> = Stage<B, 1, true>;

impl<B: Bundle, const CLOCKS: usize, const KEPT: bool> Logic for Stage<B, CLOCKS, KEPT> {
    fn update(&mut self) {
        if self.clock.pos_edge() {
            let mut later = &mut self.q;
            for earlier in self._between.iter_mut().rev() {
                B::copy(earlier, later);
                later = earlier;
            }
            B::copy(&self.d, later);
        }
    }

    fn connect(&mut self) {
        self.q.join_connect();
    }

    fn hdl(&self) -> Verilog {
        let (mut declared, mut zeroed, mut clocked) = (String::new(), String::new(), String::new());
        for (name, width) in B::FIELDS {
            let mut from = format!("d${name}");
            for clock in 1..=CLOCKS {
                let to =
                    if clock == CLOCKS { format!("q${name}") } else { format!("{name}${clock}") };
                if clock < CLOCKS {
                    declared += &format!("reg [{}:0] {to};\n", width - 1);
                }
                zeroed += &format!("    {to} = {width}'d0;\n");
                clocked += &format!("    {to} <= {from};\n");
                from = to;
            }
        }
        let keep = if KEPT { "(* keep *)\n" } else { "" };
        Verilog::Custom(format!(
            "{declared}initial begin\n{zeroed}end\n\n{keep}always @(posedge clock) begin\n{clocked}end"
        ))
    }
}
