//! The values of expressions, and the words that places name.

use troop_spec::{Direction, isa::address::towards};

use super::{Failed, Interpreter, Reference, numbers::Value};
use crate::{draws::Stream, programs::syntax::*};

/// Only the integer that stands for a direction is taken from the machine's description.
const DIRECTIONS: [(&str, Direction, [i32; 3]); 6] = [
    ("right", Direction::Right, [1, 0, 0]),
    ("left", Direction::Left, [-1, 0, 0]),
    ("up", Direction::Up, [0, 1, 0]),
    ("down", Direction::Down, [0, -1, 0]),
    ("front", Direction::Front, [0, 0, 1]),
    ("back", Direction::Back, [0, 0, -1]),
];

impl Interpreter<'_> {
    pub(super) fn locate(&mut self, place: &Place) -> Result<Reference, Failed> {
        let Reference { mut ty, mut word, mut way } = self.names[&place.variable[..]].clone();
        for step in &place.path {
            match (ty, step) {
                (Type::Array(item, extents), Step::Index(indices))
                | (Type::Matrix(_, item, extents), Step::Entry(indices)) => {
                    let mut position = 0;
                    for (index, extent) in indices.iter().zip(extents) {
                        position = position * extent + self.subscript(index, extent, &mut way)?;
                    }
                    word += position as usize * item.words().len();
                    ty = *item;
                }
                (Type::Record(_, fields), Step::Field(name)) => {
                    let before = fields.iter().take_while(|(field, _)| field != name);
                    word += before.clone().map(|(_, ty)| ty.words().len()).sum::<usize>();
                    ty = fields[before.count()].1.clone();
                }
                (Type::Complex, Step::Field(part)) => {
                    (ty, word) = (Type::Real, word + usize::from(part == "im"));
                }
                _ => unreachable!("{place} is well typed"),
            }
        }
        Ok(Reference { ty, word, way })
    }

    fn subscript(&mut self, index: &Expr, extent: i32, way: &mut [i32; 3]) -> Result<i32, Failed> {
        let index = self.integer(index)?;
        for (_, direction, step) in DIRECTIONS {
            let local = index.wrapping_sub(towards(direction).cast_signed());
            if (0..extent).contains(&local) && *way == [0; 3] {
                *way = step;
                return Ok(local);
            }
        }
        if (0..extent).contains(&index) { Ok(index) } else { Err(Failed) }
    }

    pub(super) fn integer(&mut self, expression: &Expr) -> Result<i32, Failed> {
        match self.evaluate(expression)? {
            Value::Integer(value) => Ok(value),
            _ => unreachable!("{expression} is an integer"),
        }
    }

    /// A condition of the Z-CPU is one that is the same on every node.
    pub(super) fn truth(&mut self, condition: &Expr) -> Result<Vec<bool>, Failed> {
        Ok(match condition {
            Expr::Prefix(_, a) => self.truth(a)?.into_iter().map(|holds| !holds).collect(),
            Expr::Infix(a, operator @ ("&&" | "||"), b) => {
                let both = self.truth(a)?.into_iter().zip(self.truth(b)?);
                both.map(|(a, b)| if *operator == "&&" { a && b } else { a || b }).collect()
            }
            Expr::Infix(a, relation, b) => {
                let (a, b) = (self.evaluate(a)?, self.evaluate(b)?);
                self.nodes.compare(a, relation, b)
            }
            Expr::Call(vote, local) => {
                let votes = self.truth(&local[0])?.into_iter().zip(&self.nodes.enabled);
                let votes: Vec<_> = votes.filter(|(_, enabled)| **enabled).map(|it| it.0).collect();
                let holds = match *vote {
                    "any" => votes.contains(&true),
                    "all" => !votes.contains(&false),
                    _ => !votes.contains(&true),
                };
                vec![holds; self.nodes.count()]
            }
            _ => unreachable!("{condition} is a condition"),
        })
    }

    pub(super) fn evaluate(&mut self, expression: &Expr) -> Result<Value, Failed> {
        Ok(match expression {
            Expr::Integer(value) => Value::Integer(*value),
            Expr::Real(value) => Value::Real(vec![*value; self.nodes.count()]),
            Expr::Name(name) => self.name(name)?,
            Expr::Read(place) => {
                let from = self.locate(place)?;
                match (&from.ty, &self.load(&from)[..]) {
                    (Type::Integer, [word]) => Value::Integer(word.integer),
                    (Type::Real, [word]) => Value::Real(word.reals.clone()),
                    (_, [re, im]) => Value::Complex(re.reals.clone(), im.reals.clone()),
                    _ => unreachable!("{place} is a number"),
                }
            }
            Expr::Prefix(operator, a) | Expr::Postfix(a, operator) => {
                let a = self.evaluate(a)?;
                self.nodes.apply(operator, vec![a])
            }
            Expr::Infix(a, operator, b) => {
                let (a, b) = (self.evaluate(a)?, self.evaluate(b)?);
                self.nodes.apply(operator, vec![a, b])
            }
            Expr::Call("random", _) => {
                Value::Real(self.streams.iter_mut().map(Stream::draw).collect())
            }
            Expr::Call(function, arguments) => {
                let arguments = arguments.iter().map(|argument| self.evaluate(argument));
                let arguments = arguments.collect::<Result<_, _>>()?;
                self.nodes.apply(function, arguments)
            }
        })
    }

    fn name(&mut self, name: &str) -> Result<Value, Failed> {
        if let Some((_, value)) = self.program.constants.iter().find(|it| it.0 == name) {
            return self.evaluate(value);
        }
        if let Some(&(_, direction, _)) = DIRECTIONS.iter().find(|it| it.0 == name) {
            return Ok(Value::Integer(towards(direction).cast_signed()));
        }
        let (nodes, axis) = (0..self.nodes.count(), "xyz".find(&name[name.len() - 1..]));
        Ok(match (name, axis) {
            ("nodes", _) => Value::Integer(nodes.len() as i32),
            ("nx" | "ny" | "nz", Some(axis)) => Value::Integer(self.nodes.extents[axis]),
            (_, Some(axis)) => {
                Value::Real(nodes.map(|it| self.nodes.place(it)[axis] as f32).collect())
            }
            (_, None) => Value::Real(nodes.map(|node| node as f32).collect()),
        })
    }
}
