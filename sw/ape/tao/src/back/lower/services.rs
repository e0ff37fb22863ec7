//! The statements that call on the host.

use troop_object::{Array, Item, Service};

use super::{Lower, Lowered, places::Pointer};
use crate::{
    back::ir::{AreaId, Op, Reg},
    tree::*,
};

/// The items of one `write`, as they are gathered.
#[derive(Default)]
struct Line {
    items: Vec<Item>,
    areas: Vec<AreaId>,
    /// The words of [`Lower::printed`] that are taken.
    taken: [u32; 2],
}

impl Line {
    fn show(&mut self, element: Element, shape: &[u32], area: AreaId, address: u32) {
        self.items.push(Item::Value(Array { element, shape: shape.to_vec(), address }));
        self.areas.push(area);
    }
}

impl Lower<'_> {
    /// The trap code of a new service.
    pub(super) fn service(&mut self, service: Service) -> u32 {
        self.unit.services.push((service, Vec::new()));
        self.unit.services.len() as u32 - 1
    }

    pub(super) fn trap(&mut self, service: Service, areas: Vec<AreaId>) {
        self.unit.services.push((service, areas));
        self.code.end(Op::Trap(self.unit.services.len() as u32 - 1), []);
    }

    pub(super) fn fail(&mut self, message: String) {
        let code = self.service(Service::Fail(message));
        self.code.end(Op::Stop(code), []);
    }

    pub(super) fn assert(&mut self, test: TestId, text: &str) -> Lowered {
        if self.decide(test)? != Some(true) {
            let holds = self.code.label();
            self.branch(test, true, holds)?;
            let colon = if text.is_empty() { "" } else { ": " };
            self.fail(format!("assertion failed{colon}{text}"));
            self.code.place(holds);
        }
        Ok(())
    }

    pub(super) fn write(&mut self, items: &[Printed]) -> Lowered {
        self.see_every_node();
        let line = self.line(items)?;
        self.trap(Service::Write(line.items), line.areas);
        Ok(())
    }

    pub(super) fn timer(&mut self, to: &Place) -> Lowered {
        let (mut line, element) = (Line::default(), self.tree[to.variable].element);
        let element = if element.on_nodes() { Element::Real } else { element };
        let (from, _) = self.reserve(&mut line, element, &[]);
        self.trap(Service::Timer(Array { element, shape: Vec::new(), address: 0 }), line.areas);
        let time = self.load(&from);
        if !element.on_nodes() {
            return self.set_int(to, time.into());
        }
        let to = self.pointer(to)?;
        self.store(&to, time, self.masked);
        Ok(())
    }

    pub(super) fn seed(&mut self, seed: IntId) -> Lowered {
        let line = self.line(&[Printed::Int(seed)])?;
        let array = Array { element: Element::Integer, shape: Vec::new(), address: 0 };
        self.trap(Service::Seed(array), line.areas);
        Ok(())
    }

    pub(super) fn file(&mut self, save: bool, variable: VariableId, name: &[Printed]) -> Lowered {
        let (Line { items, mut areas, .. }, symbol) =
            (self.line(name)?, self.tree[variable].symbol(0));
        self.unit.areas[variable.0 as usize].visible = true;
        areas.insert(0, AreaId(variable.0));
        self.trap(
            if save { Service::Save(symbol, items) } else { Service::Load(symbol, items) },
            areas,
        );
        self.forget_integers();
        Ok(())
    }

    /// Puts the values of `items` where the host can read them.
    fn line(&mut self, items: &[Printed]) -> Lowered<Line> {
        let mut line = Line::default();
        for item in items {
            match item {
                Printed::Text(text) => line.items.push(Item::Text(text.clone())),
                Printed::Int(value) => {
                    let value = self.int(*value)?;
                    let value = self.code.materialise(&value);
                    self.print_words(&mut line, Element::Integer, &[value]);
                }
                Printed::Reals(element, words) => {
                    let words: Lowered<Vec<_>> =
                        words.iter().map(|&part| self.words(part, *element)).collect();
                    self.print_words(&mut line, *element, &words?.concat());
                }
                Printed::Stored(.., place) if self.tree[place.variable].is_scalar_integer() => {
                    let value = self.integer(place.variable);
                    let value = self.code.materialise(&value);
                    self.print_words(&mut line, Element::Integer, &[value]);
                }
                Printed::Stored(element, shape, place) => {
                    let from = self.pointer(place)?;
                    self.print_stored(&mut line, *element, shape, &from)?;
                }
            }
        }
        Ok(line)
    }

    /// Room for one more value of the line.
    fn reserve(&mut self, line: &mut Line, element: Element, shape: &[u32]) -> (Pointer, u32) {
        let memory = usize::from(element.on_nodes());
        let (area, start) = (self.printed[memory], line.taken[memory]);
        let words = Array { element, shape: shape.to_vec(), address: 0 }.words();
        line.show(element, shape, area, start);
        line.taken[memory] = start.saturating_add(words);
        let size = &mut self.unit.areas[area.0 as usize].words;
        *size = (*size).max(line.taken[memory].into());
        (Pointer::to(area, element.on_nodes()).plus(start as i32), words)
    }

    fn print_words(&mut self, line: &mut Line, element: Element, words: &[Reg]) {
        let (to, _) = self.reserve(line, element, &[]);
        (0..).zip(words).for_each(|(word, &value)| self.store(&to.plus(word), value, false));
    }

    fn print_stored(
        &mut self,
        line: &mut Line,
        element: Element,
        shape: &[u32],
        from: &Pointer,
    ) -> Lowered {
        if let Some((id, start)) = from.area.zip(from.words.as_constant()) {
            let area = &mut self.unit.areas[id.0 as usize];
            if u64::from(start as u32) < area.words && area.foreign.is_none() {
                area.visible = true;
                line.show(element, shape, id, start as u32);
                return Ok(());
            }
        }
        let (to, words) = self.reserve(line, element, shape);
        self.copy_words(&to, Some(from), words, false)
    }
}
