//! What a program says of its memory, its services and its variables.

use troop_object::{Debugging, Preset, Program, Segment, Service};

use crate::{
    back::{
        ir::{AreaId, Offset, Unit},
        layout::Layout,
    },
    tree::{Declaration, Scope, Tree},
};

/// A program with no words yet. `starts` has the first word of each block of each function.
pub fn tables(unit: &Unit, starts: &[Vec<u32>], layout: &Layout, tree: &Tree) -> Program {
    let areas = (0..).zip(&unit.areas).filter(|(_, area)| !area.contents.is_empty());
    let node_data = areas.filter_map(|(id, area)| {
        Some(Segment { address: layout.address(AreaId(id))?, words: area.contents.clone() })
    });
    let (presets, used) = &unit.presets;
    let presets = layout.address(*presets).into_iter().flat_map(|start| (start..).zip(Preset::ALL));
    let globals = (0..).zip(&tree.variables).filter(|it| it.1.scope == Scope::Global);
    let services = unit.services.iter().cloned().map(|(mut service, areas)| {
        for (array, area) in service.arrays_mut().into_iter().zip(areas) {
            array.address = layout.resolve(Offset::within(area, array.address as i32)) as u32;
        }
        if let Service::TrapOn(_, Some(handler)) = &mut service {
            *handler = starts[*handler as usize][0];
        }
        service
    });
    let variables = tree.declarations.iter().filter_map(|it| declaration(it, unit, layout, tree));
    Program {
        sizes: layout.sizes,
        node_data: node_data.collect(),
        presets: presets.filter(|(_, preset)| used.contains(preset)).collect(),
        symbols: globals
            .filter_map(|(id, it)| Some(it.symbol(layout.address(AreaId(id))?)))
            .collect(),
        services: services.collect(),
        files: tree.sources.iter().map(|source| source.name.clone()).collect(),
        debugging: Debugging {
            types: tree.types.clone(),
            variables: variables.collect(),
            ..<_>::default()
        },
        ..Program::new(tree.options.mesh)
    }
}

/// Nothing for a variable that the optimiser was free to leave out of memory.
fn declaration(
    declared: &Declaration,
    unit: &Unit,
    layout: &Layout,
    tree: &Tree,
) -> Option<troop_object::Declaration> {
    let (first, mut addresses) = (&tree[declared.variables[0]], [0; 2]);
    for &variable in &declared.variables {
        let address =
            layout.address(AreaId(variable.0)).filter(|_| unit.areas[variable.0 as usize].visible);
        addresses[usize::from(!tree[variable].element.on_nodes())] = address?;
    }
    Some(troop_object::Declaration {
        name: first.name.clone(),
        routine: declared.routine.map(|it| tree[it].name.clone()),
        ty: declared.ty.0,
        addresses,
        indirect: first.scope == Scope::Parameter && !first.is_scalar_integer(),
    })
}
