//! A board of the user's own, from `troop board new` to `troop probe`.

use rstest::rstest;
use serde_json::{Value, json};

use crate::user::User;

/// One who has started a board like the ULX3S, and has replaced some text in its file.
fn editing(old: &str, new: &str) -> User {
    let user = User::new();
    user.troop("board new mine --like ULX3S-85F -o own").ok();
    let text = user.text("own/mine.toml");
    assert!(text.contains(old), "{text}");
    user.save("own/mine.toml", text.replacen(old, new, 1));
    user
}

#[test]
fn the_shipped_boards_are_listed() {
    let listed: Vec<Value> =
        serde_json::from_str(&User::new().troop("board list --json").ok()).unwrap();
    let icebreaker =
        json!({"name": "icebreaker", "chip": "iCE40UP5K-SG48", "profiles": ["link", "bridge"]});
    assert!(listed.len() == 9 && listed.contains(&icebreaker), "{listed:?}");
}

#[test]
fn a_smaller_chip_gets_a_smaller_mesh_and_is_served() {
    let user = editing("LFE5U-85F-6BG381", "lfe5u-12f-7bg256c");
    // As Windows saves it; with no LED, no button and no SDRAM.
    let text = user.text("own/mine.toml");
    let (head, _) = text.split_once("leds =").unwrap();
    let text = format!("\u{feff}{head}pins = 'mine.lpf'\n[[profile]]\nname = 'Mesh'\n");
    user.save("own/mine.toml", text.replace('\n', "\r\n"));
    user.save("own/mine.lpf", user.text("own/mine.lpf").replace("button", "spare"));

    let _server = user.serve("--board own/mine.toml");
    let probed = user.troop("probe --on serial:board").ok();
    assert!(
        probed.contains("1x1x1 mesh") && probed.ends_with("The self-test passed.\n"),
        "{probed}"
    );

    user.troop("reg write ctrl.scratch 0xbeef --on serial:board").ok();
    assert!(
        user.troop("reg read CTRL_SCRATCH --on serial:board")
            .ok()
            .starts_with("ctrl.scratch = 0x0000beef (48879)\n")
    );
    assert!(
        user.troop("reg read ape.status --on serial:board")
            .ok()
            .contains("  halted             1  ")
    );
    user.troop("reg read node_memory[1536] --on serial:board")
        .assert_fails(1, "this station has no node_memory[1536]");
    user.troop("reg write ape.status 1 --on serial:board").assert_fails(2, "can only be read");
    user.troop("board new mine --like icebreaker -o own")
        .assert_fails(1, "mine.toml exists already");
}

#[rstest]
#[case("85F-6BG381", "35F-6BG381", "mine.toml:2: `LFE5U-35F-6BG381` is no known chip")]
#[case(
    "oscillator_mhz = 25",
    "oscillator_mhz = 1",
    "mine.toml:3: the chip's PLL cannot use an oscillator of 1 MHz"
)]
#[case("oscillator_mhz = 25", "oscillator_mhz = 25 MHz", "mine.toml:3: ")]
#[case(
    "oscillator_mhz = 25",
    "oscillator_mhz = 50",
    "own/mine.lpf:6: this says 25 MHz, and `oscillator_mhz` is 50"
)]
#[case("3_000_000", "9600", "mine.toml:4: the baud rate must be one of")]
#[case("loader =", "loadr =", "mine.toml:5: unknown field `loadr`")]
#[case("\"ready\"", "\"green\"", "mine.toml:6: `green` is none of ready, running")]
#[case("mine.lpf", "mine.pcf", "mine.toml:7: the pins of this chip go in a .lpf file")]
#[case("mine-header.lpf", "gone.lpf", "mine.toml:8: own/gone.lpf: No such file")]
#[case("data_bits = 16", "data_bits = 8", "mine.toml:11: an SDRAM must have 16 or 32 data bits")]
#[case("name = \"mesh\"", "name = \"mesh\"\nmesh = \"2x2\"", "mine.toml:19: ")]
#[case(
    "name = \"mesh\"",
    "name = \"mesh\"\ndata_words = 100",
    "mine.toml:17: data memory must have a power of two"
)]
#[case("name = \"full\"", "name = \"mesh\"", "mine.toml:23: there is a profile `mesh` already")]
fn a_wrong_file_gets_its_line_and_its_cause(
    #[case] old: &str,
    #[case] new: &str,
    #[case] saying: &str,
) {
    editing(old, new).troop("synth --board own/mine.toml -o out").assert_fails(1, saying);
}

#[rstest]
#[case("ulx3s-25f --mesh 2x2x2", "108 block RAMs of its 56; a mesh of 2x1x1 would")]
#[case(
    "ulx3s-85f --no-sdram --node-words 2560",
    "251 block RAMs of its 208; a mesh of 2x2x2 would"
)]
#[case("ulx3s-12f --station-words 65536", "a mesh of 1x1x1 would, with 1048576 words a node")]
#[case("ulx3s-25f --profile link --station-words 32768", "16384 words of station memory would")]
#[case("tangnano20k --mesh 2x2x1", "a mesh of 2x1x1 would")]
#[case("own/mine.toml --profile full", "these profiles would: mesh, link, bridge")]
fn what_cannot_fit_is_refused_at_once_with_what_would(#[case] options: &str, #[case] saying: &str) {
    let user = editing("85F-6BG381", "12F-6BG381");
    user.troop(&format!("synth --board {options} -o out")).assert_fails(1, saying);
    user.troop(&format!("serve --board {options} --pty board")).assert_fails(1, saying);
}
