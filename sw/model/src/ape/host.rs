//! The core as the host sees it, through registers and windows.

use std::ops::Range;

use troop_spec::{
    Mesh, ecc,
    isa::{Flags, ZReg},
    map::{Register, Window, ape::*},
};

use super::{Ape, PC_MASK};

/// The addresses that reach the core, whether or not anything stands behind them.
const SPACE: Range<u32> = BLOCK.base..BROADCAST.at(BROADCAST.words);

enum Target {
    Register(Register),
    Window(Window, u32),
}

fn decode(address: u32) -> Option<Target> {
    let index = address.checked_sub(BLOCK.base)? as usize / 4;
    match BLOCK.registers.get(index) {
        Some(&register) => Some(Target::Register(register)),
        None => {
            BLOCK.windows.iter().find_map(|it| Some(Target::Window(*it, it.index_of(address)?)))
        }
    }
}

impl Ape {
    pub fn read(&mut self, address: u32) -> u32 {
        match decode(address) {
            None if !SPACE.contains(&address) => 0,
            Some(Target::Register(register)) if !self.running || register != NODE_STATUS => {
                self.read_register(register)
            }
            Some(Target::Window(window, index)) if !self.running => {
                self.read_window(window, index).unwrap_or(0)
            }
            _ => {
                self.refused |= self.running;
                0
            }
        }
    }

    pub fn write(&mut self, address: u32, value: u32) {
        match decode(address) {
            Some(Target::Register(CONTROL)) if self.running => {
                let mut given = control::ALL.iter().filter(|command| command.is_set(value));
                self.refused |= given.any(|&command| command != control::HALT);
                if control::HALT.is_set(value) {
                    self.halt();
                }
            }
            _ if self.running => self.refused |= SPACE.contains(&address),
            None => {}
            Some(Target::Register(register)) => self.write_register(register, value),
            Some(Target::Window(window, index)) => self.write_window(window, index, value),
        }
    }

    fn node(&self) -> Option<u32> {
        Some(self.chosen_node).filter(|&node| node < self.nodes.count())
    }

    fn read_register(&self, register: Register) -> u32 {
        match register {
            STATUS => {
                status::HALTED.put((!self.running).into())
                    | status::TRAPPED.put(self.trapped.into())
                    | status::REFUSED.put(self.refused.into())
                    | status::FAULT.put(self.fault.map_or(0, Fault::code))
            }
            BUDGET => self.budget,
            PC => self.pc,
            NEXT_PC => self.next_pc,
            TRAP_CODE => self.trap_code,
            FAULT_PC => self.scene.pc,
            FAULT_VALUE => self.scene.value,
            FAULT_NODE => self.scene.node,
            CYCLES_LOW => self.cycles as u32,
            CYCLES_HIGH => (self.cycles >> 32) as u32,
            FLOPS_LOW => self.flops as u32,
            FLOPS_HIGH => (self.flops >> 32) as u32,
            TRAP_FLAGS => self.nodes.trap_flags.0.into(),
            NODE => self.chosen_node,
            NODE_STATUS => self.node().map_or(0, |node| self.nodes.status(node)),
            FLIP_DATA => self.flip_data,
            FLIP_CHECK => self.flip_check.into(),
            _ => 0,
        }
    }

    fn write_register(&mut self, register: Register, value: u32) {
        match register {
            CONTROL => self.command(value),
            BUDGET => self.budget = value,
            PC => self.go_to(value),
            TRAP_FLAGS => self.nodes.trap_flags = Flags(value as u8 & Flags::ALL.0),
            NODE => self.chosen_node = value % Mesh::MAX_NODES,
            FLIP_DATA => self.flip_data = value,
            FLIP_CHECK => self.flip_check = value as u8 % (1 << ecc::CHECK_BITS),
            _ => {}
        }
    }

    fn go_to(&mut self, pc: u32) {
        (self.pc, self.next_pc) = (pc & PC_MASK, pc.wrapping_add(1) & PC_MASK);
        self.hazards.redirect();
    }

    fn command(&mut self, bits: u32) {
        use control::*;
        if RESET.is_set(bits) {
            self.go_to(0);
            (self.cycles, self.flops) = (0, 0);
            self.nodes.reset();
            self.hazards.empty_condition_stack();
        }
        if CLEAR_FLAGS.is_set(bits) {
            self.nodes.clear_flags();
        }
        if [RESET, ACKNOWLEDGE, START].iter().any(|command| command.is_set(bits)) {
            (self.trapped, self.refused, self.fault) = (false, false, None);
        }
        self.running = START.is_set(bits) && self.budget > 0;
        self.one_word = HALT.is_set(bits);
    }

    fn read_window(&mut self, window: Window, index: u32) -> Option<u32> {
        match window {
            Z_REGISTERS => Some(self.zcpu.get(ZReg(index as u8))),
            MAD_REGISTERS => Some(self.nodes.register(self.node()?, index)),
            DATA => self.zcpu.data.get(index as usize).copied(),
            PROGRAM => Some(self.program.read_lane(index)),
            NODE_MEMORY if self.nodes.memory.has(index) => {
                let node = self.node()?;
                let (value, health) = self.nodes.memory.read(index, node);
                let mishap = self.nodes.receive(node, index, health);
                if let Some(mishap) = mishap.filter(|_| self.fault.is_none()) {
                    self.record(mishap, self.pc);
                }
                Some(value)
            }
            _ => None,
        }
    }

    fn write_window(&mut self, window: Window, index: u32, value: u32) {
        let flips = (self.flip_data, self.flip_check);
        let (node, nodes) = (self.node(), self.nodes.count());
        let memory = &mut self.nodes.memory;
        match window {
            Z_REGISTERS => self.zcpu.set(ZReg(index as u8), value),
            DATA => {
                if let Some(cell) = self.zcpu.data.get_mut(index as usize) {
                    *cell = value;
                }
            }
            PROGRAM => self.program.write_lane(index, value),
            _ if !memory.has(index) => {}
            NODE_MEMORY => memory.write(index, node.into_iter(), value, flips),
            BROADCAST => memory.write(index, 0..nodes, value, flips),
            _ => {}
        }
    }
}
