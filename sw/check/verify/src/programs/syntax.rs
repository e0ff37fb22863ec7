//! A TAO program as the generator makes it. The compiler sees only its text.

/// A type. Matrices and records are declared under their names.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Integer,
    Real,
    Complex,
    Array(Box<Type>, Vec<i32>),
    Matrix(String, Box<Type>, Vec<i32>),
    Record(String, Vec<(String, Type)>),
}

impl Type {
    /// For each of its words in order, whether that is an integer.
    pub fn words(&self) -> Vec<bool> {
        match self {
            Self::Integer => vec![true],
            Self::Real => vec![false],
            Self::Complex => vec![false; 2],
            Self::Array(item, extents) | Self::Matrix(_, item, extents) => {
                item.words().repeat(extents.iter().product::<i32>() as usize)
            }
            Self::Record(_, fields) => fields.iter().flat_map(|(_, ty)| ty.words()).collect(),
        }
    }

    /// Whether it is `wanted`, or has a part that is.
    pub fn contains(&self, wanted: &Self) -> bool {
        self == wanted
            || match self {
                Self::Integer | Self::Real => false,
                Self::Complex => *wanted == Self::Real,
                Self::Array(item, _) | Self::Matrix(_, item, _) => item.contains(wanted),
                Self::Record(_, fields) => fields.iter().any(|(_, ty)| ty.contains(wanted)),
            }
    }
}

/// What a variable is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Plain,
    Distributed,
    Register,
    /// An integer that only loops and guards set, so that its range is known inside them.
    Counter,
    /// An integer that is 0 or 1, and may carry a direction.
    Hop,
}

/// A variable. No two in a program share a name.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub role: Role,
}

/// A variable, or a part of it.
#[derive(Clone, Debug)]
pub struct Place {
    pub variable: String,
    pub path: Vec<Step>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Index(Vec<Expr>),
    Entry(Vec<Expr>),
    /// A record's field, `re` or `im`.
    Field(String),
}

/// An expression or a condition. Operators, functions and built-in names are spelt as in TAO.
#[derive(Clone, Debug)]
pub enum Expr {
    /// Not negative.
    Integer(i32),
    /// Not negative.
    Real(f32),
    Name(&'static str),
    Read(Place),
    Prefix(&'static str, Box<Expr>),
    Postfix(Box<Expr>, &'static str),
    Infix(Box<Expr>, &'static str, Box<Expr>),
    Call(&'static str, Vec<Expr>),
}

impl Expr {
    pub fn with(self, operator: &'static str, right: impl Into<Self>) -> Self {
        Self::Infix(self.into(), operator, Box::new(right.into()))
    }

    pub fn call<const N: usize>(function: &'static str, arguments: [Self; N]) -> Self {
        Self::Call(function, arguments.into())
    }
}

impl From<i32> for Expr {
    fn from(value: i32) -> Self {
        if value < 0 {
            Self::Prefix("-", Self::Integer(-value).into())
        } else {
            Self::Integer(value)
        }
    }
}

impl Place {
    pub fn element(array: &str, index: Expr) -> Self {
        Self { variable: array.into(), path: vec![Step::Index(vec![index])] }
    }
}

impl From<&str> for Place {
    fn from(variable: &str) -> Self {
        Self { variable: variable.into(), path: Vec::new() }
    }
}

impl From<&str> for Expr {
    fn from(variable: &str) -> Self {
        Self::Read(variable.into())
    }
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// `=`, or the same spelt `extract` or `replace`.
    Assign {
        to: Place,
        from: Expr,
        spelling: &'static str,
    },
    Do {
        counter: String,
        bounds: [Expr; 3],
        body: Vec<Statement>,
    },
    /// A `while` that also counts its passes, and so ends.
    While {
        counter: String,
        most: i32,
        condition: Expr,
        body: Vec<Statement>,
    },
    If {
        arms: Vec<(Expr, Vec<Statement>)>,
        otherwise: Vec<Statement>,
        braces: bool,
    },
    Where {
        condition: Expr,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Call(String, Vec<Expr>),
    Write(Vec<Expr>),
    Assert(Expr),
    Pause,
}

impl Statement {
    pub fn assign(to: impl Into<Place>, from: impl Into<Expr>) -> Self {
        Self::Assign { to: to.into(), from: from.into(), spelling: "=" }
    }
}

#[derive(Clone, Debug)]
pub struct Subroutine {
    pub name: String,
    pub parameters: Vec<Variable>,
    pub locals: Vec<Variable>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The seed of its inputs and of `random`.
    pub seed: u64,
    /// It computes with small whole numbers only, so fusing and reordering cannot change them.
    pub whole: bool,
    pub constants: Vec<(&'static str, Expr)>,
    pub types: Vec<Type>,
    pub globals: Vec<Variable>,
    pub subroutines: Vec<Subroutine>,
    pub body: Vec<Statement>,
}
