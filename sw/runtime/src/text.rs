//! The line that `write` prints.

use troop_object::{Array, Element, Item};
use troop_spec::Mesh;

use crate::variables::Span;

/// `words` holds the values among `items` in order, each node by node.
pub fn line(items: &[Item], mesh: Mesh, mut words: &[u32]) -> String {
    let shown = items.iter().map(|item| match item {
        Item::Text(text) => text.clone(),
        Item::Value(array) => {
            let all = words.split_off(..Span::whole(array, mesh).total()).unwrap_or_default();
            by_node(array, all)
        }
    });
    shown.collect::<Vec<_>>().join(" ")
}

fn by_node(array: &Array, words: &[u32]) -> String {
    let show = |words| nested(array.element, &array.shape, words);
    let mut nodes = words.chunks(array.words() as usize);
    let first = &words[..array.words() as usize];
    let shown = show(first);
    // NaNs that differ in their bits still agree.
    if nodes.all(|node| node == first || show(node) == shown) {
        return shown;
    }
    format!("{{{}}}", list(words, first.len(), show))
}

fn nested(element: Element, shape: &[u32], words: &[u32]) -> String {
    let real = |word: usize| f32::from_bits(words[word]);
    match (shape, element) {
        ([], Element::Integer) => (words[0] as i32).to_string(),
        ([], Element::Real) => format!("{:?}", real(0)),
        ([], Element::Complex) => format!("({:?}, {:?})", real(0), real(1)),
        (&[extent, ref inner @ ..], _) => {
            let each = words.len() / extent as usize;
            format!("[{}]", list(words, each, |words| nested(element, inner, words)))
        }
    }
}

fn list<'a>(words: &'a [u32], each: usize, show: impl Fn(&'a [u32]) -> String) -> String {
    words.chunks(each).map(show).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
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
            line(&items, Mesh::new([2, 1, 1]).unwrap(), &words),
            "at NaN {0.0, -0.0} [(0.1, 1e-30)] [[7], [-1]]"
        );
    }
}
