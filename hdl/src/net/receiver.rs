//! Turns a frame's symbols back into a header and words, and checks them.

use rust_hdl::prelude::*;

use super::{
    crc::Crc,
    receive_register::Received,
    watchdog::{Quiet, Watchdog},
    words::{Count, Header},
};
use crate::parts::{Unpack, bundle};

bundle! {
    /// A frame's body, as it arrives. Nothing tells its CRC from a word, so that comes too.
    pub struct Body {
        /// For one clock: `word` is the one at `length`.
        valid: Bit,
        word: Bits<32>,
        /// The words before the latest; so in the end, those of the body.
        length: Count,
    }
}

/// It takes one frame while `listen` is high, and keeps its findings until `listen` falls.
#[derive(LogicBlock, Default)]
pub struct Receiver {
    pub clock: Signal<In, Clock>,
    pub listen: Signal<In, Bit>,
    pub dummy_cycles: Signal<In, Bits<8>>,
    pub received: Received<In>,
    /// From two clocks after its last byte.
    pub header: Header<Out>,
    pub body: Body<Out>,
    /// The frame has ended, stalled, or grown too long.
    pub ended: Signal<Out, Bit>,
    pub intact: Signal<Out, Bit>,
    crc: Crc,
    fields: Unpack<Header>,
    shifter: DFF<Bits<32>>,
    index: DFF<Bits<2>>,
    whole: DFF<Bit>,
    /// The words so far, the header among them.
    count: DFF<Count>,
    first: DFF<Bits<32>>,
    gap: DFF<Quiet>,
    watchdog: Watchdog,
    over: DFF<Bit>,
    sound: DFF<Bit>,
    closes: Signal<Local, Bit>,
}

impl Logic for Receiver {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, crc);
        dff_setup!(self, clock, shifter, index, whole, count, first, gap, over, sound);
        self.crc.data.next = self.received.byte.val();
        self.crc.feed.next = self.received.data.val();
        self.crc.clear.next = !self.listen.val();
        self.body.length.next = self.count.q.val() - 2;
        self.closes.next = self.received.turn.val() | self.received.end.val();

        self.watchdog.dummy_cycles.next = self.dummy_cycles.val();
        self.watchdog.clocks.next = self.gap.q.val();

        self.whole.d.next = false;
        if !self.listen.val() {
            self.index.d.next = 0.into();
            self.count.d.next = 0.into();
            self.gap.d.next = 0.into();
            self.over.d.next = false;
        } else if !self.over.q.val() {
            self.gap.d.next = self.gap.q.val() + 1;
            if self.received.data.val() {
                self.gap.d.next = 0.into();
                self.shifter.d.next =
                    (self.shifter.q.val() << 8) | bit_cast::<32, 8>(self.received.byte.val());
                self.index.d.next = self.index.q.val() + 1;
                if self.index.q.val() == 3 {
                    self.whole.d.next = true;
                    self.count.d.next = self.count.q.val() + 1;
                }
            }
            self.over.d.next =
                self.closes.val() | self.watchdog.expired.val() | (self.count.q.val() == 259);
            self.sound.d.next = self.closes.val()
                & self.crc.checks.val()
                & (self.index.q.val() == 0)
                & (self.body.length.val() <= 256);
        }
        if self.whole.q.val() & (self.count.q.val() == 1) {
            self.first.d.next = self.shifter.q.val();
        }

        self.fields.word.next = self.first.q.val();
        Header::join(&mut self.fields.field, &mut self.header);
        self.body.valid.next = self.whole.q.val() & !self.body.length.val().get_bit(8);
        self.body.word.next = self.shifter.q.val();
        self.ended.next = self.over.q.val();
        self.intact.next = self.sound.q.val();
    }
}
