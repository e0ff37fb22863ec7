//! The two sums of a complex product have the same factors, and together need half as many loads.
//!
//! ```text
//! x = x + p × q − r × s + …
//! y = y + p × s + r × q + …
//! ```

use super::{
    WIDTHS,
    cells::Row,
    normal,
    step::{SIGN, Step, Sum, Term},
    sums::start,
    tile::{Magnitude, Tile},
    trace::Trace,
};

/// If `next` makes a pair with the trace's last step, marks that step and puts its factors in the order above.
#[inline]
pub fn pair(trace: &mut Trace, next: Sum) {
    let Some(Step::Sum(last)) = trace.steps.last_mut() else { return };
    if (last.count, 0, Some(0)) != (next.count, next.count % 2, next.fresh) || last.to == next.onto
    {
        return;
    }
    let (ours, theirs) = trace.terms[last.first as usize..].split_at_mut(last.count.into());
    let mut products = ours.as_chunks_mut().0.iter_mut().zip(theirs.as_chunks().0);
    last.is_paired = products.all(|(ours, theirs)| line_up(ours, theirs, last.to));
}

/// The order of two factors changes no result, so it does no harm if a later product does not line up.
#[inline]
fn line_up([pq, rs]: &mut [Term; 2], [ps, rq]: &[Term; 2], written: u32) -> bool {
    if !ps.factors.contains(&pq.factors[0]) {
        pq.factors.reverse();
    }
    if !ps.factors.contains(&rs.factors[1]) {
        rs.factors.reverse();
    }
    let ([p, q], [r, s]) = (pq.factors, rs.factors);
    let is = |term: &Term, a, b| term.factors == [a, b] || term.factors == [b, a];
    [pq.sign, rs.sign, ps.sign, rq.sign] == [0, SIGN, 0, 0]
        && is(ps, p, s)
        && is(rq, r, q)
        && ![p, q, r, s].contains(&written)
}

impl<const L: usize> Tile<'_, L> {
    /// As [`quick_sum`](Self::quick_sum) on each, given the terms of the first. It takes half of a wide
    /// tile at a time, so that both sums fit the host's registers.
    #[inline(always)]
    pub fn quick_pairs<const FUSED: bool>(&mut self, sums: [Sum; 2], terms: &[Term]) {
        if L == WIDTHS[0] {
            self.in_parts::<{ WIDTHS[0] }, FUSED>(sums, terms);
        } else if L == WIDTHS[1] {
            self.in_parts::<{ WIDTHS[1] / 2 }, FUSED>(sums, terms);
        } else {
            self.in_parts::<{ WIDTHS[2] / 2 }, FUSED>(sums, terms);
        }
        sums.iter().for_each(|sum| self.magnitudes[sum.to as usize] = Magnitude::UNKNOWN);
    }

    #[inline(always)]
    fn in_parts<const N: usize, const FUSED: bool>(
        &mut self,
        [one, other]: [Sum; 2],
        terms: &[Term],
    ) {
        let (real, add) = (f32::from_bits, normal::multiply_add::<FUSED>);
        for part in 0..L / N {
            let row = |row: u32| -> &Row<N> { &self.row(row).as_chunks().0[part] };
            let (mut x, mut y) = (start(row(one.onto), one), start(row(other.onto), other));
            for [pq, rs] in terms.as_chunks().0 {
                let (p, q) = (row(pq.factors[0]), row(pq.factors[1]));
                let (r, s) = (row(rs.factors[0]), row(rs.factors[1]));
                for lane in 0..N {
                    let (p, q, r, s) = (real(p[lane]), real(q[lane]), real(r[lane]), real(s[lane]));
                    x[lane] = add(-r, s, add(p, q, real(x[lane]))).to_bits();
                    y[lane] = add(r, q, add(p, s, real(y[lane]))).to_bits();
                }
            }
            self.cells.row_mut(one.to).as_chunks_mut().0[part] = x;
            self.cells.row_mut(other.to).as_chunks_mut().0[part] = y;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use troop_spec::{
        Mesh,
        isa::{Flags, MadOp, MadReg, MadWord},
    };

    use super::{
        super::{Nodes, step::FLAGS},
        *,
    };
    use crate::{Settings, ranks::Ranks};

    const REGISTERS: std::ops::Range<u8> = 2..14;

    /// Complex products in so few registers that they overlap, with a part changed here and there.
    fn products(random: &mut ChaCha8Rng) -> Vec<MadWord> {
        let normals = Vec::from_iter(MadOp::ALL.iter().copied().filter(|op| op.is_normal()));
        let [plus, minus] = [normals[0], normals[1]];
        let register = |random: &mut ChaCha8Rng| MadReg(random.random_range(REGISTERS));
        let mut words = Vec::new();
        for _ in 0..3 {
            let ([x, y], mut sums) = ([(); 2].map(|()| register(random)), [vec![], vec![]]);
            for _ in 0..random.random_range(1..3) {
                let [p, q, r, s] = [(); 4].map(|()| register(random));
                sums[0].extend([(plus, x, p, q), (minus, x, r, s)]);
                sums[1].extend([(plus, y, p, s), (plus, y, r, q)]);
            }
            for (op, d, a, b) in sums.concat() {
                let (a, b) = if random.random() { (a, b) } else { (b, a) };
                let mut word = MadWord { op, d, a, b, c: d, ..MadWord::NOP };
                match random.random_range(0..24) {
                    0 => word.op = normals[random.random_range(0..normals.len())],
                    1 => word.a = register(random),
                    2 | 3 => word.c = register(random),
                    _ => {}
                }
                words.push(word);
            }
        }
        words
    }

    #[test]
    fn pairs_give_the_bits_of_one_normal_at_a_time() {
        let (mesh, mut pairs) = (Mesh::new([5, 5, 5]).unwrap(), 0);
        for (seed, settings) in (0..1200).zip(Settings::every().into_iter().cycle()) {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let mut nodes = Nodes::new(mesh, 1, settings, Ranks::current()).unwrap();
            let (words, mut recorder) = (products(&mut random), nodes.recorder());
            nodes.fill(FLAGS, Flags::INEXACT.0.into());
            let mut expected = vec![[0f32; REGISTERS.end as usize]; nodes.count() as usize];
            for (node, registers) in expected.iter_mut().enumerate() {
                for row in REGISTERS.map(usize::from) {
                    registers[row] = random.random_range(-1.0..1.0);
                    let cell = nodes.cells.column(node) + row * nodes.cells.lanes;
                    nodes.cells.words_mut()[cell] = registers[row].to_bits();
                }
                for word in &words {
                    let [a, b, c] = [word.a, word.b, word.c].map(|it| registers[usize::from(it.0)]);
                    let (b, c) = (
                        if word.op.negates_b() { -b } else { b },
                        if word.op.negates_c() { -c } else { c },
                    );
                    registers[usize::from(word.d.0)] = a.mul_add(b, c);
                }
            }

            let mut trace = Trace::default();
            words.iter().for_each(|word| recorder.operate(word));
            recorder.hand_over(&mut trace, false);
            nodes.run(&trace, false);
            pairs +=
                trace.steps.iter().filter(|it| matches!(it, Step::Sum(it) if it.is_paired)).count();
            for (node, registers) in (0..).zip(expected) {
                for row in REGISTERS {
                    let (found, due) =
                        (nodes.register(node, row.into()), registers[usize::from(row)]);
                    assert_eq!(found, normal::canonical(due), "seed {seed}, node {node}, f{row}");
                }
            }
        }
        assert!(pairs > 50, "only {pairs} pairs");
    }
}
