//! Whether a mesh fits the host.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};
use troop_spec::Mesh;

use crate::Error;

/// Any host has room for this much.
const LITTLE: u64 = 128 << 20;

pub fn check(mesh: Mesh, needed: u64) -> Result<(), Error> {
    if needed <= LITTLE {
        return Ok(());
    }
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    let allowed = system
        .cgroup_limits()
        .map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss));
    let available = system.available_memory().min(allowed);
    if needed > available { Err(Error::TooBig { mesh, needed, available }) } else { Ok(()) }
}
