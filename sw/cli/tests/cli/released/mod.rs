//! What users have stored with the released version, 129fae4, opens with the same results. `129fae4/make.sh`
//! says how that version made each file, and what it then gave.

use std::fs;

use rstest::rstest;

use crate::user::{Outcome, User, repository};

const FOLDER: &str = "sw/cli/tests/cli/released/129fae4";

/// A user who has all those files.
fn user() -> User {
    let user = User::new();
    for entry in fs::read_dir(repository(FOLDER)).unwrap().map(Result::unwrap) {
        user.save(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    user
}

fn text(user: &User, name: &str) -> String {
    String::from_utf8(user.open(name)).unwrap()
}

#[rstest]
#[case::draws("draws.zex --seed 7", "draws.txt")]
#[case::a_checkpoint_in_a_handler("draws.zex --resume handler.tck", "handler.txt")]
#[case::a_checkpoint_with_its_seed("draws.zex --seed 7 --resume handler.tck", "handler.txt")]
#[case::a_checkpoint_alone("handler.tck", "handler.txt")]
#[case::a_checkpoint_of_an_example("ising --resume ising.tck", "ising.txt")]
fn a_run_prints_what_it_did(#[case] line: &str, #[case] printed: &str) {
    let user = user();
    assert_eq!(user.troop(&format!("run {line} --on model")).ok(), text(&user, printed));
}

#[rstest]
#[case::a_program("field.zex --on model --seed 3", "field.txt")]
#[case::a_program_on_the_verilog("field.zex --on verilator --seed 3", "field.txt")]
#[case::a_checkpoint("field.tao --on model --resume field.tck", "resumed.txt")]
fn a_field_has_the_same_bits_and_stats(#[case] line: &str, #[case] printed: &str) {
    let user = user();
    let found = user.troop(&format!("run {line} --out u=u.npy --stats stats.json")).ok();
    assert_eq!(found, text(&user, printed));
    let read = |name| {
        let file = user.open(name);
        troop_fields::Reader::new(&file[..]).unwrap().read(troop_fields::Kind::Real).unwrap()
    };
    assert!(read("u.npy") == read("field.npy"));
    let (old, new) = (user.json("field.json"), user.json("stats.json"));
    for (key, value) in old.as_object().unwrap() {
        match key.as_str() {
            "version" | "run_seconds" => assert!(new[key].is_number(), "{key}"),
            "backend" => assert!(line.contains(new[key].as_str().unwrap())),
            _ => assert_eq!(new[key], *value, "{key}"),
        }
    }
}

#[test]
fn a_checkpoint_can_be_saved_again() {
    let user = user();
    let line = "run field.tao --on model --resume field.tck";
    let first = user.troop(&format!("{line} --checkpoint field.tck --max-cycles 3500"));
    first.assert_fails(1, "--resume field.tck");
    assert_eq!(first.out + &user.troop(line).ok(), text(&user, "resumed.txt"));
}

#[rstest]
fn a_module_links_with_an_old_one_or_a_new_one(#[values("main.iar", "new.iar")] main: &str) {
    let user = user();
    user.troop("build main.tao -o new.iar").ok();
    user.troop(&format!("link {main} library.iar -o linked.zex")).ok();
    assert_eq!(user.troop("run linked.zex --on model --seed 5").ok(), text(&user, "linked.txt"));
}

#[rstest]
#[case("seeded", "--over n=1:2 --over g=0.5,1.5 --seed 9")]
#[case("unseeded", "--over n=1:3")]
fn a_sweep_takes_its_rows_from_the_journal(#[case] name: &str, #[case] options: &str) {
    let columns = |table: &str| {
        let rows: Vec<Vec<_>> = table.lines().map(|row| row.split(',').collect()).collect();
        let column = |at: usize| Vec::from_iter(rows.iter().map(|row| row[at].to_owned()));
        Vec::from_iter((0..rows[0].len()).map(column))
    };
    let user = user();
    // The second time, the journal is as this version has left it.
    for _ in 0..2 {
        let table =
            user.troop(&format!("sweep points.tao --on model {options} --journal {name}.tnj")).ok();
        for column in columns(&text(&user, &format!("{name}.csv"))) {
            assert!(columns(&table).contains(&column), "{column:?} is not in\n{table}");
        }
    }
}

#[test]
fn a_taskbag_takes_its_results_from_the_journal() {
    let user = user();
    user.compile(&format!("{FOLDER}/squares.c"), "squares");
    let options = ["--", "--workers", "1", "--journal", "squares.tnj"];
    assert_eq!(Outcome::of(user.program("squares").args(options)).ok(), text(&user, "squares.txt"));
}
