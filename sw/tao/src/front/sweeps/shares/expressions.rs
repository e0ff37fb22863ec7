//! What expressions and conditions make of shares.

use troop_spec::isa::Relation;
use troop_zz::{Error, Result};

use super::Flow;
use super::state::{Kind, Share, Spread};
use crate::tree::*;
use crate::walk::Node;

impl Flow<'_> {
    pub(super) fn real(&mut self, id: RealId) -> Result<Spread> {
        use {Kind::*, Spread::*};
        if let Some(&known) = self.evaluated.get(&id) {
            return Ok(known);
        }
        let (tree, mut nodes, mut operands) = (&self.kernel.build.tree, Vec::new(), Vec::new());
        Node::Real(id).open(tree, &mut nodes);
        for node in nodes {
            if let Node::Real(operand) = node {
                operands.push(self.real(operand)?);
            }
        }
        let shares: Vec<_> = operands
            .iter()
            .filter_map(|it| if let Share(share) = it { Some(*share) } else { None })
            .collect();
        let spread = match (&tree[id], &operands[..]) {
            (Real::Read(place), _) => self.load(place),
            (Real::Constant(0.0), _) => Zero,
            (Real::Coordinate(_) | Real::NodeId | Real::Unary(Unary::Local, _), _) => Unknown,
            (
                &Real::Unary(op @ (Unary::GlobalSum | Unary::GlobalMin | Unary::GlobalMax), _),
                &[a],
            ) => self.combine(op, a)?,
            (Real::Unary(Unary::Round, _), &[a])
            | (Real::Binary(Binary::Add, ..), &[a, Zero] | &[Zero, a]) => a,
            (Real::Unary(Unary::Negate, _), [Zero])
            | (Real::Binary(Binary::Sub, ..), [Zero, Zero])
            | (Real::Binary(Binary::Mul, ..), [Zero, _] | [_, Zero])
            | (Real::Binary(Binary::Div, ..), [Zero, _]) => Zero,
            // In a sweep, the unknown are the sites' own values.
            _ if shares.is_empty() || !self.in_sweep && operands.contains(&Unknown) => {
                if operands.contains(&Unknown) { Unknown } else { Uniform }
            }
            (real, _) => {
                let first = shares[0];
                let is_linear = match real {
                    Real::Unary(Unary::Negate, _) => true,
                    Real::Binary(Binary::Add | Binary::Sub, ..) => !operands.contains(&Uniform),
                    Real::Binary(Binary::Mul, ..) => shares.len() == 1,
                    Real::Binary(Binary::Div, ..) | Real::Quotient(..) => {
                        !operands[operands.len() / 2..].iter().any(|it| matches!(it, Share(_)))
                    }
                    Real::Fma(..) => {
                        operands[2] != Uniform && !matches!(operands[..], [Share(_), Share(_), _])
                    }
                    _ => false,
                };
                let is_summable = |it: &self::Share| matches!(it.kind, Sum | Picked | Flag);
                let kind = match (first.kind, real) {
                    (Picked | Flag, _)
                        if shares
                            .iter()
                            .all(|it| it.origin.0 == first.origin.0 && is_summable(it)) =>
                    {
                        first.kind
                    }
                    _ if is_linear && shares.iter().all(is_summable) => Sum,
                    (Extreme(by), &Real::Binary(op, ..))
                        if by == Some(op) && shares.iter().all(|it| it.kind == first.kind) =>
                    {
                        first.kind
                    }
                    (Extreme(_), _) if shares.len() == 1 => Extreme(None),
                    (Leftover, _) => Leftover,
                    _ => Spoilt,
                };
                if kind == Spoilt && self.in_sweep {
                    self.used(Share(first))?;
                }
                Share(self::Share { kind, ..first })
            }
        };
        self.evaluated.insert(id, spread);
        Ok(spread)
    }

    fn combine(&mut self, op: Unary, operand: Spread) -> Result<Spread> {
        match (op, operand) {
            _ if self.chooses_nodes => return Ok(Spread::Unknown),
            (_, Spread::Zero | Spread::Unknown) => return Ok(operand),
            (Unary::GlobalSum, Spread::Uniform) => self.complain(
                "this is the same on every node already, so its `global_sum` would depend on the mesh".into(),
                "leave `global_sum` out, or write `global_sum(local(…))` if every node is meant to count".into(),
            )?,
            (_, Spread::Uniform) => {}
            (_, Spread::Share(Share { kind, origin, .. })) => match (op, kind) {
                (_, Kind::Picked) | (Unary::GlobalSum, Kind::Flag) => drop(self.needs.picks.insert(origin)),
                (Unary::GlobalSum, Kind::Sum)
                | (Unary::GlobalMin, Kind::Flag | Kind::Extreme(None | Some(Binary::Min)))
                | (Unary::GlobalMax, Kind::Flag | Kind::Extreme(None | Some(Binary::Max))) => {}
                _ => self.used(operand)?,
            },
        }
        Ok(Spread::Uniform)
    }

    /// Checks a condition, and tells whether it may choose nodes. Within a vote, `any` says whether that
    /// asks for a node on which it holds, or for one on which it fails.
    pub(super) fn condition(&mut self, node: Node, any: Option<bool>) -> Result<bool> {
        let (tree, mut parts) = (&self.kernel.build.tree, Vec::new());
        if !self.tested.insert((node, any)) {
            return Ok(false);
        }
        node.open(tree, &mut parts);
        let any = match node {
            Node::Local(id) => match tree[id] {
                Local::Compare(relation, a, b) => return self.comparison(relation, [a, b], any),
                Local::Not(_) => any.map(|it| !it),
                _ => any,
            },
            Node::Test(id) => match tree[id] {
                Test::Any(_) => Some(true),
                Test::All(_) => Some(false),
                _ => None,
            },
            Node::Int(_) | Node::Real(_) => return Ok(false),
        };
        let chooses = parts
            .into_iter()
            .try_fold(false, |so_far, it| Ok::<_, Error>(self.condition(it, any)? || so_far))?;
        Ok(chooses && matches!(node, Node::Local(_)))
    }

    /// A vote may ask whether some node has passed a bound, or has a sum at all.
    fn comparison(
        &mut self,
        relation: Relation,
        sides: [RealId; 2],
        any: Option<bool>,
    ) -> Result<bool> {
        let [a, b] = [self.real(sides[0])?, self.real(sides[1])?];
        if !self.in_sweep && [a, b].contains(&Spread::Unknown) && any.is_none() {
            return Ok(true);
        }
        let sought = any.map(|holds| if holds { relation } else { !relation });
        for (side, other, above, below) in
            [(a, b, Relation::GREATER, Relation::LESS), (b, a, Relation::LESS, Relation::GREATER)]
        {
            let Spread::Share(Share { kind, .. }) = side else { continue };
            let is_sound = sought.is_some_and(|sought| {
                let has = |outcome: Relation| sought.0 & outcome.0 != 0;
                let differs = has(above) && has(below) && !has(Relation::EQUAL);
                match kind {
                    _ if matches!(other, Spread::Share(_)) => false,
                    Kind::Sum => other == Spread::Zero && !has(Relation::EQUAL),
                    Kind::Extreme(Some(Binary::Min)) => differs || !has(above),
                    Kind::Extreme(Some(_)) => differs || !has(below),
                    Kind::Extreme(None) | Kind::Flag | Kind::Picked => true,
                    Kind::Leftover | Kind::Spoilt => false,
                }
            });
            if !is_sound {
                self.used(side)?;
            }
        }
        Ok(false)
    }
}
