//! Subroutines: inlined, or called with their arguments in data memory.

use troop_object::Service;

use super::{Lower, Lowered, linear::Linear, places::Pointer};
use crate::{
    back::ir::{AreaId, Callee, Class, Op, Reg, Role},
    tree::*,
};

enum Passed {
    Value(Linear),
    Reference(Pointer),
}

impl Lower<'_> {
    pub(super) fn call(&mut self, callee: SubroutineId, arguments: &[Argument]) -> Lowered {
        let subroutine = &self.tree[callee];
        let mut passed = Vec::new();
        for (&parameter, argument) in subroutine.parameters.iter().zip(arguments) {
            passed.push(match argument {
                Argument::Value(value) => (parameter, Passed::Value(self.int(*value)?)),
                Argument::Reference(place) => (parameter, Passed::Reference(self.pointer(place)?)),
            });
        }
        if self.survey.is_inlined(callee) {
            return self.inline(callee, passed);
        }
        for (parameter, argument) in passed {
            let value = match argument {
                Passed::Value(value) => value,
                Passed::Reference(pointer) => {
                    if let Some(area) = pointer.area {
                        self.unit.areas[area.0 as usize].escapes = true;
                    }
                    self.address_of(&pointer).into()
                }
            };
            self.store_integer(parameter, &value);
        }
        let callee = match self.imported.get(&callee) {
            Some(&import) => Callee::Imported(import),
            None => Callee::Own(self.function(Role::Subroutine(callee))),
        };
        self.code.end(Op::Call(callee), []);
        self.forget_integers();
        Ok(())
    }

    /// The number of a function, which will be lowered in its turn. It is taken to run once more.
    pub(super) fn function(&mut self, role: Role) -> usize {
        let number = *self.functions.entry(role).or_insert_with(|| {
            self.wanted.push((role, 0.0));
            self.wanted.len() - 1
        });
        self.wanted[number].1 += self.runs;
        number
    }

    fn inline(&mut self, callee: SubroutineId, passed: Vec<(VariableId, Passed)>) -> Lowered {
        for (parameter, argument) in passed {
            match argument {
                Passed::Value(value) => self.set_integer(parameter, value),
                Passed::Reference(pointer) => drop(self.bound.insert(parameter, pointer)),
            }
        }
        self.enter(callee)?;
        let subroutine = &self.tree[callee];
        for own in subroutine.parameters.iter().chain(&subroutine.locals) {
            self.integers.remove(own);
        }
        Ok(())
    }

    /// Lowers a subroutine as a function of its own.
    pub(super) fn subroutine(&mut self, callee: SubroutineId) -> Lowered {
        self.code.at = self.tree[callee].at;
        let link = self.code.value(Class::Z, Op::Copy, [Reg::LINK]);
        self.enter(callee)?;
        self.finish(Op::Return, link);
        Ok(())
    }

    pub(super) fn handler(&mut self, handler: SubroutineId) -> Lowered {
        self.code.at = self.tree[handler].at;
        self.call(handler, &[])?;
        let code = self.service(Service::Handled);
        self.finish(Op::Stop(code), Reg::ZERO);
        Ok(())
    }

    fn enter(&mut self, callee: SubroutineId) -> Lowered {
        let subroutine = &self.tree[callee];
        for &local in &subroutine.locals {
            let variable = &self.tree[local];
            if variable.is_scalar_integer() {
                self.set_integer(local, 0.into());
            } else {
                let start = Pointer::to(AreaId(local.0), variable.element.on_nodes());
                self.copy_words(&start, None, variable.words().min(1 << 30) as u32, false)?;
            }
        }
        self.body(&subroutine.body)
    }
}
