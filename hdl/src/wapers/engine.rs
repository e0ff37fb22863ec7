//! Carries out an order: a bare barrier, or some steps.
//!
//! ```text
//!  idle ─┬─ between ─┬─ putting ─ settling ─ meeting ─ between …
//!        │           └─ idle, if no step is left
//!        └─ meeting, for a bare barrier and before bytes
//! ```

use rust_hdl::prelude::*;
use troop_spec::{
    map::wapers::{Kind, order},
    wapers::{BARRIER_LINES, DATA_LINE},
};

use super::Levels;
use crate::parts::{Stage, Unpack, code, layout};

const _: () = assert!(DATA_LINE == 1 && matches!(BARRIER_LINES, [2, 4, 8]));

code! {
    /// A signal that can be compared with a [`Kind`].
    KindCode: Kind in order::KIND
}

layout! {
    /// An order, or what is left of one.
    struct Order {
        steps: Bits<6> = order::STEPS,
        kind: KindCode = order::KIND,
        flagged: Bit = order::FLAGGED,
        flag: Bit = order::FLAG,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Work {
    Idle,
    Between,
    /// At a step's first barrier.
    Putting,
    Settling,
    /// At any other.
    Meeting,
}

#[derive(LogicBlock, Default)]
pub struct Engine {
    pub clock: Signal<In, Clock>,
    pub seen: Levels<In>,
    pub settle: Signal<In, Bits<8>>,
    /// Takes `order` and `operand`, unless it is busy.
    pub start: Signal<In, Bit>,
    pub order: Signal<In, Bits<32>>,
    pub operand: Signal<In, Bits<32>>,
    /// Drops the order, and leaves the lines as they are.
    pub stop: Signal<In, Bit>,
    /// The lines that the port pulls low, and those that it is to pull from the next clock.
    pub pulls: Signal<In, Bits<4>>,
    pub next_pulls: Signal<Out, Bits<4>>,
    /// One clock each: the port is to drive the top byte of `result`; the order has ended.
    pub says: Signal<Out, Bit>,
    pub ends: Signal<Out, Bit>,
    pub busy: Signal<Out, Bit>,
    pub flag: Signal<Out, Bit>,
    pub result: Signal<Out, Bits<32>>,
    given: Unpack<Order>,
    left: Stage<Order>,
    work: DFF<Work>,
    shifter: DFF<Bits<32>>,
    pause: DFF<Bits<8>>,
    /// Another station's word is known to be less.
    outbid: DFF<Bit>,
    held: Signal<Local, Bits<3>>,
    to_hold: Signal<Local, Bits<3>>,
    passed: Signal<Local, Bit>,
    arrives: Signal<Local, Bit>,
    on_bus: Signal<Local, Bit>,
    heard: Signal<Local, Bit>,
    pulls_data: Signal<Local, Bit>,
}

impl Logic for Engine {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, left);
        dff_setup!(self, clock, work, shifter, pause, outbid);
        Order::join(&mut self.left.q, &mut self.left.d);
        self.given.word.next = self.order.val();
        self.held.next = self.pulls.val().get_bits::<3>(1);
        // The line that it waits for is the one before the line that it holds.
        self.passed.next = (((self.held.val() >> 1) | (self.held.val() << 2))
            & !self.seen.lines.val().get_bits::<3>(1))
            == 0;
        self.on_bus.next =
            (self.left.q.kind.val() == Kind::Hear) | (self.left.q.kind.val() == Kind::Say);
        self.heard.next = self.seen.lines.val().get_bit(0);
        self.pulls_data.next = self.pulls.val().get_bit(0);
        self.arrives.next = false;
        self.says.next = false;
        self.ends.next = false;

        match self.work.q.val() {
            Work::Idle => {
                if self.start.val() {
                    Order::join(&mut self.given.field, &mut self.left.d);
                    self.shifter.d.next = self.operand.val();
                    self.outbid.d.next = false;
                    self.arrives.next = (self.given.field.kind.val() == Kind::Hear)
                        | (self.given.field.kind.val() == Kind::Say)
                        | ((self.given.field.steps.val() == 0) & !self.given.field.flagged.val());
                    self.work.d.next = Work::Between;
                    if self.arrives.val() {
                        self.work.d.next = Work::Meeting;
                    }
                }
            }
            Work::Between => {
                self.arrives.next = true;
                self.pulls_data.next = false;
                self.work.d.next = Work::Putting;
                if self.left.q.flagged.val() {
                    self.pulls_data.next = !self.left.q.flag.val();
                } else if self.left.q.steps.val() == 0 {
                    self.arrives.next = false;
                    self.ends.next = true;
                    self.work.d.next = Work::Idle;
                } else if self.on_bus.val() {
                    self.says.next = self.left.q.kind.val() == Kind::Say;
                } else {
                    self.pulls_data.next = !self.shifter.q.val().get_bit(31) & !self.outbid.q.val();
                }
            }
            Work::Putting => {
                self.pause.d.next = self.settle.val();
                if self.passed.val() {
                    self.work.d.next = Work::Settling;
                }
            }
            Work::Settling => {
                self.pause.d.next = self.pause.q.val() - 1;
                if self.pause.q.val() == 0 {
                    self.arrives.next = true;
                    self.work.d.next = Work::Meeting;
                    self.left.d.steps.next = self.left.q.steps.val() - 1;
                    if self.left.q.flagged.val() {
                        self.left.d.steps.next = self.left.q.steps.val();
                        self.left.d.flagged.next = false;
                        self.left.d.flag.next = self.heard.val();
                    } else if self.on_bus.val() {
                        self.shifter.d.next =
                            (self.shifter.q.val() << 8) | bit_cast::<32, 8>(self.seen.bus.val());
                    } else {
                        self.shifter.d.next =
                            (self.shifter.q.val() << 1).replace_bit(0, self.heard.val());
                        if !self.heard.val() & !self.pulls_data.val() {
                            self.outbid.d.next = self.left.q.kind.val() == Kind::Least;
                        }
                    }
                }
            }
            Work::Meeting => {
                if self.passed.val() {
                    self.work.d.next = Work::Between;
                }
            }
        }

        self.to_hold.next = self.held.val();
        if self.arrives.val() {
            self.to_hold.next = (self.held.val() << 1) | (self.held.val() >> 2);
        }
        self.next_pulls.next =
            (bit_cast::<4, 3>(self.to_hold.val()) << 1).replace_bit(0, self.pulls_data.val());
        if self.stop.val() {
            self.work.d.next = Work::Idle;
            self.next_pulls.next = self.pulls.val();
        }
        self.busy.next = self.work.q.val() != Work::Idle;
        self.flag.next = self.left.q.flag.val();
        self.result.next = self.shifter.q.val();
    }
}
