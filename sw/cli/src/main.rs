//! The `troop` command.

fn main() {}
