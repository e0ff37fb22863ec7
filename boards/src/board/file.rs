//! Reads a board's file, and blames a line for whatever is wrong with it.

use std::{fmt::Display, ops::Range, path::Path, str::FromStr};

use serde::Deserialize;
use serde_spanned::Spanned;
use strum::VariantNames;
use troop_spec::{Caches, SdramConfig, line::BAUD_RATES, sdram};

use super::{Board, Kind, Led, Profile, SdramWiring};
use crate::{Chip, Choices, Error, Family, Result, fit, pll::Pll};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BoardFile {
    chip: Spanned<String>,
    oscillator_mhz: Spanned<f64>,
    baud: Spanned<u32>,
    loader: String,
    #[serde(default)]
    leds: Vec<Led>,
    #[serde(default)]
    leds_active_low: bool,
    pins: Spanned<String>,
    header_pins: Option<Spanned<String>>,
    sdram: Option<Spanned<SdramTable>>,
    profile: Spanned<Vec<Spanned<ProfileTable>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SdramTable {
    data_bits: u32,
    row_bits: u32,
    column_bits: u32,
    pins: Spanned<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProfileTable {
    name: Kind,
    clock_mhz: Option<Spanned<f64>>,
    cautious_mhz: Option<Spanned<f64>>,
    seed: Option<u32>,
    mesh: Option<Spanned<String>>,
    node_words: Option<u32>,
    program_words: Option<u32>,
    data_words: Option<u32>,
    station_words: Option<u32>,
}

/// A name, in any letter case.
#[derive(Deserialize)]
pub(super) struct Spelt(String);

impl Spelt {
    fn among<T: FromStr + VariantNames>(self) -> std::result::Result<T, String> {
        let unknown = |_| format!("`{}` is none of {}", self.0, T::VARIANTS.join(", "));
        self.0.to_lowercase().parse().map_err(unknown)
    }
}

impl TryFrom<Spelt> for Led {
    type Error = String;

    fn try_from(name: Spelt) -> std::result::Result<Self, String> {
        name.among()
    }
}

impl TryFrom<Spelt> for Kind {
    type Error = String;

    fn try_from(name: Spelt) -> std::result::Result<Self, String> {
        name.among()
    }
}

struct Source<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Source<'_> {
    fn blame(&self, span: Range<usize>, why: impl Display) -> Error {
        let line = self.text.bytes().take(span.start).filter(|&it| it == b'\n').count() + 1;
        Error::Design(format!("{}:{line}: {why}", self.path.display()))
    }

    fn parse<T: FromStr<Err: Display>>(&self, value: &Spanned<String>) -> Result<T> {
        value.as_ref().parse().map_err(|why| self.blame(value.span(), why))
    }

    fn require<T>(&self, value: &Spanned<T>, holds: bool, why: impl Display) -> Result<()> {
        holds.then_some(()).ok_or_else(|| self.blame(value.span(), why))
    }

    fn profile(&self, board: &Board, table: &Spanned<ProfileTable>) -> Result<Profile> {
        let it = table.as_ref();
        let is_new = board.profiles.iter().all(|other| other.name != it.name);
        self.require(table, is_new, format_args!("there is a profile `{}` already", it.name))?;
        let sizes = Choices {
            mesh: it.mesh.as_ref().map(|mesh| self.parse(mesh)).transpose()?,
            node_words: it.node_words,
            program_words: it.program_words,
            data_words: it.data_words,
            station_words: it.station_words,
            ..Choices::default()
        };
        let cluster =
            fit::largest(board, it.name, &sizes).map_err(|why| self.blame(table.span(), why))?;
        let why = format_args!("the profile `{}` needs `header_pins`, for its cable", it.name);
        self.require(table, !cluster.cable || board.header_pins.is_some(), why)?;

        let clock = |given: &Option<Spanned<f64>>, usual: f64| {
            let Some(mhz) = given else { return Ok(usual) };
            self.require(mhz, (1.0..=300.0).contains(mhz.as_ref()), "a clock has 1 to 300 MHz")?;
            let pll = Pll::nearest(&board.chip, board.oscillator_mhz, *mhz.as_ref());
            pll.map(|_| *mhz.as_ref()).map_err(|why| self.blame(mhz.span(), why))
        };
        let clock_mhz = clock(&it.clock_mhz, usual_mhz(board.chip.family, it.name))?;
        let (cautious_mhz, seed) = (clock(&it.cautious_mhz, clock_mhz)?, it.seed.unwrap_or(1));
        self.require(table, seed < 1 << 31, "a seed must be less than 2147483648")?;
        Ok(Profile { name: it.name, clock_mhz, cautious_mhz, seed, cluster })
    }
}

/// A clock that any placement is likely to meet.
fn usual_mhz(family: Family, kind: Kind) -> f64 {
    match (family, kind) {
        (Family::Ecp5, Kind::Mesh) => 90.0,
        (Family::Ecp5, _) => 50.0,
        (Family::Ice40, _) => 24.0,
        (Family::Gowin, _) => 27.0,
    }
}

/// `beside` gives the text of a file that this one names.
pub fn parse(path: &Path, text: String, beside: impl Fn(&str) -> Result<String>) -> Result<Board> {
    let source = Source { path, text: &text };
    let file: BoardFile = toml_edit::de::from_str(&text)
        .map_err(|error| source.blame(error.span().unwrap_or_default(), error.message()))?;
    let (chip, oscillator_mhz, baud): (Chip, _, _) =
        (source.parse(&file.chip)?, *file.oscillator_mhz.as_ref(), *file.baud.as_ref());
    let is_usable = Pll::nearest(&chip, oscillator_mhz, 50.0).is_ok();
    let why = format_args!("the chip's PLL cannot use an oscillator of {oscillator_mhz} MHz");
    source.require(&file.oscillator_mhz, is_usable, why)?;
    let why = format_args!("the baud rate must be one of {BAUD_RATES:?}");
    source.require(&file.baud, BAUD_RATES.contains(&baud), why)?;

    let (family, extension) = (chip.family, chip.family.pins_extension());
    let pins = |name: &Spanned<String>| {
        let found = Path::new(name.as_ref()).extension();
        let why = format_args!("the pins of this chip go in a .{extension} file");
        source.require(name, found.is_some_and(|it| it.eq_ignore_ascii_case(extension)), why)?;
        let text = beside(name.as_ref()).map_err(|why| source.blame(name.span(), why))?;
        let Some((line, why)) = crate::synth::contradiction(&text, oscillator_mhz) else {
            return Ok(text);
        };
        Err(Error::Design(format!(
            "{}:{line}: {why}",
            path.with_file_name(name.as_ref()).display()
        )))
    };
    let sdram = |table: &Spanned<SdramTable>| {
        let &SdramTable { data_bits, row_bits, column_bits, pins: ref name } = table.as_ref();
        let chip = sdram::Chip { data_bits, row_bits, column_bits };
        source.require(table, family == Family::Ecp5, "only an ECP5 can use SDRAM")?;
        let shape = SdramConfig { chip, caches: Caches::BOARD }.check_shape();
        shape.map_err(|why| source.blame(table.span(), why))?;
        Ok(SdramWiring { chip, pins: pins(name)? })
    };
    let mut board = Board {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
        chip,
        oscillator_mhz,
        baud,
        leds: file.leds,
        leds_active_low: file.leds_active_low,
        pins: pins(&file.pins)?,
        header_pins: file.header_pins.as_ref().map(pins).transpose()?,
        sdram: file.sdram.as_ref().map(sdram).transpose()?,
        loader: file.loader,
        profiles: Vec::new(),
        text: text.clone(),
    };
    source.require(&file.profile, !file.profile.as_ref().is_empty(), "a board needs a profile")?;
    for table in file.profile.as_ref() {
        board.profiles.push(source.profile(&board, table)?);
    }
    Ok(board)
}
