//! A program that has been built for its back end, and is yet to be loaded.

use std::{path::Path, sync::Arc};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use troop_backend::{Backend, Request};
use troop_bus::Bus;
use troop_fields::Array;
use troop_object::Program;
use troop_runtime::{Error, Machine, Pace, Progress, Variable};

use crate::{
    Paths, Role, Run, Source, Usage,
    checkpoints::{Checkpointer, Resumed},
    files::Files,
    fresh_seed,
    label::Label,
    source::{Built, Kind, USUAL_MESH},
};

const FAILED_SDRAM: &str =
    "the board's SDRAM has failed, so it has only the memory on its chip; `troop probe` says how";

/// Between making it and loading it, inputs and outputs are checked, before a simulator is built.
pub struct Job {
    /// The program.
    pub built: Built,
    /// Its files. The program's `save` is refused any that is added here.
    pub paths: Paths,
    /// Is told how far the moving of an input has come, and later of any other variable.
    pub progress: fn(Progress),
    pub(crate) source: Source,
    pub(crate) backend: Backend,
    pub(crate) resumed: Option<Resumed>,
    pub(crate) checkpointer: Option<Checkpointer>,
    /// Whether the run is to note its [`Files`].
    pub(crate) hashes_files: bool,
    pub(crate) request: Request,
    board: Option<Box<dyn Bus>>,
    inputs: Vec<(String, Array)>,
}

impl Job {
    /// A board gives the mesh, and has smaller code compiled if the usual is too large for it. A simulator
    /// will be built for what has been compiled. A source that is a checkpoint is [taken up](Self::resume).
    pub fn new(source: &Source, backend: &Backend, request: Request) -> Result<Self> {
        if source.is_checkpoint() {
            return Self::resume(source, &source.path, backend, request);
        }
        let mut board =
            (!backend.is_simulated()).then(|| station(backend, &request)).transpose()?;
        let mut source = source.clone();
        let mut room = u32::MAX;
        if let Some(board) = &mut board {
            let core = troop_bus::identify(board)?.ape.ok_or(Error::NoMesh)?;
            let (mesh, wanted) = (core.mesh, *source.mesh.get_or_insert(core.mesh));
            ensure!(
                wanted == mesh,
                "the board's mesh is {mesh}, not {wanted}; leave --mesh out, or synthesise the board with it"
            );
            room = core.program_words;
        }
        source.is_for_model = *backend == Backend::Model;
        let mut built = source.program()?;
        let is_free = source.kind() == Kind::Tao && source.program_words.is_none();
        if is_free && built.program.words.len() > room as usize {
            source.program_words = Some(room);
            built = source.program()?;
        }
        let mesh = built.program.mesh;
        let is_larger = mesh.extents().iter().zip(USUAL_MESH).any(|(&own, usual)| own > usual);
        let is_spread = is_larger && source.mesh.is_none() && source.kind() == Kind::Tao;
        if let Some(notify) = request.notify.filter(|_| is_spread) {
            notify(&format!(
                "mesh {mesh}, which suits this lattice on the model; choose another with --mesh"
            ));
        }
        source.text.clone_from(&built.text);
        Ok(Self { board, ..Self::of(built, source, backend, request)? })
    }

    pub(crate) fn of(built: Built, source: Source, on: &Backend, request: Request) -> Result<Self> {
        let mut paths = Paths::of(&built.program)?;
        paths.add(Role::Input, [&source.path])?;
        let (resumed, checkpointer, hashes_files, board, inputs) = Default::default();
        let backend = on.clone();
        Ok(Self {
            built,
            paths,
            progress: |_| {},
            source,
            backend,
            resumed,
            checkpointer,
            hashes_files,
            request,
            board,
            inputs,
        })
    }

    /// Has the variable `name` start as the array that `read` gives for it.
    pub fn set(&mut self, name: &str, read: impl FnOnce(Variable) -> Result<Array>) -> Result<()> {
        let program = &self.built.program;
        ensure!(
            self.resumed.is_none(),
            Usage(format!("a checkpoint holds every variable: leave the input `{name}` out"))
        );
        let variable = Variable::find(program, name)?;
        ensure!(
            self.inputs.iter().all(|(other, _)| program.symbol(other) != program.symbol(name)),
            Usage(format!("the inputs give `{name}` twice"))
        );
        self.inputs.push((name.into(), read(variable)?));
        Ok(())
    }

    /// Has it start as the array in a file.
    pub fn set_from(&mut self, name: &str, path: &Path) -> Result<()> {
        self.paths.add(Role::VariableIn, [path])?;
        self.set(name, |variable| Ok(variable.read_file(path)?))
    }

    /// Has it start as the array in a file with these contents.
    pub fn set_from_bytes(&mut self, name: &str, file: &[u8]) -> Result<()> {
        self.set(name, |variable| Ok(variable.read_bytes(file)?))
    }

    /// Puts it on a station, with its inputs in place and its other variables at zero. `seed` chooses its
    /// random numbers. Without one they are fresh, or go on from the checkpoint's.
    pub fn load(self, seed: impl Into<Option<u64>>) -> Result<Run> {
        let Self { built: Built { program, .. }, source, backend, request, paths, .. } = self;
        let (given, origin) = (seed.into(), self.resumed.as_ref().map(|it| it.path.clone()));
        let (mut machine, seed, label, mut warnings) = match self.resumed {
            Some(resumed) => {
                let (Resumed { path, label, .. }, mut warnings) =
                    (&resumed, resumed.warnings.clone());
                let (shown, seed) = (path.display(), label.rest.as_ref().map(|rest| rest.seed));
                match (given, seed) {
                    (Some(given), Some(own)) => ensure!(
                        given == own,
                        "{shown} goes on with its own random numbers, from the seed {own}: leave --seed out"
                    ),
                    (Some(_), None) => warnings.push(format!(
                        "{shown} goes on with its own random numbers; version 0.1.0 kept no seed to compare"
                    )),
                    (None, _) => {}
                }
                let station = |program: &Program| simulated(program, &backend, request.clone());
                (
                    resumed.machine(program, seed.unwrap_or(0), station)?,
                    seed,
                    Some(resumed.label),
                    warnings,
                )
            }
            None => {
                let seed = given.map_or_else(fresh_seed, Ok)?;
                let inputs = self.inputs.iter().map(|(name, _)| name.clone()).collect();
                let label =
                    self.checkpointer.as_ref().map(|_| Label::new(&source, &program, seed, inputs));
                let station =
                    self.board.map_or_else(|| simulated(&program, &backend, request), Ok)?;
                (Machine::load(station, program, seed)?, Some(seed), label.transpose()?, Vec::new())
            }
        };
        warnings.extend(machine.has_failed_sdram().then(|| FAILED_SDRAM.into()));
        machine.watch_transfers(self.progress);
        self.inputs.iter().try_for_each(|(name, array)| machine.write(name, array))?;
        let read = label.iter().flat_map(|it| &it.rest).flat_map(|it| it.loads.clone()).collect();
        let files = Arc::new(Mutex::new(Files { read, ..Files::default() }));
        let noted = self.hashes_files.then(|| files.clone());
        machine.guard_files(move |access, path| {
            paths.check(access.into(), path).map_err(|why| why.to_string())?;
            noted.iter().for_each(|files| files.lock().note(access, path));
            Ok(())
        });
        let checkpointer = self.checkpointer.zip(label).map(|(it, label)| it.start(label));
        let pace = Pace::default();
        Ok(Run {
            machine,
            max_cycles: None,
            seed,
            source,
            backend,
            pace,
            files,
            checkpointer,
            origin,
            warnings,
        })
    }
}

pub(crate) fn simulated(
    program: &Program,
    backend: &Backend,
    mut request: Request,
) -> Result<Box<dyn Bus>> {
    request.config = troop_backend::config_for(program, backend)?;
    station(backend, &request)
}

/// Of a board that has several, the first.
fn station(backend: &Backend, request: &Request) -> Result<Box<dyn Bus>> {
    if let Backend::Serial(paths) = backend {
        let (boards, instead) = (paths.len(), "`troop sweep` and `troop launch` use several");
        ensure!(
            boards <= 1,
            Usage(format!("a program runs on one board, not {boards}; {instead}"))
        );
    }
    Ok(troop_backend::open(backend, request)?.swap_remove(0))
}
