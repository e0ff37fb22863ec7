//! Results that outlast their server.

use troop_tnt::{Server, Status};

use crate::{doubled, doubler, farm, having, results, server};

#[test]
fn a_journal_spares_what_is_whole_and_of_the_same_job() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal");
    let options = format!("--journal '{}'", path.display());
    let open = |common: &[u8]| {
        Server::open(&farm(&options), "test", common.into()).map_err(|error| error.to_string())
    };
    let waiting = |server: &Server| having(server, Status::Waiting);

    let first = server(&options, 5);
    assert!(open(b"").err().unwrap().ends_with("another server is using it"));
    doubler(&first);
    results(&first);
    drop(first);
    // Each record has 42 bytes. The second is damaged, and the last is cut off.
    let mut file = std::fs::read(&path).unwrap();
    file[8 + 42 + 20] ^= 1;
    std::fs::write(&path, &file[..8 + 5 * 42 - 1]).unwrap();

    let second = server(&options, 7);
    assert_eq!(waiting(&second), [1, 4, 5, 6]);
    doubler(&second);
    assert_eq!(results(&second), doubled(0..7));
    drop(second);
    assert_eq!(waiting(&server(&options, 7)), []);
    let other = open(b"other").unwrap();
    other.add(vec![0]).unwrap();
    assert_eq!(waiting(&other), [0]);
    drop(other);

    std::fs::write(&path, "notes").unwrap();
    assert!(
        open(b"").err().unwrap().ends_with("it is no journal")
            && std::fs::read(&path).unwrap() == b"notes"
    );
}

#[test]
fn a_journal_may_be_cut_off_at_any_byte() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let options = format!("--journal '{}'", file.path().display());
    let finish = |server: Server| {
        doubler(&server);
        assert_eq!(results(&server), doubled(0..2));
        std::fs::read(&file).unwrap()
    };
    let mut whole = finish(server(&options, 2));
    assert_eq!((&whole[..12], whole.len()), (&b"\x7fTNJ\x01\0\0\0\x22\0\0\0"[..], 8 + 2 * 42));
    for length in 0..=whole.len() {
        std::fs::write(&file, &whole[..length]).unwrap();
        let server = server(&options, 2);
        assert_eq!(having(&server, Status::Done).len(), length.saturating_sub(8) / 42);
        assert_eq!(finish(server), whole);
    }

    whole[4] = 2;
    std::fs::write(&file, whole).unwrap();
    let refusal = Server::open(&farm(&options), "test", Vec::new()).err().unwrap();
    assert!(refusal.to_string().ends_with("it has a later version than this library reads"));
}
