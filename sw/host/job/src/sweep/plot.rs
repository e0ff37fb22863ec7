//! A panel for each number that varies, against the first axis; a line for each value of the others.

use std::{collections::BTreeMap, ops::Range};

use anyhow::Result;
use plotters::prelude::*;

use crate::sweep::Table;

const MAX_PANELS: usize = 12;
/// With more lines than this, a legend would hide them.
const MAX_NAMED: usize = 10;
const PANEL: (u32, u32) = (520, 340);
const FONT: (&str, u32) = ("sans-serif", 15);
const COLOURS: [RGBColor; 5] = [
    RGBColor(0x1f, 0x5f, 0xa8),
    RGBColor(0xc8, 0x55, 0x1b),
    RGBColor(0x2a, 0x7f, 0x3f),
    RGBColor(0x7a, 0x3f, 0x9d),
    RGBColor(0x55, 0x55, 0x55),
];

fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (least, most) =
        values.fold((f64::INFINITY, f64::NEG_INFINITY), |(a, b), it| (a.min(it), b.max(it)));
    let margin = ((most - least) / 20.0).max(1e-7 * most.abs());
    match margin > 0.0 && margin.is_finite() {
        true => least - margin..most + margin,
        false => -1.0..1.0,
    }
}

impl Table {
    /// The picture, as SVG.
    pub fn svg(&self) -> Result<String> {
        let varies = |&column: &usize| {
            let mut cells = self.sound_rows().map(|row| &self.columns[column].cells[row]);
            cells.next().is_some_and(|first| cells.any(|cell| cell != first))
        };
        let mut shown: Vec<_> = self.results.clone().filter(varies).take(MAX_PANELS).collect();
        if shown.is_empty() {
            shown.push(self.results.end - 1);
        }
        let (across, down) = (shown.len().min(2), shown.len().div_ceil(2));
        let mut svg = String::new();
        let whole =
            SVGBackend::with_string(&mut svg, (PANEL.0 * across as u32, PANEL.1 * down as u32))
                .into_drawing_area();
        whole.fill(&WHITE)?;
        for (area, column) in whole.split_evenly((down, across)).iter().zip(shown) {
            self.panel(area, column)?;
        }
        whole.present()?;
        drop(whole);
        Ok(svg)
    }

    fn sound_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.is_sound.len()).filter(|&row| self.is_sound[row])
    }

    fn panel(
        &self,
        area: &DrawingArea<SVGBackend, plotters::coord::Shift>,
        column: usize,
    ) -> Result<()> {
        let (mut lines, number) = (BTreeMap::<_, Vec<_>>::new(), |cell: &str| {
            cell.parse().ok().filter(|it: &f64| it.abs() < 1e300)
        });
        let (along, up) = (&self.columns[0], &self.columns[column]);
        for row in self.sound_rows() {
            let others = self.columns[1..self.results.start].iter();
            let name = Vec::from_iter(others.map(|it| format!("{} = {}", it.name, it.cells[row])));
            lines
                .entry(name.join(", "))
                .or_default()
                .extend(number(&along.cells[row]).zip(number(&up.cells[row])));
        }
        let points = || lines.values().flatten();
        let mut chart = ChartBuilder::on(area);
        chart.margin(16).x_label_area_size(44).y_label_area_size(84);
        let mut chart = chart
            .build_cartesian_2d(span(points().map(|it| it.0)), span(points().map(|it| it.1)))?;
        let mut mesh = chart.configure_mesh();
        mesh.light_line_style(TRANSPARENT)
            .label_style(FONT)
            .x_desc(&along.name)
            .y_desc(&up.name)
            .draw()?;
        for ((name, points), colour) in lines.iter().zip(COLOURS.into_iter().cycle()) {
            let style = colour.filled().stroke_width(2);
            let drawn =
                chart.draw_series(LineSeries::new(points.iter().copied(), style).point_size(3))?;
            drawn.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        if (2..=MAX_NAMED).contains(&lines.len()) {
            chart
                .configure_series_labels()
                .label_font(FONT)
                .background_style(WHITE.mix(0.8))
                .draw()?;
        }
        Ok(())
    }
}
