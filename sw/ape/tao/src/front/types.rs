//! Types, and how they lie in memory.
//!
//! Integers live on the Z-CPU and the rest on the nodes, so a record that has both lies in two
//! memories. A type therefore has a size on each *side*.

use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use troop_zz::Name;

use crate::tree::Element;

/// Words in node memory, then in the Z-CPU's.
pub type Words = [u32; 2];

pub struct Type {
    /// The tag that Zz sees on values of this type.
    pub name: Name,
    pub form: Form,
    pub words: Words,
    /// How deeply types lie within this one.
    pub depth: usize,
    /// Whether its numbers on the nodes are doubles. No type has both those and reals.
    pub is_double: bool,
}

pub enum Form {
    Scalar(Element),
    Array(Grid),
    Matrix(Grid),
    Record(Fields),
}

pub struct Grid {
    pub item: Rc<Type>,
    pub extents: Vec<u32>,
    /// Whether its first indices are a site's.
    pub is_field: bool,
}

#[derive(Default)]
pub struct Fields {
    /// Each field's type and offsets.
    pub by_name: FxHashMap<Name, (Rc<Type>, Words)>,
    words: Words,
    depth: usize,
    is_double: bool,
}

impl Fields {
    /// Whether a field of this type would put doubles beside reals.
    pub fn would_mix(&self, field: &Type) -> bool {
        self.words[0] > 0 && field.words[0] > 0 && self.is_double != field.is_double
    }

    /// Each one's name and type, as they were declared.
    pub fn in_order(&self) -> impl Iterator<Item = (&Name, &Rc<Type>)> {
        let mut fields: Vec<_> = self.by_name.iter().collect();
        fields.sort_by_key(|(_, (_, offsets))| *offsets);
        fields.into_iter().map(|(name, (ty, _))| (name, ty))
    }

    /// False if the name is taken.
    pub fn add(&mut self, name: Name, field: Rc<Type>) -> bool {
        let offsets = self.words;
        self.words = [0, 1].map(|side| offsets[side].saturating_add(field.words[side]));
        self.depth = self.depth.max(field.depth);
        self.is_double |= field.is_double;
        self.by_name.insert(name, (field, offsets)).is_none()
    }
}

impl Type {
    /// Sizes too large to count come out as `u32::MAX`.
    pub fn new(name: Name, form: Form) -> Rc<Self> {
        let (words, depth) = match &form {
            Form::Scalar(Element::Integer) => ([0, 1], 0),
            Form::Scalar(element) => ([element.words(), 0], 0),
            Form::Array(Grid { item, extents, .. }) | Form::Matrix(Grid { item, extents, .. }) => {
                let times = |words| extents.iter().copied().fold(words, u32::saturating_mul);
                (item.words.map(times), item.depth + 1)
            }
            Form::Record(fields) => (fields.words, fields.depth + 1),
        };
        let is_double = match &form {
            Form::Scalar(element) => element.is_double(),
            Form::Array(grid) | Form::Matrix(grid) => grid.item.is_double,
            Form::Record(fields) => fields.is_double,
        };
        Rc::new(Self { name, form, words, depth, is_double })
    }

    /// Its name as a declaration has it. Zz sees no `double`, so that one rule serves both precisions.
    pub fn title(&self) -> String {
        format!("{}{}", if self.is_double { "double " } else { "" }, self.name)
    }

    pub fn scalar(&self) -> Option<Element> {
        match self.form {
            Form::Scalar(element) => Some(element),
            _ => None,
        }
    }

    pub fn is_field(&self) -> bool {
        matches!(self.form, Form::Array(Grid { is_field: true, .. }))
    }

    /// The scalar or record that it is a grid of, and all the extents, outermost first.
    pub fn flat(self: &Rc<Self>) -> (&Rc<Self>, Vec<u32>) {
        let (mut leaf, mut shape) = (self, Vec::new());
        while let Form::Array(grid) | Form::Matrix(grid) = &leaf.form {
            shape.extend(&grid.extents);
            leaf = &grid.item;
        }
        (leaf, shape)
    }

    pub fn is_like(self: &Rc<Self>, other: &Rc<Self>) -> bool {
        let ((leaf, shape), (other_leaf, other_shape)) = (self.flat(), other.flat());
        Rc::ptr_eq(leaf, other_leaf) && shape == other_shape
    }

    /// What a file shows of each side that it takes, the nodes' first. A record shows its numbers.
    pub fn layouts(self: &Rc<Self>) -> Vec<(Element, Vec<u32>)> {
        let (leaf, shape) = self.flat();
        if let Some(element) = leaf.scalar() {
            return vec![(element, shape)];
        }
        let number = if leaf.is_double { Element::Double } else { Element::Real };
        let sides = [number, Element::Integer].into_iter().zip(leaf.words);
        let taken = sides.filter(|(_, words)| *words > 0);
        taken.map(|(it, words)| (it, [&shape[..], &[words / it.words()]].concat())).collect()
    }

    /// The type with its article, for messages.
    pub fn phrase(&self) -> String {
        match self.form {
            Form::Scalar(element) => phrase(element).into(),
            Form::Array(_) => format!("an array `{self}`"),
            Form::Matrix(_) => format!("a matrix `{self}`"),
            Form::Record(_) => format!("a record `{self}`"),
        }
    }
}

pub fn phrase(element: Element) -> &'static str {
    match element {
        Element::Integer => "an integer",
        Element::Real => "a real",
        Element::Complex => "a complex number",
        Element::Double => "a double",
        Element::DoubleComplex => "a double complex number",
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.form {
            Form::Array(Grid { item, extents, .. }) => write!(f, "{}{extents:?}", item.title()),
            Form::Matrix(Grid { extents, .. }) => write!(f, "{}.{extents:?}", self.title()),
            _ => f.write_str(&self.title()),
        }
    }
}
