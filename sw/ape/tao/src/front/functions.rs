//! The built-in functions.

use troop_zz::{Call, Error, Name, Result, Span, Token};

use super::advice::library_forms;
use super::count;
use super::kernel::{Kernel, name};
use super::names::{Meaning, suggestion};
use super::operand::{Condition, Number, Operand};
use super::types::Form;
use crate::tree::{Binary, Int, IntOp, Real, Scope, Statement, Test, Unary};

#[derive(Clone, Copy)]
enum Function {
    OfReal(Unary),
    Extreme(IntOp, Binary),
    Pow,
    Atan2,
    Mod,
    Fma,
    Complex,
    Random,
    Gaussian,
    Local,
    Temporary,
    /// To double precision, or else to single.
    Convert(bool),
    Fetch,
    Any,
    All,
    None,
}

/// Each function's name and number of arguments.
const FUNCTIONS: [(&str, usize, Function); 33] = [
    ("abs", 1, Function::OfReal(Unary::Abs)),
    ("floor", 1, Function::OfReal(Unary::Floor)),
    ("sqrt", 1, Function::OfReal(Unary::Sqrt)),
    ("isqrt", 1, Function::OfReal(Unary::Isqrt)),
    ("exp", 1, Function::OfReal(Unary::Exp)),
    ("log", 1, Function::OfReal(Unary::Log)),
    ("sin", 1, Function::OfReal(Unary::Sin)),
    ("cos", 1, Function::OfReal(Unary::Cos)),
    ("tan", 1, Function::OfReal(Unary::Tan)),
    ("asin", 1, Function::OfReal(Unary::Asin)),
    ("acos", 1, Function::OfReal(Unary::Acos)),
    ("atan", 1, Function::OfReal(Unary::Atan)),
    ("tanh", 1, Function::OfReal(Unary::Tanh)),
    ("atan2", 2, Function::Atan2),
    ("pow", 2, Function::Pow),
    ("global_sum", 1, Function::OfReal(Unary::GlobalSum)),
    ("global_min", 1, Function::OfReal(Unary::GlobalMin)),
    ("global_max", 1, Function::OfReal(Unary::GlobalMax)),
    ("min", 2, Function::Extreme(IntOp::Min, Binary::Min)),
    ("max", 2, Function::Extreme(IntOp::Max, Binary::Max)),
    ("mod", 2, Function::Mod),
    ("fma", 3, Function::Fma),
    ("complex", 2, Function::Complex),
    ("random", 0, Function::Random),
    ("gaussian", 0, Function::Gaussian),
    ("local", 1, Function::Local),
    ("temporary", 1, Function::Temporary),
    ("single", 1, Function::Convert(false)),
    ("double", 1, Function::Convert(true)),
    ("fetch", 2, Function::Fetch),
    ("any", 1, Function::Any),
    ("all", 1, Function::All),
    ("none", 1, Function::None),
];

pub fn is_function(name: &str) -> bool {
    FUNCTIONS.iter().any(|(known, ..)| *known == name)
}

impl Kernel {
    pub fn function(&mut self, call: &Call) -> Result<Operand> {
        let (word, arguments) = (&call.arguments[0], call.arguments[1].items());
        let name = name(word)?;
        // A library keeps the built-in function, whatever its user has named so.
        let is_hidden =
            !call.in_library() && self.names.find(name).is_some_and(|e| e.line.is_some());
        let found = FUNCTIONS.iter().find(|(known, ..)| !is_hidden && *known == &**name);
        let &(_, wanted, function) = found.ok_or_else(|| self.no_function(name, word.span))?;
        if arguments.len() != wanted {
            let takes = count(wanted, "argument", "arguments");
            let message = format!("`{name}` takes {takes}, not {}", arguments.len());
            let hint = format!("write `{name}({})`", ["a", "b", "c"][..wanted].join(", "));
            return Err(Error::new(call.span, message, hint));
        }
        self.check_precision(name, arguments)?;
        let number = match function {
            Function::OfReal(Unary::GlobalSum) => return self.global_sum(call, &arguments[0]),
            Function::OfReal(op) => self.of_one(op, &arguments[0])?,
            Function::Extreme(on_integers, op) => {
                if let (Number::Int(a), Number::Int(b)) =
                    (self.numeric(&arguments[0])?, self.numeric(&arguments[1])?)
                {
                    return Ok(
                        Number::Int(self.on_integers(on_integers, a, b, &arguments[1])?).into()
                    );
                }
                let (a, b) = (self.real(&arguments[0])?, self.real(&arguments[1])?);
                Number::Real(self.build.binary(op, a, b))
            }
            Function::Pow => {
                let (x, y) = (self.real(&arguments[0])?, self.real(&arguments[1])?);
                Number::Real(match self.build.tree[y] {
                    Real::Constant(2.0) => self.build.binary(Binary::Mul, x, x),
                    _ => self.build.binary(Binary::Pow, x, y),
                })
            }
            Function::Atan2 => {
                let (y, x) = (self.real(&arguments[0])?, self.real(&arguments[1])?);
                Number::Real(self.build.binary(Binary::Atan2, y, x))
            }
            Function::Mod => {
                let (a, b) = (self.integer(&arguments[0])?, self.integer(&arguments[1])?);
                Number::Int(self.on_integers(IntOp::Mod, a, b, &arguments[1])?)
            }
            Function::Fma => {
                let [a, b, c] = [0, 1, 2].map(|at| self.real(&arguments[at]));
                Number::Real(self.build.real(Real::Fma(a?, b?, c?)))
            }
            Function::Complex => {
                Number::Complex(self.real(&arguments[0])?, self.real(&arguments[1])?)
            }
            Function::Local => self.local(&arguments[0])?,
            Function::Temporary => return self.temporary(call, arguments),
            Function::Convert(to_double) => return self.converted(call, &arguments[0], to_double),
            Function::Fetch => return self.fetch(call, &arguments[0], &arguments[1]),
            Function::Random => Number::Real(self.build.real(Real::Random)),
            Function::Gaussian => {
                let [first, second] = [(); 2].map(|()| self.build.real(Real::Random));
                Number::Real(self.build.binary(Binary::Gaussian, first, second))
            }
            Function::Any | Function::All | Function::None => {
                let condition = self.condition(&arguments[0])?;
                let local = self.build.local(condition);
                let test =
                    if let Function::All = function { Test::All(local) } else { Test::Any(local) };
                let test = Condition::Test(self.build.test(test));
                let is_none = matches!(function, Function::None);
                return Ok(Operand::Condition(if is_none {
                    self.build.invert(test)
                } else {
                    test
                }));
            }
        };
        Ok(number.into())
    }

    fn of_one(&mut self, op: Unary, argument: &Token) -> Result<Number> {
        Ok(match (op, self.numeric(argument)?) {
            (Unary::Floor, Number::Int(id)) => Number::Int(self.build.renumbered(id)),
            (Unary::Abs, Number::Int(id)) => {
                let negated = self.build.negated(id);
                Number::Int(self.build.int(Int::Binary(IntOp::Max, id, negated)))
            }
            (Unary::Abs, Number::Complex(re, im)) => {
                Number::Real(self.build.binary(Binary::Hypot, re, im))
            }
            (Unary::Exp, Number::Complex(re, im)) => {
                let [re, im] = [Unary::Cos, Unary::Sin].map(|part| {
                    let factor = self.build.unary(part, im);
                    self.build.binary(Binary::ScaledExp, re, factor)
                });
                Number::Complex(re, im)
            }
            _ => {
                let real = self.real(argument)?;
                Number::Real(self.build.unary(op, real))
            }
        })
    }

    /// Of a number, or of each number of an array or a matrix.
    fn global_sum(&mut self, call: &Call, argument: &Token) -> Result<Operand> {
        let of = |kernel: &mut Self, number| kernel.build.on_parts(Unary::GlobalSum, number);
        let shares = match self.operand(argument)? {
            Operand::Stored(stored) if stored.ty.is_field() => {
                let message = "`global_sum` adds over the nodes, and a field is divided among them";
                let hint = "`volume_sum(…)` adds over its sites";
                return Err(Error::new(argument.span, message, hint));
            }
            Operand::Stored(it) if it.ty.scalar().is_none() && it.ty.words[1] == 0 => it,
            _ => return self.numeric(argument).map(|number| of(self, number).into()),
        };
        let at = self.locate(call, call.span);
        let sums = self.allocate("sums", shares.ty.clone(), Scope::Hidden, at);
        let action = self.each_element(&sums, Some(&shares), at, |it, share| Some(of(it, share?)));
        self.block_mut().body.extend(action.map(|action| Statement { action, at }));
        Ok(Operand::Stored(sums))
    }

    fn no_function(&self, name: &Name, span: Span) -> Error {
        let entry = self.names.find(name);
        let hint = match entry.map(|entry| (&entry.meaning, entry.line)) {
            Some((_, Some(line))) if is_function(name) => {
                format!("the name declared on line {line} hides the built-in function")
            }
            Some((Meaning::Value(Operand::Stored(v)), _))
                if matches!(v.ty.form, Form::Array(_)) =>
            {
                format!("indices go in square brackets: `{name}[…]`")
            }
            Some((Meaning::Subroutine(_), _)) => format!("run it with `call {name}(…)`"),
            _ if &**name == "site" => "it stands as a field's subscript: `u[site(1, 2, 3)]`".into(),
            _ if matches!(&**name, "real" | "float") => {
                "an integer is promoted by itself, and `z.re` is a real part".into()
            }
            _ => {
                let known = FUNCTIONS.map(|(known, ..)| known);
                library_forms(name)
                    .or_else(|| suggestion(name, known))
                    .unwrap_or_else(|| format!("the functions: {}", known.join(", ")))
            }
        };
        Error::new(span, format!("`{name}` is not a function"), hint)
    }
}
