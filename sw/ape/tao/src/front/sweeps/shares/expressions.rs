//! What expressions and conditions make of shares.

use troop_zz::Result;

use super::state::{Given, Kind, Share, Spread};
use super::{Demand, Flow};
use crate::tree::*;
use crate::walk::Node;

/// Whether the sum over the mesh of `real` is `real` of the sums of the shares among its operands.
fn is_linear(real: &Real, operands: &[Spread]) -> bool {
    let shares =
        |operands: &[Spread]| operands.iter().filter(|it| matches!(it, Spread::Share(_))).count();
    match real {
        Real::Unary(Unary::Negate, _) => true,
        Real::Binary(Binary::Add | Binary::Sub, ..) => !operands.contains(&Spread::Uniform),
        Real::Binary(Binary::Mul, ..) => shares(operands) == 1,
        Real::Binary(Binary::Div, ..) | Real::Quotient(..) => {
            shares(&operands[operands.len() / 2..]) == 0
        }
        Real::Fma(..) => operands[2] != Spread::Uniform && shares(&operands[..2]) < 2,
        _ => false,
    }
}

impl Flow<'_> {
    pub(super) fn real(&mut self, id: RealId) -> Result<Spread> {
        use Spread::{Local, Uniform, Unknown, Zero};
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
        let spread = match (&tree[id], &operands[..]) {
            (Real::Read(place), _) => self.load(place),
            (Real::Constant(0.0), _) => Zero,
            (Real::Coordinate(_) | Real::NodeId | Real::Unary(Unary::Local, _), _) => Local,
            (Real::Unary(Unary::GlobalSum, _), &[a]) => self.summed(a)?,
            (Real::Unary(Unary::GlobalMin | Unary::GlobalMax, _), &[a]) => {
                self.used(if self.chooses_nodes { Local } else { a })?;
                if [Zero, Local].contains(&a) { a } else { Uniform }
            }
            (Real::Unary(Unary::Round | Unary::Single | Unary::Double, _), &[a])
            | (Real::Binary(Binary::Add, ..), &[a, Zero] | &[Zero, a]) => a,
            (Real::Unary(Unary::Negate, _), [Zero])
            | (Real::Binary(Binary::Sub, ..), [Zero, Zero])
            | (Real::Binary(Binary::Mul, ..), [Zero, _] | [_, Zero])
            | (Real::Binary(Binary::Div, ..), [Zero, _]) => Zero,
            (real, _) if operands.iter().any(|it| matches!(it, Spread::Given(_))) => {
                self.of_given(real, &operands)?
            }
            (real, _) => match self.of_shares(real, &operands)? {
                Some(spread) => spread,
                None => {
                    [Local, Unknown].into_iter().find(|it| operands.contains(it)).unwrap_or(Uniform)
                }
            },
        };
        self.evaluated.insert(id, spread);
        Ok(spread)
    }

    /// What an operation gives, of whose operands some are given. Each of those may prove to be a share.
    fn of_given(&mut self, real: &Real, operands: &[Spread]) -> Result<Spread> {
        if operands.contains(&Spread::Local) && !self.in_sweep {
            return Ok(Spread::Local);
        }
        let has_share = operands.iter().any(|it| matches!(it, Spread::Share(_)));
        let (mut operands, mut kept) = (operands.to_vec(), None);
        for number in 0..operands.len() {
            let Spread::Given(given) = operands[number] else { continue };
            let is_term = match real {
                Real::Binary(Binary::Add | Binary::Sub, ..) => true,
                Real::Fma(..) => number == 2,
                _ => false,
            };
            let may_be_share = match real {
                _ if self.in_sweep => false,
                Real::Fma(..) if is_term => true,
                _ if is_term => !operands.contains(&Spread::Uniform) || has_share,
                Real::Unary(Unary::Negate, _) | Real::Binary(Binary::Mul, ..) | Real::Fma(..) => {
                    !has_share
                }
                Real::Binary(Binary::Div, ..) | Real::Quotient(..) => number < operands.len() / 2,
                _ => false,
            };
            if !may_be_share {
                self.demand(given, Demand::Used);
                operands[number] = Spread::Uniform;
            } else if has_share && is_term && given.is_untouched {
                self.demand(given, Demand::AddedTo);
            }
            if may_be_share {
                kept = Some(kept.map_or(given, |it: Given| it.and(given)));
            }
        }
        Ok(match (self.of_shares(real, &operands)?, kept) {
            (Some(spread), _) => spread,
            (None, Some(given)) => Spread::Given(Given { is_untouched: false, ..given }),
            (None, None) => Spread::Unknown,
        })
    }

    /// What an operation gives, if it is a share or is made of one.
    fn of_shares(&mut self, real: &Real, operands: &[Spread]) -> Result<Option<Spread>> {
        let share = |it: &Spread| if let Spread::Share(share) = it { Some(*share) } else { None };
        let shares: Vec<_> = operands.iter().filter_map(share).collect();
        let (picked, others): (Vec<Share>, Vec<_>) =
            shares.iter().partition(|it| it.kind == Kind::Picked);
        let keeps_zero = is_linear(real, operands)
            || matches!(
                real,
                Real::Binary(Binary::Mul | Binary::Hypot, ..)
                    | Real::Unary(Unary::Abs | Unary::Sqrt, _)
            );
        // What is picked may yet be summed, as long as it is zero on the other nodes.
        if let ([first, rest @ ..], [], true) =
            (&picked[..], &others[..], keeps_zero && !self.in_sweep)
        {
            self.links.extend(rest.iter().map(|it| [it.origin, first.origin]));
            return Ok(Some(Spread::Share(*first)));
        }
        let is_added =
            matches!(real, Real::Binary(Binary::Add | Binary::Sub, ..)) && !others.is_empty();
        picked.iter().try_for_each(|&it| self.pick(it, is_added))?;
        let Some(&first) = others.first() else { return Ok(None) };
        if self.in_sweep {
            self.used(Spread::Share(first))?;
        }
        let kind = match first.kind {
            _ if operands.iter().any(|it| matches!(it, Spread::Local | Spread::Unknown)) => {
                return Ok(Some(Spread::Local));
            }
            Kind::Leftover => Kind::Leftover,
            _ if (is_linear(real, operands)
                || others.len() == 1 && matches!(real, Real::Binary(Binary::Mul, ..)))
                && others.iter().all(|it| it.kind == Kind::Sum) =>
            {
                Kind::Sum
            }
            _ => Kind::Spoilt,
        };
        Ok(Some(Spread::Share(Share { kind, ..first })))
    }

    fn summed(&mut self, operand: Spread) -> Result<Spread> {
        match operand {
            _ if self.chooses_nodes => return Ok(Spread::Local),
            Spread::Zero | Spread::Local => return Ok(operand),
            Spread::Given(given) if given.is_untouched => self.demand(given, Demand::Summed),
            Spread::Unknown | Spread::Given(_) | Spread::Share(Share { kind: Kind::Sum, .. }) => {}
            Spread::Share(share) if share.kind == Kind::Picked => self.pick(share, true)?,
            Spread::Share(_) => self.used(operand)?,
            Spread::Uniform => self.complain(
                "this is the same on every node already, so its `global_sum` would depend on the mesh".into(),
                "leave `global_sum` out, or write `global_sum(local(…))` if every node is meant to count".into(),
            )?,
        }
        Ok(Spread::Uniform)
    }

    /// Checks a condition, and tells whether it may choose nodes.
    pub(super) fn condition(&mut self, node: Node, in_vote: bool) -> Result<bool> {
        let (tree, mut parts) = (&self.kernel.build.tree, Vec::new());
        if !self.tested.insert((node, in_vote)) {
            return Ok(false);
        }
        node.open(tree, &mut parts);
        match (node, &parts[..]) {
            (Node::Local(id), &[Node::Real(a), Node::Real(b)]) => {
                self.comparison(id, [a, b], in_vote)
            }
            (Node::Local(_) | Node::Test(_), _) => {
                let (is_test, mut chooses) = (matches!(node, Node::Test(_)), false);
                for part in parts {
                    chooses |= self.condition(part, in_vote || is_test)?;
                }
                Ok(chooses && !is_test)
            }
            _ => Ok(false),
        }
    }

    /// A vote may compare a sum with zero, and then asks about the whole sum.
    fn comparison(&mut self, id: LocalId, sides: [RealId; 2], in_vote: bool) -> Result<bool> {
        let sides = [self.real(sides[0])?, self.real(sides[1])?];
        let is_local = !self.in_sweep && sides.contains(&Spread::Local);
        for (number, side) in sides.into_iter().enumerate() {
            match side {
                Spread::Share(Share { kind: Kind::Picked, .. }) => self.used(side)?,
                _ if is_local => {}
                Spread::Given(_) if self.needs.votes.contains(&(id, number)) => {}
                Spread::Share(Share { kind: Kind::Sum, .. })
                    if in_vote && !self.masks_sites && sides[1 - number] == Spread::Zero =>
                {
                    self.needs.votes.insert((id, number));
                }
                _ => self.used(side)?,
            }
        }
        Ok(is_local)
    }
}
