//! The `troop` command, as a user runs it.

mod afapi;
mod board_files;
mod boards;
mod cables;
mod caches;
mod debug;
mod emit;
mod flash;
mod gauge;
mod litex;
mod manual;
mod mistakes;
mod model;
mod msm;
mod netlists;
mod paths;
mod regress;
mod released;
mod run;
mod sdram_boards;
mod seeds;
mod sweep;
mod tnt;
mod translation;
mod user;
mod waves;
