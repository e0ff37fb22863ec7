//! The nodes of an APE core, the wires between them, and the gathering of what they report.

mod commuter;
mod node;
mod route;
mod row_pins;
mod row_port;
mod secded;
mod torus;
mod transfers;

use rust_hdl::prelude::*;
use troop_spec::ApeConfig;

pub use self::commuter::Commuter;
use self::{
    node::{Broadcast, Node, Routing},
    row_pins::RowPins,
    row_port::RowLines,
    torus::Torus,
    transfers::Transfers,
};
pub(crate) use self::{
    route::RouteCheck, row_port::RowTraffic, secded::STORED_BITS, transfers::HostTransfer,
};
use crate::{
    mad::{Addresses, Commands, Decoder, Steering, WordBits},
    parts::{Stage, bundle, several},
};

/// The bits of a node's number.
pub(crate) const NODE_BITS: usize = clog2(troop_spec::Mesh::MAX_NODES as usize);

bundle! {
    /// The nodes' votes, from clock 7 of a `test`.
    pub struct Votes {
        /// The relation held on some enabled node.
        any_high: Bit,
        /// It failed on some enabled node.
        any_low: Bit,
    }
}

bundle! {
    /// What went wrong on the nodes, in clock 15 of the MAD word at fault.
    pub struct NodeFaults {
        lost_word: Bit,
        exception: Bit,
        /// The lowest node that lost a word or, if none did, that had an exception.
        node: Bits<NODE_BITS>,
    }
}

bundle! {
    /// What the chosen node shows, in clock 10 of the host's transfer.
    pub struct Answer {
        word: Bits<32>,
        lost: Bit,
    }
}

bundle! {
    /// One node's faults, brought to one place.
    struct Alarm {
        lost_word: Bit,
        exception: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Mesh {
    pub clock: Signal<In, Clock>,
    /// The MAD word whose clock 0 comes next.
    pub word: Signal<In, WordBits>,
    /// The address of the word that is in its clock 1.
    pub address: Signal<In, Bits<32>>,
    /// That address was bad; in clock 2.
    pub bad_address: Signal<Out, Bit>,
    pub commands: Commands<In>,
    pub host: HostTransfer<In>,
    /// The node that the host looks at.
    pub node: Signal<In, Bits<NODE_BITS>>,
    pub votes: Votes<Out>,
    pub node_faults: NodeFaults<Out>,
    pub answer: Answer<Out>,
    /// For a node cache. This and the next two are empty without one.
    pub traffic: Vec<RowTraffic<In>>,
    /// The beats of a row, from clock 6 of its transfer.
    pub row_beat: Vec<Signal<Out, Bits<32>>>,
    row_pins: Vec<RowPins>,
    decoder: Decoder,
    transfers: Transfers,
    nodes: Vec<Node>,
    torus: Torus,
    chosen: Vec<DFF<Bit>>,
    alarms: Vec<Stage<Alarm>>,
    seen: Signal<Local, Bit>,
    lowest: Signal<Local, Bits<NODE_BITS>>,
    gathered: Signal<Local, Bits<32>>,
    voted: Stage<Votes, 2>,
    worst: Stage<NodeFaults>,
    shown: Stage<Answer>,
}

impl Mesh {
    /// If its memories are a cache, each node has `wires` to SDRAM.
    pub fn new(config: &ApeConfig, wires: Option<u32>) -> Self {
        let nodes = 0..config.mesh.nodes();
        Self {
            transfers: Transfers::new(config.node_words),
            nodes: nodes.clone().map(|_| Node::new(config.node_words, wires)).collect(),
            traffic: wires.iter().map(|_| RowTraffic::default()).collect(),
            row_beat: wires.iter().map(|_| Signal::default()).collect(),
            row_pins: wires.iter().map(|&wires| RowPins::new(nodes.end, wires)).collect(),
            torus: Torus::new(config.mesh),
            chosen: several(nodes.len()),
            alarms: several(nodes.len()),
            ..Self::default()
        }
    }
}

impl Logic for Mesh {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, decoder, transfers, voted, worst, shown);
        self.decoder.word.next = self.word.val() | self.host.word.val();
        Commands::join(&mut self.commands, &mut self.decoder.commands);
        self.transfers.word.next = self.word.val();
        self.transfers.address.next = self.address.val();
        self.transfers.reset.next = self.commands.reset.val();
        HostTransfer::join(&mut self.host, &mut self.transfers.host);
        self.bad_address.next = self.transfers.bad_address.val();

        for i in 0..self.nodes.len() {
            self.nodes[i].clock.next = self.clock.val();
            Addresses::join(&mut self.decoder.addresses, &mut self.nodes[i].addresses);
            Steering::join(&mut self.decoder.steering, &mut self.nodes[i].steering);
            Broadcast::join(&mut self.transfers.broadcast, &mut self.nodes[i].broadcast);
            Routing::join(&mut self.transfers.routing, &mut self.nodes[i].routing);

            self.torus.links[i].next = self.nodes[i].link.val();
            self.nodes[i].right.next = self.torus.around[6 * i].val();
            self.nodes[i].left.next = self.torus.around[6 * i + 1].val();
            self.nodes[i].up.next = self.torus.around[6 * i + 2].val();
            self.nodes[i].down.next = self.torus.around[6 * i + 3].val();
            self.nodes[i].front.next = self.torus.around[6 * i + 4].val();
            self.nodes[i].back.next = self.torus.around[6 * i + 5].val();

            self.chosen[i].clock.next = self.clock.val();
            self.chosen[i].d.next = self.node.val().index() == i;
            self.nodes[i].chosen.next = self.chosen[i].q.val();
            self.alarms[i].clock.next = self.clock.val();
            self.alarms[i].d.lost_word.next = self.nodes[i].report.lost_word.val();
            self.alarms[i].d.exception.next = self.nodes[i].report.exception.val();
        }

        for k in 0..self.row_pins.len() {
            self.row_pins[k].clock.next = self.clock.val();
            RowTraffic::join(&mut self.traffic[k], &mut self.row_pins[k].traffic);
            for i in 0..self.nodes.len() {
                RowLines::join(&mut self.row_pins[k].lines[i], &mut self.nodes[i].row_lines[k]);
                self.row_pins[k].leaving[i].next = self.nodes[i].row_wires[k].val();
            }
            self.row_beat[k].next = self.row_pins[k].beat.val();
        }

        self.seen.next = false;
        for i in 0..self.nodes.len() {
            self.seen.next = self.seen.val() | self.nodes[i].report.vote_high.val();
        }
        self.voted.d.any_high.next = self.seen.val();
        self.seen.next = false;
        for i in 0..self.nodes.len() {
            self.seen.next = self.seen.val() | self.nodes[i].report.vote_low.val();
        }
        self.voted.d.any_low.next = self.seen.val();
        Votes::join(&mut self.voted.q, &mut self.votes);

        self.lowest.next = 0.into();
        self.seen.next = false;
        for i in 0..self.nodes.len() {
            if self.alarms[i].q.exception.val() & !self.seen.val() {
                self.lowest.next = i.to_bits();
                self.seen.next = true;
            }
        }
        self.worst.d.exception.next = self.seen.val();
        self.seen.next = false;
        for i in 0..self.nodes.len() {
            if self.alarms[i].q.lost_word.val() & !self.seen.val() {
                self.lowest.next = i.to_bits();
                self.seen.next = true;
            }
        }
        self.worst.d.lost_word.next = self.seen.val();
        self.worst.d.node.next = self.lowest.val();
        NodeFaults::join(&mut self.worst.q, &mut self.node_faults);

        self.gathered.next = 0.into();
        self.seen.next = false;
        for i in 0..self.nodes.len() {
            self.gathered.next = self.gathered.val() | self.nodes[i].report.answer.val();
            self.seen.next = self.seen.val() | self.nodes[i].report.answer_lost.val();
        }
        self.shown.d.word.next = self.gathered.val();
        self.shown.d.lost.next = self.seen.val();
        Answer::join(&mut self.shown.q, &mut self.answer);
    }
}
