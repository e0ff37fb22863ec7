//! A leg under way, and a dialogue between legs. Each has net-out to itself until it is dropped.
//!
//! Net-in takes a leg for a repeat if it bears the last number heard from its source. After either
//! station has been powered up, or after a leg whose fate is unknown, that could be any number. So a
//! noop, which is the same whether or not it is a repeat, goes first to bring the two into step.

use std::thread;

use troop_bus::{Burst, Bus, Step};
use troop_spec::{
    map::net::{
        EVENTS, events,
        fifo::{FIFO_CONTROL, FIFO_DATA, control},
        net_out::*,
    },
    net::{FIFO_WORDS, Function, Operation, Status},
};

use crate::{Error, Net, Request, Result, error::within, handle::SLICE};

/// Drops whatever net-out is doing, and waits for it to be idle.
pub(crate) fn abort(bus: &mut impl Bus) -> troop_bus::Result<()> {
    bus.set(NO_OPERATION, operation::FUNCTION.put(Function::Abort.code()))?;
    bus.wait(NO_STATE.address, state::BUSY.mask(), 0, SLICE).map(drop)
}

/// The use of net-out, towards one station.
struct Claim {
    net: Net,
    station: u32,
    /// Net-out is idle, with no error.
    finished: bool,
}

impl Claim {
    fn order(&self, function: Function, op: Operation, len: u32) -> u32 {
        operation::DST.put(self.station)
            | operation::LEN.put(len)
            | operation::OP.put(op.code())
            | operation::FUNCTION.put(function.code())
    }

    fn give(&self, fifo: &[u32], order: u32) -> Result<()> {
        Ok(self.net.state().bus.transfer(&mut [
            Burst::Write(FIFO_DATA.address, Step::Fixed, fifo),
            Burst::Write(NO_OPERATION.address, Step::Next, &[order]),
        ])?)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut state = self.net.state();
        if !self.finished {
            // If the bus has failed, its next use says so.
            let _ = abort(&mut state.bus);
            let _ = state.bus.set(FIFO_CONTROL, control::RESET.mask());
            state.in_step[self.station as usize] = false;
        }
        state.owner = None;
    }
}

/// What a leg has brought back.
#[non_exhaustive]
pub struct Reply {
    /// What a read asked for, or a host's answer.
    pub words: Vec<u32>,
    /// The attempts that it took.
    pub attempts: u32,
    /// The clocks from the operation word to the acknowledgement.
    pub clocks: u32,
    /// The dialogue, if the other end has turned it again.
    pub dialogue: Option<Dialogue>,
}

/// A leg under way. Dropping it aborts it.
#[must_use]
pub struct Pending {
    /// Gone once the leg has ended.
    claim: Option<Claim>,
    /// The operation word that waits for a noop to finish.
    deferred: Option<u32>,
    /// Why it would be refused; none if it gets no reply.
    refusal: Option<&'static str>,
}

impl Pending {
    pub(crate) fn launch(net: &Net, station: u32, request: Request<'_>) -> Result<Self> {
        let (op, len, fifo) = request.encode()?;
        let in_step = {
            let mut state = net.state();
            if state.owner.is_some() {
                return Err(Error::Busy);
            }
            state.owner = Some(thread::current().id());
            state.in_step[station as usize]
        };
        let claim = Claim { net: net.clone(), station, finished: false };
        let function = match request {
            Request::Post(..) => Function::NetOpNoTurn,
            _ if net.0.settings.every_status => Function::NetOpStat,
            _ => Function::NetOp,
        };
        let order = claim.order(function, op, len);
        // These would be lost if they were taken for repeats.
        let has_effect = matches!(request, Request::Reset | Request::Write(..) | Request::Call(..));
        let deferred = (has_effect && !in_step).then_some(order);
        let noop = claim.order(function, Operation::Noop, 0);
        claim.give(&fifo, if deferred.is_some() { noop } else { order })?;
        let refusal = match request {
            Request::Post(..) => None,
            Request::Call(..) => Some("nobody there serves the tag, or the call was declined"),
            _ => Some("the words lie outside its window"),
        };
        Ok(Self { claim: Some(claim), deferred, refusal })
    }

    /// Serves any mail, and gives the reply if it has come. That, or an error, it gives only once.
    pub fn poll(&mut self) -> Result<Option<Reply>> {
        self.poll_for(0)
    }

    /// The status word of the latest attempt, once there has been one and until the reply is given.
    pub fn status(&self) -> Result<Option<Status>> {
        let Some(claim) = &self.claim else { return Ok(None) };
        let mut shared = claim.net.state();
        // In this order, so that the word cannot be an earlier leg's.
        let attempts = state::ATTEMPTS.get(shared.bus.get(NO_STATE)?);
        Ok((attempts > 0).then(|| shared.bus.get(NO_STATUS)).transpose()?.map(Status))
    }

    /// Waits for the reply, serving the mail meanwhile.
    pub fn wait(mut self) -> Result<Reply> {
        while self.claim.is_some() {
            if let Some(reply) = self.poll_for(SLICE)? {
                return Ok(reply);
            }
        }
        Err(Error::Misuse(Cause::NoDialogue))
    }

    fn poll_for(&mut self, clocks: u64) -> Result<Option<Reply>> {
        let Some(mut claim) = self.claim.take() else { return Ok(None) };
        let either = events::EITHER.mask();
        let seen = claim.net.state().bus.wait(EVENTS.address, either, either, clocks)?;
        if seen.is_some_and(|seen| events::MAIL.is_set(seen)) {
            claim.net.serve_mail()?;
        }
        if !seen.is_some_and(|seen| events::READY.is_set(seen)) {
            self.claim = Some(claim);
            return Ok(None);
        }

        let (mut reply, acknowledged, open) = collect(&claim, self.refusal.is_some())?;
        if let Some(order) = self.deferred.take() {
            claim.give(&[], order)?;
            self.claim = Some(claim);
            return Ok(None);
        }
        claim.finished = !open;
        if let Some(why) = self.refusal.filter(|_| !acknowledged) {
            return Err(Error::Refused { station: claim.station, why });
        }
        reply.dialogue = open.then_some(Dialogue(claim));
        Ok(Some(reply))
    }
}

/// Reads what a finished leg has left: its reply, whether it was carried out, and whether the
/// dialogue is open.
fn collect(claim: &Claim, turned: bool) -> Result<(Reply, bool, bool)> {
    let (mut shared, settings) = (claim.net.state(), claim.net.0.settings);
    let (mut findings, mut clocks) = ([0; 3], [0]);
    shared.bus.transfer(&mut [
        Burst::Read(NO_STATUS.address, Step::Next, &mut findings),
        Burst::Read(NO_CLOCKS.address, Step::Next, &mut clocks),
    ])?;
    let ([last, now, ack], [clocks]) = (findings, clocks);
    let (attempts, mut words) =
        (state::ATTEMPTS.get(now), vec![0; state::WAITING.get(now) as usize]);
    if !words.is_empty() {
        // Unlike the data port, the window can be read again if a serial line damages the words.
        shared.bus.read(NO_QUEUE.base, &mut words)?;
    }
    if settings.every_status {
        shared.note(words.drain(..words.len().min(attempts as usize)));
    } else if attempts > 0 {
        shared.note([last]);
    }

    match Cause::from_code(state::ERROR.get(now)).unwrap_or(Cause::Function) {
        Cause::None => shared.in_step[claim.station as usize] |= turned,
        Cause::Timeout => return Err(Error::Timeout(claim.station)),
        Cause::Unreachable => {
            return Err(Error::Unreachable {
                attempts,
                last: Status(last),
                stages: settings.stages,
                topology: settings.topology,
            });
        }
        other => return Err(Error::Misuse(other)),
    }
    let open = state::PHASE.get(now) == Phase::Open.code();
    Ok((Reply { words, attempts, clocks, dialogue: None }, ack & 1 == 1, open))
}

/// A dialogue in which it is this station's turn. Dropping it aborts it.
#[must_use]
pub struct Dialogue(Claim);

impl Dialogue {
    /// Sends up to 256 words, and asks for another answer.
    pub fn respond(self, words: &[u32]) -> Result<Pending> {
        self.go_on(Function::Respond, words)
    }

    /// Sends up to 256 words, and closes the dialogue.
    pub fn respond_final(self, words: &[u32]) -> Result<Pending> {
        self.go_on(Function::RespondFinal, words)
    }

    /// Closes the dialogue.
    pub fn end_now(self) -> Result<Pending> {
        self.go_on(Function::EndNow, &[])
    }

    fn go_on(self, function: Function, words: &[u32]) -> Result<Pending> {
        within("the words of a response", words.len(), 0, FIFO_WORDS)?;
        self.0.give(words, self.0.order(function, Operation::Noop, 0))?;
        let refusal = Some("the dialogue is over at its end");
        Ok(Pending { claim: Some(self.0), deferred: None, refusal })
    }
}
