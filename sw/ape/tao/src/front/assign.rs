//! Assignment, of scalars and of whole arrays, matrices and records.

use troop_zz::{Call, Error, Result, Span, Value};

use super::declare::variables;
use super::kernel::Kernel;
use super::operand::{Number, Operand, Stored};
use crate::tree::{Action, Element, Int, Location, Place, Statement, Subscript};

impl Kernel {
    pub fn assign(&mut self, call: &Call) -> Result<()> {
        let (target, source) = (&call.arguments[0], &call.arguments[1]);
        let to = match self.operand(target)? {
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
            (None, Operand::Stored(from)) if to.ty.is_like(&from.ty) && !from.conjugate => {
                let copy = |(place, from): (&Place, &Place)| Action::Copy {
                    to: place.clone(),
                    from: from.clone(),
                    words: to.ty.words[self.side(place)],
                    everywhere: false,
                };
                Some(to.places.iter().zip(&from.places).map(copy).collect())
            }
            (None, Operand::Stored(from)) => self.convert(to, from, at).map(|action| vec![action]),
            (None, _) => None,
        };
        let actions = actions.ok_or_else(|| self.cannot_assign(to, from, span))?;
        Ok(actions.into_iter().map(|action| Statement { action, at }).collect())
    }

    fn store(&mut self, element: Element, place: &Place, number: Number) -> Option<Action> {
        let place = place.clone();
        Some(match (element, number) {
            (Element::Integer, Number::Int(value)) => Action::SetInt(place, value),
            (Element::Integer, _) | (Element::Real, Number::Complex(..)) => return None,
            (Element::Real, _) => Action::Assign(vec![(place, self.build.parts(number).0)]),
            (Element::Complex, _) => {
                let places = [place.clone(), Place { offset: place.offset + 1, ..place }];
                Action::Assign(places.into_iter().zip(self.build.complex_parts(number)).collect())
            }
        })
    }

    /// A loop that promotes or conjugates each element, if the shapes are equal.
    fn convert(&mut self, to: &Stored, from: &Stored, at: Location) -> Option<Action> {
        let (shape, from_shape) = (to.ty.flat().1, from.ty.flat().1);
        let extent = (shape == from_shape).then(|| shape.iter().product())?;
        let counter = self.hidden("element", Element::Integer, at);
        let value = self.build.int(Int::Read(counter.into()));
        let [to, from] = [to, from].map(|whole| {
            let ty = whole.ty.flat().0.clone();
            let mut place = whole.places[0].clone();
            place.subscripts.push(Subscript { value, extent, stride: ty.scalar()?.words(), at });
            Some(Stored { ty, places: vec![place], conjugate: whole.conjugate })
        });
        let (to, number) = (to?, self.load(&Operand::Stored(from?))?);
        let action = self.store(to.ty.scalar()?, &to.places[0], number)?;
        let bounds = [0, extent as i32 - 1, 1].map(|bound| self.build.integer(bound));
        Some(Action::Do { counter, bounds, body: vec![Statement { action, at }] })
    }

    fn cannot_assign(&self, to: &Stored, from: &Operand, span: Span) -> Error {
        let hint = match (to.ty.scalar(), from) {
            (Some(Element::Integer), _) => self.settings.why_not_integer(),
            (Some(_), _) => "take a part of it with `.re` or `.im`".into(),
            (None, Operand::Stored(from)) if from.ty.scalar().is_none() => {
                "a whole assignment needs equal shapes, and elements that it can assign".into()
            }
            (None, _) => "assign its parts one at a time".into(),
        };
        Error::new(span, format!("cannot assign {} to {}", from.phrase(), to.ty.phrase()), hint)
    }
}
