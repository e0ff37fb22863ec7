//! The program that `troop run` and `troop build` are given, and the options that compile it.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use troop_object::Program;
use troop_spec::Mesh;
use troop_tao::{Compiled, Options};

use crate::console::{self, Usage};

const USUAL_MESH: [u32; 3] = [2, 2, 2];
/// More than the largest memories can hold.
const MAX_ZEX_BYTES: u64 = 1 << 28;

#[derive(clap::Args)]
#[group(id = "source")]
pub struct Args {
    /// A .tao or .zex file, or the name of an example, such as heat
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
}

/// Parses `NAME=VALUE`.
pub fn pair<T: for<'a> From<&'a str>>(text: &str) -> Result<(String, T), &'static str> {
    match text.split_once('=').map(|(name, value)| (name.trim(), value)) {
        Some(("", _) | (_, "")) | None => Err("it needs a name, `=`, and something after it"),
        Some((name, value)) => Ok((name.into(), value.into())),
    }
}

impl Args {
    /// Whether it is compiled already: by its name, or by how it starts if it can be read twice.
    pub fn is_zex(&self) -> bool {
        let named = self.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zex"));
        named || self.path.is_file() && head(&self.path, 4).is_ok_and(|it| Program::is_zex(&it))
    }

    /// The program, and its source if it has been compiled just now.
    pub fn program(&self) -> Result<(Program, Option<String>)> {
        if self.is_zex() {
            return Ok((self.load()?, None));
        }
        self.compile().map(|(compiled, text)| (compiled.program, Some(text)))
    }

    /// Compiles, and prints what the compiler has to say. Gives the source too.
    pub fn compile(&self) -> Result<(Compiled, String)> {
        let text = match (troop_tao::read_source(&self.path), troop_tao::example(&self.path)) {
            (Err(_), Some(example)) if !self.path.is_file() => example.into(),
            (text, _) => text.with_context(|| format!("cannot read {}", self.path.display()))?,
        };
        let mut options = Options::new(self.mesh.map_or_else(|| Mesh::new(USUAL_MESH), Ok)?);
        options.constants.clone_from(&self.constants);
        (options.strict, options.unchecked) = (self.strict, self.unchecked);
        match troop_tao::compile(&text, &self.path, &options) {
            Ok(compiled) => {
                console::print(&compiled.printed)?;
                compiled.warnings.iter().for_each(console::note);
                Ok((compiled, text))
            }
            Err(failure) => {
                let _ = console::print(&failure.printed);
                Err(anyhow!("{}", failure.to_string().trim_start_matches("error: ")))
            }
        }
    }

    fn load(&self) -> Result<Program> {
        let shown = self.path.display();
        if self.strict || self.unchecked || !self.constants.is_empty() {
            let options = "give --set, --strict and --unchecked to `troop build`";
            return Err(Usage(format!("{shown} is compiled already: {options}")).into());
        }
        let bytes =
            head(&self.path, MAX_ZEX_BYTES).with_context(|| format!("cannot read {shown}"))?;
        let program = Program::from_bytes(&bytes).with_context(|| shown.to_string())?;
        let (built, wanted) = (program.mesh, self.mesh.unwrap_or(program.mesh));
        ensure!(
            built == wanted,
            "{shown} was built for a {built} mesh; build it again with --mesh {wanted}"
        );
        Ok(program)
    }
}

fn head(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}
