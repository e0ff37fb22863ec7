//! Each sequence of docs/reference/network.md, in bare registers.

use rstest::rstest;
use troop_backend::Backend::{self, Model, Verilator};
use troop_spec::{
    map::net::{
        fifo::{FIFO_CONTROL, control},
        net_in::{Move, NI_END, NI_RESETS},
        net_out::*,
    },
    net::{Function, Function::*, Operation::*, Outcome, Status},
};

use crate::rig::*;

const DONE: (bool, Vec<u32>) = (true, Vec::new());
const REFUSED: (bool, Vec<u32>) = (false, Vec::new());

#[test]
fn the_configuration_is_where_the_paper_puts_it() {
    assert_eq!(NO_CONFIG.address, 0xfe00_0114);
    assert_eq!(BLOCK.registers.len(), 8);
}

#[rstest]
fn a_noop_without_status(#[values(Verilator, Model)] on: Backend) {
    let (mut a, b, _) = pair(&on);
    assert_eq!(config::RETRIES.get(a.get(NO_CONFIG)), 255);
    a.launch(b.number, 0, Noop, NetOp);
    assert_eq!(a.finish(Phase::Idle), DONE);
}

#[rstest]
fn a_noop_with_a_status_word_for_each_attempt(#[values(Verilator, Model)] on: Backend) {
    let (mut a, b, cluster) = pair(&on);
    inject(&*cluster, &["router:0.0"]);
    let mut failures = 0;
    for _ in 0..20 {
        a.launch(b.number, 0, Noop, NetOpStat);
        let (ack, words) = a.finish(Phase::Idle);
        let (last, earlier) = words.split_last().unwrap();
        // Two bits a stage from the top, two for net-in, and FAIL at the bottom.
        assert!(ack && last & 0xfc00_0001 == 0 && *last == a.get(NO_STATUS));
        assert!(earlier.iter().all(|word| word & 0xc000_0001 == 0xc000_0001), "{words:x?}");
        assert_eq!(state::ATTEMPTS.get(a.get(NO_STATE)) as usize, words.len());
        failures += earlier.len();
    }
    assert!(failures > 0);
}

#[rstest]
fn a_noop_whose_status_is_polled(#[values(Verilator, Model)] on: Backend) {
    let (mut a, b, cluster) = pair(&on);
    inject(&*cluster, &["router:1.0", "router:1.3"]);
    a.launch(b.number, 0, Noop, NetOp);
    while !a.status().failed() {}
    assert_eq!(a.status().trouble(2), Some((1, Outcome::Silent)));
    inject(&*cluster, &[]);
    while a.status().failed() {}
    assert_eq!((a.status().source(), a.status().destination()), (2, 13));
    assert_eq!(a.finish(Phase::Idle), DONE);
}

#[rstest]
fn a_reset_is_counted_and_ends_a_forgotten_dialogue(#[values(Verilator, Model)] on: Backend) {
    let (mut a, mut b, cluster) = pair(&on);
    let mut c = Host::new(&*cluster, 7);
    c.ask(&mut b, &[1]);
    b.answer(Respond, &[]);
    assert_eq!(c.finish(Phase::Open), DONE);
    a.launch(b.number, 0, Reset, NetOp);
    assert_eq!(a.finish(Phase::Idle), DONE);
    assert_eq!((b.get(NI_RESETS), a.get(NI_RESETS), b.mailbox()), (1, 0, Move::Free));
    c.order(Respond);
    assert_eq!(c.finish(Phase::Idle), REFUSED);
}

#[rstest]
fn a_read(#[values(Verilator, Model)] on: Backend, #[values(1, 2, 64, 255)] len: u8) {
    let (mut a, mut b, _) = pair(&on);
    let words = Vec::from_iter((0..len).map(|at| 0x0101_0101 * u32::from(at) + 7));
    b.fill(120, &words);
    a.load(&[120]);
    a.launch(b.number, len, Read, NetOpStat);
    let (ack, found) = a.finish(Phase::Idle);
    assert!(ack && !Status(found[0]).failed());
    assert_eq!(found[1..], words);
}

#[rstest]
fn a_write(
    #[values(Verilator, Model)] on: Backend,
    #[values((NetOp, 1), (NetOp, 255), (NetOpStat, 64))] (function, count): (Function, u32),
) {
    let (mut a, mut b, _) = pair(&on);
    let words = Vec::from_iter((1..=count).map(|at| at.wrapping_mul(0x9e37_79b9)));
    a.load(&[&[101], &words[..]].concat());
    a.launch(b.number, 0, Write, function);
    let (ack, statuses) = a.finish(Phase::Idle);
    assert_eq!((ack, statuses.len()), (true, (function == NetOpStat).into()));
    // The last word first: no read may see what was there before.
    assert_eq!(b.memory(100 + count, 1)[0], words[words.len() - 1]);
    assert_eq!(b.memory(100, words.len() + 2), [&[0], &words[..], &[0]].concat());
}

#[rstest]
fn a_read_straight_after_a_long_write_sees_it(#[values(Verilator, Model)] on: Backend) {
    let (mut a, b, _) = pair(&on);
    a.load(&Vec::from_iter(100..356));
    a.launch(b.number, 0, Write, NetOp);
    assert_eq!(a.settle(), (Phase::Idle, Cause::None));
    a.load(&[354]);
    a.launch(b.number, 1, Read, NetOp);
    assert_eq!(a.finish(Phase::Idle), (true, vec![355]));
}

#[rstest]
fn retransmit_sends_one_load_to_several_stations(#[values(Verilator, Model)] on: Backend) {
    let (mut a, mut b, cluster) = pair(&on);
    let (mut c, empty) = (Host::new(&*cluster, 3), control::EMPTY.mask());
    a.load(&[100, 5, 6]);
    for number in [b.number, c.number, a.number] {
        assert_eq!(a.get(FIFO_CONTROL), control::COUNT.put(3));
        a.launch(number, 0, Write, NetOp);
        assert_eq!((a.finish(Phase::Idle), a.get(FIFO_CONTROL)), (DONE, empty));
        a.set(FIFO_CONTROL, control::RETRANSMIT.mask());
    }
    assert_eq!([a.memory(100, 2), b.memory(100, 2), c.memory(100, 2)], [[5, 6]; 3]);
    a.load(&[0; 126]);
    assert_eq!(a.get(FIFO_CONTROL), control::COUNT.put(129) | control::HALF_FULL.mask());
    a.set(FIFO_CONTROL, control::RESET.mask());
    assert_eq!(a.get(FIFO_CONTROL), empty);
}

#[rstest]
fn only_the_window_can_be_reached(#[values(Verilator, Model)] on: Backend) {
    let (mut a, mut b, _) = pair(&on);
    for (address, inside) in
        [(99, false), (398, true), (399, false), (1 << 24 | 200, false), (!0, false)]
    {
        a.load(&[address, 1, 2]);
        a.launch(b.number, 0, Write, NetOp);
        assert_eq!(a.finish(Phase::Idle), (inside, vec![]));
        a.load(&[address]);
        a.launch(b.number, 2, Read, NetOp);
        assert_eq!(a.finish(Phase::Idle), if inside { (true, vec![1, 2]) } else { REFUSED });
    }
    assert_eq!(b.memory(0, 512).iter().sum::<u32>(), 3);
    b.set(NI_END, !0);
    assert_eq!(b.get(NI_END), troop_backend::NETWORKED.memory_words);
}

#[rstest]
fn a_rop_that_never_turns(#[values(Verilator, Model)] on: Backend) {
    let (mut a, mut b, _) = pair(&on);
    for word in 0..20 {
        a.load(&[word, 8]);
        a.launch(b.number, 0, Rop, NetOpNoTurn);
        assert_eq!(a.finish(Phase::Idle), (false, vec![]));
        assert_eq!(b.mail(Move::Told), (a.number, true, vec![word, 8]));
        b.answer(EndNow, &[]);
    }
    assert_eq!((b.mailbox(), a.get(NO_STATUS)), (Move::Free, 0));
}

/// The legs alternate. `turns` of them turn, and then `closing` ends it from whichever end has the turn.
#[rstest]
fn a_dialogue(
    #[values(Verilator, Model)] on: Backend,
    #[values(1, 2, 3, 4, 41, 42)] turns: u32,
    #[values(RespondFinal, EndNow)] closing: Function,
) {
    let (mut a, mut b, _) = pair(&on);
    let speech = |leg: u32| {
        Vec::from_iter((0..[1, 256, 0, 3, 256][leg as usize % 5]).map(|at| leg << 16 | at))
    };
    a.ask(&mut b, &speech(0));
    for leg in 1..=turns {
        let function = if leg == turns { closing } else { Respond };
        let heard = if function == EndNow { vec![] } else { speech(leg) };
        if leg % 2 == 1 {
            b.answer(function, &speech(leg));
            assert_eq!(
                a.finish(if leg == turns { Phase::Idle } else { Phase::Open }),
                (true, heard)
            );
        } else {
            a.load(&speech(leg));
            a.order(function);
            let expected = if leg == turns { Move::Told } else { Move::Asked };
            assert_eq!(b.mail(expected), (a.number, false, heard));
        }
    }
    if turns.is_multiple_of(2) {
        assert_eq!(a.finish(Phase::Idle), DONE);
        b.answer(EndNow, &[]);
    }
    b.expect(Move::Free);
}

#[rstest]
fn an_answer_that_is_lost_is_sent_again_and_the_rop_is_not(
    #[values(Verilator, Model)] on: Backend,
) {
    let (mut a, mut b, cluster) = pair(&on);
    a.ask(&mut b, &[1]);
    for function in [Respond, RespondFinal] {
        inject(&*cluster, &["noise:0.5"]);
        b.answer(function, &[2, 3]);
        cluster.run(500);
        inject(&*cluster, &[]);
        let phase = if function == Respond { Phase::Open } else { Phase::Idle };
        assert_eq!(a.finish(phase), (true, vec![2, 3]));
        assert!(state::ATTEMPTS.get(a.get(NO_STATE)) > 1);
        if function == Respond {
            assert_eq!(b.mailbox(), Move::Open);
            a.order(Respond);
            assert_eq!(b.mail(Move::Asked), (a.number, false, vec![]));
        }
    }
    b.expect(Move::Free);
}

#[rstest]
fn a_waiting_dialogue_holds_up_other_rops_but_no_write(#[values(Verilator, Model)] on: Backend) {
    let (mut a, mut b, cluster) = pair(&on);
    let mut c = Host::new(&*cluster, 7);
    a.ask(&mut b, &[1]);
    c.load(&[100, 9]);
    c.launch(b.number, 0, Write, NetOp);
    assert_eq!((c.finish(Phase::Idle), b.memory(100, 1)), (DONE, vec![9]));

    c.load(&[2]);
    c.launch(b.number, 0, Rop, NetOp);
    while c.status().explain(2) != "net-in was busy" {}
    assert_eq!(b.mail(Move::Asked), (a.number, true, vec![1]));
    b.answer(Abort, &[]);
    assert_eq!(a.finish(Phase::Idle), REFUSED);
    assert_eq!(b.mail(Move::Asked), (c.number, true, vec![2]));
}

#[rstest]
fn dummy_cycles_slow_a_write_and_change_nothing_else(#[values(Verilator, Model)] on: Backend) {
    let (mut a, mut b, _) = pair(&on);
    for dummies in [0, 1, 15] {
        a.configure(config::DUMMY_CYCLES, dummies);
        b.configure(config::DUMMY_CYCLES, dummies);
        a.load(&[[100].as_slice(), &[dummies + 1; 100]].concat());
        a.launch(b.number, 0, Write, NetOp);
        assert_eq!(a.finish(Phase::Idle), DONE);
        assert!((400..450).contains(&(a.get(NO_CLOCKS) / (dummies + 1))));
        a.load(&[198]);
        a.launch(b.number, 3, Read, NetOp);
        assert_eq!(a.finish(Phase::Idle), (true, vec![dummies + 1, dummies + 1, 0]));
    }
}

#[rstest]
fn every_station_reaches_every_other_by_the_path_in_its_status(
    #[values(Verilator, Model)] on: Backend,
    #[values(4, 16)] stations: u32,
) {
    let cluster = cluster(&on, stations);
    let mut hosts = Vec::from_iter((0..stations).map(|number| Host::new(&*cluster, number)));
    for (host, to) in (0..stations as usize).flat_map(|at| (0..stations).map(move |to| (at, to))) {
        hosts[host].launch(to, 0, Noop, NetOp);
        assert_eq!(hosts[host].finish(Phase::Idle), DONE);
        assert_eq!(state::ATTEMPTS.get(hosts[host].get(NO_STATE)), 1);
        assert_eq!(hosts[host].status().path(cluster.topology()).len() as u32, stations.ilog(4));
    }
}
