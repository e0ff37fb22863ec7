//! Loads and stores, of cells and of fields.

use super::Survey;
use crate::front::lattice::Reach;
use crate::front::sweeps::MAX_RUN;
use crate::front::sweeps::order::{Access, Index};
use crate::front::sweeps::values::{Cell, Function, Taint, Term, Traits, Value};
use crate::tree::*;
use crate::walk::Node;

/// A [`Place`], evaluated.
#[derive(Clone, PartialEq)]
pub struct Pointer {
    pub variable: VariableId,
    site: Site,
    /// Its indices, but for the site's.
    indices: Vec<Index>,
    offset: u32,
}

#[derive(Clone, PartialEq)]
enum Site {
    Unnamed,
    Shifted([Value; 5]),
    /// One of the whole grid or of each node, by these indices.
    Named {
        indices: Vec<Value>,
        is_local: bool,
    },
}

impl From<VariableId> for Pointer {
    fn from(variable: VariableId) -> Self {
        Self { variable, site: Site::Unnamed, indices: Vec::new(), offset: 0 }
    }
}

impl Pointer {
    fn plus(&self, words: u32) -> Self {
        Self { offset: self.offset + words, ..self.clone() }
    }
}

impl Survey<'_> {
    pub(super) fn pointer(&mut self, place: &Place) -> Pointer {
        let mut pointer = self.bound.get(&place.variable).cloned().unwrap_or(place.variable.into());
        let mut subscripts = place.subscripts.iter();
        while let Some(first @ &Subscript { value, extent, stride, .. }) = subscripts.next() {
            let lattice = &self.values.kernel.lattice;
            let Some(reach) = lattice.reaches.get(&value).copied() else {
                let value = self.evaluate(Node::Int(value));
                pointer.indices.push(Index { value, extent, stride });
                continue;
            };
            let site: Vec<_> = [first]
                .into_iter()
                .chain(subscripts.by_ref().take(lattice.extents.len() - 1))
                .collect();
            pointer.site = match reach {
                Reach::Shift(shift) => Site::Shifted(shift.map(|it| self.evaluate(Node::Int(it)))),
                Reach::Site | Reach::Local => Site::Named {
                    indices: site.iter().map(|it| self.evaluate(Node::Int(it.value))).collect(),
                    is_local: matches!(reach, Reach::Local),
                },
            };
        }
        pointer.plus(place.offset)
    }

    pub(super) fn is_field(&self, variable: VariableId) -> bool {
        self.values.kernel.lattice.fields.contains(&variable)
    }

    /// The part of an address that is not constant, and the part that is.
    pub(super) fn address(&mut self, pointer: &Pointer) -> (Value, u32) {
        let (variable, mut index, mut word) =
            (pointer.variable, self.values.integer(0), pointer.offset);
        for &Index { value, stride, .. } in &pointer.indices {
            let stride = self.values.integer(stride as i32);
            let words = self.values.int(IntOp::Mul, value, stride);
            match self.values.known(words) {
                Some(words) => word = word.saturating_add(words as u32),
                None => index = self.values.int(IntOp::Add, index, words),
            }
        }
        let traits = self.values.traits(index);
        let is_plain = self.values.exact(index).is_some()
            && !traits.looped
            && u64::from(word) < self.tree()[variable].words();
        if *self.indices.entry(variable).or_insert(index) != index || !is_plain {
            *self.findings.mixed.entry(variable).or_default() |= traits.varies;
        }
        self.findings.local.extend(traits.is_local.then_some(variable));
        (index, word)
    }

    pub fn is_mixed(&self, variable: VariableId) -> bool {
        self.findings.mixed.contains_key(&variable)
    }

    pub(super) fn cell(&mut self, pointer: &Pointer) -> Cell {
        let (variable, (_, word)) = (pointer.variable, self.address(pointer));
        self.findings.used.insert(variable);
        if self.is_mixed(variable) { Cell::Whole(variable) } else { Cell::Word(variable, word) }
    }

    /// What the pass has put in a cell so far, or else what it found there.
    pub(super) fn held(&mut self, cell: Cell) -> Value {
        if let Some(&value) = self.frames.iter().rev().find_map(|frame| frame.changes.get(&cell)) {
            return value;
        }
        if self.findings.residues.get(&cell) == Some(&true) {
            return self.values.zero();
        }
        let traits = match cell.variable().is_some_and(|it| self.findings.local.contains(&it)) {
            true => Traits { is_local: true, ..Traits::varying() },
            false => Traits::tainted(Taint::Carried(cell)),
        };
        self.values.enter(Term::Initial(cell), traits)
    }

    pub(super) fn load(&mut self, from: &Pointer) -> Value {
        if self.is_field(from.variable) {
            return self.touch(from, 1, false);
        }
        let (variable, cell, (index, word)) = (from.variable, self.cell(from), self.address(from));
        let is_integer = !self.tree()[variable].element.on_nodes();
        let is_set = self.findings.written.contains(&cell);
        if let Some(exact) = (is_integer && !is_set)
            .then(|| self.values.stored_integer(variable, index, word))
            .flatten()
        {
            return exact;
        }
        let mut parts = vec![index];
        if is_set {
            let mut held = self.held(cell);
            // Where sites choose among the words, one may read what another has set.
            if self.findings.mixed.get(&variable) == Some(&true)
                && !self.findings.local.contains(&variable)
            {
                held = self.values.unknown(Traits::tainted(Taint::Carried(cell)));
            }
            let held = self.as_guarded(held);
            if self.values.traits(held).taint == Some(Taint::Carried(cell)) {
                self.carried.entry(cell).or_insert(self.at);
            }
            if is_integer {
                self.deliver(&[held]);
            }
            if matches!(cell, Cell::Word(..)) {
                return held;
            }
            parts.push(held);
        }
        self.values.apply(Function::Load(variable, word), &parts)
    }

    /// Where each number of a run starts. Here a double is one number, at its first word.
    fn numbers(&self, run: &Pointer, words: u32) -> impl Iterator<Item = u32> + use<> {
        (0..words).step_by(self.tree()[run.variable].element.part_words() as usize)
    }

    /// Sets a run of words to one value.
    pub(super) fn store(&mut self, to: &Pointer, words: u32, value: Value) {
        if self.is_field(to.variable) {
            let element = self.touch(to, words, true);
            if !matches!(to.site, Site::Named { is_local: true, .. }) {
                self.deliver(&[element]);
                self.take_effect(value);
            }
            return;
        }
        if words > MAX_RUN {
            self.findings.mixed.entry(to.variable).or_default();
        }
        for word in self.numbers(to, if self.is_mixed(to.variable) { 1 } else { words }) {
            let (cell, mut value) = (self.cell(&to.plus(word)), value);
            if let Cell::Whole(_) = cell {
                let (index, before) = (self.address(to).0, self.held(cell));
                let kept = Some(before).filter(|&it| !self.is_initial(it, cell)).unwrap_or(value);
                value = self.values.unknown(self.values.traits_of(&[value, index, kept]));
            }
            self.set(cell, value);
        }
    }

    pub(super) fn copy(&mut self, to: &Pointer, from: &Pointer, words: u32) {
        if self.is_field(from.variable) {
            let run = self.touch(from, words, false);
            if words == 1 || words > MAX_RUN || self.is_field(to.variable) {
                return self.store(to, words, run);
            }
            for word in self.numbers(to, words) {
                let value = self.values.apply(Function::Other("word", word as usize), &[run]);
                self.store(&to.plus(word), 1, value);
            }
        } else if words > MAX_RUN {
            self.findings.mixed.entry(from.variable).or_default();
            let run = self.load(from);
            self.store(to, words, run);
        } else {
            let values: Vec<_> =
                self.numbers(from, words).map(|word| self.load(&from.plus(word))).collect();
            if self.is_field(to.variable) {
                let run = self.values.apply(Function::Other("run", 0), &values);
                return self.store(to, words, run);
            }
            self.numbers(to, words)
                .zip(values)
                .for_each(|(word, value)| self.store(&to.plus(word), 1, value));
        }
    }

    /// Passes words to another module, which is taken to change only those of the sweep's own site.
    pub(super) fn lend(&mut self, pointer: &Pointer, words: u32) {
        let is_own = match &pointer.site {
            Site::Shifted(shift) => shift.iter().all(|&it| self.values.known(it) == Some(0)),
            _ => !self.is_field(pointer.variable),
        };
        if is_own && self.tree()[pointer.variable].element.on_nodes() {
            let value = self.values.unknown(Traits { is_local: true, ..Traits::varying() });
            self.store(pointer, words, value);
        } else if self.is_field(pointer.variable) {
            self.touch(pointer, words, false);
        }
    }

    /// Notes an access to a field, and gives what it finds.
    fn touch(&mut self, pointer: &Pointer, words: u32, is_store: bool) -> Value {
        let Pointer { variable, site, indices, offset } = pointer.clone();
        let (shift, mut parts, traits) = match site {
            Site::Shifted(shift) => (Some(shift), shift.into(), Traits::varying()),
            Site::Named { indices, is_local } => {
                (None, indices, Traits { is_local, ..Traits::default() })
            }
            Site::Unnamed => {
                (None, Vec::new(), Traits { is_local: !indices.is_empty(), ..Traits::default() })
            }
        };
        parts.extend(indices.iter().map(|it| it.value));
        parts.extend([offset, words].map(|it| self.values.integer(it as i32)));
        let term = Term::Apply(Function::Load(variable, self.field_stores), parts.clone());
        let found = self.values.enter(term, traits.with(self.values.traits_of(&parts)));
        self.field_stores += u32::from(is_store);
        if !traits.is_local {
            let is_whole = parts.len() == 2;
            let own = (!is_whole).then_some((indices, offset, words));
            let (guards, loops, at) = (self.guards(), self.loops.clone(), self.at);
            let planes = self.planes();
            self.accesses.push(Access {
                variable,
                shift,
                planes,
                own,
                is_store,
                guards,
                loops,
                at,
            });
        }
        found
    }
}
