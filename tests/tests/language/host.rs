//! Variables as the host sees them.

use troop_fields::{Array, Kind};

use crate::{Run, on};

#[test]
fn during_a_pause_the_host_reads_and_writes_variables() {
    let source = "register real x; integer i; x = node_id; i = 4; pause; write x + i";
    let mut run = Run::new(source, &on("2x1x1"));
    assert!(run.resume().is_empty());
    assert_eq!((run.reals("X"), run.0.read("i").unwrap().words()), (vec![0.0, 1.0], &[4][..]));
    run.set("x", Kind::Real, &[2, 1, 1], &[10.0, 20.0]);
    run.0.write("i", &Array::new(Kind::Integer, vec![], vec![5])).unwrap();
    assert_eq!(run.resume(), ["{15.0, 25.0}"]);
}

#[test]
fn shapes_are_the_mesh_then_the_array_then_the_matrix() {
    let source = "matrix complex su3.[3, 3]; record pair; real a; complex b; end
                  su3 plain[5]; distributed su3 tiled[2, 3, 4, 5]; pair pairs[4]";
    let mut run = Run::new(source, &on("3x2x1"));
    let mut shape = |name| run.0.read(name).map(|a| (a.kind(), a.shape().to_vec())).unwrap();
    assert_eq!(shape("plain"), (Kind::Complex, vec![3, 2, 1, 5, 3, 3]));
    assert_eq!(shape("tiled"), (Kind::Complex, vec![6, 6, 4, 5, 3, 3]));
    assert_eq!(shape("pairs"), (Kind::Real, vec![3, 2, 1, 4, 3]));
}

#[test]
fn a_distributed_array_is_the_whole_grid() {
    let source = "distributed real u[2, 1, 2]; integer i, k
        do i = 0, 1; do k = 0, 1
          u[i, 0, k] = ((2 * node_x + i) * 2 + node_y) * 4 + 2 * node_z + k
        enddo; enddo";
    let mut run = Run::new(source, &on("3x2x2"));
    run.resume();
    assert_eq!(run.reals("u"), (0..48_u8).map(f32::from).collect::<Vec<_>>());
}

#[rstest::rstest]
fn a_trap_names_its_own_line_among_independent_ones(#[values(0, 1, 2, 3)] guilty: usize) {
    let squares = [0, 1, 2, 3].map(|it| format!("v[{it}] = v[{it}] * v[{it}]\n")).concat();
    let source = format!("real v[4]; v[{guilty}] = 1e30; trap on overflow; pause\n{squares}");
    let mut run = Run::new(&source, &on("1x1x1"));
    assert_eq!(
        [run.resume(), run.resume()].concat(),
        [format!("line {}: overflow on node 0", guilty + 2)]
    );
}
