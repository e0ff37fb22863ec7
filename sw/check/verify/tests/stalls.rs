//! The clocks that a board's caches cost, on one node with the Colorlight i9's four pins a node.

use troop_bus::Bus;
use troop_runtime::{Machine, Stop};
use troop_spec::{
    ApeConfig, Caches, Mesh, SdramConfig, StationConfig,
    map::ape::{CYCLES_LOW, STALL_LOW},
    sdram::Chip,
};

const ROW_CLOCKS: u32 = 10;

/// The cycles and the stalls of `passes` sweeps over three arrays of `words` words.
fn clocks(words: u32, passes: u32) -> [u32; 2] {
    let source = format!(
        "real a[{words}], b[{words}], c[{words}]
        integer i, pass
        do pass = 1, {passes}
          do i = 0, {words} - 1
            c[i] = a[i] + 2 * b[i]
          enddo
        enddo
        "
    );
    let mesh = Mesh::of::<1, 1, 1>();
    let ape = ApeConfig { mesh, node_words: 131_072, program_words: 32_768, data_words: 65_536 };
    let sdram = SdramConfig { chip: Chip::M12L64322, caches: Caches::BOARD };
    let config = StationConfig { ape: Some(ape), sdram: Some(sdram), ..StationConfig::EMPTY };
    let compiled =
        troop_tao::compile(&source, "sweep.tao".as_ref(), &troop_tao::Options::new(mesh));
    let program = compiled.unwrap_or_else(|failure| panic!("{failure}")).program;
    let station = troop_sim::Wishbone::station(&config, &troop_sim::Options::default()).unwrap();
    let mut machine = Machine::load(station, program, 1).unwrap();
    assert!(matches!(machine.resume(u32::MAX.into()).unwrap(), Stop::Exit));
    [CYCLES_LOW, STALL_LOW].map(|register| machine.bus().get(register).unwrap())
}

#[test]
fn a_loop_that_fits_loses_under_two_percent() {
    let [cycles, stalls] = clocks(320, 20);
    assert!(cycles >= 3 * 320 * 20 && 50 * stalls < cycles, "{stalls} stalls in {cycles} cycles");
}

#[test]
fn a_stream_keeps_the_pins_four_fifths_busy() {
    let [cycles, stalls] = clocks(4096, 2);
    let (beats, clocks) = (3 * 4096 * 2 * ROW_CLOCKS, cycles + stalls);
    assert!(beats <= clocks && 4 * clocks <= 5 * beats, "{beats} beats in {clocks} clocks");
}
