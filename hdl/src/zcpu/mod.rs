//! The Z-CPU: runs the program, and hands the mesh a MAD word and an address on every clock.
//!
//! A word takes two clocks, and is in the instruction register during its clocks 0 and 1:
//!
//! ```text
//!  clock     0           1                    2             3            4        5
//!  fast      read A, X   compute              write
//!  branch    read A, X   decide               fetch target
//!  slow      read A, X   first half           second half   choose       collect  write
//!  address               read base, index     first sum     second sum
//!  MAD word              first out            second out
//! ```
//!
//! So two read ports serve four operands, and one write port serves two kinds of result. Only a fast
//! result is forwarded, to the next word's A and X.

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

pub(crate) use self::slow::DataAccess;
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
/// The bits of a register's number.
pub(crate) const REGISTER_BITS: usize = z_fields::D.width as usize;

bundle! {
    /// What the host asks of the Z-CPU. Only `halt` and `reset` may come while it is not halted.
    pub struct Orders {
        /// For one clock: clears `pc` and the counters.
        reset: Bit,
        /// For one clock: runs from `pc`.
        start: Bit,
        /// For one clock: stops between two words.
        halt: Bit,
        /// For one clock: `pc` takes `value`.
        set_pc: Bit,
        /// For one clock: the budget takes `value`.
        set_budget: Bit,
        /// For one clock: register `index` takes `value`.
        write_register: Bit,
        /// For one clock: word `index` of data memory takes `value`.
        write_data: Bit,
        /// For one clock: lane `index` of program memory takes `value`. A word has eight lanes of 18 bits.
        write_lane: Bit,
        /// Held while the host waits for lane `index`.
        read_lane: Bit,
        /// Which register, word or lane.
        index: Bits<ADDRESS_BITS>,
        /// What is to be set or written.
        value: Bits<32>,
    }
}

bundle! {
    /// What the host can see of the Z-CPU.
    pub struct View {
        /// A word is running.
        running: Bit,
        /// Stopped for long enough that every pipeline is empty.
        halted: Bit,
        /// The word that is running, or is the next to.
        pc: Bits<PC_BITS>,
        /// The word after that, which may be the target of a branch.
        next_pc: Bits<PC_BITS>,
        /// The words that it may still run.
        budget: Bits<32>,
        /// The clocks for which it has run.
        cycles: Bits<64>,
        /// The floating-point operations that it has given each node.
        flops: Bits<64>,
        /// When halted, register `index`, within six clocks.
        register: Bits<32>,
        /// When halted, word `index` of data memory, within six clocks.
        data: Bits<32>,
        /// When halted, lane `index` of program memory, within six clocks of `read_lane`.
        lane: Bits<{ isa::LANE_BITS }>,
    }
}

bundle! {
    /// Why a word stopped the Z-CPU, and its operands; in its clock 2.
    pub struct Stop {
        /// The word was a trap.
        trap: Bit,
        /// It failed a check of bounds.
        bounds: Bit,
        /// It divided by zero.
        divide_by_zero: Bit,
        /// Its operand A.
        a: Bits<32>,
        /// Its operand X.
        x: Bits<32>,
    }
}

bundle! {
    /// What a cache of program memory sees.
    pub struct Fetch {
        /// The word being read. In a word's clock 0 and while none runs it is the next to run, but
        /// for `read_lane`.
        word: Bits<ADDRESS_BITS>,
        /// That word would run, were it not for `stall`.
        waiting: Bit,
    }
}

bundle! {
    /// How caches hold the Z-CPU back. While it stalls it takes the orders for memories and registers.
    pub struct Restraint {
        /// In a word's clock 1, or while none runs: the next must wait.
        stall: Bit,
        /// The word that waits is not to run at all.
        abandon: Bit,
        /// Words that have run are still unfinished, so it has not halted.
        backlog: Bit,
        /// In a load's or store's clock 3: it is to do nothing.
        missed: Bit,
    }
}

/// The controller of a mesh.
#[derive(LogicBlock, Default)]
pub struct Zcpu {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// What the host asks; only `halt` and `reset` may come unless it is halted.
    pub orders: Orders<In>,
    /// What the host sees.
    pub view: View<Out>,
    /// A MAD word on every clock; zero while not running.
    pub mad_word: Signal<Out, WordBits>,
    /// Its address, two clocks after it.
    pub address: Signal<Out, Bits<32>>,
    /// The nodes' votes, from clock 7 of a `test`.
    pub votes: Votes<In>,
    /// A fault elsewhere: no further word is to begin.
    pub late_fault: Signal<In, Bit>,
    /// The Z-CPU's own reasons to stop, in a word's clock 2.
    pub stop: Stop<Out>,
    /// For caches. This and the next two are empty without them.
    pub(crate) restraint: Vec<Restraint<In>>,
    pub(crate) fetch: Vec<Fetch<Out>>,
    pub(crate) access: Vec<DataAccess<Out>>,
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

    /// The same, whose memories are caches.
    pub(crate) fn cached(program_words: u32, data_words: u32) -> Self {
        Self {
            restraint: vec![Restraint::default()],
            fetch: vec![Fetch::default()],
            access: vec![DataAccess::default()],
            ..Self::new(program_words, data_words)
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
        self.program.fetch.next = self.sequence.fetch.val();

        self.decode.word.next = self.program.word.val();
        self.decode.running.next = self.sequence.running.val();
        self.decode.second.next = self.sequence.second.val();
        self.decode.host_register.next = self.orders.index.val().get_bits::<REGISTER_BITS>(0);
        self.registers.first.next = self.decode.first_register.val();
        self.registers.other.next = self.decode.other_register.val();
        self.decode.first_value.next = self.registers.first_value.val();
        self.decode.other_value.next = self.registers.other_value.val();
        Write::join(&mut self.registers.latest, &mut self.decode.latest);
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

        self.sequence.stall.next = false;
        self.sequence.abandon.next = false;
        self.sequence.backlog.next = false;
        self.slow.missed.next = false;
        for i in 0..self.restraint.len() {
            self.sequence.stall.next = self.restraint[i].stall.val();
            self.sequence.abandon.next = self.restraint[i].abandon.val();
            self.sequence.backlog.next = self.restraint[i].backlog.val();
            self.slow.missed.next = self.restraint[i].missed.val();
            self.fetch[i].word.next = self.program.read.val();
            self.fetch[i].waiting.next = self.sequence.waiting.val();
            DataAccess::join(&mut self.slow.access, &mut self.access[i]);
        }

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
