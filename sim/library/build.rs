//! Compiles the one file of Verilator 5's runtime that the `verilated` crate does not know of.

use std::{env, path::Path};

fn main() {
    let root = env::var_os("TROOP_VERILATOR_ROOT").expect("troop names Verilator's folder");
    let include = Path::new(&root).join("include");
    cc::Build::new()
        .cpp(true)
        .warnings(false)
        .include(&include)
        .include(include.join("vltstd"))
        .file(include.join("verilated_threads.cpp"))
        .compile("verilated_threads");
    println!("cargo:rerun-if-changed=build.rs");
}
