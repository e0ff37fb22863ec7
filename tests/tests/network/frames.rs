//! Net-out and net-in at their links, against frames that are built here with `crc32fast`.

use rstest::rstest;
use troop_bus::Bus;
use troop_hdl::{NetIn, NetOut, emit::emit};
use troop_sim::{Options, Simulator, Wishbone};
use troop_spec::{
    map::net::{fifo::FIFO_DATA, net_in, net_in::*, net_out, net_out::*},
    net::{DATA, Function, Kind, Mark, Outcome, Status, checksum, status_fields},
};

fn frame(header: [u8; 4], body: &[u32], ending: Mark) -> Vec<u32> {
    let mut bytes =
        Vec::from_iter(header.into_iter().chain(body.iter().flat_map(|it| it.to_be_bytes())));
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes.into_iter().map(|byte| DATA | u32::from(byte)).chain([ending.code()]).collect()
}

fn header(to: u8, from: u8, kind: Kind, sequence: u8) -> [u8; 4] {
    [to, from, (kind.code() as u8) << 4 | sequence, 0]
}

fn poke(simulator: &mut Simulator, name: &str, value: u32) {
    simulator.poke(simulator.pin(name).unwrap(), value.into());
}

fn peek(simulator: &Simulator, name: &str) -> u32 {
    simulator.peek(simulator.pin(name).unwrap()) as u32
}

/// Each copy of `symbols` with one of its bits flipped.
fn flips(symbols: &[u32]) -> impl Iterator<Item = Vec<u32>> {
    (0..9 * symbols.len()).map(|bit| {
        let mut damaged = symbols.to_vec();
        damaged[bit / 9] ^= 1 << (bit % 9);
        damaged
    })
}

/// Net-in as station 5, with a window of 16 words.
fn net_in() -> Wishbone {
    let mut simulator =
        Simulator::new(&emit(NetIn::default(), "net_in"), &Options::default()).unwrap();
    for (name, value) in [("settings_number", 5), ("settings_patience", 24), ("memory_words", 16)] {
        poke(&mut simulator, name, value);
    }
    let mut bus = Wishbone::new(simulator).unwrap();
    bus.set(NI_END, 16).unwrap();
    bus
}

/// Sends `symbols` on a circuit of their own. Gives what came back, and the writes to memory.
fn offer(net_in: &mut Wishbone, port: usize, symbols: &[u32]) -> (Vec<u32>, Vec<[u32; 2]>) {
    let (simulator, mut back, mut writes) = (net_in.simulator(), vec![], vec![]);
    for symbol in [symbols, &[Mark::Hold.code(); 24], &[Mark::Idle.code(); 6]].concat() {
        poke(simulator, &format!("ports_{port}_forward"), symbol);
        simulator.tick(1);
        back.push(peek(simulator, &format!("ports_{port}_backward")));
        if peek(simulator, "memory_write") == 1 {
            writes.push([peek(simulator, "memory_address"), peek(simulator, "memory_word")]);
        }
    }
    back.retain(|&symbol| ![Mark::Idle.code(), Mark::Hold.code()].contains(&symbol));
    (back, writes)
}

#[test]
fn a_write_with_any_bit_flipped_changes_nothing_and_its_repeat_neither() {
    let (mut net_in, write) =
        (net_in(), frame(header(5, 9, Kind::Write, 3), &[7, 0xff, 0], Mark::Turn));
    for damaged in flips(&write) {
        let (back, writes) = offer(&mut net_in, 0, &damaged);
        assert!(
            writes.is_empty() && back.iter().all(|&it| it == Mark::Corrupt.code()),
            "{damaged:x?}"
        );
    }
    let astray = frame(header(4, 9, Kind::Write, 3), &[7, 0xff, 0], Mark::Turn);
    assert!(offer(&mut net_in, 0, &astray).1.is_empty());

    let ack =
        [vec![Mark::Start.code()], frame(header(9, 5, Kind::Accepted, 3), &[], Mark::End)].concat();
    assert_eq!(offer(&mut net_in, 0, &write), (ack.clone(), vec![[7, 0xff], [8, 0]]));
    assert_eq!(offer(&mut net_in, 1, &write), (ack, vec![]));
}

#[test]
fn a_frame_that_stalls_or_never_ends_frees_net_in() {
    let mut net_in = net_in();
    for filler in [Mark::Hold.code(), DATA] {
        poke(net_in.simulator(), "ports_0_forward", DATA | 5);
        net_in.simulator().tick(1);
        poke(net_in.simulator(), "ports_0_forward", filler);
        net_in.simulator().tick(1100);
        let noop = frame(header(5, 9, Kind::Noop, 0), &[], Mark::Turn);
        assert_eq!(offer(&mut net_in, 1, &noop).0[0], Mark::Start.code());
        offer(&mut net_in, 0, &[]);
    }
}

/// Net-out as station 1. It makes one attempt at each leg.
fn net_out(stages: u32) -> Wishbone {
    let simulator = Simulator::new(&emit(NetOut::default(), "net_out"), &Options::default());
    let mut net_out = Wishbone::new(simulator.unwrap()).unwrap();
    net_out.set(NO_STATION, 1).unwrap();
    net_out.set(NO_CONFIG, config::STAGES.put(stages) | config::PATIENCE.put(10)).unwrap();
    net_out
}

/// Has it write a word to station `to`. Gives what it sends, and the sum that each router should report.
fn launch(net_out: &mut Wishbone, to: u32) -> (Vec<u32>, u32) {
    net_out.set(NO_OPERATION, 0x07).unwrap();
    [7, 0xdead_beef].iter().for_each(|&word| net_out.set(FIFO_DATA, word).unwrap());
    net_out.set(NO_OPERATION, to << 24 | 0x0301).unwrap();
    overhear(net_out)
}

fn overhear(net_out: &mut Wishbone) -> (Vec<u32>, u32) {
    let (simulator, mut sent) = (net_out.simulator(), vec![]);
    while sent.last() != Some(&Mark::Turn.code()) {
        sent.push(peek(simulator, "ports_0_forward") | peek(simulator, "ports_1_forward"));
        sent.retain(|&symbol| symbol != 0);
        simulator.tick(1);
    }
    let sum = checksum(&Vec::from_iter(sent[1..sent.len() - 1].iter().map(|&it| it as u8)));
    (sent, sum.into())
}

/// Plays the routers and net-in.
fn play(net_out: &mut Wishbone, reports: &[u32], reply: &[u32]) {
    let (simulator, reports) = (net_out.simulator(), reports.iter().map(|byte| DATA | byte));
    for symbol in reports.chain(reply.iter().copied()) {
        ["ports_0_backward", "ports_1_backward"]
            .iter()
            .for_each(|pin| poke(simulator, pin, symbol));
        simulator.tick(1);
    }
}

/// The same, to the attempt's end.
fn respond(net_out: &mut Wishbone, reports: &[u32], reply: &[u32]) -> Status {
    play(net_out, reports, &[reply, &[0; 40]].concat());
    assert!(!net_out::state::BUSY.is_set(net_out.get(NO_STATE).unwrap()));
    Status(net_out.get(NO_STATUS).unwrap())
}

/// One attempt to reach station 2, which gives `reply`.
fn attempt(net_out: &mut Wishbone, sequence: u8, reply: &[u32]) -> Status {
    // With one stage the destination's two bits go to the top of the route.
    let mut expected = frame(header(2, 1, Kind::Write, sequence), &[7, 0xdead_beef], Mark::Turn);
    expected[0] = DATA | 2 << 6;
    let (sent, sum) = launch(net_out, 2);
    assert_eq!(sent, expected);
    respond(net_out, &[2 << 1, sum], reply)
}

#[test]
fn net_out_takes_only_an_intact_acknowledgement_of_that_very_leg() {
    let mut net_out = net_out(1);
    let ack = |to, from, sequence| {
        [
            vec![Mark::Start.code()],
            frame(header(to, from, Kind::Accepted, sequence), &[], Mark::End),
        ]
        .concat()
    };
    let mut sequences = (0..16).cycle();
    let mut play = |reply: &dyn Fn(u8) -> Vec<u32>| {
        let sequence = sequences.next().unwrap();
        attempt(&mut net_out, sequence, &reply(sequence)).trouble(1)
    };

    assert_eq!(play(&|sequence| ack(1, 2, sequence)), None);
    for bit in 0..9 * ack(1, 2, 0).len() {
        assert!(
            play(&|sequence| flips(&ack(1, 2, sequence)).nth(bit).unwrap()).is_some(),
            "bit {bit}"
        );
    }
    let at_net_in = |outcome| Some((1, outcome));
    assert_eq!(play(&|sequence| ack(1, 2, sequence ^ 1)), at_net_in(Outcome::Corrupt));
    assert_eq!(play(&|sequence| ack(1, 3, sequence)), at_net_in(Outcome::Corrupt));
    assert_eq!(play(&|sequence| ack(0, 2, sequence)), at_net_in(Outcome::Corrupt));
    assert_eq!(play(&|_| vec![Mark::Busy.code()]), at_net_in(Outcome::Blocked));
    assert_eq!(play(&|_| vec![]), at_net_in(Outcome::Silent));
}

/// Puts `symbols` on a port, and leaves the last one there. Gives what came back, but for idles and holds.
fn say(net_in: &mut Wishbone, port: usize, symbols: &[u32]) -> Vec<u32> {
    let simulator = net_in.simulator();
    let back = symbols.iter().map(|&symbol| {
        poke(simulator, &format!("ports_{port}_forward"), symbol);
        simulator.tick(1);
        peek(simulator, &format!("ports_{port}_backward"))
    });
    back.filter(|symbol| ![Mark::Idle.code(), Mark::Hold.code()].contains(symbol)).collect()
}

fn mailbox(net_in: &mut Wishbone) -> Move {
    Move::from_code(net_in::state::MAILBOX.get(net_in.get(NI_STATE).unwrap())).unwrap()
}

fn reply(kind: Kind, sequence: u8, body: &[u32], ending: Mark) -> Vec<u32> {
    [vec![Mark::Start.code()], frame(header(9, 5, kind, sequence), body, ending)].concat()
}

#[rstest]
fn an_answer_goes_only_to_a_circuit_that_has_asked(#[values(0, 1)] port: usize) {
    let (mut net_in, rop) = (net_in(), frame(header(5, 9, Kind::Rop, 2), &[4], Mark::Turn));
    let (holds, idles) = ([Mark::Hold.code(); 40], [Mark::Idle.code(); 6]);
    assert_eq!(offer(&mut net_in, port, &rop).0, [0_u32; 0]);

    // The caller has gone, and a stranger's word ends nothing.
    let stranger = frame(header(5, 8, Kind::Noop, 0), &[], Mark::Turn);
    assert_eq!(say(&mut net_in, port, &[&stranger, &holds[..]].concat()).len(), stranger.len() + 1);
    net_in.set(NI_ANSWER, 77).unwrap();
    net_in.set(NI_COMMAND, Function::RespondFinal.code()).unwrap();
    assert_eq!(
        say(&mut net_in, port, &[&holds[..], &[Mark::Done.code(); 3], &idles].concat()),
        [0_u32; 0]
    );
    assert_eq!(mailbox(&mut net_in), Move::Closing);

    for port in [port, 1 - port] {
        let answer = reply(Kind::LastAnswer, 2, &[77], Mark::End);
        assert_eq!(offer(&mut net_in, port, &rop).0, answer);
        assert_eq!(mailbox(&mut net_in), Move::Closing);
    }
    say(&mut net_in, port, &[&rop, &holds[..], &[Mark::Done.code()], &idles].concat());
    assert_eq!(mailbox(&mut net_in), Move::Free);
}

#[rstest]
fn a_frame_has_at_most_256_words(#[values(0, 1)] port: usize) {
    let mut net_in = net_in();
    for words in 255..262 {
        let noop = frame(header(5, 9, Kind::Noop, 0), &vec![0; words], Mark::Turn);
        let back = offer(&mut net_in, port, &noop).0;
        match words {
            ..=256 => assert_eq!(back, reply(Kind::Accepted, 0, &[], Mark::End)),
            _ => assert_eq!(back.last(), Some(&Mark::Corrupt.code()), "{words}"),
        }
    }
}

#[rstest]
fn a_leg_out_of_turn_is_refused(
    #[values(0, 1)] port: usize,
    #[values(Kind::Respond, Kind::Final)] kind: Kind,
) {
    let mut net_in = net_in();
    let mut leg = |from, kind, sequence| {
        let back =
            offer(&mut net_in, port, &frame(header(5, from, kind, sequence), &[4], Mark::Turn)).0;
        let before = mailbox(&mut net_in);
        if before == Move::Asked {
            net_in.set(NI_COMMAND, Function::Respond.code()).unwrap();
        }
        (back.get(3).map(|byte| byte >> 4 & 15), before)
    };
    let refused = Some(Kind::Refused.code());
    assert_eq!(leg(9, kind, 0), (refused, Move::Free));
    assert_eq!(leg(9, Kind::Rop, 1), (None, Move::Asked));
    assert_eq!(leg(8, kind, 0), (refused, Move::Open));
    assert_eq!(leg(9, kind, 2).1, if kind == Kind::Final { Move::Told } else { Move::Asked });
}

#[rstest]
fn a_reply_goes_only_to_the_port_that_has_asked(#[values(0, 1)] port: usize) {
    let (mut net_in, noop) = (net_in(), frame(header(5, 9, Kind::Noop, 0), &[], Mark::Turn));
    // The other caller comes a little later, and is told to try again.
    let holds = [Mark::Hold.code(); 40];
    let said = [[&noop, &holds[..]].concat(), [&[0; 3], &noop[..], &holds].concat()];
    let (simulator, mut heard) = (net_in.simulator(), [vec![], vec![]]);
    for (first, second) in said[0].iter().zip(&said[1]) {
        poke(simulator, &format!("ports_{port}_forward"), *first);
        poke(simulator, &format!("ports_{}_forward", 1 - port), *second);
        simulator.tick(1);
        heard[0].push(peek(simulator, &format!("ports_{port}_backward")));
        heard[1].push(peek(simulator, &format!("ports_{}_backward", 1 - port)));
    }
    heard.iter_mut().for_each(|it| {
        it.retain(|symbol| ![Mark::Idle.code(), Mark::Hold.code()].contains(symbol))
    });
    heard[1].dedup();
    assert_eq!(heard, [reply(Kind::Accepted, 0, &[], Mark::End), vec![Mark::Busy.code()]]);
}

/// The test plays each router, and one of them is blocked, misroutes, has a wrong sum or says nothing.
#[rstest]
fn a_status_word_tells_what_each_stage_has_reported(#[values(1, 2, 3, 4)] stages: u32) {
    let mut net_out = net_out(stages);
    let to = 0b1001_1110 >> (8 - 2 * stages);
    let faults = [
        (8, 0, Outcome::Blocked),
        (2, 0, Outcome::Corrupt),
        (0, 1, Outcome::Corrupt),
        (0, 0, Outcome::Silent),
    ];
    for (last, (in_report, in_sum, outcome)) in
        (0..=stages).flat_map(|it| faults.map(|fault| (it, fault)))
    {
        let choices = [0b1010, 0b0101, 0b1111][(last + in_report) as usize % 3];
        let is_net_in = last == stages;
        let sum = launch(&mut net_out, to).1;
        let reported = last + u32::from(!is_net_in && outcome != Outcome::Silent);
        let reports = (0..reported).flat_map(|stage| {
            let direction = to >> (2 * (stages - 1 - stage)) & 3;
            let [report, sum] = [direction << 1 | choices >> stage & 1, sum];
            if stage == last { [report ^ in_report, sum ^ in_sum] } else { [report, sum] }
        });
        let status = respond(&mut net_out, &Vec::from_iter(reports), &[]);
        let outcome = if is_net_in { Outcome::Silent } else { outcome };
        assert_eq!(
            (status.trouble(stages), status.source(), status.destination()),
            (Some((last, outcome)), 1, to)
        );
        assert_eq!(status_fields::CHOICES.get(status.0), choices % (1 << reported));
    }
}

#[rstest]
fn an_intact_reply_shows_that_bad_reports_were_damaged_themselves(
    #[values(1, 2, 3, 4)] stages: u32,
) {
    let mut net_out = net_out(stages);
    let sum = launch(&mut net_out, 0).1;
    let ack =
        [vec![Mark::Start.code()], frame(header(1, 0, Kind::Accepted, 0), &[], Mark::End)].concat();
    let status = respond(&mut net_out, &[0, sum ^ 1].repeat(stages as usize), &ack);
    assert_eq!((status.failed(), status_fields::OUTCOMES.get(status.0)), (false, 0));
}

#[rstest]
fn a_caller_that_waits_hears_nothing_of_other_replies(#[values(0, 1)] port: usize) {
    let (mut net_in, hold) = (net_in(), Mark::Hold.code());
    say(
        &mut net_in,
        port,
        &[frame(header(5, 9, Kind::Rop, 2), &[4], Mark::Turn), vec![hold; 20]].concat(),
    );
    let mut answered = vec![];
    for symbol in [frame(header(5, 8, Kind::Noop, 0), &[], Mark::Turn), vec![hold; 30]].concat() {
        answered.extend(say(&mut net_in, 1 - port, &[symbol]));
        assert_eq!(peek(net_in.simulator(), &format!("ports_{port}_backward")), hold);
    }
    assert_eq!(answered.last(), Some(&Mark::End.code()));
}

#[rstest]
fn a_rest_grows_with_the_square_of_the_times_that_it_met_traffic(
    #[values(false, true)] is_crowded: bool,
) {
    let mut net_out = net_out(1);
    let config = net_out.get(NO_CONFIG).unwrap();
    net_out.set(NO_CONFIG, config | config::RETRIES.put(31)).unwrap();
    let sum = launch(&mut net_out, 0).1;
    let mut period = |_| {
        let start = net_out.simulator().clocks();
        play(&mut net_out, &if is_crowded { [8, sum] } else { [0, sum ^ 1] }, &[0]);
        overhear(&mut net_out);
        net_out.simulator().clocks() - start
    };
    let periods = Vec::from_iter((1..32).map(&mut period));
    let rests = Vec::from_iter(periods.iter().map(|it| it - periods.iter().min().unwrap()));
    for (first, range) in [(1, 16), (2, 64), (4, 256), (8, 1024), (16, 4096)] {
        let range = if is_crowded { range } else { 4 };
        let longest = *rests[first - 1..2 * first - 1].iter().max().unwrap();
        assert!(longest < range && (first < 8 || longest >= range / 2), "{rests:?}");
    }
}

#[rstest]
fn a_second_caller_finds_the_mailbox_busy(#[values(0, 1)] port: usize) {
    let (mut net_in, rop) =
        (net_in(), |from| frame(header(5, from, Kind::Rop, 2), &[4], Mark::Turn));
    offer(&mut net_in, port, &rop(9));
    assert_eq!(offer(&mut net_in, port, &rop(8)).0.first(), Some(&Mark::Busy.code()));
}
