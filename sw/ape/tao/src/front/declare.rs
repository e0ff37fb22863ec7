//! Declarations of variables, types and subroutines.

use std::rc::Rc;

use troop_spec::ApeConfig;
use troop_zz::{Call, Error, Name, Result, Span, Token, Value};

use super::blocks::Kind;
use super::calls::Signature;
use super::kernel::{Kernel, name};
use super::names::{Meaning, check_spelling};
use super::operand::{Operand, Stored};
use super::types::{Fields, Form, Grid, Type};
use super::{INDICES, NESTING};
use crate::tree::{Element, Location, Place, Scope, Subroutine, Variable, VariableId};

impl Kernel {
    pub fn declare(&mut self, call: &Call) -> Result<()> {
        let prefix = call.arguments[0].text();
        let item = self.named_type(&call.arguments[1])?;
        for declarator in call.arguments[2].items() {
            let (name, ty) = self.declarator(&item, declarator)?;
            self.check_prefix(prefix, &ty, declarator.span)?;
            if let Kind::Record { fields, .. } = &mut self.block_mut().kind {
                check_spelling(name, declarator.span)?;
                if fields.would_mix(&ty) {
                    let message = "a record cannot hold both doubles and reals";
                    let hint =
                        "a file shows it as one array; make them all double, or use two records";
                    return Err(Error::new(declarator.span, message, hint));
                }
                if !fields.add(name.clone(), ty) {
                    let message = format!("the record already has a field `{name}`");
                    return Err(Error::new(declarator.span, message, "choose another name"));
                }
                continue;
            }
            let is_global = self.names.is_global();
            let scope = match prefix {
                "external" => Scope::External,
                _ if is_global && !call.is_librarys_own() => Scope::Global,
                _ => Scope::Hidden,
            };
            let stored = self.define_variable(call, name, ty, scope, declarator.span)?;
            self.lattice.shows_mesh |= prefix == "distributed" && declarator.items().len() <= 2;
            let tree = &mut self.build.tree;
            let first = &mut tree.variables[stored.places[0].variable.0 as usize];
            (first.distributed, first.register) = (prefix == "distributed", prefix == "register");
            if let (Some(subroutine), false) =
                (tree.subroutines.last_mut(), is_global || prefix == "external")
            {
                subroutine.locals.extend(variables(&stored));
            }
        }
        Ok(())
    }

    fn check_prefix(&self, prefix: &str, ty: &Type, span: Span) -> Result<()> {
        let is_grid = matches!(&ty.form, Form::Array(grid) if grid.extents.len() >= 3);
        let (message, hint) = match prefix {
            "" => return Ok(()),
            _ if matches!(self.block().kind, Kind::Record { .. }) => {
                ("a field cannot be placed on its own", "put the word before the record's variable")
            }
            "distributed" if ty.words[0] == 0 => {
                ("integers cannot be distributed", "they live on the Z-CPU; use reals")
            }
            "distributed" if !is_grid => (
                "a distributed array needs three indices or more",
                "its first three are tiled over the mesh, as in `u[n / nx, n / ny, n / nz]`",
            ),
            "external" if !ty.words.contains(&0) => {
                ("modules cannot share a record of both integers and reals", "split it in two")
            }
            "register" if ty.words[0] == 0 => {
                ("the MAD's registers hold no integers", "declare it as a plain `integer`")
            }
            _ => return Ok(()),
        };
        Err(Error::new(span, message, hint))
    }

    pub fn matrix(&mut self, call: &Call) -> Result<()> {
        let item = self.named_type(&call.arguments[0])?;
        let word = &call.arguments[1];
        let grid = self.grid(item, &call.arguments[2])?;
        self.define_type(call, name(word)?, Form::Matrix(grid), word.span)
    }

    pub fn record(&mut self, call: &Call) -> Result<()> {
        let name = name(&call.arguments[0])?.clone();
        check_spelling(&name, call.arguments[0].span)?;
        self.open(call, Kind::Record { name, fields: Fields::default() }, Some(true))
    }

    pub fn define_type(&mut self, call: &Call, name: &Name, form: Form, span: Span) -> Result<()> {
        let ty = checked(Type::new(name.clone(), form), name, span)?;
        self.define(call, name, Meaning::Type(ty), span)
    }

    pub fn subroutine(&mut self, call: &Call) -> Result<()> {
        let word = &call.arguments[0];
        let title = name(word)?;
        if let Some(outer) = self.blocks.last() {
            let message = format!("a subroutine cannot begin inside {}", outer.phrase());
            return Err(Error::new(call.span, message, outer.closing_hint()));
        }
        let (parameters, locals, body) = Default::default();
        let (name, at) = (title.to_string(), self.locate(call, call.span));
        let subroutine = Subroutine { name, parameters, locals, at, external: false, body };
        let id = self.build.tree.subroutine(subroutine);
        self.define(call, title, Meaning::Subroutine(id), word.span)?;
        self.open(call, Kind::Subroutine(id), None)?;
        self.names.enter_subroutine();

        let mut signature = Signature::new();
        for parameter in call.arguments[1].items() {
            let [item, declarator] = parameter.items() else { continue };
            let item = self.named_type(item)?;
            let (name, ty) = self.declarator(&item, declarator)?;
            let stored = self.define_variable(call, name, ty, Scope::Parameter, declarator.span)?;
            self.build.tree.subroutines[id.0 as usize].parameters.extend(variables(&stored));
            signature.push((name.clone(), stored));
        }
        self.signatures.push(signature);
        Ok(())
    }

    /// The heading of another module's subroutine, which may change all that it is passed.
    pub fn external(&mut self, call: &Call) -> Result<()> {
        self.subroutine(call)?;
        self.blocks.pop();
        self.names.leave_subroutine();
        if let Some(subroutine) = self.build.tree.subroutines.last_mut() {
            subroutine.external = true;
            self.changed.extend(&subroutine.parameters);
        }
        Ok(())
    }

    pub fn named_type(&self, token: &Token) -> Result<Rc<Type>> {
        if let Value::Host(host) = &token.value
            && let Ok(ty) = host.clone().downcast()
        {
            return checked(ty, "this type", token.span);
        }
        let name = name(token)?;
        match self.names.find(name).map(|entry| &entry.meaning) {
            Some(Meaning::Type(ty)) => Ok(ty.clone()),
            _ => Err(Error::new(token.span, format!("`{name}` is not a type here"), "rename one")),
        }
    }

    /// Reads `v` or `v[extents]`. A third item marks a field of the lattice.
    fn declarator<'t>(
        &mut self,
        item: &Rc<Type>,
        token: &'t Token,
    ) -> Result<(&'t Name, Rc<Type>)> {
        let name = name(token.items().first().unwrap_or(token))?;
        let Some(extents) = token.items().get(1) else { return Ok((name, item.clone())) };
        let is_field = token.items().len() > 2;
        if is_field && item.words[1] > 0 {
            let hint = "integers live on the Z-CPU, so all nodes would share them; use reals";
            return Err(Error::new(token.span, "a field cannot hold integers", hint));
        }
        Ok((name, self.array(item.clone(), extents, is_field, name, token.span)?))
    }

    pub fn array(
        &mut self,
        item: Rc<Type>,
        extents: &Token,
        is_field: bool,
        name: &str,
        span: Span,
    ) -> Result<Rc<Type>> {
        let grid = Grid { is_field, ..self.grid(item, extents)? };
        let tag = if is_field { "field" } else { "array" };
        checked(Type::new(tag.into(), Form::Array(grid)), name, span)
    }

    fn grid(&mut self, item: Rc<Type>, extents: &Token) -> Result<Grid> {
        if extents.items().len() > INDICES {
            let message =
                format!("{} indices are more than the limit of {INDICES}", extents.items().len());
            return Err(Error::new(
                extents.span,
                message,
                "merge some, or make an array of matrices",
            ));
        }
        let extents = extents.items().iter().map(|extent| self.extent(extent));
        Ok(Grid { item, extents: extents.collect::<Result<_>>()?, is_field: false })
    }

    fn define_variable(
        &mut self,
        call: &Call,
        name: &Name,
        ty: Rc<Type>,
        scope: Scope,
        span: Span,
    ) -> Result<Stored> {
        let at = self.locate(call, span);
        let stored = self.allocate(name, ty, scope, at);
        self.define(call, name, Meaning::Value(Operand::Stored(stored.clone())), span)?;
        if scope != Scope::External && !call.is_librarys_own() {
            self.describe_variable(&stored);
        }
        Ok(stored)
    }

    /// A scalar that only the compiler knows of.
    pub fn hidden(&mut self, name: &str, element: Element, at: Location) -> VariableId {
        let ty = self.names.scalar(element).clone();
        self.allocate(name, ty, Scope::Hidden, at).places[0].variable
    }

    /// Makes a variable in each memory that the type takes. The host knows only the first by name.
    pub fn allocate(&mut self, name: &str, ty: Rc<Type>, mut scope: Scope, at: Location) -> Stored {
        let mut places = Vec::new();
        for (element, shape) in ty.layouts() {
            let (name, (distributed, register, loose)) = (name.into(), Default::default());
            let variable =
                Variable { name, element, shape, scope, distributed, register, loose, at };
            let variable = self.build.tree.variable(variable);
            self.lattice.fields.extend(ty.is_field().then_some(variable));
            places.push(Place::from(variable));
            if scope == Scope::Global {
                scope = Scope::Hidden;
            }
        }
        Stored { ty, places, conjugate: false, crossing: None }
    }
}

pub fn variables(stored: &Stored) -> impl Iterator<Item = VariableId> {
    stored.places.iter().map(|place| place.variable)
}

/// The type, unless no machine could hold it.
fn checked(ty: Rc<Type>, name: &str, span: Span) -> Result<Rc<Type>> {
    let limits =
        [("node", ApeConfig::MAX_NODE_WORDS), ("the Z-CPU's data", ApeConfig::MAX_DATA_WORDS)];
    for ((memory, limit), words) in limits.into_iter().zip(ty.words) {
        if words > limit {
            let over = if words == u32::MAX { "over " } else { "" };
            let message = format!(
                "`{name}` is too big for {memory} memory: it takes {over}{words} words, and the limit is {limit}"
            );
            return Err(Error::new(
                span,
                message,
                "make it smaller, or spread it over a larger mesh",
            ));
        }
    }
    if ty.words == [0, 0] {
        return Err(Error::new(
            span,
            format!("`{name}` is empty"),
            "declare a field before its `end`",
        ));
    }
    if ty.depth > NESTING {
        let message = format!("types are nested deeper than the limit of {NESTING}");
        return Err(Error::new(span, message, "use an array with more indices"));
    }
    Ok(ty)
}
