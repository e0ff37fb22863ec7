//! The code that the compiler chooses for a board's caches.

use rstest::rstest;
use troop_tao::{Level, Options};

use crate::{Run, on};

fn words(source: &str, options: &Options) -> usize {
    troop_tao::compile(source, "".as_ref(), options).unwrap().program.words.len()
}

/// A loop around twelve others, each of so many passes through arrays of so many matrices.
fn phases(passes: u32, length: u32) -> String {
    let product = |to, from| format!("do i = 0, {passes} - 1; {to}[i] = {from}[i] * b[i]; enddo\n");
    let phases = [product("c", "a"), product("a", "c")].concat().repeat(6);
    let arrays = format!("su3 a[{length}], b[{length}], c[{length}]; integer i, j");
    format!("/include <qcd>\n{arrays}\ndo j = 1, 1000\n{phases}enddo")
}

#[test]
fn code_is_given_up_only_where_fetching_it_would_cost_more_than_it_saves() {
    let (usual, fast) = (on("1x1x1"), on("1x1x1").at(Level::Fast));
    let [short, long] = [phases(6, 600), phases(600, 600)];
    assert!(words(&short, &fast) > 1024 && words(&long, &fast) > 1024);
    assert!(words(&short, &usual) <= 1024, "{}", words(&short, &usual));
    assert_eq!(words(&long, &usual), words(&long, &fast));

    let mut whole = usual;
    whole.program_words = Some(1024);
    assert!(words(&long, &whole) <= 1024);
}

#[test]
fn a_program_that_can_fit_the_chip_has_the_code_of_a_board_without_sdram() {
    let (usual, mut small) = (on("1x1x1"), on("1x1x1"));
    small.program_words = Some(1024);
    let heat = troop_tao::example("heat".as_ref()).unwrap();
    // Its two fields take 2n³ words, of the 1,536 on the chip.
    for (n, is_on_chip) in [(8, true), (10, false)] {
        let [usual, small] = [&usual, &small].map(|options| {
            let mut options = options.clone();
            options.constants = vec![("n".into(), n.to_string())];
            troop_tao::compile(heat, "".as_ref(), &options).unwrap().program.words
        });
        assert_eq!([usual == small, usual.len() <= 1024], [is_on_chip; 2], "{n}");
    }
}

/// How many sites a sweep has done when it first comes to t = 1.
fn sites_before_the_second_slice(
    lattice: &str,
    words: u32,
    statement: &str,
    level: Option<Level>,
) -> usize {
    let source = format!(
        "/include <lattice>\nlattice {lattice}\nfield real v[{words}], done\nreal total
        forall s
          assert (local(s.t) == 0) \"the second slice\"
          done[s] = 1 + v[s, 0] + v[s + x, 0]
          {statement}
        endforall"
    );
    let mut run = Run::new(&source, &on("1x1x1").at(level));
    assert!(run.resume().last().unwrap().ends_with("the second slice"));
    run.reals("done").iter().filter(|&&it| it != 0.0).count()
}

const THIRD: &str = "done[s] = 1 + v[s - t, 0]";

#[rstest]
#[case::t_is_longest("2, 2, 2, 12", 16, THIRD, 8)]
#[case::only_x_is_longer("6, 2, 2, 4", 16, THIRD, 4)]
#[case::t_is_shortest("4, 4, 4, 2", 16, THIRD, 1)]
#[case::all_fits_the_cache("2, 2, 2, 11", 16, THIRD, 1)]
#[case::a_site_fills_no_line("2, 2, 2, 24", 15, THIRD, 1)]
#[case::two_shifts("2, 2, 2, 12", 16, "", 1)]
#[case::a_sum("2, 2, 2, 12", 16, "total = total + v[s - t, 0]", 1)]
#[case::a_line_is_written("2, 2, 2, 12", 16, "write v[s - t, 0]", 1)]
#[case::the_mesh_is_named("2, 2, 2, 12", 16, "done[s] = 1 + v[s - t, 0] + local(s.x)", 1)]
fn the_longest_axis_goes_outermost_where_that_gains_and_cannot_show(
    #[case] lattice: &str,
    #[case] words: u32,
    #[case] statement: &str,
    #[case] sites: usize,
) {
    assert_eq!(sites_before_the_second_slice(lattice, words, statement, None), sites);
    assert_eq!(sites_before_the_second_slice(lattice, words, statement, Some(Level::Small)), 1);
}
