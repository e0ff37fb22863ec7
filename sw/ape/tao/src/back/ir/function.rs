//! Blocks, functions and the whole program.

use std::{collections::BTreeSet, ops::Range};

use rustc_hash::{FxHashMap, FxHashSet};
use troop_object::{Check, Import, Location, Preset, Service};
use troop_spec::isa::{Transfer, ZOp};

use super::{Area, AreaId, Class, Instr, Op, Reg, Schedule};
use crate::tree::SubroutineId;

#[derive(Clone, Debug)]
pub struct Block {
    pub body: Vec<Instr>,
    pub end: Instr,
    /// How many loops it is in.
    pub depth: u32,
    /// Once registers are allocated: those of each class that are left for its own values.
    pub free: [u128; 2],
    /// The statement that starts here, if a debugger may stop at it.
    pub stop: Option<Location>,
    /// Once it is scheduled: its words.
    pub words: Schedule,
}

impl Block {
    pub fn new(end: Instr) -> Self {
        Self {
            body: Vec::new(),
            end,
            depth: 0,
            free: Class::ALL.map(Class::registers),
            stop: None,
            words: Schedule::default(),
        }
    }

    pub fn instrs(&self) -> impl DoubleEndedIterator<Item = &Instr> {
        self.body.iter().chain([&self.end])
    }

    pub fn instrs_mut(&mut self) -> impl Iterator<Item = &mut Instr> {
        self.body.iter_mut().chain([&mut self.end])
    }
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub blocks: Range<usize>,
    pub at: Location,
    /// How often it goes round, if that is known.
    pub passes: Option<u64>,
    /// The passes of the source's loop in each of its own.
    pub copies: u64,
    /// It runs long enough to be worth the code of software pipelining.
    pub is_hot: bool,
}

/// What a function is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Main,
    Subroutine(SubroutineId),
    /// The host starts it after an exception, and it calls the subroutine.
    Handler(SubroutineId),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub role: Role,
    /// In the order of the program; a value's block comes before those that use it.
    pub blocks: Vec<Block>,
    /// Inner loops before outer ones. The block before a loop is the only way in, and the block
    /// after it the only way out; neither is reached or left in another way.
    pub loops: Vec<Loop>,
    /// The class of each register.
    pub classes: Vec<Class>,
    /// The values that the source brackets or assigns, which no normal may take in.
    pub rounded: FxHashSet<Reg>,
    /// Once registers are allocated: the machine's register for each that outlives a block.
    pub homes: FxHashMap<Reg, u8>,
}

impl Function {
    pub fn new(role: Role) -> Self {
        let classes = vec![Class::Z, Class::Mad, Class::Z];
        let (blocks, loops, rounded, homes) = Default::default();
        Self { role, blocks, loops, classes, rounded, homes }
    }

    pub fn register(&mut self, class: Class) -> Reg {
        self.classes.push(class);
        Reg(self.classes.len() as u32 - 1)
    }

    pub fn instrs(&self) -> impl Iterator<Item = &Instr> {
        self.blocks.iter().flat_map(Block::instrs)
    }

    /// The loops whose passes the scheduler will try to pipeline.
    pub fn pipelined(&self) -> impl Iterator<Item = &Loop> {
        self.loops.iter().filter(|it| it.is_hot && it.blocks.len() == 1)
    }

    /// The blocks that may run after `block`.
    pub fn successors(&self, block: usize) -> impl Iterator<Item = usize> + use<> {
        let (target, falls) = match self.blocks[block].end.op {
            Op::Jump(target) => (Some(target), false),
            Op::Branch(.., target) => (Some(target), true),
            Op::Return | Op::Stop(_) => (None, false),
            _ => (None, true),
        };
        target.into_iter().chain((falls && block + 1 < self.blocks.len()).then_some(block + 1))
    }

    /// How many instructions read each register.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.classes.len()];
        self.instrs().flat_map(|instr| instr.args).for_each(|reg| counts[reg.index()] += 1);
        counts
    }

    /// How many instructions write each register.
    pub fn write_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.classes.len()];
        self.instrs().for_each(|instr| counts[instr.d.index()] += 1);
        counts
    }

    /// Whether it reaches memory through the address of an argument.
    fn follows_references(&self) -> bool {
        self.instrs().any(|instr| match instr.op {
            Op::Transfer(transfer, offset) => transfer != Transfer::Send && offset.area.is_none(),
            Op::Z(op, offset) => matches!(op, ZOp::Load | ZOp::Store) && offset.area.is_none(),
            _ => false,
        })
    }

    /// How many levels of loops a loop holds; `None` if it calls a subroutine or the host.
    pub fn levels_within(&self, blocks: &Range<usize>) -> Option<u32> {
        let own = self.blocks[blocks.start].depth;
        self.blocks[blocks.clone()].iter().try_fold(0, |levels, block| match block.end.op {
            Op::Call(_) | Op::Trap(_) => None,
            _ => Some(levels.max(block.depth - own)),
        })
    }
}

/// The innermost loop of each block.
pub struct Nesting(Vec<Option<Range<usize>>>);

impl Nesting {
    pub fn of(function: &Function) -> Self {
        let mut innermost = vec![None; function.blocks.len()];
        for Loop { blocks, .. } in function.loops.iter().rev() {
            innermost[blocks.clone()].fill(Some(blocks.clone()));
        }
        Self(innermost)
    }

    /// If a value from block `first` is read in block `last` by a loop that `first` is not in, the
    /// last block of the outermost such loop: the value has to last that long.
    pub fn held_until(&self, first: usize, last: usize) -> Option<usize> {
        let around =
            std::iter::successors(self.0[last].as_ref(), |it| self.0[it.start - 1].as_ref());
        around.take_while(|blocks| blocks.start > first).last().map(|blocks| blocks.end - 1)
    }
}

/// A whole program.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// The main program, and then the subroutines that were not inlined.
    pub functions: Vec<Function>,
    pub areas: Vec<Area>,
    /// Each with the areas that the addresses of its values count from. A handler is a function's number.
    pub services: Vec<(Service, Vec<AreaId>)>,
    pub checks: Vec<Check>,
    pub imports: Vec<Import>,
    /// The area that holds [`Preset::ALL`], and those of them that are used.
    pub presets: (AreaId, BTreeSet<Preset>),
}

impl Unit {
    /// Runs a pass on each function. One that follows no reference is shown that no area escapes, since
    /// only a reference can be another name for an area.
    pub fn map(self, mut pass: impl FnMut(Function, &[Area]) -> Function) -> Self {
        let private = self.areas.iter().map(|area| Area { escapes: false, ..area.clone() });
        let private: Vec<_> = private.collect();
        let functions = self.functions.into_iter().map(|function| {
            let areas = if function.follows_references() { &self.areas } else { &private };
            pass(function, areas)
        });
        Self { functions: functions.collect(), ..self }
    }
}

/// Enters one more area.
pub fn add_area(areas: &mut Vec<Area>, area: Area) -> AreaId {
    areas.push(area);
    AreaId(areas.len() as u32 - 1)
}
