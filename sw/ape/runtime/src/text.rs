//! Values as `write` prints them.

use troop_fields::double;
use troop_object::Element;

/// One text if all `nodes` show alike, as NaNs do whatever their bits; or else each node's, in braces.
pub fn by_node<T: PartialEq>(nodes: &[T], show: impl Fn(&T) -> String) -> String {
    let Some((first, others)) = nodes.split_first() else { return "{}".into() };
    let shown = show(first);
    if others.iter().all(|node| node == first || show(node) == shown) {
        return shown;
    }
    format!("{{{}}}", nodes.iter().map(show).collect::<Vec<_>>().join(", "))
}

/// The `words` of an array of this `shape`, as `write` prints them.
///
/// # Panics
/// If they are too few for `shape`, or an extent is 0.
pub fn show(element: Element, shape: &[u32], words: &[u32]) -> String {
    match (shape, element) {
        ([], Element::Integer) => (words[0] as i32).to_string(),
        ([], Element::Real) => format!("{:?}", f32::from_bits(words[0])),
        ([], Element::Double) => double::show([words[0], words[1]]),
        ([], Element::Complex | Element::DoubleComplex) => {
            let (re, im) = words.split_at(element.part_words() as usize);
            format!("({}, {})", show(element.part(), &[], re), show(element.part(), &[], im))
        }
        (&[extent, ref inner @ ..], _) => {
            let each = words.len() / extent as usize;
            let parts: Vec<_> =
                words.chunks(each).map(|words| show(element, inner, words)).collect();
            format!("[{}]", parts.join(", "))
        }
    }
}
