//! A program after parsing and type checking: structured statements over scalar expressions.
//!
//! Complex numbers, matrices and records have been taken apart into reals. Expressions live in the
//! [`Tree`]'s tables and name each other by number, so they can be shared. An expression has no
//! value of its own: each statement that uses it evaluates it anew, and **once**, however often it
//! refers to it. Operands are evaluated from left to right, which orders the draws of `random`.

use std::ops::Index;

use rustc_hash::FxHashSet;
use troop_object::{Array, Form, Symbol};
pub use troop_object::{Element, Location, Type};
use troop_spec::isa::{Flags, Relation};

use crate::Options;

/// A source file, kept for listings.
#[derive(Clone, Debug)]
pub struct Source {
    /// Its name as messages show it.
    pub name: String,
    pub text: String,
}

macro_rules! tables {
    ($($(#[$doc:meta])* $table:ident: $item:ident by $id:ident, $add:ident;)+) => {
        #[derive(Clone, Debug)]
        pub struct Tree {
            pub options: Options,
            /// It is to be linked with others.
            pub is_module: bool,
            /// Whether it declares a lattice. A disabled node then draws no random number.
            pub has_lattice: bool,
            /// The files that [`Location::file`] counts.
            pub sources: Vec<Source>,
            /// The real expressions that are doubles.
            pub doubles: FxHashSet<RealId>,
            /// The main program.
            pub body: Vec<Statement>,
            $($(#[$doc])* pub $table: Vec<$item>,)+
        }

        impl Tree {
            pub fn new(options: Options, is_module: bool) -> Self {
                let (has_lattice, sources, doubles, body) = Default::default();
                Self { options, is_module, has_lattice, sources, doubles, body, $($table: Vec::new()),+ }
            }

            $(#[doc = concat!("Enters one more [`", stringify!($item), "`].")]
            pub fn $add(&mut self, item: $item) -> $id {
                self.$table.push(item);
                $id(self.$table.len() as u32 - 1)
            })+
        }

        $(#[doc = concat!("The number of one [`", stringify!($item), "`] in a [`Tree`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl Index<$id> for Tree {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        })+
    };
}

tables! {
    /// Every variable, parameter and temporary.
    variables: Variable by VariableId, variable;
    /// Every subroutine. None calls itself, even through others.
    subroutines: Subroutine by SubroutineId, subroutine;
    /// The types of `declarations`, each after those that it is made of.
    types: Type by TypeId, ty;
    /// The names that the user has declared.
    declarations: Declaration by DeclarationId, declaration;
    ints: Int by IntId, int;
    reals: Real by RealId, real;
    /// The conditions of the Z-CPU.
    tests: Test by TestId, test;
    /// The conditions of the nodes.
    locals: Local by LocalId, local;
}

impl Tree {
    pub fn is_double(&self, id: RealId) -> bool {
        self.doubles.contains(&id)
    }
}

/// A variable. It starts at zero.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name, for symbols and messages.
    pub name: String,
    /// Integers live on the Z-CPU, the rest on the nodes. A record counts as an array of reals.
    pub element: Element,
    /// Its extents as files show them: the array's, then the matrix's. Empty for a scalar.
    pub shape: Vec<u32>,
    pub scope: Scope,
    /// Whether its first three indices are tiled over the mesh.
    pub distributed: bool,
    /// Whether it was declared `register` or `physreg`.
    pub register: bool,
    /// Whether a library keeps part of an expression in it, so that a store need not round.
    pub loose: bool,
    /// Its declaration.
    pub at: Location,
}

impl Variable {
    /// What the host knows of it, if it lies at `address`.
    pub fn symbol(&self, address: u32) -> Symbol {
        let array = Array { element: self.element, shape: self.shape.clone(), address };
        Symbol { name: self.name.clone(), array, distributed: self.distributed }
    }

    /// What the linker knows of it.
    pub fn form(&self) -> Form {
        Form(self.element, self.shape.clone())
    }

    pub fn is_scalar_integer(&self) -> bool {
        self.element == Element::Integer && self.shape.is_empty()
    }

    /// The words that it takes; a complex number is two, the real part first.
    pub fn words(&self) -> u64 {
        let element = self.element.words().into();
        self.shape.iter().fold(element, |words: u64, &extent| words.saturating_mul(extent.into()))
    }
}

/// Who can see a [`Variable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Everyone, and the host by its name.
    Global,
    /// Not the host: a subroutine's local, or a temporary.
    Hidden,
    /// A parameter: a scalar integer by value, anything else by reference.
    Parameter,
    /// It is another module's.
    External,
}

/// A variable as its user declared it, for the debugger.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// What it has in each memory that it takes, the nodes' first.
    pub variables: Vec<VariableId>,
    pub ty: TypeId,
    /// The subroutine that it belongs to.
    pub routine: Option<SubroutineId>,
}

#[derive(Clone, Debug)]
pub struct Subroutine {
    pub name: String,
    pub parameters: Vec<VariableId>,
    /// The variables that no one else uses. Each call sets them to zero.
    pub locals: Vec<VariableId>,
    pub at: Location,
    /// It is another module's, and has no body here.
    pub external: bool,
    pub body: Vec<Statement>,
}

impl From<VariableId> for Place {
    /// The variable's first word.
    fn from(variable: VariableId) -> Self {
        Self { variable, subscripts: Vec::new(), offset: 0 }
    }
}

/// A word of a variable: `offset` plus the sum of each subscript times its stride.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub variable: VariableId,
    /// The indices of the array and then of the matrix. The back end checks them.
    pub subscripts: Vec<Subscript>,
    /// A constant number of words: a field, a component or an imaginary part.
    pub offset: u32,
}

/// One index of a [`Place`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subscript {
    /// Its value. In a variable of the nodes it may carry a direction.
    pub value: IntId,
    /// It must be below this.
    pub extent: u32,
    /// The words from one value to the next.
    pub stride: u32,
    pub at: Location,
}

/// An integer expression. Arithmetic wraps.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Int {
    /// A number; `right` and the like are [`towards`](troop_spec::isa::address::towards).
    Constant(i32),
    /// A word of an integer variable.
    Read(Place),
    /// Where a word lies in its memory.
    Address(Place),
    /// An operation. −i is 0 − i, and |i| is the greater of i and −i.
    Binary(IntOp, IntId, IntId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    /// The quotient, truncated.
    Div,
    /// The remainder, with the sign of the dividend.
    Mod,
    Min,
    Max,
}

/// A real expression, with a value on each node. It may be a double, whose [`Place`] is its first word.
#[derive(Clone, Debug, PartialEq)]
pub enum Real {
    Constant(f32),
    /// A word of a variable of the nodes.
    Read(Place),
    /// An integer, rounded to nearest.
    FromInt(IntId),
    /// `node_x`, `node_y` or `node_z`, by its axis.
    Coordinate(usize),
    /// `node_id`.
    NodeId,
    /// The next number of the node's stream.
    Random,
    Unary(Unary, RealId),
    Binary(Binary, RealId, RealId),
    /// a × b + c, rounded once.
    Fma(RealId, RealId, RealId),
    /// The real (0) or imaginary (1) part of (a + bi) / (c + di).
    Quotient(usize, [RealId; 4]),
    /// c where a equals b, and else 0.
    IfEqual([RealId; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// Its operand, which is neither fused with what uses it nor regrouped.
    Round,
    /// Its operand, which the user knows to depend on the mesh.
    Local,
    /// Its operand, as a real or as a double.
    Single,
    Double,
    Negate,
    Abs,
    Floor,
    Sqrt,
    Isqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Tanh,
    GlobalSum,
    GlobalMin,
    GlobalMax,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    /// √(a² + b²).
    Hypot,
    Pow,
    /// The angle of the point (b, a).
    Atan2,
    /// eᵃ × b, where b is a sine or a cosine.
    ScaledExp,
    /// A standard normal number, from two uniform ones.
    Gaussian,
    /// What a + b loses in rounding; a NaN if that is not finite.
    Residue,
    /// The sum over the mesh of a and its residue b, in twice the precision.
    GlobalSum,
}

/// A condition with one value for the machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Test {
    /// Known when compiling.
    Constant(bool),
    /// Two integers stand in a relation; `UNORDERED` is ignored.
    Compare(Relation, IntId, IntId),
    /// It holds on an enabled node. `none` is the opposite.
    Any(LocalId),
    /// It holds on every enabled node.
    All(LocalId),
    Not(TestId),
    /// Both; the second is evaluated only if the first holds.
    And(TestId, TestId),
    /// Either; the second is evaluated only if the first fails.
    Or(TestId, TestId),
}

/// A condition with a value on each node. All its parts are evaluated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Local {
    /// Two reals stand in a relation; `!=` is `!Relation::EQUAL`.
    Compare(Relation, RealId, RealId),
    /// The same on every node.
    Uniform(TestId),
    Not(LocalId),
    And(LocalId, LocalId),
    Or(LocalId, LocalId),
}

/// A statement, and the place in the user's source that faults and listings give for it.
#[derive(Clone, Debug)]
pub struct Statement {
    pub action: Action,
    pub at: Location,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// Sets a word of an integer variable.
    SetInt(Place, IntId),
    /// Evaluates every place and value, on all nodes, and then stores on the enabled ones.
    Assign(Vec<(Place, RealId)>),
    /// Copies a run of words, of integers or of the nodes. The runs are the same or do not overlap.
    /// Disabled nodes take part if it is to be done `everywhere`.
    Copy { to: Place, from: Place, words: u32, everywhere: bool },
    /// Copies a run of words from the one node on which `owner` holds to all, enabled or not.
    Broadcast { to: Place, from: Place, words: u32, owner: LocalId },
    /// Evaluates `bounds` (first, last, step) once, and sets the scalar `counter` before each pass;
    /// the body cannot change the number of passes. Afterwards `counter` holds the first value that
    /// was not run. A step of zero is an error.
    Do { counter: VariableId, bounds: [IntId; 3], body: Vec<Statement> },
    /// Repeats `body` while `test` holds.
    While { test: TestId, body: Vec<Statement> },
    /// Runs the first arm whose test holds, or else `otherwise`.
    If { arms: Vec<Arm>, otherwise: Vec<Statement> },
    /// Runs `then` on the nodes where `condition` holds, and `otherwise` on the rest.
    Where { condition: LocalId, then: Vec<Statement>, otherwise: Vec<Statement> },
    /// Calls a subroutine, with an argument for each parameter.
    Call(SubroutineId, Vec<Argument>),
    /// Prints one line.
    Write(Vec<Printed>),
    /// Stops with the message unless the test holds.
    Assert(TestId, String),
    /// Hands control to the host.
    Pause,
    /// Ends the program.
    Stop,
    /// From here on, raising one of these flags, and no other, is a fault; the handler then runs.
    TrapOn(Flags, Option<SubroutineId>),
    /// Sets an integer to the cycles run so far, or a real to the seconds that they took.
    Timer(Place),
    /// Restarts the random numbers.
    Seed(IntId),
    /// Sets the state behind `random` on every node, enabled or not.
    Generator(Generator),
    /// Saves a whole variable in the file whose `name` is spelt out, or loads it from there.
    File { save: bool, variable: Place, name: Vec<Printed> },
}

/// How a lattice's random numbers are kept apart from the mesh.
#[derive(Clone, Copy, Debug)]
pub enum Generator {
    /// Outside sweeps, all nodes share a state, which starts as the key.
    Share,
    /// A sweep sets that aside.
    Suspend,
    /// A site's state is a hash of the key and these coordinates.
    Site([RealId; 4]),
    /// The shared state is back, and the key moves on.
    Resume,
}

/// The `if` or an `elseif` of an [`Action::If`].
#[derive(Clone, Debug)]
pub struct Arm {
    pub test: TestId,
    pub body: Vec<Statement>,
    /// Where the condition is written.
    pub at: Location,
}

#[derive(Clone, Debug)]
pub enum Argument {
    /// For a scalar integer.
    Value(IntId),
    /// For any other parameter: its first word. An expression is first assigned to a temporary.
    Reference(Place),
}

/// One item of a `write`.
#[derive(Clone, Debug)]
pub enum Printed {
    Text(String),
    Int(IntId),
    /// A real or a complex number: which of the two, and each of its words.
    Reals(Element, Vec<RealId>),
    /// An array as it lies in memory: its element, its shape and its first word.
    Stored(Element, Vec<u32>, Place),
}
