//! Sub-servers.

use std::{thread, time::Duration};

use troop_tnt::{Client, Status, Ticket};

use crate::{doubled, farm, having, join, named, proxy::Proxy, results, server, until};

/// A sub-server with no clients yet, and its ticket.
fn sub_server(root: Client, options: &str) -> (thread::JoinHandle<()>, Ticket) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ticket");
    let tell = r#"echo "$TNT_TICKET" > "$0.new" && mv "$0.new" "$0" && exec sleep 30"#;
    let command = ["sh".into(), "-c".into(), tell.into(), path.clone().into()];
    let farm = farm(&format!("--workers 1 {options}"));
    let thread = thread::spawn(move || troop_tnt::relay(root, &farm, &command).unwrap());
    until(|| path.exists());
    (thread, std::fs::read_to_string(path).unwrap().trim().parse().unwrap())
}

#[test]
fn a_sub_server_holds_two_tasks_for_a_client_and_gives_them_back_when_it_has_none() {
    let root = server("", 200);
    let (relay, ticket) = sub_server(join(&root), "--silence 0.4");
    let running = || having(&root, Status::Running).len();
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
fn long_results_and_errors_pass_a_sub_server() {
    let outcome = |task: &[u8]| match task[0] % 3 {
        0 => Err(format!("{:99}", task[0])),
        _ => Ok(task.repeat(3 << 20)),
    };
    let root = server("", 12);
    let client = Client::join(sub_server(join(&root), "").1).unwrap();
    thread::spawn(move || client.serve(outcome));
    assert!(results(&root) == (0..12).map(|task| (task.into(), outcome(&[task]))).collect());
}

#[test]
fn a_far_sub_server_holds_more_for_a_quick_client_and_outlives_a_cut() {
    let root = server("", 250);
    let proxy = Proxy::lagging(&root, Duration::from_millis(5));
    let mut client = Client::join(sub_server(named(&proxy.ticket, "sub"), "").1).unwrap();
    let mut most = 0;
    for _ in 0..100 {
        let (_, task) = client.next_task().unwrap().unwrap();
        most = most.max(having(&root, Status::Running).len());
        // Results then come one by one, so that the sub-server always holds some task.
        thread::sleep(Duration::from_millis(1));
        client.answer(Ok(task.repeat(2)));
    }
    proxy.cut();
    thread::spawn(|| client.serve(|task| Ok(task.repeat(2))));
    assert_eq!((results(&root), proxy.connections()), (doubled(0..250), 2));
    assert!(most > 4, "{most}");
}
