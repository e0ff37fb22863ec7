//! Calls. Each leaves a stub, which is tied to its subroutine once the whole program is read.

use std::mem::take;

use troop_zz::{Call, Error, Name, Result, Span, Token};

use super::advice::library_forms;
use super::declare::variables;
use super::kernel::{Kernel, name};
use super::names::{Meaning, suggestion};
use super::operand::{Number, Operand, Stored};
use super::{NESTING, count};
use crate::tree::{Action, Argument, Element, Location, Scope, Statement, SubroutineId};

/// A subroutine's parameters.
pub type Signature = Vec<(Name, Stored)>;

/// A call as it was written. Its stub is a call of the subroutine with this request's number.
#[derive(Clone)]
pub struct Request {
    name: Name,
    arguments: Vec<(Operand, Span)>,
}

#[derive(Clone, Copy)]
enum Progress {
    Waiting,
    Begun,
    /// With the length of the longest chain of calls below it.
    Linked(usize),
}

struct Linker<'k> {
    kernel: &'k mut Kernel,
    progress: Vec<Progress>,
    /// The subroutines being linked, outermost first.
    chain: Vec<SubroutineId>,
    order: Vec<SubroutineId>,
}

impl Kernel {
    pub fn request(&mut self, call: &Call) -> Result<()> {
        let stub = self.stub(call, &call.arguments[0], call.arguments[1].items())?;
        self.emit(call, Action::Call(stub, Vec::new()))
    }

    pub fn stub(&mut self, call: &Call, word: &Token, arguments: &[Token]) -> Result<SubroutineId> {
        let (name, arguments) = (name(word)?.clone(), arguments.iter());
        let arguments = arguments.map(|token| Ok((self.operand(token)?, call.origin(token.span))));
        let arguments = arguments.collect::<Result<_>>()?;
        Ok(self.stub_of(name, arguments))
    }

    pub fn stub_of(&mut self, name: Name, arguments: Vec<(Operand, Span)>) -> SubroutineId {
        self.requests.push(Request { name, arguments });
        SubroutineId(self.requests.len() as u32 - 1)
    }

    /// Completes the tree. Gives its subroutines, each after those that it calls.
    pub fn link(&mut self) -> Result<Vec<SubroutineId>> {
        if let Some(block) = self.blocks.last() {
            return Err(self.unclosed(block, "; the file may have been cut off"));
        }
        let (mut body, subroutines) = (take(&mut self.outermost.body), self.signatures.len());
        let progress = vec![Progress::Waiting; subroutines];
        let mut linker = Linker { kernel: self, progress, chain: Vec::new(), order: Vec::new() };
        for id in 0..subroutines as u32 {
            linker.subroutine(SubroutineId(id), Location::default())?;
        }
        linker.block(&mut body)?;
        linker.kernel.build.tree.body = body;
        Ok(linker.order)
    }

    fn callee(&self, name: &Name, at: Location) -> Result<SubroutineId> {
        if let Some(Meaning::Subroutine(id)) = self.names.find(name).map(|entry| &entry.meaning) {
            return Ok(*id);
        }
        let known = self.names.all(|meaning| matches!(meaning, Meaning::Subroutine(_)));
        let hint = library_forms(name)
            .or_else(|| suggestion(name, known))
            .unwrap_or_else(|| format!("define it between `subroutine {name}(…)` and `end`"));
        Err(self.error_at(at, format!("there is no subroutine `{name}`"), hint))
    }

    /// Adds the call to `body`, after the statements that put its computed arguments in memory.
    fn bind(
        &mut self,
        id: SubroutineId,
        Request { name, arguments }: Request,
        at: Location,
        body: &mut Vec<Statement>,
    ) -> Result<()> {
        let signature = self.signatures[id.0 as usize].clone();
        let hint = || {
            let list: Vec<_> =
                signature.iter().map(|(name, p)| format!("{} {name}", p.ty)).collect();
            format!("it is declared as `{name}({})`", list.join(", "))
        };
        if arguments.len() != signature.len() {
            let takes = count(signature.len(), "argument", "arguments");
            let message = format!("`{name}` takes {takes}, not {}", arguments.len());
            return Err(self.error_at(at, message, hint()));
        }
        let (mut passed, mut after) = (Vec::new(), Vec::new());
        for ((word, parameter), (mut operand, span)) in signature.iter().zip(arguments) {
            let is_changed = variables(parameter).any(|id| self.changed.contains(&id));
            if let (Operand::Stored(target), true) = (&mut operand, is_changed) {
                body.extend(self.uncross(target, span)?.map(|action| Statement { action, at }));
            }
            let (wanted, found) = (|| parameter.ty.phrase(), || operand.phrase());
            let mismatch = || {
                let message = format!("`{name}` takes {} for `{word}`, not {}", wanted(), found());
                Error::new(span, message, hint())
            };
            let stored = match (&operand, parameter.ty.scalar()) {
                (_, Some(Element::Integer)) => {
                    let Some(Number::Int(value)) = self.load(&operand) else {
                        return Err(mismatch());
                    };
                    passed.push(Argument::Value(value));
                    continue;
                }
                (Operand::Stored(v), _) if v.ty.is_like(&parameter.ty) && v.is_plain() => v.clone(),
                // A promoted copy would take the changes that the caller expects in its variable.
                (Operand::Stored(v), _) if is_changed && !v.conjugate => return Err(mismatch()),
                _ => {
                    self.check_copy(&operand, span)?;
                    let copy = self.allocate(word, parameter.ty.clone(), Scope::Hidden, at);
                    body.extend(
                        self.assignment(&copy, &operand, span, at).map_err(|_| mismatch())?,
                    );
                    copy
                }
            };
            self.check_promotions()?;
            if is_changed {
                self.check_not_fetched(&stored, span)?;
                self.changed.extend(variables(&stored));
                after.extend(self.store_site(&stored, at));
            }
            passed.extend(stored.places.into_iter().map(Argument::Reference));
        }
        body.push(Statement { action: Action::Call(id, passed), at });
        body.extend(after);
        Ok(())
    }
}

impl Linker<'_> {
    /// Links a subroutine that is called `at`, and gives the depth of calls that it makes.
    fn subroutine(&mut self, id: SubroutineId, at: Location) -> Result<usize> {
        let number = id.0 as usize;
        match self.progress[number] {
            Progress::Linked(depth) => return Ok(depth),
            Progress::Begun => return Err(self.recursion(id, at)),
            Progress::Waiting => self.check_depth(self.chain.len(), at)?,
        }
        self.progress[number] = Progress::Begun;
        self.chain.push(id);
        let mut body = take(&mut self.kernel.build.tree.subroutines[number].body);
        let depth = self.block(&mut body)?;
        self.kernel.build.tree.subroutines[number].body = body;
        self.progress[number] = Progress::Linked(depth);
        self.order.extend(self.chain.pop());
        Ok(depth)
    }

    fn block(&mut self, body: &mut Vec<Statement>) -> Result<usize> {
        let mut depth = 0;
        for Statement { mut action, at } in take(body) {
            if let Action::Call(stub, _) = action {
                let request = self.kernel.requests[stub.0 as usize].clone();
                let id = self.kernel.callee(&request.name, at)?;
                depth = depth.max(self.subroutine(id, at)? + 1);
                self.check_depth(depth, at)?;
                self.kernel.bind(id, request, at, body)?;
                continue;
            }
            if let Action::TrapOn(_, Some(handler)) = &mut action {
                let request = self.kernel.requests[handler.0 as usize].clone();
                *handler = self.kernel.callee(&request.name, at)?;
                self.kernel.bind(*handler, request, at, &mut Vec::new())?;
            }
            for block in action.bodies_mut() {
                depth = depth.max(self.block(block)?);
            }
            body.push(Statement { action, at });
        }
        Ok(depth)
    }

    fn check_depth(&self, depth: usize, at: Location) -> Result<()> {
        if depth > NESTING {
            let message = format!("calls are nested deeper than the limit of {NESTING}");
            return Err(self.kernel.error_at(at, message, "merge some of the subroutines"));
        }
        Ok(())
    }

    fn recursion(&self, id: SubroutineId, at: Location) -> Error {
        let circle = self.chain.iter().skip_while(|other| **other != id).chain([&id]);
        let names: Vec<_> =
            circle.map(|id| format!("`{}`", self.kernel.build.tree[*id].name)).collect();
        let message = format!("recursion is not allowed: {}", names.join(" calls "));
        self.kernel.error_at(at, message, "use a loop")
    }
}
