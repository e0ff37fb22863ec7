//! The typed driver, on the RTL and the model.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
};

use rstest::rstest;
use troop_backend::Backend::{self, Model, Verilator};
use troop_bus::Bus;
use troop_net::{Answer, Cluster, Error, Net, Pending, Reply, Request, Result, Settings};
use troop_spec::map::identity::SCRATCH;

use crate::rig::{cluster, inject};

fn open(cluster: &dyn Cluster, number: u32) -> Net {
    Net::open(cluster.station(number), Settings::new(number, 1)).unwrap()
}

fn pair(on: &Backend) -> (Net, Net, Box<dyn Cluster>) {
    let cluster = cluster(on, 4);
    (open(&*cluster, 0), open(&*cluster, 3), cluster)
}

/// Polls a leg, while `other` serves its mail.
fn finish(pending: Result<Pending>, other: &Net) -> Result<Reply> {
    let mut pending = pending?;
    loop {
        let reply = pending.poll()?;
        other.serve_for(8)?;
        if let Some(reply) = reply {
            return Ok(reply);
        }
    }
}

fn message<T>(outcome: Result<T>) -> String {
    outcome.err().expect("an error").to_string()
}

#[rstest]
fn any_number_of_words_goes_there_and_back(
    #[values(Verilator, Model)] on: Backend,
    #[values(true, false)] every_status: bool,
) {
    let cluster = cluster(&on, 4);
    let mut settings = Settings::new(1, 1);
    settings.every_status = every_status;
    let (a, b) = (Net::open(cluster.station(1), settings).unwrap(), open(&*cluster, 3));
    let (_other, region) = (b.allot(10).unwrap(), b.allot(700).unwrap());
    inject(&*cluster, &["noise:0.0005"]);

    let (words, mut near, mut far) = (Vec::from_iter(1..=700), [0; 700], [0; 700]);
    a.write(3, region.first(), &words).unwrap();
    region.read(0, &mut near).unwrap();
    a.read(3, region.first(), &mut far).unwrap();
    assert!(words == near && words == far);
    let (failures, successes): (Vec<_>, _) =
        a.take_statuses().into_iter().partition(|it| it.failed());
    assert_eq!((successes.len(), !failures.is_empty()), (1 + 3 + 3, every_status));
}

#[rstest]
fn regions_are_apart_and_close_when_dropped(#[values(Verilator, Model)] on: Backend) {
    let (a, b, _) = pair(&on);
    let [first, second, third] = [10, 20, 30].map(|words| b.allot(words).unwrap());
    second.write(0, &[7; 20]).unwrap();
    drop(second);
    let (small, large, mut found) = (b.allot(5).unwrap(), b.allot(16).unwrap(), [1; 5]);
    assert_eq!([&first, &small, &third, &large].map(|it| it.first()), [0, 10, 30, 60]);
    a.read(3, small.first(), &mut found).unwrap();
    assert_eq!(found, [0; 5]);

    drop(large);
    assert_eq!(
        message(a.write(3, 60, &[1])),
        "station 3 refused: the words lie outside its window"
    );
    assert_eq!(message(b.allot(4090)), "station memory has no room for 4090 more words");
    assert!(matches!(first.write(9, &[1, 2]), Err(Error::Range { found: 11, .. })));
}

#[rstest]
fn each_tag_has_its_own_handler_and_sees_each_leg_once(#[values(Verilator, Model)] on: Backend) {
    let (a, b, cluster) = pair(&on);
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let counting = b.serve(1, move |call| {
        log.lock().unwrap().push((call.caller, call.words.to_vec(), call.first, call.last));
        Answer::Respond(call.words.iter().map(|word| word + 1).collect())
    });
    let (_counting, closing) = (counting.unwrap(), b.serve(2, |_| Answer::EndNow).unwrap());
    assert_eq!(message(b.serve(2, |_| Answer::Refuse)), "the tag 2 is served already");

    finish(a.start(3, Request::Post(1, &[5])), &b).unwrap();
    b.serve_for(100).unwrap();
    inject(&*cluster, &["noise:0.01"]);
    let mut reply = finish(a.start(3, Request::Call(1, &[0])), &b).unwrap();
    for _ in 0..99 {
        assert!(matches!(a.start(3, Request::Noop), Err(Error::Busy)));
        reply = finish(reply.dialogue.unwrap().respond(&reply.words), &b).unwrap();
    }
    finish(reply.dialogue.unwrap().respond_final(&reply.words), &b).unwrap();
    let legs = (0..=100).map(|leg| (0, vec![leg], leg == 0, leg == 100));
    assert_eq!(
        *seen.lock().unwrap(),
        Vec::from_iter([(0, vec![5], true, true)].into_iter().chain(legs))
    );
    assert!(a.take_statuses().len() > 120);

    let reply = finish(a.start(3, Request::Call(1, &[])), &b).unwrap();
    finish(reply.dialogue.unwrap().end_now(), &b).unwrap();
    assert_eq!(seen.lock().unwrap().last(), Some(&(0, vec![], false, true)));
    assert!(finish(a.start(3, Request::Call(2, &[])), &b).unwrap().dialogue.is_none());
    drop(closing);
    assert!(
        message(finish(a.start(3, Request::Call(2, &[])), &b))
            .contains("nobody there serves the tag")
    );
}

/// Sequence numbers have four bits, so one count of failures brings the same number round again.
#[rstest]
fn no_count_of_failures_makes_a_write_pass_for_a_repeat(#[values(Verilator, Model)] on: Backend) {
    let cluster = cluster(&on, 4);
    let mut settings = Settings::new(0, 1);
    settings.retries = 1;
    let (a, b) = (Net::open(cluster.station(0), settings).unwrap(), open(&*cluster, 3));
    let (region, mut found) = (b.allot(1).unwrap(), [0]);
    for failures in 0..34 {
        inject(&*cluster, &["router:0.0", "router:0.1"]);
        for _ in 0..failures {
            let said = message(a.write(3, 0, &[0]));
            assert!(
                said.starts_with("station 3 is unreachable after 2 attempts; the last: no answer")
            );
        }
        inject(&*cluster, &[]);
        a.write(3, 0, &[failures + 1]).unwrap();
        a.run(3, Request::Reset).unwrap();
        region.read(0, &mut found).unwrap();
        assert_eq!([found[0], b.resets().unwrap()], [failures + 1; 2]);
    }
}

#[rstest]
fn a_leg_shows_its_status_while_it_is_retried(#[values(Verilator, Model)] on: Backend) {
    let (a, _b, cluster) = pair(&on);
    inject(&*cluster, &["router:0.0", "router:0.1"]);
    let pending = a.start(3, Request::Noop).unwrap();
    assert_eq!(pending.status().unwrap(), None);
    cluster.run(200);
    assert!(pending.status().unwrap().unwrap().explain(1).starts_with("no answer from router 0."));
    inject(&*cluster, &[]);
    assert!(pending.wait().unwrap().attempts > 1);
}

#[rstest]
fn a_dropped_leg_or_dialogue_frees_the_station(#[values(Verilator, Model)] on: Backend) {
    let (a, b, cluster) = pair(&on);
    let (c, _echo) = (open(&*cluster, 1), b.serve(1, |call| Answer::Respond(call.words.into())));
    drop(a.start(3, Request::Write(0, &[1; 200])).unwrap());
    drop(finish(a.start(3, Request::Call(1, &[1])), &b).unwrap());
    assert_eq!(finish(c.start(3, Request::Call(1, &[2])), &b).unwrap().words, [2]);
    assert_eq!(finish(a.start(3, Request::Call(1, &[3])), &b).unwrap().words, [3]);
}

#[rstest]
fn threads_share_stations_that_call_each_other(#[values(Verilator, Model)] on: Backend) {
    let (a, b, _) = pair(&on);
    let done = AtomicBool::new(false);
    let double = |call: &troop_net::Call<'_>| Answer::Final(vec![2 * call.words[0]]);
    let _services = [&a, &b].map(|net| net.serve(1, double).unwrap());
    thread::scope(|threads| {
        let callers = [(&a, 3), (&a, 3), (&b, 0), (&b, 0)].map(|(net, other)| {
            threads.spawn(move || {
                Vec::from_iter((0..10).map(|n| net.call(other, 1, &[n]).unwrap().words[0]))
            })
        });
        threads.spawn(|| {
            while !done.load(Relaxed) {
                [&a, &b].iter().for_each(|net| drop(net.serve_for(0)));
            }
        });
        let answers = callers.map(|caller| caller.join().ok());
        done.store(true, Relaxed);
        assert_eq!(answers.to_vec(), vec![Some(Vec::from_iter((0..20).step_by(2))); 4]);
    });
}

#[rstest]
fn a_wait_on_the_lent_bus_leaves_the_station_to_other_threads(
    #[values(Verilator, Model)] on: Backend,
) {
    let (a, _b, cluster) = pair(&on);
    assert_eq!(a.bus().wait(SCRATCH.address, !0, 7, 5000).unwrap(), None);
    let before = cluster.clocks();
    thread::scope(|threads| {
        let waiting = threads.spawn(|| a.bus().wait(SCRATCH.address, !0, 7, 1 << 24).unwrap());
        while cluster.clocks() == before {
            thread::yield_now();
        }
        a.run(3, Request::Noop).unwrap();
        a.bus().set(SCRATCH, 7).unwrap();
        assert_eq!(waiting.join().unwrap(), Some(7));
    });
}

#[test]
fn adopted_words_are_the_free_ones_and_keep_what_they_hold() {
    let (a, b, _) = pair(&Model);
    let [first, _second, third] = [10, 20, 30].map(|words| b.allot(words).unwrap());
    third.write(0, &[7; 30]).unwrap();
    drop((first, third));
    let (adopted, mut found) = (b.adopt(5..40).unwrap(), [0; 10]);
    assert_eq!(
        Vec::from_iter(adopted.iter().map(|it| (it.first(), it.words()))),
        [(5, 5), (30, 10)]
    );
    a.read(3, 30, &mut found).unwrap();
    assert_eq!((found, b.allot(6).unwrap().first()), ([7; 10], 40));
}

#[rstest]
fn what_cannot_work_is_refused_before_it_is_sent(#[values(Verilator, Model)] on: Backend) {
    let (a, _, cluster) = pair(&on);
    assert_eq!(message(a.run(4, Request::Noop)), "the other station must be from 0 to 3, not 4");
    let too_long = "the words of a request must be from 1 to 255, not 256";
    assert_eq!(message(a.run(3, Request::Write(0, &[0; 256]))), too_long);
    assert_eq!(
        message(Net::open(cluster.station(1), Settings::new(1, 5))),
        "stages must be from 0 to 4, not 5"
    );
    assert_eq!(a.take_statuses(), []);

    let config = troop_backend::config(troop_spec::Mesh::SINGLE);
    let alone = troop_backend::open(&on, &troop_backend::Request::new(config)).unwrap().remove(0);
    assert_eq!(
        message(Net::open(alone, Settings::new(0, 1))),
        "this station has no network interface"
    );
}
