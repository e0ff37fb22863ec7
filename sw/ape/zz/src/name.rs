//! Words, cheap to copy, compare and look up.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

/// A word or a punctuation mark.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(Rc<Spelling>);

#[derive(Debug, PartialEq, Eq)]
struct Spelling {
    hash: u64,
    text: Box<str>,
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self(Rc::new(Spelling { hash: FxBuildHasher.hash_one(text), text: text.into() }))
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.text
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self)
    }
}
