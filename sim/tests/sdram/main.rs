//! The SDRAM's controller and start-up against the chip's model, and that model against its rules.

mod chip;
mod litedram;
mod rig;
mod startup;
mod traffic;
