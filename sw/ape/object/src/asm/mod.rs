//! The assembler and the disassembler. `docs/reference/assembly.md` describes the language.
//!
//! A source is read by Zz, whose rules and loops are its macros. Every line that is no statement of Zz's
//! comes to the assembler as a list of tokens.

mod assembler;
mod directives;
mod disassemble;
mod instructions;
mod line;
mod services;

use std::path::Path;

use crate::Module;
pub use disassemble::disassemble;
use troop_spec::Mesh;
use troop_zz::{Diagnostic, Engine};

use assembler::Assembler;

const RULES: &str = "
/stat -> asm_tokens^l : line(l)
/asm_tokens -> any^t : list(t)
/asm_tokens -> asm_tokens^l any^t : append(l, t)
";

/// Assembles a source for `mesh`, unless it names one of its own. Gives what Zz has printed too.
pub fn assemble(source: &str, path: &Path, mesh: Mesh) -> (String, Result<Module, Diagnostic>) {
    troop_zz::with_deep_stack(|| {
        let mut assembler = Assembler::new(mesh);
        let mut engine = Engine::new(&mut assembler);
        engine.read_library(RULES, "asm").expect("the assembler's rules are sound");
        let outcome = engine.read(source, path);
        let (sources, printed) = engine.finish();
        let outcome = outcome.map_err(|error| sources.explain(error));
        (printed, outcome.and_then(|()| assembler.finish(&sources)))
    })
}
