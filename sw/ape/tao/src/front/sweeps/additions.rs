//! What is put around a sweep and its pass.

use super::roles::Target;
use crate::front::kernel::Kernel;
use crate::tree::*;

pub struct Additions {
    pub at: Location,
    pub pass: Vec<Statement>,
    /// Before the sweep; at the start and at the end of each pass.
    pub before: Vec<Action>,
    pub start: Vec<Action>,
    pub end: Vec<Action>,
    /// After each of its loops, from the outermost.
    pub after: Vec<Vec<Action>>,
}

pub fn located(actions: Vec<Action>, at: Location) -> impl Iterator<Item = Statement> {
    actions.into_iter().map(move |action| Statement { action, at })
}

pub fn masked(
    condition: LocalId,
    then: Vec<Action>,
    otherwise: Vec<Action>,
    at: Location,
) -> Action {
    let [then, otherwise] = [then, otherwise].map(|it| located(it, at).collect());
    Action::Where { condition, then, otherwise }
}

/// A hidden variable with the words of `model`.
pub fn shadow_of(kernel: &mut Kernel, name: &str, model: VariableId) -> VariableId {
    let Variable { element, shape, at, .. } = kernel.build.tree[model].clone();
    let shadow = kernel.hidden(name, Element::Real, at);
    let variable = &mut kernel.build.tree.variables[shadow.0 as usize];
    (variable.element, variable.shape) = (element, shape);
    shadow
}

/// The same word of another variable.
pub fn beside(place: &Place, variable: VariableId) -> Place {
    Place { variable, ..place.clone() }
}

/// Each word that a target may be, as seen from outside the sweep.
pub struct EachWord {
    pub place: Place,
    /// The counter and the bounds of a loop, if there are several.
    course: Option<(VariableId, [IntId; 3])>,
    at: Location,
}

impl EachWord {
    pub fn of(kernel: &mut Kernel, target: &Target, at: Location) -> Self {
        if let Some(place) = target.steady() {
            return Self { place: place.clone(), course: None, at };
        }
        let (counter, build) = (kernel.hidden("word", Element::Integer, at), &mut kernel.build);
        let (value, whole) = (build.int(Int::Read(counter.into())), &build.tree[target.variable]);
        let stride = whole.element.part_words();
        let extent = whole.words() as u32 / stride;
        let subscripts = vec![Subscript { value, extent, stride, at }];
        let bounds = [0, extent as i32 - 1, 1].map(|it| build.integer(it));
        Self {
            place: Place { subscripts, ..target.variable.into() },
            course: Some((counter, bounds)),
            at,
        }
    }

    /// Does `actions` for each.
    pub fn run(&self, actions: Vec<Action>) -> Vec<Action> {
        let Some((counter, bounds)) = self.course else { return actions };
        vec![Action::Do { counter, bounds, body: located(actions, self.at).collect() }]
    }
}
