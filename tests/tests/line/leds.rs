//! The LEDs, against the manual's table.

use rstest::rstest;
use troop_backend::serve::PACE;
use troop_boards::Plan;
use troop_sim::{Options, Simulator};
use troop_spec::{
    isa::{Word, ZInstruction, ZOp, ZReg},
    line::{FLAG, WRITE},
    map::ape::*,
};

use crate::rig::{plan, profiled};

struct Panel(Simulator);

impl Panel {
    fn new(plan: &Plan) -> Self {
        let mut simulator = Simulator::new(&plan.simulation(PACE), &Options::default()).unwrap();
        simulator.use_clock("oscillator").unwrap();
        let mut panel = Self(simulator);
        panel.hold("uart_rx", 1, 2 * PACE.silence);
        panel
    }

    fn hold(&mut self, pin: &str, level: u32, clocks: u32) -> &mut Self {
        self.0.poke(self.0.pin(pin).unwrap(), level.into());
        self.0.tick(clocks.into());
        self
    }

    fn send(&mut self, bytes: &[u8]) -> &mut Self {
        let bits = |&byte| (0..10).map(move |bit| (0x200 | u32::from(byte) << 1) >> bit & 1);
        bytes.iter().flat_map(bits).for_each(|bit| _ = self.hold("uart_rx", bit, PACE.bit as u32));
        self.hold("uart_rx", 1, 200)
    }

    fn write(&mut self, address: u32, words: &[u32]) -> &mut Self {
        let words = [&[address / 4], words].concat();
        let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes()));
        self.send(&[&[WRITE, words.len() as u8 - 1], &bytes[..]].concat())
    }

    fn rest(&mut self) -> &mut Self {
        self.hold("uart_rx", 1, 2 * PACE.silence)
    }

    fn levels(&self) -> String {
        let pins = (0..).map_while(|led| self.0.pin(&format!("led_{led}")).ok());
        pins.map(|pin| self.0.peek(pin).to_string()).collect()
    }
}

#[test]
fn a_ulx3s_shows_fault_damage_ready_running_and_traffic() {
    let mut panel = Panel::new(&plan());
    assert_eq!(panel.levels(), "00000000");
    assert_eq!(panel.hold("button", 1, 20).levels(), "00100000");
    assert_eq!(panel.send(&[FLAG, 0x55, 0x55, FLAG]).levels(), "01100001");
    assert_eq!(panel.rest().levels(), "00100000");

    panel.write(BUDGET.address, &[400]).write(CONTROL.address, &[control::START.mask()]);
    assert_eq!(panel.levels(), "00010001");
    let by_zero = ZInstruction { op: ZOp::Divide, a: ZReg(0), ..ZInstruction::NOP };
    panel.rest().write(PROGRAM.base, &Word { z: by_zero, ..Word::NOP }.encode().unwrap());
    panel.write(PC.address, &[0]).write(BUDGET.address, &[1]);
    assert_eq!(panel.write(CONTROL.address, &[control::START.mask()]).rest().levels(), "10100000");
}

/// An iCEBreaker lights its LEDs by a low.
#[rstest]
#[case("icebreaker", "link", ["11", "10", "00"])]
#[case("ulx3s-85f", "cluster", ["00000000", "00100000", "00100001"])]
fn other_bitstreams_show_reset_ready_and_traffic(
    #[case] board: &str,
    #[case] profile: &str,
    #[case] levels: [&str; 3],
) {
    let mut panel = Panel::new(&profiled(board, profile));
    assert_eq!(
        [panel.levels(), panel.hold("button", 1, 20).levels(), panel.send(&[FLAG]).levels()],
        levels
    );
}
