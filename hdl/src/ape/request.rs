//! Where in the APE core a bus address leads.

use rust_hdl::prelude::*;
use troop_spec::{ApeConfig, isa::LANES, map::ape::*};

use crate::{
    parts::{ADDRESS_BITS, Stage, bundle, constants},
    wishbone::Span,
};

/// The bits of a register's number within the block.
pub const NUMBER_BITS: usize = clog2(BLOCK.registers.len());

constants! {
    /// The numbers of the registers.
    pub struct Numbers {
        control: Bits<NUMBER_BITS> = BLOCK.number(CONTROL),
        status: Bits<NUMBER_BITS> = BLOCK.number(STATUS),
        budget: Bits<NUMBER_BITS> = BLOCK.number(BUDGET),
        pc: Bits<NUMBER_BITS> = BLOCK.number(PC),
        next_pc: Bits<NUMBER_BITS> = BLOCK.number(NEXT_PC),
        trap_code: Bits<NUMBER_BITS> = BLOCK.number(TRAP_CODE),
        fault_pc: Bits<NUMBER_BITS> = BLOCK.number(FAULT_PC),
        fault_value: Bits<NUMBER_BITS> = BLOCK.number(FAULT_VALUE),
        fault_node: Bits<NUMBER_BITS> = BLOCK.number(FAULT_NODE),
        cycles_low: Bits<NUMBER_BITS> = BLOCK.number(CYCLES_LOW),
        cycles_high: Bits<NUMBER_BITS> = BLOCK.number(CYCLES_HIGH),
        flops_low: Bits<NUMBER_BITS> = BLOCK.number(FLOPS_LOW),
        flops_high: Bits<NUMBER_BITS> = BLOCK.number(FLOPS_HIGH),
        trap_flags: Bits<NUMBER_BITS> = BLOCK.number(TRAP_FLAGS),
        node: Bits<NUMBER_BITS> = BLOCK.number(NODE),
        node_status: Bits<NUMBER_BITS> = BLOCK.number(NODE_STATUS),
        flip_data: Bits<NUMBER_BITS> = BLOCK.number(FLIP_DATA),
        flip_check: Bits<NUMBER_BITS> = BLOCK.number(FLIP_CHECK),
        stall_low: Bits<NUMBER_BITS> = BLOCK.number(STALL_LOW),
        stall_high: Bits<NUMBER_BITS> = BLOCK.number(STALL_HIGH),
        fill_address: Bits<NUMBER_BITS> = BLOCK.number(FILL_ADDRESS),
        fill_value: Bits<NUMBER_BITS> = BLOCK.number(FILL_VALUE),
        fill_count: Bits<NUMBER_BITS> = BLOCK.number(FILL_COUNT),
    }
}

bundle! {
    /// A request, decoded. An address that leads nowhere sets none of the bits that name a place.
    pub struct Request {
        write: Bit,
        /// The number of the word within its place.
        index: Bits<ADDRESS_BITS>,
        number: Bits<NUMBER_BITS>,
        /// A bit for each register, of which that one is set.
        chosen: Bits<{ 1 << NUMBER_BITS }>,
        value: Bits<32>,
        register: Bit,
        z_register: Bit,
        mad_register: Bit,
        data: Bit,
        program: Bit,
        node_memory: Bit,
        broadcast: Bit,
        /// A register that only a node can answer for.
        node_status: Bit,
    }
}

/// `request` follows the bus by one clock.
#[derive(LogicBlock, Default)]
pub struct RequestDecoder {
    pub clock: Signal<In, Clock>,
    pub write: Signal<In, Bit>,
    pub address: Signal<In, Bits<30>>,
    pub value: Signal<In, Bits<32>>,
    /// The request is a fill's, and reaches no register.
    pub fills: Signal<In, Bit>,
    /// The memories end where their caches do.
    pub shrunk: Signal<In, Bit>,
    pub request: Request<Out>,
    of: Numbers,
    /// In the order of the places in a request.
    spans: [Span; 7],
    /// The last four, as far as they lie on the chip.
    on_chip: [Span; 4],
    stage: Stage<Request>,
}

impl RequestDecoder {
    pub fn new(config: &ApeConfig, on_chip: &ApeConfig) -> Self {
        let memories = |config: &ApeConfig| {
            [
                Span::new(DATA.base, config.data_words),
                Span::new(PROGRAM.base, config.program_words * LANES as u32),
                Span::new(NODE_MEMORY.base, config.node_words),
                Span::new(BROADCAST.base, config.node_words),
            ]
        };
        let [data, program, node_memory, broadcast] = memories(config);
        let spans = [
            Span::new(BLOCK.base, BLOCK.registers.len() as u32),
            Span::new(Z_REGISTERS.base, Z_REGISTERS.words),
            Span::new(MAD_REGISTERS.base, MAD_REGISTERS.words),
            data,
            program,
            node_memory,
            broadcast,
        ];
        Self { spans, on_chip: memories(on_chip), ..Self::default() }
    }
}

impl Logic for RequestDecoder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, stage);
        for i in 0..7 {
            self.spans[i].address.next = self.address.val();
        }
        for i in 0..4 {
            self.on_chip[i].address.next = self.address.val();
        }
        self.stage.d.write.next = self.write.val();
        self.stage.d.index.next = self.address.val().get_bits::<ADDRESS_BITS>(0);
        self.stage.d.number.next = self.address.val().get_bits::<NUMBER_BITS>(0);
        self.stage.d.chosen.next = bit_cast::<32, 1>(self.spans[0].hit.val().into())
            << self.address.val().get_bits::<NUMBER_BITS>(0);
        self.stage.d.value.next = self.value.val();
        self.stage.d.register.next = self.spans[0].hit.val() & !self.fills.val();
        self.stage.d.z_register.next = self.spans[1].hit.val();
        self.stage.d.mad_register.next = self.spans[2].hit.val();
        self.stage.d.data.next = self.spans[3].hit.val();
        self.stage.d.program.next = self.spans[4].hit.val();
        self.stage.d.node_memory.next = self.spans[5].hit.val();
        self.stage.d.broadcast.next = self.spans[6].hit.val();
        if self.shrunk.val() {
            self.stage.d.data.next = self.on_chip[0].hit.val();
            self.stage.d.program.next = self.on_chip[1].hit.val();
            self.stage.d.node_memory.next = self.on_chip[2].hit.val();
            self.stage.d.broadcast.next = self.on_chip[3].hit.val();
        }
        self.stage.d.node_status.next = self.spans[0].hit.val()
            & (self.address.val().get_bits::<NUMBER_BITS>(0) == self.of.node_status.val());
        Request::join(&mut self.stage.q, &mut self.request);
    }
}
