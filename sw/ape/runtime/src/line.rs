//! A line that the program has written, for a host that wants its numbers and not its text.

use troop_object::{Array, Element, Item};
use troop_spec::Mesh;

use crate::{
    span::Span,
    text::{self, show},
};

/// The items of one `write`, with the words that they had.
#[derive(Clone, Debug)]
pub struct Line {
    pub(crate) items: Vec<Item>,
    pub(crate) mesh: Mesh,
    /// The values among the items in order, each node by node.
    pub(crate) words: Vec<u32>,
}

/// One item of a [`Line`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Written {
    /// A string.
    Text(String),
    /// Each number of a value as `write` prints it, after what tells it from the others: nothing for a
    /// plain scalar, and at most something like `[0][2].im on node 3`.
    Value(Vec<(String, String)>),
}

impl Line {
    /// The text of each item.
    pub(crate) fn spell(&self) -> Vec<String> {
        text::spell(&self.items, self.mesh, &self.words)
    }

    /// Its items, in order.
    pub fn items(&self) -> Vec<Written> {
        let mut words = &self.words[..];
        let items = self.items.iter().map(|item| match item {
            Item::Text(text) => Written::Text(text.clone()),
            Item::Value(array) => {
                let total = Span::whole(array, self.mesh).total();
                Written::Value(numbers(array, words.split_off(..total).unwrap_or_default()))
            }
        });
        items.collect()
    }
}

fn numbers(array: &Array, words: &[u32]) -> Vec<(String, String)> {
    let (element, parts): (_, &[_]) = match array.element {
        Element::Complex => (Element::Real, &[".re", ".im"]),
        other => (other, &[""]),
    };
    let indices = array.shape.iter().fold(vec![String::new()], |outer, &extent| {
        outer.iter().flat_map(|it| (0..extent).map(move |at| format!("{it}[{at}]"))).collect()
    });
    let places = indices.iter().flat_map(|it| parts.iter().map(move |part| format!("{it}{part}")));
    let shown = |words: &[u32]| Vec::from_iter(words.chunks(1).map(|it| show(element, &[], it)));
    let mut nodes = words.chunks(array.words() as usize);
    let own = nodes.next().unwrap_or_default();
    let first = shown(own);
    if nodes.all(|node| node == own || shown(node) == first) {
        return places.zip(first).collect();
    }
    let on = |node| places.clone().map(move |place| format!("{place} on node {node}"));
    (0..).flat_map(on).zip(shown(words)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_has_its_place() {
        let value = |element, shape: &[u32]| {
            Item::Value(Array { element, shape: shape.into(), address: 0 })
        };
        let items = vec![
            Item::Text("at 5".into()),
            value(Element::Real, &[]),
            value(Element::Complex, &[1]),
            value(Element::Integer, &[2, 1]),
        ];
        let reals = [1.0, 2.0, 0.5, -0.5, 0.5, -0.5].map(f32::to_bits);
        let words = [&reals[..], &[7, u32::MAX]].concat();
        let pairs = |all: [(&str, &str); 2]| {
            Written::Value(all.map(|(place, number)| (place.into(), number.into())).into())
        };
        assert_eq!(
            Line { items, mesh: Mesh::new([2, 1, 1]).unwrap(), words }.items(),
            [
                Written::Text("at 5".into()),
                pairs([(" on node 0", "1.0"), (" on node 1", "2.0")]),
                pairs([("[0].re", "0.5"), ("[0].im", "-0.5")]),
                pairs([("[0][0]", "7"), ("[1][0]", "-1")]),
            ]
        );
    }
}
