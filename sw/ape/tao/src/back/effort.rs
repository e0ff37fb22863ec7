//! How much code may be spent on speed.

/// How hard the compiler works. It changes no result of a `--strict` program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// `-O0`: every variable is in memory at the start of every line, where a debugger can stop.
    Debug,
    /// `-O1`: the least code.
    Small,
    /// `-O2`: the loops that take most of the time are unrolled a little, and pipelined.
    Balanced,
    /// `-O3`: the fastest code, however large.
    Fast,
}

impl Level {
    /// Each at the place of its number.
    pub const ALL: [Self; 4] = [Self::Debug, Self::Small, Self::Balanced, Self::Fast];
}

/// Sizes are in operations.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Inlining a subroutine has to add less than this.
    pub inline: u64,
    /// The size of a pass of an unrolled loop.
    pub unroll: u64,
    /// The words that a pass of a copying loop moves.
    pub chunk: u32,
    /// The share of the run that a loop has to take to be unrolled that far, and to be pipelined.
    pub share: f64,
    /// How many passes of such a loop may overlap.
    pub stages: usize,
    /// Variables stay in memory, for a debugger or a handler to see.
    pub exposes: bool,
    /// Each statement is over, and its exception has stopped the machine, before the next begins.
    pub precise: bool,
    /// Each line starts a block.
    pub stops: bool,
}

const FAST: Effort = Effort {
    inline: 600,
    unroll: 320,
    chunk: 32,
    share: 0.0,
    stages: 4,
    exposes: false,
    precise: false,
    stops: false,
};
const BALANCED: Effort = Effort { inline: 200, unroll: 140, chunk: 16, share: 0.1, ..FAST };
const SMALL: Effort = Effort { inline: 16, unroll: 12, chunk: 8, stages: 1, ..FAST };
const DEBUG: Effort = Effort { inline: 0, unroll: 0, exposes: true, stops: true, ..SMALL };

/// From the fastest to the smallest. The loops that take little time give up their code first.
pub const LADDER: [Effort; 8] = [
    FAST,
    Effort { share: 0.03, ..FAST },
    Effort { share: 0.25, inline: 200, chunk: 16, ..FAST },
    BALANCED,
    Effort { stages: 3, ..BALANCED },
    Effort { stages: 2, ..BALANCED },
    Effort { unroll: 50, stages: 1, ..BALANCED },
    SMALL,
];

impl From<Level> for Effort {
    fn from(level: Level) -> Self {
        [DEBUG, SMALL, BALANCED, FAST][level as usize]
    }
}
