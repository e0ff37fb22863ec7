//! Keeps net-out's latest attempts, each with the clock in which it ended.

use rust_hdl::prelude::*;
use troop_spec::map::net::log::*;

use super::{net_out::Attempt, words::KindCode};
use crate::{
    parts::{ADDRESS_BITS, Pack, Ram, constants, layout},
    wishbone::Responder,
};

const INDEX_BITS: usize = clog2(ENTRIES as usize);
const DETAIL_BITS: usize = (detail::STAGES.offset + detail::STAGES.width) as usize;

constants! {
    /// The numbers of the registers, and of the windows.
    struct Numbers {
        count: Bits<2> = BLOCK.number(LOG_COUNT),
        now_low: Bits<2> = BLOCK.number(LOG_NOW_LOW),
        now_high: Bits<2> = BLOCK.number(LOG_NOW_HIGH),
        statuses: Bits<2> = (LOG_STATUSES.base - BLOCK.base) / (4 * ENTRIES),
        clocks: Bits<2> = (LOG_CLOCKS.base - BLOCK.base) / (4 * ENTRIES),
        details: Bits<2> = (LOG_DETAILS.base - BLOCK.base) / (4 * ENTRIES),
    }
}

layout! {
    /// A word of `LOG_DETAILS`.
    struct Detail {
        clocks_high: Bits<8> = detail::CLOCKS_HIGH,
        kind: KindCode = detail::KIND,
        stages: Bits<3> = detail::STAGES,
    }
}

/// Of an address it looks at the low eleven bits, and answers in two clocks.
#[derive(LogicBlock, Default)]
pub struct Log {
    pub clock: Signal<In, Clock>,
    pub wb: Responder,
    pub latest: Attempt<In>,
    is: Numbers,
    detail: Pack<Detail>,
    statuses: Ram<Bits<32>, { ENTRIES as usize }>,
    clocks: Ram<Bits<32>, { ENTRIES as usize }>,
    details: Ram<Bits<DETAIL_BITS>, { ENTRIES as usize }>,
    count: DFF<Bits<32>>,
    now: DFF<Bits<{ CLOCK_BITS as usize }>>,
    tail: Signal<Local, Bits<ADDRESS_BITS>>,
    index: Signal<Local, Bits<ADDRESS_BITS>>,
    window: Signal<Local, Bits<2>>,
    reading: DFF<Bit>,
    word: DFF<Bits<32>>,
    done: DFF<Bit>,
}

// `hdl_gen` takes no named constant for a bit's number.
const _: () = assert!(INDEX_BITS == 9);

impl Logic for Log {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, statuses, clocks, details, reading, word, done);
        dff_setup!(self, clock, count, now);
        self.now.d.next = self.now.q.val() + 1;
        if self.latest.ended.val() {
            self.count.d.next = self.count.q.val() + 1;
        }
        self.detail.field.clocks_high.next = self.now.q.val().get_bits::<8>(32);
        self.detail.field.kind.next = self.latest.kind.val();
        self.detail.field.stages.next = self.latest.stages.val();

        self.tail.next = self.count.q.val().get_bits::<ADDRESS_BITS>(0);
        self.index.next = self.wb.adr.val().get_bits::<ADDRESS_BITS>(0);
        self.statuses.write.next = self.latest.ended.val();
        self.statuses.write_address.next = self.tail.val();
        self.statuses.write_data.next = self.latest.status.val();
        self.statuses.read_address.next = self.index.val();
        self.clocks.write.next = self.latest.ended.val();
        self.clocks.write_address.next = self.tail.val();
        self.clocks.write_data.next = self.now.q.val().get_bits::<32>(0);
        self.clocks.read_address.next = self.index.val();
        self.details.write.next = self.latest.ended.val();
        self.details.write_address.next = self.tail.val();
        self.details.write_data.next = self.detail.word.val().get_bits::<DETAIL_BITS>(0);
        self.details.read_address.next = self.index.val();

        self.window.next = self.wb.adr.val().get_bits::<2>(9);
        self.word.d.next = 0.into();
        if self.window.val() == self.is.statuses.val() {
            self.word.d.next = self.statuses.read_data.val();
        } else if self.window.val() == self.is.clocks.val() {
            self.word.d.next = self.clocks.read_data.val();
        } else if self.window.val() == self.is.details.val() {
            self.word.d.next = bit_cast::<32, DETAIL_BITS>(self.details.read_data.val());
        } else if self.index.val().get_bits::<2>(0) == self.is.count.val() {
            self.word.d.next = self.count.q.val();
        } else if self.index.val().get_bits::<2>(0) == self.is.now_low.val() {
            self.word.d.next = self.now.q.val().get_bits::<32>(0);
        } else if self.index.val().get_bits::<2>(0) == self.is.now_high.val() {
            self.word.d.next = bit_cast::<32, 8>(self.now.q.val().get_bits::<8>(32));
        }
        self.reading.d.next =
            self.wb.cyc.val() & self.wb.stb.val() & !self.reading.q.val() & !self.done.q.val();
        self.done.d.next = self.reading.q.val();
        self.wb.dat_r.next = self.word.q.val();
        self.wb.ack.next = self.done.q.val();
    }
}
