//! What it takes to bring a board up: a simulated board to practise on, and a self-test.

pub mod probe;
pub mod serve;
