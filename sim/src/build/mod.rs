//! From Verilog to a library in the cache.

mod compile;
mod runtime;

use std::{env, fs, path::PathBuf, thread};

use sha2::{Digest, Sha256};
use troop_hdl::emit::Design;

use self::{
    compile::{Compiler, Probes},
    runtime::Runtime,
};
use crate::{
    Result, Tool,
    cache::{Entry, write},
    error::at,
};

const MODEL: &str = include_str!("../../library/model.cpp");

/// A change to how designs are built makes the old builds stale.
const RECIPE: [&str; 4] =
    [MODEL, include_str!("mod.rs"), include_str!("compile.rs"), include_str!("runtime.rs")];

/// How to build a simulator.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Makes it able to [record](crate::Simulator::record) a waveform. That is another build, and a
    /// slower one.
    pub waves: bool,
    /// Is given a line for the user when a design is not in the cache, and so will take a while.
    pub notify: Option<fn(&str)>,
}

impl Options {
    /// The defaults, with this for [`notify`](Self::notify).
    pub fn notifying(notify: fn(&str)) -> Self {
        Self { notify: Some(notify), ..Self::default() }
    }

    /// `model.cpp` writes its counts into the folder that `TROOP_COVERAGE` names.
    fn probes(&self) -> Result<Probes> {
        let folder = env::var_os("TROOP_COVERAGE").filter(|it| !it.is_empty()).map(PathBuf::from);
        folder.iter().try_for_each(|folder| fs::create_dir_all(folder).map_err(at(folder)))?;
        Ok(Probes { waves: self.waves, coverage: folder.is_some() })
    }
}

/// The cache's folder for `inputs` as today's tools would build them.
pub fn entry(label: &str, options: &Options, inputs: &[&str]) -> Result<Entry> {
    let tools = [Tool::VERILATOR.stamp()?, Tool::CXX.stamp()?].join("\n");
    let probes = format!("{:?}", options.probes()?);
    Entry::new(label, &[&RECIPE[..], &runtime::sources(), &[&tools, &probes], inputs].concat())
}

pub fn library(design: &Design, options: &Options) -> Result<PathBuf> {
    let name = format!("simulation{}", env::consts::DLL_SUFFIX);
    let ports = design.ports.iter().map(|port| format!("&top.{},", port.name));
    let (ports, hash) = (ports.collect::<String>(), Sha256::digest(&design.verilog));
    let header = format!("#define PORTS {ports}\n#define DESIGN \"{}-{hash:.8x}\"\n", design.top);
    let entry = entry(&design.top, options, &[&design.verilog, &header])?;
    let folder = entry.get(&[&name], |scratch| {
        let compiler = Compiler::new(scratch, options.probes()?)?;
        let runtime = Runtime::new(&compiler.verilator_root)?;
        if let Some(notify) = options.notify {
            notify(&format!("building a simulator of this {} with Verilator, once", design.top));
        }
        write(&scratch.join("design.h"), &header)?;
        thread::scope(|threads| {
            let prepared = threads.spawn(|| runtime.prepare());
            let compiled = compiler.compile(design, MODEL);
            prepared.join().expect("running Cargo does not panic").and(compiled)
        })?;
        runtime.link(scratch, &name)
    })?;
    Ok(folder.join(name))
}

/// Builds the C++ program `main` around the class `Vtop` that Verilator makes of `design`, with the
/// options that a [`Simulator`](crate::Simulator) gets and no Rust at all.
pub fn build_program(design: &Design, main: &str) -> Result<PathBuf> {
    let entry = entry("program", &Options::default(), &[&design.verilog, &design.top, main])?;
    let folder = entry.get(&["program"], |scratch| {
        let compiler = Compiler::new(scratch, Probes::default())?;
        let main = format!("#include <verilated.cpp>\n#include <verilated_threads.cpp>\n{main}");
        compiler.compile(design, &main)?;
        let mut link = Tool::CXX.command()?;
        link.current_dir(scratch).args(["libdesign.a", "-pthread", "-o", "program"]);
        Tool::CXX.run(&mut link).map(drop)
    })?;
    Ok(folder.join("program"))
}
