//! What the core has counted and noticed.

use troop_bus::{Burst, Bus, Step};
use troop_spec::{
    isa::Flags,
    map::{Register, ape::*},
};

/// The work done since the program was loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// The MAD clocks for which it has run.
    pub cycles: u64,
    /// The floating-point operations of all nodes.
    pub flops: u64,
    /// The further clocks for which it has waited for SDRAM.
    pub stall_cycles: u64,
}

impl Counters {
    /// The share of its peak that a mesh of `nodes` has reached: two operations a node and a clock.
    pub fn efficiency(self, nodes: u32) -> f64 {
        self.flops as f64 / (2.0 * f64::from(nodes) * self.cycles.max(1) as f64)
    }
}

/// What one node has met with since the program was loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeReport {
    /// Its sticky exception flags.
    pub flags: Flags,
    /// The words that reached it with one wrong bit; the count stops at 255.
    pub corrected: u32,
}

impl NodeReport {
    pub(crate) fn new(status: u32) -> Self {
        let flags = Flags(node_status::FLAGS.get(status) as u8);
        Self { flags, corrected: node_status::CORRECTED.get(status) }
    }
}

/// The exceptions by name; a run warns of the first three.
pub(crate) const EXCEPTIONS: [(Flags, &str); 5] = [
    (Flags::INVALID, "invalid operation"),
    (Flags::DIVIDE_BY_ZERO, "division by zero"),
    (Flags::OVERFLOW, "overflow"),
    (Flags::UNDERFLOW, "underflow"),
    (Flags::INEXACT, "inexact result"),
];

/// A line for each thing in `nodes` that the user should hear of.
pub fn warnings(nodes: &[NodeReport]) -> Vec<String> {
    let among = |met: &dyn Fn(&NodeReport) -> bool| {
        let first = nodes.iter().position(met)?;
        Some(match nodes.iter().filter(|node| met(node)).count() {
            1 => format!("on node {first}"),
            count => format!("on {count} nodes, of which the first is node {first}"),
        })
    };
    let exceptions = EXCEPTIONS[..3].iter().filter_map(|&(flag, name)| {
        Some(format!("{name} {}", among(&|node| node.flags.intersects(flag))?))
    });
    let corrections = among(&|node| node.corrected > 0).map(|place| {
        let total: u32 = nodes.iter().map(|node| node.corrected).sum();
        let full = node_status::CORRECTED.get(u32::MAX);
        let bound = if nodes.iter().any(|node| node.corrected == full) { "at least " } else { "" };
        let plural = if total == 1 { "" } else { "s" };
        format!("{bound}{total} single-bit memory error{plural} corrected {place}")
    });
    exceptions.chain(corrections).collect()
}

/// The registers from `status` to `trap_flags`, read in one burst, and the count of stalls.
pub(crate) struct Snapshot {
    pub registers: [u32; Snapshot::WORDS],
    pub stalls: [u32; 2],
}

impl Snapshot {
    pub const WORDS: usize = (TRAP_FLAGS.address - STATUS.address) as usize / 4 + 1;

    pub fn take(bus: &mut impl Bus) -> troop_bus::Result<Self> {
        let (mut registers, mut stalls) = ([0; Self::WORDS], [0; 2]);
        bus.transfer(&mut [
            Burst::Read(STATUS.address, Step::Next, &mut registers),
            Burst::Read(STALL_LOW.address, Step::Next, &mut stalls),
        ])?;
        Ok(Self { registers, stalls })
    }

    pub fn get(&self, register: Register) -> u32 {
        self.registers[(register.address - STATUS.address) as usize / 4]
    }

    pub fn counters(&self, nodes: u32) -> Counters {
        let wide = |[low, high]: [u32; 2]| u64::from(high) << 32 | u64::from(low);
        let [cycles, flops] = [[CYCLES_LOW, CYCLES_HIGH], [FLOPS_LOW, FLOPS_HIGH]]
            .map(|halves| wide(halves.map(|it| self.get(it))));
        Counters {
            cycles,
            flops: flops.saturating_mul(nodes.into()),
            stall_cycles: wide(self.stalls),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warnings_name_the_nodes_and_pass_over_rounding() {
        let node = |flags, corrected| NodeReport { flags, corrected };
        let nodes = [
            node(Flags::INEXACT | Flags::UNDERFLOW, 0),
            node(Flags::OVERFLOW, 255),
            node(Flags::OVERFLOW | Flags::INVALID, 0),
        ];
        assert_eq!(
            warnings(&nodes),
            [
                "invalid operation on node 2",
                "overflow on 2 nodes, of which the first is node 1",
                "at least 255 single-bit memory errors corrected on node 1",
            ]
        );
    }
}
