//! What has to wait for what, within a block. The edges grow in step with the instructions.

use rustc_hash::FxHashMap;
use troop_spec::isa::{MadOp, ZOp, timing::*};

use super::row::latency;
use crate::back::{
    Care,
    ir::{Area, Block, Instr, Op, Reg},
    memory::{Access, Family, Group},
};

/// Instructions are numbered as in the block, with its end last.
pub struct Graph {
    /// Those that wait for each, and for how many clocks.
    pub followers: Vec<Vec<(usize, u32)>>,
    /// How many each waits for.
    pub leaders: Vec<u32>,
}

impl Graph {
    pub fn new(block: &Block, areas: &[Area], care: Care) -> Self {
        let count = block.body.len() + 1;
        let mut graph = Self { followers: vec![Vec::new(); count], leaders: vec![0; count] };
        graph.order_registers(block);
        graph.order_memory(block, areas);
        graph.order_masks(block);
        graph.order_faults(block, areas);
        if care.in_order {
            graph.order_flags(block);
        }
        graph
    }

    fn wait(&mut self, leaders: impl IntoIterator<Item = usize>, follower: usize, clocks: u32) {
        for leader in leaders.into_iter().filter(|&leader| leader != follower) {
            self.followers[leader].push((follower, clocks));
            self.leaders[follower] += 1;
        }
    }

    fn order_registers(&mut self, block: &Block) {
        let mut cells = FxHashMap::<Reg, Cell>::default();
        for (index, instr) in block.instrs().enumerate() {
            let settled =
                |cell: &Cell| cell.writer.map_or(0, |writer| latency(&block.body[writer]));
            for register in instr.uses() {
                let cell = cells.entry(register).or_default();
                self.wait(cell.writer, index, settled(cell));
                cell.readers.push(index);
            }
            if instr.d.is_virtual() {
                let cell = cells.entry(instr.d).or_default();
                self.wait(cell.writer, index, settled(cell));
                self.wait(cell.readers.drain(..), index, 0);
                cell.writer = Some(index);
            }
        }
    }

    fn order_memory(&mut self, block: &Block, areas: &[Area]) {
        let mut families = FxHashMap::<Family, Traffic>::default();
        let mut writers = FxHashMap::default();
        for (index, instr) in block.body.iter().enumerate() {
            if let Some(access) = Access::of(instr, areas) {
                let traffic = families.entry(access.family).or_default();
                let group =
                    Some((access.group, access.group.1.map(|it| writers.get(&it).copied())));
                if instr.stored().is_some() {
                    traffic.store(self, index, group, access.word);
                } else {
                    let clocks = if access.on_nodes() { STORE_TO_LOAD } else { 0 };
                    self.wait(traffic.load(index, group, access.word), index, clocks);
                }
            }
            if instr.d.is_virtual() {
                writers.insert(instr.d, index);
            }
        }
    }

    fn order_masks(&mut self, block: &Block) {
        let mut mask = Cell::default();
        for (index, instr) in block.body.iter().enumerate() {
            if instr.sets_mask() {
                self.wait(mask.writer.replace(index), index, 1);
                self.wait(mask.readers.drain(..), index, 0);
            } else if instr.reads_mask() {
                self.wait(mask.writer, index, 1);
                mask.readers.push(index);
            }
            if instr.mad_op() == Some(MadOp::Test) {
                self.wait([index], block.body.len(), VOTE * CLOCKS_PER_WORD);
            }
        }
    }

    /// The Z-CPU's faults come in order, and a bad index stops the machine before it is used.
    fn order_faults(&mut self, block: &Block, areas: &[Area]) {
        let (mut fault, mut check, mut divider) = (None, None, None);
        for (index, instr) in block.body.iter().enumerate() {
            match instr.op {
                Op::Bound(..) => {
                    self.wait(fault.replace(index), index, 0);
                    check = Some(index);
                }
                Op::Z(ZOp::Divide, _) => {
                    self.wait(fault.replace(index), index, 0);
                    self.wait(divider.replace(index), index, 0);
                }
                Op::Z(ZOp::Quotient | ZOp::Remainder, _) => {
                    self.wait(divider.replace(index), index, DIVIDE * CLOCKS_PER_WORD);
                }
                Op::Z(ZOp::Load, _) => {}
                _ if Access::of(instr, areas).is_some_and(|access| !access.is_static()) => {
                    self.wait(check, index, CLOCKS_PER_WORD);
                }
                _ => {}
            }
        }
    }

    /// A fault names a word, so no word raises flags for two statements.
    fn order_flags(&mut self, block: &Block) {
        let mut previous: Option<(usize, &Instr)> = None;
        for (index, instr) in block.body.iter().enumerate().filter(|(_, instr)| instr.signals()) {
            if let Some((leader, earlier)) = previous.replace((index, instr)) {
                self.wait(
                    [leader],
                    index,
                    if earlier.at == instr.at { 0 } else { CLOCKS_PER_WORD },
                );
            }
        }
    }
}

/// The last to write something, and those that have read it since.
#[derive(Default)]
struct Cell {
    writer: Option<usize>,
    readers: Vec<usize>,
}

/// A group, with the instructions that last wrote its registers.
type Version = Option<(Group, [Option<usize>; 2])>;

/// The accesses to one family. Its stores keep their order, so waiting for one waits for all before.
#[derive(Default)]
struct Traffic {
    /// The last store, and the loads since that are not of its group.
    last: Cell,
    group: Version,
    /// The words of that group, and the last store of another.
    words: FxHashMap<i32, Cell>,
    before: Option<usize>,
}

impl Traffic {
    /// Gives the store that the load waits for.
    fn load(&mut self, index: usize, group: Version, word: i32) -> Option<usize> {
        let cell =
            if group == self.group { self.words.entry(word).or_default() } else { &mut self.last };
        cell.readers.push(index);
        cell.writer.or(self.before)
    }

    fn store(&mut self, graph: &mut Graph, index: usize, group: Version, word: i32) {
        if std::mem::replace(&mut self.group, group) != group {
            self.before = self.last.writer;
            graph.wait(
                std::mem::take(&mut self.words).into_values().flat_map(|it| it.readers),
                index,
                0,
            );
        }
        for cell in [&mut self.last, self.words.entry(word).or_default()] {
            graph.wait(
                cell.writer.replace(index).into_iter().chain(cell.readers.drain(..)),
                index,
                0,
            );
        }
    }
}
