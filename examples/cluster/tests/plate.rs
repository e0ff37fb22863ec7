//! The plate on one station and on four, against a plain program in single precision.

use std::{
    fmt::Write,
    fs,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use rstest::rstest;
use troop_backend::serve::{Board, Terminal};
use troop_boards::{Choices, Plan};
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

fn printed(stations: usize, on: &str, change: impl FnOnce(&mut Job)) -> Result<String, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut job = Job::new("sh", stations, on.parse().unwrap());
    let (program, path) = (env!("CARGO_BIN_EXE_heat-cluster"), file.path().to_str().unwrap());
    job.arguments = ["-c", r#"exec "$0" >>"$1""#, program, path].map(Into::into).into();
    change(&mut job);
    job.run(&AtomicBool::new(false)).map_err(|cause| cause.to_string())?;
    Ok(fs::read_to_string(file).unwrap())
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
    let plate = printed(stations, on, |job| {
        job.mesh = Some("2x1x1".parse().unwrap());
        job.faults.extend(fault.map(|it| it.parse::<troop_net::Fault>().unwrap()));
    });
    assert_eq!(plate, Ok(plain()));
}

#[test]
#[ignore = "takes minutes"]
fn it_has_them_through_the_uart_pins_of_a_full_board() {
    let mut choices = Choices::default();
    choices.profile = Some("full".into());
    let plan = Plan::new(troop_boards::Board::named("ulx3s-85f").unwrap(), &choices).unwrap();
    let mut board = Board::new(&plan, &Default::default()).unwrap();
    let (folder, stop) = (tempfile::tempdir().unwrap(), AtomicBool::new(false));
    let terminal = Terminal::new(&folder.path().join("board")).unwrap();
    let on = format!("serial:{}", terminal.publish().unwrap().display());
    let plate = thread::scope(|threads| {
        threads.spawn(|| board.serve(&terminal, &stop).unwrap());
        let plate = printed(4, &on, |_| {});
        stop.store(true, Ordering::Relaxed);
        plate
    });
    assert_eq!(plate, Ok(plain()));
}
