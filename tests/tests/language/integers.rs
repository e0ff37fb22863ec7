//! Loops and integer arithmetic against the host's, with each operand known when compiling or only when running.

use rstest::rstest;
use troop_tao::Level;

use crate::{Run, on};

/// Runs `statement` on each row of operands, which it calls `A`, `B` and `C`. `hidden` has a bit for each that
/// the compiler cannot know. Each row must write what `expected` gives.
fn check<const N: usize>(
    statement: &str,
    rows: &[[i32; N]],
    expected: impl Fn([i32; N]) -> String,
) {
    for (hidden, level) in (0..1 << N).flat_map(|it| [(it, Level::Small), (it, Level::Fast)]) {
        let mut source = String::from("integer i, j, n, zero\npause\n");
        for row in rows {
            let mut line = statement.to_owned();
            for (place, (name, value)) in ["A", "B", "C"].iter().zip(row).enumerate() {
                let zero = if hidden >> place & 1 == 1 { "zero" } else { "0" };
                let halves = format!("({} + {} + {zero})", value / 2, value - value / 2);
                line = line.replace(name, &halves);
            }
            source += &(line + "\n");
        }
        let mut run = Run::new(&source, &on("1x1x1").at(level));
        let lines = [run.resume(), run.resume()].concat();
        for (number, &row) in rows.iter().enumerate() {
            assert_eq!(lines[number], expected(row), "{row:?}, hiding {hidden:03b} at {level:?}");
        }
    }
}

#[rstest]
fn a_loop_takes_each_value_in_turn(#[values(-3, -1, 1, 2)] step: i32) {
    let mut rows = vec![[i32::MAX - 4, i32::MAX, step], [i32::MIN + 4, i32::MIN, step]];
    rows.extend([-7, -2, -1, 0, 1, 2, 3, 40, -41].map(|reach| [2, 2 + reach, step]));
    check("n = 0; do i = A, B, C; n = 31 * n + 5 * i + 1; enddo; write n, i", &rows, |row| {
        let ([mut i, last, step], mut n) = (row.map(i64::from), 0_i32);
        while (last - i) * step >= 0 {
            (n, i) = ((31 * i64::from(n) + 5 * i + 1) as i32, i + step);
        }
        format!("{n} {}", i as i32)
    });
}

const CORNERS: [i32; 12] = [i32::MIN, -65_537, -8, -3, -1, 0, 1, 2, 7, 8, 65_536, i32::MAX];

fn pairs() -> Vec<[i32; 2]> {
    CORNERS.iter().flat_map(|&a| CORNERS.map(|b| [a, b])).collect()
}

#[test]
fn arithmetic_wraps() {
    check("write A + B, A - B, A * B, min(A, B), max(A, B), abs(A)", &pairs(), |[a, b]| {
        let [sum, difference, product] = [a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b)];
        format!("{sum} {difference} {product} {} {} {}", a.min(b), a.max(b), a.wrapping_abs())
    });
}

#[test]
fn division_truncates() {
    let rows = Vec::from_iter(pairs().into_iter().filter(|&[_, b]| b != 0));
    check("write A / B, mod(A, B)", &rows, |[a, b]| {
        format!("{} {}", a.wrapping_div(b), a.wrapping_rem(b))
    });
}

#[test]
fn comparisons_hold_across_the_whole_range() {
    let tests = ["<", "<=", "==", "!=", ">=", ">"]
        .map(|it| format!("n = 2 * n; if (A {it} B); n = n + 1; endif"));
    check(&format!("n = 0; {}; write n", tests.join("; ")), &pairs(), |[a, b]| {
        let holds = [a < b, a <= b, a == b, a != b, a >= b, a > b];
        holds.iter().fold(0, |n, &holds| 2 * n + i32::from(holds)).to_string()
    });
}

/// The compiler knows a counter's range, and picks cheaper code by it.
#[rstest]
fn a_counter_is_divided_and_compared_like_any_integer(
    #[values(-9, -1, 0, 1, 32_740, 65_500)] first: i32,
) {
    let rows = [-4, -3, 1, 2, 3, 7, 8, 39, 40].map(|by| [first, by]);
    let statement =
        "n = 0; do i = A, A + 39; n = 3 * n + i / B + 5 * mod(i, B) + min(i, B) + 2 * max(i, B)
        if (i <= A + B); n = n + abs(i); endif; enddo; write n";
    check(statement, &rows, |[a, b]| {
        let term = |i: i32| {
            i / b + 5 * (i % b) + i.min(b) + 2 * i.max(b) + if i <= a + b { i.abs() } else { 0 }
        };
        (a..a + 40).fold(0_i32, |n, i| n.wrapping_mul(3).wrapping_add(term(i))).to_string()
    });
}

/// It knows the range of a result too, and settles a comparison that the range decides.
#[rstest]
fn a_range_leaves_out_no_value(#[values((-50, -41), (-7, 2), (41, 50))] (first, last): (i32, i32)) {
    type Host = fn(i32, i32) -> i32;
    let operations: [(&str, Host); 6] = [
        ("i / j", |i, j| i / j),
        ("mod(i, j)", |i, j| i % j),
        ("i * j", |i, j| i * j),
        ("i - j", |i, j| i - j),
        ("min(i, j)", i32::min),
        ("max(i, j)", i32::max),
    ];
    for (text, host) in operations {
        let values = Vec::from_iter((first..=last).flat_map(|i| (2..=11).map(move |j| host(i, j))));
        let [least, most] = [values.iter().min(), values.iter().max()].map(|it| *it.unwrap());
        let statement = format!(
            "n = 0; do i = {first}, {last}; do j = 2, 11; if ({text} < A); n = n + 1; endif; enddo; enddo; write n"
        );
        check(&statement, &[[least], [least + 1], [most], [most + 1]], |[bound]| {
            values.iter().filter(|&&value| value < bound).count().to_string()
        });
    }
}

#[test]
fn a_divisor_that_cancels_to_zero_stops_the_run() {
    let source = "integer i, j; pause; do i = 5, 99; write i / (j - j); enddo";
    let mut run = Run::new(source, &on("1x1x1"));
    assert_eq!([run.resume(), run.resume()].concat(), ["line 1: integer division by zero: 5 / 0"]);
}

#[test]
fn the_top_of_an_index_range_may_be_a_direction() {
    let source =
        "integer n; real v[2]; n = right; v[0] = node_x; pause; write v[max(0, min(n, right))]";
    let mut run = Run::new(source, &on("2x1x1"));
    assert_eq!([run.resume(), run.resume()].concat(), ["{1.0, 0.0}"]);
}
