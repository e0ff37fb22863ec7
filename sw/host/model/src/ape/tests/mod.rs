//! The interpreter against naive nodes, and the translator against the interpreter.

mod interpreter;
mod loops;
mod naive;
mod pair;
mod script;
mod thresholds;
mod translator;

/// One node; one tile and two of each width; lanes to spare and none; neighbours that are whole tiles, shuffled
/// and scattered.
const MESHES: [[u32; 3]; 11] = [
    [2, 2, 2],
    [3, 3, 1],
    [4, 4, 4],
    [1, 1, 1],
    [5, 1, 1],
    [4, 2, 2],
    [17, 1, 1],
    [2, 1, 2],
    [2, 3, 4],
    [3, 5, 7],
    [4, 8, 8],
];
