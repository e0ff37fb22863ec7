//! Fingerprints the sources that a station's Verilog is made from, so that its simulator can be
//! found in the cache without emitting that Verilog again.

use std::{
    error::Error,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = DefaultHasher::new();
    for sources in ["../hdl/Cargo.toml", "../hdl/src", "../sw/spec/src"] {
        println!("cargo:rerun-if-changed={sources}");
        for entry in WalkDir::new(sources).sort_by_file_name() {
            let entry = entry?;
            if entry.path().is_file() {
                (entry.path(), fs::read(entry.path())?).hash(&mut hasher);
            }
        }
    }
    println!("cargo:rustc-env=TROOP_HARDWARE={:016x}", hasher.finish());
    Ok(())
}
