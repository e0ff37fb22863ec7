//! Which code the main program can reach. A module's *pieces* are its main program and its routines.

use std::ops::Range;

use troop_spec::isa::{Operand, ZOp};

use super::{LinkError, Named, names::Definition};
use crate::{Module, Service, Target};

/// The words of each piece.
pub fn pieces(module: &Module) -> Vec<Range<u32>> {
    let entries = || module.routines.iter().map(|routine| routine.entry);
    let ends = entries().chain([module.program.words.len() as u32]);
    [0].into_iter().chain(entries()).zip(ends).map(|(start, end)| start..end).collect()
}

/// The number of a module, and that of a piece.
type Piece = (usize, usize);

/// Whether the last of `words` may be followed by the word after it.
fn runs_on(module: &Module, words: Range<u32>) -> bool {
    let program = &module.program;
    let after_leaving = |word: u32| {
        let z = program.words[word as usize].z;
        match (z.op, z.x) {
            (ZOp::Jump, _) if z.d.0 == 0 => Some(word + 2),
            (ZOp::Trap, Operand::Immediate(code)) => {
                let service = program.services.get(code as usize)?;
                matches!(service, Service::Exit | Service::Fail(_) | Service::Handled)
                    .then_some(word + 1)
            }
            _ => None,
        }
    };
    words.clone().rev().find_map(after_leaving).is_none_or(|rest| {
        let mut targets = words.clone().filter_map(|word| module.jump_target(word));
        targets.any(|target| (rest..words.end).contains(&target))
    })
}

/// The pieces that `piece` goes to, each with whether it expects to come back.
fn successors(
    module: &Module,
    (number, piece): Piece,
    imports: &[Definition],
) -> Vec<(Piece, bool)> {
    let piece_of = |word: u32| (number, module.routines.partition_point(|it| it.entry <= word));
    let start = piece.checked_sub(1).map_or(0, |routine| module.routines[routine].entry);
    let end = module.routines.get(piece).map_or(module.program.words.len() as u32, |it| it.entry);
    let mut found = Vec::new();
    if piece < module.routines.len() && runs_on(module, start..end) {
        found.push(((number, piece + 1), false));
    }
    for word in start..end {
        let z = module.program.words[word as usize].z;
        let calls = z.op == ZOp::Jump && z.d.0 != 0;
        found.extend(module.jump_target(word).map(piece_of).map(|it| (it, calls)));
        for target in module.targets(word) {
            if let Target::Import(import) = target
                && let Definition::Routine(module, routine) = imports[import as usize]
            {
                found.push(((module, routine + 1), calls));
            }
        }
        if let (ZOp::Trap, Operand::Immediate(code)) = (z.op, z.x)
            && let Some(&Service::TrapOn(_, Some(handler))) =
                module.program.services.get(code as usize)
        {
            found.push((piece_of(handler), false));
        }
    }
    found
}

/// For each module, whether each piece is needed.
pub fn reached(
    modules: &[&Named],
    definitions: &[Vec<Definition>],
) -> Result<Vec<Vec<bool>>, LinkError> {
    let flags = || modules.iter().map(|it| vec![false; it.1.routines.len() + 1]).collect();
    let (mut reached, mut running): (Vec<_>, Vec<_>) = (flags(), flags());
    // Depth first along the calls. What is only jumped to starts a walk of its own.
    let mut roots = vec![(0, 0)];
    let mut path: Vec<(Piece, Vec<(Piece, bool)>)> = Vec::new();
    loop {
        let (module, piece) = match path.last_mut().map(|(caller, rest)| (*caller, rest.pop())) {
            None => match roots.pop() {
                Some(root) => root,
                None => return Ok(reached),
            },
            Some((_, Some((callee, true)))) => callee,
            Some((_, Some((other, false)))) => {
                roots.push(other);
                continue;
            }
            Some(((module, piece), None)) => {
                running[module][piece] = false;
                path.pop();
                continue;
            }
        };
        if running[module][piece] && piece > 0 {
            return Err(LinkError::Recursion(modules[module].1.routines[piece - 1].name.clone()));
        } else if !std::mem::replace(&mut reached[module][piece], true) {
            running[module][piece] = true;
            let next = successors(&modules[module].1, (module, piece), &definitions[module]);
            path.push(((module, piece), next));
        }
    }
}
