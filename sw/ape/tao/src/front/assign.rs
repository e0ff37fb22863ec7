//! Assignment, of scalars and of whole arrays, matrices and records.

use troop_zz::{Call, Error, Result, Span, Value};

use super::declare::variables;
use super::kernel::Kernel;
use super::operand::{Number, Operand, Stored};
use super::types::{Form, phrase};
use crate::tree::{Action, Element, Int, Location, Place, Scope, Statement, Subscript};

impl Kernel {
    pub fn assign(&mut self, call: &Call) -> Result<()> {
        let (target, source) = (&call.arguments[0], &call.arguments[1]);
        let mut to = match self.operand(target)? {
            Operand::Stored(stored) if !stored.conjugate => stored,
            _ => {
                let message = match &target.value {
                    Value::Name(name) => format!("`{name}` is a constant, and cannot be assigned"),
                    _ => "this is a value, and cannot be assigned".into(),
                };
                let hint = "assign to a variable, an element or a field";
                return Err(Error::new(target.span, message, hint));
            }
        };
        self.check_not_fetched(&to, target.span)?;
        self.uncross(&mut to, target.span)?.map(|check| self.emit(call, check)).transpose()?;
        let (from, at) = (self.operand(source)?, self.locate(call, call.span));
        let mut statements = self.assignment(&to, &from, source.span, at)?;
        statements.extend(self.store_site(&to, at));
        self.block_mut().body.extend(statements);
        Ok(())
    }

    /// The statements that set `to`. `span` is that of `from`.
    pub fn assignment(
        &mut self,
        to: &Stored,
        from: &Operand,
        span: Span,
        at: Location,
    ) -> Result<Vec<Statement>> {
        self.changed.extend(variables(to));
        let actions = match (to.ty.scalar(), from) {
            (Some(element), _) => {
                let number = self.load(from);
                let number = number.ok_or_else(|| from.mismatch(span, &to.ty.phrase(), ""))?;
                self.store(element, &to.places[0], number).map(|action| vec![action])
            }
            (None, Operand::Stored(from)) if to.ty.is_like(&from.ty) && from.is_plain() => {
                let copy = |(place, from): (&Place, &Place)| Action::Copy {
                    to: place.clone(),
                    from: from.clone(),
                    words: to.ty.words[self.side(place)],
                    everywhere: false,
                };
                Some(to.places.iter().zip(&from.places).map(copy).collect())
            }
            (None, Operand::Stored(from)) if from.ty.scalar().is_none() => {
                self.each_element(to, Some(from), at, |_, number| number).map(|it| vec![it])
            }
            (None, _) => self.fill(to, from, at),
        };
        let actions = actions.ok_or_else(|| self.cannot_assign(to, from, span))?;
        Ok(actions.into_iter().map(|action| Statement { action, at }).collect())
    }

    fn store(&mut self, element: Element, place: &Place, number: Number) -> Option<Action> {
        let place = place.clone();
        let number = match (element, number) {
            (Element::Integer, Number::Int(value)) => return Some(Action::SetInt(place, value)),
            (Element::Integer, _) | (Element::Real | Element::Double, Number::Complex(..)) => {
                return None;
            }
            _ if element.is_double() => self.build.doubled(number),
            _ if self.build.is_double(number) => return None,
            _ => number,
        };
        let parts = match element.is_complex() {
            true => self.build.complex_parts(number).into(),
            false => vec![self.build.parts(number).0],
        };
        let at =
            |part| Place { offset: place.offset + part * element.part_words(), ..place.clone() };
        Some(Action::Assign((0..).map(at).zip(parts).collect()))
    }

    /// Gives one number to each element of an array of numbers.
    fn fill(&mut self, to: &Stored, from: &Operand, at: Location) -> Option<Vec<Action>> {
        let Form::Array(grid) = &to.ty.form else { return None };
        let (element, number) = (grid.item.scalar()?, self.load(from)?);
        let held = self.allocate("value", grid.item.clone(), Scope::Hidden, at);
        let hold = self.store(element, &held.places[0], number)?;
        let value = self.load(&Operand::Stored(held));
        Some(vec![hold, self.each_element(to, None, at, |_, _| value)?])
    }

    /// A loop that sets each number of `to` to what `change` makes of that of `from`, if the shapes are equal.
    pub fn each_element(
        &mut self,
        to: &Stored,
        from: Option<&Stored>,
        at: Location,
        change: impl FnOnce(&mut Self, Option<Number>) -> Option<Number>,
    ) -> Option<Action> {
        let [(_, shape)] = &to.ty.layouts()[..] else { return None };
        let is_record = |it: &Stored| it.ty.flat().0.scalar().is_none();
        let suits = |from: &Stored| match is_record(from) || is_record(to) {
            true => to.ty.is_like(&from.ty),
            false => from.ty.flat().1 == *shape,
        };
        let extent = from.map_or(!is_record(to), suits).then(|| shape.iter().product())?;
        let counter = self.hidden("element", Element::Integer, at);
        let value = self.build.int(Int::Read(counter.into()));
        let one = |whole: &Stored| {
            let (element, mut place) = (whole.ty.layouts()[0].0, whole.places[0].clone());
            let subscript = Subscript { value, extent, stride: element.words(), at };
            place.subscripts.extend((!shape.is_empty()).then_some(subscript));
            Stored { ty: self.names.scalar(element).clone(), places: vec![place], ..whole.clone() }
        };
        let (each, from) = (one(to), from.map(one));
        let number = from.and_then(|from| self.load(&Operand::Stored(from)));
        let number = change(self, number)?;
        let action = self.store(each.ty.scalar()?, &each.places[0], number)?;
        if shape.is_empty() {
            return Some(action);
        }
        self.element_loops.insert(counter, to.ty.words[0]);
        let bounds = [0, extent as i32 - 1, 1].map(|bound| self.build.integer(bound));
        Some(Action::Do { counter, bounds, body: vec![Statement { action, at }] })
    }

    fn cannot_assign(&mut self, to: &Stored, from: &Operand, span: Span) -> Error {
        let (is_double, found) = match (from, self.load(from)) {
            (_, Some(number)) => {
                (self.build.is_double(number), phrase(self.build.element(number)).into())
            }
            (Operand::Stored(from), _) => (from.ty.is_double, from.ty.phrase()),
            _ => (false, from.phrase()),
        };
        let hint = match (to.ty.scalar(), from) {
            (Some(Element::Integer), _) => self.settings.why_not_integer(),
            _ if is_double && !to.ty.is_double => "round it with `single(…)`".into(),
            (Some(_), _) => "take a part of it with `.re` or `.im`".into(),
            (None, Operand::Stored(from)) if from.ty.scalar().is_none() => {
                "a whole assignment needs equal shapes, and elements that it can assign".into()
            }
            (None, _) => "assign its parts one at a time".into(),
        };
        Error::new(span, format!("cannot assign {found} to {}", to.ty.phrase()), hint)
    }
}
