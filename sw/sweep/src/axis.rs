//! A constant, and the values that it takes.

use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};

/// The most runs of one sweep.
pub(crate) const MAX_RUNS: usize = 1_000_000;

/// It reads as `NAME=FIRST:LAST:STEP`, where a step of 1 may be left out, or as `NAME=A,B,C`.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(crate) name: String,
    /// As they are given to the compiler.
    pub(crate) values: Vec<String>,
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
        Ok(Self { name: name.trim().to_lowercase(), values })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_has_its_last_value_and_no_stray_digits() {
        let values = |text: &str| {
            text.parse::<Axis>().map(|it| it.values.join(" ")).map_err(|it| it.to_string())
        };
        assert_eq!(values("beta=5.6:6.2:0.1").unwrap(), "5.6 5.7 5.8 5.9 6.0 6.1 6.2");
        assert_eq!(values("h=0.3:-0.11:-0.1").unwrap(), "0.3 0.2 0.1 0.0 -0.1");
        assert_eq!([values("n=2:4").unwrap(), values("n=4, 8").unwrap()], ["2 3 4", "4 8"]);
        assert_eq!(values("n=5,6:7").unwrap_err(), "`5,6` is not a number");
        assert_eq!(values("n=2:1").unwrap_err(), "steps of 1 never lead from 2 to 1");
    }
}
