//! The one hash, by which a host knows that a station was built from the same description as itself.

use std::sync::LazyLock;

use super::{
    BLOCKS, ape, header,
    net::{log, net_in, net_out},
    sdram, wapers,
};
use crate::{
    Direction, ecc,
    isa::{self, MadOp, Transfer, ZOp, address, lookup, timing},
    line,
    net::{self, Function, Kind, Mark, Operation, Outcome},
};

/// A CRC-32 of every address, field, code and latency.
pub fn hash() -> u32 {
    static HASH: LazyLock<u32> = LazyLock::new(|| {
        let mut bytes = Vec::new();
        describe(&mut |name, numbers| {
            bytes.extend(name.bytes().chain(numbers.iter().flat_map(|it| it.to_le_bytes())));
        });
        crc32fast::hash(&bytes)
    });
    *HASH
}

/// Gives `note` each name of the description, with its numbers.
fn describe(note: &mut dyn FnMut(&str, &[u32])) {
    let registers = BLOCKS.iter().flat_map(|block| block.registers);
    registers.clone().for_each(|it| note(it.name, &[it.address, it.access as u32]));
    let windows = BLOCKS.iter().flat_map(|block| block.windows);
    windows.for_each(|it| note(it.name, &[it.base, it.words, it.access as u32]));

    let words = [
        isa::z_fields::ALL,
        isa::mad_fields::ALL,
        address::route::ALL,
        wapers::order::ALL,
        net::header::ALL,
        net::report::ALL,
        log::detail::ALL,
        net::status_fields::ALL,
    ];
    let fields = registers.map(|register| register.fields).chain(words).flatten();
    fields.for_each(|it| note(it.name, &[it.offset, it.width]));

    macro_rules! codes {
        ($($kind:ty),+) => { $(<$kind>::ALL.iter().for_each(|it| note(it.name(), &[it.code()]));)+ };
    }
    codes!(ZOp, MadOp, Transfer, Direction, ape::Fault, wapers::Kind);
    codes!(sdram::Outcome, crate::sdram::Command);
    codes!(Mark, Kind, Function, Operation, Outcome, net_out::Phase, net_out::Cause, net_in::Move);

    ZOp::ALL.iter().for_each(|it| note("latency", it.latency().as_slice()));
    note("clocks", &[timing::OPERATION, timing::LOAD, timing::STORE_TO_LOAD]);
    note("words", &[timing::DIVIDE, timing::VOTE, timing::DELAY_SLOTS, timing::FAULT_DELAY]);
    note("check bits", &ecc::ROWS);
    note("seeds", &lookup::RECIPROCALS.map(u32::from));
    note("seeds", &lookup::INVERSE_ROOTS.map(u32::from));
    note("strides", &[header::STRIDE, header::CORE_STRIDE]);
    note("network", &[net::FIFO_WORDS, net::SILENCE, net::SLOW_SILENCE, net::cable::BAUD]);
    note("line", &[line::SEAL, line::FLAG, line::ESCAPE, line::MASK, line::CLAIM].map(u32::from));
}

#[cfg(test)]
mod tests {
    use std::{collections::HashSet, fs, path::Path};

    /// The names that the macros declare, each on a line like `HALTED "halted" = 0..1;`.
    fn declared(path: &Path) -> Vec<String> {
        let Ok(folder) = fs::read_dir(path) else {
            let name = |line: &str| {
                let (constant, name) = line.split_once("\" = ")?.0.trim().split_once(" \"")?;
                constant.chars().all(|it| it.is_alphanumeric() || it == '_').then(|| name.into())
            };
            return fs::read_to_string(path).unwrap().lines().filter_map(name).collect();
        };
        folder.flat_map(|entry| declared(&entry.unwrap().path())).collect()
    }

    #[test]
    fn it_leaves_out_nothing_that_is_declared() {
        let mut noted = HashSet::new();
        super::describe(&mut |name, _| _ = noted.insert(name.to_owned()));
        let mut names = declared(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
        assert!(names.len() > 250, "only {} were found", names.len());
        names.retain(|name| !noted.contains(name));
        assert!(names.is_empty(), "add the fields or codes of {names:?} to `describe`");
    }
}
