//! The means over the replicas of each point, with their standard errors.

use std::collections::{HashMap, HashSet};

use super::{
    Table,
    table::{Column, Role, name_apart},
};

/// The significant digits of an error, and of a mean of reals.
const DIGITS: usize = 9;
/// As many as tell any two doubles apart.
const MOST_DIGITS: usize = 17;
/// The rows of a table of running means.
const STAGES: usize = 20;

/// What the runs that have written a number say of it.
#[derive(Default)]
struct Estimate {
    mean: String,
    /// Empty unless there are two runs.
    error: String,
    count: usize,
}

fn rounded(number: f64, digits: usize) -> String {
    format!("{:?}", format!("{number:.0$e}", digits - 1).parse().unwrap_or(number))
}

fn digits(text: &str) -> usize {
    let mantissa = text.chars().take_while(|it| !matches!(it, 'e' | 'E'));
    mantissa.filter(char::is_ascii_digit).skip_while(|&it| it == '0').count()
}

impl Estimate {
    fn new<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let (texts, numbers): (Vec<_>, Vec<f64>) =
            cells.filter_map(|cell| Some((cell, cell.parse::<f64>().ok()?))).unzip();
        let Some(&first) = numbers.first() else { return Self::default() };
        // Sums of differences do not cancel, and equal numbers get an error of exactly 0.
        let origin = if first.is_finite() { first } else { 0.0 };
        let count = numbers.len() as f64;
        let shift = numbers.iter().map(|it| it - origin).sum::<f64>() / count;
        let squares: f64 = numbers.iter().map(|it| (it - origin - shift).powi(2)).sum();
        let error = (count > 1.0).then(|| (squares / (count - 1.0) / count).sqrt());
        let written = texts.into_iter().map(digits).max().unwrap_or(0);
        Self {
            mean: rounded(origin + shift, (written + 2).clamp(DIGITS, MOST_DIGITS)),
            error: error.map(|it| rounded(it, DIGITS)).unwrap_or_default(),
            count: numbers.len(),
        }
    }
}

impl Table {
    /// A row for each point, from this table of runs, whose last constant numbers the replicas.
    pub(super) fn means(mut self) -> Self {
        let constants = Vec::from_iter(self.with(Role::Constant));
        let constants = &constants[..constants.len() - 1];
        let (mut groups, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for row in 0..self.is_sound.len() {
            let point = Vec::from_iter(constants.iter().map(|it| &it.cells[row]));
            let place = *places.entry(point).or_insert(groups.len());
            groups.resize(groups.len().max(place + 1), Vec::new());
            groups[place].push(row);
        }
        let firsts = |it: &&Column| {
            let cells = groups.iter().map(|rows| it.cells[rows[0]].clone());
            Column::new(&it.name, Role::Constant, cells)
        };
        let mut columns = Vec::from_iter(constants.iter().map(firsts));
        let sound = Vec::from_iter(groups.iter().map(|rows| self.sound_among(rows)));
        columns.extend(self.estimates(Role::Result, &sound));
        columns.push(counts("replicas", Role::Remark, sound.iter().map(Vec::len)));
        columns.extend(self.remarks(&groups));
        columns.extend(self.estimates(Role::Earlier, &sound));
        name_apart(&mut columns);
        Self {
            columns,
            is_sound: sound.iter().map(|rows| !rows.is_empty()).collect(),
            failures: std::mem::take(&mut self.failures),
            warnings: std::mem::take(&mut self.warnings),
            unfinished: self.unfinished,
            cause: self.cause.take(),
            runs: Some(Box::new(self)),
        }
    }

    /// The means of ever more of these runs, over their number.
    pub(super) fn running_means(&self) -> Vec<Column> {
        let all = Vec::from_iter(self.sound_rows());
        let stages = STAGES.min(all.len());
        let groups = (1..=stages).map(|stage| all[..(stage * all.len()).div_ceil(stages)].to_vec());
        let groups = Vec::from_iter(groups);
        let along = counts("replicas", Role::Constant, groups.iter().map(Vec::len));
        [along].into_iter().chain(self.estimates(Role::Result, &groups)).collect()
    }

    fn sound_among(&self, rows: &[usize]) -> Vec<usize> {
        rows.iter().copied().filter(|&row| self.is_sound[row]).collect()
    }

    /// For each column of that role: the means, the errors and, if some run lacks the number, the counts.
    fn estimates(&self, role: Role, groups: &[Vec<usize>]) -> Vec<Column> {
        let mut columns = Vec::new();
        for Column { name, cells, .. } in self.with(role) {
            let of = |rows: &Vec<usize>| Estimate::new(rows.iter().map(|&row| &*cells[row]));
            let all = Vec::from_iter(groups.iter().map(of));
            let errors = all.iter().map(|it| it.error.clone());
            columns.push(Column::new(name, role, all.iter().map(|it| it.mean.clone())));
            columns.push(Column::new(&format!("{name} error"), Role::Error, errors));
            if all.iter().zip(groups).any(|(it, rows)| it.count != 0 && it.count != rows.len()) {
                let name = format!("{name} replicas");
                columns.push(counts(&name, Role::Count, all.iter().map(|it| it.count)));
            }
        }
        columns
    }

    /// Each different text of a point's runs, once.
    fn remarks(&self, groups: &[Vec<usize>]) -> impl Iterator<Item = Column> {
        self.with(Role::Remark).map(move |Column { name, cells, .. }| {
            let joined = |rows: &Vec<usize>| {
                let mut seen = HashSet::from([""]);
                let texts = rows.iter().map(|&row| &*cells[row]).filter(|it| seen.insert(it));
                Vec::from_iter(texts).join("; ")
            };
            Column::new(name, Role::Remark, groups.iter().map(joined))
        })
    }
}

fn counts(name: &str, role: Role, all: impl Iterator<Item = usize>) -> Column {
    Column::new(name, role, all.map(|it| it.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_keeps_the_digits_that_count() {
        for (cells, mean, error) in [
            ("", "", ""),
            ("0.1", "0.1", ""),
            ("0.1 0.1 0.1", "0.1", "0.0"),
            // The standard deviation is 1, so the error is 1/√3.
            ("10000001 10000003 10000002", "10000002.0", "0.577350269"),
            ("2147483646 2147483647", "2147483646.5", "0.5"),
            ("1099511627776.25 1099511627776.75", "1099511627776.5", "0.25"),
            ("3e38 -3e38", "0.0", "3e38"),
            ("inf 1", "inf", "NaN"),
            ("1 NaN", "NaN", "NaN"),
        ] {
            let found = Estimate::new(cells.split(' '));
            assert_eq!([found.mean, found.error], [mean, error], "{cells}");
        }
    }
}
