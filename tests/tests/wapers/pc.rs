//! A PC's port, played by the register model.

use std::io;

use rstest::rstest;
use troop_afapi::{
    Group, Settings,
    pc::{Io, Kind, address, survey},
};
use troop_bus::Bus;
use troop_model::Cable;
use troop_spec::map::wapers::{BLOCK, DATA};
use troop_verify::aggregates::{ROUNDS, conform};

use crate::{refusal, together};

struct Card {
    port: Box<dyn Bus>,
    base: u16,
    kind: Option<Kind>,
}

impl Card {
    fn new(cable: &Cable, number: usize, kind: Kind) -> Self {
        Self { port: Box::new(cable.port(number)), base: 0x378, kind: Some(kind) }
    }
}

impl Io for Card {
    fn base(&self) -> u16 {
        self.base
    }

    fn read(&mut self, offset: u16) -> io::Result<u8> {
        assert!(offset < 3 || self.base != 0x3bc, "that is another device's");
        assert!(offset < 8 || [0x378, 0x278].contains(&self.base), "a PCI card has eight at most");
        let mut word = [0xff];
        match (self.kind, offset) {
            (Some(Kind::Ecp), 0x402) => word = [0x15],
            (Some(Kind::Epp), 3) => word = [0],
            // An old card decodes only ten bits.
            (Some(_), 0..3 | 0x402) => {
                self.port.read(BLOCK.base + 4 * u32::from(offset & 3), &mut word).unwrap()
            }
            _ => {}
        }
        Ok(word[0] as u8)
    }

    fn write(&mut self, offset: u16, byte: u8) -> io::Result<()> {
        let byte = if self.kind == Some(Kind::Spp) && offset == 2 { byte & !0x20 } else { byte };
        if offset < 3 {
            self.port.write(BLOCK.base + 4 * u32::from(offset), &[byte.into()]).unwrap();
        }
        Ok(())
    }
}

#[rstest]
fn each_kind_is_told_apart(#[values(Kind::Spp, Kind::Ps2, Kind::Epp, Kind::Ecp)] kind: Kind) {
    let cable = Cable::new(1, false);
    let found = survey(&mut Card::new(&cable, 0, kind)).unwrap();
    assert_eq!((found.kind, found.can_release), (kind, kind != Kind::Spp));
    assert_eq!(found.to_string().contains("held low"), kind == Kind::Spp);
    assert!(found.to_string().contains("open-collector"));
    let cramped = survey(&mut Card { base: 0x3bc, ..Card::new(&cable, 0, kind) }).unwrap();
    assert_eq!(cramped.kind, if kind == Kind::Spp { kind } else { Kind::Ps2 });
    let on_pci = survey(&mut Card { base: 0xd010, ..Card::new(&cable, 0, kind) }).unwrap();
    assert_eq!(on_pci.kind, if kind == Kind::Ecp { Kind::Ps2 } else { kind });
}

#[test]
fn an_empty_or_unlikely_address_is_refused() {
    let empty = Card { kind: None, ..Card::new(&Cable::new(1, false), 0, Kind::Ps2) };
    let said = refusal(Group::on_pc_port(empty, &Settings::new(0, 1)));
    assert_eq!(said, "there is no parallel port at 0x378");
    assert_eq!(address(" 0X3BC").unwrap(), 0x3bc);
    assert!(
        ["378", "0x70", "0x379", "0xfffc", "0x10378", ""].iter().all(|it| address(it).is_err())
    );
}

#[rstest]
fn the_suite_passes(
    #[values(1, 2, 3, 5, 8)] nproc: usize,
    #[values(Kind::Ps2, Kind::Spp)] first: Kind,
) {
    let cable = Cable::new(nproc + 1, false);
    together(nproc, |iproc| {
        let card = Card::new(&cable, iproc, if iproc == 0 { first } else { Kind::Ps2 });
        let mut group = Group::on_pc_port(card, &Settings::new(iproc, nproc)).unwrap();
        conform(&mut group, 2, if nproc < 8 { ROUNDS } else { 2 }).unwrap();
        group.leave().unwrap();
    });
    assert_eq!(cable.take_clashes(), 0);
    assert_eq!(cable.port(nproc).get(DATA).unwrap(), if first == Kind::Spp { 0 } else { 0xff });
}
