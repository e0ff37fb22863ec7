//! From source text to a [`Tree`].
//!
//! `lib/tao.zz` states the syntax, and its rules call the *kernel*: procedures that look names up,
//! check types and add to the tree as each statement is read. Calls are tied to their subroutines
//! last, so a subroutine may follow its first use. Then the sweeps of a lattice are checked.

mod advice;
mod assign;
mod blocks;
mod branches;
mod build;
mod calls;
mod constants;
mod declare;
mod describe;
mod doubles;
mod entries;
mod exits;
mod functions;
mod kernel;
mod lattice;
mod masked;
mod names;
mod operand;
mod operators;
mod quotients;
mod select;
mod statements;
mod sweeps;
mod temporaries;
mod types;

use std::path::Path;

use rustc_hash::FxHashMap;
use troop_zz::{Diagnostic, Engine, Error, Sources, Span};

use crate::tree::{Location, Source, Tree};
use crate::{Analysis, Failure, Options};
pub use entries::{Entries, HostCall};
use kernel::Kernel;
pub use sweeps::{Crossings, Demand, Held};

/// Depth of blocks, of calls, and of types within types.
const NESTING: usize = 256;
/// Operations that one expression may chain.
const EXPRESSION_DEPTH: u32 = 10_000;
/// Indices of an array or of a matrix.
const INDICES: usize = 8;
/// The files that are read before the program: Zz's own rules, and TAO's.
const PRELUDES: usize = 2;

/// Leads from the tree's locations back to the text.
pub struct Places {
    sources: Sources,
    spans: FxHashMap<Location, Span>,
}

impl Places {
    pub fn explain(&self, at: Option<Location>, message: String, hint: String) -> Diagnostic {
        match at.and_then(|at| self.spans.get(&at)) {
            Some(span) => self.sources.explain(Error::new(*span, message, hint)),
            None => Diagnostic::new(message, hint),
        }
    }
}

/// A program that has been read.
pub struct Read {
    pub tree: Tree,
    pub analysis: Analysis,
    pub places: Places,
    /// Empty unless it is live.
    pub entries: Entries,
}

/// Reads a program, or the host's `call` of one of its subroutines. It needs the stack of [`troop_zz::with_deep_stack`].
pub fn read(
    source: &str,
    path: &Path,
    options: &Options,
    is_module: bool,
    call: Option<HostCall>,
) -> Result<Read, Failure> {
    let early = |diagnostic| Failure { diagnostic, printed: String::new(), fitting_mesh: None };
    let mut kernel = Kernel::new(options, is_module).map_err(early)?;
    let (outcome, (sources, printed)) = loop {
        let mut engine = Engine::new(&mut kernel);
        engine
            .read_library(include_str!("../../lib/tao.zz"), "tao")
            .expect("TAO's rules are sound");
        let reading = (engine.read(source, path), engine.finish());
        if !kernel.lattice.edges.came_late {
            break reading;
        }
        let foreseen = kernel.lattice.edges.foreseen;
        kernel = Kernel::new(options, is_module).map_err(early)?;
        kernel.lattice.edges.foreseen = foreseen;
    };

    let mut entries = if options.live { kernel.entries() } else { Entries::default() };
    if let Some(call) = call.filter(|_| outcome.is_ok()) {
        kernel.enter(call, &mut entries).map_err(early)?;
    }
    let checked = outcome.and_then(|()| {
        let order = kernel.link()?;
        if call.is_some() {
            kernel.isolate(&mut entries);
        }
        let warnings = masked::check(&kernel, &order)?;
        kernel.drop_unread_sites();
        kernel.pass_edges()?;
        entries.crossings = sweeps::complete(&mut kernel, &order, call.is_some())?;
        if options.live {
            kernel.hand_over(call.is_some(), &mut entries);
        }
        Ok(warnings)
    });
    let checked = checked.map_err(|error| sources.explain(error));
    let warnings = match checked.and_then(|it| kernel.check_settings().map(|()| it)) {
        Ok(warnings) => warnings.into_iter().map(|it| sources.explain(it).into_warning()).collect(),
        Err(diagnostic) => {
            let fitting_mesh = kernel.lattice.fitting_mesh.map(Box::new);
            return Err(Failure { diagnostic, printed, fitting_mesh });
        }
    };
    kernel.lattice.shows_mesh |= kernel.names.has_read_mesh.get();
    let spread_mesh = kernel.spread_mesh();
    let files = sources.files().skip(PRELUDES);
    let files =
        files.map(|(path, text)| Source { name: path.display().to_string(), text: text.into() });
    let tree = Tree { sources: files.collect(), ..kernel.build.tree };
    let places = Places { sources, spans: kernel.spans };
    Ok(Read { tree, analysis: Analysis { warnings, printed, spread_mesh }, places, entries })
}

/// `1 index`, `2 indices`.
fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}
