//! Makes the module: its words, and the tables that the host needs to run and explain them.

mod tables;
mod words;

use troop_object::{Line, Module, Origin, Program, Relocation, Routine};
use troop_spec::ApeConfig;

use self::words::Encoder;
use super::{
    Error,
    ir::{AreaId, Block, Function, Instr, Op, Role, Row, Unit},
    layout::Layout,
};
use crate::tree::Tree;

/// `numbers` has the machine's registers for the virtual ones of each function.
pub fn encode(
    unit: &Unit,
    numbers: &[Vec<u8>],
    layout: &Layout,
    tree: &Tree,
) -> Result<Module, Error> {
    let mut end = 0;
    let mut start = |block: &Block| {
        end += block.words.rows.len();
        (end - block.words.rows.len()) as u32
    };
    let starts: Vec<Vec<_>> =
        unit.functions.iter().map(|it| it.blocks.iter().map(&mut start).collect()).collect();
    let origins: Vec<_> =
        unit.functions.iter().flat_map(rows).map(|row| origin(row, tree)).collect();
    if let Some(beyond) =
        origins.get(ApeConfig::MAX_PROGRAM_WORDS as usize..).filter(|it| !it.is_empty())
    {
        let at = beyond.iter().find_map(|it| it.arithmetic.or(it.transfer).or(it.control));
        return Err(Error::program_too_big(at));
    }
    let mut program = Program { origins, ..tables::tables(unit, &starts, layout, tree) };
    let (mut routines, mut relocations) = (Vec::new(), Vec::new());
    for (number, function) in unit.functions.iter().enumerate() {
        let encoder =
            Encoder { numbers: &numbers[number], layout, starts: &starts, function: number };
        for row in rows(function) {
            let word = program.words.len() as u32;
            program.words.push(encoder.word(row, word));
            relocations.extend(encoder.targets(row).map(|target| Relocation { word, target }));
            if let Some(Instr { op: Op::Bound(.., site), .. }) = row.control {
                program.checks.insert(word, unit.checks[site as usize].clone());
            }
        }
        let routine = routine(function.role, starts[number][0], layout, tree);
        for (block, &word) in function.blocks.iter().zip(&starts[number]) {
            let routine = || routine.as_ref().map(|it| it.name.clone());
            program.debugging.lines.extend(block.stop.map(|at| Line {
                word,
                at,
                routine: routine(),
            }));
        }
        routines.extend(routine);
    }
    if !program.debugging.lines.is_empty() {
        program.debugging.texts = tree.sources.iter().map(|source| source.text.clone()).collect();
    }
    let (is_main, imports) = (!tree.body.is_empty(), unit.imports.clone());
    Ok(Module { program, is_main, near_words: layout.near_words, routines, imports, relocations })
}

fn rows(function: &Function) -> impl Iterator<Item = &Row> {
    function.blocks.iter().flat_map(|block| &block.words.rows)
}

fn routine(role: Role, entry: u32, layout: &Layout, tree: &Tree) -> Option<Routine> {
    let (name, parameters) = match role {
        Role::Main => return None,
        Role::Subroutine(id) => (tree[id].name.clone(), tree[id].parameters.as_slice()),
        Role::Handler(id) => (format!("{}.handler", tree[id].name), &[][..]),
    };
    let parameters =
        parameters.iter().map(|&it| (tree[it].form(), layout.address(AreaId(it.0)).unwrap_or(0)));
    Some(Routine { name, entry, parameters: parameters.collect() })
}

fn origin(row: &Row, tree: &Tree) -> Origin {
    // Of two instructions, the one that can fault.
    let blame = |slots: &[Option<Instr>], can_fault: fn(&Instr) -> bool| {
        let instr = slots.iter().flatten().min_by_key(|instr| !can_fault(instr))?;
        (instr.at.line > 0 && (instr.at.file as usize) < tree.sources.len()).then_some(instr.at)
    };
    Origin {
        control: blame(&[row.control], |_| true),
        transfer: blame(&row.transfers, |instr| instr.stored().is_none()),
        arithmetic: blame(&row.operations, Instr::signals),
    }
}
