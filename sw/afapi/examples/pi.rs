//! π as the area under 4 / (1 + x²) from 0 to 1. Each process takes every `nproc`th strip.

use troop_afapi::{Add, Group, Result};

const STRIPS: usize = 1_000_000;

fn main() -> Result<()> {
    let mut group = Group::join()?;
    let width = 1.0 / STRIPS as f64;
    let middles =
        (group.iproc()..STRIPS).step_by(group.nproc()).map(|strip| (strip as f64 + 0.5) * width);
    let pi = group.reduce(Add, middles.map(|x| 4.0 * width / (1.0 + x * x)).sum::<f64>())?;
    if group.iproc() == 0 {
        println!("pi is about {pi:.10}");
    }
    group.leave()
}
