//! SDRAM: its controller, and the start-up that finds the sampling phase and tests the chip.
//!
//! ```text
//!  client ───────────────┬─ controller ─ lanes ─ pins
//!  wb ─ registers ─ start-up
//! ```
//!
//! Start-up has the controller to itself until it has passed, and for ever if it fails.

mod controller;
mod lanes;
pub mod port;
mod registers;
mod startup;

use rust_hdl::prelude::*;
use troop_spec::sdram::{Chip, timing::MAX_HZ};

use self::{
    controller::{Controller, Order},
    lanes::Lanes,
    port::{Request, Response},
    registers::Registers,
    startup::{Experiment, Findings, Startup},
};
use crate::{parts::Parameter, wishbone::Responder};

/// Counts the steps in which the PLL moves the chip's clock.
pub type Phase = Bits<9>;

/// What goes to and from the registers in the pads, and the PLL.
#[derive(Clone, Debug, Default, LogicInterface)]
pub struct Pins {
    /// RAS#, CAS# and WE#, from the high bit down, with a one for a low level.
    pub command: Signal<Out, Bits<3>>,
    /// BA0 and BA1.
    pub bank: Signal<Out, Bits<2>>,
    /// A0 and up.
    pub address: Signal<Out, Bits<13>>,
    /// The data pins are to be driven with `written`.
    pub drive: Signal<Out, Bit>,
    /// The beat to write.
    pub written: Signal<Out, Bits<32>>,
    /// The levels of the data pins at the last edge.
    pub sampled: Signal<In, Bits<32>>,
    /// Each pulse delays the chip's clock by one of `phases` parts of its period. It begins half a
    /// period after the station's.
    pub step: Signal<Out, Bit>,
    /// The steps in one period of the chip's clock.
    pub phases: Signal<In, Phase>,
    /// For simulation, where the whole would take minutes: start-up tests and clears only the 64
    /// beats at 0 and at each power of two.
    pub brief: Signal<In, Bit>,
    /// Constant: the chip's data pins. By this and the next three a simulator chooses its model.
    pub data_bits: Signal<Out, Bits<6>>,
    /// Constant: the bits of a row's number.
    pub row_bits: Signal<Out, Bits<4>>,
    /// Constant: the bits of a column's number.
    pub column_bits: Signal<Out, Bits<4>>,
    /// Constant: the clock that it was built for.
    pub hertz: Signal<Out, Bits<32>>,
}

/// One chip, as its client and the host see it.
#[derive(LogicBlock, Default)]
pub struct Sdram {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// Start-up does not begin while this is high, as it must be until the clock is steady. Later it
    /// does nothing.
    pub reset: Signal<In, Bit>,
    /// From the client.
    pub request: Request<In>,
    /// To the client.
    pub response: Response<Out>,
    /// The registers. Of an address it looks at the low three bits, and answers in one clock.
    pub wb: Responder,
    /// The pads.
    pub pins: Pins,
    controller: Controller,
    lanes: Lanes,
    startup: Startup,
    registers: Registers,
    /// The reset, which comes from across the chip, a clock late and inverted: it is low at power-up.
    released: DFF<Bit>,
    data_bits: Parameter<6>,
    row_bits: Parameter<4>,
    column_bits: Parameter<4>,
    hertz: Parameter<32>,
}

impl Sdram {
    /// One for a clock between [`MIN_HZ`](troop_spec::sdram::timing::MIN_HZ) and [`MAX_HZ`]; 0 stands
    /// for the latter.
    pub fn new(chip: Chip, clock_hz: u32) -> Self {
        let hertz = if clock_hz == 0 { MAX_HZ } else { clock_hz };
        Self {
            controller: Controller::new(chip, hertz),
            lanes: Lanes::new(chip),
            startup: Startup::new(chip, hertz),
            data_bits: Parameter::new(chip.data_bits),
            row_bits: Parameter::new(chip.row_bits),
            column_bits: Parameter::new(chip.column_bits),
            hertz: Parameter::new(hertz),
            ..Self::default()
        }
    }
}

impl Logic for Sdram {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, controller, lanes, startup, registers, released);
        Responder::link(&mut self.wb, &mut self.registers.wb);
        Findings::join(&mut self.startup.findings, &mut self.registers.findings);
        Experiment::join(&mut self.registers.experiment, &mut self.startup.experiment);
        self.released.d.next = !self.reset.val();
        self.startup.reset.next = !self.released.q.val();
        self.startup.phases.next = self.pins.phases.val();
        self.startup.brief.next = self.pins.brief.val();
        self.pins.step.next = self.startup.step.val();

        self.controller.initialise.next = self.startup.initialise.val();
        self.controller.mode.next = self.startup.mode.val();
        self.controller.hold.next = self.startup.hold.val();
        self.startup.refreshing.next = self.controller.refreshing.val();
        self.startup.settled.next = self.controller.settled.val();
        self.lanes.delay.next = self.startup.delay.val();

        if self.startup.ready.val() {
            Request::join(&mut self.request, &mut self.controller.request);
            self.lanes.write_data.next = self.request.write_data.val();
        } else {
            Request::join(&mut self.startup.request, &mut self.controller.request);
            self.lanes.write_data.next = self.startup.request.write_data.val();
        }
        self.startup.response.accept.next = self.controller.accept.val();
        self.startup.response.take.next = self.controller.order.writes.val();
        self.startup.response.read_valid.next = self.lanes.read_valid.val();
        self.startup.response.read_data.next = self.lanes.read_data.val();
        self.startup.response.ready.next = true;
        self.startup.response.failed.next = false;
        self.response.accept.next = self.startup.ready.val() & self.controller.accept.val();
        self.response.take.next = self.startup.ready.val() & self.controller.order.writes.val();
        self.response.read_valid.next = self.startup.ready.val() & self.lanes.read_valid.val();
        self.response.read_data.next = self.lanes.read_data.val();
        self.response.ready.next = self.startup.ready.val();
        self.response.failed.next = self.startup.failed.val();

        Order::join(&mut self.controller.order, &mut self.lanes.order);
        self.lanes.sampled.next = self.pins.sampled.val();
        self.pins.command.next = self.lanes.sent.command.val();
        self.pins.bank.next = self.lanes.sent.bank.val();
        self.pins.address.next = self.lanes.sent.address.val();
        self.pins.drive.next = self.lanes.sent.writes.val();
        self.pins.written.next = self.lanes.written.val();
        self.pins.data_bits.next = self.data_bits.val();
        self.pins.row_bits.next = self.row_bits.val();
        self.pins.column_bits.next = self.column_bits.val();
        self.pins.hertz.next = self.hertz.val();
    }
}
