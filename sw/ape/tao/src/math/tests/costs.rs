//! The manual's table of costs.

use troop_spec::isa::{MadOp, Relation};

use super::*;

/// Counts operations. A value is the length of the longest chain of them that leads to it.
#[derive(Default)]
struct Count(u32);

impl Builder for Count {
    type Value = u32;

    fn constant(&mut self, _: u32) -> u32 {
        0
    }

    fn operate(&mut self, _: MadOp, [a, b, c]: [u32; 3]) -> u32 {
        self.0 += 1;
        1 + a.max(b).max(c)
    }

    fn compare(&mut self, a: u32, _: Relation, b: u32) -> u32 {
        self.operate(MadOp::Compare, [a, b, 0])
    }

    fn raise(&mut self, _: Flags, _: u32, _: Relation, _: u32) {
        self.0 += 1;
    }
}

#[test]
fn the_manual_gives_todays_costs() {
    type Function = fn(&mut Count) -> u32;
    let functions: [(&str, Function); 26] = [
        ("`x / y`", |b| divide(b, 0, 0, false)),
        ("`x / y`, strict", |b| divide(b, 0, 0, true)),
        ("`sqrt`", |b| sqrt(b, 0, false)),
        ("`sqrt`, strict", |b| sqrt(b, 0, true)),
        ("`isqrt`", |b| isqrt(b, 0)),
        ("`exp`", |b| exp(b, 0)),
        ("`log`", |b| log(b, 0)),
        ("`sin`", |b| sin(b, 0)),
        ("`cos`", |b| cos(b, 0)),
        ("`tan`", |b| tan(b, 0)),
        ("`asin`", |b| asin(b, 0)),
        ("`acos`", |b| acos(b, 0)),
        ("`atan`", |b| atan(b, 0)),
        ("`atan2(y, x)`", |b| atan2(b, 0, 0)),
        ("`tanh`", |b| tanh(b, 0)),
        ("`pow(x, y)`", |b| pow(b, 0, 0)),
        ("a part of a complex `exp`", |b| {
            let factor = cos(b, 0);
            scaled_exp(b, 0, factor)
        }),
        ("`abs`", |b| abs(b, 0)),
        ("`abs` of a complex number", |b| hypot(b, 0, 0, false)),
        ("a part of a complex quotient", |b| complex_quotient(b, [0; 4], 0, false)),
        ("`floor`", |b| floor(b, 0)),
        ("`min`", |b| min(b, 0, 0)),
        ("`max`", |b| max(b, 0, 0)),
        ("integer to real", |b| from_integer(b, 0)),
        ("`random`", |b| super::random(b, [0; 4]).0),
        ("`gaussian`", |b| {
            let (first, state) = super::random(b, [0; 4]);
            let (second, _) = super::random(b, state);
            gaussian(b, first, second)
        }),
    ];
    let manual = include_str!("../../../../../../docs/reference/functions.md");
    let stale = functions.into_iter().filter_map(|(name, function)| {
        let mut count = Count::default();
        let chain = function(&mut count);
        let (start, end) = (format!("| {name} |"), format!("| {} | {chain} |", count.0));
        let listed = manual.lines().any(|row| row.starts_with(&start) && row.ends_with(&end));
        (!listed).then(|| format!("{start} … {end}"))
    });
    assert_eq!(stale.collect::<Vec<_>>(), [""; 0]);
}
