//! Finds faults of the address and bank lines. One that is stuck or shorted makes two rows one. One
//! that is swapped shows by what the chip takes it for in the mode register, or in a column.

use anyhow::Result;
use troop_spec::sdram::{Line, Place};

use super::{Defect, Lab};

/// The mode register's bits for bursts of two and of four; the one that makes the CAS latency 3; and
/// the one that alone makes a valid mode, of single beats at a latency of 2.
const TWO_BEATS: u32 = 0;
const FOUR_BEATS: u32 = 1;
const LATER: u32 = 4;
const WAKES: u32 = 5;

const ORIGIN: Place = Place { bank: 0, row: 0, column: 0 };

fn toggled(place: Place, line: Line) -> Place {
    match line {
        Line::Address(bit) => Place { row: place.row ^ 1 << bit, ..place },
        Line::Bank(bit) => Place { bank: place.bank ^ 1 << bit, ..place },
        Line::Data(_) => place,
    }
}

/// The first line for which `test` holds, beginning with `likely`, so that a sound chip is not given
/// modes that are reserved.
fn find(
    lab: &mut Lab<'_>,
    likely: u32,
    mut test: impl FnMut(&mut Lab<'_>, u32) -> Result<bool>,
) -> Result<Option<u32>> {
    for line in [likely].into_iter().chain((0..lab.chip.row_bits).filter(|&it| it != likely)) {
        if test(lab, line)? {
            return Ok(Some(line));
        }
    }
    Ok(None)
}

/// Puts the chip in its simplest mode, and gives the line that does so.
pub(super) fn wake(lab: &mut Lab<'_>) -> Result<Option<u32>> {
    find(lab, WAKES, |lab, line| lab.tune(1 << line))
}

pub(super) fn stuck_or_shorted(lab: &mut Lab<'_>) -> Result<Vec<Defect>> {
    let far = Place { bank: 3, row: (1 << lab.chip.row_bits) - 1, column: 0 };
    let (mut defects, mut shorted, mut deaf) = (Vec::new(), Vec::new(), Vec::new());
    for line in lab.chip.lines().filter(|line| !matches!(line, Line::Data(_))) {
        // Of two lines that touch, one cannot rise alone, or else cannot fall alone.
        let cannot_rise = lab.aliases(ORIGIN, toggled(ORIGIN, line))?;
        match (cannot_rise, lab.aliases(far, toggled(far, line))?) {
            (true, true) => defects.push(Defect::Stuck(line, None)),
            (true, false) | (false, true) => shorted.push(line),
            // It opens a row in one bank, and the column is then asked of another.
            _ if !lab.holds(toggled(ORIGIN, line))? => deaf.push(line),
            _ => {}
        }
    }
    match shorted[..] {
        [] => {}
        [line] => defects.push(Defect::Stuck(line, None)),
        _ => defects.push(Defect::Shorted(shorted)),
    }
    if let ([], &[line @ Line::Address(_)]) = (&defects[..], &deaf[..]) {
        defects.push(Defect::Swapped(line, vec![Line::Bank(0), Line::Bank(1)]));
    }
    Ok(defects)
}

pub(super) fn swapped(lab: &mut Lab<'_>) -> Result<Vec<Defect>> {
    let swap = |a: u32, b: u32| {
        Ok(vec![Defect::Swapped(Line::Address(a.min(b)), vec![Line::Address(a.max(b))])])
    };
    match wake(lab)? {
        Some(WAKES) => {}
        Some(line) => return swap(WAKES, line),
        None => return Ok(Vec::new()),
    }
    // The beat that was written with one more bit in the mode, and what is read in two clocks.
    let with = |lab: &mut Lab<'_>, line: u32| {
        let beat = lab.pattern();
        lab.mode = 1 << WAKES | 1 << line;
        lab.write(ORIGIN, beat)?;
        let read = [lab.read(ORIGIN, 0)?, lab.read(ORIGIN, 1)?];
        lab.mode = 1 << WAKES;
        anyhow::Ok((beat, read))
    };
    let delays = |lab: &mut Lab<'_>, line| {
        with(lab, line).map(|(beat, [first, second])| first != beat && second == beat)
    };
    if let Some(line) = find(lab, LATER, delays)?.filter(|&it| it != LATER) {
        return swap(LATER, line);
    }
    let mask = lab.chip.data_mask();
    for (own, other) in [(TWO_BEATS, FOUR_BEATS), (FOUR_BEATS, TWO_BEATS)] {
        let lengthens = |lab: &mut Lab<'_>, line| {
            let (beat, [first, second]) = with(lab, line)?;
            Ok(line != other && first == beat && second & !1 == beat << 1 & mask)
        };
        if let Some(line) = find(lab, own, lengthens)?.filter(|&it| it != own) {
            return swap(own, line);
        }
    }
    let (beyond, beat) = (Place { column: 2, ..ORIGIN }, lab.pattern());
    lab.write(beyond, beat)?;
    with(lab, TWO_BEATS)?;
    if lab.read(beyond, 0)? != beat {
        return swap(TWO_BEATS, FOUR_BEATS);
    }

    let mut defects = Vec::new();
    for line in 1..lab.chip.column_bits {
        if lab.aliases(ORIGIN, Place { column: 1 << line, ..ORIGIN })? {
            let unused = (lab.chip.column_bits..lab.chip.row_bits).map(Line::Address);
            defects.push(Defect::Swapped(Line::Address(line), unused.collect()));
        }
    }
    Ok(defects)
}
