//! Net-in: its registers, and what it makes of an intact frame.

use std::ops::Range;

use troop_spec::{
    map::net::net_in::*,
    net::{FIFO_WORDS, Function, Kind},
};

#[derive(Clone)]
pub struct Frame {
    pub kind: Kind,
    pub source: u32,
    pub destination: u32,
    pub sequence: u32,
    pub len: u32,
    pub body: Vec<u32>,
}

pub enum Response {
    Reply(Kind, Vec<u32>),
    /// The reply waits for the host.
    Later,
    Busy,
    Corrupt,
}

pub struct NetIn {
    memory_words: u32,
    window: Range<u32>,
    resets: u8,
    /// For each source, the number of its last leg, if that had its effect.
    done: [Option<u32>; 256],
    phase: Move,
    first: bool,
    error: bool,
    caller: u32,
    mail: Vec<u32>,
    answer: Vec<u32>,
    /// When an answer that is kept for its caller is dropped.
    expiry: u64,
    forsaken: bool,
}

impl NetIn {
    pub fn new(memory_words: u32) -> Self {
        Self {
            memory_words,
            window: 0..0,
            resets: 0,
            done: [None; 256],
            phase: Move::Free,
            first: false,
            error: false,
            caller: 0,
            mail: Vec::new(),
            answer: Vec::new(),
            expiry: 0,
            forsaken: false,
        }
    }

    pub fn has_mail(&self) -> bool {
        matches!(self.phase, Move::Asked | Move::Told)
    }

    pub fn expire(&mut self, now: u64) {
        if !self.has_mail() && (self.forsaken || now >= self.expiry) {
            self.phase = Move::Free;
        }
    }

    /// `caller` wants no more of its dialogue.
    pub fn forsake(&mut self, caller: u32) {
        self.forsaken |= caller == self.caller;
    }

    pub fn read(&self, address: u32) -> u32 {
        match address {
            _ if address == NI_STATE.address => {
                state::MAILBOX.put(self.phase.code())
                    | state::FIRST.put(self.first.into())
                    | state::ERROR.put(self.error.into())
                    | state::CALLER.put(self.caller)
                    | state::LENGTH.put(self.mail.len() as u32)
            }
            _ if address == NI_FIRST.address => self.window.start,
            _ if address == NI_END.address => self.window.end,
            _ if address == NI_RESETS.address => self.resets.into(),
            _ => {
                MAIL.index_of(address).and_then(|at| self.mail.get(at as usize)).map_or(0, |it| *it)
            }
        }
    }

    /// `expiry` is when an answer that is given now would be dropped.
    pub fn write(&mut self, address: u32, word: u32, expiry: u64) {
        if address == NI_FIRST.address {
            self.window.start = word.min(self.memory_words);
        } else if address == NI_END.address {
            self.window.end = word.min(self.memory_words);
        } else if address == NI_ANSWER.address {
            let fits = self.phase == Move::Asked && self.answer.len() < FIFO_WORDS as usize;
            self.answer.extend(fits.then_some(word));
            self.error |= !fits;
        } else if address == NI_COMMAND.address {
            match (Function::from_code(word & 0xff), self.phase) {
                (Some(Function::Abort), _) => (self.phase, self.error) = (Move::Free, false),
                (Some(Function::Respond), Move::Asked) => {
                    (self.phase, self.expiry) = (Move::Open, expiry)
                }
                (Some(Function::RespondFinal), Move::Asked) => {
                    (self.phase, self.expiry) = (Move::Closing, expiry)
                }
                (Some(Function::EndNow), Move::Asked) => {
                    (self.phase, self.expiry, self.answer) = (Move::Closing, expiry, Vec::new());
                }
                (Some(Function::EndNow), Move::Told) => self.phase = Move::Free,
                _ => self.error = true,
            }
        }
    }

    /// The reply to the last leg of `caller`'s dialogue, once there is one.
    pub fn answer(&self, caller: u32) -> Option<(Kind, Vec<u32>)> {
        match if caller == self.caller { self.phase } else { Move::Free } {
            Move::Asked => None,
            Move::Open => Some((Kind::Answer, self.answer.clone())),
            Move::Closing => Some((Kind::LastAnswer, self.answer.clone())),
            Move::Free | Move::Told => Some((Kind::Refused, Vec::new())),
        }
    }

    pub fn receive(&mut self, frame: &Frame, memory: &mut [u32]) -> Response {
        let source = frame.source as usize;
        let repeat = frame.kind != Kind::Post && self.done[source] == Some(frame.sequence);
        let words = match frame.kind {
            Kind::Read => {
                self.span(frame.body[0], frame.len as usize).map(|span| memory[span].to_vec())
            }
            _ if repeat => Some(Vec::new()),
            Kind::Write => self.span(frame.body[0], frame.body.len() - 1).map(|span| {
                memory[span].copy_from_slice(&frame.body[1..]);
                Vec::new()
            }),
            Kind::Reset => {
                self.resets = self.resets.wrapping_add(1);
                self.expire(u64::MAX);
                Some(Vec::new())
            }
            Kind::Rop | Kind::Post => {
                if self.has_mail() || (self.phase != Move::Free && frame.source != self.caller) {
                    return Response::Busy;
                }
                Some(self.deliver(frame))
            }
            Kind::Respond | Kind::Final => (self.phase == Move::Open
                && frame.source == self.caller)
                .then(|| self.deliver(frame)),
            _ => Some(Vec::new()),
        };
        if frame.kind != Kind::Post {
            self.done[source] = words.is_some().then_some(frame.sequence);
        }
        match (words, frame.kind) {
            (None, _) => Response::Reply(Kind::Refused, Vec::new()),
            (Some(_), Kind::Rop | Kind::Respond) => Response::Later,
            (Some(words), _) => Response::Reply(Kind::Accepted, words),
        }
    }

    fn span(&self, address: u32, words: usize) -> Option<Range<usize>> {
        let span = address as usize..address as usize + words;
        (self.window.contains(&address) && span.end <= self.window.end as usize).then_some(span)
    }

    /// Gives the body of its acknowledgement.
    fn deliver(&mut self, frame: &Frame) -> Vec<u32> {
        let asks = matches!(frame.kind, Kind::Rop | Kind::Respond);
        self.phase = if asks { Move::Asked } else { Move::Told };
        self.first = matches!(frame.kind, Kind::Rop | Kind::Post);
        (self.caller, self.mail, self.forsaken) = (frame.source, frame.body.clone(), false);
        self.answer.clear();
        Vec::new()
    }
}
