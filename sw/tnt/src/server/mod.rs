//! The server: a bag and a registry behind one lock, and a thread for each connection.

mod bag;
mod console;
mod journal;
mod listener;
mod registry;
mod session;

use std::{
    collections::HashMap,
    env,
    ffi::OsString,
    io::{self, Write},
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream},
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex, MutexGuard};

use self::{bag::Bag, console::Commands, registry::Registry};
pub use self::{bag::Status, journal::Journal, registry::Member};
use crate::{
    Error, Farm, MAX_BYTES, Outcome, Result, TICKET, TaskId, Ticket,
    supervisor::{self, Place},
    system,
};

pub(crate) const SILENCE: Duration = Duration::from_secs(10);
/// How often the clients' processes are looked at.
const TICK: Duration = Duration::from_millis(50);

/// A taskbag. Dropping it ends the job, and the clients that it has started.
pub struct Server {
    shared: Arc<Shared>,
    address: SocketAddr,
    listener: Option<JoinHandle<()>>,
    /// With when they were last looked at.
    supervised: Mutex<(Vec<Place>, Instant)>,
}

struct Shared {
    ticket: Ticket,
    kind: String,
    common: Vec<u8>,
    silence: Duration,
    commands: Mutex<Commands>,
    state: Mutex<State>,
    /// Wake the sessions, and the application.
    work: Condvar,
    news: Condvar,
}

#[derive(Default)]
struct State {
    bag: Bag,
    registry: Registry,
    journal: Option<Journal>,
    links: HashMap<u64, Arc<TcpStream>>,
    /// What the application has yet to hear of.
    trouble: Option<Error>,
    is_quitting: bool,
    /// Clients are told that the job is over; and then, that no more are let in.
    is_closed: bool,
    is_shut: bool,
}

impl Shared {
    fn quit(&self) {
        self.state.lock().is_quitting = true;
        self.work.notify_all();
        self.news.notify_all();
    }
}

impl State {
    fn is_over(&self) -> bool {
        let [waiting, running, _] = self.bag.counts();
        running == 0 && (waiting == 0 || self.is_quitting)
    }

    /// Whether there is a result, or none to come.
    fn is_ready(&self) -> bool {
        !self.bag.results.is_empty() || self.is_over()
    }
}

fn check_size(what: &str, bytes: &[u8]) -> Result<()> {
    match bytes.len() {
        0..=MAX_BYTES => Ok(()),
        size => Err(Error::Input(format!("{what} has {size} bytes, and the limit is {MAX_BYTES}"))),
    }
}

fn given_secret() -> Option<String> {
    env::var("TNT_SECRET").ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}

impl Server {
    /// Starts listening. `kind` tells a client what the tasks are, and each client is sent `common` once. The
    /// secret is that in the variable `TNT_SECRET`, or else a new one.
    pub fn open(farm: &Farm, kind: &str, common: Vec<u8>) -> Result<Self> {
        check_size("the common data", &common)?;
        let journal =
            farm.journal.as_ref().map(|path| Journal::open(path, kind, &common)).transpose()?;
        let wanted = farm.listen.unwrap_or((Ipv4Addr::LOCALHOST, 0).into());
        let bound =
            TcpListener::bind(wanted).and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (address, listener) = bound.map_err(system(format!("cannot listen on {wanted}")))?;
        let named = format!("{}:{}", crate::host_name(), address.port());
        let ticket = Ticket {
            address: if address.ip().is_unspecified() { named } else { address.to_string() },
            secret: given_secret().unwrap_or_else(|| format!("{:032x}", rand::random::<u128>())),
        };
        let (commands, work, news) = Default::default();
        let (state, silence) =
            (Mutex::new(State { journal, ..State::default() }), farm.silence.unwrap_or(SILENCE));
        let shared = Arc::new(Shared {
            ticket,
            kind: kind.into(),
            common,
            silence,
            commands,
            state,
            work,
            news,
        });
        let theirs = shared.clone();
        let listener = thread::Builder::new()
            .spawn(move || listener::keep(&listener, &theirs))
            .map_err(system("cannot start a thread"))?;
        Ok(Self {
            shared,
            address,
            listener: Some(listener),
            supervised: Mutex::new((Vec::new(), Instant::now())),
        })
    }

    /// What a client needs to join.
    pub fn ticket(&self) -> &Ticket {
        &self.shared.ticket
    }

    /// Starts the clients of `farm`, each as this program with its arguments, and then its console. They are
    /// started again if they die.
    pub fn start_clients(&self, farm: &Farm, command: &[OsString]) -> Result<()> {
        for mut place in supervisor::places(farm, self.ticket(), command)? {
            let registrations = self.shared.state.lock().registry.registrations;
            place.start(registrations)?;
            self.supervised.lock().0.push(place);
        }
        if farm.workers == Some(0) {
            let secret =
                if given_secret().is_some() { "$TNT_SECRET" } else { &self.ticket().secret };
            let _ = writeln!(
                io::stderr(),
                "waiting for clients with {TICKET}={secret}@{}",
                self.ticket().address
            );
        }
        if farm.console {
            console::open(Arc::downgrade(&self.shared));
        }
        Ok(())
    }

    /// Puts a task in the bag. If the journal has its result, it is done at once.
    pub fn add(&self, task: Vec<u8>) -> Result<TaskId> {
        self.add_checked(task, |_| true)
    }

    /// Likewise, but the journal's result counts only if `is_current` accepts it. That must not call the server.
    pub fn add_checked(
        &self,
        task: Vec<u8>,
        is_current: impl FnOnce(&[u8]) -> bool,
    ) -> Result<TaskId> {
        check_size("a task", &task)?;
        let State { bag, journal, .. } = &mut *self.shared.state.lock();
        let recalled = journal.as_ref().and_then(|journal| journal.recall(bag.added, &task));
        let id = bag.add(task);
        match recalled.filter(|result| is_current(result)) {
            Some(result) => bag.finish(id, Ok(result)),
            None => _ = self.shared.work.notify_one(),
        }
        Ok(id)
    }

    /// Takes a task out, if it is still waiting.
    pub fn remove(&self, task: TaskId) -> bool {
        self.shared.state.lock().bag.remove(task)
    }

    /// Where a task is, unless there is none of that number.
    pub fn find(&self, task: TaskId) -> Option<Status> {
        self.shared.state.lock().bag.find(task)
    }

    /// How many tasks are waiting or running.
    pub(crate) fn unfinished(&self) -> usize {
        let [waiting, running, _] = self.shared.state.lock().bag.counts();
        waiting + running
    }

    /// The registry.
    pub fn clients(&self) -> Vec<Member> {
        self.shared.state.lock().registry.members.values().cloned().collect()
    }

    /// Removes a client from the registry, and puts its tasks back. False if there is none of that name.
    pub fn remove_client(&self, name: &str) -> bool {
        let State { bag, registry, .. } = &mut *self.shared.state.lock();
        let member = registry.members.remove(name);
        member.iter().flat_map(|it| &it.tasks).for_each(|&id| bag.put_back(id));
        self.shared.work.notify_all();
        member.is_some()
    }

    /// Lets the running tasks finish, and starts no more.
    pub fn quit(&self) {
        self.shared.quit();
    }

    /// The next result that has come, or `None` once no more will.
    pub fn next_result(&self) -> Result<Option<(TaskId, Outcome)>> {
        loop {
            let mut state = self.wait(TICK)?;
            if state.is_ready() {
                return Ok(state.bag.results.pop_front());
            }
        }
    }

    /// Those that have come, after waiting about `timeout` for one; or `None` once no more will.
    pub fn results(&self, timeout: Duration) -> Result<Option<Vec<(TaskId, Outcome)>>> {
        let mut state = self.wait(timeout)?;
        Ok((!state.bag.results.is_empty() || !state.is_over())
            .then(|| state.bag.results.drain(..).collect()))
    }

    /// Gives the state once it is ready or `timeout` has passed: still locked, lest another thread change it.
    fn wait(&self, timeout: Duration) -> Result<MutexGuard<'_, State>> {
        self.supervise()?;
        let mut state = self.shared.state.lock();
        self.shared.news.wait_while_for(&mut state, |state| !state.is_ready(), timeout);
        state.trouble.take().map_or(Ok(state), Err)
    }

    /// It fails when the last of the places is given up.
    fn supervise(&self) -> Result<()> {
        let (places, supervised_at) = &mut *self.supervised.lock();
        let state = self.shared.state.lock();
        let (registrations, is_alone) =
            (state.registry.registrations, state.registry.members.is_empty());
        if supervised_at.elapsed() < TICK || state.is_quitting {
            return Ok(());
        }
        drop(state);
        let mut last = None;
        places.retain_mut(|place| {
            place.supervise(registrations).map_err(|error| last = Some(error)).is_ok()
        });
        *supervised_at = Instant::now();
        let hint = if self.address.ip().is_loopback() {
            "; clients on other hosts need --listen"
        } else {
            ""
        };
        let error = last.filter(|_| places.is_empty() && is_alone);
        error.map_or(Ok(()), |error| {
            Err(Error::Clients(format!("no client gets to work: {error}{hint}")))
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let since = Instant::now();
        self.shared.state.lock().is_closed = true;
        self.shared.work.notify_all();

        let mut own = self.address;
        if own.ip().is_unspecified() {
            own.set_ip(if own.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        self.supervised.get_mut().0.drain(..).for_each(|place| place.stop(since));
        self.shared.state.lock().is_shut = true;
        // A connection wakes the listener.
        if TcpStream::connect_timeout(&own, TICK).is_ok() {
            self.listener.take().map(JoinHandle::join);
        }
        // An idle client has to hear that the job is over.
        while !self.shared.state.lock().links.is_empty() && since.elapsed() < 2 * TICK {
            thread::sleep(Duration::from_millis(1));
        }
        let mut state = self.shared.state.lock();
        state.links.values().for_each(|stream| listener::close(stream));
        state.journal = None;
    }
}
