//! A `<lattice>` program as the generator makes it. The compiler sees only its text.

/// The fields, each with its components. The last is an array at each site.
pub const FIELDS: [(&str, usize); 4] = [("u", 1), ("v", 1), ("w", 1), ("links", 2)];
/// Each as itself.
pub const GLOBALS: [usize; FIELDS.len()] = [0, 1, 2, 3];
/// How many there are of each kind of [`Scalar`].
pub const SCALARS: usize = 2;

#[derive(Clone, Debug)]
pub struct Program {
    /// The seed of the fields' first values, and of `random`.
    pub seed: u64,
    /// Two, three or four.
    pub extents: Vec<i32>,
    /// It has no `/` or `sqrt`, so its brackets fix every rounding, also without `--strict`.
    pub is_exact: bool,
    /// Its sweeps may touch any site, and so may have to be refused.
    pub is_careless: bool,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// A loop of `mu` over the axes.
    Axes(Vec<Statement>),
    Sweep(Sweep),
    Where {
        less: [Expr; 2],
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Store(Element, Expr),
    Set(Scalar, Expr),
    /// Adds a term to a sum, in one of [`SUM_FORMS`].
    Add {
        sum: usize,
        form: usize,
        term: Expr,
    },
    /// Writes the `global_sum` of a sum, and clears it.
    Total(usize),
    /// Keeps the greatest of such values.
    Raise(Expr),
    /// Gives a uniform the greatest so far, and starts again from 0.
    Greatest(usize),
    Seed(u16),
}

/// With `S` for the sum, and `T` for the term.
pub const SUM_FORMS: [&str; 3] = ["S + T", "T + S", "S - T"];

#[derive(Clone, Debug)]
pub struct Sweep {
    pub parity: Option<Integer>,
    /// The subroutine that holds it, and the fields that are passed for its parameters.
    pub subroutine: Option<(String, [usize; FIELDS.len()])>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    /// Set at each site before it is read there.
    Local(usize),
    /// Set between sweeps, to the same on every node.
    Uniform(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Integer {
    Known(i32),
    /// `mod(factor * mu + offset, modulus)`, of which none is negative.
    Varying {
        factor: i32,
        offset: i32,
        modulus: i32,
    },
}

pub const MU: Integer = Integer::Varying { factor: 1, offset: 0, modulus: i32::MAX };

#[derive(Clone, Debug)]
pub struct Element {
    pub field: usize,
    pub site: Site,
    pub component: Integer,
}

#[derive(Clone, Debug)]
pub enum Site {
    /// From the site that the sweep is at.
    Shifted(Vec<Step>),
    /// By its coordinates.
    Named(Vec<Integer>),
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub axis: Integer,
    pub is_forward: bool,
    pub distance: Integer,
}

#[derive(Clone, Debug)]
pub enum Expr {
    /// Not negative.
    Literal(f32),
    Coordinate(usize),
    Random,
    Scalar(Scalar),
    Element(Element),
    Infix(Box<Expr>, char, Box<Expr>),
    Call(&'static str, Vec<Expr>),
}

impl Expr {
    pub fn with(self, operator: char, right: Self) -> Self {
        Self::Infix(self.into(), operator, right.into())
    }
}

impl Statement {
    pub fn draws(&self) -> bool {
        self.to_string().contains("random()")
    }

    /// The blocks that it holds.
    pub fn blocks(&mut self) -> Vec<&mut Vec<Self>> {
        match self {
            Self::Axes(body) | Self::Sweep(Sweep { body, .. }) => vec![body],
            Self::Where { then, otherwise, .. } => vec![then, otherwise],
            _ => Vec::new(),
        }
    }
}
