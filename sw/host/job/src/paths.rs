//! The files of a job, checked against each other before it starts.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use troop_fields::{Format, check_writable, destination, is_same_file};
use troop_object::{Item, Program, Service};
use troop_runtime::Access;

use crate::Usage;

/// The extensions of what people write. No output has one.
const SOURCES: &str = "tao zas zz v sv vh svh vhd vhdl lpf pcf xdc sdc tcl c h cc cpp hpp f f90 rs py \
                       ipynb jl m pro sh toml md tex";
/// Those of the formats that Troop writes.
const FORMATS: &str =
    "npy png milc nersc ildg lime zex iar tck tnj vcd fst gtkw json xml csv tsv svg";

/// The extension of `path`, or of the file that it links to, if that is in `list`.
fn extension_in(list: &'static str, path: &Path) -> Option<&'static str> {
    let names = [Some(path.into()), destination(path).ok()];
    let own = Vec::from_iter(names.iter().flatten().filter_map(|it: &PathBuf| it.extension()));
    list.split(' ').find(|it| own.iter().any(|own| own.eq_ignore_ascii_case(it)))
}

/// What a job does with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It reads it, and must leave it as it is.
    Input,
    /// It reads a variable from it, and may put a later state in its place.
    VariableIn,
    /// It writes a variable to it at the end.
    VariableOut,
    /// The program saves a variable to it, perhaps more than once.
    Saved,
    /// It writes anything else to it.
    Output,
}

impl Role {
    fn writes(self) -> bool {
        !matches!(self, Self::Input | Self::VariableIn)
    }

    fn may_share_with(self, other: Self) -> bool {
        let replaces = |old, new| {
            matches!(
                (old, new),
                (Self::VariableIn, Self::VariableOut | Self::Saved) | (Self::Saved, Self::Saved)
            )
        };
        !self.writes() && !other.writes() || replaces(self, other) || replaces(other, self)
    }
}

impl From<Access> for Role {
    fn from(access: Access) -> Self {
        match access {
            Access::Load => Self::VariableIn,
            Access::Save => Self::Saved,
        }
    }
}

/// Files with their roles. No output among them replaces an input or another output, by any of its names,
/// or is named as a source is.
#[derive(Clone, Debug, Default)]
pub struct Paths(Vec<(PathBuf, Role)>);

impl Paths {
    /// Adds files, once it is sure that they clash with none, and that outputs can be written.
    pub fn add(
        &mut self,
        role: Role,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<()> {
        for path in paths {
            let path = path.as_ref();
            self.check(role, path)?;
            if role.writes() {
                check_writable(path).with_context(|| format!("cannot write {}", path.display()))?;
            }
            self.0.push((path.into(), role));
        }
        Ok(())
    }

    /// Adds outputs that may have any name but a source's, or that of a format other than their `own`.
    pub fn add_outputs(
        &mut self,
        own: &[&str],
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<()> {
        for path in paths {
            self.add(Role::Output, [&path])?;
            if extension_in(FORMATS, path.as_ref()).is_some_and(|it| !own.contains(&it)) {
                let (shown, choices) = (path.as_ref().display(), own.join(" or ."));
                bail!(Usage(format!(
                    "{shown} would not be what its name says; end the name in .{choices}"
                )));
            }
        }
        Ok(())
    }

    /// Checks that a file would clash with none, and would replace no source.
    pub fn check(&self, role: Role, path: &Path) -> Result<()> {
        self.check_clashes(role, path)?;
        if let Some(extension) = role.writes().then(|| extension_in(SOURCES, path)).flatten() {
            let shown = path.display();
            bail!(Usage(format!("{shown} names a .{extension} source; write to another file")));
        }
        Ok(())
    }

    fn check_clashes(&self, role: Role, path: &Path) -> Result<()> {
        let clashes =
            |it: &&(PathBuf, Role)| !role.may_share_with(it.1) && is_same_file(path, &it.0);
        let Some((other, theirs)) = self.0.iter().find(clashes) else { return Ok(()) };
        let (output, other) = if role.writes() { (path, &**other) } else { (&**other, path) };
        let alias =
            if output == other { String::new() } else { format!(" (as {})", other.display()) };
        let output = output.display();
        bail!(Usage(match role.writes() && theirs.writes() {
            true => format!("{output} is named for two outputs{alias}"),
            false => format!("{output} is the input{alias}; write to another file"),
        }))
    }

    /// Those that have this role.
    pub fn with(&self, role: Role) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().filter(move |it| it.1 == role).map(|it| &it.0)
    }

    /// The sources of `program`, and the files that it loads and saves under fixed names.
    pub fn of(program: &Program) -> Result<Self> {
        let mut paths = Self::default();
        paths.add(Role::Input, &program.files)?;
        for service in &program.services {
            let (role, name) = match service {
                Service::Load(_, name) => (Role::VariableIn, name),
                Service::Save(_, name) => (Role::Saved, name),
                _ => continue,
            };
            paths.add(role, fixed_name(name))?;
            if role == Role::Saved {
                // Whatever number stands for a value, the extension is the same.
                let sample = spelt(name, "0");
                Format::for_output(Path::new(&sample))
                    .with_context(|| format!("cannot save to {sample}"))?;
            }
        }
        Ok(paths)
    }
}

/// The name that a `load` or a `save` gives, with `stand_in` for each value.
pub(crate) fn spelt(items: &[Item], stand_in: &str) -> String {
    String::from_iter(items.iter().map(|item| match item {
        Item::Text(text) => text,
        Item::Value(_) => stand_in,
    }))
}

/// The name that a `load` or a `save` gives, unless it is put together at run time.
pub(crate) fn fixed_name(items: &[Item]) -> Option<PathBuf> {
    items.iter().all(|item| matches!(item, Item::Text(_))).then(|| spelt(items, "").into())
}
