//! TAO's doubles. Each is the sum of two binary32 words: the one that is nearest to it, and then what that
//! lacks, which is zero if the first is not finite.

/// The words of the double that is nearest to `value`.
pub fn split(value: f64) -> [u32; 2] {
    let high = value as f32;
    let low = if high.is_finite() { (value - f64::from(high)) as f32 } else { 0.0 };
    // Rounding may have made `low` half a unit of an odd `high`, and each value is to have one form.
    let sum = high + low;
    let parts = if low != 0.0 && sum.is_finite() { [sum, low - (sum - high)] } else { [high, 0.0] };
    parts.map(f32::to_bits)
}

/// The `f64` that is nearest to the double with these words.
pub fn join(words: [u32; 2]) -> f64 {
    let [high, low] = words.map(|word| f64::from(f32::from_bits(word)));
    if low == 0.0 { high } else { high + low }
}

/// Its shortest text that reads back the same.
pub fn show(words: [u32; 2]) -> String {
    let value = join(words);
    let rounded = (0..17).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
    let is_same = |&near: &f64| split(near) == split(value);
    format!("{:?}", rounded.into_iter().find(is_same).unwrap_or(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_double_keeps_48_bits_and_prints_as_it_was_written() {
        for text in ["0.1", "-0.0", "1.0", "1e-20", "1234567.890123", "3e38", "-inf", "NaN"] {
            let value: f64 = text.parse().unwrap();
            assert_eq!(show(split(value)), text);
            assert!(
                !value.is_normal() || (join(split(value)) / value - 1.0).abs() <= 2f64.powi(-48)
            );
        }
    }

    #[test]
    fn a_value_between_two_reals_has_one_form() {
        let halfway = 1.0 + 3.0 * 2f64.powi(-24);
        assert_eq!(split(halfway - f64::EPSILON), split(halfway));
    }
}
