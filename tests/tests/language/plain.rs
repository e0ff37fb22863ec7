//! Periodic grids and lattice QCD in double precision, written from the formulas.

use std::array::from_fn;

use num_complex::Complex64;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub fn noise(count: usize, seed: u64) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(|_| random.random_range(-1.0..1.0)).collect()
}

pub fn complex(reals: &[f32]) -> Vec<Complex64> {
    reals.chunks(2).map(|z| Complex64::new(z[0].into(), z[1].into())).collect()
}

/// Extents, the last of which runs fastest.
#[derive(Clone, Copy)]
pub struct Grid<'a>(pub &'a [usize]);

impl Grid<'_> {
    pub fn sites(self) -> usize {
        self.0.iter().product()
    }

    fn stride(self, axis: usize) -> usize {
        self.0[axis + 1..].iter().product()
    }

    pub fn place(self, site: usize, axis: usize) -> usize {
        site / self.stride(axis) % self.0[axis]
    }

    pub fn step(self, site: usize, axis: usize, by: isize) -> usize {
        let place = self.place(site, axis);
        let moved = (place as isize + by).rem_euclid(self.0[axis] as isize) as usize;
        site - place * self.stride(axis) + moved * self.stride(axis)
    }
}

/// In the basis of DeGrand and Rossi, where γ_k is made of Pauli's matrices.
pub fn gamma(mu: usize) -> [[Complex64; 4]; 4] {
    let (o, l, i) = (Complex64::ZERO, Complex64::ONE, Complex64::I);
    let pauli = [[[o, l], [l, o]], [[o, -i], [i, o]], [[l, o], [o, -l]], [[l, o], [o, l]]][mu];
    let factor = [i, -i, i, l][mu];
    from_fn(|row| {
        from_fn(|column| match (row / 2, column / 2) {
            (0, 1) => factor * pauli[row][column - 2],
            (1, 0) => factor.conj() * pauli[row - 2][column],
            _ => o,
        })
    })
}

/// The sum over μ of (1 − γ_μ) U_μ(x) ψ(x + μ) + (1 + γ_μ) U_μ(x − μ)† ψ(x − μ).
pub fn hopping(grid: Grid, u: &[Complex64], psi: &[Complex64]) -> Vec<Complex64> {
    let mut sum = vec![Complex64::ZERO; psi.len()];
    for (at, sum) in sum.iter_mut().enumerate() {
        let (site, spin, colour) = (at / 12, at / 3 % 4, at % 3);
        for (mu, from) in (0..4).flat_map(|mu| (0..12).map(move |from| (mu, from))) {
            let (ahead, behind) = (grid.step(site, mu, 1), grid.step(site, mu, -1));
            let (one, gamma) = (f64::from(spin == from / 3), gamma(mu)[spin][from / 3]);
            let link = |site: usize, row, column| u[(site * 4 + mu) * 9 + row * 3 + column];
            *sum += (one - gamma) * link(site, colour, from % 3) * psi[ahead * 12 + from]
                + (one + gamma) * link(behind, from % 3, colour).conj() * psi[behind * 12 + from];
        }
    }
    sum
}

/// The spatial and the temporal plaquette.
pub fn plaquettes(grid: Grid, u: &[Complex64]) -> [f64; 2] {
    let link = |site: usize, mu: usize, row: usize, column: usize| {
        u[(site * 4 + mu) * 9 + row * 3 + column]
    };
    let mut means = [0.0; 2];
    for (m, n) in [(0, 1), (0, 2), (1, 2), (0, 3), (1, 3), (2, 3)] {
        for (site, indices) in (0..grid.sites()).flat_map(|site| (0..81).map(move |at| (site, at)))
        {
            let [a, b, c, d] = [1, 3, 9, 27].map(|digit| indices / digit % 3);
            let out = link(site, m, a, b) * link(grid.step(site, m, 1), n, b, c);
            let home = link(grid.step(site, n, 1), m, d, c) * link(site, n, a, d);
            means[n / 3] += (out * home.conj()).re / (3 * grid.sites()) as f64;
        }
    }
    means
}

/// |a − b| / |b|
pub fn distance(a: &[Complex64], b: &[Complex64]) -> f64 {
    let apart: f64 = a.iter().zip(b).map(|(a, b)| (a - b).norm_sqr()).sum();
    (apart / b.iter().map(Complex64::norm_sqr).sum::<f64>()).sqrt()
}

#[test]
fn the_gamma_matrices_anticommute_and_their_product_is_diagonal() {
    type Matrix = [[Complex64; 4]; 4];
    let times = |a: Matrix, b: Matrix| -> Matrix {
        from_fn(|i| from_fn(|j| (0..4).map(|k| a[i][k] * b[k][j]).sum()))
    };
    for at in 0..256 {
        let [mu, nu, i, j] = [1, 4, 16, 64].map(|digit| at / digit % 4);
        let sum = times(gamma(mu), gamma(nu))[i][j] + times(gamma(nu), gamma(mu))[i][j];
        assert_eq!(sum, (2.0 * f64::from(mu == nu && i == j)).into());
    }
    let five = (1..4).map(gamma).fold(gamma(0), times);
    assert_eq!(from_fn(|i| five[i][i].re), [1.0, 1.0, -1.0, -1.0]);
}
