//! The program that a command is given, and the options that compile it.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use clap::value_parser;
use troop_object::{Format, Module, Program};
use troop_spec::Mesh;
use troop_tao::{Compiled, Failure, Level, Options};

use crate::console::{self, Usage};

const USUAL_MESH: [u32; 3] = [2, 2, 2];
/// More than the largest memories can hold.
const MAX_BUILT_BYTES: u64 = 1 << 28;

#[derive(clap::Args)]
#[group(id = "source")]
pub struct Args {
    /// A .tao, .zas or .zex file, or the name of an example, such as heat
    #[arg(value_name = "PROG")]
    pub path: PathBuf,
    /// The nodes along x, y and z [default: a board's or a .zex file's, else 2x2x2]
    #[arg(long)]
    pub mesh: Option<Mesh>,
    /// Overrides a `constant`; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = pair::<String>)]
    constants: Vec<(String, String)>,
    /// Rounds every operation once, in source order
    #[arg(long)]
    strict: bool,
    /// Leaves out the checks of indices
    #[arg(long)]
    unchecked: bool,
    /// 0 to debug, 1 for the least code, 2, or 3 for the fastest [default: the fastest that fits]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = value_parser!(u8).range(0..=3))]
    level: Option<u8>,
    /// The program memory to fit, if that can be done [default: a board's, else 1024]
    #[arg(long, value_name = "N", conflicts_with = "level")]
    pub program_words: Option<u32>,
    /// The level to take if none is given.
    #[arg(skip)]
    pub usual_level: Option<Level>,
}

/// What a file holds.
pub enum Kind {
    Tao,
    Assembly,
    Built(Format),
}

/// Makes a listing, if one is wanted.
pub type Listing = Box<dyn FnOnce() -> String>;

pub struct Built {
    pub program: Program,
    /// Its source, if it has been built just now.
    pub text: Option<String>,
    pub listing: Listing,
}

/// What a file's name says that it holds.
pub fn named(path: &Path) -> Kind {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("zex") => Kind::Built(Format::Zex),
        Some("iar") => Kind::Built(Format::Iar),
        Some("zas") => Kind::Assembly,
        _ => Kind::Tao,
    }
}

/// The same, unless the file starts as a built one does and can be read twice.
pub fn kind(path: &Path) -> Kind {
    let start = path.is_file().then(|| head(path, 4).ok()).flatten();
    start.and_then(|it| Format::of(&it)).map_or(named(path), Kind::Built)
}

/// Parses `NAME=VALUE`.
pub fn pair<T: for<'a> From<&'a str>>(text: &str) -> Result<(String, T), &'static str> {
    match text.split_once('=').map(|(name, value)| (name.trim(), value)) {
        Some(("", _) | (_, "")) | None => Err("it needs a name, `=`, and something after it"),
        Some((name, value)) => Ok((name.into(), value.into())),
    }
}

impl Args {
    /// The whole program, from whatever kind of file.
    pub fn program(&self) -> Result<Built> {
        let shown = self.path.display().to_string();
        let linked =
            |module| Ok::<_, anyhow::Error>(troop_object::link(&[(shown.clone(), module)])?);
        let (program, text) = match kind(&self.path) {
            Kind::Tao => {
                let (compiled, text) = self.compile(troop_tao::compile)?;
                let program = compiled.program.clone();
                return Ok(Built {
                    program,
                    text: Some(text),
                    listing: Box::new(move || compiled.listing()),
                });
            }
            Kind::Assembly => {
                self.assemble().and_then(|(it, text)| Ok((linked(it)?, Some(text))))?
            }
            Kind::Built(format) => {
                self.refuse_options("compiled already: give", "to `troop build`")?;
                match format {
                    Format::Zex => {
                        (Program::from_bytes(&built(&self.path)?).context(shown.clone())?, None)
                    }
                    Format::Iar => (linked(read_module(&self.path)?)?, None),
                }
            }
        };
        let (built, wanted) = (program.mesh, self.mesh.unwrap_or(program.mesh));
        ensure!(
            built == wanted,
            "{shown} was built for a {built} mesh; build it again with --mesh {wanted}"
        );
        Ok(Built { listing: disassembly(program.clone().into()), program, text })
    }

    /// A module to link, from a source.
    pub fn module(&self) -> Result<(Module, Listing)> {
        if let Kind::Assembly = kind(&self.path) {
            return self.assemble().map(|(module, _)| (module.clone(), disassembly(module)));
        }
        let (compiled, _) = self.compile(troop_tao::compile_module)?;
        Ok((compiled.program.clone(), Box::new(move || compiled.listing())))
    }

    fn refuse_options(&self, what: &str, remedy: &str) -> Result<()> {
        if self.strict || self.unchecked || self.level.is_some() || !self.constants.is_empty() {
            let shown = self.path.display();
            return Err(Usage(format!(
                "{shown} is {what} --set, --strict, --unchecked and -O {remedy}"
            ))
            .into());
        }
        Ok(())
    }

    fn text(&self) -> Result<String> {
        match (troop_tao::read_source(&self.path), troop_tao::example(&self.path)) {
            (Err(_), Some(example)) if !self.path.is_file() => Ok(example.into()),
            (text, _) => text.with_context(|| format!("cannot read {}", self.path.display())),
        }
    }

    fn chosen_mesh(&self) -> Result<Mesh> {
        Ok(self.mesh.map_or_else(|| Mesh::new(USUAL_MESH), Ok)?)
    }

    /// Compiles, and prints what the compiler has to say. Gives the source too.
    fn compile<P>(
        &self,
        compile: fn(&str, &Path, &Options) -> Result<Compiled<P>, Failure>,
    ) -> Result<(Compiled<P>, String)> {
        let (text, mut options) = (self.text()?, Options::new(self.chosen_mesh()?));
        options.constants.clone_from(&self.constants);
        (options.strict, options.unchecked) = (self.strict, self.unchecked);
        options.level = self.level.map(|it| Level::ALL[usize::from(it)]).or(self.usual_level);
        options.program_words = self.program_words.unwrap_or(options.program_words);
        let compiled = compile(&text, &self.path, &options)
            .map_err(|it| refused(&it.printed, &it.diagnostic))?;
        console::print(&compiled.printed)?;
        compiled.warnings.iter().for_each(console::note);
        Ok((compiled, text))
    }

    fn assemble(&self) -> Result<(Module, String)> {
        self.refuse_options("assembly: leave", "out")?;
        let text = self.text()?;
        let (printed, module) = troop_asm::assemble(&text, &self.path, self.chosen_mesh()?);
        let module = module.map_err(|error| refused(&printed, &error))?;
        console::print(printed).map(|()| (module, text))
    }
}

fn disassembly(module: Module) -> Listing {
    Box::new(move || troop_asm::disassemble(&module))
}

/// The error for a source, after what Zz had printed.
fn refused(printed: &str, error: &troop_tao::Diagnostic) -> anyhow::Error {
    let _ = console::print(printed);
    anyhow!("{}", error.to_string().trim_start_matches("error: "))
}

pub fn read_module(path: &Path) -> Result<Module> {
    Module::from_bytes(&built(path)?).with_context(|| path.display().to_string())
}

fn built(path: &Path) -> Result<Vec<u8>> {
    head(path, MAX_BUILT_BYTES).with_context(|| format!("cannot read {}", path.display()))
}

fn head(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}
