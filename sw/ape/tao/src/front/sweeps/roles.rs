//! What a sweep does with each real that it sets, apart from the fields.

use std::collections::{BTreeMap, BTreeSet};

use troop_zz::Result;

use super::survey::Survey;
use super::values::{Cell, Taint, Term, Value};
use crate::tree::*;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// The statements with these values add to it.
    Added(Vec<RealId>),
    /// Each pass as a whole adds to it, by way of other variables or of calls.
    Summed,
    /// Likewise, and the program mends the rounding errors itself.
    Compensated,
    /// It becomes the least or the greatest of some reals.
    Extreme(Binary),
    /// Some sites set it.
    Picked,
    /// It holds what the last site has left.
    Leftover,
    /// It is the same on every mesh, or the program has said that it is not.
    Free,
}

/// A word that a sweep sets, or a variable of which it may set any.
#[derive(Clone, Debug)]
pub struct Target {
    pub variable: VariableId,
    /// The word, as each pass finds it.
    pub place: Option<Place>,
    /// Whether that is the same for all.
    pub is_steady: bool,
    /// Whether it has an index that comes from `local`.
    pub is_local: bool,
    pub role: Role,
}

impl Target {
    pub fn steady(&self) -> Option<&Place> {
        self.place.as_ref().filter(|_| self.is_steady)
    }
}

/// `finals` has what the pass leaves in each real cell.
pub fn classify(
    survey: &mut Survey,
    finals: &BTreeMap<Cell, Value>,
    at: Location,
) -> Result<Vec<Target>> {
    let mut roles = Vec::new();
    for (&variable, fold) in &survey.folds {
        let is_scattered = survey.is_mixed(variable) || fold.words.values().any(|it| it.len() > 1);
        let mut cells = BTreeMap::<Cell, Vec<RealId>>::new();
        for (&value, words) in &fold.words {
            let word = words.first().filter(|_| !is_scattered);
            cells
                .entry(word.map_or(Cell::Whole(variable), |&it| Cell::Word(variable, it)))
                .or_default()
                .push(value);
        }
        let role = |values| {
            if fold.op == Binary::Add { Role::Added(values) } else { Role::Extreme(fold.op) }
        };
        roles.extend(cells.into_iter().map(|(cell, values)| (cell, role(values))));
    }
    for (&cell, &value) in finals {
        roles.push((cell, role(survey, cell, value).map_err(|taint| survey.explain(taint, at))?));
    }
    let target = |(cell, role): (Cell, Role)| {
        let variable = cell.variable()?;
        let index = survey.indices[&variable];
        let place = match cell {
            Cell::Word(_, word) => survey.values.place(variable, index, word, at),
            _ => None,
        };
        let is_steady = place.is_some() && !survey.values.traits(index).varies;
        Some(Target {
            variable,
            place,
            is_steady,
            is_local: survey.findings.local.contains(&variable),
            role,
        })
    };
    Ok(roles.into_iter().filter_map(target).collect())
}

pub fn role(survey: &Survey, cell: Cell, value: Value) -> Result<Role, Taint> {
    let (values, traits) = (&survey.values, survey.values.traits(value));
    let index =
        cell.variable().filter(|_| matches!(cell, Cell::Word(..))).map(|it| survey.indices[&it]);
    let Some(taint) = traits.taint.filter(|_| !survey.is_initial(value, cell)) else {
        return Ok(match index {
            _ if traits.is_local || survey.is_initial(value, cell) => Role::Free,
            Some(index) if values.traits(index).varies => Role::Picked,
            Some(_) if traits.varies => Role::Leftover,
            _ => Role::Free,
        });
    };
    if let &Term::Extreme(of, op, _) = values.term(value)
        && of == cell
    {
        return Ok(Role::Extreme(op));
    }
    let (own, others): (Vec<_>, Vec<_>) = values
        .terms(value)
        .into_iter()
        .partition(|&(term, times)| times == 1 && survey.is_initial(term, cell));
    let others = others.into_iter().find_map(|(term, _)| values.traits(term).taint);
    match (own.is_empty(), others) {
        (false, None) if values.cancelled.contains(&cell) => return Ok(Role::Compensated),
        (false, None) => return Ok(Role::Summed),
        _ if survey.carried.contains_key(&cell) => return Err(others.unwrap_or(taint)),
        _ => {}
    }
    let (mut waiting, mut seen) = (vec![value], BTreeSet::new());
    while let Some(value) = waiting.pop() {
        match *values.term(value) {
            _ if values.traits(value).taint.is_none() || !seen.insert(value) => {}
            Term::Initial(of) if of == cell => {}
            Term::Choice([condition, a, b]) if values.traits(condition).taint.is_none() => {
                waiting.extend([a, b])
            }
            _ => return Ok(Role::Leftover),
        }
    }
    Ok(if index.is_none() || traits.is_local { Role::Free } else { Role::Picked })
}
