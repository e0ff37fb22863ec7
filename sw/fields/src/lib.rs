//! Array and picture files.
