//! The Colorlight i9 module on its extension board.

use troop_spec::{ClusterConfig, Mesh, sdram};

use super::with_sdram;
use crate::{Board, Chip, Led::*, Profile, SdramWiring};

const SDRAM: sdram::Chip = sdram::Chip::M12L64322;

pub const BOARD: Board = Board {
    name: "colorlight-i9",
    chip: Chip::ECP5_45F,
    oscillator_mhz: 25.0,
    // The adapter is a small microcontroller running DAPLink, with no rating for 3 Mbaud.
    baud: 1_000_000,
    leds: &[Ready],
    leds_active_low: true,
    high_pins: 0,
    constraints: include_str!("../../../constraints/colorlight-i9.lpf"),
    header_constraints: "",
    sdram: Some(SdramWiring {
        chip: SDRAM,
        constraints: include_str!("../../../constraints/colorlight-i9-sdram.lpf"),
        levels: &[],
    }),
    loader: "colorlight-i9",
    profiles: &[Profile {
        name: "mesh",
        clock_mhz: 100.0,
        cautious_mhz: 95.0,
        seed: 1,
        cluster: ClusterConfig::alone(with_sdram(Mesh::of::<2, 2, 2>(), 131_072, SDRAM)),
    }],
};
