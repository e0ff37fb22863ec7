//! What can go wrong on the host's side.

use std::path::PathBuf;

use troop_fields::{Kind, Shape};
use troop_spec::Mesh;

/// Why the host could not do as it was asked. A program's own failure is a [`Stop`](crate::Stop).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by the message that holds it")]
pub enum Error {
    #[error(transparent)]
    Bus(#[from] troop_bus::Error),
    #[error(transparent)]
    Format(#[from] troop_fields::Error),
    #[error("cannot {doing} {}: {cause}", .path.display())]
    File { doing: &'static str, path: PathBuf, cause: Box<Error> },
    #[error("the program uses {words} words of {memory} memory, so none numbered {word}")]
    NoWord { memory: &'static str, word: u32, words: u32 },
    #[error("word {0} is a delay slot, where the program cannot stop; take the word before it")]
    DelaySlot(u32),
    #[error("this station has no mesh, so it cannot run programs")]
    NoMesh,
    #[error("the program was compiled for a {program} mesh, and the station's is {station}")]
    Mesh { program: Mesh, station: Mesh },
    #[error("the program needs {needed} words of {memory}, and the station has {present}; {hint}")]
    TooBig { memory: &'static str, needed: u32, present: u32, hint: &'static str },
    #[error("word {word} of the program has no encoding: {cause}")]
    Encoding { word: usize, cause: troop_spec::isa::EncodeError },
    #[error("the program has no variable `{name}`; {}", known_names(.known))]
    NoVariable { name: String, known: Vec<String> },
    #[error("the array has the shape {}, and `{name}` needs {needed}", Shape(.found))]
    Shape { name: String, found: Vec<usize>, needed: String },
    #[error("the array is of the kind {found:?}, and `{name}` of the kind {needed:?}")]
    Kind { name: String, found: Kind, needed: Kind },
    #[error("`{name}` has {elements} elements on each node, so none numbered {asked}")]
    NoElement { name: String, elements: usize, asked: usize },
    #[error("a {mesh} mesh has no node {node}")]
    NoNode { mesh: Mesh, node: u32 },
    #[error("word {word} of node {node}'s memory has two wrong bits, and cannot be corrected")]
    Lost { node: u32, word: u32 },
    #[error("{0}")]
    Checkpoint(String),
    #[error("{0}")]
    Refused(String),
    #[error("the core neither halts nor counts cycles; is its clock running?")]
    Stuck,
}

/// The result of using a [`Machine`](crate::Machine).
pub type Result<T> = std::result::Result<T, Error>;

fn known_names(names: &[String]) -> String {
    const SHOWN: usize = 20;
    match names.len() {
        0 => "it has none at all".into(),
        1..=SHOWN => format!("it has {}", names.join(", ")),
        count => format!("it has {} and {} more", names[..SHOWN].join(", "), count - SHOWN),
    }
}
