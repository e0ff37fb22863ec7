//! The Rust half of a simulation's library, with the `verilated` crate and Verilator's runtime.
//!
//! All designs share one copy of the crate and its target folder, so that only the first waits for
//! the runtime to compile.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use crate::{
    Result, Tool,
    cache::{Entry, write},
    error::at,
};

const FILES: [(&str, &str); 4] = [
    ("Cargo.toml", include_str!("../../library/Cargo.toml.in")),
    ("Cargo.lock", include_str!("../../library/Cargo.lock.in")),
    ("build.rs", include_str!("../../library/build.rs")),
    ("lib.rs", include_str!("../../library/lib.rs")),
];

/// `verilated` knows Verilator up to 4. Version 5 still has the calls of 4.038, one of them renamed.
const CXX_FLAGS: &str = "-UVERILATOR_VERSION_MAJOR -DVERILATOR_VERSION_MAJOR=4 \
    -UVERILATOR_VERSION_MINOR -DVERILATOR_VERSION_MINOR=38 -DrolloverMB=rolloverSize \
    -std=gnu++17 -w";

pub fn sources() -> [&'static str; 4] {
    FILES.map(|(_, text)| text)
}

pub struct Runtime<'a> {
    entry: Entry,
    folder: PathBuf,
    verilator_root: &'a Path,
}

impl<'a> Runtime<'a> {
    pub fn new(verilator_root: &'a Path) -> Result<Self> {
        Tool::CARGO.version()?;
        let tools = [Tool::VERILATOR.stamp()?, Tool::CXX.stamp()?].join("\n");
        let inputs = [&sources()[..], &[&tools, CXX_FLAGS]].concat();
        let entry = Entry::new("runtime", &inputs)?;
        let folder = entry.get(&FILES.map(|(name, _)| name), |scratch| {
            FILES.iter().try_for_each(|(name, text)| write(&scratch.join(name), text))
        })?;
        Ok(Self { folder: folder.into(), entry, verilator_root })
    }

    /// Cargo trusts its target folder, which a crash can leave damaged. So a failure in a used one is
    /// tried again in a new one.
    fn run(&self, cargo: &mut Command) -> Result<()> {
        let _lock = self.entry.lock()?;
        let target = self.folder.join("target");
        let was_used = target.exists();
        let mut outcome = Tool::CARGO.run(cargo);
        if outcome.is_err() && was_used {
            fs::remove_dir_all(&target).map_err(at(&target))?;
            outcome = Tool::CARGO.run(cargo);
        }
        outcome.map(drop)
    }

    fn cargo(&self, action: &str) -> Result<Command> {
        let mut cargo = Tool::CARGO.command()?;
        cargo.current_dir(&self.folder).arg(action);
        cargo.args(["--release", "--locked", "--quiet", "--target-dir", "target"]);
        // Flags meant for the caller's own build would make Cargo start this one afresh.
        for (name, _) in env::vars_os() {
            let flags =
                |name: &str| name.ends_with("RUSTFLAGS") || name.starts_with("CARGO_PROFILE");
            if name.to_str().is_some_and(flags) {
                cargo.env_remove(name);
            }
        }
        cargo.env("CXX", Tool::CXX.find()?).env("CXXFLAGS", CXX_FLAGS);
        cargo.env("TROOP_VERILATOR_ROOT", self.verilator_root);
        Ok(cargo)
    }

    /// Does all the work that needs no design. Cargo runs build scripts even to check a crate.
    pub fn prepare(&self) -> Result<()> {
        self.run(&mut self.cargo("check")?)
    }

    /// Links the archive `libdesign.a` in `folder` into the library `name` there. The file does not
    /// pass through the target folder, whose contents belong to whoever comes next.
    pub fn link(&self, folder: &Path, name: &str) -> Result<()> {
        let mut search = OsString::from("native=");
        search.push(folder);
        let mut output = OsString::from("-Clink-arg=-o");
        output.push(folder.join(name));
        let mut cargo = self.cargo("rustc")?;
        cargo.args(["--", "-l", "static=design", "-L"]).arg(search).arg(output);
        self.run(&mut cargo)
    }
}
