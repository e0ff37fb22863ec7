//! The Commuter: four bits of the switch between a node's MAD, its memory, its neighbours and the
//! host.
//!
//! ```text
//!  from_mad ───┐                 ┌──────────── to the six neighbours
//!              ├─ storing ─ link ┴─┐
//!  from_memory ┘    six neighbours ┼─ source ─ received ── to memory and to the MAD
//!                        from_host ┘
//! ```
//!
//! Loads and stores share the one link, since a clock has only one transfer. A load takes the link
//! of the neighbour that it names. A store takes the link of the neighbour on the other side, which
//! is storing to this node.

use rust_hdl::prelude::*;
use troop_spec::Direction as Way;

use crate::parts::constants;

/// The bits that one Commuter switches.
pub const SLICE_BITS: usize = 4;

const fn bit(way: Way) -> u32 {
    1 << (way.code() - Way::Right.code())
}

constants! {
    /// The bits of `source`. Those of the neighbours follow the order of the direction codes.
    pub struct Sources {
        right: Bits<8> = bit(Way::Right),
        left: Bits<8> = bit(Way::Left),
        up: Bits<8> = bit(Way::Up),
        down: Bits<8> = bit(Way::Down),
        front: Bits<8> = bit(Way::Front),
        back: Bits<8> = bit(Way::Back),
        own: Bits<8> = 0x40_u32,
        host: Bits<8> = 0x80_u32,
    }
}

/// One slice; ten make a node's switch. Each of its two outputs follows its inputs by one clock.
#[derive(LogicBlock, Default)]
pub struct Commuter {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// The link is to carry the MAD's word, not the memory's.
    pub storing: Signal<In, Bit>,
    /// What the MAD stores.
    pub from_mad: Signal<In, Bits<SLICE_BITS>>,
    /// What the memory has read.
    pub from_memory: Signal<In, Bits<SLICE_BITS>>,
    /// What this node offers to itself and to its neighbours.
    pub link: Signal<Out, Bits<SLICE_BITS>>,
    /// The link of the neighbour at x + 1.
    pub right: Signal<In, Bits<SLICE_BITS>>,
    /// The link of the neighbour at x − 1.
    pub left: Signal<In, Bits<SLICE_BITS>>,
    /// The link of the neighbour at y + 1.
    pub up: Signal<In, Bits<SLICE_BITS>>,
    /// The link of the neighbour at y − 1.
    pub down: Signal<In, Bits<SLICE_BITS>>,
    /// The link of the neighbour at z + 1.
    pub front: Signal<In, Bits<SLICE_BITS>>,
    /// The link of the neighbour at z − 1.
    pub back: Signal<In, Bits<SLICE_BITS>>,
    /// What the host or the Z-CPU broadcasts.
    pub from_host: Signal<In, Bits<SLICE_BITS>>,
    /// One bit set, from the lowest: right, left, up, down, front, back, the own link, the host.
    pub source: Signal<In, Bits<8>>,
    /// What came from that source.
    pub received: Signal<Out, Bits<SLICE_BITS>>,
    is: Sources,
    offered: DFF<Bits<SLICE_BITS>>,
    gathered: Signal<Local, Bits<SLICE_BITS>>,
    taken: DFF<Bits<SLICE_BITS>>,
}

impl Logic for Commuter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, offered, taken);
        if self.storing.val() {
            self.offered.d.next = self.from_mad.val();
        } else {
            self.offered.d.next = self.from_memory.val();
        }
        self.link.next = self.offered.q.val();

        self.gathered.next = 0.into();
        if (self.source.val() & self.is.right.val()) != 0 {
            self.gathered.next = self.gathered.val() | self.right.val();
        }
        if (self.source.val() & self.is.left.val()) != 0 {
            self.gathered.next = self.gathered.val() | self.left.val();
        }
        if (self.source.val() & self.is.up.val()) != 0 {
            self.gathered.next = self.gathered.val() | self.up.val();
        }
        if (self.source.val() & self.is.down.val()) != 0 {
            self.gathered.next = self.gathered.val() | self.down.val();
        }
        if (self.source.val() & self.is.front.val()) != 0 {
            self.gathered.next = self.gathered.val() | self.front.val();
        }
        if (self.source.val() & self.is.back.val()) != 0 {
            self.gathered.next = self.gathered.val() | self.back.val();
        }
        if (self.source.val() & self.is.own.val()) != 0 {
            self.gathered.next = self.gathered.val() | self.offered.q.val();
        }
        if (self.source.val() & self.is.host.val()) != 0 {
            self.gathered.next = self.gathered.val() | self.from_host.val();
        }
        self.taken.d.next = self.gathered.val();
        self.received.next = self.taken.q.val();
    }
}
