//! The commands that a server's user may type.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    sync::{Arc, Weak},
    thread,
};

use super::{Member, Server, Shared};
use crate::plain;

type Action = Arc<dyn Fn(&str) -> String + Send + Sync>;

/// The application's own, each with its help.
pub type Commands = BTreeMap<String, (String, Action)>;

const BUILT_IN: [(&str, &str); 4] = [
    ("clients", "each client's name, host and address"),
    ("help", "this list"),
    ("quit", "lets the running tasks finish, and starts no more"),
    ("status", "how far the job is, and what each client is at"),
];

impl Server {
    /// Adds a command, or replaces one. It is given the rest of the line, and gives the answer.
    pub fn add_command(
        &self,
        name: &str,
        help: &str,
        action: impl Fn(&str) -> String + Send + Sync + 'static,
    ) {
        self.shared.commands.lock().insert(name.to_lowercase(), (help.into(), Arc::new(action)));
    }

    /// The answer to a line of the console.
    pub fn command(&self, line: &str) -> String {
        answer(&self.shared, line)
    }
}

fn answer(shared: &Shared, line: &str) -> String {
    let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    let (word, commands) = (word.to_lowercase(), shared.commands.lock().clone());
    if let Some((_, action)) = commands.get(&word) {
        return action(rest.trim());
    }
    let each = |show: fn(&Member) -> String| {
        Vec::from_iter(shared.state.lock().registry.members.values().map(show))
    };
    match word.as_str() {
        "" => String::new(),
        "status" => {
            let [waiting, running, done] = shared.state.lock().bag.counts();
            let counts = format!("{waiting} waiting, {running} running, {done} done");
            [vec![counts], each(activity)].concat().join("\n")
        }
        "clients" => each(|it| format!("{}  {}  {}", it.name, it.host, it.address)).join("\n"),
        "quit" => {
            shared.quit();
            "the running tasks will finish".into()
        }
        "help" => {
            let own = commands.iter().map(|(name, (help, _))| (name.as_str(), help.as_str()));
            let all: BTreeMap<_, _> = BUILT_IN.into_iter().chain(own).collect();
            Vec::from_iter(all.iter().map(|(name, help)| format!("{name:10}{help}"))).join("\n")
        }
        _ => format!("there is no command `{}`; `help` lists them", plain(&word)),
    }
}

fn activity(Member { name, tasks, finished, .. }: &Member) -> String {
    let now = match (tasks.first(), tasks.len()) {
        (None, _) => "idle".into(),
        (Some(only), 1) => format!("task {only}"),
        (Some(first), count) => format!("task {first} and {} more", count - 1),
    };
    format!("{name}: {now}; {finished} done")
}

/// Answers on standard error, since standard output has the job's results.
pub fn open(shared: Weak<Shared>) {
    thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let Some(shared) = shared.upgrade() else { return };
            let _ = writeln!(io::stderr(), "{}", answer(&shared, &line));
        }
    });
}
