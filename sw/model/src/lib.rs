//! A station's registers in plain Rust.
