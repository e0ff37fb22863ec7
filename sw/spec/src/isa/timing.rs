//! Latencies. A result may be read that long after its instruction, and no sooner.
//!
//! The MAD's are in clocks: MAD word `slot` of the `n`th word run is at clock `2n + slot`. The
//! Z-CPU's are in words. A MAD register may be written again at any time, though not by both halves
//! of one MAD word. A Z-CPU register may not be written by an instruction that would finish before
//! an earlier one that writes it.
//!
//! The condition stack has no latency: it governs everything from the next MAD word on. Nor has the
//! Z-CPU's data memory. After a `trap`, every result is ready.

/// The MAD clocks that a word takes.
pub const CLOCKS_PER_WORD: u32 = 2;

/// Clocks from any MAD operation to the use of its result, by an operation or a store.
pub const OPERATION: u32 = 12;
/// Clocks from a load or a send to the use of the register.
pub const LOAD: u32 = 8;
/// Clocks from a store to a load of the same word number, through any direction.
pub const STORE_TO_LOAD: u32 = 5;

/// Words from the Z-CPU's adder and logic to the use of the result, also as an address.
pub const FAST: u32 = 1;
/// Words from any other Z-CPU instruction to the use of the result.
pub const SLOW: u32 = 3;
/// Words from `divide` to `quotient` or `remainder`. A later `divide` abandons an unfinished one.
pub const DIVIDE: u32 = 17;
/// Words from the word that holds a `test` to an instruction that reads the nodes' votes.
pub const VOTE: u32 = 5;

/// The words after a branch or a jump that run whether it is taken or not. They may hold no branch.
pub const DELAY_SLOTS: u32 = 1;

/// The words that still run after one whose address or nodes raise a fault, unless the machine
/// halts sooner for another reason. The Z-CPU's own faults stop it after the word that raises them.
/// After a word lost from memory, a core with SDRAM runs up to [`Caches::fault_delay`](crate::Caches::fault_delay).
pub const FAULT_DELAY: u32 = 9;
