//! No text makes the front end panic or overflow its stack.

use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use rstest::rstest;

use crate::{analyse, failure};

fn blocks(depth: usize) -> String {
    format!("integer i\n{}{}", "if (i == 0)\n".repeat(depth), "endif\n".repeat(depth))
}

/// Each condition needs statements of its own, which put the next arm one level deeper.
fn arms(depth: usize) -> String {
    let rule = "/fact -> next { i = i + 1; /return i }";
    format!("integer i\n{rule}\nif (i == 0)\n{}endif", "elseif (next == 0)\n".repeat(depth - 1))
}

fn brackets(depth: usize) -> String {
    format!("real x\nx = {}x{}", "(".repeat(depth), ")".repeat(depth))
}

fn terms(count: usize) -> String {
    format!("real x\nx = x{}", " + x".repeat(count))
}

fn calls(depth: usize) -> String {
    let chain = (1..depth).map(|at| format!("subroutine f{at}; call f{}; end\n", at + 1));
    format!("call f1\n{}subroutine f{depth}; end", chain.collect::<String>())
}

fn types(depth: usize) -> String {
    let chain = (1..depth).map(|at| format!("matrix t{at} t{}.[1]\n", at + 1));
    format!("matrix real t1.[1]\n{}", chain.collect::<String>())
}

#[rstest]
#[case(blocks, 256, "blocks are nested deeper than the limit of 256")]
#[case(arms, 256, "blocks are nested deeper than the limit of 256")]
#[case(brackets, 256, "brackets are nested deeper than the limit of 256")]
#[case(terms, 10_000, "this chains more operations than the limit of 10000")]
#[case(calls, 256, "calls are nested deeper than the limit of 256")]
#[case(types, 256, "types are nested deeper than the limit of 256")]
fn a_limit_is_exact(
    #[case] program: fn(usize) -> String,
    #[case] limit: usize,
    #[case] text: &str,
) {
    analyse(&program(limit), &[]).unwrap();
    assert_eq!(failure(&program(limit + 1)).message, text);
    assert_eq!(failure(&program(limit + 10_000)).message, text);
}

#[test]
fn a_size_that_overflows_is_refused() {
    let message = failure("real v[65536, 65536, 2]").message;
    assert!(message.starts_with("`v` is too big for node memory: it takes over 4294967295 words"));
}

#[test]
fn a_cut_or_damaged_example_is_read_or_refused_at_a_place() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for (_, text) in troop_tao::EXAMPLES {
        let pieces: Vec<_> = text.split_inclusive([' ', '\n', ',', '[', '(', '.']).collect();
        for round in 0..60 {
            let (mut damaged, at) = (pieces.clone(), random.random_range(0..pieces.len()));
            match round % 4 {
                0 => damaged.truncate(at),
                1 => damaged[at] = "",
                _ => damaged[at] = pieces.choose(&mut random).unwrap(),
            }
            let source = damaged.concat().replace("lattice n,", "lattice 6,");
            if let Err(failure) = analyse(&source, &[]) {
                assert!(failure.to_string().contains("--> test.tao:"), "{source}\n{failure}");
            }
        }
    }
}
