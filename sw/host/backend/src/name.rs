//! The spelling of `--on`.

use std::{fmt, path::PathBuf, str::FromStr};

use crate::{Error, verilator};

/// Where stations come from. It prints as its kind alone: `verilator`, `model` or `serial`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// The hardware's Verilog, under Verilator.
    #[default]
    Verilator,
    /// Under Verilator too: the station of this board's default profile, with its SDRAM and no serial line.
    VerilatorBoard(String),
    /// The same registers in plain Rust.
    Model,
    /// The boards on these serial lines.
    Serial(Vec<PathBuf>),
}

impl Backend {
    /// Whether its stations are built to order, and not found as they are.
    pub fn is_simulated(&self) -> bool {
        matches!(self, Self::Verilator | Self::Model)
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (kind, paths) = text.split_once(':').unwrap_or((text, ""));
        match (kind.to_lowercase().as_str(), paths) {
            ("verilator", "") => Ok(Self::Verilator),
            ("verilator", board) => {
                verilator::board_config(board).map(|_| Self::VerilatorBoard(board.into()))
            }
            ("model", "") => Ok(Self::Model),
            ("serial", _) if paths.split(',').any(str::is_empty) => Err(Error::NoPath),
            ("serial", _) => Ok(Self::Serial(paths.split(',').map(PathBuf::from).collect())),
            _ => Err(Error::Name),
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Verilator | Self::VerilatorBoard(_) => "verilator",
            Self::Model => "model",
            Self::Serial(_) => "serial",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings() {
        let parse = |text: &str| text.parse::<Backend>().map_err(|error| error.to_string());
        assert_eq!(parse("Model"), Ok(Backend::Model));
        let lines = vec!["/dev/by-path/pci-0000:00".into(), "B".into()];
        assert_eq!(parse("serial:/dev/by-path/pci-0000:00,B"), Ok(Backend::Serial(lines)));
        for text in ["serial", "serial:", "serial:a,"] {
            assert_eq!(parse(text), Err(Error::NoPath.to_string()));
        }
        assert_eq!(parse("verilator:ulx3s-85f"), Ok(Backend::VerilatorBoard("ulx3s-85f".into())));
        assert!(parse("verilator:ulx").unwrap_err().contains("ulx3s-85f"));
        assert_eq!(parse("model:x"), Err(Error::Name.to_string()));
    }
}
