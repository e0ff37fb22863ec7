//! What only large programs have: the lengths and counts at which the compiler or the model changes its way.

use super::{
    places::{Access, DIRECTIONS},
    *,
};

/// Around what the model's outbox holds, what a module keeps near, twice the longest stride of a pipelined
/// loop, and what a displacement reaches.
const ELEMENTS: [i32; 8] = [48, 49, 130, 256, 257, 600, 8200, 33_000];
/// About the most words of an array, and the most passes of a loop, on all nodes together.
const WORK: u32 = 150_000;
/// The integers up to this become reals by a short cut.
const SHORT_CUT: i32 = 1 << 22;

impl Size {
    /// As large as the reference can bear on so many nodes.
    pub fn large(seed: u64, nodes: u32) -> Self {
        let fitting = ELEMENTS.partition_point(|&elements| elements as u32 * nodes <= WORK);
        let elements =
            pick(&mut seeded(seed), &ELEMENTS[fitting.saturating_sub(5)..fitting.max(1)]);
        Self { elements, statements: (WORK / nodes).min(9000) }
    }
}

impl Generator {
    pub(super) fn large_body(&mut self) -> Vec<Statement> {
        let mut body = Vec::new();
        for _ in 0..3 {
            body.extend(self.stream());
            self.cost = 0;
            body.extend(self.block(1..=3, DEPTH));
        }
        if self.chance(3) {
            body.push(self.crowded_loop());
        }
        let fetched = self.roll(0..=1) as usize;
        body.extend((0..3).flat_map(|axis| self.fetch_then_store(fetched, axis)));
        body
    }

    /// A loop along the two long arrays, as a stencil is, and perhaps a store to an edge after it.
    fn stream(&mut self) -> Vec<Statement> {
        let Size { elements, statements } = self.size;
        let strides = [1, 1, 1, 1, 2, 4096, 4097];
        let stride = self.pick(&strides[..strides.partition_point(|it| 2 * it < elements)]);
        let passes = ((elements - 1) / stride + 1).min(statements as i32);
        let (counter, body) = self.counting(0..=passes - 1, passes as u32, |this, counter| {
            let mut body = Vec::new();
            for _ in 0..this.roll(1..=3) {
                body.push(this.along(Expr::from(stride).with("*", counter)));
            }
            if !this.program.whole && this.chance(4) {
                let integer = Expr::from(counter).with("+", SHORT_CUT - passes + this.roll(0..=3));
                body.push(Statement::assign(this.place(&Type::Real, Access::Write, 0), integer));
            }
            [body, this.block(0..=1, 1)].concat()
        });
        let mut stream =
            vec![Statement::Do { counter, bounds: [0, passes - 1, 1].map(Expr::from), body }];
        for _ in 0..self.roll(0..=2) {
            let edge = stride * self.pick(&[0, passes - 1]);
            stream.push(self.along(edge.into()));
        }
        stream
    }

    /// A loop that fetches one long array along an axis, and then a store into that array along the next. The model
    /// must part the two, and does so in another place if only one of the axes leaves a tile.
    fn fetch_then_store(&mut self, fetched: usize, axis: usize) -> [Statement; 2] {
        let [from, to] = [fetched, 1 - fetched].map(|array| self.scope[array].name.clone());
        let at = |variable: &str, index| Place {
            variable: variable.into(),
            path: vec![Step::Index(vec![index])],
        };
        let ways =
            [axis, (axis + 1) % 3].map(|axis| Expr::Name(self.pick(&DIRECTIONS[2 * axis..][..2])));
        let ([fetch, store], passes) = (ways, self.size.elements.min(130));
        let (counter, body) = self.counting(0..=passes - 1, passes as u32, |_, counter| {
            let [own, theirs] =
                [at(&to, counter.into()), at(&from, Expr::from(counter).with("+", fetch))];
            vec![Statement::assign(own.clone(), Expr::Read(own).with("+", Expr::Read(theirs)))]
        });
        let edge = Expr::from(self.roll(0..=passes - 1)).with("+", store);
        [
            Statement::Do { counter, bounds: [0, passes - 1, 1].map(Expr::from), body },
            Statement::assign(at(&from, edge), self.number(&Type::Real, 0)),
        ]
    }

    /// An assignment between the long arrays at `index`, either side of which may be a neighbour's.
    fn along(&mut self, index: Expr) -> Statement {
        let [to, from] = [(); 2].map(|()| {
            let (array, way) = (self.roll(0..=1) as usize, Expr::Name(self.pick(&DIRECTIONS)));
            let index = if self.chance(2) { index.clone().with("+", way) } else { index.clone() };
            Place { variable: self.scope[array].name.clone(), path: vec![Step::Index(vec![index])] }
        });
        Statement::assign(to, Expr::Read(from).with("+", self.number(&Type::Real, 1)))
    }

    /// A loop that sets about as many reals and integers as a loop may keep in registers.
    fn crowded_loop(&mut self) -> Statement {
        let counts = [self.pick(&[39, 40, 41]), self.pick(&[30, 90, 100])];
        let (counter, body) = self.counting(0..=19, 20, |this, counter| {
            let mut body = Vec::new();
            for (ty, count) in [Type::Real, Type::Integer].into_iter().zip(counts) {
                for _ in 0..count {
                    let name = this.declare(ty.clone(), Role::Plain);
                    let more = Expr::from(counter).with("*", this.roll(-3..=9));
                    body.push(Statement::assign(&name[..], Expr::from(&name[..]).with("+", more)));
                }
            }
            body
        });
        Statement::Do { counter, bounds: [0, 19, 1].map(Expr::from), body }
    }

    /// A sum of about as many products as the compiler or the model takes at once.
    pub(super) fn long_sum(&mut self) -> Statement {
        let (ty, mut sum) = (self.pick(&[Type::Real, Type::Integer]), Expr::from(0));
        let terms = self.pick(&[3, 4, 6, 7, 12, 13, 40]);
        for _ in 0..terms {
            let term = match ty {
                Type::Real if self.program.whole => self.real(0, false),
                Type::Real => self.real(0, false).with("*", self.real(0, false)),
                _ => self.integer(0).with("*", self.roll(-3..=9)),
            };
            sum = sum.with(self.pick(&["+", "-"]), term);
        }
        self.cost += self.passes * terms / 4;
        Statement::assign(self.target(&ty), sum)
    }
}
