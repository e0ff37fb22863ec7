//! Variables and their parts: naming, printing and depositing.

use std::{ops::Range, rc::Rc};

use troop_bus::Bus;
use troop_fields::double;
use troop_object::{Declaration, Element};
use troop_runtime::{Memory, by_node};
use troop_spec::{Direction, isa::address};
use troop_zz::{Token, Value, closest};

use crate::{
    Debugger,
    commands::{Answer, DONE, carried, carry, number, refuse},
    types::{Type, Words, sum},
};

#[derive(Clone)]
struct Part {
    name: String,
    ty: Rc<Type>,
    addresses: Words,
    /// The neighbour that has it, if it is an argument that was passed from there.
    way: Option<Direction>,
}

/// The numbers in a value, in order.
pub fn numbers(token: &Token) -> Vec<&Token> {
    if let Value::List(_) = token.value {
        token.items().iter().flat_map(numbers).collect()
    } else {
        vec![token]
    }
}

/// The bits of a number, as an integer or as a real.
pub fn bits(token: &Token, as_integer: bool) -> Answer<u32> {
    let real = match token.value {
        Value::Int(number) if as_integer && i32::try_from(number).is_ok() => {
            return Ok(number as u32);
        }
        _ if as_integer => return refuse(format!("an integer cannot hold {}", token.value), ""),
        Value::Int(number) => number as f32,
        Value::Float(number) => number as f32,
        _ => f32::NAN,
    };
    if real.is_finite() {
        Ok(real.to_bits())
    } else {
        refuse(format!("a real cannot hold {}", token.value), "")
    }
}

/// The words of a number, as a part of `element`.
fn part_words(token: &Token, element: Element) -> Answer<Vec<u32>> {
    let single = bits(token, !element.on_nodes())?;
    Ok(match token.value {
        Value::Int(number) if element.is_double() => double::split(number as f64).into(),
        Value::Float(number) if element.is_double() => double::split(number).into(),
        _ => vec![single],
    })
}

impl<B: Bus> Debugger<'_, B> {
    fn part(
        &mut self,
        name: String,
        ty: Rc<Type>,
        mut addresses: Words,
        indirect: bool,
    ) -> Answer<Part> {
        for side in (0..2).filter(|&side| indirect && ty.words()[side] > 0) {
            addresses[side] = self.machine.peek(&Memory::Data, addresses[side], 1)?[0];
        }
        let (way, word) = address::split(addresses[0]).unwrap_or((None, addresses[0]));
        Ok(Part { name, ty, addresses: [word, addresses[1]], way })
    }

    pub(crate) fn locate(&mut self, arguments: &[Token]) -> Answer {
        let (name, ty) = (arguments[0].value.to_string(), self.numbered_type(&arguments[1])?);
        let addresses = [number(&arguments[2])?, number(&arguments[3])?];
        carry(self.part(name, ty, addresses, number(&arguments[4])? != 0)?)
    }

    pub(crate) fn unknown(&mut self, arguments: &[Token]) -> Answer {
        let (name, all) =
            (arguments[0].value.to_string(), &self.machine.program().debugging.variables);
        let owner = all.iter().find(|it| it.name == name).and_then(|it| it.routine.as_ref());
        let hint = match (owner, closest(&name, all.iter().map(|it| it.name.as_str()))) {
            (Some(routine), _) => format!("it belongs to `{routine}`; stop in there"),
            (_, Some(near)) => format!("did you mean `{near}`?"),
            _ => "`symbols` lists them".into(),
        };
        refuse(format!("there is no variable `{name}` here"), hint)
    }

    pub(crate) fn index(&mut self, arguments: &[Token]) -> Answer {
        let mut part: Part = carried(&arguments[0])?;
        let indices = arguments[1].items().iter().map(number).collect::<Answer<Vec<_>>>()?;
        let (name, whole) = (part.name.clone(), part.ty.clone());
        let most = if let Type::Grid { extents, .. } = &*whole { extents.len() } else { 0 };
        for (position, &index) in indices.iter().enumerate() {
            let Some((ty, _)) = part.ty.slice().filter(|it| index < it.1 && position < most) else {
                return refuse(
                    format!("`{name}` has no element {indices:?}"),
                    format!("it is {}", outline(&whole)),
                );
            };
            part.addresses =
                sum(part.addresses, ty.words().map(|words| words.saturating_mul(index)));
            part.ty = ty;
        }
        let dot =
            if matches!(&*whole, Type::Grid { name, .. } if !name.is_empty()) { "." } else { "" };
        carry(Part { name: format!("{name}{dot}{indices:?}"), ..part })
    }

    pub(crate) fn field(&mut self, arguments: &[Token]) -> Answer {
        let (mut part, wanted): (Part, _) =
            (carried(&arguments[0])?, arguments[1].value.to_string());
        let fields = match &*part.ty {
            Type::Record { fields, .. } => fields.clone(),
            Type::Scalar(element) if element.is_complex() => {
                ["re", "im"].map(|name| (name.into(), Type::Scalar(element.part()).into())).into()
            }
            _ => Vec::new(),
        };
        for (name, ty) in fields {
            if name == wanted {
                return carry(Part { name: format!("{}.{name}", part.name), ty, ..part });
            }
            part.addresses = sum(part.addresses, ty.words());
        }
        refuse(
            format!("`{}` has no field `{wanted}`", part.name),
            format!("it is {}", outline(&part.ty)),
        )
    }

    /// The value of an integer variable, to index with.
    pub(crate) fn integer(&mut self, arguments: &[Token]) -> Answer {
        let Part { name, ty, addresses, .. } = carried(&arguments[0])?;
        let Type::Scalar(Element::Integer) = *ty else {
            return refuse(format!("`{name}` is no integer"), format!("it is {}", outline(&ty)));
        };
        Ok(Value::Int((self.machine.peek(&Memory::Data, addresses[1], 1)?[0] as i32).into()))
    }

    /// The node memories that hold `part` for `nodes`, in their order.
    fn homes(&self, part: &Part, nodes: Range<u32>) -> Vec<Memory> {
        let Some(way) = part.way else { return vec![Memory::Nodes(nodes)] };
        let neighbours = nodes.map(|node| self.machine.program().mesh.neighbour(node, way));
        neighbours.map(|node| Memory::Nodes(node..node + 1)).collect()
    }

    /// The words of `part` in the nodes' memories, node by node, and in data memory.
    fn words(&mut self, part: &Part, nodes: Range<u32>) -> Answer<[Vec<u32>; 2]> {
        let mut words = [Vec::new(), Vec::new()];
        for (side, homes) in [self.homes(part, nodes), vec![Memory::Data]].iter().enumerate() {
            for home in homes.iter().filter(|_| part.ty.words()[side] > 0) {
                words[side].extend(self.machine.peek(
                    home,
                    part.addresses[side],
                    part.ty.words()[side],
                )?);
            }
        }
        Ok(words)
    }

    pub(crate) fn show(&mut self, arguments: &[Token]) -> Answer {
        let nodes = self.nodes(&arguments[1])?;
        for token in arguments[0].items() {
            let part: Part = carried(token)?;
            let [on_nodes, data] = self.words(&part, nodes.clone())?;
            let each: Vec<_> = match part.ty.words()[0] {
                0 => vec![&[][..]],
                words => on_nodes.chunks(words as usize).collect(),
            };
            self.say(format!(
                "{} = {}",
                part.name,
                by_node(&each, |own| part.ty.show(&mut [own, &data]))
            ));
        }
        DONE
    }

    pub(crate) fn deposit(&mut self, arguments: &[Token]) -> Answer {
        let (part, nodes): (Part, _) = (carried(&arguments[0])?, self.nodes(&arguments[2])?);
        // Reading it shows that all of it is there, before any of it is changed.
        self.words(&part, nodes.start..nodes.start + 1)?;
        let (elements, given) = (part.ty.elements(), numbers(&arguments[1]));
        let parts = |element: &Element| 1 + usize::from(element.is_complex());
        let all: usize = elements.iter().map(parts).sum();
        // A number for each part; or one for each element, or for them all.
        let is_full = given.len() == all;
        if !is_full && given.len() != elements.len() && given.len() != 1 {
            let message =
                format!("`{}` takes {all} numbers or one, not {}", part.name, given.len());
            return refuse(message, format!("it is {}", outline(&part.ty)));
        }
        let (mut words, mut given) = ([Vec::new(), Vec::new()], given.into_iter().cycle());
        for element in elements {
            for part in 0..parts(&element) {
                let number = (part == 0 || is_full).then(|| given.next()).flatten();
                let zero = vec![0; element.part_words() as usize];
                let own = number.map_or(Ok(zero), |it| part_words(it, element))?;
                words[usize::from(!element.on_nodes())].extend(own);
            }
        }
        for (side, homes) in [self.homes(&part, nodes), vec![Memory::Data]].iter().enumerate() {
            for home in homes.iter().filter(|_| !words[side].is_empty()) {
                self.machine.poke(home, part.addresses[side], &words[side])?;
            }
        }
        DONE
    }

    pub(crate) fn describe(&mut self, arguments: &[Token]) -> Answer {
        for token in arguments[0].items() {
            let part: Part = carried(token)?;
            self.say(entry(&part.name, &outline(&part.ty), &part));
        }
        DONE
    }

    /// The global variables, and those of the subroutine that the program is in.
    pub(crate) fn symbols(&mut self, _: &[Token]) -> Answer {
        let (here, all) = (self.routine(), self.machine.program().debugging.variables.clone());
        for Declaration { name, routine, ty, addresses, indirect } in all {
            let Some(ty) =
                self.types.get(ty as usize).filter(|_| routine.is_none() || routine == here)
            else {
                continue;
            };
            let part = self.part(name, ty.clone(), addresses, indirect)?;
            let owner = routine.map(|it| format!(", in {it}")).unwrap_or_default();
            self.say(entry(&part.name, &part.ty.to_string(), &part) + &owner);
        }
        DONE
    }
}

/// A type, with what it is made of.
fn outline(ty: &Type) -> String {
    match ty {
        Type::Grid { name, item, extents, .. } if !name.is_empty() => {
            format!("{name}: {item}.{extents:?}")
        }
        Type::Record { name, fields, .. } => {
            let fields: Vec<_> = fields.iter().map(|(name, ty)| format!("{ty} {name}")).collect();
            format!("{name}: {}", fields.join(", "))
        }
        _ => ty.to_string(),
    }
}

fn entry(name: &str, ty: &str, part: &Part) -> String {
    let sides = ["node", "data"].into_iter().zip(part.addresses).zip(part.ty.words());
    let places: Vec<_> =
        sides.filter(|it| it.1 > 0).map(|((memory, at), _)| format!("{memory} {at}")).collect();
    format!("{name:15} {ty:24} {}", places.join(", "))
}
