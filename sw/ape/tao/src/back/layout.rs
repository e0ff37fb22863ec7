//! Gives each area its address: scratch first, then the rest by rising size, so that most of them
//! are within reach of a displacement.

use rustc_hash::FxHashMap;
use troop_object::{Sizes, Target};
use troop_spec::{
    ApeConfig,
    isa::{Address, ZOp, z_fields::DISPLACEMENT},
};

use super::{
    Error,
    ir::{Area, AreaId, Class, Function, Instr, Offset, Op, Reg, Unit},
};
use crate::tree::Tree;

/// Half of what a displacement reaches. Scratch is laid out last, and may take the other half.
const NEAR: i32 = Address::GRAIN << (DISPLACEMENT.width - 2);

pub struct Layout {
    places: Vec<Spot>,
    pub sizes: Sizes,
    /// The words of node memory before the areas that lie apart.
    pub near_words: u32,
    /// The linker will move its addresses.
    pub is_relocatable: bool,
}

#[derive(Clone, Copy)]
struct Spot {
    /// Nothing for an area of another module, or one that neither the program nor the host uses.
    address: Option<u32>,
    apart: bool,
    target: Target,
}

impl Layout {
    pub fn address(&self, area: AreaId) -> Option<u32> {
        self.places[area.0 as usize].address
    }

    pub fn resolve(&self, offset: Offset) -> i32 {
        offset
            .words
            .wrapping_add_unsigned(offset.area.and_then(|area| self.address(area)).unwrap_or(0))
    }

    fn is_apart(&self, offset: Offset) -> bool {
        offset.area.is_some_and(|area| self.places[area.0 as usize].apart)
    }

    /// The part of a transfer's address that is not in its registers.
    pub fn displacement(&self, offset: Offset) -> i32 {
        if self.is_apart(offset) { offset.words } else { self.resolve(offset) }
    }

    /// What the linker adds to it as an immediate.
    pub fn target(&self, offset: Offset) -> Option<Target> {
        offset.area.filter(|_| self.is_relocatable).map(|area| self.places[area.0 as usize].target)
    }

    /// Whether the linker adds to it as a displacement.
    pub fn moves(&self, offset: Offset) -> bool {
        self.target(offset) == Some(Target::Near)
    }
}

pub fn lay_out(unit: &Unit, tree: &Tree, is_relocatable: bool) -> Result<Layout, Error> {
    let mut used: Vec<_> = unit.areas.iter().map(|area| area.visible).collect();
    for instr in unit.functions.iter().flat_map(Function::instrs) {
        if let Op::Transfer(_, offset) | Op::Z(_, offset) = instr.op
            && let Some(area) = offset.area
        {
            used[area.0 as usize] = true;
        }
    }
    let mut order: Vec<_> =
        (0..used.len()).filter(|&area| used[area] && unit.areas[area].foreign.is_none()).collect();
    order.sort_by_key(|&area| {
        (!unit.areas[area].scratch, unit.areas[area].apart, unit.areas[area].words)
    });

    let mut addresses = vec![None; used.len()];
    let mut fill = |on_nodes: bool, most: u32| {
        let mut end = 0_u64;
        let areas = order.iter().filter(|&&area| unit.areas[area].on_nodes == on_nodes);
        for &area in areas.clone() {
            addresses[area] = Some(end as u32);
            end = end.saturating_add(unit.areas[area].words);
            if on_nodes && unit.areas[area].scratch && end > NEAR as u64 {
                let message =
                    format!("constants and values under way take over {NEAR} words a node");
                return Err(Error::new(
                    None,
                    message,
                    "read long tables with `--in`, and use loops",
                ));
            }
        }
        if end > most.into() {
            let largest = areas.rev().find_map(|&area| tree.variables.get(area));
            return Err(too_big(on_nodes, end, most, largest));
        }
        Ok(end as u32)
    };
    let node_words = fill(true, ApeConfig::MAX_NODE_WORDS)?;
    let data_words = fill(false, ApeConfig::MAX_DATA_WORDS)?;
    let spot = |(&address, area): (&Option<u32>, &Area)| {
        let section = match (area.on_nodes, area.apart) {
            (false, _) => Target::Data,
            (true, false) => Target::Near,
            (true, true) => Target::Far,
        };
        Spot { address, apart: area.apart, target: area.foreign.unwrap_or(section) }
    };
    let places: Vec<_> = addresses.iter().zip(&unit.areas).map(spot).collect();
    let far = places.iter().filter(|spot| spot.apart).filter_map(|spot| spot.address);
    let near_words = far.fold(node_words, u32::min);
    Ok(Layout { places, sizes: Sizes { node_words, data_words }, near_words, is_relocatable })
}

fn too_big(
    on_nodes: bool,
    needed: u64,
    most: u32,
    largest: Option<&crate::tree::Variable>,
) -> Error {
    let (memory, hint) = match on_nodes {
        true => ("memory on each node", "use a smaller grid or a larger mesh"),
        false => ("data memory", "keep large tables as reals, on the nodes"),
    };
    let mut message =
        format!("the data needs {needed} words of {memory}, which has at most {most}");
    if let Some(variable) = largest {
        message += &format!("; `{}` takes {}", variable.name, variable.words());
    }
    Error::new(largest.map(|variable| variable.at), message, hint)
}

/// Moves the part of each node address that a displacement cannot hold into its first register.
pub fn reach(unit: Unit, tree: &Tree) -> Result<Unit, Error> {
    let layout = lay_out(&unit, tree, false)?;
    Ok(unit.map(|mut function, _| {
        for block in 0..function.blocks.len() {
            let (mut body, mut bases) = (Vec::new(), FxHashMap::default());
            for mut instr in std::mem::take(&mut function.blocks[block].body) {
                if let Op::Transfer(_, offset) = &mut instr.op
                    && (layout.is_apart(*offset)
                        || !(-NEAR..NEAR).contains(&layout.displacement(*offset)))
                {
                    let words =
                        Some(layout.displacement(*offset)).filter(|it| !(-NEAR..NEAR).contains(it));
                    let area = offset.area.filter(|_| layout.is_apart(*offset));
                    let (base, far) =
                        (instr.args[0], Offset { area, words: words.unwrap_or(0) & -NEAR });
                    offset.words = offset.words.wrapping_sub(far.words);
                    instr.args[0] = *bases.entry((base, far)).or_insert_with(|| -> Reg {
                        let d = function.register(Class::Z);
                        body.push(Instr::new(Op::Z(ZOp::Add, far), d, [base], instr.at));
                        d
                    });
                }
                body.push(instr);
            }
            function.blocks[block].body = body;
        }
        function
    }))
}
