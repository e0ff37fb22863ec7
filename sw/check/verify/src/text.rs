//! What the printers of random programs share.

use std::fmt::Display;

pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub fn indented<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let text: String = items.into_iter().map(|item| format!("{item}\n")).collect();
    text.lines().map(|line| format!("  {line}\n")).collect()
}
