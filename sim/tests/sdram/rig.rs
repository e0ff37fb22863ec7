//! The SDRAM block alone under Verilator, with a client that checks what it reads.

use std::collections::{HashMap, VecDeque};

use troop_bus::Bus;
use troop_hdl::emit::emit;
use troop_sim::{Options, Sdram, Simulator, Wishbone};
use troop_spec::{
    map::sdram::{Outcome, STATE, state},
    sdram::{Chip, TAKE_LATENCY},
};

pub const CHIPS: [Chip; 2] = [Chip::IS42S16160, Chip::M12L64322];

#[derive(Clone, Copy, Debug)]
pub struct Command {
    pub write: bool,
    pub address: u32,
    pub beats: u32,
    /// The clocks that the client lets pass first.
    pub pause: u32,
}

pub struct Rig {
    pub bus: Wishbone,
    /// What has been written. All else is zero.
    pub memory: HashMap<u32, u32>,
    /// If there is one, it gains the command, bank and address of each clock that is played.
    pub log: Option<Vec<[u64; 3]>>,
    written: u32,
}

impl Rig {
    pub fn new(chip: Chip, hertz: u32) -> Self {
        let design = emit(troop_hdl::sdram::Sdram::new(chip, hertz), "sdram");
        let bus = Wishbone::new(Simulator::new(&design, &Options::default()).unwrap()).unwrap();
        Self { bus, memory: HashMap::new(), log: None, written: 0 }
    }

    pub fn started(chip: Chip) -> Self {
        let mut rig = Self::new(chip, 0);
        assert_eq!(rig.start(), Outcome::Passed);
        rig
    }

    pub fn sdram(&mut self) -> &mut Sdram {
        &mut self.bus.simulator().sdrams()[0]
    }

    pub fn peek(&mut self, name: &str) -> u64 {
        let simulator = self.bus.simulator();
        simulator.peek(simulator.pin(name).unwrap())
    }

    /// Runs until start-up has ended.
    pub fn start(&mut self) -> Outcome {
        loop {
            self.bus.simulator().tick(100);
            match Outcome::from_code(state::OUTCOME.get(self.bus.get(STATE).unwrap())) {
                Some(Outcome::Pending) => assert!(self.bus.simulator().clocks() < 200_000_000),
                outcome => return outcome.unwrap(),
            }
        }
    }

    /// Gives the commands, and then the clocks from the first to the last beat, and the wrong beats.
    pub fn play(&mut self, commands: impl IntoIterator<Item = Command>) -> (u64, usize) {
        let mask = self.sdram().shape().data_mask();
        let simulator = self.bus.simulator();
        let [valid, write, address, beats, write_data] =
            ["valid", "write", "address", "beats", "write_data"]
                .map(|name| simulator.pin(&format!("request_{name}")).unwrap());
        let [accept, take, read_valid, read_data] = ["accept", "take", "read_valid", "read_data"]
            .map(|name| simulator.pin(&format!("response_{name}")).unwrap());
        let mut commands = VecDeque::from_iter(commands);
        let (mut to_write, mut to_read) = (VecDeque::new(), VecDeque::new());
        let mut taken = VecDeque::from(vec![None; TAKE_LATENCY as usize]);
        let (start, mut moved, mut wrong) = (simulator.clocks(), simulator.clocks(), 0);
        while commands.len() + to_write.len() + to_read.len() + taken.iter().flatten().count() > 0 {
            taken.push_back((simulator.peek(take) == 1).then(|| to_write.pop_front().unwrap()));
            simulator.poke(write_data, taken.pop_front().flatten().unwrap_or(0xbad0_0bad));
            if simulator.peek(read_valid) == 1 {
                wrong += usize::from(simulator.peek(read_data) != to_read.pop_front().unwrap());
            }
            simulator.poke(valid, 0);
            simulator.poke(address, u64::from(self.written));
            if let Some(Command { pause: pause @ 1.., .. }) = commands.front_mut() {
                (*pause, moved) = (*pause - 1, simulator.clocks());
            } else if let Some(&command) = commands.front() {
                simulator.poke(valid, 1);
                simulator.poke(write, command.write.into());
                simulator.poke(address, command.address.into());
                simulator.poke(beats, command.beats.into());
                if simulator.peek(accept) == 1 {
                    commands.pop_front();
                    moved = simulator.clocks();
                    for at in command.address..command.address + command.beats {
                        if command.write {
                            self.written = self.written.wrapping_add(0x9e37_79b9);
                            self.memory.insert(at, self.written & mask);
                            to_write.push_back(u64::from(self.written));
                        } else {
                            to_read.push_back(self.memory.get(&at).map_or(0, |&it| u64::from(it)));
                        }
                    }
                }
            }
            if let Some(log) = &mut self.log {
                let pins = ["pins_command", "pins_bank", "pins_address"];
                log.push(pins.map(|name| simulator.peek(simulator.pin(name).unwrap())));
            }
            simulator.tick(1);
            assert!(simulator.clocks() < moved + 1000, "the controller has stopped");
        }
        simulator.poke(valid, 0);
        let clocks = simulator.clocks() - start;
        simulator.tick(8);
        simulator.check().unwrap();
        (clocks, wrong)
    }
}
