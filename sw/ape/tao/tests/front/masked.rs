//! The error for an integer that is set inside `where` and read after it.

use rstest::rstest;

use crate::{analyse, brief};

fn errors(statements: &str) -> Vec<String> {
    let source = format!("integer i, j, k[2]; real x, v[2]\n{statements}");
    analyse(&source, &[]).err().iter().map(|failure| brief(&failure.diagnostic)).collect()
}

#[test]
fn it_names_both_lines() {
    assert_eq!(
        errors("where (x > 0)\n  i = 1\nendwhere\nwrite i, i\nwrite i"),
        ["3:3 the integer `i` is set inside `where`, and read after it on line 5 | \
          integers are set whatever the condition; use a real, or `if (any(…))`"]
    );
}

#[rstest]
#[case::as_an_index("where (x > 0); elsewhere; i = 1; endwhere; v[i] = 0", 1)]
#[case::in_an_array("where (x > 0); k[0] = 1; endwhere; k[1] = 0; x = k[0]", 1)]
#[case::in_the_next_pass("do j = 1, 2; x = i; where (x > 0); i = 1; endwhere; enddo", 1)]
#[case::by_the_loop("while (i == 0); where (x > 0); i = 1; endwhere; endwhile", 1)]
#[case::by_subroutines(
    "subroutine f; i = 1; end; subroutine g; x = i; end; where (x > 0); call f; endwhere; call g",
    1
)]
#[case::perhaps_set_again("where (x > 0); i = 1; endwhere; if (j > 0); i = 2; endif; x = i", 1)]
#[case::only_inside("where (x > 0); i = 1; x = i; endwhere", 0)]
#[case::set_again("where (x > 0); i = 1; endwhere; i = 2; x = i", 0)]
#[case::loaded_again("where (x > 0); i = 1; endwhere; load i from \"i.npy\"; x = i", 0)]
#[case::counter_used_again(
    "where (x > 0); do i = 0, 1; enddo; endwhere; do i = 0, 1; x = i; enddo",
    0
)]
#[case::fresh_in_each_pass("do j = 1, 2; where (x > 0); i = j; x = i; endwhere; enddo", 0)]
#[case::a_local(
    "subroutine f; integer n; n = n + 1; end; where (x > 0); call f; endwhere; call f",
    0
)]
fn it_follows_the_flow(#[case] statements: &str, #[case] count: usize) {
    assert_eq!(errors(statements).len(), count);
}

#[test]
fn a_counter_gets_only_a_warning() {
    let source = "integer i; real x; where (x > 0); do i = 0, 1; enddo; endwhere; write i";
    assert_eq!(analyse(source, &[]).unwrap().warnings.len(), 1);
}
