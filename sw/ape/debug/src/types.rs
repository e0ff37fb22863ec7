//! The program's types. Each takes some words in node memory, and some in data memory.

use std::{fmt, rc::Rc};

use troop_bus::Bus;
use troop_object::Element;
use troop_zz::Token;

use crate::{
    Debugger,
    commands::{Answer, DONE, number, refuse},
};

pub type Words = [u32; 2];

pub enum Type {
    Scalar(Element),
    /// An array, or a matrix if it has a name.
    Grid {
        name: String,
        item: Rc<Type>,
        extents: Vec<u32>,
        words: Words,
    },
    Record {
        name: String,
        fields: Vec<(String, Rc<Type>)>,
        words: Words,
    },
}

pub fn sum(a: Words, b: Words) -> Words {
    [0, 1].map(|side| a[side].saturating_add(b[side]))
}

impl Type {
    pub fn words(&self) -> Words {
        match *self {
            Self::Scalar(Element::Integer) => [0, 1],
            Self::Scalar(element) => [element.words(), 0],
            Self::Grid { words, .. } | Self::Record { words, .. } => words,
        }
    }

    pub fn grid(name: String, item: Rc<Self>, extents: Vec<u32>) -> Rc<Self> {
        if extents.is_empty() {
            return item;
        }
        let words =
            item.words().map(|words| extents.iter().copied().fold(words, u32::saturating_mul));
        Rc::new(Self::Grid { name, item, extents, words })
    }

    /// What is left of a grid once its first index is given, and that index's extent.
    pub fn slice(&self) -> Option<(Rc<Self>, u32)> {
        let Self::Grid { item, extents, .. } = self else { return None };
        let (extent, rest) = extents.split_first()?;
        Some((Self::grid(String::new(), item.clone(), rest.into()), *extent))
    }

    /// A value as `write` prints it. It takes its own words from the front of each memory's.
    pub fn show(&self, words: &mut [&[u32]; 2]) -> String {
        match (self, self.slice()) {
            (&Self::Scalar(element), _) => {
                let own =
                    words[usize::from(!element.on_nodes())].split_off(..element.words() as usize);
                own.map(|own| troop_runtime::show(element, &[], own)).unwrap_or_default()
            }
            (Self::Record { fields, .. }, _) => {
                let fields = fields.iter().map(|(name, ty)| format!("{name} = {}", ty.show(words)));
                format!("({})", fields.collect::<Vec<_>>().join(", "))
            }
            (_, slice) => {
                let parts = slice.iter().flat_map(|(ty, extent)| (0..*extent).map(move |_| ty));
                format!("[{}]", parts.map(|ty| ty.show(words)).collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// Its scalars, in the order in which they are shown.
    pub fn elements(&self) -> Vec<Element> {
        match self {
            Self::Scalar(element) => vec![*element],
            Self::Record { fields, .. } => {
                fields.iter().flat_map(|(_, ty)| ty.elements()).collect()
            }
            Self::Grid { item, extents, .. } => {
                item.elements().repeat(extents.iter().product::<u32>() as usize)
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(element) => f.write_str(&element.name().replace('_', " ")),
            Self::Grid { name, item, extents, .. } if name.is_empty() => {
                write!(f, "{item}{extents:?}")
            }
            Self::Grid { name, .. } | Self::Record { name, .. } => f.write_str(name),
        }
    }
}

impl<B: Bus> Debugger<'_, B> {
    pub(crate) fn numbered_type(&self, token: &Token) -> Answer<Rc<Type>> {
        let known = self.types.get(number(token)? as usize).cloned();
        known.map_or_else(|| refuse("there is no such type", ""), Ok)
    }

    fn add_type(&mut self, ty: Rc<Type>) -> Answer {
        if ty.words() == [0, 0] {
            return refuse(format!("the type `{ty}` is empty"), "");
        }
        self.types.push(ty);
        DONE
    }

    pub(crate) fn scalar(&mut self, arguments: &[Token]) -> Answer {
        match Element::ALL.into_iter().find(|it| it.name() == arguments[0].value.to_string()) {
            Some(element) => self.add_type(Type::Scalar(element).into()),
            None => refuse("there is no such type", ""),
        }
    }

    pub(crate) fn grid(&mut self, arguments: &[Token]) -> Answer {
        let extents = arguments[2].items().iter().map(number).collect::<Answer<_>>()?;
        self.add_type(Type::grid(
            arguments[0].value.to_string(),
            self.numbered_type(&arguments[1])?,
            extents,
        ))
    }

    pub(crate) fn record(&mut self, arguments: &[Token]) -> Answer {
        let mut fields = Vec::new();
        for field in arguments[1].items() {
            if let [name, ty] = field.items() {
                fields.push((name.value.to_string(), self.numbered_type(ty)?));
            }
        }
        let words = fields.iter().map(|(_, ty)| ty.words()).fold([0; 2], sum);
        self.add_type(Type::Record { name: arguments[0].value.to_string(), fields, words }.into())
    }
}
