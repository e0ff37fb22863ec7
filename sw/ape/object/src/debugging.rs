//! What a debugger is told of a program's source.

use serde::{Deserialize, Serialize};

use crate::{Element, Location};

/// The tables that only a debugger reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Debugging {
    /// Each type comes after those that it is made of, which it names by number.
    pub types: Vec<Type>,
    /// The variables, in order of declaration.
    pub variables: Vec<Declaration>,
    /// Where the program can be stopped, by rising word. An optimised program has none.
    pub lines: Vec<Line>,
    /// The text of each of the program's files; empty unless it has `lines`.
    pub texts: Vec<String>,
}

/// A type of TAO.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Type {
    /// A number.
    Scalar(Element),
    /// The type of its elements, and its extents.
    Array(u32, Vec<u32>),
    /// Its name, the type of its elements, and its extents.
    Matrix(String, u32, Vec<u32>),
    /// Its name, and its fields in the order in which they lie in each memory.
    Record(String, Vec<Field>),
}

/// A field of a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// The number of its type.
    pub ty: u32,
}

/// A variable as it was declared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declaration {
    /// Its name.
    pub name: String,
    /// The subroutine that it belongs to, unless it is global.
    pub routine: Option<String>,
    /// The number of its type.
    pub ty: u32,
    /// Its first word in node memory and in data memory; 0 where it takes none.
    pub addresses: [u32; 2],
    /// It is passed by reference: `addresses` are the words of data memory that hold its own.
    pub indirect: bool,
}

/// The start of a statement. Every variable is in memory there, and what the host changes is seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// Its first word.
    pub word: u32,
    /// Its place in the source.
    pub at: Location,
    /// The subroutine that it is in.
    pub routine: Option<String>,
}
