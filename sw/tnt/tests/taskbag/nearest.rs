//! The paper's test problem.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use troop_tnt::nearest::{self, Metric, Problem};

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
        let result =
            Problem::new(&points, 2, m, Metric::Manhattan).unwrap().work(&[5, 0, 0, 0, 6, 0, 0, 0]);
        assert_eq!(
            result.unwrap()[..4 * m],
            Vec::from_iter(all[..m].iter().flat_map(|it| it.1.to_le_bytes()))
        );
    }
}

/// The neighbours of point 0, and their distances, as a client finds them.
fn found(problem: &Problem) -> (Vec<u32>, Vec<f64>) {
    let result =
        Problem::from_bytes(&problem.to_bytes()).unwrap().work(&[0, 0, 0, 0, 1, 0, 0, 0]).unwrap();
    let (numbers, lengths) = result.split_at(result.len() / 3);
    (
        numbers.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect(),
        lengths.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect(),
    )
}

#[test]
fn the_scale_of_the_points_changes_no_neighbour() {
    let sides = [1.0, 1.0, 21.0, 22.0, 6.0, 13.0, 9.0, 16.0, 4.0, 5.0];
    let lengths = [
        (Metric::Euclidean, [5.0, 13.0, 17.0]),
        (Metric::Manhattan, [7.0, 17.0, 23.0]),
        (Metric::Chebyshev, [4.0, 12.0, 15.0]),
    ];
    for (metric, lengths) in lengths {
        for scale in (-1020..1018).map(|power| 2_f64.powi(power)) {
            let problem = Problem::new(&sides.map(|it| it * scale), 2, 3, metric).unwrap();
            assert_eq!(
                found(&problem),
                (vec![4, 2, 3], lengths.map(|it| it * scale).into()),
                "{scale:e}"
            );
        }
        let far = Problem::new(&[1.7e18; 10], 2, 3, metric).unwrap().with_rests(&sides).unwrap();
        assert_eq!(found(&far), (vec![4, 2, 3], lengths.into()));
    }
    let mixed =
        Problem::new(&[0.0, 2e200, 1e200, 1.0, -2e-200, 1e-200], 1, 5, Metric::Euclidean).unwrap();
    assert_eq!(found(&mixed), (vec![5, 4, 3, 2, 1], vec![1e-200, 2e-200, 1.0, 1e200, 2e200]));
}
