//! The serial `Bus` and the bridge's Verilog, at the two ends of a line that misbehaves.

mod bridge_model;
mod dead;
mod fields;
mod header;
mod leds;
mod noise;
mod plain;
mod rig;
mod slow;
mod sound;
mod stalls;
mod writes;
