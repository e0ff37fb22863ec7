//! Each way to raise the error line, and ABORT, which always lowers it.

use rstest::rstest;
use troop_backend::{
    Backend::{self, Model, Verilator},
    NETWORKED,
};
use troop_spec::{
    map::net::{
        fifo::{FIFO_CONTROL, control},
        net_in::{self, Move, NI_STATE},
        net_out::*,
    },
    net::{Function::*, Operation::*, Outcome, Status, Topology},
};

use crate::rig::*;

const TO: u32 = 13;

/// ABORT must bring net-out to idle, and to work.
#[track_caller]
fn assert_recovers(host: &mut Host) {
    host.order(Abort);
    assert_eq!(host.finish(Phase::Idle).1, [0_u32; 0]);
    host.launch(TO, 0, Noop, NetOp);
    assert_eq!(host.finish(Phase::Idle), (true, vec![]));
}

fn start_a_long_write(host: &mut Host) {
    host.load(&[100; 64]);
    host.launch(TO, 0, Write, NetOp);
}

fn open_a_dialogue(a: &mut Host, b: &mut Host) {
    a.ask(b, &[1]);
    b.answer(Respond, &[]);
    a.finish(Phase::Open);
}

type Misuse = fn(&mut Host, &mut Host);

const MISUSES: &[(Cause, Misuse)] = &[
    (Cause::Function, |a, _| a.set(NO_OPERATION, 0)),
    (Cause::Function, |a, _| a.set(NO_OPERATION, 8)),
    (Cause::Operation, |a, _| a.set(NO_OPERATION, 0x0501)),
    (Cause::Operation, |a, _| a.launch(TO, 0, Noop, NetOpNoTurn)),
    (Cause::Destination, |a, _| a.launch(16, 0, Noop, NetOp)),
    (Cause::Length, |a, _| a.launch(TO, 1, Read, NetOp)),
    (Cause::Length, |a, _| {
        a.load(&[100]);
        a.launch(TO, 0, Read, NetOp)
    }),
    (Cause::Length, |a, _| {
        a.load(&[100]);
        a.launch(TO, 0, Write, NetOp)
    }),
    (Cause::Length, |a, _| a.launch(TO, 0, Rop, NetOp)),
    (Cause::Length, |a, _| {
        start_a_long_write(a);
        a.settle();
        a.launch(TO, 0, Write, NetOp)
    }),
    (Cause::Busy, |a, _| {
        start_a_long_write(a);
        a.launch(TO, 0, Noop, NetOp)
    }),
    (Cause::Busy, |a, _| {
        start_a_long_write(a);
        a.order(Respond)
    }),
    (Cause::Busy, |a, _| {
        start_a_long_write(a);
        a.load(&[1])
    }),
    (Cause::Busy, |a, _| {
        start_a_long_write(a);
        a.set(FIFO_CONTROL, control::RESET.mask())
    }),
    (Cause::Busy, |a, _| {
        start_a_long_write(a);
        a.set(NO_STATION, 1)
    }),
    (Cause::Busy, |a, b| {
        open_a_dialogue(a, b);
        a.launch(TO, 0, Noop, NetOp)
    }),
    (Cause::Busy, |a, b| {
        open_a_dialogue(a, b);
        a.configure(config::STAGES, 1)
    }),
    (Cause::NoDialogue, |a, _| a.order(Respond)),
    (Cause::NoDialogue, |a, _| a.order(RespondFinal)),
    (Cause::NoDialogue, |a, _| a.order(EndNow)),
    (Cause::Overflow, |a, _| a.load(&[0; 257])),
    (Cause::Underflow, |a, _| assert_eq!(a.get(NO_DATA), 0)),
    (Cause::Setting, |a, _| a.configure(config::STAGES, 5)),
    (Cause::Setting, |a, _| a.configure(config::PATIENCE, 9)),
    (Cause::Timeout, |a, b| {
        a.configure(config::PATIENCE, 10);
        open_a_dialogue(a, b);
        b.expect(Move::Free);
    }),
    (Cause::Timeout, |a, b| {
        a.configure(config::PATIENCE, 10);
        a.ask(b, &[1])
    }),
];

#[rstest]
fn each_misuse_raises_its_error_until_abort(#[values(Verilator, Model)] on: Backend) {
    for (number, &(cause, misuse)) in MISUSES.iter().enumerate() {
        let (mut a, mut b, _) = pair(&on);
        misuse(&mut a, &mut b);
        assert_eq!(a.settle().1, cause, "misuse {number}");

        let status = a.status();
        a.set(NO_OPERATION, 0);
        a.launch(1, 0, Noop, NetOp);
        assert_eq!((a.settle().1, a.status()), (cause, status), "misuse {number}");
        assert_recovers(&mut a);
    }
}

#[test]
fn the_error_line_is_a_pin() {
    let config = troop_spec::ClusterConfig::filling(Topology::new(4).unwrap(), NETWORKED);
    let cluster =
        troop_sim::Cluster::new(&config, &Default::default(), &Default::default()).unwrap();
    let mut host = Host::new(&cluster, 1);
    for (function, level) in [(Respond, 1), (Abort, 0)] {
        host.order(function);
        assert_eq!(["error_0", "error_1"].map(|pin| cluster.peek(pin).unwrap()), [0, level]);
    }
}

#[rstest]
#[case::cut_off(&["router:1.0", "router:1.3"], TO, (1, Outcome::Silent))]
#[case::walled_in(&["router:0.0", "router:0.3"], TO, (0, Outcome::Silent))]
#[case::not_numbered(&[], 5, (2, Outcome::Corrupt))]
fn an_unreachable_station_is_an_error_after_the_retries(
    #[case] faults: &[&str],
    #[case] to: u32,
    #[case] trouble: (u32, Outcome),
    #[values(Verilator, Model)] on: Backend,
) {
    let (mut a, _b, cluster) = pair(&on);
    inject(&*cluster, faults);
    for retries in [255, 0] {
        a.configure(config::RETRIES, retries);
        a.launch(to, 0, Noop, NetOpStat);
        assert_eq!((a.settle(), a.get(NO_ACK)), ((Phase::Idle, Cause::Unreachable), 0));
        assert!(a.get(NO_CLOCKS) <= 64 * (retries + 1));
        let troubles = Vec::from_iter(a.drain().into_iter().map(|it| Status(it).trouble(2)));
        assert_eq!(troubles, vec![Some(trouble); retries as usize + 1]);
        a.order(Abort);
    }
    inject(&*cluster, &[]);
    assert_recovers(&mut a);
}

/// At every clock of a write that is retried, and then of a dialogue, so in every phase.
#[rstest]
fn abort_at_any_moment_leaves_both_ends_sound(#[values(Verilator, Model)] on: Backend) {
    let cluster = cluster(&on, 16);
    let (mut a, mut b) = (Host::new(&*cluster, 2), Host::new(&*cluster, TO));
    b.configure(config::PATIENCE, 10);
    inject(&*cluster, &["router:0.0"]);
    for delay in 0..120 {
        b.fill(100, &[0; 3]);
        a.load(&[100, 1, 2, 3]);
        a.launch(TO, 0, Write, NetOp);
        cluster.run(delay);
        assert_recovers(&mut a);
        assert!(matches!(b.memory(100, 3)[..], [0, 0, 0] | [1, 2, 3]));
    }
    for delay in 0..40 {
        a.ask(&mut b, &[1]);
        b.answer(if delay % 2 == 0 { Respond } else { RespondFinal }, &[2, 3]);
        cluster.run(delay);
        assert_recovers(&mut a);
        b.expect(Move::Free);
    }
}

#[rstest]
fn net_in_notes_a_command_out_of_turn(#[values(Verilator, Model)] on: Backend) {
    let (mut a, mut b, _) = pair(&on);
    let mut assert_noted = |misuse: &mut dyn FnMut(&mut Host)| {
        misuse(&mut b);
        assert!(net_in::state::ERROR.is_set(b.get(NI_STATE)));
        b.answer(Abort, &[]);
        assert!(!net_in::state::ERROR.is_set(b.get(NI_STATE)) && b.mailbox() == Move::Free);
    };
    for function in [Respond, RespondFinal, EndNow, NetOp] {
        assert_noted(&mut |b| b.answer(function, &[]));
    }
    assert_noted(&mut |b| b.set(net_in::NI_ANSWER, 1));
    assert_noted(&mut |b| {
        a.ask(b, &[1]);
        b.answer(RespondFinal, &[0; 257]);
    });
}
