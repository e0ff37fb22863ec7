//! The TAO compiler.
//!
//! The front end reads a source into a [`tree::Tree`], and the back end turns that into a
//! [`Program`] for one mesh.

mod back;
mod examples;
mod front;
pub mod math;
mod operands;
pub mod tree;

use std::path::Path;

pub use examples::{EXAMPLES, example};
use troop_object::Program;
use troop_spec::Mesh;
pub use troop_zz::{Diagnostic, read_source};

/// What a program is compiled for, and how.
#[derive(Clone, Debug)]
pub struct Options {
    /// The mesh.
    pub mesh: Mesh,
    /// Names of constants, each with the text of the number that overrides it.
    pub constants: Vec<(String, String)>,
    /// Whether each operation on reals rounds once, in source order.
    pub strict: bool,
    /// Whether to leave out the run-time checks of indices.
    pub unchecked: bool,
}

impl Options {
    /// The defaults, for this mesh.
    pub fn new(mesh: Mesh) -> Self {
        Self { mesh, constants: Vec::new(), strict: false, unchecked: false }
    }
}

/// A program that has been read and checked.
#[derive(Debug)]
pub struct Analysis {
    /// What it does.
    pub tree: tree::Tree,
    /// What may be wrong with it.
    pub warnings: Vec<Diagnostic>,
    /// What Zz printed while reading it.
    pub printed: String,
}

/// A compiled program.
#[derive(Debug)]
pub struct Compiled {
    /// What to load and run.
    pub program: Program,
    /// What may be wrong with it.
    pub warnings: Vec<Diagnostic>,
    /// What Zz printed while reading it.
    pub printed: String,
    sources: Vec<tree::Source>,
}

impl Compiled {
    /// Its instructions, beside the lines that they come from.
    pub fn listing(&self) -> String {
        back::listing(&self.program, &self.sources)
    }
}

/// Why a source makes no program. It displays as the whole message, from `error:` on.
#[derive(Debug, thiserror::Error)]
#[error("{diagnostic}")]
pub struct Failure {
    /// The first error.
    pub diagnostic: Diagnostic,
    /// What Zz had printed by then.
    pub printed: String,
}

/// Runs the front end alone. Messages name `path`, and included files are found beside it.
pub fn analyse(source: &str, path: &Path, options: &Options) -> Result<Analysis, Failure> {
    troop_zz::with_deep_stack(|| front::read(source, path, options).map(|(analysis, _)| analysis))
}

/// Compiles a source. Messages name `path`, and included files are found beside it.
pub fn compile(source: &str, path: &Path, options: &Options) -> Result<Compiled, Failure> {
    troop_zz::with_deep_stack(|| {
        let (Analysis { tree, warnings, printed }, places) = front::read(source, path, options)?;
        let settings = back::Settings { strict: options.strict, unchecked: options.unchecked };
        match back::generate(&tree, settings) {
            Ok(program) => Ok(Compiled { program, warnings, printed, sources: tree.sources }),
            Err(back::Error { at, message, hint }) => {
                Err(Failure { diagnostic: places.explain(at, message, hint), printed })
            }
        }
    })
}
