//! Starts a server's clients, and starts them again when they die.

use std::{
    env,
    ffi::OsString,
    io::{self, Write},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use crate::{Error, Farm, Launcher, Result, TICKET, Ticket, hosts, system};

/// A place is given up when its process has ended this often, and no client has registered meanwhile.
const MAX_FALSE_STARTS: u32 = 3;
/// How long a client has to end by itself, once the job is over.
const GRACE: Duration = Duration::from_millis(500);

/// Where a client is kept running.
pub struct Place {
    command: Command,
    /// What goes to its standard input. Other users can see a command line, so the secret is in none.
    input: String,
    child: Option<Child>,
    false_starts: u32,
    /// The server's count of registrations when it was started.
    registrations: u64,
}

/// The places for the clients of `farm`, each of which runs `words`.
pub fn places(farm: &Farm, ticket: &Ticket, words: &[OsString]) -> Result<Vec<Place>> {
    let (program, arguments) =
        words.split_first().ok_or(Error::Input("a client needs a program".into()))?;
    let words: Vec<_> =
        [farm.client.as_ref().unwrap_or(program)].into_iter().chain(arguments).collect();
    let place = |mut command: Command, input: String| {
        // Ctrl-C is for the server, which ends its clients itself.
        command.stdin(Stdio::piped()).process_group(0);
        Place { command, input, child: None, false_starts: 0, registrations: 0 }
    };
    let here = |words: &[&OsString]| {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).env(TICKET, ticket.to_string());
        place(command, String::new())
    };

    if let Some(path) = &farm.hosts {
        let (mut hosts, line) = (hosts::read(path)?, remote_line(&words)?);
        if farm.choose {
            hosts = hosts::choose(&hosts, &mut io::stdin().lock(), &mut io::stderr())
                .map_err(system("cannot choose hosts"))?;
        }
        let slots = hosts.iter().flat_map(|host| (0..host.slots).map(move |_| host));
        let places: Vec<_> =
            slots.map(|host| place(host.ssh(&line), format!("{ticket}\n"))).collect();
        return if places.is_empty() {
            Err(Error::Input("no host has been chosen".into()))
        } else {
            Ok(places)
        };
    }
    let Some(launcher) = farm.launcher.filter(|_| farm.workers != Some(0)) else {
        let cores = std::thread::available_parallelism().map_or(1, |it| it.get() as u32);
        return Ok((0..farm.workers.unwrap_or(cores)).map(|_| here(&words)).collect());
    };
    let start: &[&str] = match launcher {
        Launcher::Mpirun => &["mpirun", "--allow-run-as-root", "--oversubscribe", "-x", TICKET],
        Launcher::Srun => &["srun", "--export=ALL"],
    };
    let count = farm.workers.iter().flat_map(|count| ["-n".into(), count.to_string().into()]);
    let start: Vec<OsString> = start.iter().map(Into::into).chain(count).collect();
    Ok(vec![here(&Vec::from_iter(start.iter().chain(words)))])
}

/// The client runs in the server's folder, if its host has that.
fn remote_line(words: &[&OsString]) -> Result<String> {
    let folder = env::current_dir().unwrap_or_default().into_os_string();
    let quoted = |word: &OsString| {
        let quoted = word.to_str().and_then(|word| shlex::try_quote(word).ok());
        quoted
            .map(String::from)
            .ok_or_else(|| Error::Input(format!("{word:?} cannot be passed to ssh")))
    };
    let words = words.iter().copied().map(quoted).collect::<Result<Vec<_>>>()?;
    Ok(format!("cd {} 2>/dev/null; {TICKET}=- exec {}", quoted(&folder)?, words.join(" ")))
}

impl Place {
    pub fn start(&mut self, registrations: u64) -> Result<()> {
        let spawned = self.command.spawn();
        let child =
            self.child.insert(spawned.map_err(system(format!(
                "cannot start {}",
                self.command.get_program().display()
            )))?);
        // If it has ended already, `supervise` will see that.
        let _ = child.stdin.take().map(|mut input| input.write_all(self.input.as_bytes()));
        self.registrations = registrations;
        Ok(())
    }

    /// Starts it again if it has died. It fails once that seems hopeless.
    pub fn supervise(&mut self, registrations: u64) -> Result<()> {
        let Some(status) = self.child.as_mut().and_then(|child| child.try_wait().ok()?) else {
            return Ok(());
        };
        self.false_starts =
            if registrations == self.registrations { self.false_starts + 1 } else { 0 };
        if self.false_starts == MAX_FALSE_STARTS {
            return Err(Error::Clients(format!(
                "{} has ended with {status}",
                self.command.get_program().display()
            )));
        }
        self.start(registrations)
    }

    /// Waits for it until a little after `since`, and then kills it.
    pub fn stop(self, since: Instant) {
        let Some(mut child) = self.child else { return };
        while matches!(child.try_wait(), Ok(None)) && since.elapsed() < GRACE {
            std::thread::sleep(Duration::from_millis(1));
        }
        let _ = child.kill().and_then(|()| child.wait());
    }
}
