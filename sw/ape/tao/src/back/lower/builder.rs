//! Lays down one function's blocks, and knows which earlier values are still good.

use rustc_hash::FxHashMap;
use troop_object::Location;
use troop_spec::isa::{Flags, MadOp, Relation};

use super::linear::{Linear, Span};
use crate::{
    back::ir::{Block, Class, Function, Instr, Loop, Op, Reg, Role},
    math,
};

/// A block that may not have been laid down yet.
#[derive(Clone, Copy, Debug)]
pub struct Label(pub usize);

/// A stretch of code that runs under one condition. A value is good while its scope is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope(usize);

/// What is known of an integer register.
#[derive(Clone, Copy, Debug)]
pub struct Fact {
    pub span: Span,
    /// How many of the open loops change it.
    pub level: usize,
}

/// A loop whose body is being laid down.
pub struct OpenLoop {
    pub header: usize,
    /// The scope of the block before it, and that of its body.
    pub scopes: [Scope; 2],
    /// How many more values may move out of it.
    pub room: u32,
    /// Nothing in it is seen from outside, so a fault in its first pass may come early.
    pub silent: bool,
    /// Whenever the loop around it runs a pass, it runs one too.
    pub certain: bool,
    pub counter: Option<Counter>,
}

/// The counter of a `do`, and the multiples of it that step along with it.
pub struct Counter {
    pub value: Reg,
    pub first: Linear,
    pub step: i32,
    /// A factor, the register that carries that multiple, and its value in this pass.
    pub multiples: Vec<(i32, Reg, Reg)>,
}

/// Where an integer was computed.
#[derive(Clone, Copy, Debug)]
pub struct Computed {
    pub register: Reg,
    pub scope: Scope,
    pub block: usize,
}

#[derive(Default)]
pub struct Builder {
    pub function: Function,
    /// The source of what is emitted next.
    pub at: Location,
    /// How many instructions have been emitted.
    pub size: usize,
    pub loops: Vec<OpenLoop>,
    pub facts: Vec<Fact>,
    pub computed: FxHashMap<(Op, [Reg; 2]), Computed>,
    /// For a remainder: what it is in terms of its dividend and its quotient.
    pub definitions: FxHashMap<Reg, Linear>,
    labels: Vec<usize>,
    scopes: Vec<Scope>,
    open: Vec<bool>,
}

impl Builder {
    pub const OUTERMOST: Scope = Scope(0);

    pub fn new(role: Role) -> Self {
        let function = Function::new(role);
        let mut builder = Self {
            facts: vec![Fact { span: Span::ANY, level: 0 }; function.classes.len()],
            function,
            scopes: vec![Self::OUTERMOST],
            open: vec![true],
            ..Self::default()
        };
        builder.function.blocks.push(Block::new(builder.at));
        builder
    }

    pub fn register(&mut self, class: Class) -> Reg {
        self.facts.push(Fact { span: Span::ANY, level: self.loops.len() });
        self.function.register(class)
    }

    /// The number of the block being laid down.
    pub fn block(&self) -> usize {
        self.function.blocks.len() - 1
    }

    pub fn append<const N: usize>(&mut self, block: usize, op: Op, d: Reg, args: [Reg; N]) {
        self.size += 1;
        self.function.blocks[block].body.push(Instr::new(op, d, args, self.at));
    }

    /// Emits an instruction that has no result.
    pub fn effect<const N: usize>(&mut self, op: Op, args: [Reg; N]) {
        self.append(self.block(), op, Reg::ZERO, args);
    }

    /// Emits an instruction, and returns its result.
    pub fn value<const N: usize>(&mut self, class: Class, op: Op, args: [Reg; N]) -> Reg {
        let d = self.register(class);
        self.append(self.block(), op, d, args);
        d
    }

    /// Ends the block, and starts the next. Jumps and branches name labels until [`Self::finish`].
    pub fn end<const N: usize>(&mut self, op: Op, args: [Reg; N]) {
        let block = self.block();
        self.size += 1;
        self.function.blocks[block].end = Instr::new(op, Reg::ZERO, args, self.at);
        self.function.blocks.push(Block::new(self.at));
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(usize::MAX);
        Label(self.labels.len() - 1)
    }

    /// Starts the block that `label` names.
    pub fn place(&mut self, label: Label) {
        self.end(Op::Fall, []);
        self.name(label);
    }

    /// Lets `label` name the block just started.
    pub fn name(&mut self, label: Label) {
        self.labels[label.0] = self.block();
    }

    pub fn scope(&self) -> Scope {
        self.scopes[self.scopes.len() - 1]
    }

    pub fn is_open(&self, scope: Scope) -> bool {
        self.open[scope.0]
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(Scope(self.open.len()));
        self.open.push(true);
    }

    pub fn close_scope(&mut self) {
        let scope = self.scope();
        self.open[scope.0] = false;
        self.scopes.pop();
    }

    /// Ends the last block with `op`.
    pub fn finish(mut self, op: Op, operand: Reg) -> Function {
        self.end(op, [operand]);
        let mut function = self.function;
        function.blocks.pop();
        for block in &mut function.blocks {
            if let Op::Jump(target) | Op::Branch(.., target) = &mut block.end.op {
                *target = self.labels[*target];
            }
        }
        for Loop { blocks, .. } in function.loops.clone() {
            function.blocks[blocks].iter_mut().for_each(|block| block.depth += 1);
        }
        function
    }
}

impl math::Builder for Builder {
    type Value = Reg;

    fn constant(&mut self, bits: u32) -> Reg {
        self.value(Class::Mad, Op::Constant(bits), [])
    }

    fn operate(&mut self, op: MadOp, operands: [Reg; 3]) -> Reg {
        self.value(Class::Mad, Op::Mad(op), operands)
    }

    fn compare(&mut self, a: Reg, relation: Relation, b: Reg) -> Reg {
        self.value(Class::Mad, Op::Relate(MadOp::Compare, relation, Flags::NONE), [a, b])
    }

    fn raise(&mut self, flags: Flags, a: Reg, relation: Relation, b: Reg) {
        self.effect(Op::Relate(MadOp::Raise, relation, flags), [a, b]);
    }
}
