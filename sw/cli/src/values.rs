//! Values that several commands parse.

/// Parses `NAME=VALUE`.
pub fn pair<T: for<'a> From<&'a str>>(text: &str) -> Result<(String, T), &'static str> {
    match text.split_once('=').map(|(name, value)| (name.trim(), value)) {
        Some(("", _) | (_, "")) | None => Err("it needs a name, `=`, and something after it"),
        Some((name, value)) => Ok((name.into(), value.into())),
    }
}
