//! Arithmetic, on all nodes at once.

use std::{array, fmt};

use troop_spec::isa::Flags;

/// A real on each node.
type Reals = Vec<f32>;

#[derive(Clone)]
pub enum Value {
    Integer(i32),
    Real(Reals),
    Complex(Reals, Reals),
}

/// As `write` prints it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each: Vec<_> = match self {
            Self::Integer(value) => vec![value.to_string()],
            Self::Real(x) => x.iter().map(|x| format!("{x:?}")).collect(),
            Self::Complex(re, im) => re.iter().zip(im).map(|z| format!("{z:?}")).collect(),
        };
        let agree = each.iter().all(|text| *text == each[0]);
        if agree { f.write_str(&each[0]) } else { write!(f, "{{{}}}", each.join(", ")) }
    }
}

pub struct Nodes {
    pub extents: [i32; 3],
    pub enabled: Vec<bool>,
    /// Of the flags, only those that a run warns of.
    pub flags: Vec<Flags>,
    /// The largest size of any result on an enabled node.
    pub largest: f32,
}

impl Nodes {
    pub fn new(extents: [u32; 3]) -> Self {
        let count = extents.iter().product::<u32>() as usize;
        let (enabled, flags) = (vec![true; count], vec![Flags::NONE; count]);
        Self { extents: extents.map(u32::cast_signed), enabled, flags, largest: 0.0 }
    }

    pub fn count(&self) -> usize {
        self.enabled.len()
    }

    pub fn place(&self, node: usize) -> [i32; 3] {
        let ([_, ny, nz], node) = (self.extents, node as i32);
        [node / nz / ny, node / nz % ny, node % nz]
    }

    pub fn beside(&self, node: usize, way: [i32; 3]) -> usize {
        let (here, [_, ny, nz]) = (self.place(node), self.extents);
        let [x, y, z] =
            array::from_fn(|axis| (here[axis] + way[axis]).rem_euclid(self.extents[axis]));
        ((x * ny + y) * nz + z) as usize
    }

    pub fn complex(&self, value: Value) -> [Reals; 2] {
        let zero = vec![0.0; self.count()];
        match value {
            Value::Integer(value) => [vec![value as f32; self.count()], zero],
            Value::Real(x) => [x, zero],
            Value::Complex(re, im) => [re, im],
        }
    }

    pub fn compare(&self, a: Value, relation: &str, b: Value) -> Vec<bool> {
        fn holds<T: PartialOrd>(a: T, relation: &str, b: T) -> bool {
            match relation {
                "==" => a == b,
                "!=" => a != b,
                "<" => a < b,
                "<=" => a <= b,
                ">" => a > b,
                _ => a >= b,
            }
        }
        if let (Value::Integer(a), Value::Integer(b)) = (&a, &b) {
            return vec![holds(a, relation, b); self.count()];
        }
        let ([a, b], [c, d]) = (self.complex(a), self.complex(b));
        (0..self.count())
            .map(|node| holds((a[node], b[node]), relation, (c[node], d[node])))
            .collect()
    }

    /// Any operator or function but `random`.
    pub fn apply(&mut self, name: &str, operands: Vec<Value>) -> Value {
        use Value::{Complex, Integer, Real};
        match (name, &operands[..]) {
            ("-", &[Integer(a)]) => Integer(a.wrapping_neg()),
            ("abs", &[Integer(a)]) => Integer(a.wrapping_abs()),
            (_, &[Integer(a), Integer(b)]) => Integer(on_integers(a, name, b)),
            ("complex", [Real(re), Real(im)]) => Complex(re.clone(), im.clone()),
            (".re", [Complex(part, _)]) | (".im", [Complex(_, part)]) => Real(part.clone()),
            ("~", [Complex(re, im)]) => Complex(re.clone(), self.each("-", &[im])),
            ("abs", [Complex(re, im)]) => Real(self.modulus([re, im])),
            (_, [Complex(re, im)]) => Complex(self.each(name, &[re]), self.each(name, &[im])),
            (_, [a @ Complex(..), b] | [a, b @ Complex(..)]) => self.on_complex(a, name, b),
            _ => {
                let reals: Vec<_> = operands.into_iter().map(|it| self.complex(it)).collect();
                Real(self.each(name, &reals.iter().map(|[re, _]| re).collect::<Vec<_>>()))
            }
        }
    }

    /// A real operand meets each part by itself: it brings no zero to add or multiply.
    fn on_complex(&mut self, left: &Value, operator: &str, right: &Value) -> Value {
        let ([a, b], [c, d]) = (&self.complex(left.clone()), &self.complex(right.clone()));
        let [re, im] = match (left, operator, right) {
            (_, "/", Value::Complex(..)) => self.quotient([a, b, c, d]),
            (Value::Complex(..), "*", Value::Complex(..)) => {
                [self.products([a, c], "-", [b, d]), self.products([a, d], "+", [b, c])]
            }
            (Value::Complex(..), _, Value::Complex(..)) | (_, "-", Value::Complex(..)) => {
                [self.each(operator, &[a, c]), self.each(operator, &[b, d])]
            }
            (_, "*", Value::Complex(..)) => [self.each("*", &[a, c]), self.each("*", &[a, d])],
            (_, "*" | "/", _) => [self.each(operator, &[a, c]), self.each(operator, &[b, c])],
            (_, _, Value::Complex(..)) => [self.each(operator, &[a, c]), d.clone()],
            _ => [self.each(operator, &[a, c]), b.clone()],
        };
        Value::Complex(re, im)
    }

    /// √(x² + y²), with the parts scaled by a power of two if their squares would leave the range.
    fn modulus(&mut self, parts: [&Reals; 2]) -> Reals {
        let factors = squares(&parts).map(|size| match size {
            _ if size > power(100) => power(-70),
            _ if size < power(-100) => power(100),
            _ => 1.0,
        });
        let factors: Reals = factors.collect();
        let [x, y] = &parts.map(|part| self.each("*", &[part, &factors]));
        let norm = self.products([x, x], "+", [y, y]);
        let root = self.each("sqrt", &[&norm]);
        self.each("/", &[&root, &factors])
    }

    /// (p + qi) / (r + si), times the conjugate of the divisor above and below, which is scaled to a size near 1.
    fn quotient(&mut self, parts: [&Reals; 4]) -> [Reals; 2] {
        let lifts = squares(&parts).map(|size| if size < power(104) { power(75) } else { 1.0 });
        let lifts: Reals = lifts.collect();
        let [p, q, r, s] = &parts.map(|part| self.each("*", &[part, &lifts]));
        let scale = |(r, s): (&f32, &f32)| match [r, s].map(|it| it.abs().to_bits() >> 23) {
            [255, _] | [_, 255] => 0.0,
            [of_r, of_s] => power(125 - of_r.max(of_s).max(1).cast_signed()),
        };
        let scales: Reals = r.iter().zip(s).map(scale).collect();
        let [c, d] = &[r, s].map(|part| self.each("*", &[part, &scales]));
        let divisor = self.products([r, c], "+", [s, d]);
        let dividend = [self.products([p, c], "+", [q, d]), self.products([q, c], "-", [p, d])];
        dividend.map(|part| self.each("/", &[&part, &divisor]))
    }

    fn products(&mut self, first: [&Reals; 2], operator: &str, second: [&Reals; 2]) -> Reals {
        let [first, second] = [first, second].map(|factors| self.each("*", &factors));
        self.each(operator, &[&first, &second])
    }

    fn each(&mut self, name: &str, operands: &[&Reals]) -> Reals {
        match name {
            "global_sum" => return self.reduce("+", -0.0, operands[0]),
            "global_min" => return self.reduce("min", f32::INFINITY, operands[0]),
            "global_max" => return self.reduce("max", f32::NEG_INFINITY, operands[0]),
            _ => {}
        }
        let on_node = |node: usize| {
            let own: [f32; 3] =
                array::from_fn(|at| operands.get(at).map_or(0.0, |reals| reals[node]));
            self.note(node, name, &own[..operands.len()])
        };
        (0..operands[0].len()).map(on_node).collect()
    }

    /// Along x, then y, then z, each in order of rising coordinate.
    fn reduce(&mut self, name: &str, neutral: f32, x: &Reals) -> Reals {
        let x = x.iter().zip(&self.enabled).map(|(&x, &enabled)| if enabled { x } else { neutral });
        // Every node does the same, so one stands for all.
        let mut one = Self::new([1; 3]);
        let along = |values: Reals, extent: i32| {
            let mut slices = values.chunks(values.len() / extent as usize).map(Reals::from);
            let first = slices.next().expect("an extent is at least 1");
            slices.fold(first, |sum, next| {
                sum.into_iter().zip(next).map(|(a, b)| one.note(0, name, &[a, b])).collect()
            })
        };
        let result = self.extents.into_iter().fold(x.collect(), along)[0];
        (0..self.count()).for_each(|node| self.raise(node, one.flags[0], one.largest));
        vec![result; self.count()]
    }

    /// One operation, and what `node` raises by it.
    fn note(&mut self, node: usize, name: &str, operands: &[f32]) -> f32 {
        let result = on_reals(name, operands);
        let raised = if result.is_nan() && !operands.iter().any(|x| x.is_nan()) {
            Flags::INVALID
        } else if result.is_infinite() && operands.iter().all(|x| x.is_finite()) {
            if matches!((name, operands), ("/", [_, 0.0])) {
                Flags::DIVIDE_BY_ZERO
            } else {
                Flags::OVERFLOW
            }
        } else {
            Flags::NONE
        };
        self.raise(node, raised, result);
        result
    }

    fn raise(&mut self, node: usize, flags: Flags, result: f32) {
        if self.enabled[node] {
            self.flags[node] = self.flags[node] | flags;
            self.largest = self.largest.max(result.abs());
        }
    }
}

fn power(exponent: i32) -> f32 {
    2f64.powi(exponent) as f32
}

/// Their sum on each node, which raises no flag.
fn squares(parts: &[&Reals]) -> impl Iterator<Item = f32> {
    (0..parts[0].len())
        .map(|node| parts.iter().fold(0.0, |sum, it| it[node].mul_add(it[node], sum)))
}

fn on_integers(a: i32, name: &str, b: i32) -> i32 {
    match name {
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => a.wrapping_div(b),
        "mod" => a.wrapping_rem(b),
        "min" => a.min(b),
        "max" => a.max(b),
        _ => unreachable!("{name} is not made for integers"),
    }
}

fn on_reals(name: &str, operands: &[f32]) -> f32 {
    match (name, operands) {
        _ if operands.iter().any(|x| x.is_nan()) => f32::NAN,
        ("-", &[a]) => -a,
        ("abs", &[a]) => a.abs(),
        ("floor", &[a]) => a.floor(),
        ("sqrt", &[a]) => a.sqrt(),
        ("+", &[a, b]) => a + b,
        ("-", &[a, b]) => a - b,
        ("*", &[a, b]) => a * b,
        ("/", &[a, b]) => a / b,
        ("min", &[a, b]) => std::cmp::min_by(a, b, f32::total_cmp),
        ("max", &[a, b]) => std::cmp::max_by(a, b, f32::total_cmp),
        ("fma", &[a, b, c]) => a.mul_add(b, c),
        _ => unreachable!("{name} is not made for reals"),
    }
}
