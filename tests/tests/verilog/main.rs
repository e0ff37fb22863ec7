//! The emitted Verilog: that other tools take it, and that it means what the Rust means.

mod meaning;
mod station;
mod tools;
