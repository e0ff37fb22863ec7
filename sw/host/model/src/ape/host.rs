//! The core as the host sees it, through registers and windows.

use std::ops::Range;

use troop_bus::{Burst, Step};
use troop_spec::{
    Mesh, ecc,
    isa::{Flags, ZReg},
    map::{Register, Window, ape::*},
};

use super::{Ape, FaultState, PC_MASK, hazards::Stores};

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
            Some(Target::Register(register)) if !self.core.running || register != NODE_STATUS => {
                self.read_register(register)
            }
            Some(Target::Window(window, index)) if !self.core.running => {
                self.read_window(window, index).unwrap_or(0)
            }
            _ => {
                self.refused |= self.core.running;
                0
            }
        }
    }

    pub fn write(&mut self, address: u32, value: u32) {
        match decode(address) {
            Some(Target::Register(CONTROL)) if self.core.running => {
                let mut given = control::ALL.iter().filter(|command| command.is_set(value));
                self.refused |= given.any(|&command| command != control::HALT);
                if control::HALT.is_set(value) {
                    self.core.halt();
                }
            }
            _ if self.core.running => self.refused |= SPACE.contains(&address),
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
                status::HALTED.put((!self.core.running).into())
                    | status::TRAPPED.put(self.core.trapped.into())
                    | status::REFUSED.put(self.refused.into())
                    | status::FAULT.put(self.core.fault.map_or(0, Fault::code))
            }
            BUDGET => self.core.budget,
            PC => self.core.pc,
            NEXT_PC => self.core.next_pc,
            TRAP_CODE => self.core.trap_code,
            FAULT_PC => self.core.scene.pc,
            FAULT_VALUE => self.core.scene.value,
            FAULT_NODE => self.core.scene.node,
            CYCLES_LOW => self.core.cycles as u32,
            CYCLES_HIGH => (self.core.cycles >> 32) as u32,
            FLOPS_LOW => self.core.flops as u32,
            FLOPS_HIGH => (self.core.flops >> 32) as u32,
            TRAP_FLAGS => self.nodes.trap_flags.0.into(),
            NODE => self.chosen_node,
            NODE_STATUS => self.node().map_or(0, |node| self.nodes.status(node)),
            FLIP_DATA => self.flip_data,
            FLIP_CHECK => self.flip_check.into(),
            FILL_ADDRESS => self.fill_address,
            FILL_VALUE => self.fill_value,
            _ => 0,
        }
    }

    fn write_register(&mut self, register: Register, value: u32) {
        match register {
            CONTROL => self.command(value),
            BUDGET => self.core.budget = value,
            PC => self.go_to(value),
            TRAP_FLAGS => self.nodes.trap_flags = Flags(value as u8 & Flags::ALL.0),
            NODE => self.chosen_node = value % Mesh::MAX_NODES,
            FLIP_DATA => self.flip_data = value,
            FLIP_CHECK => self.flip_check = value as u8 % (1 << ecc::CHECK_BITS),
            FILL_ADDRESS => self.fill_address = value & !3,
            FILL_VALUE => self.fill_value = value,
            FILL_COUNT => self.fill(value % (1 << FILL_COUNT_BITS)),
            _ => {}
        }
    }

    fn fill(&mut self, words: u32) {
        if let Some((node, first)) =
            self.reach(self.fill_address, words as usize).filter(|_| self.is_sound() && words > 0)
        {
            self.store(node, first, &vec![self.fill_value; words as usize]);
            self.fill_address += 4 * words;
            return;
        }
        for _ in 0..words {
            if let Some(Target::Window(window, index)) = decode(self.fill_address) {
                self.write_window(window, index, self.fill_value);
            }
            self.fill_address = self.fill_address.wrapping_add(4);
        }
    }

    fn go_to(&mut self, pc: u32) {
        (self.core.pc, self.core.next_pc) = (pc & PC_MASK, pc.wrapping_add(1) & PC_MASK);
        self.core.hazards.redirect();
        self.core.stores = Stores::NONE;
    }

    fn command(&mut self, bits: u32) {
        use control::*;
        if RESET.is_set(bits) {
            self.go_to(0);
            (self.core.cycles, self.core.flops) = (0, 0);
            self.nodes.reset();
            self.core.hazards.where_depth = 0;
        }
        if CLEAR_FLAGS.is_set(bits) {
            self.nodes.clear_flags();
        }
        if [RESET, ACKNOWLEDGE, START].iter().any(|command| command.is_set(bits)) {
            (self.core.trapped, self.refused, self.core.fault) = (false, false, None);
        }
        self.core.running = START.is_set(bits) && self.core.budget > 0;
        self.core.one_word = HALT.is_set(bits);
    }

    fn read_window(&mut self, window: Window, index: u32) -> Option<u32> {
        match window {
            Z_REGISTERS => Some(self.core.zcpu.get(ZReg(index as u8))),
            MAD_REGISTERS => Some(self.nodes.register(self.node()?, index)),
            DATA => self.core.zcpu.data.get(index as usize).copied(),
            PROGRAM => Some(self.program.read_lane(index)),
            NODE_MEMORY if self.recorder.has(index) => {
                let (node, mut value) = (self.node()?, [0]);
                self.nodes.read(node, index, &mut value);
                if self.recorder.is_damaged
                    && self.nodes.inspect(node, index)
                    && self.core.fault.is_none()
                {
                    (self.core.fault, self.core.scene) =
                        (Some(Fault::Memory), FaultState { pc: self.core.pc, value: index, node });
                }
                Some(value[0])
            }
            _ => None,
        }
    }

    fn write_window(&mut self, window: Window, index: u32, value: u32) {
        match window {
            Z_REGISTERS => self.core.zcpu.set(ZReg(index as u8), value),
            DATA => {
                if let Some(cell) = self.core.zcpu.data.get_mut(index as usize) {
                    *cell = value;
                }
            }
            PROGRAM => self.program.write_lane(index, value),
            _ => {
                let Some((node, word)) = self.reach(window.at(index), 1) else { return };
                // The code is linear, so the flips can be decoded apart from the value.
                let (error, health) = ecc::decode(self.flip_data, self.flip_check);
                self.store(node, word, &[value ^ error]);
                self.recorder.is_damaged |= health != ecc::Health::Sound;
                if self.recorder.is_damaged {
                    self.nodes.set_health(node, word, health);
                }
            }
        }
    }

    /// The node, unless it is all of them, and the first word, if `count` words from `address` on are node memory.
    fn reach(&self, address: u32, count: usize) -> Option<(Option<u32>, u32)> {
        let (node, first) = match NODE_MEMORY.index_of(address) {
            Some(first) => (Some(self.node()?), first),
            None => (None, BROADCAST.index_of(address)?),
        };
        (first as usize + count <= self.config.node_words as usize).then_some((node, first))
    }

    fn store(&mut self, node: Option<u32>, first: u32, words: &[u32]) {
        self.nodes.write(node, first, words);
        self.recorder.words_used = self.recorder.words_used.max(first + words.len() as u32);
    }

    /// No word of node memory is damaged, nor will the next that is written be.
    fn is_sound(&self) -> bool {
        !self.recorder.is_damaged && self.flip_data == 0 && self.flip_check == 0
    }

    /// Carries out a burst at once, if it does no more than copy node memory.
    pub fn copy(&mut self, burst: &mut Burst) -> Option<()> {
        (!self.core.running && self.is_sound()).then_some(())?;
        match burst {
            Burst::Read(address, Step::Next, words) => {
                let (node, first) = self.reach(*address, words.len())?;
                self.nodes.read(node?, first, words);
            }
            Burst::Write(address, Step::Next, words) => {
                let (node, first) = self.reach(*address, words.len())?;
                self.store(node, first, words);
            }
            _ => return None,
        }
        Some(())
    }
}
