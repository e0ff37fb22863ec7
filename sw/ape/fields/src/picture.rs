//! A slice of an array as a PNG.

use std::{cmp::Reverse, fmt};

use crate::{Array, array::indices};

/// Cells are enlarged until the longer side has about this many pixels.
const SIDE: usize = 512;
/// For infinities and NaNs: a red that viridis does not hold.
const NOT_FINITE: [u8; 3] = [230, 30, 30];

/// The plane along an array's two longest axes that passes through its element of largest
/// magnitude. The earlier axis runs to the right and the later upwards. Complex elements show their
/// modulus. It prints as the slice and its range, such as `[:, :, 3], from 0 to 0.25`.
#[derive(Clone, Debug)]
pub struct Picture {
    /// The index along each axis; `None` for those that are drawn.
    plane: Vec<Option<usize>>,
    width: usize,
    /// Row by row, from the top.
    cells: Vec<f64>,
    range: (f64, f64),
}

impl Picture {
    /// Chooses the plane. `None` if the array has no elements.
    pub fn of(array: &Array) -> Option<Self> {
        let shape = array.shape();
        let value = |position: usize| match array.kind().is_complex() {
            true => array.number(2 * position).hypot(array.number(2 * position + 1)),
            false => array.number(position),
        };
        let positions = 0..shape.iter().product();
        let peak = positions.min_by_key(|&position| Reverse(value(position).abs().to_bits()))?;

        let mut axes: Vec<_> = (0..shape.len()).collect();
        axes.sort_by_key(|&axis| Reverse(shape[axis]));
        axes.truncate(2);
        axes.sort_by_key(|&axis| (shape[axis] == 1, axis));
        let stride = |axis: usize| shape[axis + 1..].iter().product::<usize>();
        let span = |n: usize| axes.get(n).map_or((1, 0), |&axis| (shape[axis], stride(axis)));
        let ((width, across), (height, upwards)) = (span(0), span(1));

        let mut plane: Vec<_> = indices(shape, peak).into_iter().map(Some).collect();
        axes.iter().for_each(|&axis| plane[axis] = None);
        let corner: usize =
            plane.iter().enumerate().map(|(axis, index)| index.unwrap_or(0) * stride(axis)).sum();
        let rows = (0..height).rev().map(|y| corner + y * upwards);
        let cells: Vec<_> =
            rows.flat_map(|row| (0..width).map(move |x| value(row + x * across))).collect();
        let finite = || cells.iter().copied().filter(|cell| cell.is_finite());
        let range = finite().reduce(f64::min).zip(finite().reduce(f64::max)).unwrap_or_default();
        Some(Self { plane, width, cells, range })
    }

    fn colour(&self, cell: f64) -> [u8; 3] {
        let (least, most) = self.range;
        let share = if most > least { (cell - least) / (most - least) } else { 0.0 };
        if cell.is_finite() {
            colorous::VIRIDIS.eval_continuous(share).as_array()
        } else {
            NOT_FINITE
        }
    }

    /// Its PNG file, coloured by viridis from its least value to its greatest.
    pub fn png(&self) -> std::io::Result<Vec<u8>> {
        let height = self.cells.len() / self.width;
        let scale = (SIDE / self.width.max(height)).max(1);
        let mut pixels = Vec::new();
        for row in self.cells.chunks(self.width) {
            let line: Vec<_> = row.iter().flat_map(|&it| self.colour(it).repeat(scale)).collect();
            pixels.extend(line.repeat(scale));
        }
        let mut file = Vec::new();
        let [width, height] = [self.width, height].map(|cells| (cells * scale) as u32);
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels)?;
        writer.finish()?;
        Ok(file)
    }
}

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let index = |index: &Option<usize>| index.map_or(":".into(), |index| index.to_string());
        let plane: Vec<_> = self.plane.iter().map(index).collect();
        let (least, most) = (self.range.0 as f32, self.range.1 as f32);
        write!(f, "[{}], from {least:?} to {most:?}", plane.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;
    use crate::Kind;

    #[test]
    fn the_plane_passes_through_the_peak_and_y_runs_upwards() {
        let mut values = [0f32; 4 * 2 * 4];
        values[(3 * 2 + 1) * 4] = 5.0;
        let array = Array::new(Kind::Real, vec![4, 2, 4], values.map(f32::to_bits).into());
        let picture = Picture::of(&array).unwrap();
        assert_eq!(picture.to_string(), "[:, 1, :], from 0.0 to 5.0");

        let mut reader =
            png::Decoder::new(Cursor::new(picture.png().unwrap())).read_info().unwrap();
        let mut pixels = vec![0; 3 * SIDE * SIDE];
        reader.next_frame(&mut pixels).unwrap();
        // The two ends of viridis: #440154 at the top left, #fde725 at the bottom right.
        assert_eq!(pixels.first_chunk(), Some(&[0x44, 0x01, 0x54]));
        assert_eq!(pixels.last_chunk(), Some(&[0xfd, 0xe7, 0x25]));
    }

    #[test]
    fn a_scalar_is_one_cell() {
        let picture = Picture::of(&Array::new(Kind::Integer, vec![], vec![7])).unwrap();
        assert_eq!(picture.to_string(), "[], from 7.0 to 7.0");
    }
}
