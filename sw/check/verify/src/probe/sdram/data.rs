//! Finds the data lines that are stuck, shorted or cut, by walking a one and a zero across them.

use anyhow::Result;
use troop_spec::sdram::{Line, Place};

use super::{Defect, Lab};

pub(super) fn examine(lab: &mut Lab<'_>) -> Result<Vec<Defect>> {
    let mut defects = at(lab, Place::default())?;
    if !defects.is_empty() {
        // A bad cell spoils only its own place.
        let again = at(lab, Place { row: (1 << lab.chip.row_bits) - 1, ..Place::default() })?;
        defects.retain(|defect| again.contains(defect));
    }
    Ok(defects)
}

fn at(lab: &mut Lab<'_>, place: Place) -> Result<Vec<Defect>> {
    let (lines, mask) = (0..lab.chip.data_bits, lab.chip.data_mask());
    let (mut ever_high, mut ever_low) = (0, 0);
    // The lines that were wrong while each was the odd one out.
    let mut wrong = vec![0; lines.len()];
    for line in lines.clone() {
        for beat in [1 << line, !(1 << line) & mask] {
            lab.write(place, beat)?;
            let read = lab.read(place, 0)?;
            (ever_high, ever_low) = (ever_high | read, ever_low | !read);
            wrong[line as usize] |= read ^ beat;
        }
    }

    let has = |set: u32, line: u32| set >> line & 1 == 1;
    let spoils = |a: u32, b: u32| has(wrong[a as usize] & ever_high & ever_low, b);
    let defects = lines.clone().filter_map(|line| {
        if !has(ever_high & ever_low, line) {
            return Some(Defect::Stuck(Line::Data(line), Some(has(ever_high, line))));
        }
        let joined = |&other: &u32| other == line || (spoils(line, other) && spoils(other, line));
        match Vec::from_iter(lines.clone().filter(joined).map(Line::Data)) {
            group if group.len() > 1 => {
                (group[0] == Line::Data(line)).then_some(Defect::Shorted(group))
            }
            _ => (lines.clone().any(|other| spoils(other, line)))
                .then_some(Defect::Unreliable(Line::Data(line))),
        }
    });
    Ok(defects.collect())
}
