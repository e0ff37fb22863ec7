//! Surrounds a block with registers, so that it can be placed however many ports it has.
//!
//! One pin feeds a shift register that drives every input, and every output ends in a register.
//! The block stays a module apart, so nothing is optimised across its edge and its area is its own.

use troop_hdl::emit::{Design, Direction};

/// The name of the module round the block.
pub(super) const TOP: &str = "harness";

pub(super) fn around(block: &Design) -> String {
    let (mut inputs, mut outputs, mut connections) = (0, 0, Vec::new());
    for port in &block.ports {
        let (bundle, used) = match port.direction {
            _ if port.name == "clock" => {
                connections.push(".clock(clock)".into());
                continue;
            }
            Direction::Input => ("inputs", &mut inputs),
            _ => ("results", &mut outputs),
        };
        connections.push(format!(".{}({bundle}[{used} +: {}])", port.name, port.width));
        *used += port.width;
    }
    format!(
        "module {TOP}(input clock, input serial);
    reg [{inputs} - 1:0] inputs;
    wire [{outputs} - 1:0] results;
    (* keep *) reg [{outputs} - 1:0] outputs;
    always @(posedge clock) begin
        inputs <= {{inputs, serial}};
        outputs <= results;
    end
    (* keep_hierarchy *) {top} {top}({connections});
endmodule
",
        top = block.top,
        connections = connections.join(", ")
    )
}
