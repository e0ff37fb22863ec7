//! The Z-CPU's half of a block, in C. It runs pass after pass, and writes down the addresses of each. A pass that
//! would fault, load a word too soon after its store, or not suit the [`Style`] is undone and left to the interpreter.

use std::{collections::BTreeMap, fmt};

use troop_spec::isa::{ZOp, ZReg, timing::DELAY_SLOTS};

use super::block::{Block, Known, Style, Sum};
use crate::ape::{PC_MASK, hazards::Stores, nodes::Step};

impl fmt::Display for Sum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(")?;
        self.symbols.iter().filter(|&&it| it != 0).try_for_each(|it| write!(f, "s{it} + "))?;
        write!(f, "{}u)", self.constant as u32)
    }
}

/// Displays as the function `plan_START`.
pub struct Plan<'a>(pub &'a Block, pub Style);

impl fmt::Display for Plan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let block = self.0;
        writeln!(
            f,
            "PLAN({}) {{\n  u32 *restrict z = c->registers, *restrict data = c->data, done = 0;\n  do {{",
            block.start
        )?;
        let registers = Vec::from_iter((1..ZReg::COUNT).map(|it| format!("s{it} = z[{it}]")));
        writeln!(
            f,
            "    u32 {}, stop = 0, next = {}, ago[AGES];",
            registers.join(", "),
            block.end() & PC_MASK
        )?;
        let mut changed = Vec::new();
        for (at, known) in block.words.iter().enumerate().filter(|it| !it.1.is_folded) {
            let instruction = Instruction::new(known, block.start + at as u32);
            if let Some(condition) = instruction.stop {
                writeln!(f, "    stop |= {condition};")?;
            }
            if let Some(result) = instruction.result {
                writeln!(f, "    u32 s{} = {result};", ZReg::COUNT + at)?;
            }
            if let Some((condition, target)) = instruction.branch {
                writeln!(f, "    if ({condition}) next = {target} & {PC_MASK};")?;
            }
            for (place, value) in instruction.writes {
                writeln!(f, "    u32 old{} = {place}; {place} = {value};", changed.len())?;
                changed.push(place);
            }
        }
        writeln!(f, "    if (RARE(stop)) goto undo;")?;
        for (slot, address) in block.slots.iter().enumerate() {
            match block.spans.get(slot) {
                Some(span) => writeln!(f, "    SPAN({slot}, {address}, {});", span.length())?,
                None => writeln!(f, "    out[{slot}] = {address};")?,
            }
        }
        self.check_overlaps(f)?;
        self.check_loads(f)?;
        self.commit(f)?;
        writeln!(
            f,
            "    c->pc = next, out += {}, done++;\n    continue;\n  undo:",
            block.slots.len()
        )?;
        changed
            .iter()
            .enumerate()
            .rev()
            .try_for_each(|(at, place)| writeln!(f, "    {place} = old{at};"))?;
        writeln!(
            f,
            "    break;\n  }} while (c->pc == {} && done < most);\n  return done;\n}}",
            block.start
        )
    }
}

impl Plan<'_> {
    /// The stores or the loads, each with its clock, its span and its address.
    fn transfers(&self, stores: bool) -> impl Iterator<Item = (usize, &Step, (usize, Sum))> {
        let all = self
            .0
            .clocks
            .iter()
            .zip(&self.0.steps)
            .filter(move |it| it.1.mad.transfer.stores() == stores);
        all.filter_map(|(&clock, step)| Some((clock, step, self.0.place(step)?)))
    }

    fn check_overlaps(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = |slot: usize| self.0.spans[slot].length();
        let mut pairs = self.0.pairs().filter(|_| self.1 == Style::Apart);
        pairs.try_for_each(|(a, b)| {
            writeln!(f, "    APART(w{a}, {}, w{b}, {});", length(a), length(b))
        })
    }

    /// Holds the loads to the latency of the stores before them.
    fn check_loads(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut barred = BTreeMap::<_, Vec<i32>>::new();
        for (clock, load, (from, address)) in self.transfers(false) {
            for age in 0..Stores::CLOCKS.saturating_sub(clock) {
                writeln!(
                    f,
                    "    if (RARE(w{from} + {} == c->stores[{age}])) goto undo;",
                    load.offset
                )?;
            }
            for (then, store, (to, other)) in self.transfers(true) {
                if (then + 1..=then + Stores::CLOCKS).contains(&clock)
                    && address.may_meet(other, self.1)
                {
                    barred
                        .entry((to, from))
                        .or_default()
                        .push(load.offset as i32 - store.offset as i32);
                }
            }
        }
        for ((to, from), mut distances) in barred {
            distances.sort_unstable();
            distances.dedup();
            let (least, most) = (distances[0], distances[distances.len() - 1]);
            let each =
                Vec::from_iter(distances.iter().map(|it| format!("w{to} - w{from} == (u32){it}")));
            let is_near = format!("w{to} - w{from} - (u32){least} <= {}", most - least);
            writeln!(f, "    if (RARE({is_near}) && ({})) goto undo;", each.join(" || "))?;
        }
        Ok(())
    }

    fn commit(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (block, clocks) = (self.0, self.0.length_in_clocks());
        for age in 0..Stores::CLOCKS {
            match self.transfers(true).find(|(clock, ..)| clock + age + 1 == clocks) {
                Some((_, store, (to, _))) => {
                    writeln!(f, "    ago[{age}] = w{to} + {};", store.offset)?
                }
                None if age < clocks => writeln!(f, "    ago[{age}] = NONE;")?,
                None => writeln!(f, "    ago[{age}] = c->stores[{}];", age - clocks)?,
            }
        }
        (0..Stores::CLOCKS)
            .try_for_each(|age| writeln!(f, "    c->stores[{age}] = ago[{age}];"))?;
        for (slot, span) in block.spans.iter().enumerate().filter(|it| it.1.stores != 0) {
            writeln!(f, "    USED(w{slot} + {});", span.stores.ilog2() + 1)?;
        }
        let mut changed =
            block.registers().iter().enumerate().filter(|&(at, it)| *it != Sum::symbol(at));
        changed.try_for_each(|(register, value)| writeln!(f, "    z[{register}] = {value};"))
    }
}

/// An instruction's effects, as expressions of C.
#[derive(Default)]
struct Instruction {
    stop: Option<String>,
    result: Option<String>,
    /// Its condition and its target.
    branch: Option<(String, String)>,
    writes: Vec<(String, String)>,
}

impl Instruction {
    fn new(&Known { word, a, x, .. }: &Known, pc: u32) -> Self {
        let none = Self::default;
        let gives = |result: String| Self { result: Some(result), ..none() };
        let branches = |condition: String| Self {
            branch: Some((condition, word.z.target.to_string())),
            ..none()
        };
        match word.z.op {
            ZOp::Add => gives(format!("{a} + {x}")),
            ZOp::Sub => gives(format!("{a} - {x}")),
            ZOp::And => gives(format!("{a} & {x}")),
            ZOp::Or => gives(format!("{a} | {x}")),
            ZOp::Xor => gives(format!("{a} ^ {x}")),
            ZOp::Index => Self {
                stop: Some(format!("!IS_SOUND({a}) | (WORD({a}) >= {x})")),
                ..gives(format!("WORD({a})"))
            },
            ZOp::ShiftLeft => gives(format!("{a} << ({x} & 31)")),
            ZOp::ShiftRight => gives(format!("{a} >> ({x} & 31)")),
            ZOp::ShiftSigned => gives(format!("(int){a} >> ({x} & 31)")),
            ZOp::Mul => gives(format!("{a} * {x}")),
            ZOp::Less => gives(format!("(int){a} < (int){x}")),
            ZOp::Below => gives(format!("{a} < {x}")),
            ZOp::Equal => gives(format!("{a} == {x}")),
            ZOp::Load => gives(format!("DATA({a} + {x})")),
            ZOp::Quotient => gives("c->quotient".into()),
            ZOp::Remainder => gives("c->remainder".into()),
            ZOp::Any => gives("c->any".into()),
            ZOp::All => gives("c->all".into()),
            ZOp::Jump => Self {
                branch: Some(("1".into(), x.to_string())),
                ..gives(((pc + 1 + DELAY_SLOTS) & PC_MASK).to_string())
            },
            ZOp::Store => Self { writes: vec![(format!("DATA({x})"), a.to_string())], ..none() },
            ZOp::Divide => {
                let part =
                    |(name, sign)| (format!("c->{name}"), format!("DIVIDE({a}, {sign}, {x})"));
                let writes = [("quotient", '/'), ("remainder", '%')].map(part).into();
                Self { stop: Some(format!("{x} == 0")), writes, ..none() }
            }
            ZOp::Check => Self { stop: Some(format!("{a} >= {x}")), ..none() },
            ZOp::Trap => unreachable!("no block holds a trap"),
            ZOp::IfEqual => branches(format!("{a} == {x}")),
            ZOp::IfNotEqual => branches(format!("{a} != {x}")),
            ZOp::IfLess => branches(format!("(int){a} < (int){x}")),
            ZOp::IfNotLess => branches(format!("(int){a} >= (int){x}")),
            ZOp::IfAny => branches("c->any".into()),
            ZOp::IfNone => branches("!c->any".into()),
            ZOp::IfAll => branches("c->all".into()),
            ZOp::IfNotAll => branches("!c->all".into()),
        }
    }
}
