//! Keeps the variables of a live program where they are, for the calls that are compiled after it.
//!
//! The main program is laid out as any other. A call finds there what it shares with it, and takes the rest
//! from the end of memory. Calls never run at once, so they all use the same words for a subroutine's own
//! variables, and one *overlay* for their constants and spilled values.

use std::{collections::BTreeMap, ops::Range};

use troop_object::{Preset, Program, Segment, Sizes, Target};
use troop_spec::{
    ApeConfig,
    isa::{Address, z_fields::DISPLACEMENT},
};

use super::{
    Error,
    ir::{Area, AreaId, Block, Function, Op, Unit, add_area},
    layout::{Layout, lay_out},
};
use crate::tree::{Real, Tree, VariableId};

/// What a displacement reaches, and so where the overlay has to end.
const REACH: u32 = (Address::GRAIN as u32) << (DISPLACEMENT.width - 1);
/// The overlay that is set aside once half of that is taken.
const OVERLAY_WORDS: u32 = 4096;

/// Where things lie in the memories of a live program.
#[derive(Clone, Debug, Default)]
pub struct Residence {
    /// The variables that the main program shares with calls.
    shared: Vec<VariableId>,
    /// The variables below this number are the same in each reading of the source.
    declared: usize,
    addresses: BTreeMap<VariableId, u32>,
    presets: u32,
    overlay: Range<u32>,
    sizes: Sizes,
    /// The words that the host fills before this call, and their addresses once they have any.
    pub arguments: Vec<(VariableId, u32)>,
    /// Its constants.
    constants: Vec<Segment>,
}

/// The areas that instructions or services name.
fn used(unit: &Unit) -> Vec<bool> {
    let offsets = unit.functions.iter().flat_map(Function::instrs).filter_map(|it| match it.op {
        Op::Transfer(_, offset) | Op::Z(_, offset) => offset.area,
        _ => None,
    });
    let mut used = vec![false; unit.areas.len()];
    let served = unit.services.iter().flat_map(|(_, areas)| areas).copied();
    offsets.chain(served).for_each(|area| used[area.0 as usize] = true);
    used
}

/// Puts each area at its address, if it is given one, and takes it from the layout.
fn pin(unit: &mut Unit, addresses: &[Option<u32>]) {
    let address = |area: AreaId| addresses[area.0 as usize].unwrap_or(0);
    let blocks = unit.functions.iter_mut().flat_map(|it| &mut it.blocks);
    for instr in blocks.flat_map(Block::instrs_mut) {
        if let Op::Transfer(_, offset) | Op::Z(_, offset) = &mut instr.op {
            offset.words = offset.words.wrapping_add_unsigned(offset.area.map_or(0, address));
        }
    }
    for (service, areas) in &mut unit.services {
        for (array, &area) in service.arrays_mut().into_iter().zip(&*areas) {
            array.address += address(area);
        }
    }
    unit.areas.iter_mut().for_each(|area| area.foreign = Some(Target::Data));
}

impl Residence {
    pub fn new(shared: Vec<VariableId>, declared: usize) -> Self {
        Self { shared, declared, ..Self::default() }
    }

    /// Keeps the optimiser from dropping what only the other side reads.
    pub(super) fn expose(&self, unit: &mut Unit) {
        let used = used(unit);
        for variable in self.shared.iter().map(|it| it.0 as usize) {
            unit.areas[variable].visible |= used[variable];
        }
        unit.areas[unit.presets.0.0 as usize].visible = true;
    }

    /// Gives a large main program an area for the overlay, which would be out of reach behind it.
    pub(super) fn reserve(unit: &mut Unit, tree: &Tree) -> Result<Option<AreaId>, Error> {
        let is_large = lay_out(unit, tree, false)?.sizes.node_words > REACH / 2;
        let (on_nodes, visible, scratch) = (true, true, true);
        let area =
            Area { words: OVERLAY_WORDS.into(), on_nodes, visible, scratch, ..<_>::default() };
        Ok(is_large.then(|| add_area(&mut unit.areas, area)))
    }

    /// Notes the layout of the main program, and gives that every preset which a call may read.
    pub(super) fn settle(
        &mut self,
        (unit, layout, tree): (&Unit, &Layout, &Tree),
        overlay: Option<AreaId>,
        program: &mut Program,
    ) {
        let address = |&it: &VariableId| Some((it, layout.address(AreaId(it.0))?));
        self.addresses = self.shared.iter().filter_map(address).collect();
        self.presets = layout.address(unit.presets.0).expect("they are visible");
        self.overlay =
            overlay.and_then(|it| layout.address(it)).map_or(0..0, |it| it..it + OVERLAY_WORDS);
        self.sizes = layout.sizes;

        let draws = tree.reals.contains(&Real::Random);
        // The nodes of a lattice share a state, which starts as the key.
        let preset = |preset| match preset {
            Preset::Random(word) if tree.has_lattice => Preset::Key(word),
            other => other,
        };
        let presets = (self.presets..).zip(Preset::ALL.map(preset));
        program.presets = presets.filter(|(_, it)| draws || !it.is_seeded()).collect();
    }

    fn take(&mut self, on_nodes: bool, words: u64) -> Result<u32, Error> {
        let (end, memory, most) = match on_nodes {
            true => (&mut self.sizes.node_words, "memory on each node", ApeConfig::MAX_NODE_WORDS),
            false => (&mut self.sizes.data_words, "data memory", ApeConfig::MAX_DATA_WORDS),
        };
        let needed = words.saturating_add((*end).into());
        if needed > most.into() {
            let message =
                format!("this call needs {needed} words of {memory}, which has at most {most}");
            return Err(Error::new(None, message, "use a smaller grid or a larger mesh"));
        }
        Ok(std::mem::replace(end, needed as u32))
    }

    fn widen_overlay(&mut self, words: u32) -> Result<(), Error> {
        if self.overlay.len() < words as usize {
            let start = self.take(true, words.into())?;
            if start + words > REACH {
                let message = format!(
                    "this call's constants and values under way take over {OVERLAY_WORDS} words a node"
                );
                return Err(Error::new(None, message, "use loops, or a lower `level`"));
            }
            self.overlay = start..start + words;
        }
        Ok(())
    }

    /// Places the variables of a call.
    pub(super) fn place_variables(&mut self, unit: &mut Unit) -> Result<(), Error> {
        let (mut used, mut addresses) = (used(unit), vec![None; unit.areas.len()]);
        self.arguments.iter().for_each(|(it, _)| used[it.0 as usize] = true);
        for (variable, &address) in &self.addresses {
            addresses[variable.0 as usize] = Some(address);
        }
        addresses[unit.presets.0.0 as usize] = Some(self.presets);

        let is_new = |&area: &usize| used[area] && addresses[area].is_none();
        let mut new = Vec::from_iter((0..used.len()).filter(is_new));
        new.sort_by_key(|&area| unit.areas[area].words);
        for area in new {
            let Area { on_nodes, words, .. } = unit.areas[area];
            let is_far = words.saturating_add(self.sizes.node_words.into()) > (REACH / 2).into();
            if on_nodes && is_far {
                self.widen_overlay(OVERLAY_WORDS)?;
            }
            let address = *addresses[area].insert(self.take(on_nodes, words)?);
            if area < self.declared {
                self.addresses.insert(VariableId(area as u32), address);
            }
        }
        for (variable, address) in &mut self.arguments {
            *address = addresses[variable.0 as usize].expect("it counts as used");
        }
        pin(unit, &addresses);
        Ok(())
    }

    /// Places its constants and spilled values.
    pub(super) fn place_scratch(&mut self, unit: &mut Unit) -> Result<(), Error> {
        let on_nodes = unit.areas.iter().filter(|it| it.scratch && it.on_nodes);
        self.widen_overlay(on_nodes.map(|it| it.words as u32).sum())?;
        let (mut next, mut addresses) = (self.overlay.start, vec![None; unit.areas.len()]);
        self.constants.clear();
        for (area, address) in unit.areas.iter().zip(&mut addresses).filter(|it| it.0.scratch) {
            if !area.on_nodes {
                *address = Some(self.take(false, area.words)?);
                continue;
            }
            if !area.contents.is_empty() {
                self.constants.push(Segment { address: next, words: area.contents.clone() });
            }
            *address = Some(next);
            next += area.words as u32;
        }
        pin(unit, &addresses);
        Ok(())
    }

    /// Gives the code of a call what the layout has not known of.
    pub(super) fn complete(&self, program: &mut Program) {
        (program.sizes, program.node_data) = (self.sizes, self.constants.clone());
    }
}
