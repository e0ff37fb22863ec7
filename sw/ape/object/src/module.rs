//! A relocatable module: a program that may use the subroutines and variables of others.

use std::fmt;

use serde::{Deserialize, Serialize};
use troop_spec::isa::{Operand, ZOp};

use crate::{Array, Element, Program};

/// A part of a program, laid out as if it were alone.
///
/// Its words are the main program's, and then those of each routine. Its node memory is a *near*
/// section, which displacements reach, and then a *far* one, which only registers do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Module {
    /// Its words and tables. Branches, jumps and traps move with it, and need no relocation.
    pub program: Program,
    /// Whether it has a main program.
    pub is_main: bool,
    /// The words of the near section.
    pub near_words: u32,
    /// Its subroutines, by rising entry.
    pub routines: Vec<Routine>,
    /// What it needs of other modules.
    pub imports: Vec<Import>,
    /// The fields that depend on where things come to lie, by rising word.
    pub relocations: Vec<Relocation>,
}

/// The element and the extents of a variable or a parameter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Form(pub Element, pub Vec<u32>);

/// A subroutine. A caller stores each argument in a word of data memory (a scalar integer itself, and
/// the address of anything else), and jumps to the entry with the return address in `z31`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Routine {
    /// Its name.
    pub name: String,
    /// Its first word.
    pub entry: u32,
    /// Each parameter, with the word that takes its argument.
    pub parameters: Vec<(Form, u32)>,
}

/// A name that another module defines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Import {
    /// The name.
    pub name: String,
    /// What it has to be.
    pub wanted: Wanted,
}

/// The kind and the type of an [`Import`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wanted {
    /// A variable.
    Variable(Form),
    /// A subroutine with these parameters.
    Routine(Vec<Form>),
}

/// An address that the linker adds to a field of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relocation {
    /// The word.
    pub word: u32,
    /// The address, which also says which field.
    pub target: Target,
}

/// What a [`Relocation`] adds. All but the first go to the Z-CPU's immediate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    /// The start of the near section, to the displacement.
    Displacement,
    /// The start of the near section.
    Near,
    /// How far the far section has moved.
    Far,
    /// The start of the module's data memory.
    Data,
    /// The words that hold [`Preset::ALL`](crate::Preset::ALL), which all modules share.
    Presets,
    /// The variable or the entry of the import with this number.
    Import(u32),
    /// The word that takes an argument: the number of an import, and that of its parameter.
    Argument(u32, u32),
}

impl Module {
    /// What the linker adds to a word.
    pub fn targets(&self, word: u32) -> impl Iterator<Item = Target> {
        let rest = &self.relocations[self.relocations.partition_point(|it| it.word < word)..];
        rest.iter().take_while(move |it| it.word == word).map(|it| it.target)
    }

    /// Where a word branches or jumps to, if that is known and not in another module.
    pub fn jump_target(&self, word: u32) -> Option<u32> {
        let z = self.program.words.get(word as usize)?.z;
        let is_own = self.targets(word).all(|target| target == Target::Displacement);
        match z.x {
            _ if z.op.is_branch() => Some(z.target),
            Operand::Immediate(target) if z.op == ZOp::Jump && is_own => Some(target as u32),
            _ => None,
        }
    }
}

impl From<Program> for Module {
    fn from(program: Program) -> Self {
        let (near_words, (routines, imports, relocations)) =
            (program.sizes.node_words, Default::default());
        Self { program, is_main: true, near_words, routines, imports, relocations }
    }
}

impl From<&Array> for Form {
    fn from(array: &Array) -> Self {
        Self(array.element, array.shape.clone())
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name())?;
        if self.1.is_empty() { Ok(()) } else { write!(f, "{:?}", self.1) }
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(form) => form.fmt(f),
            Self::Routine(forms) => {
                let forms: Vec<_> = forms.iter().map(Form::to_string).collect();
                write!(f, "subroutine({})", forms.join(", "))
            }
        }
    }
}

impl AsRef<Program> for Module {
    fn as_ref(&self) -> &Program {
        &self.program
    }
}

impl AsRef<Program> for Program {
    fn as_ref(&self) -> &Program {
        self
    }
}
