//! Net-out's registers, and its FIFO's.

use troop_spec::{
    map::net::{
        fifo::{FIFO_CONTROL, FIFO_DATA, control},
        net_out::*,
    },
    net::{
        FIFO_WORDS, Function, Kind, MAX_STAGES, Operation, Outcome, Status, header, last_station,
        status_fields,
    },
};

use super::{log::Log, net_in::Frame};

/// The clocks of an attempt beyond its words and its routers.
const OVERHEAD: u64 = 23;

pub struct NetOut {
    pub number: u32,
    pub attempts: u32,
    pub log: Log,
    config: u32,
    fifo: Vec<u32>,
    spent: bool,
    phase: Phase,
    cause: Cause,
    leg: Frame,
    with_status: bool,
    sequences: [u32; 256],
    queue: Vec<u32>,
    /// The words of it that the data port has given.
    taken: usize,
    status: Status,
    /// What is known of the attempt that awaits an answer.
    so_far: Status,
    ack: bool,
    began: u64,
    clocks: u64,
    /// When the attempt in hand ends, or the patience does.
    due: u64,
}

impl NetOut {
    pub fn new() -> Self {
        let leg = Frame {
            kind: Kind::Noop,
            source: 0,
            destination: 0,
            sequence: 0,
            len: 0,
            body: vec![],
        };
        Self {
            number: STATION_VALUE,
            attempts: 0,
            log: Log::new(),
            config: CONFIG_VALUE,
            fifo: Vec::new(),
            spent: false,
            phase: Phase::Idle,
            cause: Cause::None,
            leg,
            with_status: false,
            sequences: [0; 256],
            queue: Vec::new(),
            taken: 0,
            status: Status(0),
            so_far: Status(0),
            ack: false,
            began: 0,
            clocks: 0,
            due: 0,
        }
    }

    pub fn stages(&self) -> u32 {
        config::STAGES.get(self.config)
    }

    pub fn patience(&self) -> u64 {
        1 << config::PATIENCE.get(self.config)
    }

    pub fn is_busy(&self) -> bool {
        !matches!(self.phase, Phase::Idle | Phase::Open)
    }

    pub fn is_sending(&self) -> bool {
        self.phase == Phase::Sending
    }

    pub fn due(&self) -> Option<u64> {
        (self.phase != Phase::Idle).then_some(self.due)
    }

    pub fn frame(&self) -> Option<Frame> {
        self.is_sending().then(|| self.leg.clone())
    }

    /// Attempts after a leg's first take the ports in turn.
    pub fn port_to_retry(&self) -> Option<u32> {
        (self.attempts > 0).then(|| 1 - status_fields::PORT.get(self.status.0))
    }

    pub fn listening(&self) -> Option<Status> {
        (self.phase == Phase::Listening).then_some(self.so_far)
    }

    fn loaded(&self) -> &[u32] {
        if self.spent { &[] } else { &self.fifo }
    }

    pub fn read(&mut self, address: u32) -> u32 {
        let count = self.loaded().len() as u32;
        match address {
            _ if address == NO_DATA.address => self.take(),
            _ if address == NO_STATUS.address => self.status.0,
            _ if address == NO_STATE.address => {
                state::PHASE.put(self.phase.code())
                    | state::BUSY.put(self.is_busy().into())
                    | state::ERROR.put(self.cause.code())
                    | state::WAITING.put((self.queue.len() - self.taken) as u32)
                    | state::ATTEMPTS.put(self.attempts)
            }
            _ if address == NO_ACK.address => self.ack.into(),
            _ if address == NO_CONFIG.address => self.config,
            _ if address == NO_STATION.address => self.number,
            _ if address == NO_CLOCKS.address => self.clocks as u32,
            _ if address == FIFO_CONTROL.address => {
                control::COUNT.put(count)
                    | control::EMPTY.put((count == 0).into())
                    | control::HALF_FULL.put((count > FIFO_WORDS / 2).into())
                    | control::FULL.put((count == FIFO_WORDS).into())
            }
            _ => {
                *NO_QUEUE.index_of(address).and_then(|at| self.queue.get(at as usize)).unwrap_or(&0)
            }
        }
    }

    fn take(&mut self) -> u32 {
        let Some(&word) = self.queue.get(self.taken) else {
            self.raise(Cause::Underflow);
            return 0;
        };
        self.taken += 1;
        word
    }

    /// Gives the station whose dialogue it has forsaken, if any.
    pub fn write(&mut self, address: u32, word: u32, now: u64) -> Option<u32> {
        let outcome = match address {
            _ if address == NO_OPERATION.address => {
                match Function::from_code(operation::FUNCTION.get(word)) {
                    Some(Function::Abort) => return self.abort(now),
                    _ if self.cause != Cause::None => Ok(()),
                    Some(function) => self.order(function, word, now),
                    None => Err(Cause::Function),
                }
            }
            _ if address == NO_CONFIG.address || address == NO_STATION.address => {
                self.set(address, word)
            }
            _ if address == FIFO_DATA.address || address == FIFO_CONTROL.address => {
                self.load(address, word)
            }
            _ => Ok(()),
        };
        outcome.unwrap_or_else(|cause| self.raise(cause));
        None
    }

    fn raise(&mut self, cause: Cause) {
        if self.cause == Cause::None {
            self.cause = cause;
        }
    }

    fn set(&mut self, address: u32, word: u32) -> Result<(), Cause> {
        require(self.phase == Phase::Idle, Cause::Busy)?;
        if address == NO_STATION.address {
            self.number = word & 0xff;
        } else {
            require(config::STAGES.get(word) <= MAX_STAGES, Cause::Setting)?;
            require(config::PATIENCE.get(word) >= MIN_PATIENCE, Cause::Setting)?;
            self.config = config::ALL.iter().map(|field| word & field.mask()).sum();
        }
        Ok(())
    }

    fn load(&mut self, address: u32, word: u32) -> Result<(), Cause> {
        require(!self.is_busy(), Cause::Busy)?;
        let adds = address == FIFO_DATA.address;
        require(!adds || self.loaded().len() < FIFO_WORDS as usize, Cause::Overflow)?;
        if if adds { self.spent } else { control::RESET.is_set(word) } {
            self.fifo.clear();
        }
        self.fifo.extend(adds.then_some(word));
        self.spent &= !adds && !control::RETRANSMIT.is_set(word);
        Ok(())
    }

    fn order(&mut self, function: Function, word: u32, now: u64) -> Result<(), Cause> {
        let loaded = self.loaded().len();
        let (kind, words) = match function {
            Function::Respond | Function::RespondFinal | Function::EndNow => {
                require(self.phase != Phase::Idle, Cause::NoDialogue)?;
                require(self.phase == Phase::Open, Cause::Busy)?;
                let kind = if function == Function::Respond { Kind::Respond } else { Kind::Final };
                (kind, if function == Function::EndNow { 0 } else { loaded })
            }
            _ => self.launch(function, word)?,
        };
        self.leg.kind = kind;
        self.leg.source = self.number;
        self.leg.sequence = self.sequences[self.leg.destination as usize];
        self.leg.body = self.loaded()[..words].to_vec();
        self.spent |= words > 0;
        self.queue.clear();
        self.taken = 0;
        (self.attempts, self.ack, self.began, self.clocks) = (0, false, now, 0);
        self.send(now);
        Ok(())
    }

    /// Checks a launch, and gives its kind and the words that it takes from the FIFO.
    fn launch(&mut self, function: Function, word: u32) -> Result<(Kind, usize), Cause> {
        require(self.phase == Phase::Idle, Cause::Busy)?;
        let (loaded, len) = (self.loaded().len(), operation::LEN.get(word));
        let (kind, words, enough) = match Operation::from_code(operation::OP.get(word)) {
            Some(Operation::Rop) if function == Function::NetOpNoTurn => {
                (Kind::Post, loaded, loaded > 0)
            }
            _ if function == Function::NetOpNoTurn => return Err(Cause::Operation),
            Some(Operation::Noop) => (Kind::Noop, 0, true),
            Some(Operation::Reset) => (Kind::Reset, 0, true),
            Some(Operation::Read) => (Kind::Read, 1, loaded > 0 && len > 0),
            Some(Operation::Write) => (Kind::Write, loaded, loaded > 1),
            Some(Operation::Rop) => (Kind::Rop, loaded, loaded > 0),
            None => return Err(Cause::Operation),
        };
        require(operation::DST.get(word) <= last_station(self.stages()), Cause::Destination)?;
        require(enough, Cause::Length)?;
        (self.leg.destination, self.leg.len) = (operation::DST.get(word), len);
        self.with_status = function == Function::NetOpStat;
        Ok((kind, words))
    }

    fn send(&mut self, start: u64) {
        let read = if self.leg.kind == Kind::Read { self.leg.len } else { 0 };
        let bytes = 4 * (self.leg.body.len() as u32 + read);
        let clocks = bytes * (1 + config::DUMMY_CYCLES.get(self.config)) + 2 * self.stages();
        (self.phase, self.due) = (Phase::Sending, start + OVERHEAD + u64::from(clocks));
    }

    /// Drops the leg in hand, and gives its station if a circuit to it was open.
    fn abort(&mut self, now: u64) -> Option<u32> {
        let open = matches!(self.phase, Phase::Listening | Phase::Open);
        if self.phase != Phase::Idle {
            self.finish(now);
        }
        self.queue.clear();
        self.taken = 0;
        self.cause = Cause::None;
        open.then_some(self.leg.destination)
    }

    /// Gives the station that it has given up on.
    pub fn time_out(&mut self, now: u64) -> u32 {
        if let Some(status) = self.listening() {
            self.record(
                status.with(self.stages(), Outcome::Silent).0 | status_fields::FAIL.mask(),
                now,
            );
        }
        self.raise(Cause::Timeout);
        self.finish(now);
        self.leg.destination
    }

    pub fn listen(&mut self, so_far: Status, now: u64) {
        (self.phase, self.so_far, self.due) = (Phase::Listening, so_far, now + self.patience());
    }

    pub fn succeed(&mut self, status: Status, kind: Kind, words: Vec<u32>, now: u64) {
        self.record(status.0, now);
        self.queue.extend(words);
        self.ack = kind != Kind::Refused;
        self.finish(now);
        if kind == Kind::Answer {
            (self.phase, self.due) = (Phase::Open, now + self.patience());
        }
    }

    pub fn fail(&mut self, status: Status, now: u64, rest: u64) {
        self.record(status.0 | status_fields::FAIL.mask(), now);
        if self.attempts > config::RETRIES.get(self.config) {
            self.raise(Cause::Unreachable);
            self.finish(now);
        } else {
            self.send(now + rest);
        }
    }

    pub fn finish(&mut self, now: u64) {
        if self.is_busy() {
            self.clocks = now - self.began;
        }
        self.phase = Phase::Idle;
        if self.leg.kind != Kind::Post {
            let next = &mut self.sequences[self.leg.destination as usize];
            *next = (*next + 1) % (1 << header::SEQUENCE.width);
        }
    }

    fn record(&mut self, status: u32, now: u64) {
        self.status = Status(status);
        self.log.add(self.status, self.leg.kind, self.stages(), now);
        self.attempts += 1;
        self.queue.extend(self.with_status.then_some(status));
    }
}

fn require(holds: bool, otherwise: Cause) -> Result<(), Cause> {
    holds.then_some(()).ok_or(otherwise)
}
