//! Parts a block's one list of statements into assignments, combinational and clocked processes.
//!
//! As a single process, a block that feeds a child and reads its answer would look like a
//! combinational loop, and simulators would run it until it settled.

use std::collections::HashMap;

use super::{
    expr::{Expr, NetId, Statement},
    scope::{Role, Scope},
};

#[derive(Default)]
pub struct Logic {
    /// In the order of the Rust. A lone assignment is a continuous one.
    pub combinational: Vec<Vec<Statement>>,
    /// Each clock, with assignments to registers.
    pub clocked: Vec<(Expr, Vec<Statement>)>,
    /// Inputs of children that need no net, because their value can stand in the port list.
    pub inlined: HashMap<NetId, Expr>,
    pub read: Vec<bool>,
    pub written: Vec<bool>,
}

/// When each net is read and written, counted in assignments.
struct Uses {
    now: usize,
    last_write: Vec<Option<usize>>,
    /// When, what, and for the sake of which net.
    reads: Vec<(usize, NetId, NetId)>,
}

impl Uses {
    fn scan(&mut self, body: &[Statement], guards: &mut Vec<(usize, NetId)>) {
        for statement in body {
            let (outer, now) = (guards.len(), self.now);
            let (Statement::Assign(_, read) | Statement::If(read, ..) | Statement::Case(read, ..)) =
                statement;
            read.each_net(&mut |net| guards.push((now, net)));
            match statement {
                Statement::Assign(target, _) => {
                    self.reads.extend(guards.iter().map(|&(when, net)| (when, net, target.net)));
                    self.last_write[target.net] = Some(now);
                    self.now += 1;
                }
                Statement::If(..) => {}
                Statement::Case(_, arms, _) => {
                    for (label, _) in arms {
                        label.each_net(&mut |net| guards.push((now, net)));
                    }
                }
            }
            statement.branches().iter().for_each(|branch| self.scan(branch, guards));
            guards.truncate(outer);
        }
    }
}

/// Deals the statements out to the processes that `process_of` names for their targets, each
/// with the conditions around it.
fn deal(body: &[Statement], process_of: &[usize]) -> HashMap<usize, Vec<Statement>> {
    let mut hands: HashMap<usize, Vec<Statement>> = HashMap::new();
    for statement in body {
        if let Statement::Assign(target, _) = statement {
            hands.entry(process_of[target.net]).or_default().push(statement.clone());
        }
        let branches = statement.branches();
        let mut dealt: Vec<_> = branches.iter().map(|branch| deal(branch, process_of)).collect();
        while let Some(&process) = dealt.iter().find_map(|branch| branch.keys().next()) {
            let mut own =
                dealt.iter_mut().map(|branch| branch.remove(&process).unwrap_or_default());
            let mut next = || own.next().unwrap_or_default();
            hands.entry(process).or_default().push(match statement {
                Statement::Case(subject, arms, _) => {
                    let mut arms: Vec<_> = arms.iter().map(|arm| (arm.0.clone(), next())).collect();
                    let default = next();
                    arms.retain(|arm| !(arm.1.is_empty() && default.is_empty()));
                    Statement::Case(subject.clone(), arms, default)
                }
                Statement::If(test, ..) | Statement::Assign(_, test) => {
                    Statement::If(test.clone(), next(), next())
                }
            });
        }
    }
    hands
}

fn root(process_of: &[usize], mut net: NetId) -> NetId {
    while process_of[net] != net {
        net = process_of[net];
    }
    net
}

/// Drops each register's opening `next = register`, which a clocked process implies.
fn drop_holds(body: &mut Vec<Statement>, scope: &Scope) {
    let mut uses = Uses { now: 0, last_write: vec![None; scope.nets.len()], reads: Vec::new() };
    body.retain(|statement| {
        let hold = matches!(statement, Statement::Assign(target, value)
            if uses.last_write[target.net].is_none()
                && matches!(scope.nets[target.net].role, Role::Next { register, .. }
                    if scope.as_net(value) == Some(register)));
        if !hold {
            uses.scan(std::slice::from_ref(statement), &mut Vec::new());
        }
        !hold
    });
}

pub fn split(body: &[Statement], scope: &Scope) -> Logic {
    let count = scope.nets.len();
    let mut uses = Uses { now: 0, last_write: vec![None; count], reads: Vec::new() };
    uses.scan(body, &mut Vec::new());
    let written = uses.last_write.iter().map(Option::is_some).collect();
    let mut logic = Logic { read: vec![false; count], written, ..Logic::default() };

    // Whoever reads a value that is later overwritten must share its process.
    let mut process_of: Vec<usize> = (0..count).collect();
    let mut entangled = vec![false; count];
    for &(when, net, reader) in &uses.reads {
        logic.read[net] = true;
        if uses.last_write[net].is_some_and(|last| last >= when) {
            let joined = root(&process_of, net);
            process_of[joined] = root(&process_of, reader);
            entangled[reader] = true;
        }
    }
    let mut process_of: Vec<usize> = (0..count).map(|net| root(&process_of, net)).collect();

    let hands = deal(body, &process_of);
    for (net, hand) in &hands {
        if let (Role::ToChild, [Statement::Assign(target, value)]) =
            (&scope.nets[*net].role, &hand[..])
            && !logic.read[*net]
            && *target == scope.whole(*net)
        {
            logic.inlined.insert(*net, value.clone());
        }
    }

    // Clocked processes are numbered after the nets.
    let mut copies = Vec::new();
    for net in 0..count {
        let Role::Next { clock, .. } = &scope.nets[net].role else { continue };
        let clock = logic.inlined.get(clock).cloned().unwrap_or(Expr::Part(scope.whole(*clock)));
        let index = logic.clocked.iter().position(|known| known.0 == clock).unwrap_or_else(|| {
            logic.clocked.push((clock, Vec::new()));
            logic.clocked.len() - 1
        });
        if logic.read[net] || entangled[net] {
            copies.push((index, scope.whole(net)));
        } else {
            process_of[net] = count + index;
        }
    }

    let mut hands = deal(body, &process_of);
    for (index, (_, body)) in logic.clocked.iter_mut().enumerate() {
        *body = hands.remove(&(count + index)).unwrap_or_default();
        drop_holds(body, scope);
    }
    for (index, next) in copies {
        logic.clocked[index].1.push(Statement::Assign(next, Expr::Part(next)));
    }
    let mut hands: Vec<_> =
        hands.into_iter().filter(|(net, _)| !logic.inlined.contains_key(net)).collect();
    hands.sort_by_key(|(net, _)| uses.last_write[*net]);
    logic.combinational = hands.into_iter().map(|(_, hand)| hand).collect();
    logic
}
