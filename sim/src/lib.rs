//! Runs any Verilog top under Verilator.
