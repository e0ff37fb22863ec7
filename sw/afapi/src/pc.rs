//! A PC's own parallel port. Nothing here touches an address but those of the port that the user has named.
//!
//! Other ports may be on the cable, and one that cannot let the bus go holds it low. So the tests here
//! drive no byte but zero, which can disagree with none of them.

use std::{
    fmt,
    fs::{self, File},
    io,
    os::unix::fs::FileExt,
};

use troop_bus::{Burst, Bus, word_by_word};
use troop_spec::map::wapers::{BLOCK, pulling};

use crate::{Error, Result, wire::Reach};

/// What a user must know before a port meets a cable.
pub const CAUTION: &str = "WAPERS needs open-collector control lines, which software cannot test for, \
    and can destroy a port without them. With 4.7 kΩ from a high control pin to ground, that pin must \
    read about 2.5 V. A PC's 5 V must not reach a board without level shifters.";

// The registers, from the base address.
const DATA: u16 = 0;
const STATUS: u16 = 1;
const CONTROL: u16 = 2;
const EPP_ADDRESS: u16 = 3;
const ECP_CONTROL: u16 = 0x402;
/// Only at these bases is that register the port's own. Beside a PCI card it may be any device's.
const ISA_BASES: [u16; 2] = [0x378, 0x278];
/// The registers past this port's third belong to other devices.
const CRAMPED: u16 = 0x3bc;
/// The reads, of a microsecond or so each, within which a bus that is let go has risen.
const RISE_READS: usize = 100;

/// The registers of one port.
pub trait Io: Send {
    /// The address of the first.
    fn base(&self) -> u16;
    /// Reads the one that is `offset` past it.
    fn read(&mut self, offset: u16) -> io::Result<u8>;
    /// Writes that one.
    fn write(&mut self, offset: u16, byte: u8) -> io::Result<()>;
}

/// A port through `/dev/port`. Linux's ppdev would give the control value last written, not the wire.
pub struct DevPort {
    file: File,
    base: u16,
}

/// Reads a base address, such as `0x378`.
pub fn address(text: &str) -> Result<u16> {
    let digits =
        text.trim().to_lowercase().strip_prefix("0x").map(|it| u16::from_str_radix(it, 16));
    // The first 256 addresses are the main board's own.
    digits
        .and_then(|it| it.ok())
        .filter(|base| base % 4 == 0 && (0x100..=!ECP_CONTROL).contains(base))
        .ok_or_else(|| {
            Error::Setup(format!(
                "`{text}` is no parallel port's base address; the usual are 0x378, 0x278 and 0x3bc"
            ))
        })
}

/// Why `/dev/port` does not open. `lockdown` lists the kernel's modes, with the present one in brackets.
fn refusal(cause: &io::Error, lockdown: &str) -> String {
    let is_locked = ["[integrity]", "[confidentiality]"].iter().any(|it| lockdown.contains(it));
    let why = match cause.kind() {
        io::ErrorKind::PermissionDenied if is_locked => {
            "the kernel is locked down, as it usually is under Secure Boot, and refuses even root"
        }
        io::ErrorKind::PermissionDenied => {
            "it needs root with CAP_SYS_RAWIO, and a kernel that is not locked down"
        }
        _ => "only Linux on a PC has it, and not in a container",
    };
    format!("cannot open /dev/port: {cause}; {why}")
}

impl DevPort {
    /// Opens the device, which needs root and a kernel without lockdown. It touches no register yet.
    pub fn open(base: u16) -> Result<Self> {
        let file = File::options().read(true).write(true).open("/dev/port");
        let lockdown = || fs::read_to_string("/sys/kernel/security/lockdown").unwrap_or_default();
        let cannot = |cause| Error::Setup(refusal(&cause, &lockdown()));
        Ok(Self { file: file.map_err(cannot)?, base })
    }
}

impl Io for DevPort {
    fn base(&self) -> u16 {
        self.base
    }

    fn read(&mut self, offset: u16) -> io::Result<u8> {
        let mut byte = [0];
        self.file
            .read_exact_at(&mut byte, u64::from(self.base) + u64::from(offset))
            .map(|()| byte[0])
    }

    fn write(&mut self, offset: u16, byte: u8) -> io::Result<()> {
        self.file.write_all_at(&[byte], u64::from(self.base) + u64::from(offset))
    }
}

/// The kinds of port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A standard one.
    Spp,
    /// One that can let its bus go.
    Ps2,
    /// An enhanced one.
    Epp,
    /// One with extended capabilities.
    Ecp,
}

/// What the paper's `portinfo` finds. It prints with its warnings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PortInfo {
    /// What it is.
    pub kind: Kind,
    /// Whether the bus rises when it is let go. If not, it is left low.
    pub can_release: bool,
}

fn failed(cause: io::Error) -> troop_bus::Error {
    troop_bus::Error::Link(format!("the parallel port has failed: {cause}"))
}

/// Makes sure that there is a port, and says whether it can let the bus go. It leaves it idle.
fn wake(io: &mut impl Io) -> Result<bool> {
    let mut test = || {
        io.write(DATA, 0)?;
        io.write(CONTROL, pulling(0, true) as u8)?;
        let present = io.read(DATA)? == 0;
        io.write(CONTROL, pulling(0, false) as u8)?;
        let risen = (0..RISE_READS).map(|_| io.read(DATA)).find(|byte| !matches!(byte, Ok(0)));
        Ok(present.then_some(risen.transpose()?.is_some()))
    };
    test()
        .map_err(failed)?
        .ok_or_else(|| Error::Setup(format!("there is no parallel port at {:#x}", io.base())))
}

/// Finds out what a port is. An enhanced port pulses its lines meanwhile, so no group may be on the cable.
/// An ECP is known as one only at 0x378 and 0x278.
pub fn survey(io: &mut impl Io) -> Result<PortInfo> {
    let (can_release, roomy) = (wake(io)?, io.base() != CRAMPED);
    let mut kind = || {
        // An ECP's FIFO is empty and not full. A port that decodes ten address bits shows its
        // control register there instead.
        let extended = if ISA_BASES.contains(&io.base()) { io.read(ECP_CONTROL)? } else { 0 };
        if extended & 3 == 1 && extended != io.read(CONTROL)? {
            return Ok(Kind::Ecp);
        }
        if roomy {
            // Some clear their time-out when it is read, and some when it is written.
            io.read(STATUS).and_then(|_| io.write(STATUS, 1))?;
            io.write(EPP_ADDRESS, 0)?;
            if io.read(EPP_ADDRESS)? == 0 {
                return Ok(Kind::Epp);
            }
        }
        Ok(if can_release { Kind::Ps2 } else { Kind::Spp })
    };
    Ok(PortInfo { kind: kind().map_err(failed)?, can_release })
}

impl fmt::Display for PortInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name =
            ["a standard (SPP)", "a bidirectional (PS/2)", "an EPP", "an ECP"][self.kind as usize];
        writeln!(f, "{name} port")?;
        if !self.can_release {
            writeln!(
                f,
                "Warning: it, or another on its cable, cannot let the data lines go. They are held low; prefer five wires."
            )?;
        }
        if matches!(self.kind, Kind::Epp | Kind::Ecp) {
            writeln!(
                f,
                "Warning: such a port often drives its control lines both ways. Set it to SPP or PS/2 in the firmware."
            )?;
        }
        write!(f, "Warning: {CAUTION}")
    }
}

pub(crate) fn reach(mut io: impl Io + 'static) -> Result<Reach> {
    Ok(Reach::Pc { can_release: wake(&mut io)?, bus: Box::new(Registers(io)) })
}

/// The three registers, where a station has them.
struct Registers<I>(I);

impl<I: Io> Bus for Registers<I> {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> troop_bus::Result<()> {
        word_by_word(bursts, |address, written| {
            let offset = ((address - BLOCK.base) / 4) as u16;
            let byte = match written {
                Some(word) => self.0.write(offset, word as u8).map(|()| 0),
                None => self.0.read(offset),
            };
            byte.map(u32::from).map_err(failed)
        })
    }

    /// A read takes longer than any settling.
    fn wait(
        &mut self,
        address: u32,
        mask: u32,
        value: u32,
        _: u64,
    ) -> troop_bus::Result<Option<u32>> {
        let mut word = [0];
        self.read(address, &mut word)?;
        Ok(Some(word[0]).filter(|word| word & mask == value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_blames_lockdown_only_under_lockdown() {
        let said = |kind: io::ErrorKind, lockdown| refusal(&kind.into(), lockdown);
        let (denied, locked) =
            (io::ErrorKind::PermissionDenied, "none [integrity] confidentiality");
        assert!(said(denied, locked).ends_with("refuses even root"));
        assert!(said(denied, "[none] integrity confidentiality").contains("needs root"));
        assert!(said(io::ErrorKind::NotFound, locked).contains("only Linux on a PC"));
    }
}
