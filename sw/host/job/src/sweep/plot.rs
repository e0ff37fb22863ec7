//! A panel for each number that varies, against the first axis; a line for each value of the others.

use std::{collections::BTreeMap, io};

use troop_fields::plot::{self, Panel};

use super::{
    Table,
    table::{Column, Role},
};

const MAX_PANELS: usize = 12;

/// Some rows of columns that start with a constant.
struct Rows<'a> {
    columns: &'a [Column],
    rows: Vec<usize>,
}

impl Table {
    /// The picture, as SVG. Means that have no constant to stand over are shown as they settle.
    pub fn svg(&self) -> io::Result<String> {
        match self.runs.as_ref().filter(|_| self.with(Role::Constant).next().is_none()) {
            Some(runs) => {
                let columns = &runs.running_means();
                Rows { columns, rows: Vec::from_iter(0..columns[0].cells.len()) }.svg()
            }
            None => Rows { columns: &self.columns, rows: self.sound_rows().collect() }.svg(),
        }
    }
}

impl Rows<'_> {
    fn svg(&self) -> io::Result<String> {
        let with = |role| (0..self.columns.len()).filter(move |&at| self.columns[at].role == role);
        let varies = |&column: &usize| {
            let mut cells = self.rows.iter().map(|&row| &self.columns[column].cells[row]);
            cells.next().is_some_and(|first| cells.any(|cell| cell != first))
                || self.rows.iter().any(|&row| self.error(column, row) > 0.0)
        };
        let mut shown: Vec<_> = with(Role::Result).filter(varies).take(MAX_PANELS).collect();
        if shown.is_empty() {
            shown.extend(with(Role::Constant).chain(with(Role::Result)).next_back());
        }
        plot::svg(&Vec::from_iter(shown.into_iter().map(|column| self.panel(column))))
    }

    fn error(&self, column: usize, row: usize) -> f64 {
        let errors = self.columns.get(column + 1).filter(|it| it.role == Role::Error);
        errors.and_then(|it| number(&it.cells[row])).unwrap_or(0.0)
    }

    fn panel(&self, column: usize) -> Panel<'_> {
        let (along, up) = (&self.columns[0], &self.columns[column]);
        let mut lines = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for &row in &self.rows {
            let others = self.columns[1..].iter().filter(|it| it.role == Role::Constant);
            let name = Vec::from_iter(others.map(|it| format!("{} = {}", it.name, it.cells[row])));
            let point = number(&along.cells[row]).zip(number(&up.cells[row]));
            let point = point.map(|(x, y)| ([x, y], self.error(column, row)));
            lines.entry(name.join(", ")).or_default().extend(point);
        }
        let (lines, errors) =
            lines.into_iter().map(|(name, (points, errors))| ((name, points), errors)).unzip();
        Panel { axes: [&along.name, &up.name], lines, errors, ..Panel::default() }
    }
}

fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().filter(|it: &f64| it.abs() < 1e300)
}
