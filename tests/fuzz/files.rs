//! Any bytes are read as an array, a gauge field, a program or a module, or else refused.

#![no_main]

use troop_fields::{Kind, Reader};
use troop_object::{Module, Program};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Reader::new(bytes).and_then(|reader| reader.read(Kind::Complex));
    // The fuzzer cannot guess a checksum, so it is given the right length and sum.
    let mut file = bytes.to_vec();
    if let Some((header, body)) = file.split_at_mut_checked(16) {
        header[8..12].copy_from_slice(&(body.len() as u32).to_le_bytes());
        header[12..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    }
    if let Ok(module) = Module::from_bytes(&file).or_else(|_| Program::from_bytes(&file).map(Module::from)) {
        troop_object::asm::disassemble(&module);
        let _ = troop_object::link(&[("fuzz".into(), module)]);
    }
});
