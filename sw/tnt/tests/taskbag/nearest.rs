//! The paper's test problem.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use troop_tnt::nearest;

#[test]
fn the_nearest_are_the_first_of_all_in_order() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    // Small whole coordinates make many ties.
    let points: Vec<f64> = (0..2 * 700).map(|_| random.random_range(0..30).into()).collect();
    let distance = |a: usize, b: usize| {
        (points[2 * a] - points[2 * b]).abs() + (points[2 * a + 1] - points[2 * b + 1]).abs()
    };
    for m in [1, 20, 699] {
        let mut all: Vec<_> =
            (0..700).filter(|&it| it != 5).map(|it| (distance(5, it), it as u32)).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert_eq!(nearest::neighbours(5, 700, m, distance), all[..m]);
        let result = nearest::Problem::new(&points, 2, m, nearest::Metric::Manhattan)
            .unwrap()
            .work(&[5, 0, 0, 0, 6, 0, 0, 0]);
        assert_eq!(
            result.unwrap()[..4 * m],
            Vec::from_iter(all[..m].iter().flat_map(|it| it.1.to_le_bytes()))
        );
    }
}
