//! Lowering: from the tree to the IR.
//!
//! Integers are optimised on the way, because what is known of them decides which loops unroll,
//! which branches exist and which indices need a check. Reals are left for later passes.

mod arithmetic;
mod builder;
mod calls;
mod conditions;
mod integers;
mod linear;
mod loops;
mod places;
mod reals;
mod reduce;
mod services;
mod survey;

use rustc_hash::FxHashMap;
use troop_object::{Preset, Service};
use troop_spec::isa::{Flags, MadOp};

use self::{builder::Builder, linear::Linear, places::Pointer, survey::Survey};
use super::{
    Effort, Error, Settings, deep,
    ir::{Area, AreaId, Op, Reg, Unit, add_area},
};
use crate::tree::*;

/// No program memory holds more instructions than this, with room for all that passes remove.
const MAX_INSTRUCTIONS: usize = 4_000_000;

type Lowered<T = ()> = Result<T, Error>;

/// The flags that the program may ask to trap on.
pub fn trapped_flags(tree: &Tree) -> Flags {
    let mut trapped = Flags::NONE;
    survey::each_statement(tree, |action| {
        if let Action::TrapOn(flags) = action {
            trapped = trapped | *flags;
        }
    });
    trapped
}

pub fn lower(tree: &Tree, settings: Settings, effort: Effort) -> Lowered<Unit> {
    let mut lower = Lower::new(tree, settings, effort);
    for statement in &tree.body {
        if lower.survey.statement(statement).masks > MadOp::MAX_WHERE_DEPTH {
            let message = format!("`where` nests more than {} deep", MadOp::MAX_WHERE_DEPTH);
            return Err(Error::new(statement.at, message, "join the conditions with `&&`"));
        }
    }
    lower.body(&tree.body)?;
    let exit = lower.service(Service::Exit);
    lower.finish(Op::Stop(exit), Reg::ZERO);
    lower.masked = calls::has_where(tree);
    while let Some(&callee) = lower.called.get(lower.unit.functions.len() - 1) {
        lower.subroutine(callee)?;
    }
    Ok(lower.unit)
}

/// What the statement in hand has evaluated, each with the scope that it is good in.
#[derive(Default)]
struct Evaluated {
    ints: FxHashMap<IntId, (Linear, builder::Scope)>,
    reals: FxHashMap<RealId, (Reg, builder::Scope)>,
}

struct Lower<'t> {
    tree: &'t Tree,
    settings: Settings,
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
    /// The subroutines that are really called, in the order of their functions.
    called: Vec<SubroutineId>,
    functions: FxHashMap<SubroutineId, usize>,
    presets: FxHashMap<Preset, AreaId>,
    /// Where `write` leaves values for the host: in data memory, and on the nodes.
    printed: [AreaId; 2],
    /// The words that reductions pass their values through, used in turn.
    mailboxes: [AreaId; 4],
    /// The instructions of the functions that are finished.
    finished: usize,
}

impl<'t> Lower<'t> {
    fn new(tree: &'t Tree, settings: Settings, effort: Effort) -> Self {
        let area = |variable: &Variable| match variable.scope {
            Scope::Parameter => Area { words: 1, ..Area::default() },
            scope => Area {
                words: variable.words(),
                on_nodes: variable.element.on_nodes(),
                visible: scope == Scope::Global,
                favoured: variable.register,
                ..Area::default()
            },
        };
        let mut areas = tree.variables.iter().map(area).collect();
        let printed = [false, true].map(|on_nodes| {
            add_area(&mut areas, Area { on_nodes, visible: true, ..Area::default() })
        });
        let mailboxes = [(); 4]
            .map(|()| add_area(&mut areas, Area { words: 2, on_nodes: true, ..Area::default() }));
        Self {
            tree,
            settings,
            effort,
            survey: Survey::new(tree, effort.inline),
            unit: Unit { areas, ..Unit::default() },
            code: Builder::new(),
            evaluated: Evaluated::default(),
            integers: FxHashMap::default(),
            deferring: false,
            steady: Builder::OUTERMOST,
            bound: FxHashMap::default(),
            masked: false,
            copies: 1,
            called: Vec::new(),
            functions: FxHashMap::default(),
            presets: FxHashMap::default(),
            printed,
            mailboxes,
            finished: 0,
        }
    }

    fn finish(&mut self, end: Op, operand: Reg) {
        let code = std::mem::replace(&mut self.code, Builder::new());
        self.finished += code.size;
        self.unit.functions.push(code.finish(end, operand));
        self.forget_integers();
    }

    fn body(&mut self, body: &'t [Statement]) -> Lowered {
        let at = self.code.at;
        body.iter().try_for_each(|statement| deep(|| self.statement(statement)))?;
        if !self.code.loops.is_empty() || self.code.scope() != Builder::OUTERMOST {
            self.code.at = at;
        }
        Ok(())
    }

    /// Starts a statement, or a part of one that is evaluated by itself.
    fn begin(&mut self, at: Location) -> Lowered {
        self.code.at = at;
        self.evaluated = Evaluated::default();
        self.check_size()
    }

    fn check_size(&self) -> Lowered {
        if self.finished + self.code.size > MAX_INSTRUCTIONS {
            return Err(Error::program_too_big(Some(self.code.at)));
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'t Statement) -> Lowered {
        self.begin(statement.at)?;
        match &statement.action {
            Action::SetInt(place, value) => {
                let value = self.int(*value)?;
                self.set_int(place, value)
            }
            Action::Assign(pairs) => self.assign(pairs),
            Action::Copy { to, from, words } => self.copy(to, from, *words),
            Action::Do { counter, first, last, step, body } => {
                let bounds = [self.int(*first)?, self.int(*last)?, self.int(*step)?];
                let summary = self.survey.statement(statement);
                self.deferred(&summary, |lower| lower.counted(*counter, bounds, body, &summary))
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
                self.trap(Service::Pause);
                self.forget_integers();
                Ok(())
            }
            Action::TrapOn(flags) => {
                self.trap(Service::TrapOn(flags.0));
                Ok(())
            }
        }
    }

    fn assign(&mut self, pairs: &[(Place, RealId)]) -> Lowered {
        let mut stores = Vec::new();
        for (place, value) in pairs {
            stores.push((self.real(*value)?, self.pointer(place)?));
        }
        stores.into_iter().for_each(|(value, to)| self.store(&to, value, self.masked));
        Ok(())
    }
}
