//! A constant, and the values that it takes.

use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};

/// The most runs of one sweep.
const MAX_RUNS: usize = 1_000_000;

/// It reads as `NAME=FIRST:LAST:STEP`, where a step of 1 may be left out, or as `NAME=A,B,C`. If one of
/// those numbers is written as a real, all its values are reals.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) name: String,
    /// With no more decimals than they need.
    values: Vec<String>,
    is_real: bool,
}

/// The constants of one run, as they are given to the compiler.
pub(super) type Point = Vec<(String, String)>;

fn is_integer(number: &str) -> bool {
    !number.contains(['.', 'e', 'E'])
}

/// Every combination of the axes' values, with the last axis fastest.
pub(super) fn points(axes: &[Axis]) -> Result<Vec<Point>> {
    ensure!(!axes.is_empty(), "a sweep needs a constant to vary, or replicas");
    let runs = axes.iter().fold(1, |runs: usize, axis| runs.saturating_mul(axis.values.len()));
    ensure!(runs <= MAX_RUNS, "a sweep has at most {MAX_RUNS} runs");
    Ok(axes.iter().fold(vec![Point::new()], |points, Axis { name, values, is_real }| {
        let typed =
            |it: &String| if *is_real && is_integer(it) { format!("{it}.0") } else { it.clone() };
        let longer = |point: &Point| {
            Vec::from_iter(
                values.iter().map(|it| [&point[..], &[(name.clone(), typed(it))]].concat()),
            )
        };
        points.iter().flat_map(longer).collect()
    }))
}

/// As in `n=4 beta=0.5`.
pub(super) fn show(point: &Point) -> String {
    Vec::from_iter(point.iter().map(|(name, value)| format!("{name}={value}"))).join(" ")
}

impl Axis {
    /// From 1 to `last`.
    pub(super) fn counting(name: &str, last: u32) -> Result<Self> {
        Ok(Self { name: name.into(), values: range(1.0, last.into(), 1.0)?, is_real: false })
    }

    /// The same, but with each value as it stands.
    pub(super) fn untyped(&self) -> Self {
        Self { is_real: false, ..self.clone() }
    }
}

fn number(text: &str) -> Result<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|it: &f64| it.is_finite())
        .with_context(|| format!("`{text}` is not a number"))
}

fn range(first: f64, last: f64, step: f64) -> Result<Vec<String>> {
    let steps = (last - first) / step + 1e-9;
    ensure!(step != 0.0 && steps >= 0.0, "steps of {step} never lead from {first} to {last}");
    ensure!(steps < MAX_RUNS as f64, "a sweep has at most {MAX_RUNS} runs");
    // With the decimals that were typed, so that no value is 5.699999999999999.
    let decimals =
        [first, step].map(|it| it.to_string().split_once('.').map_or(0, |parts| parts.1.len()));
    let decimals = decimals[0].max(decimals[1]);
    let spell = |value: f64| {
        format!("{:.decimals$}", if value.abs() < 1e-9 * step.abs() { 0.0 } else { value })
    };
    Ok((0..=steps as u32).map(|count| spell(first + f64::from(count) * step)).collect())
}

impl FromStr for Axis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let form = "it is NAME=FIRST:LAST:STEP or NAME=A,B,C";
        let (name, rest) =
            text.split_once('=').filter(|(name, _)| !name.trim().is_empty()).context(form)?;
        let values = match Vec::from_iter(rest.split(':'))[..] {
            [list] => list
                .split(',')
                .map(|it| number(it).map(|_| it.trim().into()))
                .collect::<Result<_>>()?,
            [first, last] => range(number(first)?, number(last)?, 1.0)?,
            [first, last, step] => range(number(first)?, number(last)?, number(step)?)?,
            _ => anyhow::bail!(form),
        };
        Ok(Self { name: name.trim().to_lowercase(), values, is_real: !is_integer(rest) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Result<String, String> {
        let axis: Axis = text.parse().map_err(|it: Error| it.to_string())?;
        Ok(Vec::from_iter(points(&[axis]).unwrap().into_iter().map(|it| it[0].1.clone())).join(" "))
    }

    #[test]
    fn one_real_makes_every_value_real() {
        for text in ["j=1.0:3", "j=1:3:1.0", "j=1:3.", "j=1,2.0,3", "j=1e0:3"] {
            assert_eq!(values(text).unwrap(), "1.0 2.0 3.0", "{text}");
        }
    }

    #[test]
    fn a_range_has_its_last_value_and_no_stray_digits() {
        assert_eq!(values("beta=5.6:6.2:0.1").unwrap(), "5.6 5.7 5.8 5.9 6.0 6.1 6.2");
        assert_eq!(values("h=0.3:-0.11:-0.1").unwrap(), "0.3 0.2 0.1 0.0 -0.1");
        assert_eq!([values("n=2:4").unwrap(), values("n=4, 8").unwrap()], ["2 3 4", "4 8"]);
        assert_eq!(values("n=5,6:7").unwrap_err(), "`5,6` is not a number");
        assert_eq!(values("n=2:1").unwrap_err(), "steps of 1 never lead from 2 to 1");
    }
}
