//! Net-out and its FIFO as the host sees them, and the error line.

use rust_hdl::prelude::*;
use troop_spec::map::net::{
    fifo::{FIFO_CONTROL, FIFO_DATA, control},
    net_out::*,
};

use super::{
    attempts::{Leg, PhaseCode, Progress},
    orders::{CauseCode, Orders},
};
use crate::{
    net::words::{Count, Settings},
    parts::{Pack, Unpack, constants, layout},
    wishbone::Responder,
};

// Bit 9 of an address tells the queue's window from the registers.
const _: () = assert!(NO_QUEUE.words == 1 << 9 && (NO_QUEUE.base / 4) & 1 << 9 != 0);

constants! {
    /// The numbers of the registers.
    struct Numbers {
        operation: Bits<4> = BLOCK.number(NO_OPERATION),
        data: Bits<4> = BLOCK.number(NO_DATA),
        status: Bits<4> = BLOCK.number(NO_STATUS),
        state: Bits<4> = BLOCK.number(NO_STATE),
        ack: Bits<4> = BLOCK.number(NO_ACK),
        setting: Bits<4> = BLOCK.number(NO_CONFIG),
        station: Bits<4> = BLOCK.number(NO_STATION),
        clocks: Bits<4> = BLOCK.number(NO_CLOCKS),
        fifo_data: Bits<4> = BLOCK.number(FIFO_DATA),
        fifo_control: Bits<4> = BLOCK.number(FIFO_CONTROL),
    }
}

constants! {
    /// The values at power-up, and the limits of the settings.
    struct Given {
        setting: Bits<32> = CONFIG_VALUE,
        station: Bits<8> = STATION_VALUE,
        most_stages: Bits<3> = troop_spec::net::MAX_STAGES,
        least_patience: Bits<5> = MIN_PATIENCE,
    }
}

layout! {
    /// `NO_CONFIG`.
    struct Config {
        dummy_cycles: Bits<8> = config::DUMMY_CYCLES,
        stages: Bits<3> = config::STAGES,
        retries: Bits<8> = config::RETRIES,
        patience: Bits<5> = config::PATIENCE,
    }
}

layout! {
    /// `NO_STATE`.
    struct State {
        phase: PhaseCode = state::PHASE,
        busy: Bit = state::BUSY,
        error: CauseCode = state::ERROR,
        waiting: Bits<10> = state::WAITING,
        attempts: Bits<9> = state::ATTEMPTS,
    }
}

layout! {
    /// `FIFO_CONTROL` as it is written.
    struct Commands {
        reset: Bit = control::RESET,
        retransmit: Bit = control::RETRANSMIT,
    }
}

layout! {
    /// `FIFO_CONTROL` as it is read.
    struct Flags {
        empty: Bit = control::EMPTY,
        half_full: Bit = control::HALF_FULL,
        full: Bit = control::FULL,
        count: Count = control::COUNT,
    }
}

#[derive(LogicBlock, Default)]
pub struct Registers {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub wb: Responder,
    pub leg: Leg<Out>,
    pub progress: Progress<In>,
    pub settings: Settings<Out>,
    pub stages: Signal<Out, Bits<3>>,
    pub retries: Signal<Out, Bits<8>>,
    pub error: Signal<Out, Bit>,
    /// These five are the FIFO's.
    pub push: Signal<Out, Bit>,
    pub empty_fifo: Signal<Out, Bit>,
    pub fifo_count: Signal<In, Count>,
    pub fifo_half_full: Signal<In, Bit>,
    pub fifo_full: Signal<In, Bit>,
    /// These four are the queue's.
    pub pop: Signal<Out, Bit>,
    pub peek: Signal<Out, Bit>,
    pub queued: Signal<In, Bits<32>>,
    pub waiting: Signal<In, Bits<10>>,
    is: Numbers,
    given: Given,
    orders: Orders,
    wished: Unpack<Config>,
    tidied: Pack<Config>,
    setting: Unpack<Config>,
    commands: Unpack<Commands>,
    state: Pack<State>,
    flags: Pack<Flags>,
    /// How these two differ from their values at power-up.
    config_change: DFF<Bits<32>>,
    station_change: DFF<Bits<8>>,
    cause: DFF<CauseCode>,
    /// The FIFO's words have been sent. They stay in it for `retransmit`, until another is added.
    spent: DFF<Bit>,
    word: DFF<Bits<32>>,
    from_queue: DFF<Bit>,
    /// The words in the FIFO a clock ago, which is soon enough for the next request.
    loaded: DFF<Count>,
    done: DFF<Bit>,
    index: Signal<Local, Bits<4>>,
    request: Signal<Local, Bit>,
    /// It is for a register.
    asks: Signal<Local, Bit>,
    writes: Signal<Local, Bit>,
    misuse: Signal<Local, CauseCode>,
}

impl Logic for Registers {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            config_change,
            station_change,
            cause,
            spent,
            word,
            from_queue,
            done
        );
        self.index.next = self.wb.adr.val().get_bits::<4>(0);
        self.request.next = self.wb.cyc.val() & self.wb.stb.val() & !self.done.q.val();
        self.peek.next = self.wb.adr.val().get_bit(9);
        self.asks.next = self.request.val() & !self.peek.val();
        self.writes.next = self.asks.val() & self.wb.we.val();
        self.wished.word.next = self.wb.dat_w.val();
        self.commands.word.next = self.wb.dat_w.val();
        Config::join(&mut self.wished.field, &mut self.tidied.field);

        self.setting.word.next = self.config_change.q.val() ^ self.given.setting.val();
        self.settings.number.next = self.station_change.q.val() ^ self.given.station.val();
        self.settings.dummy_cycles.next = self.setting.field.dummy_cycles.val();
        self.settings.patience.next = self.setting.field.patience.val();
        self.stages.next = self.setting.field.stages.val();
        self.retries.next = self.setting.field.retries.val();
        self.error.next = self.cause.q.val() != Cause::None;

        self.flags.field.count.next = self.fifo_count.val();
        if self.spent.q.val() {
            self.flags.field.count.next = 0.into();
        }
        self.flags.field.empty.next = self.flags.field.count.val() == 0;
        self.flags.field.half_full.next = self.fifo_half_full.val() & !self.spent.q.val();
        self.flags.field.full.next = self.fifo_full.val() & !self.spent.q.val();

        self.orders.word.next = self.wb.dat_w.val();
        self.orders.given.next = self.writes.val() & (self.index.val() == self.is.operation.val());
        self.orders.reset.next = self.reset.val();
        self.orders.stopped.next = self.error.val();
        self.orders.phase.next = self.progress.phase.val();
        self.orders.stages.next = self.stages.val();
        self.loaded.clock.next = self.clock.val();
        self.loaded.d.next = self.flags.field.count.val();
        self.orders.loaded.next = self.loaded.q.val();
        Leg::join(&mut self.orders.leg, &mut self.leg);
        if self.orders.leg.start.val() & (self.orders.leg.words.val() != 0) {
            self.spent.d.next = true;
        }

        self.misuse.next = Cause::None.into();
        self.push.next = false;
        self.empty_fifo.next = false;
        self.pop.next = false;
        if self.orders.given.val() {
            self.misuse.next = self.orders.misuse.val();
        } else if self.writes.val()
            & ((self.index.val() == self.is.setting.val())
                | (self.index.val() == self.is.station.val()))
        {
            if self.progress.phase.val() != Phase::Idle {
                self.misuse.next = Cause::Busy.into();
            } else if self.index.val() == self.is.station.val() {
                self.station_change.d.next =
                    self.wb.dat_w.val().get_bits::<8>(0) ^ self.given.station.val();
            } else if (self.wished.field.stages.val() > self.given.most_stages.val())
                | (self.wished.field.patience.val() < self.given.least_patience.val())
            {
                self.misuse.next = Cause::Setting.into();
            } else {
                self.config_change.d.next = self.tidied.word.val() ^ self.given.setting.val();
            }
        } else if self.writes.val()
            & ((self.index.val() == self.is.fifo_data.val())
                | (self.index.val() == self.is.fifo_control.val()))
        {
            if self.progress.busy.val() {
                self.misuse.next = Cause::Busy.into();
            } else if self.index.val() == self.is.fifo_control.val() {
                self.empty_fifo.next = self.commands.field.reset.val();
                if self.commands.field.retransmit.val() {
                    self.spent.d.next = false;
                }
            } else if self.flags.field.full.val() {
                self.misuse.next = Cause::Overflow.into();
            } else {
                self.push.next = true;
                self.empty_fifo.next = self.spent.q.val();
                self.spent.d.next = false;
            }
        } else if self.asks.val() & !self.wb.we.val() & (self.index.val() == self.is.data.val()) {
            self.pop.next = self.waiting.val() != 0;
            if !self.pop.val() {
                self.misuse.next = Cause::Underflow.into();
            }
        }

        if self.orders.leg.abort.val() {
            self.cause.d.next = Cause::None.into();
        } else if !self.error.val() {
            self.cause.d.next = self.misuse.val();
            if self.progress.unreachable.val() {
                self.cause.d.next = Cause::Unreachable.into();
            } else if self.progress.timed_out.val() {
                self.cause.d.next = Cause::Timeout.into();
            }
        }

        self.state.field.phase.next = self.progress.phase.val();
        self.state.field.busy.next = self.progress.busy.val();
        self.state.field.error.next = self.cause.q.val();
        self.state.field.waiting.next = self.waiting.val();
        self.state.field.attempts.next = self.progress.attempts.val();
        if self.asks.val() {
            self.word.d.next = 0.into();
            if self.index.val() == self.is.status.val() {
                self.word.d.next = self.progress.status.val();
            } else if self.index.val() == self.is.state.val() {
                self.word.d.next = self.state.word.val();
            } else if self.index.val() == self.is.ack.val() {
                self.word.d.next = bit_cast::<32, 1>(self.progress.ack.val().into());
            } else if self.index.val() == self.is.setting.val() {
                self.word.d.next = self.setting.word.val();
            } else if self.index.val() == self.is.station.val() {
                self.word.d.next = bit_cast::<32, 8>(self.settings.number.val());
            } else if self.index.val() == self.is.clocks.val() {
                self.word.d.next = self.progress.clocks.val();
            } else if self.index.val() == self.is.fifo_control.val() {
                self.word.d.next = self.flags.word.val();
            }
        }
        self.from_queue.d.next = self.pop.val() | self.peek.val();
        self.done.d.next = self.request.val();
        self.wb.ack.next = self.done.q.val();
        self.wb.dat_r.next = self.word.q.val();
        if self.from_queue.q.val() {
            self.wb.dat_r.next = self.queued.val();
        }
    }
}
