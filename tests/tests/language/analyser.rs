//! What the analyser says, against what the machine counts.

use rstest::rstest;
use troop_tao::{Bound, Level};

use crate::{Run, on, strictly};

fn source(body: &str, passes: u32) -> String {
    format!(
        "/include <qcd>\nsu3 a[1024], b[1024], c[1024]; real x, v[1024], w[1024]; integer i
        do i = 0, {passes} - 1\n{body}\nenddo"
    )
}

#[rstest]
#[case("c[i] = a[i] * b[i]", Bound::Arithmetic, 0.9)]
#[case("c[i] = a[i] + b[i]", Bound::Memory, 0.15)]
#[case("x = x * x + v[i]", Bound::Latency, 0.07)]
fn a_loop_takes_the_clocks_that_it_is_said_to(
    #[case] body: &str,
    #[case] bound: Bound,
    #[case] least: f64,
) {
    for level in [Level::Small, Level::Fast] {
        let options = on("1x1x1").at(level);
        let [(short, few), (long, many)] = [512, 1024].map(|passes| {
            let compiled =
                troop_tao::compile(&source(body, passes), "".as_ref(), &options).unwrap();
            let mut run = Run::of(compiled.program, 0);
            run.resume();
            (compiled.report.loops[0].clone(), run.0.counters())
        });
        assert_eq!(long.clocks - short.clocks, (many.cycles - few.cycles) as f64);
        assert_eq!((long.flops, long.is_exact, long.at.line), (many.flops as f64, true, 3));
        assert!(
            level == Level::Small || long.bound == bound && long.efficiency() > least,
            "{long:?}"
        );
    }
}

#[test]
fn the_listing_gives_each_line_its_cycles() {
    let compiled =
        troop_tao::compile("real x, y\nx = x * x\n\ny = x * x", "two.tao".as_ref(), &on("1x1x1"));
    // A load takes 8 clocks, and each product 12.
    let lines = " line   first    last   cycle in two.tao
    1                   real x, y
    2       0      20   x = x * x
    3
    4      20      32   y = x * x\n";
    let listing = compiled.unwrap().listing();
    assert!(listing.contains(lines), "{listing}");
}

#[test]
fn a_branch_lasts_until_its_arms_have_joined() {
    let source = "real x, y; integer n; pause\nif (n > 0)\nx = y * y\nelse\ny = x * x\nendif";
    let listing = troop_tao::compile(source, "".as_ref(), &on("1x1x1")).unwrap().listing();
    let cycles = |line: &str| {
        let row = listing.lines().find(|row| row.ends_with(line)).unwrap();
        Vec::from_iter(row.split_whitespace().skip(1).take(2).map(|it| it.parse::<u32>().unwrap()))
    };
    let [whole, first, second] = ["if (n > 0)", "x = y * y", "y = x * x"].map(cycles);
    assert!(
        [whole[0], first[0], first[1], second[0], second[1], whole[1]].is_sorted(),
        "{listing}"
    );
}

/// Every count of passes meets the prologue, the kernel and the epilogue in another way.
#[rstest]
fn a_pipelined_loop_of_any_length_gives_the_bits_of_a_plain_one(
    #[values(
        "w[i] = v[i] * 3 + 1",
        "v[i + 1] = v[i] * 0.5 + w[i]",
        "x = x + v[i] * v[i + 2]; v[i + 3] = x"
    )]
    body: &str,
) {
    for (passes, last) in
        (0..12).chain([37, 64]).flat_map(|n| [(n, n.to_string()), (n, "n".into())])
    {
        let source = format!(
            "real x, v[70], w[70]; integer i, n
            do i = 0, 69; v[i] = random(); w[i] = random(); enddo; n = {passes}; pause
            do i = 0, {last} - 1; {body}; enddo; write x, v, w, i"
        );
        let [plain, fast] = [Level::Debug, Level::Fast].map(|level| {
            let mut run = Run::new(&source, &strictly("1x1x1", true).at(level));
            [run.resume(), run.resume()]
        });
        assert_eq!(plain, fast, "{source}");
    }
}
