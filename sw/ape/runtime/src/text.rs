//! The line that `write` prints.

use troop_object::{Element, Item};
use troop_spec::Mesh;

use crate::span::Span;

/// The text of each item. `words` holds the values among them in order, each node by node.
pub fn spell(items: &[Item], mesh: Mesh, mut words: &[u32]) -> Vec<String> {
    let shown = items.iter().map(|item| match item {
        Item::Text(text) => text.clone(),
        Item::Value(array) => {
            let all = words.split_off(..Span::whole(array, mesh).total()).unwrap_or_default();
            let nodes: Vec<_> = all.chunks(array.words() as usize).collect();
            by_node(&nodes, |words| show(array.element, &array.shape, words))
        }
    });
    shown.collect()
}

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
    let real = |word: usize| f32::from_bits(words[word]);
    match (shape, element) {
        ([], Element::Integer) => (words[0] as i32).to_string(),
        ([], Element::Real) => format!("{:?}", real(0)),
        ([], Element::Complex) => format!("({:?}, {:?})", real(0), real(1)),
        (&[extent, ref inner @ ..], _) => {
            let each = words.len() / extent as usize;
            let parts: Vec<_> =
                words.chunks(each).map(|words| show(element, inner, words)).collect();
            format!("[{}]", parts.join(", "))
        }
    }
}

#[cfg(test)]
mod tests {
    use troop_object::Array;

    use super::*;

    #[test]
    fn nodes_are_listed_only_where_they_differ() {
        let value = |element, shape: &[u32]| {
            Item::Value(Array { element, shape: shape.into(), address: 0 })
        };
        let items = [
            Item::Text("at".into()),
            value(Element::Real, &[]),
            value(Element::Real, &[]),
            value(Element::Complex, &[1]),
            value(Element::Integer, &[2, 1]),
        ];
        let reals = [f32::NAN, -f32::NAN, 0.0, -0.0, 0.1, 1e-30, 0.1, 1e-30].map(f32::to_bits);
        let words = [&reals[..], &[7, u32::MAX]].concat();
        assert_eq!(
            spell(&items, Mesh::new([2, 1, 1]).unwrap(), &words).join(" "),
            "at NaN {0.0, -0.0} [(0.1, 1e-30)] [[7], [-1]]"
        );
    }
}
