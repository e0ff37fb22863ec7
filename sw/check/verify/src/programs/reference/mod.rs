//! The reference interpreter: TAO under `--strict`, as plainly as it can be put. It shares no code
//! with the compiler or the model, and does its arithmetic with the host's.

mod evaluate;
mod numbers;

use std::{collections::HashMap, mem, ops::Range};

use troop_object::Preset;
use troop_spec::Mesh;

use self::numbers::Nodes;
use super::{
    host::{self, Trace},
    syntax::*,
};
use crate::draws::Stream;

/// An index was out of range, or an assertion false.
struct Failed;

/// Something in memory, as each node finds it on the node that lies `way` from it.
#[derive(Clone)]
struct Reference {
    ty: Type,
    word: usize,
    way: [i32; 3],
}

/// A word is an integer or a real on each node, as the type of its variable says.
#[derive(Clone)]
struct Word {
    integer: i32,
    reals: Vec<f32>,
}

struct Interpreter<'a> {
    program: &'a Program,
    nodes: Nodes,
    streams: Vec<Stream>,
    memory: Vec<Word>,
    names: HashMap<&'a str, Reference>,
    lines: Vec<String>,
}

/// What the host should see of `program`, and the largest real that it computes.
pub fn interpret(program: &Program, mesh: Mesh) -> (Trace, f32) {
    let stream = |node| {
        Stream::new([0, 1, 2, 3].map(|word| Preset::Random(word).bits(mesh, node, program.seed)))
    };
    let (nodes, streams) = (Nodes::new(mesh.extents()), (0..mesh.nodes()).map(stream).collect());
    let (memory, names, lines) = Default::default();
    let mut interpreter = Interpreter { program, nodes, streams, memory, names, lines };
    program.globals.iter().for_each(|variable| drop(interpreter.allocate(variable)));
    interpreter.take_inputs();
    match interpreter.block(&program.body) {
        Ok(()) => interpreter.show("exit"),
        Err(Failed) => interpreter.lines.push(host::FAILURE.into()),
    }
    let Interpreter { lines, nodes: Nodes { flags, largest, .. }, .. } = interpreter;
    (Trace { lines, flags, cycles: 0 }, largest)
}

impl<'a> Interpreter<'a> {
    fn allocate(&mut self, variable: &'a Variable) -> Reference {
        let fresh = Reference { ty: variable.ty.clone(), word: self.memory.len(), way: [0; 3] };
        let zero = Word { integer: 0, reals: vec![0.0; self.nodes.count()] };
        self.memory.extend(vec![zero; variable.ty.words().len()]);
        self.names.insert(&variable.name, fresh.clone());
        fresh
    }

    fn block(&mut self, body: &'a [Statement]) -> Result<(), Failed> {
        body.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<(), Failed> {
        match statement {
            Statement::Assign { to, from, .. } => {
                let to = self.locate(to)?;
                self.assign(&to, from)?;
            }
            Statement::Do { counter, bounds: [first, last, step], body } => {
                let [first, last, step] = [first, last, step].map(|bound| self.integer(bound));
                let (counter, last, step) = (self.names[&counter[..]].word, last?, step?);
                self.memory[counter].integer = first?;
                while (last - self.memory[counter].integer) * step >= 0 {
                    self.block(body)?;
                    self.memory[counter].integer += step;
                }
            }
            Statement::While { counter, most, condition, body } => {
                let counter = self.names[&counter[..]].word;
                self.memory[counter].integer = 0;
                while self.truth(condition)?[0] && self.memory[counter].integer < *most {
                    self.block(body)?;
                    self.memory[counter].integer += 1;
                }
            }
            Statement::If { arms, otherwise, .. } => {
                for (condition, body) in arms {
                    if self.truth(condition)?[0] {
                        return self.block(body);
                    }
                }
                self.block(otherwise)?;
            }
            Statement::Where { condition, then, otherwise } => {
                let holds = self.truth(condition)?;
                for (body, side) in [(then, true), (otherwise, false)] {
                    let inner =
                        self.nodes.enabled.iter().zip(&holds).map(|(&on, &it)| on && it == side);
                    let inner = inner.collect();
                    let outer = mem::replace(&mut self.nodes.enabled, inner);
                    self.block(body)?;
                    self.nodes.enabled = outer;
                }
            }
            Statement::Call(name, arguments) => self.call(name, arguments)?,
            Statement::Write(items) => {
                let mut line = String::from("seen");
                for item in items {
                    line += &format!(" {}", self.evaluate(item)?);
                }
                self.lines.push(line);
            }
            Statement::Assert(condition) if self.truth(condition)?[0] => {}
            Statement::Assert(_) => return Err(Failed),
            Statement::Pause => {
                self.show("pause");
                self.take_inputs();
            }
        }
        Ok(())
    }

    fn call(&mut self, name: &str, arguments: &[Expr]) -> Result<(), Failed> {
        let callee = self.program.subroutines.iter().find(|it| it.name == name);
        let Subroutine { parameters, locals, body, .. } = callee.expect("a callee is declared");
        for (parameter, argument) in parameters.iter().zip(arguments) {
            if let (Expr::Read(place), false) = (argument, parameter.ty == Type::Integer) {
                let reference = self.locate(place)?;
                self.names.insert(&parameter.name, reference);
            } else {
                let copy = self.allocate(parameter);
                self.assign(&copy, argument)?;
            }
        }
        locals.iter().for_each(|local| drop(self.allocate(local)));
        self.block(body)
    }

    fn assign(&mut self, to: &Reference, from: &Expr) -> Result<(), Failed> {
        let real = |reals| Word { integer: 0, reals };
        let words = match (&to.ty, from) {
            (Type::Integer, _) => vec![Word { integer: self.integer(from)?, reals: Vec::new() }],
            (Type::Real | Type::Complex, _) => {
                let value = self.evaluate(from)?;
                self.nodes.complex(value).map(real).into()
            }
            (_, Expr::Postfix(whole, "~")) => {
                let mut words = self.whole(whole)?;
                let imaginary =
                    words.iter_mut().skip(1).step_by(2).flat_map(|word| &mut word.reals);
                imaginary.for_each(|part| *part = -*part);
                words
            }
            _ => self.whole(from)?,
        };
        for ((target, is_integer), word) in
            self.memory[to.word..].iter_mut().zip(to.ty.words()).zip(words)
        {
            if is_integer {
                target.integer = word.integer;
                continue;
            }
            for node in (0..self.nodes.count()).filter(|&node| self.nodes.enabled[node]) {
                target.reals[self.nodes.beside(node, to.way)] = word.reals[node];
            }
        }
        Ok(())
    }

    fn whole(&mut self, expression: &Expr) -> Result<Vec<Word>, Failed> {
        let Expr::Read(place) = expression else {
            unreachable!("only a variable is assigned whole")
        };
        let from = self.locate(place)?;
        Ok(self.load(&from))
    }

    fn load(&self, from: &Reference) -> Vec<Word> {
        let fetch = |word: &Word| {
            let reals =
                (0..self.nodes.count()).map(|node| word.reals[self.nodes.beside(node, from.way)]);
            Word { integer: word.integer, reals: reals.collect() }
        };
        self.memory[self.span(from)].iter().map(fetch).collect()
    }

    fn span(&self, reference: &Reference) -> Range<usize> {
        reference.word..reference.word + reference.ty.words().len()
    }

    /// The words of `variable` that the host sees: its reals, or its integers if it has no others.
    fn visible(&mut self, variable: &Variable) -> impl Iterator<Item = &mut Word> {
        let (span, integers) = (self.span(&self.names[&variable.name[..]]), variable.is_integers());
        let words = self.memory[span].iter_mut().zip(variable.ty.words());
        words.filter(move |&(_, is_integer)| is_integer == integers).map(|(word, _)| word)
    }

    fn take_inputs(&mut self) {
        for (variable, node, input) in host::inputs(self.program, self.nodes.count()) {
            for (word, bits) in self.visible(variable).zip(input) {
                (word.integer, word.reals[node]) = (bits.cast_signed(), f32::from_bits(bits));
            }
        }
    }

    fn show(&mut self, stop: &str) {
        self.lines.push(stop.into());
        for (variable, node) in host::outputs(self.program, self.nodes.count()) {
            let integers = variable.is_integers();
            let bits = |word: &mut Word| {
                if integers { word.integer.cast_unsigned() } else { word.reals[node].to_bits() }
            };
            let words: Vec<_> = self.visible(variable).map(bits).collect();
            self.lines.push(host::line(variable, node, &words));
        }
    }
}
