//! Radiona's ULX3S with the 85F, PCB 2.x or 3.0.x.

use troop_spec::{ClusterConfig, Mesh, StationConfig, net::Topology, sdram};

use super::{with_core, with_sdram};
use crate::{Board, Chip, Led::*, Profile, SdramWiring};

const SDRAM: sdram::Chip = sdram::Chip::IS42S16160;

pub const BOARD: Board = Board {
    name: "ulx3s-85f",
    chip: Chip::ECP5_85F,
    oscillator_mhz: 25.0,
    baud: 3_000_000,
    leds: &[Fault, Damage, Ready, Running, Dark, Dark, Dark, Traffic],
    leds_active_low: false,
    high_pins: 1,
    constraints: include_str!("../../../constraints/ulx3s-85f.lpf"),
    header_constraints: include_str!("../../../constraints/ulx3s-85f-header.lpf"),
    sdram: Some(SdramWiring {
        chip: SDRAM,
        constraints: include_str!("../../../constraints/ulx3s-85f-sdram.lpf"),
        levels: &[
            ("sdram_cke", true),
            ("sdram_cs_n", false),
            ("sdram_dqm_0", false),
            ("sdram_dqm_1", false),
        ],
    }),
    loader: "ulx3s",
    profiles: &[
        Profile {
            name: "mesh",
            clock_mhz: 100.0,
            cautious_mhz: 90.0,
            seed: 1,
            cluster: ClusterConfig::alone(with_sdram(Mesh::of::<2, 2, 4>(), 262_144, SDRAM)),
        },
        Profile {
            name: "cluster",
            clock_mhz: 50.0,
            cautious_mhz: 50.0,
            seed: 1,
            cluster: ClusterConfig::cabled(
                Topology::BOARD,
                StationConfig { memory_words: 8192, ..StationConfig::EMPTY },
            ),
        },
        Profile {
            name: "full",
            clock_mhz: 50.0,
            cautious_mhz: 50.0,
            seed: 1,
            cluster: ClusterConfig::cabled(Topology::BOARD, with_core(Mesh::of::<2, 1, 1>(), 4096)),
        },
    ],
};
