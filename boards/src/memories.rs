//! The sizes of a board's APE core, and whether its memories lie in SDRAM.

use troop_spec::{
    ClusterConfig, StationConfig,
    sdram::timing::{MAX_HZ, MIN_HZ},
};

use crate::{Chip, Choices, Profile, Result, fit, synth::is_placed};

/// The profile as `choices` change it. It goes without SDRAM that it has no use for or cannot have, and a
/// size that was not chosen is then that of the cache.
pub(crate) fn sized(
    profile: &Profile,
    choices: &Choices,
    chip: &Chip,
    clock_hz: u32,
) -> Result<ClusterConfig> {
    let usual = profile.cluster.station;
    let memory_words = choices.station_words.unwrap_or(usual.memory_words);
    let with = |ape, sdram| ClusterConfig {
        station: StationConfig { ape, sdram, memory_words, clock_hz, ..usual },
        ..profile.cluster
    };
    let Some(usual_core) = usual.ape else {
        return choices.expect_no_core(profile.name).map(|()| with(None, None));
    };
    let core = fit::resized(usual_core, choices);
    let Some(sdram) = usual.sdram else { return Ok(with(Some(core), None)) };

    let cached = with(Some(core), Some(sdram));
    let plain = with(Some(fit::resized(sdram.caches.on_chip(&usual_core), choices)), None);
    let is_possible = (MIN_HZ..=MAX_HZ).contains(&clock_hz)
        && choices.constraints.as_ref().is_none_or(|pins| is_placed("sdram_clk", pins));
    let is_wanted = !choices.no_sdram && sdram.caches.on_chip(&core) != core;
    let has_room =
        core.mesh.nodes() <= sdram.chip.data_bits && fit::misfit(&cached, chip).is_none();
    // A design that fits neither way is refused as the one that was asked for.
    let is_better = has_room || fit::misfit(&plain, chip).is_some();
    Ok(if is_possible && is_wanted && is_better { cached } else { plain })
}

#[cfg(test)]
mod tests {
    use troop_spec::Mesh;

    use crate::{Board, Choices, Plan, synth::is_placed};

    fn plan(choices: &Choices) -> crate::Result<Plan> {
        Plan::new(Board::named("ulx3s-85f").unwrap(), choices)
    }

    #[test]
    fn sdram_is_built_only_where_it_is_needed_and_can_work() {
        let usual = Choices::default;
        let clock = |mhz| Choices { clock_mhz: Some(mhz), ..usual() };
        let pins = |text: &str| Choices { constraints: Some(text.into()), ..usual() };
        let words = |node| Choices {
            node_words: Some(node),
            program_words: Some(1024),
            data_words: Some(1024),
            ..usual()
        };
        for (choices, expected) in [
            (usual(), (262_144, true)),
            (Choices { no_sdram: true, ..usual() }, (1536, false)),
            (words(1537), (1537, true)),
            (words(1536), (1536, false)),
            (clock(20.0), (262_144, true)),
            (clock(19.9), (1536, false)),
            (clock(104.0), (1536, false)),
            (pins("LOCATE COMP \"sdram_clk\" SITE \"F19\";"), (262_144, true)),
            (pins("LOCATE COMP \"uart_tx\" SITE \"L4\";"), (1536, false)),
            (
                Choices { mesh: Some(Mesh::of::<17, 1, 1>()), node_words: Some(1024), ..usual() },
                (1024, false),
            ),
        ] {
            let station = plan(&choices).unwrap().config.station;
            let found = (station.ape.unwrap().node_words, station.sdram.is_some());
            assert_eq!(found, expected, "{choices:?}");
        }
        // Of 2^24 beats, program and data take 18,432, and a row of 16 nodes takes 40.
        let refusal = plan(&words(500_000)).unwrap_err().to_string();
        assert!(refusal.ends_with("418944 words a node, not 500000"), "{refusal}");
    }

    #[test]
    fn each_board_gives_every_pad_of_its_sdram_a_pin_of_its_own() {
        for board in Board::shipped().filter(|board| board.sdram.is_some()) {
            let choices = Choices { mesh: Some(Mesh::SINGLE), ..Choices::default() };
            let job = Plan::new(board.clone(), &choices).unwrap().job();
            let (ports, pins) = (job.design.ports, job.constraints.unwrap());
            assert!(ports.iter().all(|port| is_placed(&port.name, &pins)), "{}", board.name);
            let sites = pins.lines().filter_map(|line| Some(line.split_once(" SITE ")?.1));
            assert_eq!(std::collections::HashSet::<_>::from_iter(sites).len(), ports.len());
        }
    }
}
