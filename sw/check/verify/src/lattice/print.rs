//! A program's text, with every operation in brackets.

use std::fmt::{self, Display, Formatter};

use super::syntax::*;
use crate::blocks::{indented, list, masked};

const AXES: [char; 4] = ['x', 'y', 'z', 't'];

fn declared((name, components): (&str, usize)) -> String {
    if components == 1 { name.into() } else { format!("{name}[{components}]") }
}

impl Display for Integer {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Known(value) => write!(f, "{value}"),
            MU => f.write_str("mu"),
            Self::Varying { factor, offset, modulus } => {
                write!(f, "mod({factor} * mu + {offset}, {modulus})")
            }
        }
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_forward { " + " } else { " - " })?;
        match self.distance {
            Integer::Known(1) => {}
            Integer::Known(distance) => write!(f, "{distance} * ")?,
            distance => write!(f, "({distance}) * ")?,
        }
        match self.axis {
            Integer::Known(axis) => write!(f, "{}", AXES[axis as usize]),
            MU => f.write_str("mu"),
            axis => write!(f, "axis({axis})"),
        }
    }
}

impl Display for Element {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let site = match &self.site {
            Site::Shifted(steps) => {
                steps.iter().fold("s".into(), |site, step| format!("{site}{step}"))
            }
            Site::Named(coordinates) => format!("site({})", list(coordinates)),
        };
        match FIELDS[self.field] {
            (name, 1) => write!(f, "{name}[{site}]"),
            (name, _) => write!(f, "{name}[{site}, {}]", self.component),
        }
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(number) => write!(f, "here{number}"),
            Self::Uniform(number) => write!(f, "common{number}"),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(value) => write!(f, "{value:?}"),
            Self::Coordinate(axis) => write!(f, "s.{}", AXES[*axis]),
            Self::Random => f.write_str("random()"),
            Self::Scalar(scalar) => write!(f, "{scalar}"),
            Self::Element(element) => write!(f, "{element}"),
            Self::Infix(a, operator, b) => write!(f, "({a} {operator} {b})"),
            Self::Call(function, arguments) => write!(f, "{function}({})", list(arguments)),
        }
    }
}

impl Display for Sweep {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let sites = match self.parity {
            None => "s".into(),
            Some(Integer::Known(0)) => "even s".into(),
            Some(Integer::Known(1)) => "odd s".into(),
            Some(parity) => format!("s parity {parity}"),
        };
        write!(f, "forall {sites}\n{}endforall", indented(&self.body))
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Axes(body) => write!(f, "do mu = 0, axes - 1\n{}enddo", indented(body)),
            Self::Sweep(Sweep { subroutine: Some((name, fields)), .. }) => {
                write!(f, "call {name}({})", list(fields.map(|field| FIELDS[field].0)))
            }
            Self::Sweep(sweep) => write!(f, "{sweep}"),
            Self::Where { less: [a, b], then, otherwise } => {
                f.write_str(&masked(format!("{a} < {b}"), then, otherwise))
            }
            Self::Store(element, value) => write!(f, "{element} = {value}"),
            Self::Set(scalar, value) => write!(f, "{scalar} = {value}"),
            Self::Add { sum, form, term } => {
                let value = SUM_FORMS[*form].replace('S', &format!("sum{sum}"));
                write!(f, "sum{sum} = {}", value.replace('T', &term.to_string()))
            }
            Self::Total(sum) => write!(f, "write global_sum(sum{sum}); sum{sum} = 0"),
            Self::Raise(value) => write!(f, "most = max(most, {value})"),
            Self::Greatest(to) => {
                write!(f, "{} = global_max(most); most = 0", Scalar::Uniform(*to))
            }
            Self::Seed(seed) => write!(f, "seed {seed}"),
        }
    }
}

fn subroutines(f: &mut Formatter<'_>, body: &[Statement]) -> fmt::Result {
    body.iter().try_for_each(|statement| match statement {
        Statement::Axes(body) => subroutines(f, body),
        Statement::Sweep(sweep @ Sweep { subroutine: Some((name, _)), .. }) => {
            let parameters = list(FIELDS.map(|field| format!("field real {}", declared(field))));
            writeln!(f, "subroutine {name}({parameters})\n{}end", indented([sweep]))
        }
        _ => Ok(()),
    })
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "/include <lattice>\nconstant axes = {}", self.extents.len())?;
        writeln!(f, "lattice {}\nfield real {}", list(&self.extents), list(FIELDS.map(declared)))?;
        let scalars =
            (0..SCALARS).map(|n| format!("{}, {}, sum{n}", Scalar::Local(n), Scalar::Uniform(n)));
        writeln!(f, "real {}, most\ninteger mu", list(scalars))?;
        subroutines(f, &self.body)?;
        self.body.iter().try_for_each(|statement| writeln!(f, "{statement}"))
    }
}
