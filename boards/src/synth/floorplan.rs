//! Gives each node a patch of an ECP5, by fixing where its block RAMs and multipliers go.
//!
//! A full mesh takes nearly every block RAM. Left alone, nextpnr then scatters a node's twelve over
//! the chip, which doubles the length of the wiring. Once they are fixed the rest follows them.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::{Chip, Family};

/// What the names of their instances begin with.
const NODE: &str = "mesh.nodes_";
const CACHE: &str = ".cache_";
const STATION: &str = "cluster.stations_";

/// The column and row of a *group*: four block RAMs, or four multipliers, side by side.
type Group = (u32, u32);

/// Room for one node.
struct Patch {
    rams: [Group; 3],
    multipliers: Group,
}

struct Floorplan {
    /// In the order of the nodes' numbers, so that neighbours in the mesh are near on the chip.
    patches: Vec<Patch>,
    /// The block RAMs in the middle, for the Z-CPU and the station.
    rest: [Group; 3],
}

impl Floorplan {
    fn of(chip: &Chip) -> Option<Self> {
        // A row of block RAMs, the row of multipliers that serves it, and which of three groups there.
        let patch = |columns: [u32; 3], (row, multipliers, third): (u32, u32, usize)| Patch {
            rams: columns.map(|column| (column, row)),
            multipliers: (columns[third], multipliers),
        };
        if (chip.family, chip.capacity.bram) == (Family::Ecp5, 208) {
            // A ring of four is folded, so that no link spans more than two patches.
            let columns = [[4, 13, 22], [31, 40, 49], [96, 105, 114], [69, 78, 87]];
            let rows = [(22, 10, 1), (46, 34, 1), (70, 58, 0), (82, 58, 2)];
            let patches = rows.iter().flat_map(|&row| columns.map(|columns| patch(columns, row)));
            Some(Self { patches: patches.collect(), rest: [(58, 46), (58, 22), (58, 70)] })
        } else if (chip.family, chip.capacity.bram) == (Family::Ecp5, 108) {
            // The corners of a cube, in a ring round the middle.
            let columns = [[4, 13, 22], [31, 42, 51], [60, 69, 78]];
            let rows = [(10, 22, 0), (34, 22, 2), (58, 46, 1)];
            let places = [(0, 0), (1, 0), (2, 1), (2, 0), (0, 1), (0, 2), (2, 2), (1, 2)];
            let patches = places.map(|(x, y)| patch(columns[x], rows[y]));
            Some(Self { patches: patches.into(), rest: [(31, 34), (42, 34), (51, 34)] })
        } else {
            None
        }
    }
}

fn rams((x, y): Group) -> [String; 4] {
    [0, 1, 2, 3].map(|at| format!("X{}/Y{y}/EBR{at}", x + 2 * at))
}

fn multipliers((x, y): Group) -> [String; 4] {
    [0, 1, 4, 5].map(|at| format!("X{}/Y{y}/MULT18_{at}", x + at))
}

/// The number of the instance called `PREFIXn` that a cell of the flattened netlist lies in.
fn number_of(prefix: &str, cell: &str) -> Option<usize> {
    cell.split_once(prefix)?.1.split('.').next()?.parse().ok()
}

/// Fixes the places of those of `cells` that the chip's floorplan has room for. Fewer nodes get
/// several patches each. Several stations get a quarter of the chip each.
pub(super) fn apply(chip: &Chip, cells: &mut serde_json::Map<String, Value>) {
    let count = |prefix| {
        cells.keys().filter_map(|name| number_of(prefix, name)).max().map_or(0, |last| last + 1)
    };
    let (nodes, stations) = (count(NODE), count(STATION));
    let Some(mut plan) =
        Floorplan::of(chip).filter(|plan| (1..=plan.patches.len()).contains(&nodes))
    else {
        return;
    };
    let (owner, owners) = if stations > 1 { (STATION, stations) } else { (NODE, nodes) };
    if stations > 1 {
        plan.patches.sort_by_key(|it| (it.rams[0].0 > plan.rest[0].0, it.rams[0].1));
    }
    let mut free = BTreeMap::from([((None, "DP16KD"), plan.rest.map(rams).concat())]);
    for (number, own) in
        plan.patches.chunks(plan.patches.len() / owners.next_power_of_two()).enumerate()
    {
        let sites = own.iter().flat_map(|patch| patch.rams).flat_map(rams);
        free.insert((Some(number), "DP16KD"), sites.collect());
        let sites = own.iter().flat_map(|patch| multipliers(patch.multipliers));
        free.insert((Some(number), "MULT18X18D"), sites.collect());
    }

    // By name, a node's register file comes before its memory. The caches' block goes last, lest it push the
    // Z-CPU's away from the middle.
    let mut cells: Vec<_> = cells.iter_mut().collect();
    cells.sort_by_key(|(name, _)| (name.contains(CACHE), *name));
    for (name, cell) in cells {
        let wanted = (number_of(owner, name), cell["type"].as_str().unwrap_or_default());
        let sites = free.iter_mut().find(|(key, sites)| **key == wanted && !sites.is_empty());
        if let Some((_, sites)) = sites {
            cell["attributes"]["BEL"] = sites.remove(0).into();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use serde_json::json;

    use super::*;

    /// The sites that a mesh's cells are given, with `rams` block RAMs a node.
    fn sites(chip: &str, nodes: usize, rams: usize) -> Vec<String> {
        let mut cells = serde_json::Map::new();
        let owners = (0..nodes).map(|node| (format!("ape.mesh.nodes_{node}."), rams));
        for (owner, rams) in owners.chain([("zcpu.".into(), 11)]) {
            let kinds = [vec!["DP16KD"; rams], vec!["MULT18X18D"; 4], vec!["LUT4"]].concat();
            for (at, kind) in kinds.into_iter().enumerate() {
                cells.insert(format!("{owner}{at}"), json!({"type": kind, "attributes": {}}));
            }
        }
        apply(&chip.parse().unwrap(), &mut cells);
        cells
            .values()
            .filter_map(|cell| cell["attributes"]["BEL"].as_str().map(String::from))
            .collect()
    }

    #[test]
    fn no_site_is_given_twice_and_what_has_no_room_is_left_to_nextpnr() {
        for (chip, nodes, rams, fixed) in [
            ("LFE5U-85F-6BG381", 16, 12, 16 * 16 + 11),
            ("LFE5U-85F-6BG381", 6, 30, 6 * 28 + 11),
            ("LFE5U-45F-6BG381", 8, 11, 8 * 15 + 11),
            ("LFE5U-45F-6BG381", 9, 9, 0),
            ("LFE5U-85F-6BG381", 0, 0, 0),
            ("iCE40UP5K-SG48", 1, 12, 0),
        ] {
            let sites = sites(chip, nodes, rams);
            assert_eq!([sites.len(), HashSet::<_>::from_iter(&sites).len()], [fixed; 2]);
        }
    }
}
