//! The `troop` command, as a user runs it.

mod boards;
mod litex;
mod mistakes;
mod netlists;
mod run;
mod user;
mod waves;
