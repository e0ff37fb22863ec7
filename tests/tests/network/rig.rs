//! A cluster, and hosts that speak to their stations in bare registers.

use troop_backend::{Backend, NETWORKED, Request};
use troop_bus::Bus;
use troop_net::{Cluster, Faults};
use troop_spec::{
    Field,
    map::{
        Register,
        net::{fifo::FIFO_DATA, net_in, net_in::*, net_out, net_out::*},
        station::MEMORY,
    },
    net::{Function, Operation, Status, Topology},
};

/// Far longer than anything here should take.
pub const AGES: u64 = 100_000;
/// The window that each host grants.
pub const WINDOW: std::ops::Range<u32> = 100..400;

pub fn cluster(backend: &Backend, stations: u32) -> Box<dyn Cluster> {
    let topology = Topology::new(stations).unwrap();
    troop_backend::cluster(backend, topology, &Request::new(NETWORKED)).unwrap()
}

pub fn inject(cluster: &dyn Cluster, faults: &[&str]) {
    let faults = Vec::from_iter(faults.iter().map(|fault| fault.parse().unwrap()));
    cluster.inject(Faults::new(cluster.topology(), &faults, 1).unwrap());
}

/// Stations 2 and 13 of 16, and their cluster.
pub fn pair(backend: &Backend) -> (Host, Host, Box<dyn Cluster>) {
    let cluster = cluster(backend, 16);
    (Host::new(&*cluster, 2), Host::new(&*cluster, 13), cluster)
}

pub struct Host {
    pub number: u32,
    bus: Box<dyn Bus>,
}

impl Host {
    pub fn new(cluster: &dyn Cluster, number: u32) -> Self {
        let mut host = Self { number, bus: cluster.station(number) };
        host.set(NO_STATION, number);
        host.configure(config::STAGES, cluster.topology().stages());
        host.set(NI_FIRST, WINDOW.start);
        host.set(NI_END, WINDOW.end);
        host
    }

    pub fn get(&mut self, register: Register) -> u32 {
        self.bus.get(register).unwrap()
    }

    pub fn set(&mut self, register: Register, value: u32) {
        self.bus.set(register, value).unwrap();
    }

    pub fn configure(&mut self, field: Field, value: u32) {
        let rest = self.get(NO_CONFIG) & !field.mask();
        self.set(NO_CONFIG, rest | field.put(value));
    }

    pub fn memory(&mut self, first: u32, words: usize) -> Vec<u32> {
        let mut found = vec![0; words];
        self.bus.read(MEMORY.at(first), &mut found).unwrap();
        found
    }

    pub fn fill(&mut self, first: u32, words: &[u32]) {
        self.bus.write(MEMORY.at(first), words).unwrap();
    }

    pub fn load(&mut self, words: &[u32]) {
        words.iter().for_each(|&word| self.set(FIFO_DATA, word));
    }

    /// The operation word, spelled out as the paper has it.
    pub fn launch(&mut self, dst: u32, len: u8, op: Operation, function: Function) {
        let word = u32::from_be_bytes([dst as u8, len, op.code() as u8, function.code() as u8]);
        self.set(NO_OPERATION, word);
    }

    pub fn order(&mut self, function: Function) {
        self.set(NO_OPERATION, function.code());
    }

    /// Waits until net-out is not busy.
    pub fn settle(&mut self) -> (Phase, Cause) {
        let busy = net_out::state::BUSY.mask();
        let now = self.bus.wait(NO_STATE.address, busy, 0, AGES).unwrap().expect("it stays busy");
        let cause = Cause::from_code(net_out::state::ERROR.get(now)).unwrap();
        (Phase::from_code(net_out::state::PHASE.get(now)).unwrap(), cause)
    }

    /// Waits for a leg, and gives its acknowledgement and all that the data port then holds.
    #[track_caller]
    pub fn finish(&mut self, phase: Phase) -> (bool, Vec<u32>) {
        assert_eq!(self.settle(), (phase, Cause::None));
        (self.get(NO_ACK) == 1, self.drain())
    }

    pub fn drain(&mut self) -> Vec<u32> {
        let waiting = net_out::state::WAITING.get(self.get(NO_STATE));
        (0..waiting).map(|_| self.get(NO_DATA)).collect()
    }

    pub fn status(&mut self) -> Status {
        Status(self.get(NO_STATUS))
    }

    pub fn mailbox(&mut self) -> Move {
        Move::from_code(net_in::state::MAILBOX.get(self.get(NI_STATE))).unwrap()
    }

    /// Waits for the mailbox to be `expected`, and gives its state.
    #[track_caller]
    pub fn expect(&mut self, expected: Move) -> u32 {
        let field = net_in::state::MAILBOX;
        let found = self.bus.wait(NI_STATE.address, field.mask(), field.put(expected.code()), AGES);
        found.unwrap().unwrap_or_else(|| panic!("the mailbox is {:?}", self.mailbox()))
    }

    /// Waits for mail, and gives its caller, whether it begins a dialogue, and its words.
    #[track_caller]
    pub fn mail(&mut self, expected: Move) -> (u32, bool, Vec<u32>) {
        let now = self.expect(expected);
        let mut words = vec![0; net_in::state::LENGTH.get(now) as usize];
        self.bus.read(MAIL.base, &mut words).unwrap();
        (net_in::state::CALLER.get(now), net_in::state::FIRST.is_set(now), words)
    }

    pub fn answer(&mut self, function: Function, words: &[u32]) {
        words.iter().for_each(|&word| self.set(NI_ANSWER, word));
        self.set(NI_COMMAND, function.code());
    }

    /// Begins a dialogue with `other`, which is left to answer.
    pub fn ask(&mut self, other: &mut Self, words: &[u32]) {
        self.load(words);
        self.launch(other.number, 0, Operation::Rop, Function::NetOp);
        assert_eq!(other.mail(Move::Asked), (self.number, true, words.into()));
    }
}
