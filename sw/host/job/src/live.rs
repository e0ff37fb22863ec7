//! A program that stays loaded, while the host runs it from pause to pause and calls its subroutines.

use std::fmt;

use anyhow::{Context as _, Result, bail, ensure};
use troop_backend::{Backend, Request};
use troop_fields::Array;
use troop_object::{Location, Program, Symbol};
use troop_runtime::{Context, Place, Stop, Variable};
use troop_spec::{
    ApeConfig,
    isa::{MadReg, MadWord},
};
use troop_tao::{Call, Caller, Parts, Passed, Shares};

use crate::{Job, Run, Source, Stats, Watcher, job::simulated, seed::SEED_BITS};

/// Where the main program stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// At its start.
    Ready,
    /// At a `pause`.
    Paused,
    /// Anywhere, since it has been cut short. It can go on, unless something is written or called first.
    Interrupted,
    /// At its end, or a `stop` has run.
    Ended,
    /// It has failed, or has been given up.
    Failed,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A call that has been compiled.
struct Loaded {
    /// Its first word, unless it has made way for others.
    first: Option<u32>,
    call: Call,
    /// Whether it can raise an exception flag.
    signals: bool,
}

/// An idle MAD multiplies and adds zeros.
fn signals(word: MadWord) -> bool {
    word.op.signals() && [word.a, word.b, word.c] != [MadReg::ZERO; 3]
}

/// The number of a call that has been [prepared](Live::prepare).
pub type CallId = usize;

/// A loaded program, whose subroutines can be called before it runs, at its pauses and after its end.
pub struct Live {
    /// Each run and each call is cut short after so many cycles.
    pub max_cycles: Option<u64>,
    run: Run,
    request: Request,
    /// The words and the services of the main program.
    main: (u32, usize),
    /// A program that was compiled already has none.
    caller: Option<Caller>,
    parts: Parts,
    shares: Shares,
    state: State,
    /// The `pause` that the main program last came to.
    pause: Option<Location>,
    /// Where it waits, while calls have the core.
    context: Option<Context>,
    calls: Vec<Loaded>,
    /// The call whose constants are in memory.
    latest: Option<CallId>,
    /// How often something has been given up.
    failures: u64,
    /// The warnings that have been given, and that nothing clears.
    standing: Vec<String>,
}

impl Job {
    /// Like [`new`](Self::new), for a program that will be [`Live`].
    pub fn live(source: &Source, backend: &Backend, request: Request) -> Result<Self> {
        let source = Source { is_live: true, exchanged: Some(Vec::new()), ..source.clone() };
        Self::new(&source, backend, request)
    }
}

impl Live {
    /// Loads a job that [`Job::live`] has made.
    pub fn load(mut job: Job, seed: Option<u64>) -> Result<Self> {
        let (caller, request) = (job.built.caller.take(), job.request.clone());
        let state = if job.resumed.is_some() { State::Interrupted } else { State::Ready };
        let (max_cycles, shares, pause, context, calls, latest, failures, standing) =
            <_>::default();
        Ok(Self {
            max_cycles,
            main: (job.built.program.words.len() as u32, job.built.program.services.len()),
            run: job.load(seed)?,
            request,
            parts: caller.as_ref().map(|it| it.parts.clone()).unwrap_or_default(),
            caller,
            shares,
            state,
            pause,
            context,
            calls,
            latest,
            failures,
            standing,
        })
    }

    /// The program.
    pub fn program(&self) -> &Program {
        self.run.machine.program()
    }

    /// Where the main program stands.
    pub fn state(&self) -> State {
        self.state
    }

    /// The work done since loading.
    pub fn stats(&self) -> Stats {
        self.run.stats()
    }

    /// The seed that replays it, if the program draws random numbers.
    pub fn seed(&self) -> Option<u64> {
        self.run.seed()
    }

    /// The number of a variable, and its symbol.
    fn find(&self, name: &str) -> Result<(usize, Symbol)> {
        let (program, variable) = (self.program(), Variable::find(self.program(), name)?);
        let number = program.symbols.iter().position(|it| it.name == variable.name());
        Ok(number.map(|it| (it, program.symbols[it].clone())).expect("it has been found"))
    }

    /// A variable, in the shape of a file.
    pub fn read(&mut self, name: &str) -> Result<Array> {
        Ok(self.run.machine.read(name)?)
    }

    /// A variable in its own shape, which has to be the same on all nodes unless it is a field.
    pub fn read_common(&mut self, name: &str) -> Result<Array> {
        let (number, symbol) = self.find(name)?;
        self.common(number, &symbol)
    }

    fn common(&mut self, number: usize, symbol: &Symbol) -> Result<Array> {
        let name = &symbol.name;
        if let Some(why) = self.shares.objection(number, name).filter(|_| self.has_shares()) {
            bail!(why);
        }
        let array = self.run.machine.read_unnamed(symbol)?;
        let common = Variable::unnamed(self.program(), symbol).common(array);
        common
            .with_context(|| format!("`{name}` differs from node to node, so it has no one value"))
    }

    /// A single node's share is the whole.
    fn has_shares(&self) -> bool {
        self.program().mesh.nodes() > 1
    }

    /// Sets a variable to the array that `read` gives for it.
    pub fn write(
        &mut self,
        name: &str,
        read: impl FnOnce(Variable) -> Result<Array>,
    ) -> Result<()> {
        let (number, _) = self.find(name)?;
        let array = read(Variable::find(self.program(), name)?)?;
        self.give_up_if_interrupted()?;
        self.shares.set(number);
        Ok(self.run.machine.write(name, &array)?)
    }

    /// Between pauses a program has values in registers, where it would miss a write and lose them to a call.
    fn give_up_if_interrupted(&mut self) -> Result<()> {
        if self.state == State::Interrupted {
            self.state = State::Failed;
            self.shares.abandon(&self.parts);
            self.abandon()?;
        }
        Ok(())
    }

    /// Leaves code in the middle, and so perhaps within a sweep.
    fn abandon(&mut self) -> Result<()> {
        self.failures += 1;
        self.run.machine.abandon()?;
        let seed = self.run.seed.unwrap_or(0).wrapping_add(self.failures << SEED_BITS);
        Ok(self.run.machine.reseed(seed)?)
    }

    /// Puts the main program back at its start. The variables and the random numbers stay as they are.
    pub fn restart(&mut self) -> Result<()> {
        self.give_up_if_interrupted()?;
        self.run.machine.abandon()?;
        self.run.machine.clear_traps()?;
        self.run.machine.go_to(0, &[])?;
        (self.state, self.pause, self.context) = (State::Ready, None, None);
        Ok(())
    }

    /// Runs the main program to its next `pause` or its end, and tells whether it has paused.
    pub fn run(&mut self, watcher: &mut impl Watcher) -> Result<bool> {
        match self.state {
            State::Ended => {
                bail!("the main program has ended; `restart` puts it back at its start")
            }
            State::Failed => bail!(
                "the main program has failed or been given up; `restart` puts it back at its start"
            ),
            State::Ready | State::Paused => self.check_shares(None)?,
            State::Interrupted => {}
        }
        if let Some(context) = self.context.take() {
            self.run.machine.go_back(&context)?;
        }
        self.state = State::Interrupted;
        let outcome = self.advance(watcher);
        match &outcome {
            Ok(Stop::Pause) => {
                (self.state, self.pause) = (State::Paused, self.run.machine.trap_location());
                self.shares.reach(&self.parts, self.pause);
            }
            Ok(Stop::Exit) => {
                self.state = State::Ended;
                self.shares.reach(&self.parts, None);
                self.run.machine.abandon()?;
            }
            Ok(Stop::Failure(_)) => self.give_up_if_interrupted()?,
            _ => {}
        }
        self.conclude(outcome, true, watcher).map(|()| self.state == State::Paused)
    }

    fn advance(&mut self, watcher: &mut impl Watcher) -> Result<Stop> {
        let cycles = self.run.machine.counters().cycles;
        self.run.max_cycles = self.max_cycles.map(|most| most.saturating_add(cycles));
        self.run.advance(watcher, true)
    }

    /// Gives the new warnings if there may be any, and then the failure if there is one.
    fn conclude(
        &mut self,
        outcome: Result<Stop>,
        signals: bool,
        watcher: &mut impl Watcher,
    ) -> Result<()> {
        let outcome = outcome.and_then(|stop| self.run.judge(stop));
        if signals {
            let warned = self.warn(watcher);
            return outcome.and(warned);
        }
        outcome
    }

    fn warn(&mut self, watcher: &mut impl Watcher) -> Result<()> {
        let mut warnings = troop_runtime::warnings(&self.run.machine.report()?);
        warnings.retain(|it| !self.standing.contains(it));
        if !warnings.is_empty() {
            self.run.machine.clear_flags()?;
            self.standing = troop_runtime::warnings(&self.run.machine.report()?);
        }
        warnings.into_iter().try_for_each(|it| watcher.warning(it))
    }

    /// Refuses to run a call, or else the main program, if its result would depend on the mesh.
    fn check_shares(&mut self, call: Option<CallId>) -> Result<()> {
        let breaches = match call {
            _ if !self.has_shares() => return Ok(()),
            Some(id) => self.shares.breaches(&self.calls[id].call.parts, None),
            None => self.shares.breaches(&self.parts, self.pause),
        };
        for breach in breaches {
            let values = call.iter().flat_map(|&id| &self.calls[id].call.values).map(|it| &it.0);
            let mut symbols = self.program().symbols.iter().chain(values);
            let symbol = symbols.nth(breach.variable).expect("it is the compiler's").clone();
            if breach.if_common {
                let array = self.run.machine.read_unnamed(&symbol)?;
                let common = Variable::unnamed(self.program(), &symbol).common(array);
                // Either zero will do.
                if common.is_none_or(|it| it.words().iter().all(|word| word << 1 == 0)) {
                    continue;
                }
            }
            return Err(self
                .run
                .at(Place::at(self.program(), breach.at), breach.explain(&symbol.name)));
        }
        Ok(())
    }

    /// Compiles and loads `call name(arguments)`. That is needed once for the same names.
    pub fn prepare(&mut self, name: &str, arguments: &[Passed]) -> Result<CallId> {
        let Some(caller) = &self.caller else {
            bail!(
                "{} is no TAO source, and a call is compiled from one",
                self.run.source.path.display()
            );
        };
        let mut call = caller.compile(name, arguments, None)?;
        let room = self.run.machine.core()?.program_words.saturating_sub(self.main.0);
        if !self.can_grow() && call.program.words.len() > room as usize {
            call = caller.compile(name, arguments, Some(room))?;
        }
        let first = self.place(&call.program).with_context(|| format!("cannot load `{name}`"))?;
        let signals = call.program.words.iter().flat_map(|it| it.mad).any(signals);
        self.caller = Some(call.next.clone());
        self.calls.push(Loaded { first: Some(first), call, signals });
        Ok(self.calls.len() - 1)
    }

    fn can_grow(&self) -> bool {
        matches!(self.run.backend, Backend::Model | Backend::Verilator)
    }

    /// Loads a call's code, and gives its first word. If program memory is full, the other calls make way.
    fn place(&mut self, code: &Program) -> Result<u32> {
        let core = self.run.machine.core()?;
        let needed = |live: &Self| (live.program().words.len() + code.words.len()) as u32;
        let most = if self.can_grow() { ApeConfig::MAX_PROGRAM_WORDS } else { core.program_words };
        if needed(self) > most && self.run.machine.truncate(self.main.0, self.main.1) {
            self.calls.iter_mut().for_each(|it| it.first = None);
        }
        let fits = needed(self) <= core.program_words
            && code.sizes.node_words <= core.node_words
            && code.sizes.data_words <= core.data_words;
        if !fits && self.can_grow() {
            self.grow(code)?;
        }
        Ok(self.run.machine.append(code)?)
    }

    /// Moves to a simulated station that has room for `code` too.
    fn grow(&mut self, code: &Program) -> Result<()> {
        self.leave_main()?;
        let mut whole = self.program().clone();
        whole.append(code);
        // The model gives just what is asked for, and the next call will want a little more.
        if self.run.backend == Backend::Model {
            let words = &mut whole.sizes.node_words;
            *words = (*words + *words / 8).min(ApeConfig::MAX_NODE_WORDS);
        }
        let station = simulated(&whole, &self.run.backend, self.request.clone())?;
        Ok(self.run.machine.move_to(station)?)
    }

    /// Takes the core from the main program.
    fn leave_main(&mut self) -> Result<()> {
        self.give_up_if_interrupted()?;
        if self.context.is_some() || !matches!(self.state, State::Ready | State::Paused) {
            return Ok(());
        }
        if let Some((pause, caller)) = self.pause.zip(self.caller.as_ref())
            && !caller.can_call_at(pause)
        {
            let why =
                "this `pause` is within a `where` or a sweep, so no subroutine can be called here";
            return Err(self.run.at(Place::at(self.program(), pause), why.into()));
        }
        self.context = Some(self.run.machine.context()?);
        Ok(())
    }

    /// The variables that take a call's values, each with whether the call changes it.
    pub fn parameters(&self, id: CallId) -> impl Iterator<Item = (Variable<'_>, bool)> {
        let values = self.calls[id].call.values.iter();
        values.map(|(symbol, changes)| (Variable::unnamed(self.program(), symbol), *changes))
    }

    /// Runs a call to its end, with an array for each of its [`parameters`](Self::parameters). If that fails or
    /// is cut short, the variables are as it has left them, and the main program still stands where it did.
    pub fn call(&mut self, id: CallId, values: &[Array], watcher: &mut impl Watcher) -> Result<()> {
        let (count, variables) = (self.calls[id].call.values.len(), self.program().symbols.len());
        ensure!(values.len() == count, "the call takes {count} values, not {}", values.len());
        self.leave_main()?;
        for (number, ((symbol, _), array)) in
            self.calls[id].call.values.iter().zip(values).enumerate()
        {
            self.run.machine.write_unnamed(symbol, array)?;
            self.shares.set(variables + number);
        }
        self.check_shares(Some(id))?;
        let first = match self.calls[id].first {
            Some(first) => first,
            None => self.place(&self.calls[id].call.program.clone())?,
        };
        self.calls[id].first = Some(first);
        let Loaded { ref call, signals, .. } = self.calls[id];
        let is_resident = self.latest.take() == Some(id);
        self.run.machine.go_to(first, if is_resident { &[] } else { &call.program.node_data })?;
        self.latest = Some(id);

        let outcome = self.advance(watcher);
        let parts = &self.calls[id].call.parts;
        match outcome {
            Ok(Stop::Pause) => self.shares.reach(parts, None),
            Ok(Stop::Exit) => {
                self.shares.reach(parts, None);
                self.state = State::Ended;
                self.run.machine.abandon()?;
            }
            _ => {
                self.shares.abandon(parts);
                // A line that has gone dead has given the better message.
                if let Err(error) = self.abandon() {
                    return Err(outcome.err().unwrap_or(error));
                }
            }
        }
        self.conclude(outcome, signals, watcher)
    }

    /// What the latest call has left in one of its values: in the shape of a file, or else as
    /// [`read_common`](Self::read_common) gives it.
    pub fn result(&mut self, id: CallId, value: usize, is_common: bool) -> Result<Array> {
        let symbol = self.calls[id].call.values[value].0.clone();
        match is_common {
            true => self.common(self.program().symbols.len() + value, &symbol),
            false => Ok(self.run.machine.read_unnamed(&symbol)?),
        }
    }
}
