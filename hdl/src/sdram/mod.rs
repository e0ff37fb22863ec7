//! SDRAM: its controller, and the start-up that finds the sampling phase and tests the chip.

pub mod port;
