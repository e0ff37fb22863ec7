//! A line that the program has written, for a host that wants its numbers and not its text.

use troop_object::{Array, Item};
use troop_spec::Mesh;

use crate::{
    span::Span,
    text::{by_node, show},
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
    /// Each item with its words, of which a text has none.
    fn parts(&self) -> impl Iterator<Item = (&Item, &[u32])> {
        let mut rest = &self.words[..];
        self.items.iter().map(move |item| match item {
            Item::Text(_) => (item, &[][..]),
            Item::Value(array) => {
                (item, rest.split_off(..Span::whole(array, self.mesh).total()).unwrap_or_default())
            }
        })
    }

    /// The text of each item.
    pub(crate) fn spell(&self) -> Vec<String> {
        Vec::from_iter(self.parts().map(|(item, words)| match item {
            Item::Text(text) => text.clone(),
            Item::Value(array) => {
                let nodes = Vec::from_iter(words.chunks(array.words() as usize));
                by_node(&nodes, |words| show(array.element, &array.shape, words))
            }
        }))
    }

    /// Its items, in order.
    pub fn items(&self) -> Vec<Written> {
        Vec::from_iter(self.parts().map(|(item, words)| match item {
            Item::Text(text) => Written::Text(text.clone()),
            Item::Value(array) => Written::Value(numbers(array, words)),
        }))
    }
}

fn numbers(array: &Array, words: &[u32]) -> Vec<(String, String)> {
    let (element, width) = (array.element.part(), array.element.part_words() as usize);
    let parts: &[_] = if array.element.is_complex() { &[".re", ".im"] } else { &[""] };
    let indices = array.shape.iter().fold(vec![String::new()], |outer, &extent| {
        outer.iter().flat_map(|it| (0..extent).map(move |at| format!("{it}[{at}]"))).collect()
    });
    let places = indices.iter().flat_map(|it| parts.iter().map(move |part| format!("{it}{part}")));
    let shown =
        |words: &[u32]| Vec::from_iter(words.chunks(width).map(|it| show(element, &[], it)));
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
    use troop_object::Element;

    use super::*;

    /// A text, so many reals, a complex array and an integer one, on two nodes.
    fn line(scalars: usize, reals: &[f32]) -> Line {
        let value = |element, shape: &[u32]| {
            Item::Value(Array { element, shape: shape.into(), address: 0 })
        };
        let mut items = vec![Item::Text("at 5".into())];
        items.extend(vec![value(Element::Real, &[]); scalars]);
        items.extend([value(Element::Complex, &[1]), value(Element::Integer, &[2, 1])]);
        let words = reals.iter().map(|it| it.to_bits()).chain([7, u32::MAX]).collect();
        Line { items, mesh: Mesh::new([2, 1, 1]).unwrap(), words }
    }

    #[test]
    fn nodes_are_listed_only_where_they_differ() {
        let line = line(2, &[f32::NAN, -f32::NAN, 0.0, -0.0, 0.1, 1e-30, 0.1, 1e-30]);
        assert_eq!(line.spell().join(" "), "at 5 NaN {0.0, -0.0} [(0.1, 1e-30)] [[7], [-1]]");
    }

    #[test]
    fn each_number_has_its_place() {
        let pairs = |all: [(&str, &str); 2]| {
            Written::Value(all.map(|(place, number)| (place.into(), number.into())).into())
        };
        assert_eq!(
            line(1, &[1.0, 2.0, 0.5, -0.5, 0.5, -0.5]).items(),
            [
                Written::Text("at 5".into()),
                pairs([(" on node 0", "1.0"), (" on node 1", "2.0")]),
                pairs([("[0].re", "0.5"), ("[0].im", "-0.5")]),
                pairs([("[0][0]", "7"), ("[1][0]", "-1")]),
            ]
        );
    }
}
