//! The nodes as plainly as they can be put: one operation at a time, on one node at a time.

use troop_spec::{
    Direction, Mesh,
    isa::{MadOp, MadReg, MadWord, Relation, Transfer},
};

use crate::ape::nodes::normal;

/// Half of a MAD word.
#[derive(Clone, Copy)]
pub enum Action {
    Operate(MadWord),
    Transfer(Transfer, MadReg, Option<Direction>, u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub registers: Vec<u32>,
    pub memory: Vec<u32>,
    pub flags: u32,
    /// The condition of each `where` that is open.
    conditions: Vec<bool>,
}

impl Node {
    pub fn new(memory: Vec<u32>) -> Self {
        let mut registers = vec![0; MadReg::COUNT];
        registers[usize::from(MadReg::ONE.0)] = 1f32.to_bits();
        Self { registers, memory, flags: 0, conditions: Vec::new() }
    }

    fn is_enabled(&self) -> bool {
        !self.conditions.contains(&false)
    }

    fn get(&self, register: MadReg) -> u32 {
        self.registers[usize::from(register.0)]
    }

    fn set(&mut self, register: MadReg, value: u32) {
        if !register.is_constant() {
            self.registers[usize::from(register.0)] = value;
        }
    }

    fn operate(&mut self, word: MadWord) -> u32 {
        let mut raised = 0;
        let [a, b, c] = [word.a, word.b, word.c].map(|it| self.get(it));
        let [x, y, z] = [a, b, c].map(f32::from_bits);
        let outcome = match x.partial_cmp(&y) {
            None => Relation::UNORDERED,
            Some(order) => {
                [Relation::LESS, Relation::EQUAL, Relation::GREATER][(order as i8 + 1) as usize]
            }
        };
        let holds = word.relation().0 & outcome.0 != 0;
        match word.op {
            op if op.is_normal() => {
                let (y, z) =
                    (if op.negates_b() { -y } else { y }, if op.negates_c() { -z } else { z });
                let result = x.mul_add(y, z);
                if op.signals() && self.is_enabled() {
                    raised = normal::flags(x, y, z, result);
                }
                self.set(word.d, normal::canonical(result));
            }
            MadOp::Where => self.conditions.push(holds),
            MadOp::Elsewhere => *self.conditions.last_mut().unwrap() ^= true,
            MadOp::Endwhere => drop(self.conditions.pop()),
            MadOp::Compare => self.set(word.d, if holds { u32::MAX } else { 0 }),
            MadOp::Merge => self.set(word.d, if self.is_enabled() { a } else { c }),
            op => self.set(word.d, op.on_bits(a, b, c).unwrap()),
        }
        self.flags |= raised;
        raised
    }
}

/// Gives the flags that each node raises.
pub fn run(mesh: Mesh, nodes: &mut [Node], action: Action) -> Vec<u32> {
    let mut raised = vec![0; nodes.len()];
    for own in 0..nodes.len() {
        match action {
            Action::Operate(word) => raised[own] = nodes[own].operate(word),
            Action::Transfer(Transfer::Send, register, _, value) => nodes[own].set(register, value),
            Action::Transfer(transfer, register, way, word) => {
                let other = way.map_or(own, |way| mesh.neighbour(own as u32, way) as usize);
                if transfer == Transfer::Load {
                    let value = nodes[other].memory[word as usize];
                    nodes[own].set(register, value);
                } else if transfer == Transfer::StoreAll || nodes[own].is_enabled() {
                    nodes[other].memory[word as usize] = nodes[own].get(register);
                }
            }
        }
    }
    raised
}
