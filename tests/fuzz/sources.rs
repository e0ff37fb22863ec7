//! Any text is compiled, assembled and run as Zz, or else refused with a message.

#![no_main]

use troop_spec::Mesh;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (path, mesh) = ("fuzz".as_ref(), Mesh::new([2, 1, 1]).unwrap());
    // The fuzzer is not to wander through the files of its host.
    if text.to_lowercase().replace("/include <", "").contains("include") {
        return;
    }
    let _ = troop_tao::compile(text, path, &troop_tao::Options::new(mesh)).map(|it| it.listing()).map_err(|it| it.to_string());
    let _ = troop_object::asm::assemble(text, path, mesh).1.map(|it| troop_object::asm::disassemble(&it)).map_err(|it| it.to_string());
    let _ = troop_zz::run(text, path).1.map_err(|it| it.to_string());
});
