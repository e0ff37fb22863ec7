//! A block is too long for the host to see the next rows coming, so a kernel asks for them: one by one, and each a
//! fixed while before it is needed. Sooner than that, they would crowd each other out of the first cache.

use std::collections::BTreeSet;

use troop_spec::isa::{ZOp, ZReg};

use super::{
    block::{Block, Known, Sum},
    graph::Node,
};

/// That while, in statements.
const LEAD: usize = 300;
/// A block with fewer statements goes by its strides, which is cheaper than reading a later pass's addresses.
const SHORT: usize = 200;
/// How many sums back a stride is traced.
const DEPTH: u32 = 6;
const LINE_BYTES: usize = 64;

/// For each place in the order, the C that comes before it.
pub fn prefetches(
    block: &Block,
    nodes: &[Node],
    order: &[usize],
    lanes: usize,
) -> Vec<Vec<String>> {
    let strides = Vec::from_iter(block.slots.iter().map(|&it| stride(block, it, DEPTH)));
    let is_short = order.len() < SHORT;
    // Statements pass more quickly in narrow vectors, and in a short block.
    let lead = if is_short || 4 * lanes < LINE_BYTES { 2 * LEAD } else { LEAD };
    let (mut all, mut lines) = (vec![Vec::new(); order.len()], BTreeSet::new());
    for (place, &at) in order.iter().enumerate() {
        let Some((slot, row)) = nodes[at].row else { continue };
        let (span, stride) = (block.spans[slot], strides[slot]);
        // A span at a fixed address needs none, nor does one word, which lies beside others, nor a row that the
        // pass before has had.
        let is_old = stride > 0 && span.all().unbounded_shr(row + stride as u32) & 1 != 0;
        let is_new = !block.slots[slot].is_constant() && span.length() > 1 && !is_old;
        if is_new && lines.insert((slot, row as usize * 4 * lanes / LINE_BYTES)) {
            let passes = lead.saturating_sub(place).div_ceil(order.len());
            all[place + passes * order.len() - lead].push((slot, passes, row));
        }
    }
    let (mut named, slots) = (BTreeSet::new(), block.slots.len());
    let mut code = |(slot, passes, row): (usize, usize, u32)| {
        let (stride, later) = (strides[slot], format!("PREFETCH(p{slot}_{passes}, {row});"));
        if passes == 0 || is_short && stride != 0 {
            format!("PREFETCH(p{slot}, {});", passes as i64 * i64::from(stride) + i64::from(row))
        } else if named.insert((slot, passes)) {
            format!("LATER({slot}, {passes}, {slots}, {stride}L); {later}")
        } else {
            later
        }
    };
    all.into_iter().map(|here| here.into_iter().map(&mut code).collect()).collect()
}

/// What a pass usually adds to a sum. Shifts and masks only put it right at the edges, and so count for nothing.
fn stride(block: &Block, sum: Sum, depth: u32) -> i32 {
    let of = |sum| if depth == 0 { 0 } else { stride(block, sum, depth - 1) };
    let of_symbol = |symbol: u16| match usize::from(symbol).checked_sub(ZReg::COUNT) {
        None => match block.registers()[usize::from(symbol)] {
            last if last.symbols == [0, symbol] => last.constant,
            last => of(last),
        },
        Some(at) => match block.words[at] {
            Known { word, a, x, .. } if word.z.op == ZOp::Add => of(a).wrapping_add(of(x)),
            Known { word, a, x, .. } if word.z.op == ZOp::Mul && x.is_constant() => {
                of(a).wrapping_mul(x.constant)
            }
            _ => 0,
        },
    };
    of_symbol(sum.symbols[0]).wrapping_add(of_symbol(sum.symbols[1]))
}
