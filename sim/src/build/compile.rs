//! Verilog to C++ to an archive of object files.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Mutex,
    thread,
};

use troop_hdl::emit::Design;

use crate::{Result, Tool, cache::write, error::at};

/// Every file that g++ is given pays for the headers again, so Verilator's many are gathered into
/// units of about this many bytes.
const UNIT_BYTES: u64 = 600_000;

const VERILATOR_FLAGS: &str = "--cc --prefix Vtop --Mdir . --timescale 1ns/1ns -Wno-fatal -O3 \
    --x-assign 0 --x-initial 0 --output-split 20000 --output-split-cfuncs 2000";
const CXX_FLAGS: &str = "-c -std=gnu++17 -w -fPIC -fvisibility=hidden -fno-stack-protector \
    -DVM_SC=0 -I.";

/// A C++ file, and how hard to optimise it.
type Unit = (String, &'static str);

/// What a build has besides the design.
#[derive(Clone, Copy, Debug, Default)]
pub struct Probes {
    pub waves: bool,
    pub coverage: bool,
}

pub struct Compiler<'a> {
    pub verilator_root: PathBuf,
    folder: &'a Path,
    probes: Probes,
}

impl<'a> Compiler<'a> {
    pub fn new(folder: &'a Path, probes: Probes) -> Result<Self> {
        Tool::VERILATOR.version()?;
        Tool::CXX.version()?;
        let mut ask = Tool::VERILATOR.command()?;
        let root = Tool::VERILATOR.run(ask.args(["--getenv", "VERILATOR_ROOT"]))?;
        Ok(Self { verilator_root: root.trim().into(), folder, probes })
    }

    /// Makes `libdesign.a` of the design and of `driver`, the C++ that uses it.
    pub fn compile(&self, design: &Design, driver: &str) -> Result<()> {
        write(&self.folder.join("design.v"), &design.verilog)?;
        let mut verilator = Tool::VERILATOR.command()?;
        verilator.current_dir(self.folder).args(VERILATOR_FLAGS.split_whitespace());
        verilator.args(self.probes.waves.then_some("--trace"));
        if self.probes.coverage {
            verilator.args(["--coverage-line", "--coverage-toggle"]);
        }
        Tool::VERILATOR.run(verilator.args(["--top-module", &design.top, "design.v"]))?;

        let mut units = self.gather()?;
        units.push((driver.into(), "-O2"));
        let count = units.len();
        let waiting = Mutex::new(units.into_iter().enumerate());
        let work = || {
            let next = || waiting.lock().ok()?.next();
            std::iter::from_fn(next).try_for_each(|(index, unit)| self.compile_unit(index, unit))
        };
        thread::scope(|threads| {
            let cores = thread::available_parallelism().map_or(1, usize::from);
            let workers: Vec<_> = (0..cores.min(count)).map(|_| threads.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("g++ does not panic"))
        })?;
        let objects = (0..count).map(|index| format!("unit{index}.o"));
        let mut ar = Tool::AR.command()?;
        Tool::AR
            .run(ar.current_dir(self.folder).args(["rcs", "libdesign.a"]).args(objects))
            .map(drop)
    }

    /// Verilator's files in units, those that take longest first.
    fn gather(&self) -> Result<Vec<Unit>> {
        let mut files = Vec::new();
        for file in fs::read_dir(self.folder).map_err(at(self.folder))? {
            let file = file.map_err(at(self.folder))?;
            let name = file.file_name().to_string_lossy().into_owned();
            if name.starts_with("Vtop") && name.ends_with(".cpp") {
                let runs_once = name.contains("__Slow") || name.contains("__Syms");
                files.push((runs_once, name, file.metadata().map_err(at(self.folder))?.len()));
            }
        }
        files.sort();

        let (mut units, mut room) = (Vec::<Unit>::new(), 0_u64);
        for (runs_once, name, bytes) in files {
            let level = if runs_once { "-O0" } else { "-O2" };
            let line = format!("#include \"{name}\"\n");
            match units.last_mut() {
                Some(unit) if unit.1 == level && room > 0 => unit.0 += &line,
                _ => {
                    units.push((line, level));
                    room = if runs_once { 4 * UNIT_BYTES } else { UNIT_BYTES };
                }
            }
            room = room.saturating_sub(bytes);
        }
        Ok(units)
    }

    fn compile_unit(&self, index: usize, (text, level): Unit) -> Result<()> {
        let name = format!("unit{index}.cpp");
        write(&self.folder.join(&name), &text)?;
        let include = self.verilator_root.join("include");
        let mut cxx = Tool::CXX.command()?;
        cxx.current_dir(self.folder).args(CXX_FLAGS.split_whitespace()).arg(level);
        cxx.arg(format!("-DVM_TRACE={}", u8::from(self.probes.waves)));
        cxx.arg(format!("-DVM_COVERAGE={}", u8::from(self.probes.coverage)));
        cxx.arg("-I").arg(include.join("vltstd")).arg("-I").arg(include);
        Tool::CXX.run(cxx.arg(name)).map(drop)
    }
}
