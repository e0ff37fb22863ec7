//! Makes every block fit its free registers, in the order in which it stands.
//!
//! A long-lived value without a register is stored when it is written, and loaded by each block that
//! reads it. When a block runs short, the value whose next use is furthest gives way; a constant, or
//! a word that is still in memory, needs no store for that. Afterwards each register that has no
//! home is written once, and read in the same block only.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use troop_object::Location;
use troop_spec::isa::Transfer;

use super::{
    allocate::lives,
    ir::{Area, AreaId, Block, Class, Function, Instr, Offset, Op, Reg, Unit, add_area},
    memory::Access,
};

/// One in this many registers is kept for the scheduler to work with.
const SPARE: u32 = 7;

pub fn spill(mut unit: Unit) -> Unit {
    let mut scratch = |class| {
        let area = Area { on_nodes: class == Class::Mad, scratch: true, ..Area::default() };
        add_area(&mut unit.areas, area)
    };
    let (lasting, passing) = (Class::ALL.map(&mut scratch), Class::ALL.map(&mut scratch));
    for function in &mut unit.functions {
        let homeless = homeless(function, &mut unit.areas, lasting);
        for block in 0..function.blocks.len() {
            let old = function.blocks[block].clone();
            let mut spiller = Spiller {
                limits: old
                    .free
                    .map(|free| (free.count_ones() - free.count_ones() / SPARE) as usize),
                sources: repeatable(&old, function, &unit.areas),
                function,
                areas: &mut unit.areas,
                homeless: &homeless,
                slots: passing.map(|area| Slots { area, taken: 0, free: Vec::new() }),
                held: Default::default(),
                names: FxHashMap::default(),
                body: Vec::new(),
            };
            let next_uses = next_uses(&old);
            old.instrs()
                .zip(next_uses)
                .enumerate()
                .for_each(|(point, it)| spiller.step(point, *it.0, it.1));
            let mut body = spiller.body;
            function.blocks[block].end = body.pop().unwrap_or(old.end);
            function.blocks[block].body = body;
        }
    }
    unit
}

/// Where a value can be had again.
#[derive(Clone, Copy)]
enum Source {
    Slot(Offset),
    Again(Instr),
}

/// The values that outlive a block and have no register.
fn homeless(
    function: &Function,
    areas: &mut [Area],
    lasting: [AreaId; 2],
) -> FxHashMap<Reg, Source> {
    let (lives, writes) = (lives(function), function.write_counts());
    let mut sources = FxHashMap::default();
    for instr in function.instrs() {
        if lives[instr.d.index()].is_long() && !function.homes.contains_key(&instr.d) {
            sources.entry(instr.d).or_insert_with(|| {
                if instr.is_constant() && writes[instr.d.index()] == 1 {
                    return Source::Again(*instr);
                }
                let area = lasting[function.classes[instr.d.index()] as usize];
                let words = &mut areas[area.0 as usize].words;
                *words += 1;
                Source::Slot(Offset::within(area, *words as i32 - 1))
            });
        }
    }
    sources
}

/// The results that their instruction would give again, anywhere in the block.
fn repeatable(block: &Block, function: &Function, areas: &[Area]) -> FxHashMap<Reg, Source> {
    let family = |instr: &Instr| Access::of(instr, areas).map(|access| access.family);
    let stores = block.body.iter().filter(|instr| instr.stored().is_some());
    let stored: FxHashSet<_> = stores.map(family).collect();
    let mut writes = FxHashMap::<Reg, u32>::default();
    block.body.iter().for_each(|instr| *writes.entry(instr.d).or_default() += 1);
    let is_steady = |it: Reg| function.homes.contains_key(&it) && !writes.contains_key(&it);
    let repeats = |instr: &&Instr| match instr.op {
        Op::Transfer(Transfer::Load, _) => {
            !stored.contains(&family(instr)) && instr.uses().all(is_steady)
        }
        _ => instr.is_constant(),
    };
    let instrs = block.body.iter().filter(repeats).filter(|instr| writes[&instr.d] == 1);
    instrs.map(|instr| (instr.d, Source::Again(*instr))).collect()
}

/// For each instruction: where its three operands and its result are next read.
fn next_uses(block: &Block) -> Vec<[Option<usize>; 4]> {
    let mut next = FxHashMap::default();
    let mut table = vec![[None; 4]; block.body.len() + 1];
    for (point, instr) in (0..table.len()).rev().zip(block.instrs().rev()) {
        let result = next.remove(&instr.d);
        let [a, b, c] = instr.args.map(|arg| next.get(&arg).copied());
        table[point] = [a, b, c, result];
        next.extend(instr.uses().map(|register| (register, point)));
    }
    table
}

/// The words that hold a block's own values while they are spilled.
struct Slots {
    area: AreaId,
    taken: i32,
    free: Vec<Offset>,
}

struct Spiller<'a> {
    function: &'a mut Function,
    areas: &'a mut [Area],
    homeless: &'a FxHashMap<Reg, Source>,
    sources: FxHashMap<Reg, Source>,
    slots: [Slots; 2],
    limits: [usize; 2],
    /// The values in registers, by their next use.
    held: [BTreeSet<(usize, Reg)>; 2],
    /// The register that each of them is in.
    names: FxHashMap<Reg, Reg>,
    body: Vec<Instr>,
}

impl Spiller<'_> {
    fn class(&self, value: Reg) -> Class {
        self.function.classes[value.index()]
    }

    fn source(&self, value: Reg) -> Option<Source> {
        self.homeless.get(&value).or(self.sources.get(&value)).copied()
    }

    fn is_ours(&self, value: Reg) -> bool {
        value.is_virtual() && !self.function.homes.contains_key(&value)
    }

    fn step(&mut self, point: usize, mut instr: Instr, next: [Option<usize>; 4]) {
        let Instr { d, args, at, .. } = instr;
        for value in instr.uses() {
            if self.is_ours(value) && !self.names.contains_key(&value) {
                let d = self.hold(value, point, at);
                self.body.extend(self.source(value).map(|source| match source {
                    Source::Slot(slot) => Instr::load(self.class(value), d, slot, at),
                    Source::Again(instr) => Instr { d, ..instr },
                }));
            }
        }
        instr.args = args.map(|arg| self.names.get(&arg).copied().unwrap_or(arg));
        for (value, next) in args.into_iter().zip(next) {
            self.release(value, point, next);
        }
        if !self.is_ours(d) {
            return self.body.push(instr);
        }
        match (self.homeless.get(&d), next[3]) {
            (Some(&Source::Slot(slot)), next) => {
                let name = self.hold(d, point, at);
                self.body.extend([
                    Instr { d: name, ..instr },
                    Instr::store(self.class(d), name, slot, at),
                ]);
                self.release(d, point, next);
            }
            (_, Some(next)) => {
                let d = self.hold(d, next, at);
                self.body.push(Instr { d, ..instr });
            }
            (_, None) if instr.is_constant() || instr.op == Op::Copy => {}
            (_, None) => self.body.push(Instr { d: Reg::ZERO, ..instr }),
        }
    }

    /// Finds a register for `value`, which is needed at `point`.
    fn hold(&mut self, value: Reg, point: usize, at: Location) -> Reg {
        let class = self.class(value);
        if self.held[class as usize].len() == self.limits[class as usize]
            && let Some((_, furthest)) = self.held[class as usize].pop_last()
            && let Some(name) = self.names.remove(&furthest)
            && self.source(furthest).is_none()
        {
            let slot = self.slot(class);
            self.sources.insert(furthest, Source::Slot(slot));
            self.body.push(Instr::store(class, name, slot, at));
        }
        let name = self.function.register(class);
        self.held[class as usize].insert((point, value));
        self.names.insert(value, name);
        name
    }

    /// If `value` is held for `point`: holds it for its `next` use, or lets it go.
    fn release(&mut self, value: Reg, point: usize, next: Option<usize>) {
        let class = self.class(value) as usize;
        if !self.held[class].remove(&(point, value)) {
            return;
        }
        if let Some(next) = next {
            self.held[class].insert((next, value));
            return;
        }
        self.names.remove(&value);
        if let Some(&Source::Slot(slot)) = self.sources.get(&value) {
            self.sources.remove(&value);
            self.slots[class].free.push(slot);
        }
    }

    fn slot(&mut self, class: Class) -> Offset {
        let slots = &mut self.slots[class as usize];
        slots.free.pop().unwrap_or_else(|| {
            slots.taken += 1;
            let words = &mut self.areas[slots.area.0 as usize].words;
            *words = (*words).max(slots.taken as u64);
            Offset::within(slots.area, slots.taken - 1)
        })
    }
}
