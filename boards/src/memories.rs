//! The sizes of a board's APE core, and whether its memories lie in SDRAM.

use troop_spec::{
    ApeConfig, SdramConfig,
    sdram::timing::{MAX_HZ, MIN_HZ},
};

use crate::{Choices, Error, Profile, Result, synth::is_placed};

/// The profile's core as `choices` change it. It goes without SDRAM that it has no use for or cannot
/// have, and a size that was not chosen is then that of the cache.
pub(crate) fn memories(
    profile: &Profile,
    choices: &Choices,
    clock_hz: u32,
) -> Result<(Option<ApeConfig>, Option<SdramConfig>)> {
    let &Choices { mesh, node_words, program_words, data_words, .. } = choices;
    let Some(usual) = profile.cluster.station.ape else {
        if mesh.is_some() || node_words.or(program_words).or(data_words).is_some() {
            let name = profile.name;
            return Err(Error::Choice(format!("the profile `{name}` has no APE core to size")));
        }
        return Ok((None, None));
    };
    let chosen = |usual: ApeConfig| ApeConfig {
        mesh: mesh.unwrap_or(usual.mesh),
        node_words: node_words.unwrap_or(usual.node_words),
        program_words: program_words.unwrap_or(usual.program_words),
        data_words: data_words.unwrap_or(usual.data_words),
    };
    let core = chosen(usual);
    let Some(sdram) = profile.cluster.station.sdram else { return Ok((Some(core), None)) };

    let is_possible = (MIN_HZ..=MAX_HZ).contains(&clock_hz)
        && choices.constraints.as_ref().is_none_or(|pins| is_placed("sdram_clk", pins))
        // The caches of more nodes would not fit in block RAM.
        && core.mesh.nodes() <= usual.mesh.nodes();
    Ok(if is_possible && !choices.no_sdram && sdram.caches.on_chip(&core) != core {
        (Some(core), Some(sdram))
    } else {
        (Some(chosen(sdram.caches.on_chip(&usual))), None)
    })
}

#[cfg(test)]
mod tests {
    use troop_spec::Mesh;

    use crate::{BOARDS, Board, Choices, Plan, synth::is_placed};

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
            (Choices { mesh: Some(Mesh::of::<17, 1, 1>()), ..usual() }, (1536, false)),
        ] {
            let station = plan(&choices).unwrap().config.station;
            let found = (station.ape.unwrap().node_words, station.sdram.is_some());
            assert_eq!(found, expected, "{choices:?}");
        }
        assert!(plan(&words(500_000)).unwrap_err().to_string().ends_with("which has 33554432"));
    }

    #[test]
    fn each_board_gives_every_pad_of_its_sdram_a_pin_of_its_own() {
        for board in BOARDS.iter().filter(|board| board.sdram.is_some()) {
            let choices = Choices { mesh: Some(Mesh::SINGLE), ..Choices::default() };
            let job = Plan::new(board, &choices).unwrap().job();
            let (ports, pins) = (job.design.ports, job.constraints.unwrap());
            assert!(ports.iter().all(|port| is_placed(&port.name, &pins)), "{}", board.name);
            let sites = pins.lines().filter_map(|line| Some(line.split_once(" SITE ")?.1));
            assert_eq!(std::collections::HashSet::<_>::from_iter(sites).len(), ports.len());
        }
    }
}
