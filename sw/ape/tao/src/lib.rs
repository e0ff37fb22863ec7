//! The TAO compiler.
//!
//! The front end reads a source into a tree, and the back end turns that into a [`Program`] for one
//! mesh.

mod back;
mod examples;
mod extension;
mod front;
mod live;
mod math;
mod tree;
mod walk;

use std::path::Path;

pub use back::{Bound, Level, LoopReport, Report};
pub use examples::{EXAMPLES, example};
pub use extension::{Earlier, Handover, Start, extend};
pub use live::{Breach, Call, Caller, Parts, Passed, Shares};
use troop_object::{Module, Program};
use troop_spec::Mesh;
pub use troop_zz::{Diagnostic, read_source};

/// What a program is compiled for, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The mesh.
    pub mesh: Mesh,
    /// Names of constants, each with the text of the number that overrides it.
    pub constants: Vec<(String, String)>,
    /// Whether each operation on reals rounds once, in source order.
    pub strict: bool,
    /// Whether to leave out the run-time checks of indices.
    pub unchecked: bool,
    /// How hard to optimise. By default, as hard as makes the program fastest on a board.
    pub level: Option<Level>,
    /// A program memory to fit as a whole, if that can be done, in the place of a board's SDRAM and cache.
    pub program_words: Option<u32>,
    /// A large lattice may take a larger mesh, if that changes neither what the program means nor the shape of
    /// these variables, which are all that the host will read or write.
    pub spreads: Option<Vec<String>>,
    /// Whether the host may call its subroutines, which a [`Caller`] then compiles.
    pub live: bool,
}

impl Options {
    /// These, with another [`level`](Self::level).
    pub fn at(&self, level: impl Into<Option<Level>>) -> Self {
        Self { level: level.into(), ..self.clone() }
    }

    /// The defaults, for this mesh.
    pub fn new(mesh: Mesh) -> Self {
        Self {
            mesh,
            constants: Vec::new(),
            strict: false,
            unchecked: false,
            level: None,
            program_words: None,
            spreads: None,
            live: false,
        }
    }
}

/// What the front end has to say of a program that it accepts.
#[derive(Debug)]
pub struct Analysis {
    /// What may be wrong with it.
    pub warnings: Vec<Diagnostic>,
    /// What Zz printed while reading it.
    pub printed: String,
    /// The mesh that it [spreads](Options::spreads) over, if not the given one.
    pub spread_mesh: Option<Mesh>,
}

/// A compiled [`Program`] or [`Module`].
#[derive(Debug)]
pub struct Compiled<P = Program> {
    /// What to load and run, or to link.
    pub program: P,
    /// How fast it will be.
    pub report: Report,
    /// What may be wrong with it.
    pub warnings: Vec<Diagnostic>,
    /// What Zz printed while reading it.
    pub printed: String,
    /// For a [live](Options::live) program.
    pub caller: Option<Caller>,
    sources: Vec<tree::Source>,
}

impl<P: AsRef<Program>> Compiled<P> {
    /// Its source beside the report, and then its instructions.
    pub fn listing(&self) -> String {
        back::listing(self.program.as_ref(), &self.report, &self.sources)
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
    /// If the mesh does not divide the program's lattice, the largest part of it that does.
    pub fitting_mesh: Option<Box<Mesh>>,
}

/// Runs the front end alone. Messages name `path`, and included files are found beside it.
pub fn analyse(source: &str, path: &Path, options: &Options) -> Result<Analysis, Failure> {
    troop_zz::with_deep_stack(|| {
        front::read(source, path, options, false, None).map(|it| it.analysis)
    })
}

/// Compiles a source. Messages name `path`, and included files are found beside it.
pub fn compile(source: &str, path: &Path, options: &Options) -> Result<Compiled, Failure> {
    let Compiled { program: module, report, warnings, printed, caller, sources } =
        build(source, path, options, false)?;
    Ok(Compiled { program: module.program, report, warnings, printed, caller, sources })
}

/// Compiles a source to be linked with others, whose names it may declare `external`.
pub fn compile_module(
    source: &str,
    path: &Path,
    options: &Options,
) -> Result<Compiled<Module>, Failure> {
    build(source, path, options, true)
}

fn build(
    source: &str,
    path: &Path,
    options: &Options,
    module: bool,
) -> Result<Compiled<Module>, Failure> {
    troop_zz::with_deep_stack(|| {
        let given = front::read(source, path, options, module, None)?;
        let read_for = |mesh| {
            front::read(source, path, &Options { mesh, ..options.clone() }, module, None).ok()
        };
        let front::Read { tree, analysis: Analysis { warnings, printed, .. }, places, entries } =
            given.analysis.spread_mesh.and_then(read_for).unwrap_or(given);
        let residence = back::Residence::new(entries.shared.clone(), entries.declared);
        let place = if options.live { back::Place::Main(&residence) } else { back::Place::Alone };
        match back::generate(&tree, place) {
            Ok((program, report, residence)) => {
                let caller =
                    options.live.then(|| Caller::new(path.into(), &tree, entries, residence));
                Ok(Compiled { program, report, warnings, printed, caller, sources: tree.sources })
            }
            Err(back::Error { at, message, hint }) => {
                let diagnostic = places.explain(at, message, hint);
                Err(Failure { diagnostic, printed, fitting_mesh: None })
            }
        }
    })
}
