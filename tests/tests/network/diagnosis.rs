//! Verdicts on made-up evidence, on each side of their thresholds.

use rstest::rstest;
use troop_net::Diagnosis;
use troop_spec::net::{
    Outcome::{self, Blocked, Corrupt, Ok, Silent},
    Status, Topology,
    status_fields::{CHOICES, DESTINATION, PORT, SOURCE},
};

/// So many attempts from each of some stations, by one port, with this outcome at their router.
type Attempts = (&'static [u32], u32, Outcome, usize);

const ALL: &[u32] = &[0, 1, 2, 3];
const NOTHING: &str = "no router, link or station stands out";
const DOUBT: &str = "some attempts met silence, but the evidence does not decide why";

fn word(source: u32, destination: u32, port: u32, choices: u32) -> Status {
    Status(
        SOURCE.put(source) | DESTINATION.put(destination) | PORT.put(port) | CHOICES.put(choices),
    )
}

fn verdict(topology: Topology, words: impl IntoIterator<Item = (Status, usize)>) -> String {
    let mut diagnosis = Diagnosis::new(topology);
    words.into_iter().for_each(|(word, count)| diagnosis.extend(vec![word; count]));
    diagnosis.to_string().replace(" attempts that reached it", "")
}

/// Four stations have two routers, one at each port.
#[rstest]
#[case::no_evidence(&[], NOTHING)]
#[case::crowded(&[(ALL, 0, Blocked, 990), (ALL, 1, Ok, 1000)], NOTHING)]
#[case::dead(&[(ALL, 0, Silent, 2), (ALL, 1, Ok, 5)], "router 0.0 is dead: it failed 8 of the 8")]
#[case::too_few(&[(ALL, 0, Silent, 1), (ALL, 1, Ok, 2)], DOUBT)]
#[case::all_silent(&[(ALL, 0, Silent, 256), (ALL, 1, Silent, 256)], DOUBT)]
#[case::cut(
    &[(&[2][..], 0, Silent, 6), (&[0, 1, 3][..], 0, Ok, 3), (ALL, 1, Ok, 5)],
    "link 2.0 is cut: it failed 6 of the 6"
)]
#[case::one_link_tried(
    &[(&[2][..], 0, Silent, 50), (&[2][..], 1, Ok, 50)],
    "link 2.0 or router 0.0 is dead: it failed 50 of the 50\nthe evidence does not decide which"
)]
#[case::a_blocked_attempt_clears_the_router(
    &[(&[2][..], 0, Silent, 50), (&[1][..], 0, Blocked, 1), (&[2][..], 1, Ok, 50)],
    "link 2.0 is cut: it failed 50 of the 50"
)]
#[case::mostly_silent(
    &[(ALL, 0, Silent, 90), (ALL, 0, Ok, 10), (ALL, 1, Ok, 100)],
    "router 0.0 is dead: it failed 360 of the 400"
)]
#[case::less_so(
    &[(ALL, 0, Silent, 89), (ALL, 0, Ok, 11), (ALL, 1, Ok, 100)],
    "router 0.0 is unreliable: it failed 356 of the 400"
)]
#[case::a_few_errors(&[(ALL, 0, Corrupt, 4), (ALL, 0, Ok, 96), (ALL, 1, Ok, 100)], NOTHING)]
#[case::more_errors(
    &[(ALL, 0, Corrupt, 5), (ALL, 0, Ok, 95), (ALL, 1, Ok, 100)],
    "router 0.0 is unreliable: it failed 20 of the 400"
)]
#[case::a_stuck_bit(
    &[(&[3][..], 1, Corrupt, 10), (&[0, 1, 2][..], 1, Ok, 10), (ALL, 0, Ok, 15)],
    "link 3.1 is unreliable: it failed 10 of the 10"
)]
#[case::near_the_noise(
    &[(ALL, 0, Corrupt, 1400), (ALL, 0, Ok, 8600), (ALL, 1, Corrupt, 1000), (ALL, 1, Ok, 9000)],
    NOTHING
)]
#[case::above_the_noise(
    &[(ALL, 0, Corrupt, 1600), (ALL, 0, Ok, 8400), (ALL, 1, Corrupt, 1000), (ALL, 1, Ok, 9000)],
    "router 0.0 is unreliable: it failed 6400 of the 40000"
)]
#[case::one_long_frame_in_noise(
    &[(&[1][..], 0, Corrupt, 128), (&[1][..], 1, Corrupt, 128), (&[0, 2, 3][..], 0, Ok, 50), (&[0, 2, 3][..], 1, Ok, 50)],
    NOTHING
)]
fn a_router_is_told_from_its_links(#[case] attempts: &[Attempts], #[case] expected: &str) {
    let words = attempts.iter().flat_map(|&(sources, port, outcome, count)| {
        sources.iter().map(move |&from| (word(from, 3 - from, port, port).with(0, outcome), count))
    });
    assert_eq!(verdict(Topology::new(4).unwrap(), words), expected);
}

/// Every way through 16 stations, twice, with the outcome that `trouble` gives for a word's source,
/// destination, port and choice.
fn survey(trouble: impl Fn([u32; 4]) -> Option<(u32, Outcome)>) -> String {
    let words = (0..1024).map(|way| {
        let way @ [from, to, port, choice] = [way >> 6, way >> 2 & 15, way >> 1 & 1, way & 1];
        let word = word(from, to, port, choice | choice << 1);
        (trouble(way).map_or(word, |(place, outcome)| word.with(place, outcome)), 2)
    });
    verdict(Topology::new(16).unwrap(), words)
}

#[test]
fn a_station_is_told_from_the_links_into_it() {
    let dead = survey(|[_, to, ..]| (to == 9).then_some((2, Silent)));
    assert_eq!(dead, "station 9 is dead: it failed 128 of the 128");
    // Its port 0 hangs on router 1.2, whose outputs 2 and 3 go to the second station of a four.
    let cut = survey(|[_, to, _, choice]| (to == 9 && choice == 0).then_some((2, Silent)));
    assert_eq!(cut, "the link from output 2 of router 1.2 is cut: it failed 64 of the 64");
}

#[test]
fn a_station_that_rejects_its_frames_is_named_only_where_there_is_no_noise() {
    let rejecting = |[_, to, ..]: [u32; 4]| (to == 3).then_some((2, Corrupt));
    assert_eq!(survey(rejecting), "station 3 is unreliable: it failed 128 of the 128");
    let noise = |[from, to, ..]: [u32; 4]| (from == to).then_some((0, Corrupt));
    assert_eq!(survey(|way| noise(way).or(rejecting(way))), NOTHING);
}

#[test]
fn a_silent_cable_is_blamed_once_enough_attempts_have_tried_it() {
    let silent = |from| word(from, 1 - from, 0, 0).with(0, Silent);
    let pair = |times, back| verdict(Topology::PAIR, [(silent(0), times), (back, 40)]);
    assert_eq!(pair(16, word(1, 0, 1, 0)), "link 0.0 is cut: it failed 16 of the 16");
    assert!(pair(15, word(1, 0, 1, 0)).contains("the evidence does not decide"));
    assert_eq!(
        pair(20, silent(1)),
        "link 0.0 is cut: it failed 20 of the 20\nlink 1.0 is cut: it failed 40 of the 40"
    );
}
