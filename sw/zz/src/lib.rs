//! Zz, a parser whose grammar grows while it reads.
