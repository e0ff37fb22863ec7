//! Registers for the values of a pass. Each live range is an arc of a circle, one period round.

use std::collections::BTreeMap;

use troop_spec::isa::timing::CLOCKS_PER_WORD;

use crate::back::ir::{Block, Class, Function, Reg};

/// From the clock that writes a value to the one that last reads it, which may write the next.
#[derive(Clone, Copy)]
struct Arc {
    value: Reg,
    start: u32,
    length: u32,
}

/// The machine's register for each of the block's own values, if its free ones will do.
pub fn colour(
    function: &Function,
    block: &Block,
    clocks: &[u32],
    period: u32,
) -> Option<Vec<(Reg, u8)>> {
    let mut lives = BTreeMap::<Reg, (u32, u32)>::new();
    for (instr, &clock) in block.instrs().zip(clocks) {
        for value in instr.uses() {
            lives.entry(value).and_modify(|life| life.1 = life.1.max(clock));
        }
        if instr.d.is_virtual() && !function.homes.contains_key(&instr.d) {
            lives.insert(instr.d, (clock, clock + 1));
        }
    }
    let mut registers = Vec::new();
    for class in Class::ALL {
        let grain = if class == Class::Z { CLOCKS_PER_WORD } else { 1 };
        let ours = lives.iter().filter(|(value, _)| function.classes[value.index()] == class);
        let arcs = ours.map(|(&value, &(start, end))| Arc {
            value,
            start,
            length: (end - start) / grain * grain,
        });
        registers.extend(fit(arcs.collect(), period, block.free[class as usize])?);
    }
    Some(registers)
}

/// Cuts the circle where the fewest values live. Those take a register each, and the rest fill the gaps.
fn fit(mut arcs: Vec<Arc>, period: u32, mut free: u128) -> Option<Vec<(Reg, u8)>> {
    let mut crossing = vec![0; period as usize];
    for arc in &arcs {
        (arc.start + 1..arc.start + arc.length)
            .for_each(|clock| crossing[(clock % period) as usize] += 1);
    }
    let cut = (0..period).min_by_key(|&clock| crossing[clock as usize])?;
    arcs.iter_mut().for_each(|arc| arc.start = (arc.start + period - cut) % period);
    arcs.sort_by_key(|arc| (arc.start + arc.length <= period, arc.start));
    // Each register in use, with the clocks between which it is still free.
    let mut gaps: Vec<(u8, u32, u32)> = Vec::new();
    let mut place = |Arc { value, start, length }| {
        let end = start + length;
        let fitting = gaps.iter_mut().filter(|(_, from, to)| *from <= start && end <= *to);
        if let Some((number, from, _)) = fitting.min_by_key(|(.., to)| *to) {
            *from = end;
            return Some((value, *number));
        }
        let number = (free != 0).then(|| free.trailing_zeros() as u8)?;
        free &= free - 1;
        gaps.push(if end > period { (number, end - period, start) } else { (number, end, period) });
        Some((value, number))
    };
    arcs.into_iter().map(&mut place).collect()
}
