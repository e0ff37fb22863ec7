//! The client: takes a bag, works through it, and trades the results for the next.

mod link;

use std::{
    collections::VecDeque,
    io::{self, ErrorKind},
    mem::take,
    process,
    sync::atomic::{AtomicU32, Ordering},
    thread,
    time::{Duration, Instant},
};

use serde_bytes::ByteBuf;

use self::link::Link;
use crate::{
    Error, MAX_BYTES, Outcome, Result, TaskId, Ticket, host_name, system,
    wire::{Answer, BAG_BYTES, Request, Results, Tasks},
};

/// After this long, what is left of a bag that the server has sized goes back, since others may be idle.
const OVERDUE: Duration = Duration::from_millis(200);
/// A lost server is looked for during this many of its times of silence.
const SEARCH: u32 = 6;
const MAX_ERROR_CHARACTERS: usize = 100_000;

/// One connection to a [`Server`](crate::Server). If that is cut, it connects again, and what it held is done by others.
pub struct Client {
    ticket: Ticket,
    link: Link,
    name: String,
    kind: String,
    common: Vec<u8>,
    silence: Duration,
    orphaned: fn(),
    /// The tasks to ask for at once, if the server is not to choose.
    most: Option<u32>,
    bag: VecDeque<(TaskId, ByteBuf)>,
    taken: Instant,
    current: Option<TaskId>,
    results: Results,
    result_bytes: usize,
}

/// What a trade brings.
pub(crate) enum Traded {
    Tasks(Tasks),
    /// The connection is a new one, and the server has taken back all tasks.
    Rejoined,
    Finished,
}

impl Client {
    /// Connects, and is yet to [`register`](Self::register).
    pub fn connect(ticket: Ticket) -> Result<Self> {
        let link = Link::open(&ticket)
            .map_err(system(format!("cannot join the server at {}", ticket.address)))?;
        let (name, kind, common, silence, most, bag, current, results, result_bytes) =
            Default::default();
        Ok(Self {
            ticket,
            link,
            name,
            kind,
            common,
            silence,
            orphaned: || {},
            most,
            bag,
            taken: Instant::now(),
            current,
            results,
            result_bytes,
        })
    }

    /// Connects, and registers under a name of its own.
    pub fn join(ticket: Ticket) -> Result<Self> {
        let mut client = Self::connect(ticket)?;
        client.register(None).map(|()| client)
    }

    /// Joins [the server that has started this process](Ticket::from_env). The process ends if that server
    /// does, even in the middle of a task.
    pub fn from_env() -> Result<Self> {
        let mut client = Self::connect(Ticket::from_env()?)?;
        client.orphaned = || process::exit(1);
        client.register(None).map(|()| client)
    }

    /// Enters the registry, and gets the common data. It fails if this client or that name is there already.
    pub fn register(&mut self, name: Option<&str>) -> Result<()> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let own = || {
            format!("{}/{}.{}", host_name(), process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
        };
        let name = name.map_or_else(own, str::to_owned);
        (self.kind, self.common) = self.enter(&name)?;
        self.name = name;
        Ok(())
    }

    fn enter(&mut self, name: &str) -> Result<(String, Vec<u8>)> {
        match self.ask(&Request::Register { name: name.into(), host: host_name() })? {
            Answer::Welcome { kind, common, silence_ms } => {
                self.silence = Duration::from_millis(silence_ms.clamp(1, u32::MAX.into()));
                self.link
                    .beat(&self.ticket, self.silence, self.orphaned)
                    .map_err(system("cannot start a thread"))?;
                Ok((kind, common.into_vec()))
            }
            _ => Err(Error::Refused("its answer makes no sense".into())),
        }
    }

    fn ask(&mut self, request: &Request) -> Result<Answer> {
        match self.link.ask(request).map_err(|cause| self.lost(cause))? {
            Answer::Refused(why) => Err(Error::Refused(why)),
            answer => Ok(answer),
        }
    }

    fn lost(&self, cause: io::Error) -> Error {
        Error::System(format!("the server at {} is lost", self.ticket.address), cause)
    }

    /// Whether the server has it in its registry.
    pub fn verify(&mut self) -> Result<bool> {
        Ok(matches!(self.ask(&Request::Verify)?, Answer::Verified(true)))
    }

    /// What the server says that its tasks are.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// The data that all tasks share.
    pub fn common(&self) -> &[u8] {
        &self.common
    }

    /// Asks for so many tasks at a time. With 0, as at the start, the server chooses by how long they take.
    pub fn set_bag(&mut self, tasks: u32) {
        self.most = (tasks > 0).then_some(tasks);
    }

    /// The next task, or `None` when the job is over. It is to be [answered](Self::answer) before the next call.
    pub fn next_task(&mut self) -> Result<Option<(TaskId, Vec<u8>)>> {
        self.answer(Err("its client has gone on without an answer".into()));
        let is_due =
            self.result_bytes >= BAG_BYTES || self.most.is_none() && self.taken.elapsed() > OVERDUE;
        let mut returned: Vec<_> =
            self.bag.drain(..if is_due { self.bag.len() } else { 0 }).map(|task| task.0).collect();
        while self.bag.is_empty() {
            let results = take(&mut self.results);
            match self.trade(Request::Trade {
                results,
                returned: take(&mut returned),
                most: self.most,
                waits: true,
            })? {
                Traded::Tasks(tasks) => self.bag = tasks.into(),
                Traded::Rejoined => {}
                Traded::Finished => return Ok(None),
            }
            (self.taken, self.result_bytes) = (Instant::now(), 0);
        }
        self.current = self.bag.front().map(|task| task.0);
        Ok(self.bag.pop_front().map(|(id, task)| (id, task.into_vec())))
    }

    /// Gives the task in hand its result, or the text of its error.
    pub fn answer(&mut self, outcome: Outcome) {
        let Some(id) = self.current.take() else { return };
        let outcome = match outcome {
            Ok(result) if result.len() > MAX_BYTES => {
                Err(format!("its result has {} bytes, and the limit is {MAX_BYTES}", result.len()))
            }
            outcome => outcome
                .map(ByteBuf::from)
                .map_err(|text| text.chars().take(MAX_ERROR_CHARACTERS).collect()),
        };
        self.result_bytes += outcome.as_ref().map_or_else(String::len, |result| result.len());
        self.results.push((id, outcome));
    }

    /// Works until the job is over.
    pub fn serve(mut self, mut work: impl FnMut(&[u8]) -> Outcome) -> Result<()> {
        while let Some((_, task)) = self.next_task()? {
            self.answer(work(&task));
        }
        Ok(())
    }

    pub(crate) fn trade(&mut self, request: Request) -> Result<Traded> {
        match self.ask(&request) {
            Ok(Answer::Tasks(tasks)) => Ok(Traded::Tasks(tasks)),
            Ok(_) => Ok(Traded::Finished),
            Err(Error::System(..)) => self.rejoin(),
            Err(refusal) => Err(refusal),
        }
    }

    fn rejoin(&mut self) -> Result<Traded> {
        let (since, name) = (Instant::now(), self.name.clone());
        loop {
            let error = match Link::open(&self.ticket) {
                Err(cause) if cause.kind() == ErrorKind::ConnectionRefused => {
                    return Ok(Traded::Finished);
                }
                Err(cause) => self.lost(cause),
                Ok(link) => {
                    self.link = link;
                    // The server keeps the name until it has noticed the silence.
                    match self.enter(&name) {
                        Ok((kind, common)) if (&kind, &common) == (&self.kind, &self.common) => {
                            return Ok(Traded::Rejoined);
                        }
                        Ok(_) => return Err(Error::Refused("it has another job now".into())),
                        Err(error) => error,
                    }
                }
            };
            if since.elapsed() > SEARCH * self.silence {
                return Err(error);
            }
            thread::sleep(self.silence / 10);
        }
    }
}

/// Hands in its results, and gives back its tasks without blame.
impl Drop for Client {
    fn drop(&mut self) {
        let results = take(&mut self.results);
        if !results.is_empty() {
            let _ = self.link.ask(&Request::Trade {
                results,
                returned: Vec::new(),
                most: Some(0),
                waits: false,
            });
        }
        if self.current.is_none() {
            let _ = self.link.tell(&Request::Leave);
        }
    }
}
