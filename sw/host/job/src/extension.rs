//! Taking a run that has ended further, with constants that make it longer.

use anyhow::{Context, Result, ensure};
use troop_bus::Bus;
use troop_object::Program;
use troop_runtime::Machine;
use troop_tao::{Earlier, Handover};

use crate::{Source, label::Label, source::Built};

/// Compiles the rest of the longer run that `source` asks for, and makes `label` that run's.
pub(crate) fn compile(
    source: &Source,
    label: &mut Label,
    program: &Program,
) -> Result<(Built, Handover)> {
    let (constants, mut longer) = (label.constants(), label.complete(source));
    longer.mesh = Some(program.mesh);
    let rest = label.rest.as_ref().context("it was compiled by version 0.1.0")?;
    let earlier =
        Earlier { program, constants: &constants, start: rest.start(), inputs: &rest.inputs };
    let mut handover = None;
    let built = longer.compile(|text, path, options| {
        let (compiled, found) = troop_tao::extend(text, path, options, &earlier)?;
        handover = Some(found);
        Ok(compiled)
    })?;
    let handover = handover.expect("it comes with the program");
    label.extend(&longer, handover.start);
    Ok((built, handover))
}

/// Gives the extension's `machine` what the run on `earlier` has left.
pub(crate) fn hand_over(
    Handover { start, carried, counter }: &Handover,
    earlier: &mut Machine<impl Bus>,
    machine: &mut Machine<impl Bus>,
) -> Result<()> {
    if let Some(counter) = counter {
        let (name, value) = (&counter.name, earlier.read_unnamed(counter)?.words()[0] as i32);
        ensure!(
            value == start.first,
            "the run cannot be taken further: it left its loop early, with `{name}` at {value}"
        );
    }
    Ok(machine.take_over(earlier, carried)?)
}
