//! The symbolic debugger, after APE100's DEBQ. It works on any [`Bus`].
//!
//! Commands are read by Zz. `debug.zz` states their syntax, and the program's symbols add a rule for
//! each variable, so that `print u` can be read once the compiler has said what `u` is.

mod commands;
mod motion;
mod raw;
mod rules;
mod source;
mod types;
mod variables;

use std::{cell::RefCell, collections::BTreeSet, rc::Rc, sync::atomic::AtomicBool};

use troop_bus::Bus;
use troop_runtime::{Machine, Stop};
use troop_zz::{Diagnostic, Engine};

/// Where commands come from, and where their answers go.
pub trait Console {
    /// The next line, or `None` at the end. `goes_on` if it continues one whose braces are open.
    fn read(&mut self, goes_on: bool) -> Option<String>;
    /// Shows a line of an answer, or of the program's output.
    fn print(&mut self, line: &str);
    /// Shows why a command has failed.
    fn complain(&mut self, error: &Diagnostic);
}

/// What the commands share with the loop that reads them.
struct Session<'a> {
    console: &'a mut dyn Console,
    history: Vec<String>,
    has_quit: bool,
}

struct Debugger<'a, B> {
    machine: &'a mut Machine<B>,
    session: Rc<RefCell<Session<'a>>>,
    interrupt: &'a AtomicBool,
    types: Vec<Rc<types::Type>>,
    /// The words at which the user wants to stop.
    breakpoints: BTreeSet<u32>,
    /// How the program has ended, if it has.
    end: Option<Stop>,
}

impl<B> Debugger<'_, B> {
    fn say(&self, line: impl AsRef<str>) {
        self.session.borrow_mut().console.print(line.as_ref());
    }
}

/// How a session has gone.
pub struct Ending {
    /// How many commands have failed.
    pub failures: usize,
    /// The program's exit or failure, if it has come so far.
    pub program: Option<Stop>,
}

/// Obeys the console until it ends or quits. Setting `interrupt`
/// stops a running program. It needs the stack of [`troop_zz::with_deep_stack`].
pub fn debug<B: Bus>(
    machine: &mut Machine<B>,
    console: &mut dyn Console,
    interrupt: &AtomicBool,
) -> Ending {
    let symbols = rules::rules(&machine.program().debugging);
    let session = Rc::new(RefCell::new(Session { console, history: Vec::new(), has_quit: false }));
    let (types, breakpoints, end) = Default::default();
    let mut debugger =
        Debugger { machine, session: session.clone(), interrupt, types, breakpoints, end };
    let mut engine = Engine::new(&mut debugger);
    engine.read_library(include_str!("debug.zz"), "debug").expect("the debugger's rules are sound");
    let mut outcome = engine.read_library(&symbols, "symbols").and_then(|()| {
        engine
            .read_library("/push scope debug_main; /push scope debugger_user; debug_start", "start")
    });
    let (mut failures, mut printed) = (0, 0);
    loop {
        let mut session = session.borrow_mut();
        engine.printed()[printed..].lines().for_each(|line| session.console.print(line));
        printed = engine.printed().len();
        if let Err(error) = outcome {
            session.console.complain(&engine.sources().explain(error));
            failures += 1;
        }
        let Some(command) = session.next_command() else { break };
        drop(session);
        outcome = engine.read(&command, "command".as_ref());
    }
    drop(engine);
    Ending { failures, program: debugger.end }
}

impl Session<'_> {
    fn next_command(&mut self) -> Option<String> {
        if self.has_quit {
            return None;
        }
        let mut command = self.console.read(false)?;
        let mut depth = troop_zz::open_braces(&command);
        while let Some(more) = (depth > 0).then(|| self.console.read(true)).flatten() {
            depth += troop_zz::open_braces(&more);
            command.extend(["\n", &more]);
        }
        self.history.extend(Some(command.trim().to_owned()).filter(|it| !it.is_empty()));
        Some(command)
    }
}
