//! What the host does for a program: the system services, and starting its handler.

use std::path::{Path, PathBuf};

use troop_bus::{Batch, Bus};
use troop_object::{Item, Preset, Service};
use troop_spec::map::ape::*;

use crate::{
    Error, Failure, Line, Machine, Result, Stop, Variable,
    load::add_presets,
    span::{Span, fetch},
    write_file,
};

/// A program's own way to end after an exception.
#[derive(Default)]
pub(crate) struct Handler {
    pub entry: Option<u32>,
    /// The exception that it is running for.
    pub cause: Option<Failure>,
}

/// What a program is about to do with a file, or the host with a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The variable is set.
    Load,
    /// The variable is read, to replace the file.
    Save,
}

pub(crate) type Guard = Box<dyn FnMut(Access, &Path) -> std::result::Result<(), String> + Send>;

impl<B: Bus> Machine<B> {
    /// Has `guard` asked before each `load` and `save`. Its refusal is the program's failure.
    pub fn guard_files(
        &mut self,
        guard: impl FnMut(Access, &Path) -> std::result::Result<(), String> + Send + 'static,
    ) {
        self.guard = Box::new(guard);
    }

    /// The line of the latest [`Stop::Output`].
    pub fn line(&self) -> Option<&Line> {
        self.line.as_ref()
    }

    /// Does what a trap asks for, and gives the stop if it is one.
    pub(crate) fn serve(&mut self, code: u32) -> Result<Option<Stop>> {
        let service = self.program.services.get(code as usize).cloned();
        let message = match service.map(|service| self.provide(service)) {
            Some(Err(error @ (Error::File { .. } | Error::Refused(_)))) => error.to_string(),
            Some(outcome) => return outcome,
            None => format!("trap {code} has no meaning in this program"),
        };
        Ok(Some(self.failure(message)))
    }

    fn failure(&self, message: String) -> Stop {
        Stop::Failure(Failure::new(&self.program, self.pc.saturating_sub(1), None, message))
    }

    fn provide(&mut self, service: Service) -> Result<Option<Stop>> {
        let mesh = self.program.mesh;
        match service {
            Service::Exit => return Ok(Some(Stop::Exit)),
            Service::Fail(message) => return Ok(Some(self.failure(message))),
            Service::Handled => {
                let cause = self.handler.cause.take().map(Stop::Failure);
                return Ok(
                    cause.or_else(|| Some(self.failure("no exception is being handled".into())))
                );
            }
            Service::Pause => return Ok(Some(Stop::Pause)),
            Service::Write(items) => {
                let line = self.gather(items)?;
                return Ok(Some(Stop::Output(self.line.insert(line).spell().join(" "))));
            }
            Service::TrapOn(flags, entry) => {
                self.handler.entry = entry;
                self.bus.set(TRAP_FLAGS, flags.into())?;
            }
            Service::Timer(array) if array.element.on_nodes() => {
                let seconds = self.loaded.elapsed().as_secs_f32();
                self.bus.write(BROADCAST.at(array.address), &[seconds.to_bits()])?;
            }
            Service::Timer(array) => {
                self.bus.write(DATA.at(array.address), &[self.counters.cycles as u32])?;
            }
            Service::Seed(array) => {
                let (seed, mut batch) =
                    (fetch(&mut self.bus, [Span::whole(&array, mesh)])?[0], Batch::default());
                add_presets(&mut batch, &self.program, seed.into(), Preset::is_seeded);
                batch.run(&mut self.bus)?;
            }
            Service::Load(symbol, name) => {
                let variable = Variable { symbol: &symbol, mesh };
                let array = variable.read_file(&self.path(Access::Load, name)?)?;
                variable.store(&mut self.bus, &array, &mut self.watcher)?;
                self.provenances.insert(symbol.name.clone(), array.provenance().clone());
            }
            Service::Save(symbol, name) => {
                let array =
                    Variable { symbol: &symbol, mesh }.fetch(&mut self.bus, &mut self.watcher)?;
                let provenance = self.provenances.get(&symbol.name).cloned().unwrap_or_default();
                write_file(&array.with_provenance(provenance), &self.path(Access::Save, name)?)?;
            }
        }
        Ok(None)
    }

    fn path(&mut self, access: Access, name: Vec<Item>) -> Result<PathBuf> {
        let path = PathBuf::from(self.gather(name)?.spell().concat());
        (self.guard)(access, &path).map(|()| path).map_err(Error::Refused)
    }

    fn gather(&mut self, items: Vec<Item>) -> Result<Line> {
        let words = match self.lookahead.as_mut().and_then(|it| it.values.take()) {
            Some(words) => words,
            None => fetch(&mut self.bus, Span::of_items(&items, self.program.mesh))?,
        };
        Ok(Line { items, mesh: self.program.mesh, words })
    }

    /// Sends the program to its handler, if it has one for `failure`; or else gives the failure back.
    pub(crate) fn handle(&mut self, failure: Failure) -> Result<Option<Stop>> {
        let is_first = failure.fault == Some(Fault::Exception) && self.handler.cause.is_none();
        let Some(entry) = self.handler.entry.filter(|_| is_first) else {
            return Ok(Some(Stop::Failure(failure)));
        };
        // Only a reset enables every node. What it clears is kept here.
        (self.earlier, self.before_reset) = (self.report()?, self.counters);
        (self.handler.cause, self.pc, self.idle_cycles) = (Some(failure), entry, 0);
        let mut batch = Batch::default();
        batch
            .set(CONTROL, control::RESET.mask())
            .set(TRAP_FLAGS, 0)
            .set(PC, entry)
            .run(&mut self.bus)?;
        Ok(None)
    }
}
