//! The host's own arithmetic has to be IEEE's. A library in the same process may have told the thread to flush
//! subnormals to zero, as those built with `-ffast-math` do.

#![allow(unsafe_code)]

/// While it lasts, this thread rounds to nearest, keeps subnormals and traps nothing.
pub struct Rounding(u32);

impl Rounding {
    pub fn standard() -> Self {
        Self::with(STANDARD)
    }

    /// For tests: subnormals are zero, and results are cut towards it.
    #[cfg(test)]
    pub fn careless() -> Self {
        Self::with(if cfg!(target_arch = "x86_64") { 0xffc0 } else { 0x1c0_0000 })
    }

    fn with(mode: u32) -> Self {
        Self(swap(mode))
    }
}

impl Drop for Rounding {
    fn drop(&mut self) {
        swap(self.0);
    }
}

const STANDARD: u32 = if cfg!(target_arch = "x86_64") { 0x1f80 } else { 0 };

#[cfg(target_arch = "x86_64")]
fn swap(mode: u32) -> u32 {
    let mut old = 0;
    // SAFETY: it writes only `old`, and the mode is the one that Rust expects, or the one that it has found.
    unsafe { std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut old, in(reg) &mode) };
    old
}

#[cfg(target_arch = "aarch64")]
fn swap(mode: u32) -> u32 {
    let old: u64;
    // SAFETY: the mode is the one that Rust expects, or the one that it has found.
    unsafe {
        std::arch::asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) u64::from(mode))
    };
    old as u32
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn swap(mode: u32) -> u32 {
    mode
}
