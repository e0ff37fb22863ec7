//! A C header.

use crate::{
    map::{
        self, BLOCKS,
        ape::Fault,
        identity,
        net::{net_in, net_out},
    },
    net::{Function, Operation, Outcome},
};

/// The register map as a C header of macros, whose names begin with `TROOP_`.
pub fn c_header() -> String {
    let define =
        |name: &str, value: u32| format!("#define TROOP_{} {value:#x}u", name.to_uppercase());
    let comment = |doc: &str| format!("\n/* {doc} */");
    let mut lines = vec![
        "/* The registers of a Troop station, from `troop regs --format c`. Addresses count bytes. */".into(),
        "#ifndef TROOP_REGISTERS_H\n#define TROOP_REGISTERS_H\n".into(),
        define("magic", identity::MAGIC_VALUE),
        define("version", identity::VERSION_VALUE),
        define("map_hash", map::hash()),
    ];
    for block in BLOCKS {
        for register in block.registers {
            let name = format!("{}_{}", block.name, register.name);
            lines.extend([comment(register.doc), define(&name, register.address)]);
            for field in register.fields {
                lines.push(define(&format!("{name}_{}_shift", field.name), field.offset));
                lines.push(define(&format!("{name}_{}_mask", field.name), field.mask()));
            }
        }
        for window in block.windows {
            lines.push(comment(window.doc));
            lines.push(define(&format!("{}_base", window.name), window.base));
            lines.push(define(&format!("{}_words", window.name), window.words));
        }
    }
    macro_rules! codes {
        ($prefix:literal, $kind:ty, $doc:literal) => {
            lines.push(comment($doc));
            let name = |name| format!("{}_{name}", $prefix);
            lines.extend(<$kind>::ALL.iter().map(|it| define(&name(it.name()), it.code())));
        };
    }
    codes!("fault", Fault, "The codes of the faults.");
    codes!("function", Function, "Net-out's functions.");
    codes!("op", Operation, "Its operations.");
    codes!("outcome", Outcome, "The outcomes in its status words.");
    codes!("phase", net_out::Phase, "Its phases.");
    codes!("error", net_out::Cause, "Its errors.");
    codes!("mailbox", net_in::Move, "The states of net-in's mailbox.");
    lines.push("\n#endif".into());
    crate::export::text(lines)
}
