//! A sweep, as one call reaches it: which of its variables are the same, and what it leaves in them.

use troop_zz::Result;

use super::state::{Address, Kind, Share, Spread};
use super::{Demand, Flow, Origin, Start};
use crate::front::sweeps::Plan;
use crate::front::sweeps::roles::{Role, Target};
use crate::tree::*;

impl Flow<'_> {
    pub(super) fn sweep(
        &mut self,
        counter: VariableId,
        plan: &Plan,
        body: &[Statement],
    ) -> Result<()> {
        let (kernel, at) = (self.kernel, self.at);

        self.check_aliases(counter, plan)?;
        let mut outcomes = Vec::new();
        for (number, target) in
            plan.targets.iter().enumerate().filter(|(_, it)| !kernel.build.tree[it.variable].loose)
        {
            let whole = (self.root(target.variable).0, None);
            let address = target.steady().map_or(whole, |place| self.address(place));
            let share = Share {
                kind: Kind::Sum,
                origin: (counter, number),
                variable: address.0,
                line: at.line,
            };
            outcomes.push((address, self.outcome(target, self.state.held(address), share)?));
        }
        let before = self.state.clone();
        self.budget.spend(before.size(), kernel, at)?;
        outcomes.iter().for_each(|&(address, _)| self.state.set(address, Spread::Local));
        self.in_sweep = true;
        self.body(body)?;
        (self.in_sweep, self.state) = (false, before);
        for (address, spread) in outcomes {
            match spread {
                // Whatever is read from the array may have been picked.
                Spread::Share(Share { kind: Kind::Picked, .. }) if address.1.is_none() => {
                    self.state.set_all(address.0, spread)
                }
                _ => self.state.set(address, spread),
            }
        }
        Ok(())
    }

    fn root(&self, variable: VariableId) -> Address {
        self.address(&variable.into())
    }

    /// Refuses a call that gives a sweep one variable under two names, if that makes its order count.
    fn check_aliases(&mut self, counter: VariableId, plan: &Plan) -> Result<()> {
        let (kernel, at) = (self.kernel, self.at);
        let call = self.calls.last().copied().unwrap_or(at);
        for (number, clash) in plan.clashes.iter().enumerate() {
            if self.root(clash.variables[0]).0 == self.root(clash.variables[1]).0 {
                if clash.is_certain() {
                    return Err(clash.error(kernel, call));
                }
                self.needs.clashes.insert((counter, number));
            }
        }
        for variable in plan.targets.iter().map(|it| it.variable) {
            let (tree, whole) = (&kernel.build.tree, self.root(variable));
            let is_alias = |&&other: &&VariableId| {
                other != variable && whole.1.is_some() && self.root(other) == whole
            };
            if let Some(&other) = plan.named.iter().find(is_alias) {
                let [set, other] = [variable, other].map(|it| &tree[it].name);
                let message = format!(
                    "the sweep of line {} sets `{set}`, which this call makes the same as `{other}`, so its result would depend on the order of sites",
                    at.line
                );
                return Err(kernel.error_at(call, message, "pass two different variables"));
            }
        }
        Ok(())
    }

    fn allow_for(&mut self, sum: Origin, start: Start) {
        let allowed = self.needs.starts.entry(sum).or_default();
        *allowed = start.max(*allowed);
    }

    /// What a sweep leaves in a target that held `before`.
    fn outcome(&mut self, target: &Target, before: Spread, share: Share) -> Result<Spread> {
        if before != Spread::Zero {
            self.allow_for(share.origin, Start::Share);
        }
        let kind = match (&target.role, before) {
            _ if target.is_local || self.chooses_nodes => return Ok(Spread::Local),
            (Role::Free, _) => return Ok(Spread::Local),
            (Role::Extreme(_), _) => return self.used(before).map(|()| Spread::Uniform),
            (Role::Leftover, _) => Kind::Leftover,
            (Role::Picked, Spread::Share(earlier)) if earlier.kind == Kind::Picked => {
                self.links.insert([earlier.origin, share.origin]);
                Kind::Picked
            }
            (Role::Picked, _) => Kind::Picked,
            (_, Spread::Zero | Spread::Local | Spread::Share(Share { kind: Kind::Sum, .. })) => {
                Kind::Sum
            }
            (_, Spread::Given(given)) if given.is_untouched => {
                self.demand(given, Demand::AddedTo);
                Kind::Sum
            }
            (_, Spread::Unknown | Spread::Given(_)) => {
                self.allow_for(share.origin, Start::Doubtful);
                Kind::Sum
            }
            _ => {
                let name = &self.kernel.build.tree[share.variable].name;
                let message = format!(
                    "this sweep adds to `{name}`, whose earlier value every node would count, so the sum would depend on the mesh"
                );
                let hint = format!(
                    "write `{name} = 0` before the sweep, and add what else is meant after `global_sum`"
                );
                self.complain(message, hint).map(|()| Kind::Sum)?
            }
        };
        Ok(Spread::Share(Share { kind, ..share }))
    }
}
