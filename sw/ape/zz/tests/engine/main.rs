//! Plain Zz, from source text to what it prints.

mod errors;
mod rules;
mod statements;

use troop_zz::Diagnostic;

/// The lines that `source` prints, with `|` between them.
fn output(source: &str) -> String {
    let (printed, outcome) = troop_zz::run(source, "test.zz".as_ref());
    outcome.unwrap_or_else(|error| panic!("{error}"));
    printed.lines().collect::<Vec<_>>().join("|")
}

fn failure(source: &str) -> Diagnostic {
    troop_zz::run(source, "test.zz".as_ref()).1.expect_err("the source is wrong")
}
