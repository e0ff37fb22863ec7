//! Tells Verilator to compile a large block once, however many copies of it there are.
//!
//! Left alone it writes out each copy, with that copy's neighbours folded into its code. Kept as a
//! module, with the ports that differ between copies kept as variables, every copy runs the same code.

use std::collections::BTreeSet;

use super::scope::Child;

/// A block whose Verilog, with its children written out, is shorter than this is faster inlined.
const LARGE_BYTES: usize = 20_000;

/// The lines of a Verilator control file.
#[derive(Default)]
pub struct Repeats(BTreeSet<String>);

impl Repeats {
    /// Takes note of the children of one module, and of what each has on its pins.
    pub fn note(&mut self, children: &[Child], wiring: &[Vec<String>]) {
        let large = || children.iter().zip(wiring).filter(|(child, _)| child.bytes >= LARGE_BYTES);
        for (child, wires) in large() {
            let module = &child.module;
            let Some((_, first)) = large().find(|(twin, _)| twin.module == *module) else {
                continue;
            };
            for (((pin, _), wire), other) in child.connections.iter().zip(wires).zip(first) {
                if wire != other {
                    self.0.insert(format!("no_inline -module \"{module}\"\n"));
                    self.0.insert(format!("public_flat_rd -module \"{module}\" -var \"{pin}\"\n"));
                }
            }
        }
    }

    /// What to add to the Verilog file; other tools skip it.
    pub fn text(self) -> String {
        if self.0.is_empty() {
            return String::new();
        }
        let lines: String = self.0.into_iter().collect();
        format!(
            "\n// One copy of the C++ serves every instance of these modules.\n\
             `ifdef VERILATOR\n`verilator_config\n{lines}`verilog\n`endif\n"
        )
    }
}
