//! Hands each dialogue to whoever serves its tag, which is the first word of its first leg.

use std::{collections::hash_map::Entry, sync::Arc};

use parking_lot::Mutex;
use troop_bus::{Burst, Step};
use troop_spec::{
    map::net::{EVENTS, events, net_in::*},
    net::{FIFO_WORDS, Function},
};

use crate::{Error, Net, Result};

pub(crate) type Handler = Arc<Mutex<dyn FnMut(&Call<'_>) -> Answer + Send>>;

/// One leg of a dialogue, as it reaches the host. No leg comes twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call<'a> {
    /// The station that began the dialogue.
    pub caller: u32,
    /// What it has sent, without the tag.
    pub words: &'a [u32],
    /// This leg begins a dialogue; so any earlier one is over, even if no last leg came.
    pub first: bool,
    /// The caller has closed the dialogue, and gets no answer.
    pub last: bool,
}

/// What to say to a [`Call`]. One of more than 256 words is a refusal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// These words, and the caller's turn again.
    Respond(Vec<u32>),
    /// These words, and the end.
    Final(Vec<u32>),
    /// The end.
    EndNow,
    /// The end, as [`Error::Refused`].
    Refuse,
}

/// Serves a tag until it is dropped.
#[must_use]
pub struct Service(Net, u32);

impl Drop for Service {
    fn drop(&mut self) {
        // The handler may own regions, and so must be dropped with the station unlocked.
        let handler = self.0.state().handlers.remove(&self.1);
        drop(handler);
    }
}

impl Net {
    /// Has `handler` answer the dialogues with this tag. It runs inside [`serve_for`](Self::serve_for),
    /// and inside any call that polls or waits for a leg. It may use the station.
    pub fn serve(
        &self,
        tag: u32,
        handler: impl FnMut(&Call<'_>) -> Answer + Send + 'static,
    ) -> Result<Service> {
        let handler: Handler = Arc::new(Mutex::new(handler));
        let mut state = self.state();
        let Entry::Vacant(entry) = state.handlers.entry(tag) else {
            return Err(Error::TagTaken(tag));
        };
        entry.insert(handler);
        Ok(Service(self.clone(), tag))
    }

    /// Waits for mail for about `clocks` clocks, and serves it. False if none has come.
    pub fn serve_for(&self, clocks: u64) -> Result<bool> {
        let mail = events::MAIL.mask();
        Ok(self.wait(EVENTS.address, mail, mail, clocks)?.is_some() && self.serve_mail()?)
    }

    pub(crate) fn serve_mail(&self) -> Result<bool> {
        let Some(mut tag) = self.0.desk.try_lock() else { return Ok(false) };
        let now = self.state().bus.get(NI_STATE)?;
        let last = match Move::from_code(state::MAILBOX.get(now)) {
            Some(Move::Asked) => false,
            Some(Move::Told) => true,
            _ => return Ok(false),
        };
        let mut words = vec![0; state::LENGTH.get(now) as usize];
        self.state().bus.read(MAIL.base, &mut words)?;
        let first = state::FIRST.is_set(now);
        if first && !words.is_empty() {
            *tag = words.remove(0);
        }

        let call = Call { caller: state::CALLER.get(now), words: &words, first, last };
        let handler = self.state().handlers.get(&tag).cloned();
        let answer = handler.map_or(Answer::Refuse, |handler| handler.lock()(&call));
        let fits = |words: &[u32]| words.len() <= FIFO_WORDS as usize;
        let (function, words) = match answer {
            _ if last => (Function::EndNow, vec![]),
            Answer::Respond(words) if fits(&words) => (Function::Respond, words),
            Answer::Final(words) if fits(&words) => (Function::RespondFinal, words),
            Answer::EndNow => (Function::EndNow, vec![]),
            _ => (Function::Abort, vec![]),
        };
        self.state().bus.transfer(&mut [
            Burst::Write(NI_ANSWER.address, Step::Fixed, &words),
            Burst::Write(NI_COMMAND.address, Step::Next, &[function.code()]),
        ])?;
        Ok(true)
    }
}
