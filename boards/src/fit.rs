//! What a design will take of a chip, known before any tool runs; and so what fits.

use troop_spec::{
    ApeConfig, Caches, ClusterConfig, Mesh, SdramConfig, StationConfig,
    cache::Layout,
    ecc,
    isa::{LANE_BITS, LANES},
    net::Topology,
};

use crate::{Area, Board, Chip, Choices, Error, Family, Kind, Result};

/// The meshes that are chosen by themselves. Lattices divide best among powers of two.
const MESHES: [Mesh; 5] = [
    Mesh::of::<2, 2, 4>(),
    Mesh::of::<2, 2, 2>(),
    Mesh::of::<2, 2, 1>(),
    Mesh::of::<2, 1, 1>(),
    Mesh::SINGLE,
];

/// The LUT4s of each part, from placed ECP5 designs.
const BRIDGE: u64 = 800;
const CORE: u64 = 3900;
const NODE: u64 = 2430;
const SDRAM: u64 = 4700;
const NODE_CACHE: u64 = 140;
const INTERFACE: u64 = 2150;
const ROUTER: u64 = 1400;
const CABLE: u64 = 1400;
/// The tenths of the chip's tables that a design may take and still route quickly.
const COMFORT: u64 = 8;

/// The words that an iCE40's four single-port RAMs hold.
const SPRAM_WORDS: u32 = 32_768;
/// The most station memory that a network interface leaves room for in an iCE40's block RAM.
const SPARE_WORDS: u32 = 256;
/// A memory of so few words may go into tables.
const TABLE_WORDS: u32 = 128;

/// Whether station memory goes into an iCE40's single-port RAMs.
pub(crate) fn uses_spram(station: &StationConfig, family: Family) -> bool {
    family == Family::Ice40 && station.net.is_some() && station.memory_words > SPARE_WORDS
}

/// The block RAMs of one memory.
fn blocks(family: Family, words: u32, bits: usize) -> u64 {
    let (words, bits) = (u64::from(if words > TABLE_WORDS { words } else { 0 }), bits as u64);
    match family {
        Family::Ice40 => (words * bits).div_ceil(4096),
        // A block is 512 words of four bytes of nine bits, which Yosys shares among stretches of address.
        _ => (words.div_ceil(512) * bits.div_ceil(9)).div_ceil(4),
    }
}

/// Its block RAMs and multipliers, and about its tables.
pub(crate) fn estimate(config: &ClusterConfig, family: Family) -> Area {
    let (station, blocks) = (config.station, |words, bits| blocks(family, words, bits));
    let mut each = Area::default();
    if !uses_spram(&station, family) {
        each.bram += blocks(station.memory_words, 32);
    }
    if let Some(core) = station.ape {
        let core = station.sdram.map_or(core, |sdram| sdram.caches.on_chip(&core));
        let node_words = station.sdram.map_or(core.node_words, |it| it.caches.node_words());
        let (nodes, cached) = (u64::from(core.mesh.nodes()), u64::from(station.sdram.is_some()));
        // A register file has two banks for each of four ports.
        each.bram += nodes * (blocks(node_words, 32 + ecc::CHECK_BITS) + 8 * blocks(512, 32))
            + LANES as u64 * blocks(core.program_words, LANE_BITS)
            + blocks(core.data_words, 32)
            + cached;
        each.dsp += 4 * nodes;
        each.lut4 += CORE + nodes * NODE + cached * (SDRAM + nodes * NODE_CACHE);
    }
    if station.net.is_some() {
        each.bram += if family == Family::Ice40 { 26 } else { 9 };
        each.lut4 += INTERFACE;
    }
    let stations = u64::from(config.stations);
    let routers = station.net.map_or(0, |it| it.routers().count() as u64);
    let shared = BRIDGE + routers * ROUTER + u64::from(config.cable) * CABLE;
    Area {
        lut4: stations * each.lut4 + shared,
        ff: 0,
        dsp: stations * each.dsp,
        bram: stations * each.bram,
    }
}

/// What `needed` takes beyond the chip's capacity, in words.
pub(crate) fn excess(needed: &Area, chip: &Chip) -> Option<String> {
    let pairs = needed.amounts().into_iter().zip(chip.capacity.amounts());
    let short: Vec<_> = pairs
        .filter(|((_, needed), (_, held))| needed > held)
        .map(|((resource, needed), (_, held))| format!("{needed} {resource} of its {held}"))
        .collect();
    let (name, all) = (&chip.name, short.join(" and "));
    (!short.is_empty())
        .then(|| format!("the design does not fit the {name}: it needs at least {all}"))
}

fn is_crowded(area: &Area, chip: &Chip) -> bool {
    10 * area.lut4 > COMFORT * chip.capacity.lut4
}

/// Why `config` surely cannot fit. One that is near the limit of the tables is left to Yosys.
pub(crate) fn misfit(config: &ClusterConfig, chip: &Chip) -> Option<String> {
    if uses_spram(&config.station, chip.family) && config.station.memory_words > SPRAM_WORDS {
        return Some(format!(
            "the design does not fit the {}, whose SPRAM holds {SPRAM_WORDS} words",
            chip.name
        ));
    }
    let area = estimate(config, chip.family);
    // There a flip-flop often needs a table to itself.
    let is_too_full = chip.family == Family::Gowin && is_crowded(&area, chip);
    excess(&Area { lut4: area.lut4 * 9 / 10, ..area }, chip).or_else(|| {
        let (name, needed, held) = (&chip.name, area.lut4, chip.capacity.lut4);
        is_too_full.then(|| format!("the design does not fit the {name}: it needs about {needed} LUT4, and nextpnr can fill only four fifths of its {held}"))
    })
}

fn is_comfortable(config: &ClusterConfig, chip: &Chip) -> bool {
    misfit(config, chip).is_none() && !is_crowded(&estimate(config, chip.family), chip)
}

/// `usual`, with the sizes that have been chosen.
pub(crate) fn resized(usual: ApeConfig, sizes: &Choices) -> ApeConfig {
    ApeConfig {
        mesh: sizes.mesh.unwrap_or(usual.mesh),
        node_words: sizes.node_words.unwrap_or(usual.node_words),
        program_words: sizes.program_words.unwrap_or(usual.program_words),
        data_words: sizes.data_words.unwrap_or(usual.data_words),
    }
}

/// A core with the usual memories: in SDRAM, the largest power of two words a node that it holds.
fn core(mesh: Mesh, sdram: Option<SdramConfig>) -> ApeConfig {
    let with = |node_words| ApeConfig { mesh, node_words, program_words: 32_768, data_words: 4096 };
    let held = |core: &ApeConfig| sdram.is_some_and(|it| Layout::new(core, it.chip).is_ok());
    let mut sizes = (11..=20).rev().map(|power| with(1 << power));
    sizes.find(held).unwrap_or(Caches::BOARD.on_chip(&with(u32::MAX)))
}

/// The largest design of a kind that suits the board, but for the `sizes` that are given; or if none does,
/// the smallest.
pub(crate) fn largest(board: &Board, kind: Kind, sizes: &Choices) -> Result<ClusterConfig> {
    let (meshes, memory_words): (&[Mesh], u32) = match kind {
        Kind::Mesh => (&MESHES, 512),
        Kind::Full => (&MESHES[3..], 4096),
        Kind::Cluster => (&[], 8192),
        Kind::Link => (&[], 16_384),
        Kind::Bridge => (&[], 2048),
    };
    if meshes.is_empty() {
        sizes.expect_no_core(kind)?;
    }
    let wiring = board.sdram.as_ref().filter(|_| kind == Kind::Mesh);
    let sdram = wiring.map(|it| SdramConfig { chip: it.chip, caches: Caches::BOARD });
    let design = |mesh: Option<Mesh>, memory_words| {
        let ape = mesh.map(|mesh| resized(core(sizes.mesh.unwrap_or(mesh), sdram), sizes));
        let memory_words = sizes.station_words.unwrap_or(memory_words);
        let station = StationConfig { ape, sdram, memory_words, ..StationConfig::EMPTY };
        match kind {
            Kind::Mesh | Kind::Bridge => ClusterConfig::alone(station),
            Kind::Full | Kind::Cluster => ClusterConfig::cabled(Topology::BOARD, station),
            Kind::Link => ClusterConfig::cabled(Topology::PAIR, station),
        }
    };
    let designs: Vec<_> = match meshes {
        [] => (0..3).map(|halvings| design(None, memory_words >> halvings)).collect(),
        _ => meshes.iter().map(|&mesh| design(Some(mesh), memory_words)).collect(),
    };
    let comfortable = designs.iter().find(|it| is_comfortable(it, &board.chip));
    let tight = designs.iter().find(|it| meshes.is_empty() && misfit(it, &board.chip).is_none());
    let design = *comfortable.or(tight).unwrap_or(&designs[designs.len() - 1]);
    let station = StationConfig { sdram: None, ..design.station };
    station.check().map_err(|cause| Error::Choice(cause.to_string()))?;
    Ok(design)
}

/// What would fit the board, in the place of `config`.
pub(crate) fn advice(board: &Board, kind: Kind, config: &ClusterConfig) -> String {
    let with = |mesh| {
        let ape = config.station.ape.map(|ape| ApeConfig { mesh, ..ape });
        ClusterConfig { station: StationConfig { ape, ..config.station }, ..*config }
    };
    let fits = |config: &ClusterConfig| misfit(config, &board.chip).is_none();
    let suits = |&mesh: &Mesh| {
        is_comfortable(&with(mesh), &board.chip) || mesh == Mesh::SINGLE && fits(&with(mesh))
    };
    if let Some(mesh) = MESHES.into_iter().find(suits) {
        return format!("a mesh of {mesh} would");
    }
    if let Some(usual) = largest(board, kind, &Choices::default()).ok().filter(fits) {
        let words = usual.station.memory_words;
        return match usual.station.ape {
            Some(ApeConfig { mesh, node_words, program_words, data_words }) => format!(
                "a mesh of {mesh} would, with {node_words} words a node, {program_words} of program, \
                 {data_words} of data and {words} of station memory"
            ),
            None => format!("{words} words of station memory would"),
        };
    }
    let others = [Kind::Mesh, Kind::Cluster, Kind::Link, Kind::Bridge].into_iter();
    let others =
        others.filter(|&it| largest(board, it, &Choices::default()).is_ok_and(|it| fits(&it)));
    format!("these profiles would: {}", Vec::<&str>::from_iter(others.map(Into::into)).join(", "))
}
