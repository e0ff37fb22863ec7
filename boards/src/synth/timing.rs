//! Reads nextpnr's report, and tells its paths in the design's own names.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

/// How many of the slowest registers are listed.
const LISTED: usize = 12;

/// What nextpnr's `--report` writes.
#[derive(Deserialize)]
pub(super) struct Routed {
    fmax: BTreeMap<String, Clock>,
    utilization: BTreeMap<String, Sites>,
    critical_paths: Vec<Path>,
    #[serde(default)]
    detailed_net_timings: Vec<Net>,
}

#[derive(Deserialize)]
struct Clock {
    achieved: f64,
    constraint: f64,
}

#[derive(Deserialize)]
struct Sites {
    used: u64,
}

#[derive(Deserialize)]
struct Path {
    from: String,
    to: String,
    path: Vec<Segment>,
}

#[derive(Deserialize)]
struct Segment {
    #[serde(rename = "type")]
    kind: String,
    delay: f64,
    net: Option<String>,
    to: Pin,
}

#[derive(Deserialize)]
struct Pin {
    cell: String,
    port: String,
    loc: [i32; 2],
}

#[derive(Deserialize)]
struct Net {
    endpoints: Vec<Endpoint>,
}

#[derive(Deserialize)]
struct Endpoint {
    cell: String,
    delay: [f64; 2],
}

/// One cell of the critical path, or a whole carry chain, with the wire that leads to it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    /// The register, memory or signal; or the kind of logic, where synthesis left it no name.
    pub name: String,
    /// Its column and row on the chip.
    pub place: [i32; 2],
    /// The delay of the wire, in nanoseconds.
    pub wire_ns: f64,
    /// The delay of the cell.
    pub logic_ns: f64,
}

/// When the last bit reaches a register or a memory, in whichever node that is latest.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Arrival {
    /// Its name, with `*` for the numbers of like instances.
    pub name: String,
    /// Nanoseconds after the clock, without its own set-up time.
    pub ns: f64,
}

impl Routed {
    /// The highest frequency at which every clock's logic works.
    pub fn fmax_mhz(&self) -> Option<f64> {
        self.fmax.values().map(|clock| clock.achieved).min_by(f64::total_cmp)
    }

    /// Whether each clock reaches what nextpnr derived for it from the oscillator and the PLL.
    pub fn meets_constraints(&self) -> bool {
        self.fmax.values().all(|clock| clock.achieved >= clock.constraint)
    }

    pub fn used(&self, site: &str) -> u64 {
        self.utilization.get(site).map_or(0, |sites| sites.used)
    }

    /// The longest path between clocked cells.
    pub fn critical_path(&self) -> Vec<Step> {
        let length = |path: &Path| path.path.iter().map(|segment| segment.delay).sum::<f64>();
        let clocked =
            self.critical_paths.iter().filter(|it| it.from != "<async>" && it.to != "<async>");
        let longest = clocked.max_by(|a, b| length(a).total_cmp(&length(b)));

        let mut steps: Vec<Step> = Vec::new();
        for segment in longest.iter().flat_map(|path| &path.path) {
            let Pin { cell, port, loc } = &segment.to;
            let start = |wire_ns, logic_ns| {
                let name = own_name(cell).unwrap_or_else(|| format!("({})", kind_of(cell)));
                Step { name, place: *loc, wire_ns, logic_ns }
            };
            match (segment.kind.as_str(), steps.last_mut()) {
                ("clk-to-q", _) => steps.push(start(0.0, segment.delay)),
                ("routing", Some(chain)) if matches!(port.as_str(), "FCI" | "CIN") => {
                    chain.logic_ns += segment.delay;
                }
                ("routing", Some(driver)) => {
                    let signal = segment.net.as_deref().and_then(own_name);
                    if let Some(signal) = signal.filter(|_| driver.name.starts_with('(')) {
                        driver.name = format!("{signal} {}", driver.name);
                    }
                    steps.push(start(segment.delay, 0.0));
                }
                (_, Some(step)) => step.logic_ns += segment.delay,
                (_, None) => {}
            }
        }
        steps
    }

    /// The registers that would limit the clock next, slowest first.
    pub fn slowest(&self) -> Vec<Arrival> {
        let mut latest = HashMap::<String, f64>::new();
        for endpoint in self.detailed_net_timings.iter().flat_map(|net| &net.endpoints) {
            if let Some(name) = own_name(&endpoint.cell) {
                let ns = latest.entry(without_numbers(&name)).or_default();
                *ns = ns.max(endpoint.delay[1]);
            }
        }
        let mut all: Vec<_> = latest.into_iter().map(|(name, ns)| Arrival { name, ns }).collect();
        all.sort_by(|a, b| b.ns.total_cmp(&a.ns).then_with(|| a.name.cmp(&b.name)));
        all.truncate(LISTED);
        all
    }
}

/// The name in the source of a cell or net, unless the tools made it up.
fn own_name(name: &str) -> Option<String> {
    let name = name.split('\\').next()?;
    let name = name.split("SB_DFF").next()?;
    if name.starts_with('$') || name.contains(".$") {
        return None;
    }
    let name = name.replace('$', ".").replace(".q[", "[");
    Some(name.strip_suffix(".q").unwrap_or(&name).into())
}

fn kind_of(cell: &str) -> &'static str {
    [
        ("alumacc", "carry chain"),
        ("$mul", "multiplier"),
        ("CCU2", "carry chain"),
        ("ff.cc", "register"),
    ]
    .into_iter()
    .find_map(|(mark, kind)| cell.contains(mark).then_some(kind))
    .unwrap_or("table")
}

/// `nodes.3.sum[12]` as `nodes.*.sum`.
fn without_numbers(name: &str) -> String {
    let name = name.split('[').next().unwrap_or(name);
    let parts = name.split('.').map(|part| {
        let stem = part.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let numbered = stem.len() < part.len() && (stem.is_empty() || stem.ends_with('_'));
        if numbered { format!("{stem}*") } else { part.into() }
    });
    parts.collect::<Vec<_>>().join(".")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_path_is_told_by_its_registers_and_signals() {
        let segment = |kind, delay, net, cell, port| {
            let to = json!({"cell": cell, "port": port, "loc": [3, 4]});
            json!({"type": kind, "delay": delay, "net": net, "to": to})
        };
        let (from, to) = ("add.left.q[0]\\TRELLIS_FF", "add.nodes$2.sum.q[9]\\TRELLIS_FF");
        let carry = "add.$auto$alumacc.cc:548:replace_alu$262.slice[0]";
        let path = [
            segment("clk-to-q", 0.5, None, from, "Q"),
            segment("routing", 1.0, Some("add.left.q[0]"), carry, "A"),
            segment("logic", 0.5, None, carry, "FCO"),
            segment("routing", 0.0, Some("add.$techmap1.COUT"), carry, "FCI"),
            segment("logic", 0.25, None, carry, "F"),
            segment("routing", 2.0, Some("add.total[9]"), to, "DI"),
            segment("setup", 0.125, None, to, "DI"),
        ];
        let routed: Routed = serde_json::from_value(json!({
            "fmax": {"clock": {"achieved": 228.5, "constraint": 230}},
            "utilization": {},
            "critical_paths": [{"from": "posedge clock", "to": "posedge clock", "path": path}],
            "detailed_net_timings": [{"endpoints": [{"cell": to, "delay": [1, 4.25]}]}],
        }))
        .unwrap();
        let steps = routed.critical_path();
        let told: Vec<_> = steps.iter().map(|it| (&*it.name, it.wire_ns, it.logic_ns)).collect();
        let expected = [
            ("add.left[0]", 0.0, 0.5),
            ("add.total[9] (carry chain)", 1.0, 0.75),
            ("add.nodes.2.sum[9]", 2.0, 0.125),
        ];
        assert_eq!(told, expected);
        assert_eq!(routed.slowest(), [Arrival { name: "add.nodes.*.sum".into(), ns: 4.25 }]);
        assert!(!routed.meets_constraints());
    }
}
