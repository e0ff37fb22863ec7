//! Board tops and synthesis.
