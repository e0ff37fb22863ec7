//! The multiply-add under Verilator, against an oracle that shares nothing with it.

mod cases;
#[cfg(test)]
pub(crate) mod fpgen;
mod mad;
pub(crate) mod oracle;
#[cfg(test)]
mod tests;

use std::{fmt, sync::LazyLock};

use anyhow::{Result, ensure};
use troop_hdl::{
    Fma,
    emit::{Design, emit},
};
use troop_sim::{Options, Simulator};
use troop_spec::isa::{Flags, raised};

pub use self::cases::cases;
pub(crate) use self::{cases::corner, mad::suite as mad_suite};

/// The cases of one seed of the `fma` suite.
const CASES_A_SEED: usize = 100_000;

static FMA: LazyLock<Design> = LazyLock::new(|| emit(Fma::default(), "fma"));

/// A × (±B) ± C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    /// The bits of A, B and C.
    pub operands: [u32; 3],
    /// Whether it takes −B.
    pub negate_b: bool,
    /// Whether it takes −C.
    pub negate_c: bool,
}

impl Case {
    fn expected(self) -> Outcome {
        let [a, b, c] = self.operands;
        oracle::fma([a, b ^ u32::from(self.negate_b) << 31, c ^ u32::from(self.negate_c) << 31])
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c] = self.operands;
        let b_sign = if self.negate_b { "-" } else { "" };
        write!(
            f,
            "{a:#010x} * {b_sign}{b:#010x} {} {c:#010x}",
            if self.negate_c { '-' } else { '+' }
        )
    }
}

/// A result, and the flags raised with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Outcome {
    pub bits: u32,
    pub flags: Flags,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010x} {}", self.bits, spell(self.flags))
    }
}

pub(crate) fn spell(flags: Flags) -> String {
    let set = raised::ALL.iter().filter(|flag| flag.is_set(flags.0.into()));
    format!("[{}]", set.map(|flag| flag.name).collect::<Vec<_>>().join(", "))
}

/// Feeds `design` one case every clock, and gives how many there were if all results and flags are
/// right. It may be any Verilog with the ports and latency of [`Fma`], such as its netlist.
pub fn check_fma(design: &Design, cases: impl Iterator<Item = Case>) -> Result<u64> {
    check_fma_against(design, cases.map(|case| (case, case.expected())))
}

fn check_fma_against(design: &Design, cases: impl Iterator<Item = (Case, Outcome)>) -> Result<u64> {
    let mut simulator = Simulator::new(design, &Options::default())?;
    let pin = |name| simulator.pin(name);
    let inputs = [pin("a")?, pin("b")?, pin("c")?, pin("negate_b")?, pin("negate_c")?];
    let outputs = [pin("result")?, pin("flags")?];
    let (mut cases, mut count) = (cases.peekable(), 0);
    while cases.peek().is_some() {
        let batch: Vec<_> = cases.by_ref().take(CASES_A_SEED).collect();
        let vectors = batch.iter().map(|(case, _)| {
            let [a, b, c] = case.operands.map(u64::from);
            [a, b, c, case.negate_b.into(), case.negate_c.into()]
        });
        let results = simulator.stream(inputs, outputs, Fma::LATENCY, vectors);
        for ([bits, flags], (case, expected)) in results.zip(&batch) {
            let found = Outcome { bits: bits as u32, flags: Flags(flags as u8) };
            ensure!(found == *expected, "{case} gives {found}, not {expected}");
            count += 1;
        }
    }
    Ok(count)
}

pub(crate) fn fma_suite(seed: u64) -> Result<()> {
    check_fma(&FMA, cases(seed).take(CASES_A_SEED)).map(drop)
}
