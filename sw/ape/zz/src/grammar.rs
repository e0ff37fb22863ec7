//! The rules stated so far.
//!
//! Each syntagma's rules form a tree that branches on their beads. The parser therefore follows all
//! of them at once, whatever their number, and a rule stated again lands on the node of the old one.

use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::builtin::Builtin;
use crate::{List, Name, Token, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Syntagma(u32);

/// The syntagmas that match tokens rather than rules.
pub(crate) mod class {
    use super::Syntagma;

    pub const NAMES: [&str; 10] = [
        "ident", "int", "float", "qstring", "any", "param", "list", "value", "zz_block", "zz_rest",
    ];
    pub const IDENT: Syntagma = Syntagma(0);
    pub const INT: Syntagma = Syntagma(1);
    pub const FLOAT: Syntagma = Syntagma(2);
    pub const QSTRING: Syntagma = Syntagma(3);
    pub const ANY: Syntagma = Syntagma(4);
    pub const PARAM: Syntagma = Syntagma(5);
    pub const LIST: Syntagma = Syntagma(6);
    /// A host's value.
    pub const VALUE: Syntagma = Syntagma(7);
    /// A list whose variables are left as they are.
    pub const BLOCK: Syntagma = Syntagma(8);
    /// All that is left of the statement.
    pub const REST: Syntagma = Syntagma(9);
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Literal {
    Word(Name),
    Int(i64),
    Float(u64),
}

impl Literal {
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Name(name) | Value::Symbol(name) => Some(Self::Word(name.clone())),
            Value::Int(number) => Some(Self::Int(*number)),
            Value::Float(number) => Some(Self::Float(number.to_bits())),
            _ => None,
        }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Word(name) => write!(f, "{name}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(bits) => write!(f, "{:?}", f64::from_bits(*bits)),
        }
    }
}

/// What becomes of the text that a bead matches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Treatment {
    /// Its rules' actions run, and give the bead its value.
    Evaluate,
    /// The bead's value is the text, as a list.
    Quote,
    /// It is read again as statements, so that each sees what the one before it did.
    Run,
}

#[derive(Clone)]
pub(crate) enum Bead {
    Literal(Literal),
    Named { syntagma: Syntagma, name: Name, treatment: Treatment },
}

pub(crate) enum Argument {
    Bead(usize),
    Constant(Token),
}

pub(crate) enum Action {
    Block(Rc<List>),
    Builtin(Builtin, Vec<Argument>),
    Kernel(usize, Vec<Argument>),
    /// See [`overload`](crate::overload).
    StandIn,
}

pub(crate) struct Rule {
    pub syntagma: Syntagma,
    pub beads: Vec<Bead>,
    pub action: Action,
    /// The rule as it is shown, without its action.
    pub text: String,
    pub in_library: bool,
    /// The number of its outline, if it can be overloaded.
    pub outline: Option<usize>,
}

pub(crate) type NodeId = u32;

/// The node that the parser reaches when its goal is complete.
pub(crate) const ACCEPT: NodeId = 0;

#[derive(Default)]
pub(crate) struct Node {
    pub literals: FxHashMap<Literal, NodeId>,
    pub syntagmas: Vec<(Syntagma, NodeId)>,
    /// Whether a rule of the user's own passes through here.
    pub is_users: bool,
    /// The rules that end here, at most one for each scope, with their serial numbers.
    rules: Vec<(Option<Name>, usize, Rc<Rule>)>,
}

#[derive(Default)]
pub(crate) struct Grammar {
    nodes: Vec<Node>,
    syntagmas: Vec<(Name, NodeId)>,
    by_name: FxHashMap<Name, Syntagma>,
    /// The scopes that are pushed, with the height of each. Under them lies the nameless one.
    heights: FxHashMap<Name, usize>,
    pushed: Vec<Name>,
    /// The nodes that hold rules of each scope.
    scopes: FxHashMap<Name, Vec<NodeId>>,
    stated: usize,
    /// The number of each outline: whether it is a statement's, and its literals.
    outlines: FxHashMap<(bool, Vec<Option<Literal>>), usize>,
    /// For each of them, the nodes at which its rules end.
    outlined: Vec<Vec<NodeId>>,
    pub hides_stand_ins: bool,
}

impl Grammar {
    pub fn new() -> Self {
        let mut grammar = Self { nodes: vec![Node::default()], ..Self::default() };
        for name in class::NAMES {
            grammar.syntagma(&name.into());
        }
        grammar
    }

    /// The syntagma of that name, which is made if it is new.
    pub fn syntagma(&mut self, name: &Name) -> Syntagma {
        *self.by_name.entry(name.clone()).or_insert_with(|| {
            self.syntagmas.push((name.clone(), self.nodes.len() as NodeId));
            self.nodes.push(Node::default());
            Syntagma(self.syntagmas.len() as u32 - 1)
        })
    }

    pub fn find(&self, name: &Name) -> Option<Syntagma> {
        self.by_name.get(name).copied()
    }

    pub fn name(&self, syntagma: Syntagma) -> &Name {
        &self.syntagmas[syntagma.0 as usize].0
    }

    pub fn root(&self, syntagma: Syntagma) -> NodeId {
        self.syntagmas[syntagma.0 as usize].1
    }

    pub fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node as usize]
    }

    /// The rule in force that ends at `node`: the one from the highest scope.
    pub fn rule(&self, node: NodeId) -> Option<&Rc<Rule>> {
        let rule = self.in_force(self.node(node))?.1;
        (!self.hides_stand_ins || !matches!(rule.action, Action::StandIn)).then_some(rule)
    }

    /// The number of the outline of a rule with these beads.
    pub fn outline(&mut self, beads: &[Bead], is_statement: bool) -> usize {
        let literals = beads.iter().map(|bead| match bead {
            Bead::Literal(literal) => Some(literal.clone()),
            Bead::Named { .. } => None,
        });
        *self.outlines.entry((is_statement, literals.collect())).or_insert_with(|| {
            self.outlined.push(Vec::new());
            self.outlined.len() - 1
        })
    }

    /// The rules in force that have this outline.
    pub fn outlined(&self, outline: usize) -> impl Iterator<Item = &Rc<Rule>> {
        self.outlined.get(outline).into_iter().flatten().filter_map(|&node| self.rule(node))
    }

    fn in_force<'a>(&self, node: &'a Node) -> Option<(usize, &'a Rc<Rule>)> {
        let visible = node.rules.iter().filter_map(|(scope, serial, rule)| {
            let height = scope.as_ref().map_or(Some(&0), |scope| self.heights.get(scope))?;
            Some((height, (*serial, rule)))
        });
        visible.max_by_key(|(height, _)| **height).map(|(_, rule)| rule)
    }

    /// Every rule in force, in the order stated.
    pub fn rules(&self) -> Vec<&Rc<Rule>> {
        let mut rules: Vec<_> = self.nodes.iter().filter_map(|node| self.in_force(node)).collect();
        rules.sort_by_key(|(serial, _)| *serial);
        rules
            .into_iter()
            .map(|it| it.1)
            .filter(|it| !matches!(it.action, Action::StandIn))
            .collect()
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn state(&mut self, rule: Rule) {
        let mut at = self.root(rule.syntagma);
        for bead in &rule.beads {
            at = self.branch(at, bead);
            self.nodes[at as usize].is_users |= !rule.in_library;
        }
        let scope = self.pushed.last().cloned();
        if let Some(scope) = &scope {
            self.scopes.entry(scope.clone()).or_default().push(at);
        }
        self.stated += 1;
        if let Some(nodes) =
            rule.outline.map(|it| &mut self.outlined[it]).filter(|it| !it.contains(&at))
        {
            nodes.push(at);
        }
        let rules = &mut self.nodes[at as usize].rules;
        rules.retain(|(other, ..)| *other != scope);
        rules.push((scope, self.stated, Rc::new(rule)));
    }

    fn branch(&mut self, from: NodeId, bead: &Bead) -> NodeId {
        let fresh = self.nodes.len() as NodeId;
        let node = &mut self.nodes[from as usize];
        let to = match bead {
            Bead::Literal(literal) => *node.literals.entry(literal.clone()).or_insert(fresh),
            Bead::Named { syntagma, .. } => {
                let known = node.syntagmas.iter().find(|(other, _)| other == syntagma);
                known.map(|(_, to)| *to).unwrap_or_else(|| {
                    node.syntagmas.push((*syntagma, fresh));
                    fresh
                })
            }
        };
        if to == fresh {
            self.nodes.push(Node::default());
        }
        to
    }

    /// Puts a scope on top, with the rules that it had when it was popped. False if it is pushed.
    pub fn push_scope(&mut self, scope: &Name) -> bool {
        if self.heights.contains_key(scope) {
            return false;
        }
        let top = self.pushed.last().map_or(0, |top| self.heights[top]);
        self.heights.insert(scope.clone(), top + 1);
        self.pushed.push(scope.clone());
        self.scopes.entry(scope.clone()).or_default();
        true
    }

    /// Puts the top scope's rules out of force. False if none is pushed.
    pub fn pop_scope(&mut self) -> bool {
        self.pushed.pop().and_then(|scope| self.heights.remove(&scope)).is_some()
    }

    /// Forgets a scope, pushed or not. False if there is no such scope.
    pub fn delete_scope(&mut self, scope: &Name) -> bool {
        let Some(nodes) = self.scopes.remove(scope) else { return false };
        for node in nodes {
            self.nodes[node as usize].rules.retain(|(other, ..)| other.as_ref() != Some(scope));
        }
        if self.heights.remove(scope).is_some() {
            self.pushed.retain(|other| other != scope);
        }
        true
    }
}

impl Node {
    /// Whether no rule has ever come this way.
    pub fn is_bare(&self) -> bool {
        self.syntagmas.is_empty() && self.literals.is_empty() && self.rules.is_empty()
    }
}
