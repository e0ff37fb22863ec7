//! Removes copies, by giving both sides one register wherever their values do not clash.

use super::ir::{Function, Instr, Nesting, Op, Reg};

pub fn coalesce(function: Function) -> Function {
    write_in_place(read_in_place(function))
}

/// Where registers are written and read. Instructions are numbered through the function, from 1.
struct Lives {
    writes: Vec<Vec<usize>>,
    /// The last point at which each is needed.
    ends: Vec<usize>,
    /// The number of each block's last instruction.
    block_ends: Vec<usize>,
}

impl Lives {
    fn of(function: &Function) -> Self {
        let count = function.classes.len();
        let (mut writes, mut ends) = (vec![Vec::new(); count], vec![0; count]);
        let (mut point, mut block_ends) = (0, Vec::new());
        for block in &function.blocks {
            for instr in block.instrs() {
                point += 1;
                instr.uses().for_each(|register| ends[register.index()] = point);
                writes[instr.d.index()].push(point);
            }
            block_ends.push(point);
        }
        let nesting = Nesting::of(function);
        let block_of = |point| block_ends.partition_point(|&end| end < point);
        for (writes, end) in writes.iter().zip(&mut ends) {
            let held = writes
                .first()
                .and_then(|&first| nesting.held_until(block_of(first), block_of(*end)));
            *end = held.map_or(*end, |block| block_ends[block]);
        }
        Self { writes, ends, block_ends }
    }

    /// Whether `value` is written once, and `register` not from `point` until `value` is done with.
    fn may_stand_for(&self, register: Reg, value: Reg, point: usize) -> bool {
        let writes = &self.writes[register.index()];
        let next = writes.get(writes.partition_point(|&write| write <= point));
        self.writes[value.index()].len() == 1
            && (!register.is_virtual() || next.is_none_or(|&next| next >= self.ends[value.index()]))
    }
}

fn identity(function: &Function) -> Vec<Reg> {
    (0..function.classes.len() as u32).map(Reg).collect()
}

/// Renames registers, and drops the copies that this makes pointless.
fn rename(mut function: Function, names: &[Reg]) -> Function {
    for block in &mut function.blocks {
        for instr in block.instrs_mut() {
            instr.d = names[instr.d.index()];
            instr.args = instr.args.map(|arg| names[arg.index()]);
        }
        block.body.retain(|instr| instr.op != Op::Copy || instr.d != instr.args[0]);
    }
    function
}

/// After `value = source`, reads `source` itself.
fn read_in_place(function: Function) -> Function {
    let (lives, mut names) = (Lives::of(&function), identity(&function));
    for (point, &Instr { op, d, args, .. }) in (1..).zip(function.instrs()) {
        let source = names[args[0].index()];
        // As an operand of the Z-CPU, zero means the immediate, which may be something else.
        let is_plain = source.is_virtual() || source == Reg::ONE;
        if op == Op::Copy && is_plain && lives.may_stand_for(source, d, point) {
            names[d.index()] = source;
        }
    }
    rename(function, &names)
}

/// Before `carrier = value` in the same block, computes the value in `carrier` itself.
fn write_in_place(function: Function) -> Function {
    let (lives, mut names) = (Lives::of(&function), identity(&function));
    // The last point at which each register is known to be busy.
    let mut busy = vec![0; names.len()];
    let mut point = 0;
    for (block, &end) in function.blocks.iter().zip(&lives.block_ends) {
        let start = point + 1;
        for instr in block.instrs() {
            point += 1;
            let (carrier, value) = (instr.d, instr.args[0]);
            let (born, dies) = (lives.writes[value.index()].first(), lives.ends[value.index()]);
            if instr.op == Op::Copy
                && value.is_virtual()
                && names[value.index()] == value
                && born.is_some_and(|&born| born >= start.max(busy[carrier.index()]))
                && dies <= end
                && lives.writes[carrier.index()].len() > 1
                && lives.may_stand_for(carrier, value, point)
            {
                names[value.index()] = carrier;
                busy[carrier.index()] = dies;
            }
            for register in instr.uses().chain([instr.d]) {
                busy[register.index()] = busy[register.index()].max(point);
            }
        }
    }
    rename(function, &names)
}
