//! Fields with fixed and antiperiodic edges, against a plain grid.

use rstest::rstest;
use troop_fields::Kind;

use crate::{
    Run, on,
    plain::{Grid, noise},
};

const EXTENTS: [usize; 4] = [4, 6, 2, 3];

/// Each shift, with its distances when `r` is −7 and `mu` is 1.
const SHIFTS: [(&str, [isize; 4]); 10] = [
    ("+ x", [1, 0, 0, 0]),
    ("- y", [0, -1, 0, 0]),
    ("+ t - z", [0, 0, -1, 1]),
    ("- 3 * x + 2 * y", [-3, 2, 0, 0]),
    ("+ 13 * y - 4 * t", [0, 13, 0, -4]),
    ("- mu", [0, -1, 0, 0]),
    ("+ axis(mu + 2) + x", [1, 0, 0, 1]),
    ("+ r * mu", [0, -7, 0, 0]),
    ("- (r + 5) * x + r * t", [2, 0, 0, -7]),
    ("+ (1000000 * r) * y", [0, -7_000_000, 0, 0]),
];

/// The subroutine comes before the fields, and is given a periodic one too.
#[rstest]
fn an_element_beyond_an_edge_is_zero_or_changes_sign(
    #[values("1x1x1", "2x3x1", "4x6x2")] mesh: &str,
    #[values(("fixed x, y", "ff.."), ("antiperiodic y, t", ".a.a"), ("antiperiodic x fixed z, t", "a.ff"))]
    edges: (&str, &str),
) {
    let reads = |to: &str, from: &str| {
        let each =
            SHIFTS.iter().enumerate().map(|(k, it)| format!("{to}[s, {k}] = {from}[s {}]\n", it.0));
        format!("forall s\n{}endforall", String::from_iter(each))
    };
    let source = format!(
        "/include <lattice>; lattice 4, 6, 2, 3; integer r, mu
         subroutine read(field real to[10], field real from); {}; end
         field real u {}; field real plain, direct[10], passed[10], periodic[10]
         r = -7; mu = 1; plain = u; call read(passed, u); call read(periodic, plain); {}",
        reads("to", "from"),
        edges.0,
        reads("direct", "u"),
    );
    let (grid, mut run) = (Grid(&EXTENTS), Run::new(&source, &on(mesh)));
    let mut u = noise(grid.sites(), 1);
    u[0] = f32::INFINITY;
    run.set("u", Kind::Real, &EXTENTS, &u);
    assert_eq!(run.resume(), [""; 0]);
    let element = |edges: &str, mut site: usize, distances: [isize; 4]| {
        let mut sign = 1.0;
        for (axis, edge) in edges.chars().enumerate() {
            let turns = (grid.place(site, axis) as isize + distances[axis])
                .div_euclid(EXTENTS[axis] as isize);
            match edge {
                'f' if turns != 0 => return 0.0,
                'a' if turns % 2 != 0 => sign = -sign,
                _ => {}
            }
            site = grid.step(site, axis, distances[axis]);
        }
        sign * u[site]
    };
    for (name, edges) in [("direct", edges.1), ("passed", edges.1), ("periodic", "....")] {
        let expected =
            (0..grid.sites()).flat_map(|site| SHIFTS.map(|it| element(edges, site, it.1)));
        assert_eq!(run.reals(name), Vec::from_iter(expected), "{name}");
    }
}

/// Across a periodic edge of an odd extent, two sites of one parity are neighbours.
#[rstest]
#[case("walled", "6.0")]
#[case("open", "reads another site")]
fn sites_of_one_parity_never_meet_across_a_fixed_edge(#[case] field: &str, #[case] expected: &str) {
    let source = format!(
        "/include <lattice>; lattice 3, 3; field real walled fixed x, y; field real open
         subroutine relax(field real u); forall even s; u[s] = u[s + x] + u[s - y]; endforall; end
         walled = 1; call relax({field}); write volume_sum(walled) - 4"
    );
    let outcome =
        Run::load(&source, &on("3x1x1"), 0).map_or_else(|it| it, |mut it| it.resume().concat());
    assert!(outcome.contains(expected), "{outcome}");
}

#[test]
fn an_edge_reaches_every_part_of_an_element_however_it_is_read() {
    let source = "/include <lattice>; /include <qcd>; lattice 2
        record cell; real a; complex z; end
        field cell c antiperiodic x; field double su3 m antiperiodic x; field cell near; field real re, passed
        subroutine copy(real to, real from); to = from; end
        forall s; c[s].a = 1; c[s].z = complex(2, 3); m[s] = 0.5; endforall
        forall s; near[s] = c[s + x]; re[s] = single(trace(m[s - x]).re) + c[s + x].z~.im; call copy(passed[s], c[s + x].a); endforall
        write near[site(1)], re[site(0)], re[site(1)], passed[site(1)]";
    assert_eq!(Run::new(source, &on("2x1x1")).resume(), ["[-1.0, -2.0, -3.0] -4.5 4.5 -1.0"]);
}
