//! Makes the program: its words, and the tables that the host needs to run and explain them.

use troop_object::{Array, Item, Origin, Program, Segment, Service, Symbol};
use troop_spec::{
    ApeConfig,
    isa::{Address, MadOp, MadReg, Operand, Word, ZInstruction, ZOp, ZReg},
};

use super::{
    Error,
    assign::Code,
    ir::{AreaId, Instr, LINK, Offset, Op, Reg, Unit},
    layout::Layout,
    schedule::Row,
};
use crate::tree::{Scope, Tree};

pub fn encode(code: &[Code], unit: &Unit, layout: &Layout, tree: &Tree) -> Result<Program, Error> {
    let mut end = 0;
    let mut start = |rows: &Vec<Row>| {
        end += rows.len();
        (end - rows.len()) as u32
    };
    let starts: Vec<Vec<_>> =
        code.iter().map(|it| it.blocks.iter().map(&mut start).collect()).collect();
    let rows = || code.iter().flat_map(|function| function.blocks.iter().flatten());
    let origins: Vec<_> = rows().map(|row| origin(row, tree)).collect();
    if let Some(beyond) =
        origins.get(ApeConfig::MAX_PROGRAM_WORDS as usize..).filter(|it| !it.is_empty())
    {
        let at = beyond.iter().find_map(|it| it.arithmetic.or(it.transfer).or(it.control));
        return Err(Error::program_too_big(at));
    }

    let mut words = Vec::new();
    for (function, Code { blocks, numbers }) in code.iter().enumerate() {
        let encoder = Encoder { numbers, layout, starts: &starts, function };
        words.extend(blocks.iter().flatten().map(|row| encoder.word(row)));
    }
    let checks = (0..).zip(rows()).filter_map(|(word, row)| match row.control?.op {
        Op::Bound(.., site) => Some((word, unit.checks[site as usize].clone())),
        _ => None,
    });
    let areas =
        || unit.areas.iter().zip(&layout.addresses).filter_map(|(area, at)| Some((area, (*at)?)));
    let filled = areas().filter(|(area, _)| !area.contents.is_empty());
    Ok(Program {
        mesh: tree.mesh,
        words,
        sizes: layout.sizes,
        node_data: filled
            .map(|(area, address)| Segment { address, words: area.contents.clone() })
            .collect(),
        presets: areas().filter_map(|(area, address)| Some((address, area.preset?))).collect(),
        symbols: symbols(tree, layout),
        services: unit
            .services
            .iter()
            .map(|(it, areas)| service(it.clone(), areas, layout))
            .collect(),
        checks: checks.collect(),
        files: tree.sources.iter().map(|source| source.name.clone()).collect(),
        origins,
    })
}

fn origin(row: &Row, tree: &Tree) -> Origin {
    // Of two instructions, the one that can fault.
    let blame = |slots: &[Option<Instr>], can_fault: fn(&Instr) -> bool| {
        let instr = slots.iter().flatten().min_by_key(|instr| !can_fault(instr))?;
        (instr.at.line > 0 && (instr.at.file as usize) < tree.sources.len()).then_some(instr.at)
    };
    Origin {
        control: blame(&[row.control], |_| true),
        transfer: blame(&row.transfers, |instr| instr.stored().is_none()),
        arithmetic: blame(&row.operations, Instr::signals),
    }
}

fn symbols(tree: &Tree, layout: &Layout) -> Vec<Symbol> {
    let globals =
        tree.variables.iter().zip(&layout.addresses).filter(|it| it.0.scope == Scope::Global);
    let symbols = globals.filter_map(|(variable, &address)| {
        let array =
            Array { element: variable.element, shape: variable.shape.clone(), address: address? };
        Some(Symbol { name: variable.name.clone(), array, distributed: variable.distributed })
    });
    symbols.collect()
}

fn service(mut service: Service, areas: &[AreaId], layout: &Layout) -> Service {
    if let Service::Write(items) = &mut service {
        let values = items.iter_mut().filter_map(|item| match item {
            Item::Value(array) => Some(array),
            Item::Text(_) => None,
        });
        for (array, &area) in values.zip(areas) {
            array.address = layout.resolve(Offset::within(area, array.address as i32)) as u32;
        }
    }
    service
}

struct Encoder<'a> {
    numbers: &'a [u8],
    layout: &'a Layout,
    /// The first word of each block of each function.
    starts: &'a [Vec<u32>],
    function: usize,
}

impl Encoder<'_> {
    fn z(&self, register: Reg) -> ZReg {
        ZReg(self.numbers[register.index()])
    }

    fn mad(&self, register: Reg) -> MadReg {
        MadReg(self.numbers[register.index()])
    }

    fn word(&self, row: &Row) -> Word {
        let mut word = Word::NOP;
        word.z = row.control.map_or(word.z, |instr| self.control(&instr));
        for (mad, instr) in word.mad.iter_mut().zip(&row.operations) {
            let Some(instr) = instr else { continue };
            mad.op = instr.mad_op().unwrap_or(mad.op);
            mad.d = self.mad(instr.d);
            [mad.a, mad.b, mad.c] = instr.args.map(|arg| self.mad(arg));
            if let Op::Relate(op, relation, flags) = instr.op {
                mad.c = MadReg(relation.0);
                mad.d = if op == MadOp::Raise { MadReg(flags.0) } else { mad.d };
            }
        }
        let transfers = row.transfers.map(|instr| match instr?.op {
            Op::Transfer(kind, offset) => Some((instr?, kind, self.layout.resolve(offset))),
            _ => None,
        });
        let lowest = transfers.iter().flatten().map(|transfer| transfer.2).min().unwrap_or(0);
        let displacement = lowest - lowest.rem_euclid(Address::GRAIN);
        for (mad, transfer) in word.mad.iter_mut().zip(transfers) {
            let Some((instr, kind, constant)) = transfer else { continue };
            (mad.transfer, mad.offset) = (kind, (constant - displacement) as u8);
            mad.r = self.mad(instr.stored().unwrap_or(instr.d));
            let [base, index] = [0, 1].map(|operand| self.z(instr.args[operand]));
            word.address = Address { base, index, displacement };
        }
        word
    }

    fn control(&self, instr: &Instr) -> ZInstruction {
        let (d, a) = (self.z(instr.d), self.z(instr.args[0]));
        let x = |immediate: i32| match instr.args[1] {
            Reg::ZERO => Operand::Immediate(immediate),
            register => Operand::Register(self.z(register)),
        };
        let start = |block: usize| self.starts[self.function][block];
        match instr.op {
            Op::Z(op, offset) => ZInstruction::new(op, d, a, x(self.layout.resolve(offset))),
            Op::Bound(op, extent, _) => ZInstruction::new(op, d, a, x(extent as i32)),
            Op::Branch(op, number, target) => {
                ZInstruction { op, d, a, x: x(number), target: start(target) }
            }
            Op::Jump(target) => ZInstruction::new(ZOp::Jump, d, a, x(start(target) as i32)),
            Op::Call(callee) => {
                ZInstruction::new(ZOp::Jump, LINK, a, x(self.starts[callee][0] as i32))
            }
            Op::Return => ZInstruction::new(ZOp::Jump, d, ZReg::ZERO, Operand::Register(a)),
            Op::Trap(code) | Op::Stop(code) => ZInstruction::new(ZOp::Trap, d, a, x(code as i32)),
            op => unreachable!("{op:?} is no instruction of the Z-CPU"),
        }
    }
}
