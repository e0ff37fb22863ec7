//! Chooses machine operations for constants and copies, which the machine does not have.

use rustc_hash::FxHashMap;
use troop_spec::isa::{Address, MadOp, Transfer, ZOp};

use super::ir::{Area, Block, Class, Offset, Op, Unit, add_area};

pub fn select(mut unit: Unit) -> Unit {
    let area = Area { on_nodes: true, scratch: true, ..Area::default() };
    let pool = add_area(&mut unit.areas, area);
    let (mut contents, mut words) = (Vec::new(), FxHashMap::default());
    for function in &mut unit.functions {
        for instr in function.blocks.iter_mut().flat_map(Block::instrs_mut) {
            match (instr.op, function.classes[instr.d.index()]) {
                (Op::Constant(bits), _) if Address::split(bits as i32).is_some() => {
                    instr.op = Op::Transfer(Transfer::Send, Offset::number(bits as i32));
                }
                (Op::Constant(bits), _) => {
                    let word = *words.entry(bits).or_insert_with(|| {
                        contents.push(bits);
                        contents.len() as i32 - 1
                    });
                    instr.op = Op::Transfer(Transfer::Load, Offset::within(pool, word));
                }
                (Op::Copy, Class::Z) => instr.op = Op::Z(ZOp::Add, Offset::default()),
                (Op::Copy, Class::Mad) => {
                    instr.op = Op::Mad(MadOp::Xor);
                    instr.args.reverse();
                }
                _ => {}
            }
        }
    }
    let pool = &mut unit.areas[pool.0 as usize];
    (pool.words, pool.contents) = (contents.len() as u64, contents);
    unit
}
