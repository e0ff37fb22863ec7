//! Verdicts on made-up evidence, on each side of their thresholds.

use rstest::rstest;
use troop_net::Diagnosis;
use troop_spec::net::{Outcome, Status, Topology, status_fields::PORT};

/// Four stations have two routers, one at each port. For each: how many attempts passed, were blocked, were
/// corrupted and met silence.
#[rstest]
#[case::no_evidence([0; 4], [0; 4], None)]
#[case::crowded([10, 990, 0, 0], [1000, 0, 0, 0], None)]
#[case::three_silences([0, 0, 0, 3], [9, 0, 0, 0], None)]
#[case::four_silences([0, 0, 0, 4], [9, 0, 0, 0], Some("dead: it failed 4 of the 4"))]
#[case::five_deviations([90, 5, 3, 2], [100, 0, 0, 0], None)]
#[case::beyond_them([90, 4, 3, 3], [100, 0, 0, 0], Some("unreliable: it failed 6 of the 100"))]
// 99 are expected, and 1.5 × 99 + 5 × √100 is 198.5.
#[case::in_noise([802, 0, 198, 0], [1802, 0, 198, 0], None)]
#[case::above_noise([801, 0, 199, 0], [1802, 0, 198, 0], Some("unreliable: it failed 199 of the 1000"))]
#[case::mostly_silent([10, 0, 0, 90], [100, 0, 0, 0], Some("dead: it failed 90 of the 100"))]
#[case::less_so([10, 0, 1, 89], [100, 0, 0, 0], Some("unreliable: it failed 90 of the 100"))]
fn a_router_is_judged_against_its_peer(
    #[case] own: [usize; 4],
    #[case] peer: [usize; 4],
    #[case] verdict: Option<&str>,
) {
    let mut diagnosis = Diagnosis::new(Topology::new(4).unwrap());
    for (port, counts) in (0..).zip([own, peer]) {
        for (outcome, count) in Outcome::ALL.iter().zip(counts) {
            diagnosis.extend(vec![Status(PORT.put(port)).with(0, *outcome); count]);
        }
    }
    let verdict = verdict.map(|it| format!("router 0.0 is {it} attempts that reached it"));
    assert_eq!(diagnosis.to_string(), verdict.as_deref().unwrap_or("no router stands out"));
}
