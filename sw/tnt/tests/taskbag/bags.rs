//! How tasks go out, and results come in.

use std::{thread, time::Duration};

use troop_tnt::{Client, Server, Status};

use crate::{doubled, doubler, having, join, results, server};

const MIB: usize = 1 << 20;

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

/// Takes a task and answers it.
fn work(client: &mut Client, result_bytes: usize) {
    client.next_task().unwrap().unwrap();
    client.answer(Ok(vec![0; result_bytes]));
}

fn running_and_done(server: &Server) -> [Vec<u64>; 2] {
    [Status::Running, Status::Done].map(|status| having(server, status))
}

#[test]
fn results_come_when_a_bag_is_through_or_they_fill_a_message() {
    let server = server("", 20);
    let mut client = join(&server);
    client.set_bag(4);
    work(&mut client, MIB);
    thread::sleep(Duration::from_millis(250));
    work(&mut client, 3 * MIB - 1);
    work(&mut client, 1);
    assert_eq!(running_and_done(&server), [vec![0, 1, 2, 3], vec![]]);
    (0..4).for_each(|_| work(&mut client, 2));
    assert_eq!(running_and_done(&server), [vec![3, 4, 5, 6], vec![0, 1, 2]]);
    let ids = server.results(Duration::ZERO).unwrap().unwrap().into_iter().map(|it| it.0);
    assert_eq!(Vec::from_iter(ids), [0, 1, 2]);
    assert_eq!(server.results(Duration::ZERO).unwrap(), Some(vec![]));
}

#[test]
fn a_bag_is_closed_at_four_mebibytes() {
    let server = server("", 0);
    (0..6).for_each(|_| _ = server.add(vec![0; MIB]).unwrap());
    let mut client = join(&server);
    client.set_bag(6);
    client.next_task().unwrap();
    assert_eq!(having(&server, Status::Running), [0, 1, 2, 3]);
}

#[test]
fn bags_of_quick_tasks_grow_at_most_fourfold_and_leave_half_for_others() {
    let server = server("", 250);
    let (mut client, _idle) = (join(&server), join(&server));
    client.set_bag(0);
    let (mut sizes, mut left) = (vec![], 250_usize);
    while left > 0 {
        work(&mut client, 0);
        let size = having(&server, Status::Running).len();
        assert!(size <= left.div_ceil(4) && size <= sizes.last().map_or(1, |last| 4 * last));
        (1..size).for_each(|_| work(&mut client, 0));
        sizes.push(size);
        left = having(&server, Status::Waiting).len();
    }
    assert!(sizes.iter().any(|&size| size > 16), "{sizes:?}");
}

#[test]
fn a_slow_task_sends_the_rest_of_its_bag_back() {
    let server = server("", 250);
    let mut client = join(&server);
    while having(&server, Status::Running).len() < 4 {
        work(&mut client, 0);
    }
    for _ in 0..2 {
        thread::sleep(Duration::from_millis(250));
        work(&mut client, 0);
        assert_eq!(having(&server, Status::Running).len(), 1);
    }
}

#[test]
fn a_task_without_an_answer_fails_and_a_long_error_is_cut() {
    let server = server("", 2);
    let mut client = join(&server);
    (0..2).for_each(|_| _ = client.next_task().unwrap());
    client.answer(Err("é".repeat(200_000)));
    drop(client);
    let errors = Vec::from_iter(results(&server).into_values().map(Result::unwrap_err));
    assert!(errors == ["its client has gone on without an answer".into(), "é".repeat(100_000)]);
    assert_eq!(server.results(Duration::ZERO).unwrap(), None);
}

#[test]
fn a_gibibyte_is_the_limit() {
    // Nothing touches these bytes, so they take no memory.
    let (server, too_many) = (server("", 1), || vec![0; 1024 * MIB + 1]);
    let limit = "has 1073741825 bytes, and the limit is 1073741824";
    assert_eq!(server.add(too_many()).unwrap_err().to_string(), format!("a task {limit}"));
    let mut client = join(&server);
    client.next_task().unwrap();
    client.answer(Ok(too_many()));
    drop(client);
    assert_eq!(results(&server)[&0], Err(format!("its result {limit}")));
    assert!(server.remove(server.add(vec![0; 1024 * MIB]).unwrap()));
}
