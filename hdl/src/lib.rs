//! Troop's hardware, in rust-hdl.
