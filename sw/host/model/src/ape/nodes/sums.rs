//! A tile's normals, which take nearly all of the time. There are three ways, each slower than the last:
//!
//! 1. A whole sum in the host's registers, if its operands are [within bounds](super::bounds).
//! 2. One normal at a time, with a look at each result.
//! 3. The flags worked out for each lane, if that look leaves a doubt.

use super::{
    bounds,
    cells::Row,
    lanes::{any, lanes, ones},
    normal,
    step::{DISABLED, SIGN, Sum, Term},
    tile::{Magnitude, Tile},
};

#[inline(always)]
fn multiply_add<const L: usize, const FUSED: bool>(
    a: &Row<L>,
    b: &Row<L>,
    sign: u32,
    c: &Row<L>,
) -> Row<L> {
    let real = f32::from_bits;
    lanes(|lane| {
        normal::multiply_add::<FUSED>(real(a[lane]), real(b[lane] ^ sign), real(c[lane])).to_bits()
    })
}

#[inline(always)]
pub fn start<const L: usize>(onto: &Row<L>, sum: Sum) -> Row<L> {
    lanes(|lane| onto[lane] ^ ones(sum.negated) & SIGN)
}

impl<const L: usize> Tile<'_, L> {
    #[inline(always)]
    fn is_tame(&mut self, row: u32) -> bool {
        let magnitude = &mut self.magnitudes[row as usize];
        if *magnitude == Magnitude::TAME {
            return true;
        }
        if *magnitude == Magnitude::UNKNOWN {
            let row = self.cells.row(row);
            *magnitude = if any::<L>(|lane| bounds::is_wild(row[lane])) {
                Magnitude::WILD
            } else {
                Magnitude::TAME
            };
        }
        *magnitude == Magnitude::TAME
    }

    #[inline(always)]
    pub fn is_harmless(&mut self, sum: Sum, terms: &[Term], fresh: &[u32]) -> bool {
        for &row in fresh {
            self.is_wary |= !self.is_tame(row);
        }
        if self.is_wary {
            for &Term { factors: [a, b], .. } in terms {
                if !self.is_tame(a) || !self.is_tame(b) {
                    return false;
                }
            }
        }
        (self.is_inexact || !sum.signals) && (!self.is_wary || self.is_tame(sum.onto))
    }

    /// The first way.
    #[inline(always)]
    pub fn quick_sum<const FUSED: bool>(&mut self, sum: Sum, terms: &[Term]) {
        let mut total = start(self.row(sum.onto), sum);
        for &Term { factors: [a, b], sign } in terms {
            total = multiply_add::<L, FUSED>(self.row(a), self.row(b), sign, &total);
        }
        self.set(sum.to, total);
    }

    /// The other two. It gives the first lane that raises a flag which is trapped.
    #[inline(always)]
    pub fn careful_sum<const FUSED: bool>(&mut self, sum: Sum, terms: &[Term]) -> Option<usize> {
        let (mut total, mut trapped, real) = (start(self.row(sum.onto), sum), None, f32::from_bits);
        for &Term { factors: [a, b], sign } in terms {
            let (a, b) = (self.row(a), self.row(b));
            let (result, is_inexact) =
                (multiply_add::<L, FUSED>(a, b, sign, &total), self.is_inexact);
            if is_inexact && !any::<L>(|lane| !normal::is_ordinary(real(result[lane]))) {
                total = result;
                continue;
            }
            let disabled = self.row(DISABLED);
            let operands = |lane: usize| {
                (real(a[lane]), real(b[lane] ^ sign), real(total[lane]), real(result[lane]))
            };
            let is_doubtful = |lane| {
                let (a, b, c, result) = operands(lane);
                !(normal::is_ordinary(result) & is_inexact
                    | normal::is_plainly_exact(a, b, c, result))
                    & (disabled[lane] == 0)
            };
            if sum.signals && any::<L>(is_doubtful) {
                let mut raised = [0; L];
                for (lane, raised) in raised.iter_mut().enumerate() {
                    let (a, b, c, result) = operands(lane);
                    *raised = normal::flags(a, b, c, result);
                }
                trapped = trapped.or(self.raise(&raised));
            }
            total = lanes(|lane| normal::canonical(real(result[lane])));
        }
        self.set(sum.to, total);
        trapped
    }
}
