//! A server with clients in threads, on loopback.

use std::{
    collections::BTreeMap,
    io::{Read, Write},
    net::TcpStream,
    thread,
    time::{Duration, Instant},
};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use troop_tnt::{Client, Farm, Outcome, Server, Status, TaskId, Ticket, nearest};

fn farm(options: &str) -> Farm {
    Farm::from_words(Farm::split(options).unwrap()).unwrap()
}

/// Task n is the byte n.
fn server(options: &str, tasks: u8) -> Server {
    let server = Server::open(&farm(options), "test", b"common".to_vec()).unwrap();
    (0..tasks).for_each(|task| assert_eq!(server.add(vec![task]).unwrap(), task.into()));
    server
}

fn join(server: &Server) -> Client {
    Client::join(server.ticket().clone()).unwrap()
}

fn doubler(server: &Server) -> thread::JoinHandle<()> {
    let client = join(server);
    thread::spawn(|| client.serve(|task| Ok(task.repeat(2))).unwrap())
}

fn results(server: &Server) -> BTreeMap<TaskId, Outcome> {
    let mut all = BTreeMap::new();
    while let Some((id, outcome)) = server.next_result().unwrap() {
        assert_eq!(all.insert(id, outcome), None, "task {id} is delivered twice");
    }
    all
}

fn doubled(tasks: impl IntoIterator<Item = u8>) -> BTreeMap<TaskId, Outcome> {
    tasks.into_iter().map(|task| (task.into(), Ok(vec![task; 2]))).collect()
}

#[test]
fn a_name_or_a_client_registers_once() {
    let server = server("", 1);
    let [mut ann, mut other] = [(); 2].map(|()| Client::connect(server.ticket().clone()).unwrap());
    assert!(!ann.verify().unwrap() && ann.next_task().is_err());
    ann.register(Some("ann")).unwrap();
    assert_eq!((ann.verify().unwrap(), ann.kind(), ann.common()), (true, "test", &b"common"[..]));
    assert_eq!(
        other.register(Some("ann")).unwrap_err().to_string(),
        "the server refuses this client: ann is registered already"
    );
    assert!(ann.register(Some("again")).is_err() && server.clients().len() == 1);

    ann.next_task().unwrap();
    assert!(
        server.remove_client("ann")
            && !ann.verify().unwrap()
            && server.find(0) == Some(Status::Waiting)
    );
    other.register(Some("ann")).unwrap();
}

#[test]
fn tasks_are_found_and_removed_and_go_out_in_bags() {
    let server = server("", 5);
    let mut client = join(&server);
    assert!(server.remove(1) && !server.remove(1));
    client.set_bag(2);
    assert_eq!(client.next_task().unwrap(), Some((0, vec![0])));
    let found = [0, 1, 2, 3, 5].map(|id| server.find(id));
    assert_eq!(
        found,
        [Some(Status::Running), None, Some(Status::Running), Some(Status::Waiting), None]
    );
    assert!(
        !server.remove(2)
            && server.command(" STATUS ").starts_with("2 waiting, 2 running, 0 done\n")
    );

    client.answer(Err("no good".into()));
    drop(client);
    doubler(&server);
    let mut expected = doubled(2..5);
    expected.insert(0, Err("no good".into()));
    assert_eq!((results(&server), server.find(0)), (expected, Some(Status::Done)));
}

#[test]
fn quitting_lets_the_running_task_finish() {
    let server = server("", 5);
    server.add_command("Echo", "says it again", |rest| rest.repeat(2));
    assert!(
        server.command("echo  a b") == "a ba b"
            && server.command("help").contains("echo      says it again")
    );
    let mut client = join(&server);
    client.next_task().unwrap();
    server.command("quit");
    client.answer(Ok(vec![0, 0]));
    assert_eq!((client.next_task().unwrap(), results(&server)), (None, doubled([0])));
}

#[test]
fn of_a_bag_only_the_task_that_kills_is_given_up() {
    let (server, mut deaths) = (server("", 40), 0);
    while server.find(17) != Some(Status::Done) {
        let mut client = join(&server);
        client.set_bag(8);
        while let Some((_, task)) = client.next_task().unwrap().filter(|task| task.0 != 17) {
            client.answer(Ok(task.repeat(2)));
        }
        drop(client);
        while !server.clients().is_empty() {
            thread::yield_now();
        }
        deaths += 1;
    }
    doubler(&server);
    let mut found = results(&server);
    assert!(
        found
            .remove(&17)
            .unwrap()
            .unwrap_err()
            .starts_with("4 clients were lost while they ran it")
    );
    assert_eq!((found, deaths), (doubled((0..40).filter(|&it| it != 17)), 5));
}

#[test]
fn a_long_task_is_not_taken_for_silence() {
    let server = server("--silence 0.4", 1);
    let mut slow = join(&server);
    slow.next_task().unwrap();
    doubler(&server);
    thread::sleep(Duration::from_secs(1));
    slow.answer(Ok(b"slow".to_vec()));
    drop(slow);
    assert_eq!(results(&server)[&0], Ok(b"slow".to_vec()));
}

fn until(mut holds: impl FnMut() -> bool) {
    let since = Instant::now();
    while !holds() {
        assert!(since.elapsed() < Duration::from_secs(30), "it never happens");
        thread::sleep(Duration::from_millis(1));
    }
}

/// A sub-server of `root` with no clients yet, and its ticket.
fn sub_server(root: &Server, options: &str) -> (thread::JoinHandle<()>, Ticket) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ticket");
    let tell = r#"echo "$TNT_TICKET" > "$0.new" && mv "$0.new" "$0" && exec sleep 30"#;
    let command = ["sh".into(), "-c".into(), tell.into(), path.clone().into()];
    let (root, farm) = (join(root), farm(&format!("--workers 1 {options}")));
    let thread = thread::spawn(move || troop_tnt::relay(root, &farm, &command).unwrap());
    until(|| path.exists());
    (thread, std::fs::read_to_string(path).unwrap().trim().parse().unwrap())
}

#[test]
fn a_sub_server_holds_two_tasks_for_a_client_and_gives_them_back_when_it_has_none() {
    let root = server("", 200);
    let (relay, ticket) = sub_server(&root, "--silence 0.4");
    let running = || (0..200).filter(|&id| root.find(id) == Some(Status::Running)).count();
    let clients = [(); 3].map(|()| Client::join(ticket.clone()).unwrap());
    until(|| running() >= 6);
    thread::sleep(Duration::from_millis(600));
    assert_eq!(running(), 6);
    drop(clients);
    until(|| running() == 0);

    let client = Client::join(ticket).unwrap();
    assert_eq!((client.kind(), client.common()), ("test", &b"common"[..]));
    thread::spawn(|| client.serve(|task| Ok(task.repeat(2))).unwrap());
    assert_eq!(results(&root), doubled(0..200));
    drop(root);
    relay.join().unwrap();
}

#[test]
fn strangers_get_nothing_and_disturb_nothing() {
    let (server, mut random) = (server("", 50), ChaCha8Rng::seed_from_u64(1));
    let address = server.ticket().address();
    let wrong = Client::join(format!("guess@{address}").parse().unwrap()).err().unwrap();
    assert!(wrong.to_string().ends_with("the secret is wrong"), "{wrong}");
    for _ in 0..20 {
        let (mut stream, mut heard) = (TcpStream::connect(address).unwrap(), Vec::new());
        let _ = stream.write_all(&Vec::from_iter(
            (0..random.random_range(8..5000)).map(|_| random.random::<u8>()),
        ));
        let _ = stream.read_to_end(&mut heard);
        assert_eq!(heard, []);
    }
    let _lingering: Vec<_> = (0..300).map(|_| TcpStream::connect(address).unwrap()).collect();
    assert!(server.clients().is_empty());
    doubler(&server);
    assert_eq!(results(&server), doubled(0..50));
}

#[test]
fn a_journal_spares_what_is_whole_and_of_the_same_job() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal");
    let options = format!("--journal '{}'", path.display());
    let open = |common: &[u8]| {
        Server::open(&farm(&options), "test", common.into()).map_err(|error| error.to_string())
    };
    let waiting = |server: &Server| {
        Vec::from_iter((0..7).filter(|&id| server.find(id) == Some(Status::Waiting)))
    };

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
fn clients_that_cannot_start_are_reported() {
    let server = server("", 1);
    server.hire(&farm("--workers 2"), &["false".into()]).unwrap();
    assert!(
        server
            .next_result()
            .unwrap_err()
            .to_string()
            .starts_with("no client gets to work: false has ended with exit status: 1")
    );
}

#[test]
fn the_nearest_are_the_first_of_all_in_order() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    // Small whole coordinates make many ties.
    let points: Vec<f64> = (0..2 * 700).map(|_| random.random_range(0..30).into()).collect();
    let distance = |a: usize, b: usize| {
        (points[2 * a] - points[2 * b]).abs() + (points[2 * a + 1] - points[2 * b + 1]).abs()
    };
    for m in [1, 20, 699] {
        let mut all: Vec<_> =
            (0..700).filter(|&it| it != 5).map(|it| (distance(5, it), it as u32)).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert_eq!(nearest::neighbours(5, 700, m, distance), all[..m]);
        let result = nearest::Problem::new(&points, 2, m, nearest::Metric::Manhattan)
            .unwrap()
            .work(&[5, 0, 0, 0, 6, 0, 0, 0]);
        assert_eq!(
            result.unwrap()[..4 * m],
            Vec::from_iter(all[..m].iter().flat_map(|it| it.1.to_le_bytes()))
        );
    }
}
