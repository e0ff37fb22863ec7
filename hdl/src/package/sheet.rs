//! A block's data sheet. Its words are the doc comments of the Rust, and its timing is traced in the circuit.

use troop_spec::{ClusterConfig, isa::raised, map, net::Mark, sdram::Command};

use super::{
    VERSION,
    comments::{Struct, unlinked},
};
use crate::{
    Top,
    emit::{Design, Direction, Port},
};

const TIMING: &str = "\
All happens at the rising edge of `clock`, and every register has a value at power-up. An input that is *sampled*
matters only at that edge. An output *from registers* changes only after it, whatever the inputs do in between.";

/// `paths` are the pairs of an input and an output that have no register between them.
pub fn sheet(
    top: Top,
    config: &ClusterConfig,
    design: &Design,
    paths: &[(String, String)],
) -> String {
    let (block, Top { name, about, .. }, module) = (Struct::block(top.block), top, &design.top);
    let (mut rows, mut rules, mut last) = (String::new(), Vec::new(), "");
    for port in &design.ports {
        let fields = block.trace(&port.name).unwrap_or_default();
        let outer = fields.first().map_or("", |field| field.name);
        // What is said of a whole group is said at its first port.
        let skipped = usize::from(std::mem::replace(&mut last, outer) == outer && fields.len() > 1);
        let docs = Vec::from_iter(fields.iter().skip(skipped).map(|field| unlinked(field.doc)));
        let meaning = docs.join(" ").replace('\n', " ").replace('|', "\\|");
        let direction = format!("{:?}", port.direction).to_lowercase();
        let (Port { name, width, .. }, timing) = (port, timing(port, paths));
        rows += &format!("| `{name}` | {direction} | {width} | {timing} | {} |\n", meaning.trim());

        let group = fields.first().and_then(|field| block.group(field));
        if let Some(section) = section(name, group).filter(|it| !rules.contains(it)) {
            rules.push(section);
        }
    }
    let (doc, workings) = (unlinked(block.doc), unlinked(block.module_doc));
    let (sizes, rules, source) = (sizes(top, config), rules.concat(), block.file);
    format!(
        "# `{module}`\n\n{about}. Written by Troop {VERSION} from `hdl/{source}`; MIT licence.\n\n\
         The top module of `{name}.v` is `{module}`, and the name of every other module there begins so too.\n\n\
         ## Sizes\n\n{sizes}\n\
         ## Ports\n\n{doc}\n\n{TIMING}\n\n\
         | Port | Direction | Bits | Timing | Meaning |\n|---|---|---|---|---|\n{rows}{rules}\n\
         ## How it works\n\n{workings}\n"
    )
}

fn timing(port: &Port, paths: &[(String, String)]) -> String {
    let others = paths.iter().filter_map(|(input, output)| match &port.name {
        name if name == input => Some(format!("`{output}`")),
        name if name == output => Some(format!("`{input}`")),
        _ => None,
    });
    match (port.direction, Vec::from_iter(others).join(", ").as_str()) {
        _ if port.name == "clock" => "Rising edge".into(),
        (Direction::Input, "") => "Sampled".into(),
        (Direction::Input, _) => "Reaches outputs within the clock".into(),
        (_, "") => "From registers".into(),
        (_, inputs) => format!("Follows {inputs} within the clock"),
    }
}

/// The rules or codes that one must know to use a port.
fn section(port: &str, group: Option<&Struct>) -> Option<String> {
    let table = |heads: &str, rows: Vec<(u32, &str, &str)>| {
        let rows = rows.iter().map(|(code, name, doc)| format!("| {code} | {name} | {doc} |\n"));
        format!("| {heads} | Meaning |\n|---|---|---|\n{}", String::from_iter(rows))
    };
    let rules = group.map(|group| unlinked(group.module_doc)).unwrap_or_default();
    let (title, text) = match (group.map(|group| group.name), port) {
        (Some("Responder"), _) => {
            let map = format!(
                "`troop regs` lists the registers, whose map has the hash {:#010x}.",
                map::hash()
            );
            ("The bus", format!("{rules}\n\n{map}\n"))
        }
        (Some("LinkStart" | "LinkEnd"), _) => {
            let marks = Mark::ALL.iter().map(|it| (it.code(), it.name(), it.doc()));
            ("Links", format!("{rules}\n\n{}", table("Symbol | Mark", marks.collect())))
        }
        (Some("Request"), _) => ("Requests", rules + "\n"),
        (Some("Pins"), _) => {
            let commands = Command::ALL.iter().map(|it| (it.code(), it.name(), it.doc()));
            ("Commands", table("Code | Command", commands.collect()))
        }
        (_, "flags") => {
            let flags = raised::ALL.iter().map(|it| (it.mask().ilog2(), it.name, it.doc));
            ("Flags", table("Bit | Flag", flags.collect()))
        }
        _ => return None,
    };
    Some(format!("\n## {title}\n\n{text}"))
}

fn sizes(top: Top, config: &ClusterConfig) -> String {
    let (station, mut rows) = (config.station, String::new());
    let mut row = |what: &str, option: &str, value: &dyn std::fmt::Display| {
        rows += &format!("| {what} | {value} | `--{option}` |\n");
    };
    let is_whole = ["station", Top::CLUSTER].contains(&top.name);
    if is_whole {
        let devices = [
            ("ape", station.ape.is_some()),
            ("net", station.net.is_some()),
            ("wapers", station.wapers),
        ];
        let devices = Vec::from_iter(devices.iter().filter(|it| it.1).map(|it| it.0));
        row("Devices of a station", "devices", &devices.join(","));
        row("Words of station memory", "station-words", &station.memory_words);
        if let Some(topology) = station.net {
            row("Stations of the network", "stations", &topology.stations());
        }
    }
    if let Some(ape) = station.ape.filter(|_| is_whole || top.name == "zcpu") {
        if is_whole {
            row("Nodes", "mesh", &ape.mesh);
            row("Words on each node", "node-words", &ape.node_words);
        }
        row("Words of program memory", "program-words", &ape.program_words);
        row("Words of data memory", "data-words", &ape.data_words);
    }
    if rows.is_empty() {
        return "It comes in one size, and has no parameters.\n".into();
    }
    format!(
        "The Verilog has no parameters: emit it again for other sizes.\n\n\
         | Size | Here | Option of `troop emit` |\n|---|---|---|\n{rows}"
    )
}
