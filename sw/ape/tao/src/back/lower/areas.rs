//! The areas that a program's variables take, and what a module needs of others.

use rustc_hash::FxHashMap;
use troop_object::{Import, Preset, Target, Wanted};

use crate::{
    back::{
        Effort, Error,
        ir::{Area, Unit, add_area},
    },
    tree::*,
};

/// In a module, a larger area is reached through a register.
const MAX_NEAR_WORDS: u64 = 256;

/// Refuses a program that needs another module.
pub fn check_whole(tree: &Tree) -> Result<(), Error> {
    let variables =
        tree.variables.iter().filter(|it| it.scope == Scope::External).map(|it| (it.at, &it.name));
    let subroutines = tree.subroutines.iter().filter(|it| it.external).map(|it| (it.at, &it.name));
    variables.chain(subroutines).min().map_or(Ok(()), |(at, name)| {
        let hint = "build each source with `-o NAME.iar`, and join them with `troop link`";
        Err(Error::new(at, format!("`{name}` is external, so this is not a whole program"), hint))
    })
}

/// A unit with no code yet, and the number of each external subroutine among its imports.
pub fn declare(tree: &Tree, effort: Effort) -> (Unit, FxHashMap<SubroutineId, u32>) {
    let mut unit = Unit::default();
    let mut import = |name: &String, wanted| {
        unit.imports.push(Import { name: name.clone(), wanted });
        unit.imports.len() as u32 - 1
    };
    for variable in &tree.variables {
        let (words, on_nodes) = (variable.words(), variable.element.on_nodes());
        let is_shared = matches!(variable.scope, Scope::Global | Scope::External);
        let foreign = (variable.scope == Scope::External)
            .then(|| Target::Import(import(&variable.name, Wanted::Variable(variable.form()))));
        unit.areas.push(match variable.scope {
            Scope::Parameter => Area { words: 1, visible: tree.is_module, ..Area::default() },
            _ => Area {
                words,
                on_nodes,
                visible: is_shared,
                escapes: is_shared && tree.is_module,
                favoured: variable.register,
                loose: variable.loose,
                apart: tree.is_module && on_nodes && (words > MAX_NEAR_WORDS || foreign.is_some()),
                foreign,
                ..Area::default()
            },
        });
    }
    let mut imported = FxHashMap::default();
    for (id, subroutine) in (0..).zip(&tree.subroutines).filter(|it| it.1.external) {
        let forms = subroutine.parameters.iter().map(|&it| tree[it].form());
        let number = import(&subroutine.name, Wanted::Routine(forms.collect()));
        imported.insert(SubroutineId(id), number);
        for (position, parameter) in (0..).zip(&subroutine.parameters) {
            unit.areas[parameter.0 as usize].foreign = Some(Target::Argument(number, position));
        }
    }
    for variable in tree.declarations.iter().filter(|_| effort.stops).flat_map(|it| &it.variables) {
        unit.areas[variable.0 as usize].visible = true;
    }
    let presets = Area {
        words: Preset::ALL.len() as u64,
        on_nodes: true,
        visible: tree.is_module,
        apart: tree.is_module,
        foreign: tree.is_module.then_some(Target::Presets),
        ..Area::default()
    };
    unit.presets.0 = add_area(&mut unit.areas, presets);
    (unit, imported)
}
