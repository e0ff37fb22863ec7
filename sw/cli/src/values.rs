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
