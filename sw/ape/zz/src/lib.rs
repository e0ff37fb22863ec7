//! Zz, a parser whose grammar grows while it reads.
//!
//! A source is read one statement at a time. Each is parsed with the rules stated so far, then its
//! actions run, and they may state more rules. Zz knows no language of its own beyond the
//! statements that start with `/`: a [`Host`] supplies kernel procedures and values, and a Zz
//! library gives them a syntax.
//!
//! ```
//! let source = r#"
//!     /stat -> greet ident^who { /print "hello", who }
//!     greet world
//! "#;
//! let (printed, outcome) = troop_zz::run(source, "greet.zz".as_ref());
//! assert_eq!((printed.as_str(), outcome), ("hello world\n", Ok(())));
//! ```

mod builtin;
mod diagnostic;
mod engine;
mod error;
mod grammar;
mod host;
mod lexer;
pub mod limits;
mod name;
mod overload;
mod parser;
mod source;
mod value;
mod variables;

use std::path::Path;

pub use diagnostic::{Diagnostic, Location};
pub use engine::Engine;
pub use error::{Error, Result, closest};
pub use host::{Call, Host};
pub use lexer::{open_braces, quoted};
pub use name::Name;
pub use source::{Position, Sources, Span, read_source};
pub use value::{List, Token, Value};

/// Runs plain Zz, with no host language. Returns what it printed and how it ended.
pub fn run(source: &str, path: &Path) -> (String, Result<(), Diagnostic>) {
    struct Plain;
    impl Host for Plain {}

    with_deep_stack(|| {
        let mut host = Plain;
        let mut engine = Engine::new(&mut host);
        let outcome = engine.read(source, path).map_err(|error| engine.sources().explain(error));
        (engine.printed().to_owned(), outcome)
    })
}

/// Runs `job` on a stack that holds the deepest nesting that [`limits`] allows.
///
/// An [`Engine`] that reads untrusted text belongs inside such a job.
pub fn with_deep_stack<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    const BYTES: usize = 256 << 20;
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(BYTES).spawn_scoped(scope, job);
        let outcome = thread.expect("the system can start a thread").join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
