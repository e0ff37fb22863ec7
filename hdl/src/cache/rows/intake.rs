//! Makes an entry of each MAD word that the Z-CPU issues, and of each of the host's transfers.

use rust_hdl::prelude::*;
use troop_spec::{Caches, isa::MadOp};

use super::key::{Fields, Fold};
use crate::{
    cache::Address,
    mad::{Tap, WordBits, WordLayout},
    mesh::{HostTransfer, RouteCheck},
    parts::{ADDRESS_BITS, Parameter, Stage, bundle},
    zcpu::PC_BITS,
};

const DEPTH_BITS: usize = clog2(MadOp::MAX_WHERE_DEPTH as usize);

bundle! {
    /// What the Z-CPU issues.
    pub struct Issue {
        /// In a word's clocks 0 and 1.
        running: Bit,
        pc: Bits<PC_BITS>,
        /// A clock later.
        word: WordBits,
        /// Three clocks later.
        address: Bits<32>,
    }
}

bundle! {
    /// The part of an entry that the look-up needs.
    pub struct Wish {
        /// It reads or writes the row with this key.
        accesses: Bit,
        key: Address,
        writes: Bit,
        /// It writes on every node, so what the row held does not matter.
        whole: Bit,
    }
}

bundle! {
    /// The part of an entry that the mesh needs first.
    pub struct Work {
        word: WordBits,
    }
}

bundle! {
    /// The part that it needs two clocks later.
    pub struct Origin {
        /// As the program gave it; for the host, the word to write.
        address: Bits<32>,
        bad: Bit,
        pc: Bits<PC_BITS>,
        /// The host's transfers.
        read: Bit,
        write: Bit,
        write_all: Bit,
    }
}

bundle! {
    /// Waits for the address.
    struct Ran {
        running: Bit,
        pc: Bits<PC_BITS>,
    }
}

bundle! {
    /// A MAD word, beside its address.
    struct Kind {
        word: WordBits,
        loads: Bit,
        stores: Bit,
        whole: Bit,
    }
}

/// An entry follows its address, or the host's transfer, by one clock.
#[derive(LogicBlock, Default)]
pub struct Intake {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    /// Node memory ends where the cache does.
    pub failed: Signal<In, Bit>,
    pub issue: Issue<In>,
    pub host: HostTransfer<In>,
    pub valid: Signal<Out, Bit>,
    pub wish: Wish<Out>,
    pub work: Work<Out>,
    pub origin: Origin<Out>,
    words: Parameter<32>,
    words_on_chip: Parameter<32>,
    at: WordLayout,
    ran: Stage<Ran, 3>,
    tap: Tap,
    /// The `where`s that are open. While there are none, every node is enabled.
    depth: DFF<Bits<DEPTH_BITS>>,
    kind: Stage<Kind>,
    route: RouteCheck,
    fold: Fold,
    local: Signal<Local, Bits<32>>,
    good: Signal<Local, Bit>,
    transfers: Signal<Local, Bit>,
    by_host: Signal<Local, Bit>,
    entering: DFF<Bit>,
    wished: Stage<Wish>,
    worked: Stage<Work>,
    traced: Stage<Origin>,
}

impl Intake {
    pub fn new(caches: &Caches, node_words: u32) -> Self {
        Self {
            words: Parameter::new(node_words),
            words_on_chip: Parameter::new(node_words.min(caches.node_words())),
            fold: Fold::new(Fields::new(caches, node_words)),
            ..Self::default()
        }
    }
}

impl Logic for Intake {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, ran, tap, kind, entering, wished, worked, traced);
        dff_setup!(self, clock, depth);
        self.ran.d.running.next = self.issue.running.val();
        self.ran.d.pc.next = self.issue.pc.val();
        self.tap.coming.next = self.issue.word.val();

        if self.reset.val() {
            self.depth.d.next = 0.into();
        } else if self.tap.op.val() == MadOp::Where {
            self.depth.d.next = self.depth.q.val() + 1;
        } else if (self.tap.op.val() == MadOp::Endwhere) & (self.depth.q.val() != 0) {
            self.depth.d.next = self.depth.q.val() - 1;
        }
        self.kind.d.word.next = self.tap.word.val();
        self.kind.d.loads.next = self.tap.transfer.val() == self.at.load.val();
        self.kind.d.stores.next = (self.tap.transfer.val() == self.at.store.val())
            | (self.tap.transfer.val() == self.at.store_all.val());
        self.kind.d.whole.next = (self.tap.transfer.val() == self.at.store_all.val())
            | ((self.tap.transfer.val() == self.at.store.val()) & (self.depth.q.val() == 0));

        self.route.address.next = self.issue.address.val();
        self.local.next =
            bit_cast::<32, ADDRESS_BITS>(self.issue.address.val().get_bits::<ADDRESS_BITS>(0));
        self.good.next = self.route.good.val()
            & (self.local.val() < self.words.val())
            & (!self.failed.val() | (self.local.val() < self.words_on_chip.val()));
        self.transfers.next = self.kind.q.loads.val() | self.kind.q.stores.val();
        self.by_host.next =
            self.host.read.val() | self.host.write.val() | self.host.write_all.val();
        if self.ran.q.running.val() {
            self.fold.from.next = self.issue.address.val().get_bits::<ADDRESS_BITS>(0);
            self.traced.d.address.next = self.issue.address.val();
        } else {
            self.fold.from.next = self.host.address.val();
            self.traced.d.address.next = self.host.data.val();
        }

        self.entering.d.next = self.ran.q.running.val() | self.by_host.val();
        self.wished.d.accesses.next = (self.transfers.val() & self.good.val()) | self.by_host.val();
        self.wished.d.key.next = self.fold.to.val();
        self.wished.d.writes.next =
            self.kind.q.stores.val() | self.host.write.val() | self.host.write_all.val();
        self.wished.d.whole.next = self.kind.q.whole.val() | self.host.write_all.val();
        self.worked.d.word.next = self.kind.q.word.val();
        self.traced.d.bad.next = self.transfers.val() & !self.good.val();
        self.traced.d.pc.next = self.ran.q.pc.val();
        self.traced.d.read.next = self.host.read.val();
        self.traced.d.write.next = self.host.write.val();
        self.traced.d.write_all.next = self.host.write_all.val();

        self.valid.next = self.entering.q.val();
        Wish::join(&mut self.wished.q, &mut self.wish);
        Work::join(&mut self.worked.q, &mut self.work);
        Origin::join(&mut self.traced.q, &mut self.origin);
    }
}
