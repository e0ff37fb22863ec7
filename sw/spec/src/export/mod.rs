//! The one description in the formats of other tools, and as reference pages.

mod c;
mod csv;
mod markdown;
mod svd;

use crate::map::{Register, ape::NODE_STATUS, net::net_out::NO_DATA};

pub use c::c_header;
pub use csv::litex_csv;
pub use markdown::{instructions_page, registers_page};
pub use svd::svd;

/// The registers that a tool must not read unasked. The first gives a word away, or raises an error for
/// want of one; the second sets `status.refused` while the core runs.
const CHANGED_BY_READS: [Register; 2] = [NO_DATA, NODE_STATUS];

/// The text of `lines`, each ended by a newline.
fn text(lines: Vec<String>) -> String {
    lines.join("\n") + "\n"
}
