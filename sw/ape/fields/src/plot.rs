//! Line plots, as SVG.

use std::{io, ops::Range};

use plotters::{
    coord::{
        Shift,
        ranged1d::{AsRangedCoord, ValueFormatter},
    },
    prelude::*,
};

/// With more lines than this, a legend would hide them.
const MAX_NAMED: usize = 10;
const PANEL: (u32, u32) = (520, 340);
/// Half the width of an error bar's ends.
const CAP: i32 = 4;
const FONT: (&str, u32) = ("sans-serif", 15);
const COLOURS: [RGBColor; 5] = [
    RGBColor(0x1f, 0x5f, 0xa8),
    RGBColor(0xc8, 0x55, 0x1b),
    RGBColor(0x2a, 0x7f, 0x3f),
    RGBColor(0x7a, 0x3f, 0x9d),
    RGBColor(0x55, 0x55, 0x55),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

/// Some lines on one pair of axes.
#[derive(Default)]
pub struct Panel<'a> {
    /// What stands above it, if anything.
    pub title: Option<&'a str>,
    /// The names of x and y.
    pub axes: [&'a str; 2],
    /// Whether both are logarithmic.
    pub is_logarithmic: bool,
    /// Each line's name and points.
    pub lines: Vec<(String, Vec<[f64; 2]>)>,
    /// For each point of each line, how far its error bar reaches up and down. With 0 or none it has no bar.
    pub errors: Vec<Vec<f64>>,
}

/// The panels, two to a row.
pub fn svg(panels: &[Panel<'_>]) -> io::Result<String> {
    let (across, down, mut svg) = (panels.len().min(2), panels.len().div_ceil(2), String::new());
    let size = (PANEL.0 * across as u32, PANEL.1 * down as u32);
    let draw = |whole: Area<'_>| {
        whole.fill(&WHITE)?;
        for (area, panel) in whole.split_evenly((down, across)).iter().zip(panels) {
            match panel.is_logarithmic {
                true => panel.draw(
                    area,
                    panel.spans(f64::ln).map(|it| (it.start.exp()..it.end.exp()).log_scale()),
                ),
                false => panel.draw(area, panel.spans(|it| it)),
            }?;
        }
        whole.present()
    };
    draw(SVGBackend::with_string(&mut svg, size).into_drawing_area()).map_err(io::Error::other)?;
    Ok(svg)
}

impl Panel<'_> {
    /// The lower and the upper end of each of a line's error bars.
    fn bars(&self, line: usize) -> impl Iterator<Item = [[f64; 2]; 2]> {
        let errors = self.lines[line].1.iter().zip(self.errors.get(line).into_iter().flatten());
        errors.filter(|it| *it.1 > 0.0).map(|(&[x, y], error)| [[x, y - error], [x, y + error]])
    }

    fn spans(&self, scale: fn(f64) -> f64) -> [Range<f64>; 2] {
        [0, 1].map(|axis| {
            let ends = (0..self.lines.len()).flat_map(|line| self.bars(line)).flatten();
            let points = self.lines.iter().flat_map(|line| &line.1).copied();
            let values = points.chain(ends).map(|point| scale(point[axis]));
            let (least, most) = values
                .fold((f64::INFINITY, f64::NEG_INFINITY), |(a, b), it| (a.min(it), b.max(it)));
            let margin = ((most - least) / 20.0).max(1e-7 * most.abs());
            if margin > 0.0 && margin.is_finite() {
                least - margin..most + margin
            } else {
                -1.0..1.0
            }
        })
    }

    fn draw<A>(&self, area: &Area<'_>, [x, y]: [A; 2]) -> Drawn
    where
        A: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    {
        let mut chart = ChartBuilder::on(area);
        chart.margin(16).x_label_area_size(44).y_label_area_size(84);
        if let Some(title) = self.title {
            chart.caption(title, FONT);
        }
        let mut chart = chart.build_cartesian_2d(x, y)?;
        let mut mesh = chart.configure_mesh();
        mesh.light_line_style(TRANSPARENT).label_style(FONT);
        mesh.x_desc(self.axes[0]).y_desc(self.axes[1]).draw()?;
        for (at, (name, points)) in self.lines.iter().enumerate() {
            let colour = COLOURS[at % COLOURS.len()];
            let bars = self.bars(at).map(|ends| ends.map(|[x, y]| (x, y)));
            let bars = Vec::from_iter(bars);
            chart.draw_series(bars.iter().map(|&ends| PathElement::new(ends, colour)))?;
            let cap =
                |&end| EmptyElement::at(end) + PathElement::new([(-CAP, 0), (CAP, 0)], colour);
            chart.draw_series(bars.iter().flatten().map(cap))?;
            let style = colour.filled().stroke_width(2);
            let line = LineSeries::new(points.iter().map(|&[x, y]| (x, y)), style).point_size(3);
            let drawn = chart.draw_series(line)?.label(name);
            drawn.legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        if (2..=MAX_NAMED).contains(&self.lines.len()) {
            let mut legend = chart.configure_series_labels();
            legend.position(SeriesLabelPosition::UpperLeft).label_font(FONT);
            legend.background_style(WHITE.mix(0.8)).draw()?;
        }
        Ok(())
    }
}
