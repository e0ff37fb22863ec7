//! The registry, and what a server's user may type.

use troop_tnt::{Client, Status};

use crate::{doubled, doubler, join, named, results, server};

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
fn quitting_sends_idle_clients_home() {
    let server = server("", 0);
    let idle = doubler(&server);
    server.quit();
    server.add(vec![0]).unwrap();
    idle.join().unwrap();
    assert_eq!((results(&server), server.find(0)), (doubled([]), Some(Status::Waiting)));
}

#[test]
fn the_status_says_what_each_client_is_at() {
    let server = server("", 12);
    let [mut ann, mut bob, _cy] = ["ann", "bob", "cy\x1b[2J"].map(|it| named(server.ticket(), it));
    ann.set_bag(1);
    bob.set_bag(3);
    (0..3).for_each(|_| _ = ann.next_task().unwrap());
    bob.next_task().unwrap();
    server.remove(11);
    let expected = "\
5 waiting, 4 running, 2 done
ann: task 2; 2 done
bob: task 3 and 2 more; 0 done
cy?[2J: idle; 0 done";
    assert_eq!(server.command("status"), expected);

    let host = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
    assert!(server.command("clients").starts_with(&format!("ann  {}  127.0.0.1:", host.trim())));
    assert_eq!(server.command("stop"), "there is no command `stop`; `help` lists them");
    assert_eq!(server.command(" "), "");
}

#[test]
fn a_removed_client_cannot_act_for_its_namesake() {
    let server = server("", 1);
    let mut old = named(server.ticket(), "ann");
    old.next_task().unwrap();
    assert!(server.remove_client("ann") && !server.remove_client("ann"));
    let mut new = named(server.ticket(), "ann");
    new.next_task().unwrap();
    old.answer(Ok(vec![9]));
    assert!(!old.verify().unwrap() && old.next_task().is_err());
    drop(old);
    new.answer(Ok(vec![0, 0]));
    drop(new);
    assert_eq!(results(&server), doubled([0]));

    let refusal = Client::connect(server.ticket().clone()).unwrap().register(Some(""));
    assert!(refusal.unwrap_err().to_string().ends_with("it has no name"));
}
