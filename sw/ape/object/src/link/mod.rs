//! The linker: from modules to one program.

mod calls;
mod names;
mod place;
mod tables;

use troop_spec::{
    Mesh,
    isa::{Operand, Word, ZOp},
};

use self::{names::Definition, place::Placement};
use crate::{Module, Program, Target};

/// Why some modules make no program. Each is named as the caller named it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by the message that holds it")]
pub enum LinkError {
    #[error("no module has a main program")]
    NoMain,
    #[error("both {0} and {1} have a main program; move the statements of one into a subroutine")]
    TwoMains(String, String),
    #[error("{0} was built for a {1} mesh, and {2} for a {3} mesh")]
    Meshes(String, Mesh, String, Mesh),
    #[error("{module} uses `{name}`, which no other module defines")]
    Undefined { module: String, name: String },
    #[error("{module} uses `{name}`, which both {first} and {second} define")]
    Ambiguous { module: String, name: String, first: String, second: String },
    #[error("{module} declares `{name}` as {wanted}, and {other} as {found}")]
    Mismatch { module: String, name: String, wanted: String, other: String, found: String },
    #[error("recursion is not allowed: `{0}` comes to call itself")]
    Recursion(String),
    #[error("word {word} of {module} cannot hold its address once it is linked")]
    Reach { module: String, word: u32 },
    #[error("the modules make no program: {0}")]
    Unsound(&'static str),
}

/// A module, and the name by which messages call it.
type Named = (String, Module);

/// Links modules that have passed [`Module::check`], and leaves out the subroutines that nothing calls.
pub fn link(modules: &[(String, Module)]) -> Result<Program, LinkError> {
    let mut modules: Vec<&Named> = modules.iter().collect();
    modules.sort_by_key(|(_, module)| !module.is_main);
    let (main, first) = modules.first().filter(|it| it.1.is_main).ok_or(LinkError::NoMain)?;
    for (name, Module { is_main, program, .. }) in &modules[1..] {
        if *is_main {
            return Err(LinkError::TwoMains(main.clone(), name.clone()));
        } else if program.mesh != first.program.mesh {
            let mesh = first.program.mesh;
            return Err(LinkError::Meshes(main.clone(), mesh, name.clone(), program.mesh));
        }
    }
    let definitions = names::resolve(&modules)?;
    let kept = calls::reached(&modules, &definitions)?;
    let (placements, mut program) = place::place(&modules, &kept);
    for (number, (name, module)) in modules.iter().enumerate() {
        let mover = Mover { modules: &modules, placements: &placements, number };
        for word in (0..module.program.words.len() as u32).filter(|&it| mover.own().keeps(it)) {
            let moved = mover.word(word, &definitions[number]).filter(|it| it.encode().is_ok());
            program.words.push(moved.ok_or(LinkError::Reach { module: name.clone(), word })?);
        }
        tables::append(&mut program, &module.program, mover.own());
    }
    program.check().map_err(LinkError::Unsound)?;
    Ok(program)
}

/// Relocates the words of one module.
struct Mover<'a> {
    modules: &'a [&'a Named],
    placements: &'a [Placement],
    number: usize,
}

impl Mover<'_> {
    fn own(&self) -> &Placement {
        &self.placements[self.number]
    }

    fn word(&self, number: u32, definitions: &[Definition]) -> Option<Word> {
        let (module, own) = (&self.modules[self.number].1, self.own());
        let mut word = module.program.words[number as usize];
        let mut moves = module.jump_target(number).is_some();
        if word.z.op.is_branch() {
            word.z.target = own.word(word.z.target);
            moves = false;
        }
        for target in module.targets(number) {
            let address = self.address(target, definitions)?;
            match (target, &mut word.z.x) {
                (Target::Displacement, _) => {
                    word.address.displacement =
                        word.address.displacement.checked_add_unsigned(address)?;
                }
                (_, Operand::Immediate(x)) => *x = x.wrapping_add_unsigned(address),
                (_, Operand::Register(_)) => return None,
            }
        }
        match (word.z.op, &mut word.z.x) {
            (ZOp::Trap, Operand::Immediate(code)) => {
                *code = code.wrapping_add_unsigned(own.service)
            }
            (_, Operand::Immediate(target)) if moves => *target = own.word(*target as u32) as i32,
            _ => {}
        }
        Some(word)
    }

    fn address(&self, target: Target, definitions: &[Definition]) -> Option<u32> {
        let own = self.own();
        let (import, parameter) = match target {
            Target::Displacement | Target::Near => return Some(own.near),
            Target::Far => return Some(own.far),
            Target::Data => return Some(own.data),
            Target::Presets => return Some(own.presets),
            Target::Import(import) => (import, None),
            Target::Argument(import, parameter) => (import, Some(parameter as usize)),
        };
        Some(match definitions[import as usize] {
            Definition::Variable(module, symbol) => {
                let array = &self.modules[module].1.program.symbols[symbol].array;
                self.placements[module].address(array.element.on_nodes(), array.address)
            }
            Definition::Routine(module, routine) => {
                let (theirs, routine) =
                    (&self.placements[module], &self.modules[module].1.routines[routine]);
                match parameter {
                    Some(number) => theirs.address(false, routine.parameters.get(number)?.1),
                    None => theirs.word(routine.entry),
                }
            }
        })
    }
}
