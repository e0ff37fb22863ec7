//! The widths and byte orders of a file's numbers.

#[derive(Clone, Copy)]
pub struct Encoding {
    pub is_double: bool,
    pub is_big: bool,
}

impl Encoding {
    /// The bytes of one real.
    pub fn width(self) -> usize {
        if self.is_double { 8 } else { 4 }
    }

    pub fn words(self, bytes: &[u8]) -> impl Iterator<Item = u32> {
        let read = if self.is_big { u32::from_be_bytes } else { u32::from_le_bytes };
        bytes.as_chunks().0.iter().copied().map(read)
    }

    pub fn decode(self, bytes: &[u8]) -> Vec<f64> {
        let read = if self.is_big { f64::from_be_bytes } else { f64::from_le_bytes };
        match self.is_double {
            true => bytes.as_chunks().0.iter().copied().map(read).collect(),
            false => self.words(bytes).map(|word| f32::from_bits(word).into()).collect(),
        }
    }

    pub fn encode(self, reals: &[f64]) -> Vec<u8> {
        let mut bytes: Vec<_> = match self.is_double {
            true => reals.iter().flat_map(|real| real.to_le_bytes()).collect(),
            false => reals.iter().flat_map(|&real| (real as f32).to_le_bytes()).collect(),
        };
        if self.is_big {
            bytes.chunks_mut(self.width()).for_each(<[u8]>::reverse);
        }
        bytes
    }
}
