//! Follows what sweeps leave on the nodes, and refuses to use it before it is combined.
//!
//! Only what is certain on some way through the program is an error.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use troop_spec::isa::Relation;
use troop_zz::{Error, Result};

use super::roles::{Role, Target};
use super::{Budget, Plan, Plans};
use crate::front::kernel::Kernel;
use crate::tree::*;
use crate::walk::{Node, Use};

/// A longer run of words is taken as a whole.
const MAX_RUN: u32 = 256;

/// What the sweeps must allow for when they run.
#[derive(Default)]
pub struct Needs {
    /// The sweeps, each with the number of a clash, that a call may bring about.
    pub clashes: BTreeSet<(VariableId, usize)>,
    /// The sweeps, each with the number of a target, that one site at most may set.
    pub picks: BTreeSet<(VariableId, usize)>,
    /// Likewise for the targets that may not start at zero.
    pub resumed: BTreeSet<(VariableId, usize)>,
}

/// How a real lies on the mesh.
#[derive(Clone, Copy, Default, PartialEq)]
enum Spread {
    #[default]
    Zero,
    /// The same on every node, and on every mesh.
    Uniform,
    Share(Share),
    /// Not known; or the program has said that it depends on the mesh.
    Unknown,
}

/// What each node has from its own sites.
#[derive(Clone, Copy, PartialEq)]
struct Share {
    kind: Kind,
    /// The sweep, and the number of its target.
    origin: (VariableId, usize),
    variable: VariableId,
    line: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Sum,
    /// With its operation, until a function hides that.
    Extreme(Option<Binary>),
    Flag,
    Picked,
    Leftover,
    /// Computed from one of those, so that nothing combines it.
    Spoilt,
}

impl Spread {
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Share(a), Self::Share(b)) if a.kind == b.kind => self,
            (Self::Zero, share @ Self::Share(_)) | (share @ Self::Share(_), Self::Zero) => share,
            _ if self == other => self,
            _ => Self::Unknown,
        }
    }
}

/// A variable's words: some by themselves, and all the others.
#[derive(Clone, Default, PartialEq)]
struct Words {
    some: BTreeMap<u32, Spread>,
    others: Spread,
}

type State = FxHashMap<VariableId, Words>;
/// A variable, and a word of it if that is known.
type Address = (VariableId, Option<u32>);

struct Flow<'k> {
    kernel: &'k Kernel,
    plans: &'k Plans,
    budget: &'k mut Budget,
    needs: Needs,
    state: State,
    /// What a variable holds that `state` lacks.
    unset: Spread,
    bound: FxHashMap<VariableId, Address>,
    /// The open calls.
    calls: Vec<Location>,
    in_sweep: bool,
    /// Whether a mask is in force that chooses nodes.
    chooses_nodes: bool,
    at: Location,
    evaluated: FxHashMap<RealId, Spread>,
    tested: FxHashSet<(Node, Option<bool>)>,
}

pub fn follow(
    kernel: &Kernel,
    plans: &Plans,
    is_module: bool,
    budget: &mut Budget,
) -> Result<Needs> {
    let (needs, state, unset, bound, calls, at, evaluated, tested) = Default::default();
    let (in_sweep, chooses_nodes, tree) = (false, false, &kernel.build.tree);
    let mut flow = Flow {
        kernel,
        plans,
        budget,
        needs,
        state,
        unset,
        bound,
        calls,
        in_sweep,
        chooses_nodes,
        at,
        evaluated,
        tested,
    };
    flow.body(&tree.body)?;
    if is_module {
        for subroutine in &tree.subroutines {
            (flow.state, flow.bound, flow.unset) =
                (State::default(), FxHashMap::default(), Spread::Unknown);
            flow.body(&subroutine.body)?;
        }
        let clashes = plans
            .iter()
            .flat_map(|(&sweep, plan)| (0..plan.clashes.len()).map(move |it| (sweep, it)));
        flow.needs.clashes.extend(clashes);
    }
    Ok(flow.needs)
}

impl Flow<'_> {
    fn address(&self, place: &Place) -> Address {
        let (variable, start) =
            self.bound.get(&place.variable).copied().unwrap_or((place.variable, Some(0)));
        let add = |word: u32, it: &Subscript| {
            let index = self.kernel.build.int_value(it.value).or((it.stride == 0).then_some(0))?;
            word.checked_add(it.stride.checked_mul(index as u32)?)
        };
        (
            variable,
            start.and_then(|start| place.subscripts.iter().try_fold(start + place.offset, add)),
        )
    }

    fn words(&self, state: &State, variable: VariableId) -> Words {
        state.get(&variable).cloned().unwrap_or(Words { others: self.unset, ..Words::default() })
    }

    fn held(&self, (variable, word): Address) -> Spread {
        let Some(Words { some, others }) = self.state.get(&variable) else { return self.unset };
        match word {
            Some(word) => *some.get(&word).unwrap_or(others),
            None => some.values().fold(*others, |all, &it| all.or(it)),
        }
    }

    fn set(&mut self, (variable, word): Address, spread: Spread) {
        let words =
            self.state.entry(variable).or_insert(Words { others: self.unset, ..Words::default() });
        match word {
            Some(word) => drop(words.some.insert(word, spread)),
            None => {
                // Which words are set is not known, and a zero need not be a share's.
                let mix = |it: Spread| {
                    if spread == Spread::Zero && it != spread {
                        Spread::Unknown
                    } else {
                        it.or(spread)
                    }
                };
                words.some.values_mut().chain([&mut words.others]).for_each(|it| *it = mix(*it));
            }
        }
    }

    fn set_all(&mut self, variable: VariableId, others: Spread) {
        self.state.insert(variable, Words { others, ..Words::default() });
    }

    /// Takes in another way to the same point.
    fn join(&mut self, other: State) -> Result<()> {
        let variables: FxHashSet<_> = self.state.keys().chain(other.keys()).copied().collect();
        self.budget.spend(variables.len(), self.kernel, self.at)?;
        for variable in variables {
            let [a, b] = [&self.state, &other].map(|state| self.words(state, variable));
            let word = |words: &Words, word| *words.some.get(word).unwrap_or(&words.others);
            let some =
                a.some.keys().chain(b.some.keys()).map(|it| (*it, word(&a, it).or(word(&b, it))));
            self.state
                .insert(variable, Words { some: some.collect(), others: a.others.or(b.others) });
        }
        Ok(())
    }

    fn complain(&self, message: String, hint: String) -> Result<()> {
        // A single node's share is the whole.
        let is_right = self.kernel.build.tree.mesh.nodes() == 1;
        if is_right { Ok(()) } else { Err(self.kernel.error_at(self.at, message, hint)) }
    }

    /// Refuses a share where a result is made of it.
    fn used(&self, spread: Spread) -> Result<()> {
        let Spread::Share(Share { kind, variable, line, .. }) = spread else { return Ok(()) };
        let name = &self.kernel.build.tree[variable].name;
        let combine = |by: &str| format!("combine it first, as in `{name} = global_{by}({name})`");
        let (what, remedy) = match kind {
            Kind::Sum => ("each node's part of the sum", combine("sum")),
            Kind::Extreme(Some(Binary::Min)) => ("each node's own minimum", combine("min")),
            Kind::Extreme(_) | Kind::Flag => ("what each node has found", combine("max")),
            Kind::Picked => ("a value on one node alone", combine("sum")),
            Kind::Leftover => (
                "what each node's last site has left",
                "read one site as in `u[site(0, 0, 0)]`".into(),
            ),
            Kind::Spoilt => (
                "each node's own part",
                format!(
                    "take the `global_sum`, `global_min` or `global_max` of `{name}` before computing with it"
                ),
            ),
        };
        let message = format!(
            "this would depend on the mesh: after the sweep of line {line}, `{name}` holds {what}"
        );
        self.complain(message, format!("{remedy}; `local({name})` is each node's own"))
    }

    fn load(&self, place: &Place) -> Spread {
        let (lattice, address) = (&self.kernel.lattice, self.address(place));
        let is_local = |it: &Subscript| {
            matches!(lattice.reaches.get(&it.value), Some(crate::front::lattice::Reach::Local))
        };
        match lattice.fields.contains(&address.0) {
            true if place.subscripts.iter().any(is_local) => Spread::Unknown,
            true => Spread::Uniform,
            false => self.held(address),
        }
    }

    fn store(&mut self, to: Address, spread: Spread) -> Result<()> {
        if self.in_sweep || self.kernel.lattice.fields.contains(&to.0) {
            return self.used(spread);
        }
        self.set(to, if self.chooses_nodes { Spread::Unknown } else { spread });
        Ok(())
    }

    fn real(&mut self, id: RealId) -> Result<Spread> {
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
    fn condition(&mut self, node: Node, any: Option<bool>) -> Result<bool> {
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

    fn begin(&mut self, at: Location) -> Result<()> {
        let steps =
            1 + std::mem::take(&mut self.evaluated).len() + std::mem::take(&mut self.tested).len();
        self.at = at;
        self.budget.spend(steps, self.kernel, at)
    }

    fn body(&mut self, body: &[Statement]) -> Result<()> {
        body.iter().try_for_each(|statement| self.statement(statement))
    }

    /// Runs one of several ways. A sweep's pass changes nothing that is followed here.
    fn either(&mut self, ways: &[&[Statement]]) -> Result<()> {
        if self.in_sweep {
            return ways.iter().try_for_each(|way| self.body(way));
        }
        let (before, mut ends) = (self.state.clone(), Vec::new());
        for way in ways {
            self.body(way)?;
            ends.push(std::mem::replace(&mut self.state, before.clone()));
        }
        self.state = ends.pop().unwrap_or(before);
        ends.into_iter().try_for_each(|end| self.join(end))
    }

    /// A loop's first two rounds stand for all.
    fn repeat(
        &mut self,
        body: &[Statement],
        test: Option<TestId>,
        passes: Option<u64>,
    ) -> Result<()> {
        let (at, mut ends) = (self.at, Vec::new());
        for round in 0.. {
            self.begin(at)?;
            test.map(|test| self.condition(Node::Test(test), None)).transpose()?;
            if self.in_sweep {
                return self.body(body);
            }
            if round == passes.unwrap_or(2).min(2) || ends.last() == Some(&self.state) {
                break;
            }
            self.budget.spend(self.state.len(), self.kernel, at)?;
            ends.push(self.state.clone());
            self.body(body)?;
        }
        ends.into_iter().filter(|_| passes.is_none()).try_for_each(|end| self.join(end))
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        let (Statement { action, at }, tree) = (statement, &self.kernel.build.tree);
        self.begin(*at)?;
        match action {
            Action::Assign(pairs) => {
                let values =
                    pairs.iter().map(|(_, value)| self.real(*value)).collect::<Result<Vec<_>>>()?;
                pairs
                    .iter()
                    .zip(values)
                    .try_for_each(|((to, _), value)| self.store(self.address(to), value))?;
            }
            Action::Copy { to, from, words, .. } | Action::Broadcast { to, from, words, .. } => {
                let plus =
                    |place: &Place, word| Place { offset: place.offset + word, ..place.clone() };
                if *words > MAX_RUN {
                    self.store((self.address(to).0, None), self.load(from))?;
                    return self.store((self.address(to).0, None), Spread::Unknown);
                }
                (0..*words).try_for_each(|word| {
                    self.store(self.address(&plus(to, word)), self.load(&plus(from, word)))
                })?;
            }
            Action::Do { counter, body, .. } => match self.plans.get(counter) {
                Some(plan) => self.sweep(*counter, plan, body)?,
                None => self.repeat(
                    body,
                    None,
                    crate::walk::course(tree, action).map(|(.., passes)| passes),
                )?,
            },
            Action::While { test, body } => self.repeat(body, Some(*test), None)?,
            Action::If { arms, otherwise } => {
                for arm in arms {
                    self.begin(arm.at)?;
                    self.condition(Node::Test(arm.test), None)?;
                }
                self.either(&Vec::from_iter(
                    arms.iter().map(|arm| &arm.body[..]).chain([&otherwise[..]]),
                ))?;
            }
            Action::Where { condition, then, otherwise } => {
                let outer = self.chooses_nodes;
                self.chooses_nodes |= self.condition(Node::Local(*condition), None)?;
                self.either(&[then, otherwise])?;
                self.chooses_nodes = outer;
            }
            Action::Call(callee, arguments) => self.call(&tree[*callee], arguments)?,
            Action::Timer(to) => self.store(self.address(to), Spread::Unknown)?,
            Action::File { save: false, variable, .. } => {
                self.set_all(variable.variable, Spread::Unknown)
            }
            _ => {
                for used in action.uses() {
                    let spread = match used {
                        Use::Evaluates(Node::Real(id)) => self.real(id)?,
                        Use::Evaluates(node) => {
                            self.condition(node, None).map(|_| Spread::Uniform)?
                        }
                        Use::Reads(place) => self.load(place),
                        Use::Writes(_) => continue,
                    };
                    self.used(spread)?;
                }
            }
        }
        Ok(())
    }

    fn call(&mut self, callee: &Subroutine, arguments: &[Argument]) -> Result<()> {
        if callee.external && !self.in_sweep {
            (self.state, self.unset) = (State::default(), Spread::Unknown);
        }
        for (&parameter, argument) in callee.parameters.iter().zip(arguments) {
            if let Argument::Reference(place) = argument {
                self.bound.insert(parameter, self.address(place));
            }
        }
        callee.locals.iter().for_each(|&local| self.set_all(local, Spread::Zero));
        self.calls.push(self.at);
        self.body(&callee.body)?;
        self.calls.pop();
        callee.locals.iter().for_each(|local| drop(self.state.remove(local)));
        Ok(())
    }

    fn sweep(&mut self, counter: VariableId, plan: &Plan, body: &[Statement]) -> Result<()> {
        let (kernel, at) = (self.kernel, self.at);
        let root = |flow: &Self, variable: VariableId| flow.address(&variable.into());
        for (number, clash) in plan.clashes.iter().enumerate() {
            if root(self, clash.variables[0]).0 == root(self, clash.variables[1]).0 {
                if clash.is_certain() {
                    return Err(clash.error(kernel, self.calls.last().copied().unwrap_or(at)));
                }
                self.needs.clashes.insert((counter, number));
            }
        }
        for variable in plan.targets.iter().map(|it| it.variable) {
            let (tree, whole) = (&kernel.build.tree, root(self, variable));
            let is_alias = |&&other: &&VariableId| {
                other != variable && whole.1.is_some() && root(self, other) == whole
            };
            if let Some(&other) = plan.named.iter().find(is_alias) {
                let [set, other] = [variable, other].map(|it| &tree[it].name);
                let message = format!(
                    "the sweep of line {} sets `{set}`, which this call makes the same as `{other}`, so its result would depend on the order of sites",
                    at.line
                );
                return Err(kernel.error_at(
                    self.calls.last().copied().unwrap_or(at),
                    message,
                    "pass two different variables",
                ));
            }
        }

        let mut outcomes = Vec::new();
        for (number, target) in
            plan.targets.iter().enumerate().filter(|(_, it)| !kernel.build.tree[it.variable].loose)
        {
            let steady = target.place.as_ref().filter(|_| target.is_steady);
            let address =
                steady.map_or((root(self, target.variable).0, None), |place| self.address(place));
            let share = Share {
                kind: Kind::Sum,
                origin: (counter, number),
                variable: address.0,
                line: at.line,
            };
            if self.held(address) != Spread::Zero {
                self.needs.resumed.insert((counter, number));
            }
            outcomes.push((address, self.outcome(target, self.held(address), share)?));
        }
        let before = self.state.clone();
        self.budget.spend(before.len(), kernel, at)?;
        outcomes.iter().for_each(|&(address, _)| self.set(address, Spread::Unknown));
        self.in_sweep = true;
        self.body(body)?;
        (self.in_sweep, self.state) = (false, before);
        outcomes.into_iter().for_each(|(address, spread)| self.set(address, spread));
        Ok(())
    }

    /// What a sweep leaves in a target that held `before`.
    fn outcome(&self, target: &Target, before: Spread, share: Share) -> Result<Spread> {
        let kind = match target.role {
            _ if target.is_local || self.chooses_nodes => return Ok(Spread::Unknown),
            Role::Free => return Ok(Spread::Unknown),
            Role::Added(_) | Role::Summed | Role::Compensated => Kind::Sum,
            Role::Extreme(op) => Kind::Extreme(Some(op)),
            Role::Flag => Kind::Flag,
            Role::Picked => Kind::Picked,
            Role::Leftover => Kind::Leftover,
        };
        let goes_on = matches!(before, Spread::Share(it) if it.kind == kind);
        if kind == Kind::Sum && !goes_on && !matches!(before, Spread::Zero | Spread::Unknown) {
            let name = &self.kernel.build.tree[share.variable].name;
            self.complain(
                format!("this sweep adds to `{name}`, whose earlier value every node would count, so the sum would depend on the mesh"),
                format!("write `{name} = 0` before the sweep, and add what else is meant after `global_sum`"),
            )?;
        }
        Ok(Spread::Share(Share { kind, ..share }))
    }
}
