//! All the MADs at once. Each register is a row with the nodes along it, so that one MAD word is a
//! few loops over contiguous rows.

use std::mem;

use troop_spec::{
    Mesh,
    ecc::Health,
    isa::{Flags, MadOp, MadReg, MadWord, Transfer, address},
    map::ape::{Fault, node_status},
};

use super::{Mishap, memory::Memory, normal::multiply_add};

const SIGN: u32 = 1 << 31;

/// The outcome of the last `test`.
#[derive(Clone, Copy, Default)]
pub struct Votes {
    pub any: bool,
    pub all: bool,
}

type Row = Box<[u32]>;

#[derive(Clone)]
pub struct Nodes {
    pub memory: Memory,
    pub trap_flags: Flags,
    registers: Vec<Row>,
    /// The operation's result and the loaded word wait here until the MAD word has read all it needs.
    result: Row,
    loaded: Row,
    /// The condition stack: how many of its levels, from the top, have the node disabled.
    disabled: Vec<u8>,
    flags: Vec<Flags>,
    corrected: Vec<u8>,
    votes: Votes,
}

impl Nodes {
    pub fn new(mesh: Mesh, words: u32) -> Self {
        let nodes = mesh.nodes() as usize;
        let row = Row::from(vec![0; nodes]);
        let mut registers = vec![row.clone(); MadReg::COUNT];
        registers[usize::from(MadReg::ONE.0)].fill(1f32.to_bits());
        Self {
            memory: Memory::new(mesh, words),
            trap_flags: Flags::NONE,
            registers,
            result: row.clone(),
            loaded: row,
            disabled: vec![0; nodes],
            flags: vec![Flags::NONE; nodes],
            corrected: vec![0; nodes],
            votes: Votes::default(),
        }
    }

    pub fn count(&self) -> u32 {
        self.flags.len() as u32
    }

    pub fn votes(&self) -> Votes {
        self.votes
    }

    pub fn register(&self, node: u32, register: u32) -> u32 {
        self.registers[register as usize][node as usize]
    }

    pub fn status(&self, node: u32) -> u32 {
        let node = node as usize;
        node_status::FLAGS.put(self.flags[node].0.into())
            | node_status::ENABLED.put((self.disabled[node] == 0).into())
            | node_status::CORRECTED.put(self.corrected[node].into())
    }

    pub fn clear_flags(&mut self) {
        self.flags.fill(Flags::NONE);
    }

    pub fn reset(&mut self) {
        self.clear_flags();
        self.disabled.fill(0);
        self.corrected.fill(0);
    }

    /// Takes note of a word that reaches `node` from `address`.
    pub fn receive(&mut self, node: u32, address: u32, health: Health) -> Option<Mishap> {
        let corrected = &mut self.corrected[node as usize];
        *corrected = corrected.saturating_add((health == Health::Corrected).into());
        (health == Health::Lost).then_some(Mishap { fault: Fault::Memory, value: address, node })
    }

    /// Runs one MAD word on every node, and gives the fault that takes precedence.
    pub fn execute(&mut self, mad: &MadWord, address: u32) -> Option<Mishap> {
        // The transfer goes first, as a store must not see what this word does to the conditions.
        let transfer = if mad.transfers() { self.transfer(mad, address) } else { None };
        let exception = self.operate(mad);
        if mad.op.writes() && !mad.d.is_constant() {
            mem::swap(&mut self.registers[usize::from(mad.d.0)], &mut self.result);
        }
        if !mad.transfer.stores() && !mad.r.is_constant() {
            mem::swap(&mut self.registers[usize::from(mad.r.0)], &mut self.loaded);
        }
        let exception = exception.map(|node| Mishap { fault: Fault::Exception, value: 0, node });
        transfer.or(exception)
    }

    fn transfer(&mut self, mad: &MadWord, address: u32) -> Option<Mishap> {
        if mad.transfer == Transfer::Send {
            self.loaded.fill(address);
            return None;
        }
        let Some((way, word)) = address::split(address).filter(|it| self.memory.has(it.1)) else {
            return Some(Mishap { fault: Fault::Address, value: address, node: 0 });
        };
        if mad.transfer.stores() {
            let (all, disabled) = (mad.transfer == Transfer::StoreAll, &self.disabled);
            let values = &self.registers[usize::from(mad.r.0)];
            self.memory.store(word, way, values, |node| all || disabled[node] == 0);
            return None;
        }
        self.memory.load(word, way, &mut self.loaded);
        if self.memory.is_sound() {
            return None;
        }
        let damage: Vec<_> = self.memory.damage(word, way).collect();
        let lost = damage.iter().filter_map(|&(node, health)| self.receive(node, address, health));
        lost.min_by_key(|mishap| mishap.node)
    }

    /// Gives the lowest node that raises a flag of `trap_flags`.
    fn operate(&mut self, mad: &MadWord) -> Option<u32> {
        let Self { registers, result, disabled, flags, trap_flags, .. } = self;
        let nodes = result.len();
        let row = |register: MadReg| &registers[usize::from(register.0)][..nodes];
        let (a, b, c) = (row(mad.a), row(mad.b), row(mad.c));
        let holds = |node: usize| mad.relation().holds(a[node], b[node]);

        let mut trapped = None;
        let mut raise = |node: usize, raised: Flags| {
            flags[node].0 |= raised.0;
            if raised.intersects(*trap_flags) {
                trapped.get_or_insert(node as u32);
            }
        };
        let op = mad.op;
        match op {
            // The empty half of a MAD word that only transfers.
            MadOp::MulAdd if [mad.d, mad.a, mad.b, mad.c] == [MadReg::ZERO; 4] => {}
            _ if op.is_normal() => {
                let sign = |negate| if negate { SIGN } else { 0 };
                let (sign_b, sign_c) = (sign(op.negates_b()), sign(op.negates_c()));
                for node in 0..nodes {
                    let (value, raised) = multiply_add(a[node], b[node] ^ sign_b, c[node] ^ sign_c);
                    result[node] = value;
                    if op.signals() && disabled[node] == 0 {
                        raise(node, raised);
                    }
                }
            }
            MadOp::Merge => fill(result, |node| if disabled[node] == 0 { a } else { c }[node]),
            MadOp::Compare => fill(result, |node| if holds(node) { u32::MAX } else { 0 }),
            MadOp::Where => {
                for (node, levels) in disabled.iter_mut().enumerate() {
                    *levels += u8::from(*levels > 0 || !holds(node));
                }
            }
            MadOp::Elsewhere => disabled.iter_mut().for_each(|it| *it ^= u8::from(*it <= 1)),
            MadOp::Endwhere => disabled.iter_mut().for_each(|it| *it = it.saturating_sub(1)),
            MadOp::Test => {
                let voters = || (0..nodes).filter(|&node| disabled[node] == 0);
                self.votes = Votes { any: voters().any(holds), all: voters().all(holds) };
            }
            MadOp::Raise => {
                let raisers = (0..nodes).filter(|&node| disabled[node] == 0 && holds(node));
                raisers.for_each(|node| raise(node, mad.flags()));
            }
            _ => fill(result, |node| op.on_bits(a[node], b[node], c[node]).unwrap_or_default()),
        }
        trapped
    }
}

fn fill(row: &mut [u32], value: impl Fn(usize) -> u32) {
    row.iter_mut().enumerate().for_each(|(node, cell)| *cell = value(node));
}
