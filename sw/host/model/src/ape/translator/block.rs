//! A *block* is words that always run one after another. Here its addresses are put in terms of a few unknowns,
//! so that its transfers fall into [`Span`]s, each of which needs one address a pass.

use troop_spec::isa::{
    MadOp, MadReg, Operand, Transfer, Word, ZOp, ZReg, address::LOCAL_MASK, timing::CLOCKS_PER_WORD,
};

use crate::ape::nodes::{DISABLED, FLAGS, Span, Step};

/// The most words from one transfer of a span to the next.
pub const GAP: u32 = 8;
/// The most pairs of spans that are worth checking for overlap.
pub const PAIRS: usize = 256;

/// An integer, as a constant plus up to two *symbols*. A symbol is a register as the block finds it, by its
/// number, or the result of one of its words, counting on from there. Symbol 0 is zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sum {
    pub symbols: [u16; 2],
    pub constant: i32,
}

impl Sum {
    pub fn symbol(symbol: usize) -> Self {
        Self { symbols: [0, symbol as u16], constant: 0 }
    }

    fn plus(self, constant: i32) -> Self {
        Self { constant: self.constant.wrapping_add(constant), ..self }
    }

    pub fn is_constant(self) -> bool {
        self.symbols == [0; 2]
    }

    fn has_word_of(self, other: Self) -> bool {
        (self.constant ^ other.constant) as u32 & LOCAL_MASK == 0
    }

    /// Whether the two may be addresses of one word number.
    pub fn may_meet(self, other: Self, style: Style) -> bool {
        if self.symbols == other.symbols {
            self.has_word_of(other)
        } else {
            style == Style::Ordered
        }
    }
}

/// What a translation takes for granted of spans whose addresses have different symbols.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Style {
    /// None overlaps one that is stored to, so transfers can be reordered. Any other pass is refused.
    Apart,
    /// Nothing.
    #[default]
    Ordered,
}

/// A word, with the values that it reads.
pub struct Known {
    pub word: Word,
    pub a: Sum,
    pub x: Sum,
    /// Its result needs no symbol.
    pub is_folded: bool,
    addresses: [Sum; 2],
    registers: [Sum; ZReg::COUNT],
}

pub struct Block {
    pub start: u32,
    pub words: Vec<Known>,
    /// Those with stores come first.
    pub spans: Vec<Span>,
    /// The addresses of a pass: that of each span, and then each that is sent to the nodes.
    pub slots: Vec<Sum>,
    /// Its MAD words that do anything, and the clock of each.
    pub steps: Vec<Step>,
    pub clocks: Vec<usize>,
    pub flops: u32,
    pub tests: bool,
    /// It changes the condition stack.
    pub nests: bool,
    /// The rows that it may read, apart from memory.
    pub inputs: Vec<u32>,
    /// It loops, and hands registers from pass to pass. Its kernel then runs several passes between checks.
    pub has_bouts: bool,
}

impl Known {
    /// The next word of a block that has these so far.
    pub fn new(earlier: &[Self], word: Word) -> Self {
        let mut registers =
            earlier.last().map_or(std::array::from_fn(Sum::symbol), |it| it.registers);
        let get = |register: ZReg| registers[usize::from(register.0)];
        let (a, base, index) = (get(word.z.a), get(word.address.base), get(word.address.index));
        let x = match word.z.x {
            Operand::Register(x) => get(x),
            Operand::Immediate(x) => Sum::symbol(0).plus(x),
        };
        let mut symbols = [base.symbols[1], index.symbols[1]];
        symbols.sort_unstable();
        let address = Sum { symbols, ..base }.plus(index.constant).plus(word.address.displacement);
        let folded = match word.z.op {
            ZOp::Add if x.is_constant() => Some(a.plus(x.constant)),
            ZOp::Add if a.is_constant() => Some(x.plus(a.constant)),
            ZOp::Sub if x.is_constant() => Some(a.plus(x.constant.wrapping_neg())),
            _ => None,
        };
        if word.z.op.latency().is_some() && word.z.d != ZReg::ZERO {
            registers[usize::from(word.z.d.0)] =
                folded.unwrap_or(Sum::symbol(ZReg::COUNT + earlier.len()));
        }
        let addresses = word.mad.map(|mad| address.plus(mad.offset.into()));
        Self { word, a, x, is_folded: folded.is_some(), addresses, registers }
    }

    fn transfers(&self, kind: fn(Transfer) -> bool) -> impl Iterator<Item = Sum> {
        let all = self.word.mad.iter().zip(self.addresses);
        all.filter(move |(mad, _)| kind(mad.transfer)).map(|(_, address)| address)
    }

    /// Whether one of the two stores to a fixed word, which the other seems to load from a neighbour. The tiles
    /// then have to meet in between, which they cannot do within a block.
    pub fn relays(&self, other: &Self) -> bool {
        let passes = |one: &Self, other: &Self| {
            one.transfers(Transfer::stores).filter(|it| it.is_constant()).any(|to| {
                other
                    .transfers(|it| it == Transfer::Load)
                    .any(|from| from != to && from.has_word_of(to))
            })
        };
        passes(self, other) || passes(other, self)
    }
}

impl Block {
    /// It has at least one word.
    pub fn new(start: u32, words: Vec<Known>) -> Self {
        let mut slots = span_starts(&words);
        let (mut spans, mut steps, mut clocks) =
            (vec![Span::default(); slots.len()], Vec::new(), Vec::new());
        let halves = words.iter().flat_map(|known| known.word.mad.into_iter().zip(known.addresses));
        for (clock, (mad, address)) in halves.enumerate() {
            let mut step = Step { mad, slot: None, offset: 0 };
            if mad.transfer != Transfer::Send {
                let below = |slot: &usize| slots[*slot] <= address;
                let slot = (0..spans.len()).filter(below).max_by_key(|&slot| slots[slot]);
                let slot = slot.expect("every address is in a span");
                (step.slot, step.offset) =
                    (Some(slot as u16), address.constant.abs_diff(slots[slot].constant));
                let (span, bit) = (&mut spans[slot], 1 << step.offset);
                span.is_reused |= span.stores & bit != 0;
                *if mad.transfer.stores() { &mut span.stores } else { &mut span.loads } |= bit;
            } else if !mad.r.is_constant() {
                step.slot = Some(slots.len() as u16);
                slots.push(address);
            }
            if step.operates() || step.slot.is_some() {
                steps.push(step);
                clocks.push(clock);
            }
        }
        let flops = steps.iter().map(|step| step.mad.flops()).sum();
        let has = |ops: &[MadOp]| steps.iter().any(|step| ops.contains(&step.mad.op));
        let (tests, nests) =
            (has(&[MadOp::Test]), has(&[MadOp::Where, MadOp::Elsewhere, MadOp::Endwhere]));
        let (inputs, carries) = inputs(&steps);
        let has_bouts = carries && loops(start, &words);
        Self { start, words, spans, slots, steps, clocks, flops, tests, nests, inputs, has_bouts }
    }

    pub fn end(&self) -> u32 {
        self.start + self.words.len() as u32
    }

    pub fn length_in_clocks(&self) -> usize {
        self.words.len() * CLOCKS_PER_WORD as usize
    }

    /// Each span that is stored to, with each later one.
    fn all_pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let stored = (0..self.spans.len()).filter(|&slot| self.spans[slot].stores != 0);
        stored.flat_map(|to| (to + 1..self.spans.len()).map(move |other| (to, other)))
    }

    /// The pairs of spans that [`Style::Apart`] has to check.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.all_pairs().filter(|&(to, other)| self.slots[to].symbols != self.slots[other].symbols)
    }

    /// The style that it takes in a batch that has `wanted`.
    pub fn style(&self, wanted: Style) -> Style {
        if self.pairs().nth(PAIRS).is_some() { Style::Ordered } else { wanted }
    }

    /// Whether no span that is stored to shares a word number with another, in a pass that this style lets through.
    pub fn is_disjoint(&self, wanted: Style) -> bool {
        let reaches = |one: usize, other: usize| {
            let (from, to) = (self.slots[one], self.slots[other]);
            let distance = to.constant.wrapping_sub(from.constant) as u32 & LOCAL_MASK;
            from.symbols == to.symbols && distance < self.spans[one].length()
        };
        let mut pairs = self.all_pairs();
        (self.style(wanted) == Style::Apart || self.pairs().next().is_none())
            && !pairs.any(|(a, b)| reaches(a, b) || reaches(b, a))
    }

    /// Whether a bout that is undone can leave this span's stores, to be made again. That holds only as long as
    /// [no other pass](Self::is_clear) uses those words.
    pub fn leaves(&self, slot: usize, style: Style) -> bool {
        self.has_bouts && style == Style::Apart && self.spans[slot].loads == 0
    }

    /// Whether, in passes with these addresses, no other span comes among the words of the one in `slot`.
    pub fn is_clear(&self, slot: usize, addresses: &[u32]) -> bool {
        let words = |slot: usize| {
            addresses.chunks_exact(self.slots.len()).map(move |pass| pass[slot] & LOCAL_MASK)
        };
        let (least, most) =
            words(slot).fold((u32::MAX, 0), |(least, most), it| (least.min(it), most.max(it)));
        let end = most + self.spans[slot].length();
        let meets = |address: u32, length: u32| {
            (address & LOCAL_MASK).wrapping_add(length - 1).wrapping_sub(least)
                < end - least + length - 1
        };
        // This is quick, and mostly finds only the span itself.
        let near: u32 = addresses.iter().map(|&it| u32::from(meets(it, u64::BITS))).sum();
        let mut others = (0..self.spans.len()).filter(|&other| other != slot);
        near as usize * self.slots.len() == addresses.len()
            || !others.any(|other| words(other).any(|it| meets(it, self.spans[other].length())))
    }

    /// Whether it ends with a branch to its start.
    pub fn loops(&self) -> bool {
        loops(self.start, &self.words)
    }

    /// Only its first word may.
    pub fn reads_votes(&self) -> bool {
        self.words[0].word.z.op.reads_votes()
    }

    /// What it leaves in the Z-CPU's registers.
    pub fn registers(&self) -> &[Sum; ZReg::COUNT] {
        &self.words[self.words.len() - 1].registers
    }

    /// The span of a step that loads or stores, and its address.
    pub fn place(&self, step: &Step) -> Option<(usize, Sum)> {
        let slot = usize::from(step.slot.filter(|_| step.mad.transfer != Transfer::Send)?);
        Some((slot, self.slots[slot].plus(step.offset as i32)))
    }
}

fn loops(start: u32, words: &[Known]) -> bool {
    words.iter().any(|it| it.word.z.op.is_branch() && it.word.z.target == start)
}

/// The rows that these steps read before they write them, and whether they do write such a register.
fn inputs(steps: &[Step]) -> (Vec<u32>, bool) {
    let mut carries = false;
    let (mut rows, mut is_known) = (vec![DISABLED, FLAGS], [false; MadReg::COUNT]);
    for Step { mad, .. } in steps {
        let [a, b, c] = mad.op.reads();
        let stores = mad.transfer.stores();
        for (register, is_read) in [(mad.a, a), (mad.b, b), (mad.c, c), (mad.r, stores)] {
            if is_read && !std::mem::replace(&mut is_known[usize::from(register.0)], true) {
                rows.push(register.0.into());
            }
        }
        for (register, is_written) in [(mad.d, mad.op.writes()), (mad.r, !stores)] {
            if is_written && !register.is_constant() {
                is_known[usize::from(register.0)] = true;
                carries |= rows.contains(&register.0.into());
            }
        }
    }
    (rows, carries)
}

/// The first address of each span.
fn span_starts(words: &[Known]) -> Vec<Sum> {
    let all = |kind, is_stored| {
        words.iter().flat_map(move |it| it.transfers(kind).map(move |at| (at, is_stored)))
    };
    let mut all =
        Vec::from_iter(all(Transfer::stores, true).chain(all(|it| it == Transfer::Load, false)));
    all.sort_unstable();
    let (mut starts, mut last) = (Vec::<(Sum, bool)>::new(), 0);
    for (address, is_stored) in all {
        match starts.last_mut() {
            Some((start, has_stores))
                if start.symbols == address.symbols
                    && address.constant.abs_diff(last) <= GAP
                    && address.constant.abs_diff(start.constant) < u64::BITS =>
            {
                *has_stores |= is_stored
            }
            _ => starts.push((address, is_stored)),
        }
        last = address.constant;
    }
    starts.sort_by_key(|&(_, has_stores)| !has_stores);
    starts.into_iter().map(|(start, _)| start).collect()
}
