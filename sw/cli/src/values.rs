//! Values that several commands parse.

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// Parses one of these names, in any letter case.
pub fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name)).try_map(move |given| {
        let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given));
        choice.map(|&(_, value)| value).ok_or("no such choice")
    })
}

/// Parses `NAME=VALUE`.
pub fn pair<T: for<'a> From<&'a str>>(text: &str) -> Result<(String, T), &'static str> {
    match text.split_once('=').map(|(name, value)| (name.trim(), value)) {
        Some(("", _) | (_, "")) | None => Err("it needs a name, `=`, and something after it"),
        Some((name, value)) => Ok((name.into(), value.into())),
    }
}

/// Parses 32 bits, in decimal or after 0x, 0b or Verilog's 32'h.
pub fn word(text: &str) -> Result<u32, &'static str> {
    let text = text.trim().to_lowercase().replace('_', "");
    let prefixes = [("0x", 16), ("32'h", 16), ("0b", 2), ("32'b", 2), ("", 10)];
    let parse = |&(prefix, radix)| u32::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
    prefixes.iter().find_map(parse).ok_or("give 32 bits, in decimal or as 0x…")
}
