//! Reading and writing a halted program's variables.

use std::ops::Range;

use troop_bus::{Batch, Bus};
use troop_fields::{Array, Kind};
use troop_object::Item;
use troop_spec::{Mesh, map::ape::*};

use crate::{Error, Machine, Result, Variable};

/// The same words of some nodes' memories, or some words of data memory.
#[derive(Clone)]
pub(crate) struct Span {
    pub nodes: Option<Range<u32>>,
    pub address: u32,
    pub words: usize,
}

impl Span {
    pub fn whole(array: &troop_object::Array, mesh: Mesh) -> Self {
        let nodes = array.element.on_nodes().then(|| 0..mesh.nodes());
        Self { nodes, address: array.address, words: array.words() as usize }
    }

    /// Those of the values among `items`.
    pub fn of_items(items: &[Item], mesh: Mesh) -> impl Iterator<Item = Self> {
        items.iter().filter_map(move |item| match item {
            Item::Value(array) => Some(Self::whole(array, mesh)),
            Item::Text(_) => None,
        })
    }

    fn slice(variable: Variable, node: u32, elements: Range<usize>) -> Result<Self> {
        let Variable { symbol, mesh } = variable;
        let (whole, each) = (Self::whole(&symbol.array, mesh), variable.kind().words());
        if node >= mesh.nodes() {
            return Err(Error::NoNode { mesh, node });
        }
        if elements.start.max(elements.end) > whole.words / each {
            let (name, asked) = (symbol.name.clone(), elements.start.max(whole.words / each));
            return Err(Error::NoElement { name, elements: whole.words / each, asked });
        }
        Ok(Self {
            nodes: whole.nodes.map(|_| node..node + 1),
            address: whole.address + (elements.start * each) as u32,
            words: elements.len() * each,
        })
    }

    pub fn total(&self) -> usize {
        self.words * self.nodes.as_ref().map_or(1, Range::len)
    }

    /// Calls `access` with the span's bus address once for each node, having chosen the node.
    fn visit<'a>(self, batch: &mut Batch<'a>, mut access: impl FnMut(&mut Batch<'a>, u32)) {
        let Some(nodes) = self.nodes else { return access(batch, DATA.at(self.address)) };
        for node in nodes {
            access(batch.set(NODE, node), NODE_MEMORY.at(self.address));
        }
    }

    pub fn read(self, batch: &mut Batch) {
        let words = self.words;
        self.visit(batch, |batch, address| {
            batch.read(address, words);
        });
    }

    pub fn store(self, bus: &mut impl Bus, words: &[u32]) -> Result<()> {
        let (mut batch, mut pieces) = (Batch::default(), words.chunks(self.words.max(1)));
        self.visit(&mut batch, |batch, address| {
            batch.write(address, pieces.next().unwrap_or_default());
        });
        batch.run(bus)?;
        Ok(())
    }
}

/// The words of the spans in order, each node by node. None of them is beyond correction.
pub(crate) fn fetch(bus: &mut impl Bus, spans: impl IntoIterator<Item = Span>) -> Result<Vec<u32>> {
    let mut batch = Batch::default();
    // A fault that stands would hide one that these reads raise.
    batch.set(CONTROL, control::ACKNOWLEDGE.mask());
    spans.into_iter().for_each(|span| span.read(&mut batch));
    let mut words = batch.get(STATUS).get(FAULT_NODE).get(FAULT_VALUE).run(bus)?;
    match words.split_off(words.len() - 3)[..] {
        [status, node, word] if status::FAULT.is_set(status) => Err(Error::Lost { node, word }),
        _ => Ok(words),
    }
}

impl Variable<'_> {
    pub(crate) fn fetch(self, bus: &mut impl Bus) -> Result<Array> {
        let by_node = fetch(bus, [Span::whole(&self.symbol.array, self.mesh)])?;
        let mut words = vec![0; by_node.len()];
        let (run, starts) = self.runs();
        for (start, piece) in starts.zip(by_node.chunks(run)) {
            words[start..][..run].copy_from_slice(piece);
        }
        Ok(Array::new(self.kind(), self.shape(), words))
    }

    pub(crate) fn store(self, bus: &mut impl Bus, array: &Array) -> Result<()> {
        self.check_kind(array)?;
        self.accepts(array.shape())?;
        let span = Span::whole(&self.symbol.array, self.mesh);
        if array.words().len() < span.total() {
            return Ok(bus.write(BROADCAST.at(span.address), array.words())?);
        }
        let (run, starts) = self.runs();
        let by_node: Vec<_> = starts.flat_map(|at| &array.words()[at..][..run]).copied().collect();
        span.store(bus, &by_node)
    }
}

impl<B: Bus> Machine<B> {
    /// The variable `name` of all nodes, in the shape of [`Variable::shape`].
    pub fn read(&mut self, name: &str) -> Result<Array> {
        let variable = Variable::find(&self.program, name)?;
        let provenance = self.provenances.get(&variable.symbol.name).cloned().unwrap_or_default();
        Ok(variable.fetch(&mut self.bus)?.with_provenance(provenance))
    }

    /// Sets the variable `name` on all nodes, from an array that [`Variable::accepts`].
    pub fn write(&mut self, name: &str, array: &Array) -> Result<()> {
        let variable = Variable::find(&self.program, name)?;
        variable.store(&mut self.bus, array)?;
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
        Span::slice(variable, node, first..end)?.store(&mut self.bus, array.words())
    }
}
