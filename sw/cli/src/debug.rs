//! `troop debug`.

use std::{
    io::{self, IsTerminal},
    sync::{Arc, atomic::AtomicBool},
};

use anyhow::{Result, ensure};
use rustyline::{DefaultEditor, error::ReadlineError};
use signal_hook::{consts::SIGINT, flag};
use troop_debug::{Console, Ending};
use troop_job::{
    Job,
    source::{Kind, Level},
};
use troop_runtime::Stop;
use troop_zz::Diagnostic;

use crate::{console, request, run::load};

/// Debugs a program by its lines and names, with commands from standard input
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    load: load::Args,
}

/// A person with line editing and history, or else a script.
struct Terminal {
    editor: Option<DefaultEditor>,
    /// What went wrong with standard input or output, which ends the session.
    trouble: Result<()>,
    has_files: bool,
}

impl Console for Terminal {
    fn read(&mut self, goes_on: bool) -> Option<String> {
        self.trouble.as_ref().ok()?;
        let line = match &mut self.editor {
            Some(editor) => match editor.readline(if goes_on { "  ...   " } else { "(troop) " }) {
                Err(ReadlineError::Interrupted) => Ok(String::new()),
                Err(ReadlineError::Eof) => return None,
                line => {
                    line.inspect(|line| drop(editor.add_history_entry(line))).map_err(Into::into)
                }
            },
            None => io::stdin().lines().next()?.map_err(Into::into),
        };
        line.map_err(|error| self.trouble = Err(error)).ok()
    }

    fn print(&mut self, line: &str) {
        if self.trouble.is_ok() {
            self.trouble = console::stream(format_args!("{line}\n"), self.has_files);
        }
    }

    fn complain(&mut self, error: &Diagnostic) {
        console::note(error);
    }
}

pub fn execute(Args { load }: Args) -> Result<()> {
    let mut source = load.source.source();
    if source.kind() == Kind::Tao && source.program_words.is_none() && !source.is_checkpoint() {
        source.level.get_or_insert(Level::Debug);
    }
    troop_zz::with_deep_stack(|| {
        let job = Job::new(&source, &load.backend, request::new(&load.backend, None)?)?;
        let mut machine = load.load(job)?.machine;
        let editor = io::stdin().is_terminal().then(DefaultEditor::new).transpose()?;
        let (is_script, interrupt) = (editor.is_none(), Arc::new(AtomicBool::new(false)));
        if !is_script {
            flag::register(SIGINT, interrupt.clone())?;
        }
        let has_files = load.files.targets().next().is_some();
        let mut terminal = Terminal { editor, trouble: Ok(()), has_files };
        let Ending { failures, program } =
            troop_debug::debug(&mut machine, &mut terminal, &interrupt);
        terminal.trouble?;
        let spared = if has_files { ", so no file of --out is written" } else { "" };
        ensure!(failures == 0 || !is_script, "{failures} of the commands failed{spared}");
        let state = if program.is_some() { "has failed" } else { "has not run to its end" };
        ensure!(!has_files || program == Some(Stop::Exit), "the program {state}{spared}");
        load.files.write(&mut machine)
    })
}
