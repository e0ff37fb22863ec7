//! The APE core's registers and memories.
//!
//! While the core runs or fills, it takes `halt` and reads of its registers other than `node_status`. Any
//! other access from its first register to the end of `broadcast` is refused, even one that leads
//! nowhere: a write is dropped, a read gives zero, and `status.refused` is set.
//! At power-up it is halted, and every register and memory holds zero but for `f1` and `next_pc`.

use crate::{
    field::{codes, fields},
    isa::{LANES, MadReg, ZReg, address::LOCAL_BITS, raised},
};

fields! {
    /// The commands of [`CONTROL`]. Those given together act in the order of their bits.
    control {
        /// Zeroes `pc` and the counters, empties the condition stacks, and clears the nodes' flags
        /// and counts of corrections. Memories and register files are kept.
        RESET "reset" = 0..1;
        /// Clears every node's exception flags.
        CLEAR_FLAGS "clear_flags" = 1..2;
        /// Clears `trapped`, `refused` and `fault`, as `reset` and `start` also do.
        ACKNOWLEDGE "acknowledge" = 2..3;
        /// Runs from `pc` until a trap, a fault, a halt or the end of the budget.
        START "start" = 3..4;
        /// Halts a running core after the word in hand; given with `start`, after one word. It ends
        /// a fill.
        HALT "halt" = 4..5;
    }
}

fields! {
    /// The fields of [`STATUS`].
    status {
        /// The core has stopped and its pipelines are empty. The other fields are then final.
        HALTED "halted" = 0..1;
        /// The last word run held a `trap`.
        TRAPPED "trapped" = 1..2;
        /// An access was refused because the core was running.
        REFUSED "refused" = 2..3;
        /// The code of the fault, or 0.
        FAULT "fault" = 4..7;
    }
}

fields! {
    /// The fields of [`NODE_STATUS`].
    node_status {
        /// The sticky exception flags.
        FLAGS "flags" = 0..5;
        /// No `where` disables the node.
        ENABLED "enabled" = 8..9;
        /// The words that reached this node with one wrong bit; it stops at 255.
        CORRECTED "corrected" = 16..24;
    }
}

codes! {
    /// Why the core stopped against the program's will.
    ///
    /// The last three come late (see [`FAULT_DELAY`](crate::isa::timing::FAULT_DELAY)). Of those the
    /// one from the earliest MAD word is kept, and then the lowest code and the lowest node. It
    /// replaces either of the first two, which cannot be older.
    Fault {
        /// `check` or `index` failed. `fault_value` is its register A.
        Bounds "bounds" = 1,
        /// `divide` was given zero. `fault_value` is the dividend.
        DivideByZero "divide_by_zero" = 2,
        /// A load or store had a bad top byte or lay past the end of node memory. `fault_value` is
        /// the address. Memory is unchanged, and the register of a load holds no defined value.
        Address "address" = 3,
        /// A word with two wrong bits reached `fault_node`, from the address in `fault_value`. A read
        /// by the host raises it too, if no fault stands.
        Memory "memory" = 4,
        /// `fault_node` raised a flag that is set in `trap_flags`.
        Exception "exception" = 5,
    }
}

/// The width of [`FILL_COUNT`].
pub const FILL_COUNT_BITS: u32 = LOCAL_BITS + 1;

super::block! {
    "ape" at 0x2000_0000;
    registers {
        /// Commands, one a bit.
        CONTROL "control" = 0, WriteOnly, control::ALL;
        /// Whether and why the core has stopped.
        STATUS "status" = 1, ReadOnly, status::ALL;
        /// The words that the core may still run; it counts down. 1 is a single step.
        BUDGET "budget" = 2, ReadWrite;
        /// The next word to run, in 18 bits. A write also sets `next_pc` to the word after it.
        PC "pc" = 3, ReadWrite;
        /// The word to run after that: a branch's target if `pc` is its delay slot.
        NEXT_PC "next_pc" = 4, ReadOnly;
        /// The operand of the last `trap`.
        TRAP_CODE "trap_code" = 5, ReadOnly;
        /// The word that raised the fault.
        FAULT_PC "fault_pc" = 6, ReadOnly;
        /// The value or address at fault, where the kind of fault has one.
        FAULT_VALUE "fault_value" = 7, ReadOnly;
        /// The node at fault, where the kind of fault has one.
        FAULT_NODE "fault_node" = 8, ReadOnly;
        /// The MAD clocks of the words run since `reset`, low half.
        CYCLES_LOW "cycles_low" = 9, ReadOnly;
        /// Their high half.
        CYCLES_HIGH "cycles_high" = 10, ReadOnly;
        /// The floating-point operations of one node since `reset`, low half.
        FLOPS_LOW "flops_low" = 11, ReadOnly;
        /// Their high half.
        FLOPS_HIGH "flops_high" = 12, ReadOnly;
        /// The exception flags whose raising is a fault.
        TRAP_FLAGS "trap_flags" = 13, ReadWrite, raised::ALL;
        /// The node that `node_status`, `mad_registers` and `node_memory` show, in 16 bits.
        NODE "node" = 14, ReadWrite;
        /// The state of that node.
        NODE_STATUS "node_status" = 15, ReadOnly, node_status::ALL;
        /// The data bits to flip in each word that the host writes to node memory, to test the code.
        FLIP_DATA "flip_data" = 16, ReadWrite;
        /// Likewise the 7 check bits to flip.
        FLIP_CHECK "flip_check" = 17, ReadWrite;
        /// The clocks of runs since `reset` that waited for the caches and are not in `cycles`, low
        /// half. Zero in a core without SDRAM.
        STALL_LOW "stall_low" = 18, ReadOnly;
        /// Their high half.
        STALL_HIGH "stall_high" = 19, ReadOnly;
        /// The bus address, in one of the core's windows, that a fill writes next.
        FILL_ADDRESS "fill_address" = 20, ReadWrite;
        /// The word that it writes.
        FILL_VALUE "fill_value" = 21, ReadWrite;
        /// The words that it has still to write, in 25 bits. A write starts the fill, and
        /// `status.halted` is clear until it ends.
        FILL_COUNT "fill_count" = 22, ReadWrite;
    }
    windows {
        /// The Z-CPU's registers.
        Z_REGISTERS "z_registers" = 0x2100_0000, ZReg::COUNT as u32, ReadWrite;
        /// The chosen node's registers.
        MAD_REGISTERS "mad_registers" = 0x2200_0000, MadReg::COUNT as u32, ReadOnly;
        /// The Z-CPU's data memory.
        DATA "data_memory" = 0x2300_0000, 1 << 22, ReadWrite;
        /// Program memory: each program word as eight lanes of 18 bits, lowest first.
        PROGRAM "program_memory" = 0x2400_0000, (LANES as u32) << 18, ReadWrite;
        /// The chosen node's memory. Reads are corrected and counted like the node's own.
        NODE_MEMORY "node_memory" = 0x2800_0000, 1 << LOCAL_BITS, ReadWrite;
        /// Every node's memory at once.
        BROADCAST "broadcast" = 0x2c00_0000, 1 << LOCAL_BITS, WriteOnly;
    }
}
