//! What the front end refuses or warns of, word for word.

mod errors;
mod limits;
mod masked;

use troop_tao::{Analysis, Diagnostic, Failure, Options};

/// Reads `source` for a 3x2x1 mesh.
fn analyse(source: &str, constants: &[(&str, &str)]) -> Result<Analysis, Failure> {
    let mut options = Options::new("3x2x1".parse().unwrap());
    options.constants =
        constants.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    troop_tao::analyse(source, "test.tao".as_ref(), &options)
}

fn failure(source: &str) -> Diagnostic {
    analyse(source, &[]).expect_err("the source is wrong").diagnostic
}

/// A diagnostic on one line.
fn brief(diagnostic: &Diagnostic) -> String {
    let place = diagnostic.location.as_ref().map(|at| format!("{}:{} ", at.line, at.column));
    format!("{}{} | {}", place.unwrap_or_default(), diagnostic.message, diagnostic.hint)
}
