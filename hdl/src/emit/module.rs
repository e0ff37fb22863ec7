//! Lays out one module: ports, declarations, children, logic.

use std::collections::BTreeSet;

use rust_hdl::prelude::Verilog;

use super::{
    Direction,
    expr::{Expr, Statement},
    lower::lower,
    names,
    print::{INDENT, Printer, number, range},
    repeats::Repeats,
    scope::{Child, Role, Scope},
    split::{Logic, split},
    tree::Instance,
};

/// All of the module's text after its name.
pub fn text(instance: &Instance, scope: &Scope, path: &str, repeats: &mut Repeats) -> String {
    let mut printer = Printer { scope, functions: BTreeSet::new() };
    let (logic, procedural, code) = match &instance.code {
        Verilog::Custom(code) => handwritten(scope, code, true),
        Verilog::Wrapper(wrapper) => handwritten(scope, &wrapper.code, false),
        code => {
            let body = if let Verilog::Combinatorial(body) = code { &body[..] } else { &[] };
            let logic = split(&lower(body, scope, path), scope);
            for (net, written) in scope.nets.iter().zip(&logic.written) {
                let open = net.role.is_driven_here() && !written;
                assert!(!open, "cannot emit {path}: nothing drives `{}`", net.name);
            }
            let (procedural, code) = processes(&logic, &mut printer);
            (logic, procedural, code)
        }
    };
    let children = children(&logic, &mut printer, repeats);

    let (mut ports, mut constants, mut registers, mut nets) = (vec![], vec![], vec![], vec![]);
    for (id, net) in scope.nets.iter().enumerate() {
        let signed = if net.signed && instance.is_handwritten() { "signed " } else { "" };
        let (name, shape) = (&net.name, format!("{signed}{}", range(net.width)));
        let kind = if procedural[id] == Some(true) { "reg " } else { "wire" };
        match &net.role {
            Role::Port(direction) => {
                let direction = match direction {
                    Direction::Input => "input ",
                    Direction::Output => "output",
                    Direction::Inout => "inout ",
                };
                ports.push(format!("{INDENT}{direction} {kind} {shape}{name}"));
            }
            Role::Constant(value) if logic.read[id] => {
                let value = number(value, net.width);
                constants
                    .push(format!("localparam {signed}[{}:0] {name} = {value};", net.width - 1));
            }
            Role::Register => {
                let value = number(&0_u8.into(), net.width);
                registers.push(format!("reg  {shape}{name}; initial {name} = {value};"));
            }
            role if *role == Role::FromChild || procedural[id].is_some() => {
                nets.push(format!("{kind} {shape}{name};"));
            }
            _ => {}
        }
    }

    let functions = printer.functions.into_iter().collect();
    let declarations = [constants, functions, registers, nets].map(|lines| lines.join("\n"));
    let mut text = format!(" (\n{}\n);\n", ports.join(",\n"));
    for paragraph in declarations.iter().chain(&children).chain(&code).filter(|p| !p.is_empty()) {
        text.push('\n');
        for line in paragraph.lines().map(str::trim_end) {
            text += &if line.is_empty() { "\n".into() } else { format!("{INDENT}{line}\n") };
        }
    }
    text + "endmodule\n"
}

/// For each net that the module drives, whether a process does so.
type Procedural = Vec<Option<bool>>;

fn handwritten(scope: &Scope, code: &str, procedural: bool) -> (Logic, Procedural, Vec<String>) {
    let code = names::plain(code.trim());
    let read = scope.nets.iter().map(|net| code.contains(&net.name)).collect();
    let driven = scope.nets.iter().map(|net| net.role.is_driven_here().then_some(procedural));
    (Logic { read, ..Logic::default() }, driven.collect(), vec![code])
}

fn mark_targets(body: &[Statement], procedural: &mut Procedural) {
    for statement in body {
        match statement {
            Statement::Assign(target, _) => procedural[target.net] = Some(true),
            Statement::If(_, then, otherwise) => {
                mark_targets(then, procedural);
                mark_targets(otherwise, procedural);
            }
            Statement::Case(_, arms, default) => {
                arms.iter().for_each(|(_, arm)| mark_targets(arm, procedural));
                mark_targets(default, procedural);
            }
        }
    }
}

fn processes(logic: &Logic, printer: &mut Printer<'_>) -> (Procedural, Vec<String>) {
    let mut procedural = vec![None; printer.scope.nets.len()];
    let mut paragraphs = vec![String::new()];
    for body in &logic.combinational {
        if let [Statement::Assign(target, value)] = &body[..] {
            procedural[target.net] = Some(false);
            let last = paragraphs.len() - 1;
            paragraphs[last] += &format!("assign {}\n", printer.assignment(*target, value, false));
        } else {
            mark_targets(body, &mut procedural);
            paragraphs.push(format!("always @* {}", printer.block(body, 0, false)));
            paragraphs.push(String::new());
        }
    }
    for (clock, body) in logic.clocked.iter().filter(|(_, body)| !body.is_empty()) {
        let (clock, body) = (printer.expr(clock), printer.block(body, 0, true));
        paragraphs.push(format!("always @(posedge {clock}) {body}"));
    }
    (procedural, paragraphs)
}

fn children(logic: &Logic, printer: &mut Printer<'_>, repeats: &mut Repeats) -> Vec<String> {
    let scope = printer.scope;
    let mut connect = |(pin, nets): &(String, Expr)| {
        let value = Expr::concat(nets.clone().into_pieces().into_iter().map(|piece| {
            scope.as_net(&piece).and_then(|net| logic.inlined.get(&net)).cloned().unwrap_or(piece)
        }));
        format!("{INDENT}.{pin}({})", printer.expr(&value))
    };
    let wire = |child: &Child| child.connections.iter().map(&mut connect).collect();
    let wiring: Vec<Vec<_>> = scope.children.iter().map(wire).collect();
    repeats.note(&scope.children, &wiring);
    let children = scope.children.iter().zip(wiring).map(|(child, connections)| {
        format!("{} {} (\n{}\n);", child.module, child.name, connections.join(",\n"))
    });
    children.collect()
}
