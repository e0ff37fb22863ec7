//! A program's text, with no more parentheses than TAO's precedence needs.

use std::fmt::{self, Display, Formatter};

use super::syntax::*;
use crate::blocks::{indented, list, masked};

impl Type {
    fn declare(&self, name: &str) -> String {
        match self {
            Self::Integer => format!("integer {name}"),
            Self::Real => format!("real {name}"),
            Self::Complex => format!("complex {name}"),
            Self::Array(item, extents) => format!("{}[{}]", item.declare(name), list(extents)),
            Self::Matrix(ty, ..) | Self::Record(ty, _) => format!("{ty} {name}"),
        }
    }
}

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let prefix = match self.role {
            Role::Distributed => "distributed ",
            Role::Register => "register ",
            _ => "",
        };
        write!(f, "{prefix}{}", self.ty.declare(&self.name))
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.variable)?;
        self.path.iter().try_for_each(|step| match step {
            Step::Index(indices) => write!(f, "[{}]", list(indices)),
            Step::Entry(indices) => write!(f, ".[{}]", list(indices)),
            Step::Field(name) => write!(f, ".{name}"),
        })
    }
}

const TIGHTEST: u8 = 6;

impl Expr {
    fn precedence(&self) -> u8 {
        match self {
            Self::Infix(_, "||", _) => 0,
            Self::Infix(_, "&&", _) => 1,
            Self::Infix(_, "+" | "-", _) => 3,
            Self::Infix(_, "*" | "/", _) => 4,
            Self::Infix(..) => 2,
            Self::Prefix(..) => 5,
            _ => TIGHTEST,
        }
    }

    fn operand(&self, least: u8) -> String {
        if self.precedence() < least { format!("({self})") } else { self.to_string() }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Real(value) => write!(f, "{value:?}"),
            Self::Name(name) => f.write_str(name),
            Self::Read(place) => write!(f, "{place}"),
            Self::Prefix(operator, a) => write!(f, "{operator}{}", a.operand(TIGHTEST)),
            Self::Postfix(a, operator) => write!(f, "{}{operator}", a.operand(TIGHTEST)),
            Self::Infix(a, operator, b) => {
                let own = self.precedence();
                write!(f, "{} {operator} {}", a.operand(own), b.operand(own + 1))
            }
            Self::Call(function, arguments) => write!(f, "{function}({})", list(arguments)),
        }
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Assign { to, from, spelling: "extract" } => write!(f, "extract {to} from {from}"),
            Self::Assign { to, from, spelling: "replace" } => write!(f, "replace {from} into {to}"),
            Self::Assign { to, from, .. } => write!(f, "{to} = {from}"),
            Self::Do { counter, bounds, body } => {
                let shown = if matches!(bounds[2], Expr::Integer(1)) { 2 } else { 3 };
                write!(f, "do {counter} = {}\n{}enddo", list(&bounds[..shown]), indented(body))
            }
            Self::While { counter, most, condition, body } => {
                let test = Expr::from(&counter[..]).with("<", *most).with("&&", condition.clone());
                write!(f, "{counter} = 0\nwhile ({test})\n{}", indented(body))?;
                write!(f, "  {counter} = {counter} + 1\nendwhile")
            }
            Self::If { arms, otherwise, braces } => {
                let [open, close, end] =
                    if *braces { [" {", "} ", "}"] } else { ["", "", "endif"] };
                for (index, (condition, body)) in arms.iter().enumerate() {
                    let [close, keyword] = if index == 0 { ["", "if"] } else { [close, "elseif"] };
                    write!(f, "{close}{keyword} ({condition}){open}\n{}", indented(body))?;
                }
                if !otherwise.is_empty() {
                    write!(f, "{close}else{open}\n{}", indented(otherwise))?;
                }
                f.write_str(end)
            }
            Self::Where { condition, then, otherwise } => {
                f.write_str(&masked(condition, then, otherwise))
            }
            Self::Call(name, arguments) => write!(f, "call {name}({})", list(arguments)),
            Self::Write(items) => write!(f, "write \"seen\", {}", list(items)),
            Self::Assert(condition) => write!(f, "assert ({condition}) \"by chance\""),
            Self::Pause => f.write_str("pause"),
        }
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (name, value) in &self.constants {
            writeln!(f, "constant {name} = {value}")?;
        }
        for ty in &self.types {
            if let Type::Matrix(name, item, extents) = ty {
                writeln!(f, "matrix {}.[{}]", item.declare(name), list(extents))?;
            } else if let Type::Record(name, fields) = ty {
                let fields = fields.iter().map(|(name, ty)| ty.declare(name));
                writeln!(f, "record {name}\n{}end", indented(fields))?;
            }
        }
        self.globals.iter().try_for_each(|variable| writeln!(f, "{variable}"))?;
        for Subroutine { name, parameters, locals, body } in &self.subroutines {
            let (locals, body) = (indented(locals), indented(body));
            writeln!(f, "subroutine {name}({})\n{locals}{body}end", list(parameters))?;
        }
        self.body.iter().try_for_each(|statement| writeln!(f, "{statement}"))
    }
}
