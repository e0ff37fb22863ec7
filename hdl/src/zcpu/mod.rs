//! The Z-CPU: runs the program, and hands the mesh a MAD word and an address on every clock.
//!
//! A word takes two clocks, and is in the instruction register during its clocks 0 and 1:
//!
//! ```text
//!  clock     0           1                    2             3            4
//!  fast      read A, X   compute, write
//!  branch    read A, X   decide               fetch target
//!  slow      read A, X   first half           second half   choose       write
//!  address               read base, index     first sum     second sum
//!  MAD word              first out            second out
//! ```
//!
//! So two read ports serve four operands, one write port serves two kinds of result, and a fast
//! result is in its register before the next word looks for it: nothing is forwarded.

mod address;
mod alu;
mod counters;
mod decode;
mod divider;
mod program;
mod registers;
mod sequence;
mod slow;

use rust_hdl::prelude::*;
use troop_spec::{
    ApeConfig,
    isa::{self, z_fields},
};

use self::{
    address::AddressUnit,
    alu::{Alu, Findings},
    counters::Counters,
    decode::{Decode, Decoded},
    program::Program,
    registers::{Registers, Write},
    sequence::Sequence,
    slow::Slow,
};
use crate::{
    mad::WordBits,
    mesh::Votes,
    parts::{ADDRESS_BITS, Stage, bundle},
};

/// The bits of a word's number in program memory.
pub(crate) const PC_BITS: usize = clog2(ApeConfig::MAX_PROGRAM_WORDS as usize);
const REGISTER_BITS: usize = z_fields::D.width as usize;

bundle! {
    /// What the host asks of the Z-CPU. Only `halt` and `reset` may come while it is not halted.
    pub struct Orders {
        /// One clock each.
        reset: Bit,
        start: Bit,
        halt: Bit,
        set_pc: Bit,
        set_budget: Bit,
        write_register: Bit,
        write_data: Bit,
        write_lane: Bit,
        /// Held while the host waits.
        read_lane: Bit,
        /// Which register, word or lane.
        index: Bits<ADDRESS_BITS>,
        value: Bits<32>,
    }
}

bundle! {
    /// What the host can see of the Z-CPU.
    pub struct View {
        running: Bit,
        /// Stopped for long enough that every pipeline is empty.
        halted: Bit,
        pc: Bits<PC_BITS>,
        next_pc: Bits<PC_BITS>,
        budget: Bits<32>,
        cycles: Bits<64>,
        flops: Bits<64>,
        /// When halted, what `index` names, within six clocks.
        register: Bits<32>,
        data: Bits<32>,
        lane: Bits<{ isa::LANE_BITS }>,
    }
}

bundle! {
    /// Why a word stopped the Z-CPU, and its operands; in its clock 2.
    pub struct Stop {
        trap: Bit,
        bounds: Bit,
        divide_by_zero: Bit,
        a: Bits<32>,
        x: Bits<32>,
    }
}

/// The controller of a mesh.
#[derive(LogicBlock, Default)]
pub struct Zcpu {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// What the host asks.
    pub orders: Orders<In>,
    /// What the host sees.
    pub view: View<Out>,
    /// A MAD word on every clock; zero while not running.
    pub mad_word: Signal<Out, WordBits>,
    /// Its address, two clocks after it.
    pub address: Signal<Out, Bits<32>>,
    /// The nodes' votes.
    pub votes: Votes<In>,
    /// A fault elsewhere: no further word is to begin.
    pub late_fault: Signal<In, Bit>,
    /// The Z-CPU's own reasons to stop.
    pub stop: Stop<Out>,
    sequence: Sequence,
    program: Program,
    decode: Decode,
    registers: Registers,
    alu: Alu,
    slow: Slow,
    addresses: AddressUnit,
    counters: Counters,
    stopped: Stage<Stop>,
}

impl Zcpu {
    /// A Z-CPU with these words of program and of data memory; the second is a power of two.
    pub fn new(program_words: u32, data_words: u32) -> Self {
        Self {
            program: Program::new(program_words),
            slow: Slow::new(data_words),
            ..Self::default()
        }
    }
}

impl Logic for Zcpu {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, sequence, program, decode, registers, slow, addresses, counters, stopped
        );
        Orders::join(&mut self.orders, &mut self.sequence.orders);
        self.sequence.taken.next = self.alu.taken.val();
        self.sequence.target.next = self.alu.target.val();
        self.sequence.last_word.next = self.late_fault.val()
            | self.decode.decoded.trap.val()
            | self.alu.bounds.val()
            | self.alu.divide_by_zero.val();

        Orders::join(&mut self.orders, &mut self.program.orders);
        self.program.second.next = self.sequence.second.val();
        self.program.fetch.next = self.sequence.pc.val();
        if self.sequence.running.val() {
            self.program.fetch.next = self.sequence.next_pc.val();
        }

        self.decode.word.next = self.program.word.val();
        self.decode.running.next = self.sequence.running.val();
        self.decode.second.next = self.sequence.second.val();
        self.decode.host_register.next = self.orders.index.val().get_bits::<REGISTER_BITS>(0);
        self.registers.first.next = self.decode.first_register.val();
        self.registers.other.next = self.decode.other_register.val();
        self.decode.first_value.next = self.registers.first_value.val();
        self.decode.other_value.next = self.registers.other_value.val();
        self.mad_word.next = self.decode.mad_word.val();

        Decoded::join(&mut self.decode.decoded, &mut self.alu.decoded);
        Votes::join(&mut self.votes, &mut self.alu.votes);
        Write::join(&mut self.alu.write, &mut self.registers.fast);

        Decoded::join(&mut self.decode.decoded, &mut self.slow.decoded);
        Findings::join(&mut self.alu.findings, &mut self.slow.findings);
        Orders::join(&mut self.orders, &mut self.slow.orders);
        self.slow.next_pc.next = self.sequence.next_pc.val();
        Write::join(&mut self.slow.write, &mut self.registers.slow);

        self.addresses.second.next = self.sequence.second.val();
        self.addresses.displacement.next = self.decode.displacement.val();
        self.addresses.mad_word.next = self.decode.mad_word.val();
        self.addresses.base.next = self.registers.first_value.val();
        self.addresses.index.next = self.registers.other_value.val();
        self.address.next = self.addresses.address.val();

        self.counters.reset.next = self.orders.reset.val();
        self.counters.running.next = self.sequence.running.val();
        self.counters.mad_word.next = self.decode.mad_word.val();

        self.stopped.d.trap.next = self.decode.decoded.trap.val();
        self.stopped.d.bounds.next = self.alu.bounds.val();
        self.stopped.d.divide_by_zero.next = self.alu.divide_by_zero.val();
        self.stopped.d.a.next = self.decode.decoded.a.val();
        self.stopped.d.x.next = self.decode.decoded.x.val();
        Stop::join(&mut self.stopped.q, &mut self.stop);

        self.view.running.next = self.sequence.running.val();
        self.view.halted.next = self.sequence.halted.val();
        self.view.pc.next = self.sequence.pc.val();
        self.view.next_pc.next = self.sequence.next_pc.val();
        self.view.budget.next = self.sequence.budget.val();
        self.view.cycles.next = self.counters.cycles.val();
        self.view.flops.next = self.counters.flops.val();
        self.view.register.next = self.decode.decoded.a.val();
        self.view.data.next = self.slow.write.value.val();
        self.view.lane.next = self.program.lane.val();
    }
}
