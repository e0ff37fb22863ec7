//! Cuts a failing program down to the statements that it takes to fail.

use std::collections::HashSet;

use super::syntax::{Program, Statement, Type};
use crate::blocks::remove;

/// A smaller program that still `fails`.
pub fn shrink(mut program: Program, fails: impl Fn(&Program) -> bool) -> Program {
    // Long runs go first, and then single statements until none will.
    let mut run = 64;
    loop {
        let (mut at, mut progress) = (0, false);
        while let Some(smaller) = without(&program, at, run) {
            if fails(&smaller) {
                (program, progress) = (smaller, true);
            } else {
                at += run;
            }
        }
        if run == 1 && !progress {
            break;
        }
        run = (run / 4).max(1);
    }
    let tidy = without_unused(program.clone());
    if fails(&tidy) { tidy } else { program }
}

fn without(program: &Program, mut at: usize, run: usize) -> Option<Program> {
    let mut smaller = program.clone();
    let subroutines = smaller.subroutines.iter_mut().map(|subroutine| &mut subroutine.body);
    let bodies: Vec<_> = [&mut smaller.body].into_iter().chain(subroutines).collect();
    let found = bodies.into_iter().any(|body| remove(body, &mut at, run, blocks));
    found.then_some(smaller)
}

fn blocks(statement: &mut Statement) -> Vec<&mut Vec<Statement>> {
    match statement {
        Statement::Do { body, .. } | Statement::While { body, .. } => vec![body],
        Statement::Where { then, otherwise, .. } => vec![then, otherwise],
        Statement::If { arms, otherwise, .. } => {
            arms.iter_mut().map(|(_, body)| body).chain([otherwise]).collect()
        }
        _ => Vec::new(),
    }
}

/// Drops each declaration whose name stands only once in the text.
fn without_unused(mut program: Program) -> Program {
    loop {
        let (text, mut seen) = (program.to_string(), HashSet::new());
        let words = text.split(|letter: char| !letter.is_alphanumeric());
        let used: HashSet<_> = words.filter(|word| !seen.insert(*word)).collect();
        program.constants.retain(|(name, _)| used.contains(name));
        program.types.retain(|ty| matches!(ty, Type::Matrix(name, ..) | Type::Record(name, _) if used.contains(&name[..])));
        program.globals.retain(|variable| used.contains(&variable.name[..]));
        program.subroutines.retain(|subroutine| used.contains(&subroutine.name[..]));
        for subroutine in &mut program.subroutines {
            subroutine.locals.retain(|variable| used.contains(&variable.name[..]));
        }
        if program.to_string() == text {
            return program;
        }
    }
}
