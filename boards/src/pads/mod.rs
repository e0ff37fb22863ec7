//! The pads that are more than a wire. rust-hdl has no wire that two may drive, so they are a Verilog
//! module round the board's top.

mod header;
mod sdram;

use troop_hdl::emit::{Design, Direction, Port};
use troop_spec::sdram::Chip;

/// That module, as it is being written.
pub(crate) struct Pads {
    inner: Design,
    ports: Vec<Port>,
    body: String,
}

impl Pads {
    pub fn around(inner: Design) -> Self {
        Self { ports: inner.ports.clone(), inner, body: String::new() }
    }

    /// Puts the pins of a header in place of its signals.
    pub fn add_header(&mut self) {
        header::add(self);
    }

    /// The same for an SDRAM that has these `pins`, and whose clock the PLL turns in that many steps.
    pub fn add_sdram(&mut self, chip: Chip, pins: &str, phases: u32) {
        sdram::add(self, chip, pins, phases);
    }

    /// For a board that has no button.
    pub fn release_button(&mut self) {
        self.hide("button");
        self.line("assign button = 1'b1;");
    }

    /// Makes wires of the ports whose names begin so.
    fn hide(&mut self, prefix: &str) {
        let hidden = Vec::from_iter(self.ports.extract_if(.., |it| it.name.starts_with(prefix)));
        for Port { name, width, .. } in hidden {
            self.line(&format!("wire [{}:0] {name};", width - 1));
        }
    }

    fn port(&mut self, name: &str, direction: Direction) {
        self.ports.push(Port { name: name.into(), width: 1, direction });
    }

    fn line(&mut self, text: &str) {
        self.body += &format!("    {text}\n");
    }

    /// The whole design, with this module as `top`.
    pub fn finish(self, top: &str) -> Design {
        let Self { inner: Design { top: core, ports: inner, verilog }, ports, body } = self;
        let declare = |port: &Port| match port.direction {
            Direction::Input => format!("    input wire {}", port.name),
            Direction::Output => format!("    output wire {}", port.name),
            Direction::Inout => format!("    inout wire {}", port.name),
        };
        let declared = Vec::from_iter(ports.iter().map(declare)).join(",\n");
        let joined = inner.iter().map(|Port { name, .. }| format!("        .{name}({name})"));
        let joined = Vec::from_iter(joined).join(",\n");
        let verilog = format!(
            "{verilog}\nmodule {top} (\n{declared}\n);\n{body}    {core} core (\n{joined}\n    );\nendmodule\n"
        );
        Design { top: top.into(), ports, verilog }
    }
}
