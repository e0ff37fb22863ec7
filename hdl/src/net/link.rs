//! A link. The original's nine wires change direction at a turn; an FPGA has no such wires, so here
//! each direction has nine of its own. They carry a *symbol*: a byte of data with bit 8 set, or else a
//! *mark*. An input that is not used is tied to zero, which is idle.

#![expect(missing_docs, reason = "`LogicInterface` derives public methods without any")]

use rust_hdl::prelude::*;
use troop_spec::net::{DATA, Mark, SYMBOL_BITS};

use crate::parts::constants;

/// What a link carries each way in one clock.
pub type Symbol = Bits<SYMBOL_BITS>;

// An output that selects nothing is idle, and `hdl_gen` takes no named constant for a bit's number.
const _: () = assert!(Mark::Idle.code() == 0 && DATA == 1 << 8);

/// The end of a link at which circuits start.
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "LinkEnd"]
pub struct LinkStart {
    /// A symbol on every clock, towards net-in.
    pub forward: Signal<Out, Symbol>,
    /// A symbol on every clock, towards net-out.
    pub backward: Signal<In, Symbol>,
}

/// The end at which they arrive: the signals of a [`LinkStart`], turned round.
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "LinkStart"]
pub struct LinkEnd {
    /// A symbol on every clock, towards net-in.
    pub forward: Signal<In, Symbol>,
    /// A symbol on every clock, towards net-out.
    pub backward: Signal<Out, Symbol>,
}

constants! {
    /// The marks, and the bit that makes a byte data.
    pub(super) struct Marks {
        data: Symbol = DATA,
        idle: Symbol = Mark::Idle.code(),
        start: Symbol = Mark::Start.code(),
        done: Symbol = Mark::Done.code(),
        hold: Symbol = Mark::Hold.code(),
        corrupt: Symbol = Mark::Corrupt.code(),
        busy: Symbol = Mark::Busy.code(),
        end: Symbol = Mark::End.code(),
        turn: Symbol = Mark::Turn.code(),
    }
}
