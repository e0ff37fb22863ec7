//! LiteX's `csr.csv`.

use crate::map::{self, Access, BLOCKS, identity};

/// The register map as LiteX's `csr.csv`, for `litex_cli` and `RemoteClient`.
pub fn litex_csv() -> String {
    let windows = BLOCKS.iter().flat_map(|block| block.windows);
    let blocks = BLOCKS.iter().filter(|block| !block.registers.is_empty());

    // LiteX looks for the identifier among the bases.
    let bases = blocks.map(|block| (block.name, block.base));
    let bases = bases.chain([(identity::IDENTIFIER.name, identity::IDENTIFIER.base)]);
    let mut rows: Vec<_> =
        bases.map(|(name, at)| format!("csr_base,{name},{at:#010x},,")).collect();
    for block in BLOCKS {
        rows.extend(block.registers.iter().map(|it| {
            let (name, address) = (format!("{}_{}", block.name, it.name), it.address);
            let mode = if it.access == Access::ReadOnly { "ro" } else { "rw" };
            // `litex_cli --regs` reads every register, and no region.
            if crate::export::CHANGED_BY_READS.contains(it) {
                format!("memory_region,{name},{address:#010x},4,io")
            } else {
                format!("csr_register,{name},{address:#010x},1,{mode}")
            }
        }));
    }
    let constants = [
        ("config_csr_data_width", 32),
        ("config_bus_address_width", 32),
        ("troop_version", identity::VERSION_VALUE),
        ("troop_map_hash", map::hash()),
    ];
    rows.extend(constants.map(|(name, value)| format!("constant,{name},{value},,")));
    rows.extend(
        windows
            .map(|it| format!("memory_region,{},{:#010x},{},io", it.name, it.base, 4 * it.words)),
    );
    crate::export::text(rows)
}
