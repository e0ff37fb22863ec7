//! The FPGAs that boards carry, and what they hold.

use std::str::FromStr;

use serde::Serialize;

/// A line of FPGAs that share primitives and tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// Lattice ECP5.
    Ecp5,
    /// Lattice iCE40 UltraPlus.
    Ice40,
    /// Gowin LittleBee and Arora.
    Gowin,
}

/// An amount of each resource of an FPGA.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Area {
    /// Four-input tables, also those that serve as carry cells or as distributed RAM.
    pub lut4: u64,
    /// Flip-flops.
    pub ff: u64,
    /// Multipliers.
    pub dsp: u64,
    /// Block RAMs.
    pub bram: u64,
}

impl Area {
    /// Each amount with the name of its resource.
    pub fn amounts(&self) -> [(&'static str, u64); 4] {
        [
            ("LUT4", self.lut4),
            ("flip-flops", self.ff),
            ("multipliers", self.dsp),
            ("block RAMs", self.bram),
        ]
    }
}

/// One FPGA in one package. It parses from the maker's name for the part.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chip {
    /// That name.
    pub name: String,
    /// Its family.
    pub family: Family,
    /// What its maker says that it holds. A multiplier has 18 bits, or 16 on an iCE40.
    pub capacity: Area,
    /// The arguments that select it in Yosys, nextpnr and the packer.
    pub(crate) yosys: &'static str,
    pub(crate) nextpnr: Vec<String>,
    pub(crate) packer: Vec<String>,
    /// Its name in the parameters of a Gowin PLL.
    pub(crate) pll_device: &'static str,
}

impl Chip {
    /// The largest ECP5, in its slowest grade. Blocks are measured on it.
    pub fn largest() -> Self {
        "LFE5U-85F-6BG381".parse().expect("it is known")
    }

    fn new(name: &str, family: Family, [lut4, ff, dsp, bram]: [u64; 4], nextpnr: &[&str]) -> Self {
        Self {
            name: name.into(),
            family,
            capacity: Area { lut4, ff, dsp, bram },
            yosys: "",
            nextpnr: nextpnr.iter().map(|&it| it.into()).collect(),
            packer: Vec::new(),
            pll_device: "",
        }
    }

    fn ecp5(name: &str) -> Option<Self> {
        let [line, size, rest] = name.split('-').collect::<Vec<_>>()[..] else { return None };
        let (size, (grade, package)) = (size.strip_suffix('F')?, rest.split_at_checked(1)?);
        let prefix = match (line, size, grade) {
            ("LFE5U", _, "6" | "7" | "8") => "",
            ("LFE5UM", "25" | "45" | "85", "6" | "7" | "8") => "um-",
            ("LFE5UM5G", "25" | "45" | "85", "8") => "um5g-",
            _ => return None,
        };
        let (lut4, dsp, bram) = match size {
            "12" => (12_144, 28, 32),
            "25" => (24_288, 28, 56),
            "45" => (43_848, 72, 108),
            "85" => (83_640, 156, 208),
            _ => return None,
        };
        // The last letter is the range of temperatures.
        let package = match package.strip_suffix(['C', 'I']).unwrap_or(package) {
            balls @ ("BG256" | "BG381" | "BG554" | "BG756") => format!("CABGA{}", &balls[2..]),
            "MG285" => "CSFBGA285".into(),
            "TG144" => "TQFP144".into(),
            _ => return None,
        };
        let nextpnr = [&format!("--{prefix}{size}k"), "--package", &package, "--speed", grade];
        Some(Self::new(name, Family::Ecp5, [lut4, lut4, dsp, bram], &nextpnr))
    }

    fn ice40(name: &str) -> Option<Self> {
        let package = name.strip_prefix("ICE40UP5K-")?.trim_end_matches('I');
        let nextpnr = ["--up5k", "--package", &package.to_lowercase()];
        let (name, holds) = (format!("iCE40UP5K-{package}"), [5280, 5280, 8, 30]);
        matches!(package, "SG48" | "UWG30")
            .then(|| Self::new(&name, Family::Ice40, holds, &nextpnr))
    }

    fn gowin(name: &str) -> Option<Self> {
        let (line, rest) = name.split_once("-LV")?;
        let (die, yosys, pll_device, holds) = match line {
            "GW1N" | "GW1NR" if rest.starts_with('9') => {
                ("GW1N-9C", "-family gw1n", "GW1NR-9C", [8640, 6480, 20, 26])
            }
            "GW2A" | "GW2AR" if rest.starts_with("18") => {
                ("GW2A-18C", "-family gw2a", "GW2A-18", [20_736, 15_552, 48, 46])
            }
            _ => return None,
        };
        let nextpnr = ["--device", name, "--vopt", &format!("family={die}")];
        let packer = vec!["--device".into(), die.into()];
        Some(Self { yosys, packer, pll_device, ..Self::new(name, Family::Gowin, holds, &nextpnr) })
    }
}

impl FromStr for Chip {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let upper = name.trim().to_uppercase();
        [Self::ecp5, Self::ice40, Self::gowin].iter().find_map(|it| it(&upper)).ok_or_else(|| {
            format!(
                "`{name}` is no known chip: give the whole name of an ECP5, as in LFE5U-25F-6BG381; of an \
                 iCE40UP5K, as in iCE40UP5K-SG48; or of a GW1N-9C or GW2A-18C, as in GW1NR-LV9QN88PC6/I5"
            )
        })
    }
}

impl Family {
    /// The extension of a file of pins.
    pub fn pins_extension(self) -> &'static str {
        match self {
            Self::Ecp5 => "lpf",
            Self::Ice40 => "pcf",
            Self::Gowin => "cst",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_selected_as_litex_selects_it() {
        let arguments = |name: &str| name.parse().ok().map(|it: Chip| it.nextpnr.join(" "));
        for (name, expected) in [
            ("LFE5U-25F-6BG256C", Some("--25k --package CABGA256 --speed 6")),
            ("lfe5u-85f-8mg285c", Some("--85k --package CSFBGA285 --speed 8")),
            ("LFE5UM5G-85F-8BG381", Some("--um5g-85k --package CABGA381 --speed 8")),
            ("ice40up5k-sg48", Some("--up5k --package sg48")),
            ("GW2AR-LV18QN88C8/I7", Some("--device GW2AR-LV18QN88C8/I7 --vopt family=GW2A-18C")),
            ("LFE5U-35F-6BG381", None),
            ("LFE5UM-12F-6BG381", None),
            ("LFE5U-25F", None),
            ("XC7A35T", None),
        ] {
            assert_eq!(arguments(name).as_deref(), expected, "{name}");
        }
    }
}
