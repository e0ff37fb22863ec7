//! A panel for each number that varies, against the first axis; a line for each value of the others.

use std::{collections::BTreeMap, io};

use troop_fields::plot::{self, Panel};

use super::Table;

const MAX_PANELS: usize = 12;

impl Table {
    /// The picture, as SVG.
    pub fn svg(&self) -> io::Result<String> {
        let varies = |&column: &usize| {
            let mut cells = self.sound_rows().map(|row| &self.columns[column].cells[row]);
            cells.next().is_some_and(|first| cells.any(|cell| cell != first))
        };
        let mut shown: Vec<_> = self.results.clone().filter(varies).take(MAX_PANELS).collect();
        if shown.is_empty() {
            shown.push(self.results.end - 1);
        }
        plot::svg(&Vec::from_iter(shown.into_iter().map(|column| self.panel(column))))
    }

    fn sound_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.is_sound.len()).filter(|&row| self.is_sound[row])
    }

    fn panel(&self, column: usize) -> Panel<'_> {
        let number = |cell: &str| cell.parse().ok().filter(|it: &f64| it.abs() < 1e300);
        let (along, up) = (&self.columns[0], &self.columns[column]);
        let mut lines = BTreeMap::<_, Vec<_>>::new();
        for row in self.sound_rows() {
            let others = self.columns[1..self.results.start].iter();
            let name = Vec::from_iter(others.map(|it| format!("{} = {}", it.name, it.cells[row])));
            let point = number(&along.cells[row]).zip(number(&up.cells[row]));
            lines.entry(name.join(", ")).or_default().extend(point.map(<[f64; 2]>::from));
        }
        Panel { axes: [&along.name, &up.name], lines: Vec::from_iter(lines), ..Panel::default() }
    }
}
