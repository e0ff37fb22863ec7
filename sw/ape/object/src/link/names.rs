//! Finds what each import stands for.

use std::collections::HashMap;

use super::{LinkError, Named};
use crate::{Import, Wanted};

/// The number of a module, and that of one of its symbols or routines.
#[derive(Clone, Copy)]
pub enum Definition {
    Variable(usize, usize),
    Routine(usize, usize),
}

/// For each module, the definition of each of its imports.
pub fn resolve(modules: &[&Named]) -> Result<Vec<Vec<Definition>>, LinkError> {
    let mut defined = HashMap::<String, Vec<(&str, Definition, Wanted)>>::new();
    for (number, (owner, module)) in modules.iter().enumerate() {
        let variables = module.program.symbols.iter().enumerate().map(|(index, it)| {
            (&it.name, Definition::Variable(number, index), Wanted::Variable((&it.array).into()))
        });
        let routines = module.routines.iter().enumerate().map(|(index, it)| {
            let forms = it.parameters.iter().map(|(form, _)| form.clone());
            (&it.name, Definition::Routine(number, index), Wanted::Routine(forms.collect()))
        });
        for (name, definition, found) in variables.chain(routines) {
            defined.entry(name.to_lowercase()).or_default().push((owner, definition, found));
        }
    }
    let find = |module: &String, Import { name, wanted }: &Import| {
        let (module, name) = (module.clone(), name.clone());
        match defined.get(&name.to_lowercase()).map_or(&[][..], Vec::as_slice) {
            [] => Err(LinkError::Undefined { module, name }),
            [(_, definition, found)] if found == wanted => Ok(*definition),
            [(other, _, found)] => {
                let [wanted, other, found] =
                    [wanted.to_string(), other.to_string(), found.to_string()];
                Err(LinkError::Mismatch { module, name, wanted, other, found })
            }
            [(first, ..), (second, ..), ..] => {
                let [first, second] = [first, second].map(|it| it.to_string());
                Err(LinkError::Ambiguous { module, name, first, second })
            }
        }
    };
    let of = |(name, module): &&Named| module.imports.iter().map(|it| find(name, it)).collect();
    modules.iter().map(of).collect()
}
