//! Each format, as the tool that reads it would.

use std::{env, fs, path::Path, process::Command};

use quick_xml::{Reader, events::Event};

#[test]
fn the_reference_pages_are_current() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference");
    for (name, page) in [
        ("registers.md", troop_spec::export::registers_page()),
        ("instructions.md", troop_spec::export::instructions_page()),
    ] {
        if env::var_os("TROOP_BLESS").is_some() {
            fs::write(docs.join(name), &page).unwrap();
        }
        assert!(
            fs::read_to_string(docs.join(name)).unwrap() == page,
            "docs/reference/{name} is stale: run `TROOP_BLESS=1 cargo test -p troop-spec --features export`"
        );
    }
}

#[test]
fn the_csv_has_the_rows_that_litex_looks_for() {
    let csv = troop_spec::export::litex_csv();
    let rows: Vec<_> = csv.lines().collect();
    assert!(rows.iter().all(|row| row.split(',').count() == 5));
    for row in [
        "csr_base,identifier_mem,0x00000800,,",
        "csr_register,ctrl_magic,0x00000000,1,ro",
        "csr_register,ctrl_scratch,0x00000004,1,rw",
        "constant,config_csr_data_width,32,,",
        "constant,config_bus_address_width,32,,",
        "memory_region,z_registers,0x21000000,128,io",
    ] {
        assert!(rows.contains(&row), "{row}");
    }
}

#[test]
fn the_header_compiles_and_defines_no_name_twice() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("use.c");
    let uses = "_Static_assert(TROOP_APE_STATUS == 0x20000004, \"\");\n\
                _Static_assert(TROOP_APE_STATUS_FAULT_MASK >> TROOP_APE_STATUS_FAULT_SHIFT == 7, \"\");\n";
    fs::write(&file, troop_spec::export::c_header() + uses).unwrap();
    let flags = ["-std=c11", "-pedantic", "-Wall", "-Werror", "-fsyntax-only"];
    let output = Command::new("cc").args(flags).arg(file).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_svd_is_well_formed_and_places_a_register_within_its_block() {
    let svd = troop_spec::export::svd();
    let mut reader = Reader::from_str(&svd);
    reader.config_mut().trim_text(true);
    let mut texts = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Text(text) => texts.push(text.decode().unwrap()),
            Event::Eof => break,
            _ => {}
        }
    }
    let after = |name| &texts[texts.iter().position(|text| text == name).unwrap() + 1..];
    assert_eq!(after("APE")[0], "0x20000000");
    assert_eq!(after("STATUS")[1..4], ["0x4", "read-only", "HALTED"]);
    assert_eq!(after("NODE_STATUS")[2..4], ["read-only", "modifyExternal"]);
}
