//! The one description in the formats of other tools, and as reference pages.

mod c;
mod csv;
mod markdown;
mod svd;

pub use c::c_header;
pub use csv::litex_csv;
pub use markdown::{instructions_page, registers_page};
pub use svd::svd;

/// The text of `lines`, each ended by a newline.
fn text(lines: Vec<String>) -> String {
    lines.join("\n") + "\n"
}
