//! The errors of `msmapi.h`, as numbers and as text.

use std::{
    cell::RefCell,
    ffi::{CStr, c_char, c_int},
    io::{self, Write},
};

use troop_msm::Error;

/// By their numbers.
const TEXTS: [&str; 14] = [
    "no error",
    "there is no such unit",
    "an interface's id is from 0 to 255",
    "a port is from 0 to 7",
    "the port is in use",
    "a connection needs at least one channel",
    "a channel's size must be a positive number of bytes that is divisible by four",
    "the frame is too large",
    "the partner has another number of channels",
    "the partner's channels have another size",
    "the routes file cannot be read, or has a bad line",
    "the routes do not join the two interfaces",
    "a setting has a bad value",
    "the link has failed",
];

thread_local! {
    static LAST: RefCell<Option<(c_int, String)>> = const { RefCell::new(None) };
}

/// Gives its number, and keeps its details for `msm_err`.
pub fn note(error: &Error) -> c_int {
    let number = match error {
        Error::Unit(_) => 1,
        Error::Id(_) => 2,
        Error::Port(_) => 3,
        Error::PortInUse { .. } => 4,
        Error::Count => 5,
        Error::Size => 6,
        Error::TooLarge => 7,
        Error::OtherCount { .. } => 8,
        Error::OtherSize { .. } => 9,
        Error::Routes(_) => 10,
        Error::NoRoute(_) => 11,
        Error::Setting(_) => 12,
        _ => 13,
    };
    LAST.set(Some((number, error.to_string())));
    number
}

#[unsafe(no_mangle)]
unsafe extern "C" fn msm_err(title: *const c_char, number: c_int) {
    let detailed = LAST.with_borrow(|last| last.clone().filter(|(last, _)| *last == number));
    let usual = || {
        usize::try_from(number)
            .ok()
            .and_then(|at| TEXTS.get(at))
            .unwrap_or(&"no such error")
            .to_string()
    };
    // SAFETY: the header asks for a string.
    let title = if title.is_null() { c"" } else { unsafe { CStr::from_ptr(title) } };
    let (between, text) =
        (if title.is_empty() { "" } else { ": " }, detailed.map_or_else(usual, |it| it.1));
    let _ = io::stderr()
        .write_all(&[title.to_bytes(), between.as_bytes(), text.as_bytes(), b"\n"].concat());
}
