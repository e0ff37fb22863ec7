//! Processes that differ, with no launcher to tell them.

use rstest::rstest;
use troop_afapi::{Add, Group, Settings};
use troop_model::Cable;

use crate::{Call, refusal, together};

const SUM: Call = |it| it.reduce(Add, 1_i32).map(drop);

#[rstest]
#[case::function(|it: &mut Group| it.any(true).map(drop), "p_any")]
#[case::width(|it: &mut Group| it.reduce(Add, 1_i16).map(drop), "p_reduceAdd16")]
#[case::sign(|it: &mut Group| it.reduce(Add, 1_u32).map(drop), "p_reduceAdd32u")]
#[case::barrier(|it: &mut Group| it.signal(1).and_then(|()| it.wait()), "p_wait")]
fn a_wire_finds_a_wrong_call(#[case] odd: Call, #[case] name: &str) {
    for before in [Group::wait, SUM, odd] {
        let cable = Cable::new(3, false);
        let said = together(3, |iproc| {
            let mut settings = Settings::new(iproc, 3);
            settings.toggles = iproc == 2;
            let mut group = Group::on_station(cable.port(iproc), &settings).unwrap();
            before(&mut group).unwrap();
            (if iproc == 1 { odd } else { SUM })(&mut group).unwrap_err().to_string()
        });
        let expected =
            format!("process 1 called {name}, but processes 0 and 2 called p_reduceAdd32");
        assert_eq!(said, vec![expected; 3]);
    }
}

#[test]
fn a_wire_finds_a_wrong_size() {
    let cable = Cable::new(2, false);
    let said = together(2, |iproc| {
        refusal(Group::on_station(cable.port(iproc), &Settings::new(iproc, 2 + iproc)))
    });
    assert_eq!(
        said,
        [(0, 2), (1, 3)].map(|(iproc, nproc)| format!(
            "process {iproc} had TROOP_NPROC={nproc}, but another on the wire had not"
        ))
    );
}

#[rstest]
#[case([(0, 3), (1, 4), (2, 3)], "process 1 had TROOP_NPROC=4, but processes 0 and 2 had TROOP_NPROC=3")]
#[case([(0, 3), (1, 3), (1, 3)], "two processes have the number 1")]
fn shared_memory_finds_a_wrong_size_or_number(
    #[case] places: [(usize, usize); 3],
    #[case] expected: &str,
) {
    let name = format!("{}/{places:?}", std::process::id());
    let said = together(3, |at| {
        refusal(Group::in_memory(&name, &Settings::new(places[at].0, places[at].1)))
    });
    assert_eq!(said, [expected; 3]);
}

#[test]
fn in_shared_memory_a_group_that_is_dropped_has_died() {
    let name = format!("{}/dropped", std::process::id());
    let said = together(3, |iproc| {
        let mut group = Group::in_memory(&name, &Settings::new(iproc, 3)).unwrap();
        (iproc != 0).then(|| group.wait().unwrap_err().to_string())
    });
    let expected = Some("process 0 died or exited while others waited in p_wait".into());
    assert_eq!(said, [None, expected.clone(), expected]);
}
