//! Merges the tables that go with a module's words.

use std::collections::HashSet;

use super::place::Placement;
use crate::{Array, Location, Origin, Program, Segment, Service, Type};

/// Adds the tables of `part`. A global name that is taken stays with its first owner.
pub fn append(whole: &mut Program, part: &Program, placement: &Placement) {
    let part = part.clone();
    let (files, types) = (whole.files.len(), whole.debugging.types.len() as u32);
    let moved = |at: Location| Location { file: at.file + files as u32, ..at };
    let shift = |array: &mut Array| {
        array.address = placement.address(array.element.on_nodes(), array.address);
    };
    let taken: HashSet<_> = whole.symbols.iter().map(|it| it.name.to_lowercase()).collect();
    let is_free = |name: &str| !taken.contains(&name.to_lowercase());

    for Segment { address, words } in part.node_data {
        whole.node_data.push(Segment { address: placement.address(true, address), words });
    }
    let presets = part.presets.into_iter();
    whole.presets.extend(presets.map(|(address, it)| (placement.address(true, address), it)));
    for mut symbol in part.symbols.into_iter().filter(|it| is_free(&it.name)) {
        shift(&mut symbol.array);
        whole.symbols.push(symbol);
    }
    for mut service in part.services {
        service.arrays_mut().into_iter().for_each(shift);
        if let Service::TrapOn(_, Some(handler)) = &mut service {
            *handler = placement.word(*handler);
        }
        whole.services.push(service);
    }
    let checks = part.checks.into_iter().filter(|(word, _)| placement.keeps(*word));
    whole.checks.extend(checks.map(|(word, check)| (placement.word(word), check)));
    for (_, of) in (0..).zip(part.origins).filter(|(word, _)| placement.keeps(*word)) {
        let [control, transfer, arithmetic] =
            [of.control, of.transfer, of.arithmetic].map(|at| at.map(moved));
        whole.origins.push(Origin { control, transfer, arithmetic });
    }
    whole.files.extend(part.files);

    let (debugging, part) = (&mut whole.debugging, part.debugging);
    if !part.texts.is_empty() {
        debugging.texts.resize(files, String::new());
        debugging.texts.extend(part.texts);
    }
    for mut line in part.lines.into_iter().filter(|line| placement.keeps(line.word)) {
        (line.word, line.at) = (placement.word(line.word), moved(line.at));
        debugging.lines.push(line);
    }
    for mut ty in part.types {
        match &mut ty {
            Type::Scalar(_) => {}
            Type::Array(item, _) | Type::Matrix(_, item, _) => *item += types,
            Type::Record(_, fields) => fields.iter_mut().for_each(|field| field.ty += types),
        }
        debugging.types.push(ty);
    }
    for mut it in part.variables.into_iter().filter(|it| it.routine.is_some() || is_free(&it.name))
    {
        let [node, data] = it.addresses;
        it.addresses = [placement.address(!it.indirect, node), placement.address(false, data)];
        it.ty += types;
        debugging.variables.push(it);
    }
}
