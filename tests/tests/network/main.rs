//! The RN1 network: its blocks at their pins, and its registers and driver on the RTL and the model.

mod diagnosis;
mod driver;
mod dump;
mod frames;
mod log;
mod misuse;
mod rig;
mod sequences;
