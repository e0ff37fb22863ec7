//! Printing and cutting down the blocks of random programs.

use std::fmt::Display;

pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub fn indented<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let text: String = items.into_iter().map(|item| format!("{item}\n")).collect();
    text.lines().map(|line| format!("  {line}\n")).collect()
}

/// A `where` statement.
pub fn masked<S: Display>(condition: impl Display, then: &[S], otherwise: &[S]) -> String {
    let elsewhere = if otherwise.is_empty() { "" } else { "elsewhere\n" };
    format!("where ({condition})\n{}{elsewhere}{}endwhere", indented(then), indented(otherwise))
}

/// Removes the statement that comes `at` in the text, if there are that many, and those that follow it up to a `run`.
pub fn remove<S>(
    body: &mut Vec<S>,
    at: &mut usize,
    run: usize,
    blocks: fn(&mut S) -> Vec<&mut Vec<S>>,
) -> bool {
    for index in 0..body.len() {
        if *at == 0 {
            body.drain(index..body.len().min(index + run));
            return true;
        }
        *at -= 1;
        if blocks(&mut body[index]).into_iter().any(|inner| remove(inner, at, run, blocks)) {
            return true;
        }
    }
    false
}
