//! What each name means. A subroutine's names hide the program's, and those hide the built-in ones.

use std::{cell::Cell, f64::consts::PI, rc::Rc};

use rustc_hash::FxHashMap;
use troop_spec::{Direction, isa::address::towards};
use troop_zz::{Error, Name, Result, Span, closest};

use super::build::Builder;
use super::operand::{Number, Operand};
use super::types::{Form, Type};
use crate::tree::{Element, IntId, Real, SubroutineId};

/// The words that start a statement, and so cannot be names.
pub const KEYWORDS: &str = "assert call complex constant distributed do else elseif elsewhere end \
    enddo endif endwhere endwhile extract if integer matrix pause physreg real record register \
    replace subroutine where while write";

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == word)
}

#[derive(Clone)]
pub enum Meaning {
    Value(Operand),
    Type(Rc<Type>),
    Subroutine(SubroutineId),
}

pub struct Entry {
    pub meaning: Meaning,
    /// The line that declared it, unless it is built in or a library's.
    pub line: Option<u32>,
}

type Scope = FxHashMap<Name, Entry>;

pub struct Names {
    built_in: Scope,
    global: Scope,
    local: Option<Scope>,
    /// One for each of [`Element::ALL`].
    scalars: [Rc<Type>; 5],
    /// `nx`, `ny`, `nz` and `nodes`.
    extents: [(&'static str, IntId); 4],
    /// A built-in number that tells of the mesh, as all but `pi` do, has been read since this was
    /// last cleared.
    pub has_read_mesh: Cell<bool>,
}

impl Names {
    pub fn new(build: &mut Builder) -> Self {
        let mesh = build.tree.options.mesh;
        let [nx, ny, nz] = mesh.extents();
        let extents = [("nx", nx), ("ny", ny), ("nz", nz), ("nodes", mesh.nodes())]
            .map(|(name, extent)| (name, build.integer(extent as i32)));
        let tag = |element: Element| element.name().trim_start_matches("double_").into();
        let scalars = Element::ALL.map(|element| Type::new(tag(element), Form::Scalar(element)));

        let mut numbers = extents.map(|(name, id)| (name, Number::Int(id))).to_vec();
        for &way in Direction::ALL {
            numbers.push((way.name(), Number::Int(build.integer(towards(way) as i32))));
        }
        for (axis, name) in ["node_x", "node_y", "node_z"].into_iter().enumerate() {
            numbers.push((name, Number::Real(build.real(Real::Coordinate(axis)))));
        }
        numbers.push(("node_id", Number::Real(build.real(Real::NodeId))));
        numbers.push(("pi", Number::Real(build.constant(PI as f32, PI))));

        let values = numbers.into_iter().map(|(name, n)| (name.into(), Meaning::Value(n.into())));
        let types = scalars.iter().filter(|ty| !ty.is_double);
        let types = types.map(|ty| (ty.name.clone(), Meaning::Type(ty.clone())));
        let entries =
            values.chain(types).map(|(name, meaning)| (name, Entry { meaning, line: None }));
        Self {
            built_in: entries.collect(),
            global: Scope::default(),
            local: None,
            scalars,
            extents,
            has_read_mesh: Cell::new(false),
        }
    }

    pub fn scalar(&self, element: Element) -> &Rc<Type> {
        &self.scalars[element as usize]
    }

    /// The name of the mesh's extent that `id` is, if it is one.
    pub fn extent_name(&self, id: IntId) -> Option<&'static str> {
        self.extents.iter().find(|(_, extent)| *extent == id).map(|(name, _)| *name)
    }

    pub fn is_global(&self) -> bool {
        self.local.is_none()
    }

    pub fn enter_subroutine(&mut self) {
        self.local = Some(Scope::default());
    }

    pub fn leave_subroutine(&mut self) {
        self.local = None;
    }

    fn scopes(&self) -> impl Iterator<Item = &Scope> {
        self.local.iter().chain([&self.global, &self.built_in])
    }

    pub fn find(&self, name: &Name) -> Option<&Entry> {
        self.scopes().find_map(|scope| scope.get(name))
    }

    /// Takes note that the value of `name` is read.
    pub fn note_read(&self, name: &Name) {
        if let Some(Entry { meaning: Meaning::Value(Operand::Number(_)), line: None }) =
            self.find(name)
            && &**name != "pi"
        {
            self.has_read_mesh.set(true);
        }
    }

    /// The names in sight whose meaning is `wanted`.
    pub fn all(&self, wanted: fn(&Meaning) -> bool) -> impl Iterator<Item = &str> {
        let entries = self.scopes().flatten();
        entries.filter(move |(_, entry)| wanted(&entry.meaning)).map(|(name, _)| &**name)
    }

    pub fn define(
        &mut self,
        name: &Name,
        meaning: Meaning,
        span: Span,
        line: Option<u32>,
    ) -> Result<()> {
        check_spelling(name, span)?;
        let outer = if line.is_some() { &mut self.global } else { &mut self.built_in };
        let scope = self.local.as_mut().unwrap_or(outer);
        match scope.insert(name.clone(), Entry { meaning, line }).and_then(|e| e.line) {
            Some(first) => Err(Error::new(
                span,
                format!("`{name}` is already declared, on line {first}"),
                "choose another name; letter case makes no difference",
            )),
            None => Ok(()),
        }
    }
}

pub fn check_spelling(name: &str, span: Span) -> Result<()> {
    if is_keyword(name) {
        let message = format!("`{name}` is a keyword, and cannot be a name");
        return Err(Error::new(span, message, "choose another name"));
    }
    Ok(())
}

/// A hint that names the likely meant word, if there is one.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(word, known).map(|near| format!("did you mean `{near}`?"))
}
