//! A program in any kind of file, and the options that compile it. A wrong source gives a [`Failure`].

use std::{
    collections::HashSet,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use troop_object::{Format, Module, Program};
use troop_spec::Mesh;
use troop_tao::{Caller, Compiled, Diagnostic, Options};
pub use troop_tao::{Failure, Level};

use crate::Usage;

pub(crate) const USUAL_MESH: [u32; 3] = [2, 2, 2];
/// More than the largest memories can hold.
const MAX_BUILT_BYTES: u64 = 1 << 28;

/// What to build.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Source {
    /// A file, or the name of an example.
    pub path: PathBuf,
    /// The source itself, if `path` only names it.
    pub text: Option<String>,
    /// By default a board's or a built file's, and else as much of 2x2x2 as divides the lattice.
    pub mesh: Option<Mesh>,
    /// Names of constants, each with the text of the number that overrides it.
    pub constants: Vec<(String, String)>,
    /// Whether each operation on reals rounds once, in source order.
    pub strict: bool,
    /// Whether to leave out the run-time checks of indices.
    pub unchecked: bool,
    /// How hard to optimise.
    pub level: Option<Level>,
    /// A program memory to fit as a whole.
    pub program_words: Option<u32>,
    /// The variables that will be read or written from outside, if they are known. Only then can the model give
    /// a large lattice a larger mesh than the default, since most variables have the mesh in their shape.
    pub exchanged: Option<Vec<String>>,
    pub(crate) is_for_model: bool,
    pub(crate) is_live: bool,
}

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// TAO.
    Tao,
    /// Assembly.
    Assembly,
    /// A program or a module.
    Built(Format),
}

/// A [`Program`] or a [`Module`], and what was said while it was made.
#[non_exhaustive]
pub struct Built<P = Program> {
    /// What to load, or to link.
    pub program: P,
    /// Its source, if it has been built just now.
    pub text: Option<String>,
    /// What Zz printed.
    pub printed: String,
    /// What may be wrong with it.
    pub warnings: Vec<Diagnostic>,
    /// Makes its listing.
    pub listing: Listing,
    pub(crate) caller: Option<Caller>,
}

/// Makes a listing, if one is wanted.
pub type Listing = Box<dyn FnOnce() -> String + Send>;

impl Kind {
    /// What a file's name says that it holds.
    pub fn named(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("zex") => Self::Built(Format::Zex),
            Some("iar") => Self::Built(Format::Iar),
            Some("zas") => Self::Assembly,
            _ => Self::Tao,
        }
    }
}

impl<P: Clone + Into<Module>> Built<P> {
    pub(crate) fn plain(program: P) -> Self {
        let module = program.clone().into();
        let listing = Box::new(move || troop_object::asm::disassemble(&module));
        Self {
            program,
            text: None,
            printed: String::new(),
            warnings: Vec::new(),
            listing,
            caller: None,
        }
    }
}

impl Source {
    /// The program at `path`, with the usual options.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// What its name says, unless the file starts as a built one does and can be read twice.
    pub fn kind(&self) -> Kind {
        Format::of(&self.start()).map_or(Kind::named(&self.path), Kind::Built)
    }

    /// Whether its file is a run that has been saved.
    pub fn is_checkpoint(&self) -> bool {
        troop_runtime::Checkpoint::starts(&self.start())
    }

    /// The first bytes of its file, if that can be read twice.
    fn start(&self) -> Vec<u8> {
        let is_file = self.text.is_none() && self.path.is_file();
        is_file.then(|| head(&self.path, 4).ok()).flatten().unwrap_or_default()
    }

    /// Where the paths of its includes start.
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or("".as_ref())
    }

    /// The files that it has included in `program`, leaving the libraries aside.
    pub fn includes(&self, program: &Program) -> Vec<PathBuf> {
        let is_text = !matches!(self.kind(), Kind::Built(_));
        let is_library = |name: &str| name.starts_with('<') && name.ends_with('>');
        let names = program.files.iter().skip(1).filter(|name| is_text && !is_library(name));
        names.map(PathBuf::from).collect()
    }

    /// The whole program.
    pub fn program(&self) -> Result<Built> {
        let shown = self.path.display().to_string();
        let built = match self.kind() {
            Kind::Tao => self.compile(troop_tao::compile)?,
            Kind::Built(Format::Zex) => {
                Built::plain(Program::from_bytes(&self.bytes()?).context(shown)?)
            }
            _ => {
                let Built { program, text, printed, .. } = self.module()?;
                Built { text, printed, ..Built::plain(troop_object::link(&[(shown, program)])?) }
            }
        };
        self.check_mesh(&built.program).map(|()| built)
    }

    fn check_mesh(&self, program: &Program) -> Result<()> {
        let (shown, found) = (self.path.display(), program.mesh);
        let wanted = self.mesh.unwrap_or(found);
        ensure!(
            found == wanted,
            "{shown} was built for a {found} mesh; build it again with --mesh {wanted}"
        );
        Ok(())
    }

    /// A module to link.
    pub fn module(&self) -> Result<Built<Module>> {
        match self.kind() {
            Kind::Tao => self.compile(troop_tao::compile_module),
            Kind::Assembly => self.assemble(),
            Kind::Built(_) => {
                let module = Module::from_bytes(&self.bytes()?)
                    .with_context(|| self.path.display().to_string())?;
                self.check_mesh(&module.program).map(|()| Built::plain(module))
            }
        }
    }

    fn refuse_options(&self, what: &str, remedy: &str) -> Result<()> {
        let (shown, options) =
            (self.path.display(), "--set, --strict, --unchecked, -O and --program-words");
        let has_options = self.strict
            || self.unchecked
            || self.level.is_some()
            || self.program_words.is_some()
            || !self.constants.is_empty();
        ensure!(!has_options, Usage(format!("{shown} is {what} {options} {remedy}")));
        Ok(())
    }

    pub(crate) fn bytes(&self) -> Result<Vec<u8>> {
        self.refuse_options("compiled already: give", "to `troop build`")?;
        head(&self.path, MAX_BUILT_BYTES)
            .with_context(|| format!("cannot read {}", self.path.display()))
    }

    /// The text of a source.
    pub fn read(&self) -> Result<String> {
        ensure!(!self.is_checkpoint(), "{} is a checkpoint, not a source", self.path.display());
        match (
            self.text.clone().map_or_else(|| troop_tao::read_source(&self.path), Ok),
            troop_tao::example(&self.path),
        ) {
            (Err(_), Some(example)) if !self.path.is_file() => Ok(example.into()),
            (text, _) => text.with_context(|| format!("cannot read {}", self.path.display())),
        }
    }

    fn chosen_mesh(&self) -> Result<Mesh> {
        Ok(self.mesh.map_or_else(|| Mesh::new(USUAL_MESH), Ok)?)
    }

    pub(crate) fn compile<P: AsRef<Program> + Clone + Send + 'static>(
        &self,
        mut compile: impl FnMut(&str, &Path, &Options) -> Result<Compiled<P>, Failure>,
    ) -> Result<Built<P>> {
        self.check_constants()?;
        let (text, mut options) = (self.read()?, Options::new(self.chosen_mesh()?));
        options.constants.clone_from(&self.constants);
        (options.strict, options.unchecked, options.level) =
            (self.strict, self.unchecked, self.level);
        (options.program_words, options.live) = (self.program_words, self.is_live);
        options.spreads =
            self.exchanged.clone().filter(|_| self.is_for_model && self.mesh.is_none());
        let mut compiled = loop {
            match compile(&text, &self.path, &options) {
                Err(Failure { fitting_mesh: Some(mesh), .. }) if self.mesh.is_none() => {
                    options.mesh = *mesh
                }
                outcome => break outcome?,
            }
        };
        let (program, printed, warnings) =
            (compiled.program.clone(), compiled.printed.clone(), compiled.warnings.clone());
        Ok(Built {
            program,
            text: Some(text),
            printed,
            warnings,
            caller: compiled.caller.take(),
            listing: Box::new(move || compiled.listing()),
        })
    }

    fn check_constants(&self) -> Result<()> {
        let mut names = HashSet::new();
        for name in self.constants.iter().map(|(name, _)| name.trim().to_lowercase()) {
            ensure!(
                names.insert(name.clone()),
                Usage(format!("the constant `{name}` is set twice"))
            );
        }
        Ok(())
    }

    fn assemble(&self) -> Result<Built<Module>> {
        self.refuse_options("assembly: leave", "out")?;
        let text = self.read()?;
        match troop_object::asm::assemble(&text, &self.path, self.chosen_mesh()?) {
            (printed, Ok(module)) => {
                Ok(Built { text: Some(text), printed, ..Built::plain(module) })
            }
            (printed, Err(diagnostic)) => {
                Err(Failure { diagnostic, printed, fitting_mesh: None }.into())
            }
        }
    }
}

fn head(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}
