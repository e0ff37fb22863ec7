//! Reading and writing a halted program's variables.

use std::ops::Range;

use troop_bus::{Batch, Bus};
use troop_fields::{Array, Kind};
use troop_spec::map::ape::*;

use crate::{
    Access, Error, Machine, Result, Variable,
    span::{BLOCK_WORDS, Span, fetch, fetch_by},
};

/// How far the host has come with a whole variable.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The variable's name.
    pub name: &'a str,
    /// Whether it goes to the station, or comes from it.
    pub access: Access,
    /// The bytes that have been moved.
    pub done: u64,
    /// The bytes to move in all.
    pub bytes: u64,
}

pub(crate) type Watcher = Box<dyn FnMut(Progress) + Send>;

impl Variable<'_> {
    fn reporter(self, access: Access, words: usize, watcher: &mut Watcher) -> impl FnMut(f64) {
        let (name, bytes) = (&self.symbol.name, 4 * words as u64);
        move |share| watcher(Progress { name, access, done: (share * bytes as f64) as u64, bytes })
    }

    pub(crate) fn fetch(self, bus: &mut impl Bus, watcher: &mut Watcher) -> Result<Array> {
        let span = Span::whole(&self.symbol.array, self.mesh);
        let reporter = self.reporter(Access::Save, span.total(), watcher);
        let by_node = fetch_by(&[span], |batch| batch.run_watched(bus, reporter))?;
        let mut words = vec![0; by_node.len()];
        let (run, starts) = self.runs();
        for (start, piece) in starts.zip(by_node.chunks(run)) {
            words[start..][..run].copy_from_slice(piece);
        }
        Ok(Array::new(self.kind(), self.shape(), words))
    }

    pub(crate) fn store(
        self,
        bus: &mut impl Bus,
        array: &Array,
        watcher: &mut Watcher,
    ) -> Result<()> {
        let widened = self.kind().is_double().then(|| array.widened()).flatten();
        let array = widened.as_ref().unwrap_or(array);
        self.check_kind(array)?;
        self.accepts(array.shape())?;
        let (span, words) = (Span::whole(&self.symbol.array, self.mesh), array.words());
        let reporter = self.reporter(Access::Load, words.len(), watcher);
        if words.len() < span.total() {
            let mut batch = Batch::default();
            for (address, block) in
                (span.address..).step_by(BLOCK_WORDS).zip(words.chunks(BLOCK_WORDS))
            {
                batch.write(BROADCAST.at(address), block);
            }
            batch.run_watched(bus, reporter)?;
        } else {
            let (run, starts) = self.runs();
            let by_node: Vec<_> = starts.flat_map(|at| &words[at..][..run]).copied().collect();
            span.write(&by_node).run_watched(bus, reporter)?;
        }
        Ok(())
    }
}

impl<B: Bus> Machine<B> {
    /// Has `watcher` told now and then of each whole variable that is being moved, by the caller or for the
    /// program's `load` and `save`. The last that it hears of one is that all is done.
    pub fn watch_transfers(&mut self, watcher: impl FnMut(Progress) + Send + 'static) {
        self.watcher = Box::new(watcher);
    }

    /// The variable `name` of all nodes, in the shape of [`Variable::shape`].
    pub fn read(&mut self, name: &str) -> Result<Array> {
        let variable = Variable::find(&self.program, name)?;
        let provenance = self.provenances.get(&variable.symbol.name).cloned().unwrap_or_default();
        Ok(variable.fetch(&mut self.bus, &mut self.watcher)?.with_provenance(provenance))
    }

    /// Sets the variable `name` on all nodes, from an array that [`Variable::accepts`]. Reals may be given for doubles.
    pub fn write(&mut self, name: &str, array: &Array) -> Result<()> {
        let variable = Variable::find(&self.program, name)?;
        variable.store(&mut self.bus, array, &mut self.watcher)?;
        self.provenances.insert(variable.symbol.name.clone(), array.provenance().clone());
        Ok(())
    }

    /// The elements of the real variable `name`, in the order of [`read`](Self::read).
    pub fn read_reals(&mut self, name: &str) -> Result<Vec<f32>> {
        let array = self.read(name)?;
        match array.kind() {
            Kind::Real => Ok(array.words().iter().copied().map(f32::from_bits).collect()),
            needed => Err(Error::Kind { name: name.into(), found: Kind::Real, needed }),
        }
    }

    /// Sets all the elements of the real variable `name`, in that order.
    pub fn write_reals(&mut self, name: &str, reals: &[f32]) -> Result<()> {
        let whole = Some(Variable::find(&self.program, name)?.shape());
        let shape = whole
            .filter(|it| it.iter().product::<usize>() == reals.len())
            .unwrap_or(vec![reals.len()]);
        self.write(
            name,
            &Array::new(Kind::Real, shape, reals.iter().map(|it| it.to_bits()).collect()),
        )
    }

    /// Some elements of `name` on one node, numbered from 0 with the last index fastest. Integers
    /// are the same for every node.
    pub fn read_slice(&mut self, name: &str, node: u32, elements: Range<usize>) -> Result<Array> {
        let variable = Variable::find(&self.program, name)?;
        let shape = vec![elements.len()];
        let words = fetch(&mut self.bus, [Span::slice(variable, node, elements)?])?;
        Ok(Array::new(variable.kind(), shape, words))
    }

    /// Sets the elements of `name` on one node from number `first` on, to those of `array`.
    pub fn write_slice(
        &mut self,
        name: &str,
        node: u32,
        first: usize,
        array: &Array,
    ) -> Result<()> {
        let variable = Variable::find(&self.program, name)?;
        variable.check_kind(array)?;
        let end = first.saturating_add(array.shape().iter().product());
        Span::slice(variable, node, first..end)?.write(array.words()).run(&mut self.bus)?;
        Ok(())
    }
}
