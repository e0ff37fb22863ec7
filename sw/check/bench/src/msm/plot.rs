//! The two experiments, side by side.

use anyhow::Result;
use plotters::prelude::*;

use super::{Latency, Link, Msm};

const COLOURS: [RGBColor; 2] = [RGBColor(0x1f, 0x5f, 0xa8), RGBColor(0xc8, 0x55, 0x1b)];
const FONT: (&str, u32) = ("sans-serif", 15);

type Series = fn(&Link) -> &[(usize, Latency)];

impl Msm {
    /// The picture, as SVG.
    pub fn svg(&self) -> Result<String> {
        let panels: [(&str, Series); 2] = [
            ("bytes of the one channel", |link| &link.by_size),
            ("new channels, of 128 with 48 bytes", |link| &link.by_news),
        ];
        let mut svg = String::new();
        let whole = SVGBackend::with_string(&mut svg, (960, 420)).into_drawing_area();
        whole.fill(&WHITE)?;
        for (area, (across, series)) in whole.split_evenly((1, 2)).into_iter().zip(panels) {
            let points = series(&self.links[0]);
            let span = points[0].0 as f64..points[points.len() - 1].0 as f64;
            let mut chart = ChartBuilder::on(&area);
            chart.margin(20).x_label_area_size(44).y_label_area_size(56);
            let mut chart =
                chart.build_cartesian_2d(span.log_scale(), (0.1..1000.0).log_scale())?;
            let (mut mesh, plain) = (chart.configure_mesh(), |number: &f64| number.to_string());
            mesh.light_line_style(TRANSPARENT)
                .x_label_formatter(&plain)
                .y_label_formatter(&plain)
                .label_style(FONT);
            mesh.x_desc(across).y_desc("latency, µs").draw()?;
            for (link, colour) in self.links.iter().zip(COLOURS) {
                for (share, width) in [("median", 3), ("99th percentile", 1)] {
                    let height =
                        |it: Latency| if width > 1 { it.median_ns } else { it.p99_ns } / 1e3;
                    let points =
                        series(link).iter().map(|&(x, latency)| (x as f64, height(latency)));
                    let style = colour.stroke_width(width);
                    let drawn = chart.draw_series(LineSeries::new(points, style))?;
                    drawn
                        .label(format!("{}, {share}", link.name))
                        .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
                }
            }
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperLeft)
                .label_font(FONT)
                .draw()?;
        }
        whole.present()?;
        drop(whole);
        Ok(svg)
    }
}
