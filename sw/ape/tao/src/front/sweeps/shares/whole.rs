//! Statements that set every word of a variable, and so leave nothing of what it held.

use troop_zz::Result;

use super::Flow;
use super::state::Spread;
use crate::tree::*;

impl Flow<'_> {
    /// The variable of which these words are all, unless that is not followed here.
    fn whole(&self, place: &Place, words: u64) -> Option<VariableId> {
        let variable = self.address(place).0;
        let is_followed = !self.in_sweep && !self.kernel.lattice.fields.contains(&variable);
        (is_followed && !self.chooses_nodes && self.kernel.build.tree[variable].words() == words)
            .then_some(variable)
    }

    /// Follows the action if it is of that kind, and tells whether it is.
    pub(super) fn replaces(&mut self, action: &Action) -> Result<bool> {
        match action {
            Action::Copy { to, from, words, .. } => {
                let [to, from] = [to, from].map(|it| self.whole(it, (*words).into()));
                let Some((to, from)) = to.zip(from) else { return Ok(false) };
                self.state.copy(to, from);
            }
            Action::Do { counter, body, .. } => {
                let words = self.kernel.element_loops.get(counter);
                let (Some(&words), [Statement { action: Action::Assign(pairs), .. }]) =
                    (words, &body[..])
                else {
                    return Ok(false);
                };
                let Some(to) = self.whole(&pairs[0].0, words.into()) else { return Ok(false) };
                let parts = pairs.iter().map(|it| self.real(it.1)).collect::<Result<Vec<_>>>()?;
                self.state.set_all(to, parts.into_iter().reduce(Spread::or).unwrap_or_default());
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
