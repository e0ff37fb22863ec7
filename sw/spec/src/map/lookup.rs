//! From a name that a user has typed to a word of the map, and from that word's value to its meaning.

use std::str::FromStr;

use super::{
    Access, BLOCKS, Block, Register, Window,
    ape::{self, Fault},
    net::{self, net_in, net_out},
    sdram, station, wapers,
};
use crate::{Field, StationConfig, isa::LANES};

/// A register, or one word of a window. It parses from `ape.status`, `ape_status`, a name that only one block
/// has, such as `budget`, or `node_memory[3]`, in any letter case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Its name in full.
    pub name: String,
    /// What it is, as if it were a register.
    pub register: Register,
}

impl FromStr for Place {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let typed = text.trim().to_lowercase().replace('.', "_");
        let (stem, index) = typed
            .strip_suffix(']')
            .and_then(|it| it.split_once('['))
            .map_or((&typed[..], None), |(stem, index)| (stem, Some(index.trim())));
        let mut found = Vec::new();
        for block in BLOCKS {
            let is_meant = |name| stem == name || stem == format!("{}_{name}", block.name);
            let registers =
                block.registers.iter().filter(|it| index.is_none() && is_meant(it.name));
            found.extend(registers.map(|&register| Self {
                name: format!("{}.{}", block.name, register.name),
                register,
            }));
            for window in block.windows.iter().filter(|it| is_meant(it.name)) {
                let (name, last) = (window.name, window.words - 1);
                let at = index.and_then(|it| it.parse().ok()).filter(|&it| it <= last);
                let at = at.ok_or_else(|| {
                    format!(
                        "`{name}` is a window: name a word of it, from {name}[0] to {name}[{last}]"
                    )
                })?;
                let register = Register {
                    name,
                    address: window.at(at),
                    access: window.access,
                    fields: &[],
                    doc: window.doc,
                };
                found.push(Self { name: format!("{name}[{at}]"), register });
            }
        }
        match &found[..] {
            [] => Err(format!("there is no register `{text}`; `troop regs` lists them")),
            [place] => Ok(place.clone()),
            _ => Err(format!(
                "that may be {}",
                Vec::from_iter(found.iter().map(|it| &it.name[..])).join(" or ")
            )),
        }
    }
}

impl Place {
    /// Whether the host may do that with it.
    pub fn allows(&self, writing: bool) -> bool {
        self.register.access != if writing { Access::ReadOnly } else { Access::WriteOnly }
    }

    /// Whether a station has it. Any other word would read as zero.
    pub fn is_on(&self, station: &StationConfig) -> bool {
        let address = self.register.address;
        let below = |window: Window, words| window.index_of(address).is_none_or(|at| at < words);
        let has = |block: &Block| {
            block.registers.iter().any(|it| it.address == address)
                || block.windows.iter().any(|it| it.index_of(address).is_some())
        };
        if has(&ape::BLOCK) {
            station.ape.is_some_and(|core| {
                below(ape::DATA, core.data_words)
                    && below(ape::PROGRAM, core.program_words * LANES as u32)
                    && below(ape::NODE_MEMORY, core.node_words)
                    && below(ape::BROADCAST, core.node_words)
            })
        } else if has(&sdram::BLOCK) {
            station.sdram.is_some()
        } else if has(&wapers::BLOCK) {
            station.wapers
        } else if address >= net::BLOCK.base {
            station.net.is_some()
        } else {
            below(station::MEMORY, station.memory_words)
        }
    }

    /// What one of its fields says in `word`: the name and the meaning of a code, or else the field's own meaning.
    pub fn meaning(&self, field: Field, word: u32) -> String {
        macro_rules! named {
            ($($field:expr => $kind:ty),+) => {
                $(if let (true, Some(code)) = (field == $field, <$kind>::from_code(field.get(word))) {
                    return format!("{}: {}", code.name(), code.doc());
                })+
            };
        }
        named!(
            ape::status::FAULT => Fault,
            sdram::state::OUTCOME => sdram::Outcome,
            net_out::state::PHASE => net_out::Phase,
            net_out::state::ERROR => net_out::Cause,
            net_in::state::MAILBOX => net_in::Move
        );
        field.doc.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_leads_to_the_address_in_the_manual() {
        let address = |text: &str| text.parse().map(|it: Place| it.register.address);
        for name in ["ape.budget", "APE_BUDGET", " budget"] {
            assert_eq!(address(name), Ok(0x2000_0008));
        }
        assert_eq!(address("node_memory[3]"), Ok(0x2800_000c));
        assert_eq!(
            address("mail[256]").unwrap_err(),
            "`mail` is a window: name a word of it, from mail[0] to mail[255]"
        );
        assert!(address("status").unwrap_err().starts_with("that may be ape.status or "));
        for (block, register) in
            BLOCKS.iter().flat_map(|block| block.registers.iter().map(move |it| (block, it)))
        {
            assert_eq!(address(&format!("{}.{}", block.name, register.name)), Ok(register.address));
        }
    }
}
