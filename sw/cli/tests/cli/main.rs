//! The `troop` command, as a user runs it.

mod afapi;
mod boards;
mod cables;
mod debug;
mod gauge;
mod litex;
mod manual;
mod mistakes;
mod model;
mod msm;
mod netlists;
mod released;
mod run;
mod tnt;
mod user;
mod waves;
