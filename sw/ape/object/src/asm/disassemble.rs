//! A module as a source that assembles to the same words and tables.

use std::collections::BTreeSet;

use crate::{Check, Form, Module, Program, Service, Target, Wanted};
use troop_spec::isa::Word;
use troop_zz::quoted;

use crate::asm::{assembler::section, services};

/// How many initial words share a line.
const ROW: usize = 8;

pub(super) fn label(word: u32) -> String {
    format!("word.{word}")
}

/// The source of `module`. What it says of its own source is left out.
pub fn disassemble(module: &Module) -> String {
    let program = &module.program;
    let words = program.words.len() as u32;
    let destination = |word| module.jump_target(word).filter(|&it| it < words);
    let handlers = program.services.iter().filter_map(|service| match service {
        Service::TrapOn(_, handler) => *handler,
        _ => None,
    });
    let labels: BTreeSet<_> = (0..words).filter_map(destination).chain(handlers).collect();

    let mut lines = tables(module);
    let mut routines = module.routines.iter().peekable();
    for (number, word) in (0..).zip(&program.words) {
        if let Some(routine) = routines.next_if(|it| it.entry == number) {
            let parameters =
                routine.parameters.iter().map(|(form, address)| format!("{form} at {address}"));
            lines.push(format!(
                "\n.routine {}({})",
                routine.name,
                parameters.collect::<Vec<_>>().join(", ")
            ));
        }
        lines.extend(labels.contains(&number).then(|| label(number) + ":"));
        if let Some(Check { array, position, extent, on_nodes }) = program.checks.get(&number) {
            let element = if *on_nodes { "real" } else { "integer" };
            lines.push(format!("  .check {}, {position}, {extent}, {element}", quoted(array)));
        }
        lines.push(instruction(module, word, number, destination(number)));
    }
    lines.join("\n") + "\n"
}

fn instruction(module: &Module, word: &Word, number: u32, destination: Option<u32>) -> String {
    let mut z = word.z.to_string();
    let mut address = if word.transfers() { word.address.to_string() } else { String::new() };
    // Each name goes before the last number of its part of the word, or in its place.
    let last = |text: &str, end: usize| text[..end].rfind([' ', '[']).map_or(0, |at| at + 1);
    for target in module.targets(number) {
        let import = |number: u32| &module.imports[number as usize].name;
        let name = match target {
            Target::Import(number) => import(number).clone(),
            Target::Argument(number, position) => format!("{}.{position}", import(number)),
            _ => section(target).unwrap_or_default().into(),
        };
        let (text, end) = match (target, z.rfind(", @").unwrap_or(z.len())) {
            (Target::Displacement, _) => (&mut address, word.address.to_string().len()),
            (_, end) => (&mut z, end),
        };
        text.insert_str(last(text, end.min(text.len())), &format!("{name} + "));
    }
    if let Some(destination) = destination {
        z.replace_range(last(&z, z.len()).., &format!("@{}", label(destination)));
    }
    format!("  {z:30} {address:22} | {:46} | {}", word.mad[0].to_string(), word.mad[1])
}

fn tables(module: &Module) -> Vec<String> {
    let Program { mesh, sizes, node_data, presets, symbols, services, .. } = &module.program;
    let ([x, y, z], near) = (mesh.extents(), module.near_words);
    let mut lines = vec![
        format!(".mesh {x}, {y}, {z}"),
        format!(".memory {near}, {}, {}", sizes.node_words - near, sizes.data_words),
    ];
    lines.extend((!module.is_main).then(|| ".library".into()));
    let declared = |Form(element, shape): &Form, name: &str| {
        let extents = if shape.is_empty() { String::new() } else { format!("{shape:?}") };
        format!("{} {name}{extents}", element.name())
    };
    for symbol in symbols {
        let (prefix, form) =
            (if symbol.distributed { "distributed " } else { "" }, (&symbol.array).into());
        lines.push(format!(
            ".{prefix}{} at {}",
            declared(&form, &symbol.name),
            symbol.array.address
        ));
    }
    for import in &module.imports {
        lines.push(match &import.wanted {
            Wanted::Variable(form) => format!(".external {}", declared(form, &import.name)),
            routine => format!(
                ".external {}",
                routine.to_string().replacen('(', &format!(" {}(", import.name), 1)
            ),
        });
    }
    for segment in node_data {
        for (address, row) in (segment.address..).step_by(ROW).zip(segment.words.chunks(ROW)) {
            let row: Vec<_> = row.iter().map(|word| format!("{word:#010x}")).collect();
            lines.push(format!(".words {} at {address}", row.join(", ")));
        }
    }
    lines.extend(presets.iter().map(|(address, it)| format!(".preset {} at {address}", it.name())));
    let services = services.iter().map(services::spell).enumerate();
    lines.extend(
        services.map(|(code, it)| format!("{:60} !! trap {code}", format!(".service {it}"))),
    );
    lines.push(String::new());
    lines
}
