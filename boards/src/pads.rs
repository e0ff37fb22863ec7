//! The pads of a header. rust-hdl has no wire that two may drive, so they are a Verilog module round
//! the board's top.

use troop_hdl::emit::{Design, Direction, Port};
use troop_spec::wapers::{FIRST_BUS_PIN, FIRST_RX_PIN, FIRST_TX_PIN, HEADER};

/// What the names of the header's signals begin with, in the top inside.
const INSIDE: &str = "header_0_";

/// `inner` as the module `top`, with a port for each pin of the header in place of its signals.
pub(crate) fn around(inner: Design, top: &str) -> Design {
    let (signals, mut ports): (Vec<_>, Vec<_>) =
        inner.ports.iter().cloned().partition(|port| port.name.starts_with(INSIDE));
    let wire = |Port { name, width, .. }: &Port| format!("    wire [{}:0] {name};\n", width - 1);
    let mut body: String = signals.iter().map(wire).collect();
    for (at, pin) in HEADER.into_iter().enumerate() {
        let (direction, wiring) = pad(at, pin);
        ports.push(Port { name: pin.into(), width: 1, direction });
        body.extend(wiring.iter().map(|it| format!("    assign {it};\n")));
    }

    let declare = |port: &Port| match port.direction {
        Direction::Input => format!("    input wire {}", port.name),
        Direction::Output => format!("    output wire {}", port.name),
        Direction::Inout => format!("    inout wire {}", port.name),
    };
    let declared = Vec::from_iter(ports.iter().map(declare)).join(",\n");
    let joined = inner.ports.iter().map(|Port { name, .. }| format!("        .{name}({name})"));
    let (Design { top: core, verilog, .. }, joined) = (&inner, Vec::from_iter(joined).join(",\n"));
    let verilog = format!(
        "{verilog}\nmodule {top} (\n{declared}\n);\n{body}    {core} core (\n{joined}\n    );\nendmodule\n"
    );
    Design { top: top.into(), ports, verilog }
}

fn pad(at: usize, pin: &str) -> (Direction, Vec<String>) {
    let both_ways = |enable, value, sense| {
        let wiring = [format!("{pin} = {enable} ? {value} : 1'bz"), format!("{sense} = {pin}")];
        (Direction::Inout, wiring.into())
    };
    let bit = |signal, first: usize| format!("{INSIDE}{signal}[{}]", at - first);
    match at {
        ..FIRST_BUS_PIN => both_ways(bit("pulls", 0), "1'b0".into(), bit("lines", 0)),
        FIRST_BUS_PIN..FIRST_TX_PIN => {
            both_ways(bit("speaks", at), bit("byte", FIRST_BUS_PIN), bit("bus", FIRST_BUS_PIN))
        }
        FIRST_TX_PIN..FIRST_RX_PIN => {
            (Direction::Output, vec![format!("{pin} = {}", bit("tx", FIRST_TX_PIN))])
        }
        _ => (Direction::Input, vec![format!("{} = {pin}", bit("rx", FIRST_RX_PIN))]),
    }
}
