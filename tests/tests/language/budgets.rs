//! No change to the compiler may make a program larger or slower unnoticed.
//!
//! A line of `budgets.txt` names a file of the repository, and then gives its program words and its cycles
//! on the model: by default, at each level, and under `--strict`. A file of transcripts has their sums.

use std::{fs, path::Path};

use rstest::rstest;
use troop_tao::Level;

use crate::{Run, on, strictly, transcripts::cases};

fn costs(source: &str, mesh: &str) -> Vec<u64> {
    let levels = Level::ALL.map(|level| on(mesh).at(level));
    let ways = [on(mesh)].into_iter().chain(levels).chain([strictly(mesh, true)]);
    ways.flat_map(|options| {
        let mut run = Run::new(source, &options);
        run.resume();
        [run.0.program().words.len() as u64, run.0.counters().cycles]
    })
    .collect()
}

#[rstest]
fn a_program_keeps_to_its_budget(
    #[values("heat", "plaquette", "montecarlo", "dirac", "ising", "flow", "bench", "transcripts")]
    group: &str,
) {
    let (mut found, mut is_over) = (String::new(), false);
    for line in include_str!("budgets.txt").lines().filter(|line| line.contains(group)) {
        let (name, budgets) = line.split_once(' ').unwrap();
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name);
        let text = fs::read_to_string(path).unwrap();
        let each: Vec<_> = match group {
            "transcripts" => cases(&text).map(|case| costs(case.source, case.mesh)).collect(),
            _ => vec![costs(&text, "2x2x2")],
        };
        found += &format!("\n{name}");
        for (column, budget) in budgets.split_whitespace().enumerate() {
            let cost: u64 = each.iter().map(|costs| costs[column]).sum();
            is_over |= cost > budget.parse::<u64>().unwrap();
            found += &format!(" {cost}");
        }
    }
    assert!(
        !is_over && !found.is_empty(),
        "if the cost is worth it, put this in budgets.txt:{found}"
    );
}
