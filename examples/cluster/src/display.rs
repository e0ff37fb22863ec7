//! The live display. Each station has one MSM channel to it, with the step, whether that is the last, and `u`.

use std::{thread, time::Duration};

use anyhow::Result;
use console::Term;
use troop_msm::{Ends, Reader, Settings, Shape, Writer};

use crate::N;

/// The port that each station writes from. The display reads station *i* at its port *i*.
const PORT: i64 = 7;
const SHADES: &[u8] = b" .:-=+*#%@";

fn shape(stations: usize) -> troop_msm::Result<Shape> {
    Shape::new(1, 4 * (2 + N * (N / stations + 2)))
}

pub struct Feed(Writer);

impl Feed {
    pub fn connect(me: usize, stations: usize) -> Result<Self> {
        let ends = Ends::new(0, PORT, 0, me as i64);
        Ok(Self(Writer::connect(ends, shape(stations)?, &Settings::from_environment()?)?))
    }

    pub fn publish(&mut self, step: u16, is_last: bool, u: &[f32]) {
        let reals = [&[step.into(), is_last.into()], u].concat();
        self.0.frame().channel_mut(0).copy_from_slice(bytemuck::cast_slice(&reals));
    }
}

/// Draws the latest of every station at a terminal, until all have sent their last; then prints the plate.
pub fn show(stations: usize) -> Result<()> {
    let (settings, shape, terminal) =
        (Settings::from_environment()?, shape(stations)?, Term::stderr());
    let connect = |from| Reader::connect(Ends::new(0, from, from, PORT), shape, &settings);
    let mut readers: Vec<_> = (0..stations as i64).map(connect).collect::<Result<_, _>>()?;
    loop {
        let (mut plate, mut is_over) = (Vec::new(), true);
        for reader in &mut readers {
            let reals: Vec<f32> = bytemuck::pod_collect_to_vec(reader.frame().channel(0));
            let (step, u, height) = (reals[0], &reals[2..], N / stations + 2);
            is_over &= reals[1] == 1.0;
            plate.extend(
                (1..height - 1).map(|t| (step, Vec::from_iter(u.chunks(height).map(|at| at[t])))),
            );
        }
        if is_over {
            println!("converged after {} steps", plate[0].0);
            plate.iter().for_each(|(_, row)| println!("{row:?}"));
            return Ok(());
        }
        for (step, row) in plate.iter().filter(|_| terminal.is_term()) {
            let shade = |heat: &f32| [SHADES[(heat * 0.095) as usize] as char; 2];
            terminal.write_line(&format!(
                "{} step {step}",
                String::from_iter(row.iter().flat_map(shade))
            ))?;
        }
        thread::sleep(Duration::from_millis(40));
        if terminal.is_term() {
            terminal.clear_last_lines(N)?;
        }
    }
}
