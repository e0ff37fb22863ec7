//! `<lattice>`, against arithmetic on the numbers of sites.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rstest::rstest;
use troop_fields::Kind;
use troop_tao::{Level, Options};

use crate::{Run, on, plain::Grid};

const GRID: Grid = Grid(&[6, 4, 2, 4]);

/// The field `v`, after `statements`. `u` holds each site's number.
fn after(statements: &str, options: &Options) -> Vec<usize> {
    let source = format!(
        "/include <lattice>\nlattice 6, 4, 2, 4\nfield real u, v\ninteger mu\n{statements}"
    );
    let mut run = Run::new(&source, options);
    run.set("u", Kind::Real, GRID.0, &Vec::from_iter((0..GRID.sites()).map(|site| site as f32)));
    assert_eq!(run.resume(), [""; 0], "{source}");
    run.reals("v").into_iter().map(|it| it as usize).collect()
}

#[rstest]
fn shifts_compose_and_cross_nodes(#[values("1x1x1", "2x2x2", "3x2x1", "6x4x2")] mesh: &str) {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for round in 0..12 {
        let (mu, mut site, mut expected) =
            (round % 4, "s".to_owned(), Vec::from_iter(0..GRID.sites()));
        for _ in 0..=round / 3 {
            let (axis, by) = (random.random_range(0..5), random.random_range(-3..=3_i32));
            site += &format!(
                " {} {} * {}",
                if by < 0 { '-' } else { '+' },
                by.abs(),
                ["x", "y", "z", "t", "mu"][axis]
            );
            expected.iter_mut().for_each(|at| {
                *at = GRID.step(*at, if axis == 4 { mu } else { axis }, by as isize)
            });
        }
        let sweep =
            format!("mu = {mu}; timer v[site(0, 0, 0, 0)]; forall s; v[s] = u[{site}]; endforall");
        let options = on(mesh).at(Level::ALL[round % 4]);
        assert_eq!(after(&sweep, &options), expected, "{site} with mu = {mu}");
    }
}

#[rstest]
fn sweeps_know_their_sites_and_parities(#[values("1x1x1", "2x2x2", "3x2x1", "6x4x2")] mesh: &str) {
    let found = after(
        "forall s; v[s + x] = ((s.x * 4 + s.y) * 2 + s.z) * 4 + s.t; endforall
         forall odd s; v[s] = v[s] + 1000; endforall
         forall even s; v[s] = v[s] + 2000 + u[s - x - y]; endforall",
        &on(mesh),
    );
    let expected = (0..GRID.sites()).map(|site| {
        let (before, is_odd) = (
            GRID.step(site, 0, -1),
            (0..4).map(|axis| GRID.place(site, axis)).sum::<usize>() % 2 == 1,
        );
        before + if is_odd { 1000 } else { 2000 + GRID.step(before, 1, -1) }
    });
    assert_eq!(found, Vec::from_iter(expected));
}
