//! Clients and servers that die, go silent, or never start.

use std::{
    env,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use troop_tnt::{Client, Status, TICKET};

use crate::{doubled, doubler, farm, having, join, named, proxy::Proxy, results, server, until};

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

#[test]
fn clients_that_cannot_start_are_reported() {
    let server = server("", 1);
    server.start_clients(&farm("--workers 2"), &["false".into()]).unwrap();
    assert!(
        server
            .next_result()
            .unwrap_err()
            .to_string()
            .starts_with("no client gets to work: false has ended with exit status: 1")
    );
}

#[test]
fn clients_are_started_again_no_oftener_than_every_50_ms() {
    let (server, since) = (server("", 1), Instant::now());
    server.start_clients(&farm("--workers 1"), &["false".into()]).unwrap();
    until(|| server.results(Duration::ZERO).is_err());
    assert!(since.elapsed() >= Duration::from_millis(100));
}

#[test]
fn a_job_outlives_its_own_clients_while_another_has_joined() {
    let server = server("", 1);
    let _guest = join(&server);
    server.start_clients(&farm("--workers 1"), &["false".into()]).unwrap();
    for _ in 0..10 {
        assert_eq!(server.results(Duration::from_millis(50)).unwrap(), Some(vec![]));
    }
}

#[test]
fn an_idle_client_keeps_its_connection() {
    let server = server("--silence 0.8", 0);
    let proxy = Proxy::to(&server);
    let client = named(&proxy.ticket, "ann");
    thread::spawn(|| client.serve(|task| Ok(task.repeat(2))));
    thread::sleep(Duration::from_secs(1));
    server.add(vec![0]).unwrap();
    assert_eq!((results(&server), proxy.connections()), (doubled([0]), 1));
}

#[test]
fn the_error_of_a_killer_says_how_its_last_client_was_lost() {
    let mute: fn(&Proxy) = |proxy| proxy.mute(true);
    let rave: fn(&Proxy) = |proxy| proxy.tell_server(b"\0\x14twenty bytes of noise");
    for (fault, fate) in [(mute, "went silent"), (Proxy::cut, "died"), (rave, "died")] {
        let server = server("--silence 0.4", 1);
        for fault in [Proxy::cut, Proxy::cut, Proxy::cut, fault] {
            let proxy = Proxy::to(&server);
            let mut client = named(&proxy.ticket, "ann");
            client.next_task().unwrap();
            fault(&proxy);
            until(|| server.clients().is_empty());
        }
        let expected =
            format!("4 clients were lost while they ran it; the last was ann, which {fate}");
        assert_eq!(results(&server)[&0], Err(expected));
    }
}

#[test]
fn a_client_that_was_cut_off_comes_back_and_its_stale_result_is_dropped() {
    let server = server("", 3);
    let proxy = Proxy::to(&server);
    let mut client = named(&proxy.ticket, "ann");
    client.set_bag(2);
    client.next_task().unwrap();
    client.next_task().unwrap();
    proxy.cut();
    until(|| server.clients().is_empty());
    // Both are now suspects, and go out alone.
    assert_eq!(client.next_task().unwrap(), Some((0, vec![0])));
    assert_eq!(having(&server, Status::Running), [0]);
    client.answer(Ok(vec![0, 0]));
    thread::spawn(|| client.serve(|task| Ok(task.repeat(2))));
    assert_eq!(results(&server), doubled(0..3));
}

#[test]
fn a_client_looks_for_its_server_during_six_silences() {
    let server = server("--silence 0.2", 1);
    let mut client = named(&Proxy::to(&server).ticket, "ann");
    drop(server);
    // The proxy still takes connections, and drops them.
    thread::sleep(Duration::from_millis(50));
    let since = Instant::now();
    assert!(client.next_task().unwrap_err().to_string().contains(" is lost: "));
    assert!(since.elapsed() >= Duration::from_millis(1200));
}

#[test]
fn a_client_whose_server_has_ended_has_no_more_to_do() {
    let server = server("", 1);
    let mut client = join(&server);
    drop(server);
    assert_eq!(client.next_task().unwrap(), None);
}

#[test]
fn a_hired_client_ends_with_its_server_in_the_middle_of_a_task() {
    if env::var_os(TICKET).is_some() {
        let endless = |_: &[u8]| {
            thread::sleep(Duration::from_secs(20));
            Ok(Vec::new())
        };
        return Client::from_env().unwrap().serve(endless).unwrap();
    }
    let (server, mut this_test) =
        (server("--silence 0.8", 1), Command::new(env::current_exe().unwrap()));
    this_test.args(["a_hired_client_ends"]).env(TICKET, server.ticket().to_string());
    let mut client = this_test.stdout(Stdio::null()).spawn().unwrap();
    until(|| server.find(0) == Some(Status::Running));
    thread::sleep(Duration::from_millis(500));
    assert_eq!(client.try_wait().unwrap(), None);
    drop(server);
    assert_eq!(client.wait().unwrap().code(), Some(1));
}
