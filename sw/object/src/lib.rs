//! Troop's program files and symbols.
