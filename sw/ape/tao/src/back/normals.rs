//! Forms normals. A *sum* is a tree of additions whose inner results nothing else uses, and the
//! source neither brackets nor assigns. Its products are chained into fused multiply-adds: in one
//! chain if the block has other work to hide the latency behind, else in several, which are then
//! added with the earliest first.
//!
//! Each product is emitted about where it stood, so that operands live no longer than they did.

use rustc_hash::{FxHashMap, FxHashSet};
use troop_object::Location;
use troop_spec::isa::{
    MadOp,
    timing::{LOAD, OPERATION},
};

use super::ir::{Area, Class, Function, Instr, Op, Reg};
use super::memory::Access;

/// The most partial results of one sum.
const MAX_PARTS: usize = 8;
/// The most products that wait for a plain term to start their chain.
const MAX_WAITING: usize = 4;
/// A chain of this many products is never split.
const SHORT_CHAIN: u32 = 3;

pub fn form(mut function: Function, areas: &[Area]) -> Function {
    let uses = function.use_counts();
    let pipelined: FxHashSet<_> = function.pipelined().map(|it| it.blocks.start).collect();
    for block in 0..function.blocks.len() {
        let body = std::mem::take(&mut function.blocks[block].body);
        let (members, mut sums) = find_sums(&body, &uses, &function.rounded);
        let products: u32 = sums.iter().map(|sum| sum.products).sum();
        let operations = body.iter().filter(|instr| instr.mad_op().is_some()).count() as u32;
        let period = (operations - products) * 7 / 8;
        let overlaps = pipelined.contains(&block);
        let carried =
            if function.blocks[block].depth > 0 { carried(&body, areas) } else { <_>::default() };
        let mut out = Out {
            function: &mut function,
            body: Vec::new(),
            ready: <_>::default(),
            period,
            deadline: if overlaps { period * 8 / 7 } else { period },
            carried,
        };
        for instr in body {
            match members.get(&instr.d) {
                Some(&(sum, negated)) => sums[sum].take(instr, negated, &members, &mut out),
                None => out.push(instr),
            }
        }
        function.blocks[block].body = out.body;
    }
    function
}

/// The values that one pass of a loop leaves for the next: those loaded from a word that is also stored.
fn carried(body: &[Instr], areas: &[Area]) -> FxHashSet<Reg> {
    let word = |instr| Access::of(instr, areas).filter(Access::is_static);
    let stored: FxHashSet<_> =
        body.iter().filter(|it| it.stored().is_some()).filter_map(word).collect();
    let loads = body.iter().filter(|it| it.stored().is_none());
    loads.filter(|it| word(it).is_some_and(|word| stored.contains(&word))).map(|it| it.d).collect()
}

/// For each addition and product within a sum: which sum, and whether it counts negatively.
type Members = FxHashMap<Reg, (usize, bool)>;

/// The two terms of an addition, each with whether it is subtracted.
fn terms(instr: &Instr) -> Option<[(Reg, bool); 2]> {
    let (Op::Loose(op), [x, _, y]) = (instr.op, instr.args) else { return None };
    let is_product = y == Reg::ZERO && op.negates_c();
    (!is_product).then_some([(x, op.negates_b()), (y, op.negates_c())])
}

fn find_sums(body: &[Instr], uses: &[u32], rounded: &FxHashSet<Reg>) -> (Members, Vec<Sum>) {
    let (mut members, mut sums) = (Members::default(), Vec::<Sum>::new());
    // A sum keeps to one mask, under which it raises its flags.
    for stretch in body.split(Instr::sets_mask) {
        let loose = || stretch.iter().filter(|it| matches!(it.op, Op::Loose(op) if op.signals()));
        let private: FxHashMap<_, _> = loose()
            .filter(|it| uses[it.d.index()] == 1 && !rounded.contains(&it.d))
            .map(|it| (it.d, terms(it).is_none()))
            .collect();
        for (instr, terms) in loose().rev().filter_map(|instr| Some((instr, terms(instr)?))) {
            let (sum, negated) = *members.entry(instr.d).or_insert_with(|| {
                sums.push(Sum { result: instr.d, ..Sum::default() });
                (sums.len() - 1, false)
            });
            for (term, subtracted) in terms {
                match private.get(&term) {
                    Some(&is_product) => {
                        sums[sum].products += u32::from(is_product);
                        members.insert(term, (sum, negated ^ subtracted));
                    }
                    None => sums[sum].plain += 1,
                }
            }
        }
    }
    (members, sums)
}

/// The block's new body.
struct Out<'f> {
    function: &'f mut Function,
    body: Vec<Instr>,
    /// When each result could be ready, on a machine with units to spare.
    ready: FxHashMap<Reg, u32>,
    /// About the clocks that the block's operations take.
    period: u32,
    /// A chain that ends before this clock costs no time. In a pipelined loop it may reach into the next pass.
    deadline: u32,
    carried: FxHashSet<Reg>,
}

impl Out<'_> {
    fn ready(&self, registers: &[Reg]) -> u32 {
        registers.iter().filter_map(|register| self.ready.get(register)).fold(0, |a, &b| a.max(b))
    }

    fn push(&mut self, instr: Instr) {
        let latency = if instr.mad_op().is_some() { OPERATION } else { LOAD };
        if instr.d.is_virtual() && self.function.classes[instr.d.index()] == Class::Mad {
            self.ready.insert(instr.d, self.ready(&instr.args) + latency);
        }
        self.body.push(instr);
    }
}

#[derive(Default)]
struct Sum {
    result: Reg,
    /// How many products have yet to be chained, and how many other terms have yet to be met.
    products: u32,
    plain: u32,
    waiting: Vec<([Reg; 2], bool, Location)>,
    /// Partial results, each with whether it is subtracted.
    parts: Vec<(Reg, bool)>,
    /// A running total, which is added last, so that the next pass of its loop need not wait for it.
    total: Option<(Reg, bool)>,
    /// Where in the new body its latest normal is.
    latest: usize,
}

impl Sum {
    fn take(&mut self, instr: Instr, negated: bool, members: &Members, out: &mut Out) {
        if let Some(terms) = terms(&instr) {
            let own = members[&instr.d].0;
            for (term, subtracted) in terms {
                if members.get(&term).is_none_or(|member| member.0 != own) {
                    self.plain -= 1;
                    let is_long =
                        (self.plain + self.products) * OPERATION > out.period.max(OPERATION);
                    if is_long && self.total.is_none() && out.carried.contains(&term) {
                        self.total = Some((term, negated ^ subtracted));
                    } else {
                        self.parts.push((term, negated ^ subtracted));
                    }
                }
            }
        } else {
            let negative = instr.mad_op().is_some_and(MadOp::negates_b);
            self.waiting.push(([instr.args[0], instr.args[1]], negated ^ negative, instr.at));
        }
        if !self.parts.is_empty() || self.plain == 0 || self.waiting.len() > MAX_WAITING {
            for (factors, negated, at) in std::mem::take(&mut self.waiting) {
                self.chain(factors, negated, at, out);
            }
        }
        let is_last = instr.d == self.result;
        while self.parts.len() > if is_last || self.has_time(out) { 1 } else { MAX_PARTS } {
            let [(x, negated), other] = [(); 2].map(|()| self.earliest(out));
            self.emit([x, Reg::ONE], negated, other, instr.at, out);
        }
        if is_last {
            if let Some(total) = self.total {
                let (x, negated) = self.earliest(out);
                self.emit([x, Reg::ONE], negated, total, instr.at, out);
            }
            out.ready.insert(self.result, out.ready(&[out.body[self.latest].d]));
            out.body[self.latest].d = self.result;
        }
    }

    /// Whether all that is left can be added in one chain, which holds the fewest registers.
    fn has_time(&self, out: &Out) -> bool {
        let start = self.parts.iter().map(|part| out.ready(&[part.0])).max().unwrap_or(0);
        start + (self.parts.len() as u32 + self.plain + self.products) * OPERATION <= out.deadline
    }

    fn chain(&mut self, factors: [Reg; 2], negated: bool, at: Location, out: &mut Out) {
        // Subtracting +0 leaves a product as it is, even if it is −0.
        let mut onto = (Reg::ZERO, true);
        if let Some(part) = self.parts.iter().map(|part| out.ready(&[part.0])).min() {
            let own = out.ready(&factors);
            let end = own.max(part) + self.products.div_ceil(self.parts.len() as u32) * OPERATION;
            let in_time = end <= out.deadline.max(own + SHORT_CHAIN * OPERATION);
            if in_time || self.products == 1 || self.parts.len() >= MAX_PARTS {
                onto = self.earliest(out);
            }
        }
        self.products -= 1;
        self.emit(factors, negated, onto, at, out);
    }

    /// Takes out the part that is ready first, of one or more.
    fn earliest(&mut self, out: &Out) -> (Reg, bool) {
        let index = (0..self.parts.len()).min_by_key(|&index| out.ready(&[self.parts[index].0]));
        self.parts.remove(index.unwrap_or_default())
    }

    fn emit(
        &mut self,
        [a, b]: [Reg; 2],
        negated: bool,
        c: (Reg, bool),
        at: Location,
        out: &mut Out,
    ) {
        let d = out.function.register(Class::Mad);
        self.latest = out.body.len();
        out.push(Instr::new(Op::Mad(MadOp::normal(negated, c.1, false)), d, [a, b, c.0], at));
        self.parts.push((d, false));
    }
}
