//! Counts what a netlist takes of a chip.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Area;

/// What Yosys's `stat -json` writes.
#[derive(Deserialize)]
pub(super) struct Statistics {
    modules: BTreeMap<String, Module>,
}

#[derive(Deserialize)]
struct Module {
    num_cells_by_type: BTreeMap<String, u64>,
}

impl Statistics {
    /// The primitives in `module`, by type.
    pub fn cells(&self, module: &str) -> BTreeMap<String, u64> {
        let cells = self.modules.get(&format!("\\{module}")).map(|it| &it.num_cells_by_type);
        let primitives = cells.into_iter().flatten().filter(|(kind, _)| !kind.starts_with('$'));
        primitives.map(|(kind, &count)| (kind.clone(), count)).collect()
    }
}

/// The least that these cells take once placed.
pub(super) fn of(cells: &BTreeMap<String, u64>) -> Area {
    let mut area = Area::default();
    for (kind, count) in cells {
        match kind.as_str() {
            "LUT1" | "LUT2" | "LUT3" | "LUT4" | "ALU" | "SB_LUT4" => area.lut4 += count,
            "CCU2C" => area.lut4 += 2 * count,
            // Four tables hold the bits, and the write port takes the place of two more.
            "TRELLIS_DPR16X4" | "RAM16SDP1" | "RAM16SDP2" | "RAM16SDP4" => area.lut4 += 6 * count,
            "MULT18X18D" | "SB_MAC16" | "MULT9X9" | "MULT18X18" => area.dsp += count,
            "MULT36X36" => area.dsp += 4 * count,
            "DP16KD" | "PDPW16KD" | "SP" | "SPX9" | "DPB" | "DPX9B" | "SDPB" | "SDPX9B" => {
                area.bram += count
            }
            _ if kind.starts_with("SB_RAM40_4K") => area.bram += count,
            _ if kind == "TRELLIS_FF" || kind.trim_start_matches("SB_").starts_with("DFF") => {
                area.ff += count
            }
            _ => {}
        }
    }
    area
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn carry_cells_and_distributed_ram_count_as_tables() {
        // nextpnr gives these cells as 44 logic, 16 carry, 16 RAM and 8 write-port LUT4s.
        let cells = [("LUT4", 44), ("CCU2C", 8), ("TRELLIS_DPR16X4", 4), ("TRELLIS_FF", 91)];
        let area = of(&cells.map(|(kind, count)| (kind.into(), count)).into());
        assert_eq!(area, Area { lut4: 84, ff: 91, dsp: 0, bram: 0 });
    }
}
