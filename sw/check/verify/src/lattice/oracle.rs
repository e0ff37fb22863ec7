//! What a program means: one grid, and one site after another. It knows nothing of meshes, and shares no code
//! with the compiler or the model.

use std::collections::HashMap;

use rand::Rng;

use super::{
    draws::{Key, Stream},
    syntax::*,
};
use crate::seeded;

/// Each field's reals, in the order of a file.
pub type Fields = [Vec<f32>; FIELDS.len()];

/// In double precision, which is exact enough.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum {
    pub value: f64,
    /// The sum of its terms' magnitudes.
    pub magnitude: f64,
}

pub struct Outcome {
    pub fields: Fields,
    /// One for each line that is written.
    pub totals: Vec<Sum>,
    /// In a careless program: a sweep has set a real at one site, and read or set it at another.
    pub depends_on_order: bool,
}

struct Oracle<'a> {
    program: &'a Program,
    outcome: Outcome,
    sums: [Sum; SCALARS],
    locals: [f32; SCALARS],
    uniforms: [f32; SCALARS],
    most: f32,
    mu: i32,
    /// The field that each name stands for.
    bound: [usize; FIELDS.len()],
    /// For each real of each field, the sites of this sweep that have touched it, and whether they set it.
    touches: HashMap<(usize, usize), Vec<(usize, bool)>>,
    /// The coordinates of the site that the sweep is at.
    here: [i32; 4],
    key: Key,
    /// The site's, or between sweeps the shared one.
    stream: Stream,
}

/// What the fields hold at the start.
pub fn inputs(program: &Program) -> Fields {
    let (mut rng, volume) =
        (seeded(!program.seed), program.extents.iter().product::<i32>() as usize);
    FIELDS.map(|(_, components)| {
        (0..volume * components).map(|_| rng.random_range(-1.0..1.0)).collect()
    })
}

pub fn interpret(program: &Program) -> Outcome {
    let outcome = Outcome { fields: inputs(program), totals: Vec::new(), depends_on_order: false };
    let (sums, locals, uniforms, most, mu, touches, here) = Default::default();
    let (key, stream) = (Key::new(program.seed), Key::new(program.seed).shared());
    let bound = GLOBALS;
    let mut oracle = Oracle {
        program,
        outcome,
        sums,
        locals,
        uniforms,
        most,
        mu,
        bound,
        touches,
        here,
        key,
        stream,
    };
    oracle.block(&program.body);
    oracle.outcome
}

impl Oracle<'_> {
    fn block(&mut self, body: &[Statement]) {
        for statement in body {
            match statement {
                Statement::Axes(body) => (0..self.program.extents.len() as i32).for_each(|mu| {
                    self.mu = mu;
                    self.block(body);
                }),
                Statement::Sweep(sweep) => self.sweep(sweep),
                Statement::Where { less: [a, b], then, otherwise } => {
                    let holds = self.real(a) < self.real(b);
                    self.block(if holds { then } else { otherwise });
                }
                Statement::Store(element, value) => *self.element(element, true) = self.real(value),
                Statement::Set(scalar, value) => *self.scalar(*scalar) = self.real(value),
                Statement::Add { sum, form, term } => {
                    let term = f64::from(self.real(term));
                    self.sums[*sum].value +=
                        if SUM_FORMS[*form].contains('-') { -term } else { term };
                    self.sums[*sum].magnitude += term.abs();
                }
                Statement::Raise(value) => {
                    self.most = std::cmp::max_by(self.most, self.real(value), f32::total_cmp)
                }
                Statement::Greatest(to) => self.uniforms[*to] = std::mem::take(&mut self.most),
                Statement::Seed(seed) => {
                    self.key = Key::new((*seed).into());
                    self.stream = self.key.shared();
                }
                Statement::Total(sum) => {
                    self.outcome.totals.push(std::mem::take(&mut self.sums[*sum]))
                }
            }
        }
    }

    fn sweep(&mut self, Sweep { parity, subroutine, body }: &Sweep) {
        self.bound = subroutine.as_ref().map_or(GLOBALS, |(_, fields)| *fields);
        self.touches.clear();
        let shared = self.stream.clone();
        let (extents, parity) = (&self.program.extents, parity.map(|it| self.integer(it)));
        for mut rest in 0..extents.iter().product() {
            for (coordinate, extent) in self.here.iter_mut().zip(extents).rev() {
                (*coordinate, rest) = (rest % extent, rest / extent);
            }
            if parity.is_none_or(|parity| self.here.iter().sum::<i32>() % 2 == parity) {
                self.stream = self.key.at(self.here);
                self.block(body);
            }
        }
        (self.stream, self.bound) = (shared, GLOBALS);
        self.outcome.depends_on_order |= self.touches.values().any(|touches| {
            touches.iter().any(|&(_, sets)| sets) && touches.iter().any(|it| it.0 != touches[0].0)
        });
        if body.iter().any(Statement::draws) {
            self.key.advance();
        }
    }

    fn integer(&self, integer: Integer) -> i32 {
        match integer {
            Integer::Known(value) => value,
            Integer::Varying { factor, offset, modulus } => (factor * self.mu + offset) % modulus,
        }
    }

    /// The number of a site, with the last axis fastest. The grid is periodic.
    fn number(&self, site: [i32; 4]) -> usize {
        let axes = site.iter().zip(&self.program.extents);
        axes.fold(0, |number, (coordinate, extent)| {
            number * extent + coordinate.rem_euclid(*extent)
        }) as usize
    }

    fn element(&mut self, Element { field, site, component }: &Element, sets: bool) -> &mut f32 {
        let mut at = self.here;
        match site {
            Site::Shifted(steps) => {
                for &Step { axis, is_forward, distance } in steps {
                    at[self.integer(axis) as usize] +=
                        self.integer(distance) * if is_forward { 1 } else { -1 };
                }
            }
            Site::Named(coordinates) => {
                at.iter_mut().zip(coordinates).for_each(|(at, &given)| *at = self.integer(given))
            }
        }
        let index = self.number(at) * FIELDS[*field].1 + self.integer(*component) as usize;
        let (field, here) = (self.bound[*field], self.number(self.here));
        if self.program.is_careless {
            self.touches.entry((field, index)).or_default().push((here, sets));
        }
        &mut self.outcome.fields[field][index]
    }

    fn scalar(&mut self, scalar: Scalar) -> &mut f32 {
        match scalar {
            Scalar::Local(number) => &mut self.locals[number],
            Scalar::Uniform(number) => &mut self.uniforms[number],
        }
    }

    fn real(&mut self, expression: &Expr) -> f32 {
        match expression {
            Expr::Literal(value) => *value,
            Expr::Coordinate(axis) => self.here[*axis] as f32,
            Expr::Random => self.stream.draw(),
            Expr::Scalar(scalar) => *self.scalar(*scalar),
            Expr::Element(element) => *self.element(element, false),
            Expr::Infix(a, operator, b) => match (self.real(a), operator, self.real(b)) {
                (a, '+', b) => a + b,
                (a, '-', b) => a - b,
                (a, '*', b) => a * b,
                (a, _, b) => a / b,
            },
            Expr::Call(function, arguments) => match (*function, self.real(&arguments[0])) {
                ("abs", a) => a.abs(),
                ("floor", a) => a.floor(),
                ("sqrt", a) => a.sqrt(),
                ("min", a) => std::cmp::min_by(a, self.real(&arguments[1]), f32::total_cmp),
                (_, a) => std::cmp::max_by(a, self.real(&arguments[1]), f32::total_cmp),
            },
        }
    }
}
