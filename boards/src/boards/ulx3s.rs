//! Radiona's ULX3S with the 85F, PCB 2.x or 3.0.x.

use troop_spec::{
    ApeConfig, Caches, ClusterConfig, Mesh, SdramConfig, StationConfig, net::Topology, sdram,
};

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
            cluster: ClusterConfig::alone(StationConfig {
                ape: Some(ApeConfig {
                    mesh: Mesh::of::<2, 2, 4>(),
                    node_words: 262_144,
                    program_words: 32_768,
                    data_words: 4096,
                }),
                sdram: Some(SdramConfig { chip: SDRAM, caches: Caches::BOARD }),
                memory_words: 512,
                ..StationConfig::EMPTY
            }),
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
            cluster: ClusterConfig::cabled(
                Topology::BOARD,
                StationConfig {
                    ape: Some(ApeConfig {
                        mesh: Mesh::of::<2, 1, 1>(),
                        node_words: 1536,
                        program_words: 1024,
                        data_words: 1024,
                    }),
                    memory_words: 4096,
                    ..StationConfig::EMPTY
                },
            ),
        },
    ],
};
