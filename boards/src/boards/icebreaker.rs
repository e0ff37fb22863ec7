//! 1BitSquared's iCEBreaker.

use troop_spec::{ClusterConfig, StationConfig, net::Topology};

use crate::{Board, Chip, Led::*, Profile};

pub const BOARD: Board = Board {
    name: "icebreaker",
    chip: Chip::ICE40_UP5K,
    oscillator_mhz: 12.0,
    baud: 3_000_000,
    leds: &[Traffic, Ready],
    leds_active_low: true,
    high_pins: 0,
    constraints: include_str!("../../../constraints/icebreaker.pcf"),
    header_constraints: include_str!("../../../constraints/icebreaker-header.pcf"),
    sdram: None,
    loader: "ice40_generic",
    profiles: &[
        Profile {
            name: "link",
            clock_mhz: 24.0,
            cautious_mhz: 24.0,
            seed: 1,
            cluster: ClusterConfig::cabled(
                Topology::PAIR,
                StationConfig { memory_words: 16_384, ..StationConfig::EMPTY },
            ),
        },
        Profile {
            name: "bridge",
            clock_mhz: 36.0,
            cautious_mhz: 36.0,
            seed: 1,
            cluster: ClusterConfig::alone(StationConfig {
                memory_words: 2048,
                ..StationConfig::EMPTY
            }),
        },
    ],
};
