//! Lowering: from the tree to the IR.
//!
//! Integers are optimised on the way, because what is known of them decides which loops unroll,
//! which branches exist and which indices need a check. Reals are left for later passes.

mod areas;
mod arithmetic;
mod builder;
mod calls;
mod conditions;
mod doubles;
mod integers;
mod linear;
mod loops;
mod places;
mod random;
mod reals;
mod reduce;
mod services;
mod survey;
mod unroll;

use rustc_hash::FxHashMap;
use troop_object::Service;
use troop_spec::isa::MadOp;

pub use self::survey::SOME_PASSES;
use self::{builder::Builder, linear::Linear, places::Pointer, survey::Survey};
use super::{
    Effort, Error, deep,
    ir::{Area, AreaId, Op, Reg, Role, Unit, add_area},
};
use crate::tree::*;

/// No program memory holds more instructions than this, with room for all that passes remove.
const MAX_INSTRUCTIONS: usize = 4_000_000;

type Lowered<T = ()> = Result<T, Error>;

pub fn lower(tree: &Tree, effort: Effort) -> Lowered<Unit> {
    if !tree.is_module {
        areas::check_whole(tree)?;
    }
    let mut lower = Lower::new(tree, effort);
    for statement in &tree.body {
        if lower.survey.statement(statement).masks > MadOp::MAX_WHERE_DEPTH {
            let message = format!("`where` nests more than {} deep", MadOp::MAX_WHERE_DEPTH);
            return Err(Error::new(statement.at, message, "join the conditions with `&&`"));
        }
    }
    lower.body(&tree.body)?;
    let exit = lower.service(Service::Exit);
    lower.finish(Op::Stop(exit), Reg::ZERO);
    // Any of a module's subroutines may be where another module spends its time, and under its `where`.
    for (id, _) in (0..).zip(&tree.subroutines).filter(|it| tree.is_module && !it.1.external) {
        lower.runs = f64::INFINITY;
        lower.function(Role::Subroutine(SubroutineId(id)));
    }
    lower.masked = tree.is_module || tree.actions().any(|it| matches!(it, Action::Where { .. }));
    while let Some(&(role, runs)) = lower.wanted.get(lower.unit.functions.len()) {
        (lower.code, lower.runs) = (Builder::new(role), runs);
        match role {
            Role::Subroutine(id) => lower.subroutine(id)?,
            Role::Handler(id) => lower.handler(id)?,
            Role::Main => {}
        }
    }
    Ok(lower.unit)
}

/// What the statement in hand has evaluated, each with the scope that it is good in.
#[derive(Default)]
struct Evaluated {
    ints: FxHashMap<IntId, (Linear, builder::Scope)>,
    reals: FxHashMap<RealId, (Reg, builder::Scope)>,
    doubles: FxHashMap<RealId, (doubles::Double, builder::Scope)>,
    /// The tests whose outcome is known.
    tests: FxHashMap<TestId, (bool, builder::Scope)>,
}

struct Lower<'t> {
    tree: &'t Tree,
    effort: Effort,
    survey: Survey<'t>,
    unit: Unit,
    code: Builder,
    evaluated: Evaluated,
    /// The scalar integers whose values are at hand.
    integers: FxHashMap<VariableId, Linear>,
    /// Whether memory lags behind `integers`.
    deferring: bool,
    /// The scope of the body in hand, which what `integers` holds is good throughout.
    steady: builder::Scope,
    /// What the reference parameters of inlined calls stand for.
    bound: FxHashMap<VariableId, Pointer>,
    /// Whether some nodes may be disabled.
    masked: bool,
    /// How many times unrolling has copied the code in hand.
    copies: u64,
    /// How often that code is thought to run, and the operations of the whole run.
    runs: f64,
    work: f64,
    /// The counters of open loops that nothing else can set, and that are therefore never forgotten.
    pinned: Vec<VariableId>,
    /// The file and line of the last stop for the debugger.
    stopped: Option<(u32, u32)>,
    /// The functions in their order, each with how often it is thought to run.
    wanted: Vec<(Role, f64)>,
    functions: FxHashMap<Role, usize>,
    imported: FxHashMap<SubroutineId, u32>,
    /// Where `write` leaves values for the host: in data memory, and on the nodes.
    printed: [AreaId; 2],
    /// The words that reductions pass their values through, used in turn.
    mailboxes: [AreaId; 4],
    /// Where the shared state of the random numbers waits during a sweep.
    suspended: AreaId,
    /// The instructions of the functions that are finished.
    finished: usize,
}

impl<'t> Lower<'t> {
    fn new(tree: &'t Tree, effort: Effort) -> Self {
        let (mut unit, imported) = areas::declare(tree, effort);
        let mut survey = Survey::new(tree, effort);
        let printed = [false, true].map(|on_nodes| {
            add_area(&mut unit.areas, Area { on_nodes, visible: true, ..Area::default() })
        });
        let mailboxes = [(); 4].map(|()| {
            add_area(&mut unit.areas, Area { words: 3, on_nodes: true, ..Area::default() })
        });
        let suspended =
            add_area(&mut unit.areas, Area { words: 4, on_nodes: true, ..Area::default() });
        Self {
            tree,
            effort,
            work: survey.body(&tree.body).work,
            survey,
            unit,
            code: Builder::new(Role::Main),
            evaluated: Evaluated::default(),
            integers: FxHashMap::default(),
            deferring: false,
            steady: Builder::OUTERMOST,
            bound: FxHashMap::default(),
            masked: false,
            copies: 1,
            runs: 1.0,
            pinned: Vec::new(),
            stopped: None,
            wanted: vec![(Role::Main, 1.0)],
            functions: FxHashMap::default(),
            imported,
            printed,
            mailboxes,
            suspended,
            finished: 0,
        }
    }

    fn finish(&mut self, end: Op, operand: Reg) {
        let code = std::mem::replace(&mut self.code, Builder::new(Role::Main));
        self.finished += code.size;
        self.unit.functions.push(code.finish(end, operand));
        self.forget_integers();
        self.bound.clear();
        self.stopped = None;
    }

    fn body(&mut self, body: &'t [Statement]) -> Lowered {
        let at = self.code.at;
        for statement in body {
            self.fence();
            deep(|| self.statement(statement))?;
            self.fence();
        }
        if !self.code.loops.is_empty() || self.code.scope() != Builder::OUTERMOST {
            self.code.at = at;
        }
        Ok(())
    }

    fn fence(&mut self) {
        if self.effort.precise {
            self.code.end(Op::Fall, []);
        }
    }

    /// Starts a statement, or a part of one that is evaluated by itself.
    fn begin(&mut self, at: Location) -> Lowered {
        self.code.at = at;
        self.evaluated = Evaluated::default();
        self.check_size()
    }

    /// At a new line, starts a block that assumes nothing of memory, if a debugger is to stop there.
    fn offer_stop(&mut self, at: Location) {
        if self.effort.stops && self.stopped.replace((at.file, at.line)) != self.stopped {
            self.code.end(Op::Fall, []);
            let block = self.code.block();
            self.code.function.blocks[block].stop = Some(at);
            self.forget_integers();
        }
    }

    fn check_size(&self) -> Lowered {
        if self.finished + self.code.size > MAX_INSTRUCTIONS {
            return Err(Error::program_too_big(Some(self.code.at)));
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'t Statement) -> Lowered {
        self.begin(statement.at)?;
        self.offer_stop(statement.at);
        match &statement.action {
            Action::SetInt(place, value) => {
                let value = self.int(*value)?;
                self.set_int(place, value)
            }
            Action::Assign(pairs) => self.assign(pairs),
            Action::Copy { to, from, words, everywhere } => {
                self.copy(to, from, *words, *everywhere)
            }
            Action::Broadcast { to, from, words, owner } => {
                self.broadcast(to, from, *words, *owner)
            }
            Action::Generator(step) => self.generator(*step),
            Action::Do { counter, bounds: [first, last, step], body } => {
                let bounds = [self.int(*first)?, self.int(*last)?, self.int(*step)?];
                let summary = self.survey.statement(statement);
                self.deferred(&summary, |lower| match lower.nest(statement, &summary) {
                    Some(nest) => lower.merged(nest, &summary),
                    None => lower.counted(*counter, bounds, body, &summary),
                })
            }
            Action::While { test, body } => {
                let summary = self.survey.statement(statement);
                self.deferred(&summary, |lower| lower.conditional(*test, body, &summary))
            }
            Action::If { arms, otherwise } => self.choose(statement, arms, otherwise),
            Action::Where { condition, then, otherwise } => self.mask(*condition, then, otherwise),
            Action::Call(callee, arguments) => self.call(*callee, arguments),
            Action::Write(items) => self.write(items),
            Action::Assert(test, text) => self.assert(*test, text),
            Action::Pause => {
                self.trap(Service::Pause, Vec::new());
                self.forget_integers();
                Ok(())
            }
            Action::Stop => {
                self.trap(Service::Exit, Vec::new());
                Ok(())
            }
            Action::TrapOn(flags, handler) => {
                let handler = handler.map(|it| self.function(Role::Handler(it)) as u32);
                self.trap(Service::TrapOn(flags.0, handler), Vec::new());
                Ok(())
            }
            Action::Timer(to) => self.timer(to),
            Action::Seed(seed) => self.seed(*seed),
            Action::File { save, variable, name } => self.file(*save, variable.variable, name),
        }
    }

    fn assign(&mut self, pairs: &[(Place, RealId)]) -> Lowered {
        let mut stores = Vec::new();
        for (place, value) in pairs {
            let words = self.words(*value, self.tree[place.variable].element)?;
            let to = self.pointer(place)?;
            stores.extend(words.into_iter().zip((0..).map(|word| to.plus(word))));
        }
        stores.into_iter().for_each(|(value, to)| self.store(&to, value, self.masked));
        Ok(())
    }
}
