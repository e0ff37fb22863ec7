//! The example programs, built in so that an installed `troop` has them.

use std::path::Path;

/// Each example's name and source.
pub const EXAMPLES: &[(&str, &str)] = &[
    ("heat", include_str!("../../../../examples/heat.tao")),
    ("plaquette", include_str!("../../../../examples/plaquette.tao")),
    ("montecarlo", include_str!("../../../../examples/montecarlo.tao")),
    ("dirac", include_str!("../../../../examples/dirac.tao")),
    ("pion", include_str!("../../../../examples/pion.tao")),
    ("ising", include_str!("../../../../examples/ising.tao")),
    ("flow", include_str!("../../../../examples/flow.tao")),
];

/// The source of the example that `path` names, as in `heat`, `heat.tao` or `examples/heat.tao`.
pub fn example(path: &Path) -> Option<&'static str> {
    let file = path.strip_prefix(".").unwrap_or(path);
    let file = file.strip_prefix("examples").unwrap_or(file).to_str()?;
    let name = file.strip_suffix(".tao").unwrap_or(file);
    EXAMPLES.iter().find(|(known, _)| *known == name).map(|(_, source)| *source)
}
