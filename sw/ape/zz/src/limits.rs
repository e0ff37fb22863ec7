//! What the engine refuses, so that no text can hang it or exhaust its memory.

use crate::{Error, Result, Span};

/// Bytes of source, included files counted.
pub const SOURCE_BYTES: usize = 8 << 20;
/// Depth of brackets and braces, and of lists within lists.
pub const BRACKETS: usize = 256;
/// Tokens in a list that `&` makes.
pub const LIST_TOKENS: usize = 1_000_000;
/// Depth of actions, blocks and included files that are running at once.
pub const EXPANSIONS: usize = 4000;
/// Steps of parsing and copying that any source may take. A short statement takes about fifty.
pub const STEPS: usize = 40_000_000;
/// Further steps granted for each token of source, so that length alone never exhausts them.
pub const STEPS_PER_TOKEN: usize = 100;
/// Steps that one statement may take, beyond [`STEPS_PER_TOKEN`].
pub const STATEMENT_STEPS: usize = 1_000_000;

/// The steps that are left.
pub(crate) struct Budget(usize);

impl Budget {
    pub fn new() -> Self {
        Self(STEPS)
    }

    pub fn grant(&mut self, tokens: usize) {
        self.0 += tokens * STEPS_PER_TOKEN;
    }

    pub fn spend(&mut self, steps: usize, span: Span) -> Result<()> {
        self.0 = self.0.checked_sub(steps).ok_or_else(|| {
            let millions = STEPS / 1_000_000;
            Error::new(
                span,
                format!("runaway expansion: past the limit of {millions} million steps"),
                "look for a Zz loop that never ends, or a rule that expands into itself",
            )
        })?;
        Ok(())
    }
}
