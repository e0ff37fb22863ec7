//! A node: a MAD's datapath, a memory, and ten Commuters between them and the rest of the mesh.
//!
//! The clocks of a transfer are those of its MAD word:
//!
//! ```text
//!  clock   2        3      4             5         6          7         8
//!  load    address  read   link          commute   syndrome   correct   register
//!  store   address  read   encode, link  commute   memory
//! ```
//!
//! A word keeps its check bits from the MAD that stores it to the MAD that loads it, so they guard
//! the links too. The Commuters' fortieth bit says that the storing node was enabled.

use rust_hdl::prelude::*;
use troop_spec::map::ape::node_status::*;

use super::{
    commuter::{Commuter, SLICE_BITS},
    row_port::{RowLines, RowPort, WIRE_BITS},
    secded::{Corrector, Encoder, STORED_BITS},
};
use crate::{
    mad::{Addresses, Datapath, FLAG_BITS, Steering},
    parts::{ADDRESS_BITS, Ram, Relay, Stage, bundle, constants},
};

const SLICES: usize = (STORED_BITS + 1) / SLICE_BITS;
const COUNT_BITS: usize = CORRECTED.width as usize;
/// The width of a link between nodes.
pub const LINK_BITS: usize = SLICES * SLICE_BITS;

bundle! {
    /// What goes to every node's memory and Commuters as it is, each in its clock.
    pub struct Broadcast {
        /// Clock 2.
        read_address: Bits<ADDRESS_BITS>,
        /// Clock 5.
        word: Bits<STORED_BITS>,
    }
}

bundle! {
    /// How every node moves data. Nodes relay these, so each comes a clock before the one named.
    pub struct Routing {
        /// Clock 4.
        storing: Bit,
        even_if_disabled: Bit,
        /// Clock 5.
        source: Bits<8>,
        /// Clock 6: which nodes write what they received to memory, and where.
        all_write: Bit,
        chosen_writes: Bit,
        write_address: Bits<ADDRESS_BITS>,
        /// Clock 8: which nodes take note of errors in what they received.
        all_check: Bit,
        chosen_checks: Bit,
        /// Any clock: the host wants the status of its chosen node, not data.
        show_status: Bit,
        reset: Bit,
    }
}

bundle! {
    /// What a node tells the Z-CPU and the host.
    pub struct Report {
        vote_high: Bit,
        vote_low: Bit,
        /// Clock 13: its faults.
        lost_word: Bit,
        exception: Bit,
        /// Clock 9: what the host asked for; zero unless this node is the chosen one.
        answer: Bits<32>,
        answer_lost: Bit,
    }
}

bundle! {
    /// Lets a load's fault wait for the clock in which its MAD word's exception comes.
    struct Loss {
        lost: Bit,
    }
}

constants! {
    /// Where the fields of the status word begin.
    struct StatusLayout {
        flags: Bits<5> = FLAGS.offset,
        enabled: Bits<5> = ENABLED.offset,
        corrected: Bits<5> = CORRECTED.offset,
    }
}

#[derive(LogicBlock, Default)]
pub struct Node {
    pub clock: Signal<In, Clock>,
    pub addresses: Addresses<In>,
    pub steering: Steering<In>,
    pub broadcast: Broadcast<In>,
    pub routing: Routing<In>,
    /// The host is looking at this node.
    pub chosen: Signal<In, Bit>,
    pub link: Signal<Out, Bits<LINK_BITS>>,
    pub right: Signal<In, Bits<LINK_BITS>>,
    pub left: Signal<In, Bits<LINK_BITS>>,
    pub up: Signal<In, Bits<LINK_BITS>>,
    pub down: Signal<In, Bits<LINK_BITS>>,
    pub front: Signal<In, Bits<LINK_BITS>>,
    pub back: Signal<In, Bits<LINK_BITS>>,
    pub report: Report<Out>,
    /// For a node cache. This and the next two are empty without one.
    pub row_lines: Vec<RowLines<In>>,
    pub row_wires: Vec<Signal<Out, Bits<WIRE_BITS>>>,
    row_port: Vec<RowPort>,
    at: StatusLayout,
    route: Relay<Routing>,
    mad: Datapath,
    memory: Ram<Bits<STORED_BITS>>,
    fetched: DFF<Bits<STORED_BITS>>,
    encoder: Encoder,
    commuters: [Commuter; SLICES],
    from_mad: Signal<Local, Bits<LINK_BITS>>,
    from_memory: Signal<Local, Bits<LINK_BITS>>,
    from_host: Signal<Local, Bits<LINK_BITS>>,
    slice: Signal<Local, Bits<SLICE_BITS>>,
    offered: Signal<Local, Bits<LINK_BITS>>,
    received: Signal<Local, Bits<LINK_BITS>>,
    corrector: Corrector,
    checks: Signal<Local, Bit>,
    corrections: DFF<Bits<COUNT_BITS>>,
    loss: Stage<Loss, 5>,
    answer: DFF<Bits<32>>,
    answer_lost: DFF<Bit>,
}

impl Node {
    /// If its memory is a cache, it has `wires` to SDRAM.
    pub fn new(words: u32, wires: Option<u32>) -> Self {
        Self {
            memory: Ram::new(words as usize),
            row_lines: wires.iter().map(|_| RowLines::default()).collect(),
            row_wires: wires.iter().map(|_| Signal::default()).collect(),
            row_port: wires.into_iter().map(RowPort::new).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Node {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, route, mad, memory, fetched, corrector, loss, answer, answer_lost);
        dff_setup!(self, clock, corrections);
        Routing::join(&mut self.routing, &mut self.route.d);
        Addresses::join(&mut self.addresses, &mut self.mad.addresses);
        Steering::join(&mut self.steering, &mut self.mad.steering);

        self.memory.read_address.next = self.broadcast.read_address.val();
        self.fetched.d.next = self.memory.read_data.val();
        self.from_memory.next = bit_cast::<LINK_BITS, STORED_BITS>(self.fetched.q.val());
        for i in 0..self.row_port.len() {
            self.row_port[i].clock.next = self.clock.val();
            RowLines::join(&mut self.row_lines[i], &mut self.row_port[i].lines);
            self.row_port[i].read.next = bit_cast::<LINK_BITS, STORED_BITS>(self.fetched.q.val());
            self.from_memory.next = self.row_port[i].word.val();
            self.row_wires[i].next = self.row_port[i].leaving.val();
        }
        self.encoder.data.next = self.mad.store_data.val();
        self.from_mad.next = bit_cast::<LINK_BITS, STORED_BITS>(self.encoder.stored.val());
        if self.mad.enabled.val() | self.route.q.even_if_disabled.val() {
            self.from_mad.next = self.from_mad.val() | (bits::<LINK_BITS>(1) << 39);
        }
        self.from_host.next = bit_cast::<LINK_BITS, STORED_BITS>(self.broadcast.word.val())
            | (bits::<LINK_BITS>(1) << 39);

        self.offered.next = 0.into();
        self.received.next = 0.into();
        for i in 0..SLICES {
            self.commuters[i].clock.next = self.clock.val();
            self.commuters[i].storing.next = self.route.q.storing.val();
            self.commuters[i].source.next = self.route.q.source.val();
            self.commuters[i].from_mad.next = self.from_mad.val().get_bits::<SLICE_BITS>(4 * i);
            self.commuters[i].from_memory.next =
                self.from_memory.val().get_bits::<SLICE_BITS>(4 * i);
            self.commuters[i].from_host.next = self.from_host.val().get_bits::<SLICE_BITS>(4 * i);
            self.commuters[i].right.next = self.right.val().get_bits::<SLICE_BITS>(4 * i);
            self.commuters[i].left.next = self.left.val().get_bits::<SLICE_BITS>(4 * i);
            self.commuters[i].up.next = self.up.val().get_bits::<SLICE_BITS>(4 * i);
            self.commuters[i].down.next = self.down.val().get_bits::<SLICE_BITS>(4 * i);
            self.commuters[i].front.next = self.front.val().get_bits::<SLICE_BITS>(4 * i);
            self.commuters[i].back.next = self.back.val().get_bits::<SLICE_BITS>(4 * i);
            self.slice.next = self.commuters[i].link.val();
            self.offered.next = self.offered.val()
                | (bit_cast::<LINK_BITS, SLICE_BITS>(self.slice.val()) << (4 * i).to_bits::<6>());
            self.slice.next = self.commuters[i].received.val();
            self.received.next = self.received.val()
                | (bit_cast::<LINK_BITS, SLICE_BITS>(self.slice.val()) << (4 * i).to_bits::<6>());
        }
        self.link.next = self.offered.val();

        self.memory.write.next = self.received.val().get_bit(39)
            & (self.route.q.all_write.val()
                | (self.route.q.chosen_writes.val() & self.chosen.val()));
        self.memory.write_address.next = self.route.q.write_address.val();
        self.memory.write_data.next = self.received.val().get_bits::<STORED_BITS>(0);
        self.corrector.stored.next = self.received.val().get_bits::<STORED_BITS>(0);
        self.mad.load_data.next = self.corrector.checked.data.val();

        self.checks.next =
            self.route.q.all_check.val() | (self.route.q.chosen_checks.val() & self.chosen.val());
        if self.route.q.reset.val() {
            self.corrections.d.next = 0.into();
        } else if self.checks.val()
            & self.corrector.checked.corrected.val()
            & !self.corrections.q.val().all()
        {
            self.corrections.d.next = self.corrections.q.val() + 1;
        }
        self.loss.d.lost.next = self.route.q.all_check.val() & self.corrector.checked.lost.val();
        self.answer_lost.d.next = self.route.q.chosen_checks.val()
            & self.chosen.val()
            & self.corrector.checked.lost.val();
        if !self.chosen.val() {
            self.answer.d.next = 0.into();
        } else if self.route.q.show_status.val() {
            self.answer.d.next = (bit_cast::<32, FLAG_BITS>(self.mad.flags.val())
                << self.at.flags.val())
                | (bit_cast::<32, 1>(self.mad.enabled.val().into()) << self.at.enabled.val())
                | (bit_cast::<32, COUNT_BITS>(self.corrections.q.val()) << self.at.corrected.val());
        } else {
            self.answer.d.next = self.corrector.checked.data.val();
        }

        self.report.vote_high.next = self.mad.vote_high.val();
        self.report.vote_low.next = self.mad.vote_low.val();
        self.report.lost_word.next = self.loss.q.lost.val();
        self.report.exception.next = self.mad.exception.val();
        self.report.answer.next = self.answer.q.val();
        self.report.answer_lost.next = self.answer_lost.q.val();
    }
}
