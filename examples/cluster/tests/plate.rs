//! The plate on one station and on four, against a plain program in single precision.

use std::{fmt::Write, fs, sync::atomic::AtomicBool};

use rstest::rstest;
use troop_launch::Job;

fn plain() -> String {
    let plate = |heat: &dyn Fn(usize, usize) -> f32| -> [[f32; 16]; 16] {
        std::array::from_fn(|y| std::array::from_fn(|x| heat(x, y)))
    };
    let is_hot = |x, y| (x as f32 - 6.0).powi(2) + (y as f32 - 7.0).powi(2) < 15.36;
    let mut u = plate(&|x, y| if is_hot(x, y) { 100.0 } else { 0.0 });
    for step in 1.. {
        let at = |x: usize, y: usize| u[y % 16][x % 16];
        let next = plate(&|x, y| {
            0.2 * (at(x, y) + at(x + 1, y) + at(x + 15, y) + at(x, y + 1) + at(x, y + 15))
        });
        let is_over =
            u.as_flattened().iter().zip(next.as_flattened()).all(|(a, b)| (a - b).abs() < 0.5);
        u = next;
        if is_over {
            let mut text = format!("converged after {step} steps\n");
            u.iter().for_each(|row| writeln!(text, "{row:?}").unwrap());
            return text;
        }
    }
    unreachable!()
}

#[rstest]
#[case::alone(1, None)]
#[case::four(4, None)]
#[case::past_a_dead_router(4, Some("router:0.1"))]
fn it_has_the_same_bits(
    #[case] stations: usize,
    #[case] fault: Option<&str>,
    #[values("model", "verilator")] on: &str,
) {
    let printed = tempfile::NamedTempFile::new().unwrap();
    let mut job = Job::new("sh", stations, on.parse().unwrap());
    let words = [
        "-c",
        r#"exec "$0" >>"$1""#,
        env!("CARGO_BIN_EXE_heat-cluster"),
        printed.path().to_str().unwrap(),
    ];
    job.arguments = words.map(Into::into).into();
    job.mesh = Some("2x1x1".parse().unwrap());
    job.faults.extend(fault.map(|it| it.parse::<troop_net::Fault>().unwrap()));
    job.run(&AtomicBool::new(false)).unwrap();
    assert_eq!(fs::read_to_string(printed).unwrap(), plain());
}
