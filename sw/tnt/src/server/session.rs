//! The server's side of one connection.

use std::{
    collections::BTreeSet,
    io::{self, ErrorKind},
    net::TcpStream,
    time::{Duration, Instant},
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde_bytes::Bytes;

use super::{Member, Shared, State};
use crate::{
    TaskId,
    channel::{self, Halves, Reader, Writer},
    plain,
    wire::{self, Answer, BAG_TASKS, Request, Results, Tasks},
};

/// A bag should take about this long: far longer than a round trip, and far less than a job.
const BAG_TIME: Duration = Duration::from_millis(20);

struct Session<'a> {
    stream: &'a TcpStream,
    writer: Writer<&'a TcpStream>,
    link: u64,
    shared: &'a Shared,
    /// Empty until it has registered.
    name: String,
    /// When it was last given tasks, and how many it seems able to take.
    given: Instant,
    batch_size: usize,
}

pub fn admit<'a>(stream: &'a TcpStream, shared: &Shared) -> io::Result<Halves<&'a TcpStream>> {
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(shared.silence))?;
    stream.set_write_timeout(Some(shared.silence))?;
    channel::admit(&shared.ticket, [stream; 2])
}

pub fn serve((reader, writer): Halves<&TcpStream>, link: u64, shared: &Shared) {
    let stream = *reader.stream();
    let mut session = Session {
        stream,
        writer,
        link,
        shared,
        name: String::new(),
        given: Instant::now(),
        batch_size: 1,
    };
    let ending = session.converse(reader);
    let mut state = shared.state.lock();
    if let Some(Member { name, tasks, .. }) = state.registry.remove(&session.name, link) {
        match ending.map_err(|cause| cause.kind()) {
            Ok(()) => tasks.into_iter().for_each(|id| state.bag.put_back(id)),
            Err(ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                state.bag.mourn(&tasks, &format!("was {name}, which went silent"))
            }
            Err(_) => state.bag.mourn(&tasks, &format!("was {name}, which died")),
        }
        shared.work.notify_all();
        shared.news.notify_all();
    }
}

fn has_hung_up(stream: &TcpStream) -> bool {
    let at_once = Timespec { tv_sec: 0, tv_nsec: 0 };
    poll(&mut [PollFd::new(stream, PollFlags::RDHUP)], Some(&at_once)).is_ok_and(|ready| ready > 0)
}

impl Session<'_> {
    fn converse(&mut self, mut reader: Reader<&TcpStream>) -> io::Result<()> {
        loop {
            let answer = match wire::receive(&mut reader)? {
                Request::Alive => continue,
                Request::Leave => return Ok(()),
                Request::Verify => Answer::Verified(
                    self.shared.state.lock().registry.verify(&self.name, self.link).is_some(),
                ),
                Request::Register { name, host } => {
                    match self.register(plain(&name), plain(&host))? {
                        Some(why) => Answer::Refused(why),
                        None => {
                            let Shared { kind, common, silence, .. } = self.shared;
                            Answer::Welcome {
                                kind: kind.clone(),
                                common: Bytes::new(common),
                                silence_ms: silence.as_millis() as u64,
                            }
                        }
                    }
                }
                Request::Trade { results, returned, most, waits } => {
                    self.hand_in(results, returned);
                    self.hand_out(most, waits)?
                }
            };
            wire::send(&mut self.writer, &answer)?;
        }
    }

    /// Gives why it cannot.
    fn register(&mut self, name: String, host: String) -> io::Result<Option<String>> {
        let (address, link) = (self.stream.peer_addr()?, self.link);
        let member =
            Member { name: name.clone(), host, address, tasks: BTreeSet::new(), finished: 0, link };
        Ok(if name.is_empty() {
            Some("it has no name".into())
        } else if !self.name.is_empty() || !self.shared.state.lock().registry.add(member) {
            Some(format!("{name} is registered already"))
        } else {
            self.name = name;
            None
        })
    }

    /// Only the client that has a task can finish it, so nothing is finished twice.
    fn hand_in(&mut self, results: Results, returned: Vec<TaskId>) {
        if !results.is_empty() {
            let fitting = results.len() as f64 * BAG_TIME.div_duration_f64(self.given.elapsed());
            self.batch_size = (fitting as usize).clamp(1, 4 * self.batch_size).min(BAG_TASKS);
        }
        let State { bag, registry, journal, trouble, .. } = &mut *self.shared.state.lock();
        let Some(member) = registry.verify(&self.name, self.link) else { return };
        let Member { tasks, finished, .. } = member;
        for (id, outcome) in results.into_iter().filter(|(id, _)| tasks.remove(id)) {
            if let (Some(journal), Ok(result), None) = (journal.as_mut(), &outcome, &trouble) {
                *trouble = journal.record(id, bag.data(id), result).err();
            }
            bag.finish(id, outcome.map(serde_bytes::ByteBuf::into_vec));
            *finished += 1;
        }
        for id in returned.into_iter().filter(|id| tasks.remove(id)) {
            bag.put_back(id);
            self.shared.work.notify_one();
        }
        self.shared.news.notify_all();
    }

    fn hand_out(&mut self, most: Option<u32>, waits: bool) -> io::Result<Answer<&'static Bytes>> {
        loop {
            let mut state = self.shared.state.lock();
            let State { bag, registry, is_quitting, is_closed, .. } = &mut *state;
            // Near the end the bags shrink, so that all clients finish together.
            let fair = bag.counts()[0].div_ceil(2 * registry.members.len().max(1));
            let Some(member) = registry.verify(&self.name, self.link) else {
                return Ok(Answer::Refused("it is not registered".into()));
            };
            if *is_closed || *is_quitting && member.tasks.is_empty() {
                return Ok(Answer::Finished);
            }
            let most = most.map_or(self.batch_size.min(fair), |most| BAG_TASKS.min(most as usize));
            let tasks = if *is_quitting { Tasks::new() } else { bag.take(most) };
            if !tasks.is_empty() || !waits {
                member.tasks.extend(tasks.iter().map(|task| task.0));
                self.given = Instant::now();
                return Ok(Answer::Tasks(tasks));
            }
            if self.shared.work.wait_for(&mut state, self.shared.silence / 4).timed_out() {
                drop(state);
                wire::send(&mut self.writer, &Answer::<&Bytes>::Alive)?;
            }
            // A task must not be blamed for a client that died while it was idle.
            if has_hung_up(self.stream) {
                return Err(ErrorKind::ConnectionReset.into());
            }
        }
    }
}
