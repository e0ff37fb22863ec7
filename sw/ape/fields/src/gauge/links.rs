//! The links as matrices: their third rows, and the two traces by which a header vouches for them.

use num_complex::Complex64;

use super::{Error, Gauge, LINK, SITE};

/// How far a stated trace may be from the true one, as in Grid; and the most that too few digits excuse.
const TRACE_TOLERANCE: f64 = 1e-5;
const COARSEST_DIGIT: f64 = 1e-3;
/// Half of what Grid allows a link trace.
const PROJECTION_TOLERANCE: f64 = 5e-7;
/// Far more than rounding moves an element of SU(3).
const UNITARITY_TOLERANCE: f64 = 1e-3;

type Row = [Complex64; 3];
type Matrix = [Row; 3];

/// Means of the real part of a trace, divided by 3.
#[derive(Clone, Copy)]
pub struct Traces {
    pub plaquette: f64,
    pub link: f64,
}

fn row(link: &[f64], row: usize) -> Row {
    [0, 2, 4].map(|column| Complex64::new(link[6 * row + column], link[6 * row + column + 1]))
}

fn matrix(link: &[f64]) -> Matrix {
    [0, 1, 2].map(|n| row(link, n))
}

fn dot(a: &[Complex64], b: &[Complex64]) -> Complex64 {
    a.iter().zip(b).map(|(a, b)| a.conj() * b).sum()
}

/// The conjugate of their cross product.
fn third_row(a: Row, b: Row) -> Row {
    [(1, 2), (2, 0), (0, 1)].map(|(j, k)| (a[j] * b[k] - a[k] * b[j]).conj())
}

/// The links of which a file stores `rows` rows each.
pub fn completed(reals: Vec<f64>, rows: usize) -> Vec<f64> {
    if rows == 3 {
        return reals;
    }
    let mut links = Vec::with_capacity(reals.len() / 2 * 3);
    for stored in reals.chunks(LINK / 3 * 2) {
        links.extend(stored);
        links.extend(third_row(row(stored, 0), row(stored, 1)).iter().flat_map(|z| [z.re, z.im]));
    }
    links
}

/// Onto SU(3), by Gram and Schmidt.
fn projected(link: &[f64]) -> Matrix {
    let unit = |row: Row| {
        let length = dot(&row, &row).re.sqrt();
        row.map(|z| z / length)
    };
    let (first, second) = (unit(row(link, 0)), row(link, 1));
    let overlap = dot(&first, &second);
    let second = unit([0, 1, 2].map(|n| second[n] - overlap * first[n]));
    [first, second, third_row(first, second)]
}

/// The unit of the last digit of a decimal number.
fn last_digit(text: &str) -> f64 {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    10f64.powf(exponent.parse().unwrap_or(0.0) - decimals as f64)
}

impl Gauge {
    fn traces(&self, read: fn(&[f64]) -> Matrix) -> Traces {
        let link = |site: usize, axis: usize| read(&self.reals[site * SITE + axis * LINK..]);
        let ahead = |site: usize, axis: usize| {
            let stride: usize = self.extents[..axis].iter().product();
            let place = site / stride % self.extents[axis];
            site - place * stride + (place + 1) % self.extents[axis] * stride
        };
        let (sites, mut sums) = (self.reals.len() / SITE, Traces { plaquette: 0.0, link: 0.0 });
        for site in 0..sites {
            let own = [0, 1, 2, 3].map(|axis| link(site, axis));
            let path = |first: usize, second| -> Matrix {
                let b = link(ahead(site, first), second);
                own[first].map(|a| [0, 1, 2].map(|j| (0..3).map(|k| a[k] * b[k][j]).sum()))
            };
            for (mu, link) in own.iter().enumerate() {
                sums.link += (0..3).map(|i| link[i][i].re).sum::<f64>();
                for nu in 0..mu {
                    sums.plaquette +=
                        dot(path(mu, nu).as_flattened(), path(nu, mu).as_flattened()).re;
                }
            }
        }
        let mean = |sum, per_site: usize| sum / (3 * per_site * sites) as f64;
        Traces { plaquette: mean(sums.plaquette, 6), link: mean(sums.link, 4) }
    }

    /// The traces for a header. PyQUDA projects links of single precision onto SU(3), and then demands nine
    /// digits of both; so they are those of the projection, unless that is another field.
    pub(super) fn traces_to_state(&self) -> Traces {
        let plain = self.traces(matrix);
        let is_close = |it: &Traces| {
            (it.plaquette - plain.plaquette).hypot(it.link - plain.link) < PROJECTION_TOLERANCE
        };
        (!self.is_double).then(|| self.traces(projected)).filter(is_close).unwrap_or(plain)
    }

    /// Compares what a header says with the data. That shows what no checksum does, such as swapped extents.
    pub(super) fn check_traces(
        &self,
        plaquette: Option<&str>,
        link: Option<&str>,
    ) -> Result<(), Error> {
        let found = self.traces(matrix);
        for (name, stated, found) in
            [("plaquette", plaquette, found.plaquette), ("link trace", link, found.link)]
        {
            let Some(text) = stated.filter(|text| !text.is_empty()) else { continue };
            let stated: f64 =
                text.parse().map_err(|_| Error::Header(format!("its {name} is {text:?}")))?;
            let is_close =
                (stated - found).abs() <= last_digit(text).clamp(TRACE_TOLERANCE, COARSEST_DIGIT);
            if !is_close {
                return Err(Error::Trace { name, stated, found });
            }
        }
        Ok(())
    }

    pub(super) fn check_finite(&self) -> Result<(), Error> {
        self.check_links("is not finite", |link| link.iter().all(|&it| (it as f32).is_finite()))
    }

    /// For a file with no checksum. Links that cross an open boundary are zero.
    pub(super) fn check_unitary(&self) -> Result<(), Error> {
        self.check_links("is not in SU(3), and the file has no checksum to vouch for it", |link| {
            let pairs =
                matrix(link).into_iter().flatten().zip(projected(link).into_iter().flatten());
            pairs.map(|(a, b)| (a - b).norm_sqr()).sum::<f64>().sqrt() < UNITARITY_TOLERANCE
                || link.iter().all(|&it| it == 0.0)
        })
    }

    fn check_links(&self, fault: &'static str, is_sound: fn(&[f64]) -> bool) -> Result<(), Error> {
        let Some(link) = self.reals.chunks(LINK).position(|link| !is_sound(link)) else {
            return Ok(());
        };
        let mut rest = link / 4;
        let site = self.extents.map(|extent| {
            let place = rest % extent;
            rest /= extent;
            place
        });
        Err(Error::Link { site, direction: link % 4, fault })
    }
}
