//! Translated code against the interpreter, on both sides of each size at which it changes its way.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use troop_spec::{
    ApeConfig, Direction, Mesh,
    isa::{address::towards, timing::STORE_TO_LOAD, *},
    map::ape::*,
};

use super::pair::{Data, Pair};
use crate::{
    Settings,
    ape::{
        hazards::Hazards,
        nodes::{ADDRESSES, FLAGS, LONE_ADDRESSES, Rounding, STEPS},
        program::{Decoded, PASSAGES},
        translator::{BATCH_WORDS, BLOCK_WORDS, BOUT_PASSES, BOUT_STORES, GAP, PAIRS},
    },
};

const WORDS: u32 = 512;
/// One tile of any width, and several.
const MESHES: [[u32; 3]; 2] = [[2, 2, 1], [4, 4, 2]];
const PASSES: ZReg = ZReg(31);
const END: Option<&str> = Some("the end");
const F: MadReg = MadReg(2);

fn z(op: ZOp, d: ZReg, a: ZReg, x: i32) -> Word {
    Word { z: ZInstruction::new(op, d, a, Operand::Immediate(x)), ..Word::NOP }
}

/// At `word` from the sum of two registers.
fn transfer(transfer: Transfer, r: MadReg, [base, index]: [u8; 2], word: u32) -> Word {
    let (displacement, offset) = Address::split(word as i32).unwrap();
    let address = Address { base: ZReg(base), index: ZReg(index), displacement };
    Word {
        address,
        mad: [MadWord { transfer, r, offset, ..MadWord::NOP }, MadWord::NOP],
        ..Word::NOP
    }
}

fn operate(op: MadOp, [d, a, b, c]: [MadReg; 4]) -> Word {
    Word { mad: [MadWord { op, d, a, b, c, ..MadWord::NOP }, MadWord::NOP], ..Word::NOP }
}

/// Stores the squares of these words from `z1` on, to the same from `z2` on.
fn squares(words: &[u32]) -> Vec<Word> {
    let each = |&word: &u32| {
        [
            transfer(Transfer::Load, F, [1, 0], word),
            operate(MadOp::MulSub, [F, F, F, MadReg::ZERO]),
            transfer(Transfer::Store, F, [2, 0], word),
        ]
    };
    words.iter().flat_map(each).collect()
}

/// Runs `body` as often as [`PASSES`] says, with the idle words that registers need. Each pass adds `z3` to `z1` and `z2`.
fn looped(body: &[Word]) -> Vec<Word> {
    let advance = |it| Word {
        z: ZInstruction::new(ZOp::Add, ZReg(it), ZReg(it), Operand::Register(ZReg(3))),
        ..Word::NOP
    };
    let end = [advance(1), advance(2), z(ZOp::Sub, PASSES, PASSES, 1)];
    let end = end.into_iter().chain([z(ZOp::IfNotEqual, ZReg::ZERO, PASSES, 0), Word::NOP]);
    let (mut words, mut hazards) = (Vec::new(), Hazards::NEW);
    for word in body.iter().copied().chain(end).chain([z(ZOp::Trap, ZReg::ZERO, ZReg::ZERO, 1)]) {
        while hazards.clone().admit(&Decoded::new(word)).is_err() {
            hazards.admit(&Decoded::new(Word::NOP)).unwrap();
            words.push(Word::NOP);
        }
        hazards.admit(&Decoded::new(word)).unwrap();
        words.push(word);
    }
    words
}

fn pair_with(settings: Settings, mesh: [u32; 3], words: &[Word]) -> Pair {
    let mesh = Mesh::new(mesh).unwrap();
    let config = ApeConfig { mesh, node_words: WORDS, program_words: 2048, data_words: 16 };
    Pair::new(config, settings, words, format!("{} words", words.len()))
}

fn pair(mesh: [u32; 3], words: &[Word]) -> Pair {
    let translated = Settings::every_translated()[0];
    pair_with(Settings { lanes: None, ..translated }, mesh, words)
}

/// Runs it anew, with these registers from `z1` on. Gives how it has stopped, and its [tally](Pair::tally).
fn run(
    pair: &mut Pair,
    data: Data,
    passes: u32,
    registers: &[u32],
) -> (Option<&'static str>, [u32; 2]) {
    pair.write(CONTROL.address, control::RESET.mask());
    pair.fill(&mut ChaCha8Rng::seed_from_u64(1), data);
    (1..).zip(registers).for_each(|(at, &value)| pair.write(Z_REGISTERS.at(at), value));
    pair.write(Z_REGISTERS.at(PASSES.0.into()), passes);
    let (before, stop) = (pair.tally(), pair.run(u32::MAX));
    (stop, [0, 1].map(|at| pair.tally()[at].saturating_sub(before[at])))
}

fn spans(pair: &Pair) -> usize {
    pair.cores[0].translator.natives.at(0).unwrap().block.spans.len()
}

#[test]
fn a_span_ends_at_a_gap_and_at_64_words() {
    let ladder = |last| Vec::from_iter((0..63).step_by(GAP as usize).chain([last]));
    for (words, due) in [(vec![0, GAP], 2), (vec![0, GAP + 1], 4), (ladder(63), 2), (ladder(64), 4)]
    {
        let mut pair = pair(MESHES[1], &looped(&squares(&words)));
        for way in [0].into_iter().chain(Direction::ALL.iter().copied().map(towards)) {
            for [from, to] in [[way + 61, 300], [61, way + 300]] {
                let (stop, [done, _]) = run(&mut pair, Data::Tame, 5, &[from, to, 1]);
                assert!(stop == END && done > 0, "{words:?} from {from:#x} to {to:#x}");
            }
        }
        assert_eq!(spans(&pair), due, "{words:?}");
    }
}

#[test]
fn spans_may_lie_at_any_distance_and_on_either_side_of_64_words() {
    let (body, way) = (looped(&squares(&[0, 1, 2, 3])), towards(Direction::ALL[0]));
    for mesh in MESHES {
        for [from, to] in [[0, 0], [way, 0], [0, way], [way, way]] {
            let mut pair = pair(mesh, &body);
            // The farthest come first, before a refusal brings the second translation.
            for distance in [9, -9, 8, -8, 5, -5, 4, -4, 3, -3, 2, -2, 1, -1, 0] {
                for (first, step) in [(59, 0), (60, 4), (61, 1), (63, 4), (64, -4)] {
                    let registers =
                        [from + first, (to + first).wrapping_add_signed(distance), step as u32];
                    run(&mut pair, Data::Tame, 3, &registers);
                }
                let refused = pair.cores[0].program.interpreted_in(0..1).refused;
                assert_eq!(refused > 0, distance.abs() < 4, "{distance}");
            }
        }
    }
}

#[test]
fn a_span_may_end_with_the_memory() {
    let (mut pair, way) = (pair(MESHES[1], &looped(&squares(&[0, 3]))), towards(Direction::ALL[1]));
    for (last, stop) in [(WORDS - 1, END), (WORDS, Some("address"))] {
        for first in [last - 5, way + last - 5] {
            assert_eq!(run(&mut pair, Data::Tame, 3, &[first, 0, 1]).0, stop);
            assert_eq!(run(&mut pair, Data::Tame, 3, &[0, first, 1]).0, stop);
        }
    }
    assert_eq!(run(&mut pair, Data::Tame, 3, &[2, 100, u32::MAX]).0, END);
    assert_eq!(run(&mut pair, Data::Tame, 3, &[1, 100, u32::MAX]).0, Some("address"));
}

#[test]
fn a_load_may_follow_its_store_by_the_latency_and_no_less() {
    for (clocks, stop) in [(STORE_TO_LOAD - 1, Some("a word too early")), (STORE_TO_LOAD, END)] {
        for base in [1, 2] {
            let mut body = vec![Word::NOP; clocks as usize / 2 + 1];
            body[0] = transfer(Transfer::StoreAll, MadReg::ONE, [1, 0], 0);
            body[clocks as usize / 2] = transfer(Transfer::Load, F, [base, 0], 0);
            body[clocks as usize / 2].mad.rotate_left(clocks as usize % 2);
            let mut pair = pair(MESHES[0], &looped(&body));
            // The second run has the second translation.
            (0..2).for_each(|_| assert_eq!(run(&mut pair, Data::Tame, 3, &[7, 7, 1]).0, stop));
        }
    }
}

#[test]
fn a_block_with_too_many_pairs_of_spans_keeps_its_transfers_in_order() {
    for (pairs, is_refused) in [(PAIRS as u32, true), (PAIRS as u32 + 1, false)] {
        let load = |at| transfer(Transfer::Load, F, [1, 0], at * (GAP + 1));
        let mut body = Vec::from_iter((0..pairs).map(load));
        body.push(transfer(Transfer::Store, F, [2, 0], 0));
        let config =
            ApeConfig { mesh: Mesh::SINGLE, node_words: 4096, program_words: 512, data_words: 16 };
        let mut pair =
            Pair::new(config, Settings::every_translated()[0], &looped(&body), format!("{pairs}"));
        assert_eq!(run(&mut pair, Data::Tame, 3, &[0, 100 * (GAP + 1), 0]).0, END);
        assert_eq!(pair.cores[0].program.interpreted_in(0..1).refused > 0, is_refused);
    }
}

#[test]
fn a_trace_may_fill_up_at_any_pass() {
    let way = towards(Direction::ALL[0]);
    for (mesh, addresses) in MESHES.into_iter().zip([LONE_ADDRESSES, ADDRESSES]) {
        let mut body = squares(&[0]);
        body[1] = operate(MadOp::MulAdd, [MadReg(3), F, MadReg::ONE, MadReg(3)]);
        body[2].mad[0].r = MadReg(3);
        let mut pair = pair(mesh, &looped(&body));
        // A pass has two addresses; and one that stores to a neighbour is an entry of its own.
        for (most, to) in [(addresses / 2, 9), (STEPS, way + 9)] {
            for passes in [most - 1, most, most + 1, 2 * most + 1].map(|it| it as u32) {
                let (stop, [done, _]) = run(&mut pair, Data::Tame, passes, &[way, to, 0]);
                assert!(stop == END && done >= passes - 4, "{done} of {passes}");
            }
        }
    }
}

#[test]
fn a_bout_is_undone_whichever_of_its_passes_is_unusual() {
    let (sum, way) = (MadReg(3), towards(Direction::ALL[0]));
    for noted in [0, 3, BOUT_STORES / 2, BOUT_STORES / 2 + 1, BOUT_STORES + 1] {
        // It sums the words from `z1` on, and puts each sum so far in their place or near it.
        let mut body = vec![
            transfer(Transfer::Load, F, [1, 0], 0),
            operate(MadOp::MulAdd, [sum, F, MadReg::ONE, sum]),
            transfer(Transfer::StoreAll, sum, [2, 0], 0),
        ];
        body.extend((0..noted as u32).map(|at| transfer(Transfer::Store, sum, [0, 0], 300 + at)));
        body.extend([Word::NOP; 4]);
        let (mut pair, bout) = (
            pair(MESHES[1], &looped(&body)),
            (BOUT_STORES / noted.max(1)).clamp(1, BOUT_PASSES) as u32,
        );
        let places = [0, 1, bout - 1, bout, bout + 1, 2 * bout - 1, 2 * bout, 2 * bout + 1];
        // The last brings the second translation.
        for (to, place) in [150, way + 150, 0, 2, 2 * bout + 2, 2 * bout + 3, 1]
            .into_iter()
            .flat_map(|to| places.map(|it| (to, it)))
        {
            for unusual in [0xffc0_1234, f32::INFINITY.to_bits(), 0.1f32.to_bits()] {
                pair.write(CONTROL.address, control::RESET.mask());
                (0..WORDS).for_each(|word| pair.write(BROADCAST.at(word), 1f32.to_bits()));
                pair.write(NODE.address, 5);
                pair.write(NODE_MEMORY.at(1 + place), unusual);
                pair.cores.iter_mut().for_each(|core| core.nodes.fill(0, sum.0.into(), &[0]));
                (1..).zip([1, to, 1]).for_each(|(at, value)| pair.write(Z_REGISTERS.at(at), value));
                pair.write(Z_REGISTERS.at(PASSES.0.into()), 2 * bout + 2);
                assert_eq!(pair.run(u32::MAX), END);
            }
        }
        assert!(pair.tally()[0] > pair.tally()[1], "{:?}", pair.tally());
    }
}

#[test]
fn a_long_stretch_of_words_is_split() {
    let load = transfer(Transfer::Load, F, [1, 0], 0);
    let tail = looped(&[]).len() - 1;
    // The branch and its delay slot stay together.
    for (length, first) in
        [(0, 0), (1, 2), (2, 0)].map(|it| (BLOCK_WORDS + it.0, BLOCK_WORDS + it.0 - it.1))
    {
        let mut pair = pair(MESHES[0], &looped(&vec![load; length - tail]));
        assert_eq!(run(&mut pair, Data::Wild, 3, &[0, 0, 1]), (END, [3, 0]));
        let block = &pair.cores[0].translator.natives.at(0).unwrap().block;
        assert_eq!(block.words.len(), first.min(BLOCK_WORDS));
    }
}

#[test]
fn blocks_of_one_batch_and_of_two_follow_each_other() {
    for length in [BATCH_WORDS, BATCH_WORDS + 1] {
        let mut words = looped(&squares(&[0]));
        let trap = words.pop().unwrap();
        words.resize(length as usize - 1, transfer(Transfer::Load, F, [2, 0], 0));
        words.extend([transfer(Transfer::Store, MadReg::ONE, [1, 0], 0), trap]);
        let (stop, tally) = run(&mut pair(MESHES[0], &words), Data::Tame, 3, &[0, 100, 1]);
        assert_eq!((stop, tally), (END, [3, 1]));
    }
}

#[test]
fn a_block_may_have_more_ways_in_than_are_remembered() {
    for ways in [PASSAGES, PASSAGES + 2] {
        // Each caller leaves a load under way, and only the last one's is read.
        let (start, mut words) = (3 * ways as i32 + 1, Vec::new());
        for register in (0..ways as u8).rev() {
            let jump = z(ZOp::Jump, ZReg(9), ZReg::ZERO, start);
            words.extend([
                Word::NOP,
                jump,
                transfer(Transfer::Load, MadReg(F.0 + register), [0, 0], 0),
            ]);
        }
        words.extend([
            z(ZOp::Trap, ZReg::ZERO, ZReg::ZERO, 1),
            transfer(Transfer::Store, F, [0, 0], 1),
        ]);
        words.extend([Word::NOP; 8]);
        let back = ZInstruction::new(ZOp::Jump, ZReg::ZERO, ZReg::ZERO, Operand::Register(ZReg(9)));
        words.extend([Word { z: back, ..Word::NOP }, Word::NOP]);
        let (stop, tally) = run(&mut pair(MESHES[0], &words), Data::Tame, 0, &[]);
        assert_eq!((stop, tally), (Some("a word too early"), [2 * ways as u32 - 1, 0]));
    }
}

#[test]
fn a_flag_that_only_some_nodes_have_does_not_hold_up_a_kernel() {
    let way = towards(Direction::ALL[2]);
    for settings in Settings::every_translated() {
        let mut pair = pair_with(settings, [2, 2, 1], &looped(&squares(&[0, 1])));
        for (data, flag) in [(Data::Sparse, Flags::INEXACT), (Data::Tiny, Flags::UNDERFLOW)] {
            for from in [0, way] {
                let (stop, [done, handed_back]) = run(&mut pair, data, 50, &[from, 200, 2]);
                assert_eq!((stop, done, handed_back), (END, 49, 1));
                let has = |node| pair.cores[0].nodes.register(node, FLAGS) & u32::from(flag.0) != 0;
                assert_eq!((0..4).filter(|&node| has(node)).count(), 2);
            }
        }
    }
}

#[test]
fn a_flag_spreads_from_a_point_node_by_node() {
    let way = towards(Direction::ALL[0]);
    for settings in Settings::every_translated() {
        // Each pass reads what the one before has stored.
        let mut pair = pair_with(settings, [16, 1, 1], &looped(&squares(&[0])));
        pair.write(NODE_MEMORY.at(0), 0.9999f32.to_bits());
        (1..).zip([way, 1, 1]).for_each(|(at, value)| pair.write(Z_REGISTERS.at(at), value));
        pair.write(Z_REGISTERS.at(PASSES.0.into()), 11);
        assert_eq!(pair.run(u32::MAX), END);
        assert_eq!(
            (0..16).filter(|&node| pair.cores[0].nodes.register(node, FLAGS) != 0).count(),
            11
        );
    }
}

#[test]
fn a_thread_that_flushes_subnormals_gets_the_same_bits() {
    let words = looped(&squares(&[0, 1]));
    let state = |is_careless: bool| {
        let rounding = is_careless.then(Rounding::careless);
        let mut pair = pair(MESHES[1], &words);
        (0..100).for_each(|word| pair.write(BROADCAST.at(word), 0x1e00_0001 + 0x1_2345 * word));
        (1..).zip([0, 200, 2]).for_each(|(at, value)| pair.write(Z_REGISTERS.at(at), value));
        pair.write(Z_REGISTERS.at(PASSES.0.into()), 50);
        assert_eq!(pair.run(u32::MAX), END);
        let halved = std::hint::black_box(f32::MIN_POSITIVE) * std::hint::black_box(0.5);
        assert_eq!(std::hint::black_box(halved).to_bits() == 0, rounding.is_some());
        pair.cores[0].save()
    };
    assert!(state(true) == state(false));
}
