//! The APE core's instructions. The encoding is this project's own.
//!
//! A program is a list of [`Word`]s. Each takes two MAD clocks and holds one instruction for the
//! Z-CPU, one node address, and a [`MadWord`] for each clock.
//!
//! # The meaning of a program
//!
//! Words run in order, and within a word the two MAD words run in order. Everything in one MAD
//! word reads the state from before it, and so do a word's Z-CPU instruction and its address.
//!
//! Nothing interlocks: it is an error to read a result before its latency in [`timing`] has
//! passed, even to get the old value. Idle clocks therefore never change what a program computes,
//! and the machine halts by letting its pipelines run dry.

pub mod address;
mod conditions;
pub mod lookup;
mod mad;
mod operation;
mod text;
pub mod timing;
mod word;
mod zcpu;

pub use conditions::{Flags, Relation, raised};
pub use mad::{MadReg, MadWord, Transfer, mad_fields};
pub use operation::MadOp;
pub use word::{EncodeError, LANE_BITS, LANES, Word};
pub use zcpu::{Address, Operand, ZInstruction, ZOp, ZReg, z_fields};
