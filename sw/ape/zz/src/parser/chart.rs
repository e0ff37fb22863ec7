//! Finds every reading of a statement.
//!
//! An *item* is a place in a syntagma's tree of rules, reached by reading from some earlier token up
//! to the present one. A *link* is one way to reach it. A *column* is all that is known at one token.

use rustc_hash::FxHashMap;

use super::Parser;
use super::matching::{Ahead, Rank};
use crate::Result;
use crate::grammar::{ACCEPT, NodeId, Syntagma};
use crate::limits::{STATEMENT_STEPS, STEPS_PER_TOKEN};

pub(super) type ItemId = u32;
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub node: NodeId,
    /// The column at which its rule began.
    pub origin: u32,
    /// The position of the token after it.
    pub end: u32,
    /// The first of its links; once a reading is chosen, the best.
    pub link: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Child {
    Token { at: u32, rank: Rank },
    Item(ItemId),
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    /// The item before the last bead.
    pub before: ItemId,
    /// What matched the last bead.
    pub child: Child,
    /// Another way to the same item.
    pub other: u32,
}

/// An item whose next bead is `wants`, and which would then move `to`.
#[derive(Clone, Copy)]
struct Waiter {
    wants: Syntagma,
    item: ItemId,
    to: NodeId,
}

pub(super) struct Column {
    pub position: usize,
    pub first_item: usize,
    first_waiter: usize,
}

/// An item that a token has moved to a column not yet begun.
struct Shift {
    position: usize,
    to: NodeId,
    item: ItemId,
    child: Child,
}

/// The parser's working memory, kept from one statement to the next.
#[derive(Default)]
pub(crate) struct Chart {
    pub(super) items: Vec<Item>,
    pub(super) links: Vec<Link>,
    pub(super) columns: Vec<Column>,
    /// Whether any item has two links.
    pub(super) has_ties: bool,
    /// Items whose two best links rank the same, with the loser.
    pub(super) undecided: FxHashMap<ItemId, u32>,
    /// Work done on this statement.
    pub steps: usize,
    waiters: Vec<Waiter>,
    shifts: Vec<Shift>,
    /// The items of the last column.
    known: FxHashMap<(NodeId, u32), ItemId>,
    /// The rules that the last column has completed without reading anything.
    empty: Vec<(Syntagma, ItemId)>,
}

impl Chart {
    pub(super) fn position(&self) -> usize {
        self.columns.last().map_or(0, |column| column.position)
    }

    pub(super) fn step_limit(&self) -> usize {
        STATEMENT_STEPS + STEPS_PER_TOKEN * self.position()
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.steps > self.step_limit()
    }

    fn reset(&mut self) {
        self.items.clear();
        self.links.clear();
        self.columns.clear();
        self.undecided.clear();
        self.waiters.clear();
        self.shifts.clear();
        (self.has_ties, self.steps) = (false, 0);
    }

    fn begin_column(&mut self, position: usize) {
        let (first_item, first_waiter) = (self.items.len(), self.waiters.len());
        self.columns.push(Column { position, first_item, first_waiter });
        self.known.clear();
        self.empty.clear();
        let mut shifts = std::mem::take(&mut self.shifts);
        for shift in shifts.extract_if(.., |shift| shift.position == position) {
            self.advance(shift.item, shift.to, shift.child);
        }
        self.shifts = shifts;
    }

    fn item(&mut self, node: NodeId, origin: u32) -> ItemId {
        let end = self.position() as u32;
        *self.known.entry((node, origin)).or_insert_with(|| {
            self.items.push(Item { node, origin, end, link: NONE });
            self.items.len() as ItemId - 1
        })
    }

    fn advance(&mut self, before: ItemId, to: NodeId, child: Child) {
        let id = self.item(to, self.items[before as usize].origin);
        let other = std::mem::replace(&mut self.items[id as usize].link, self.links.len() as u32);
        self.links.push(Link { before, child, other });
        self.has_ties |= other != NONE;
        self.steps += 1;
    }

    fn shift(&mut self, item: ItemId, to: NodeId, rank: Rank, tokens: usize) {
        let at = self.position();
        let child = Child::Token { at: at as u32, rank };
        self.shifts.push(Shift { position: at + tokens, to, item, child });
    }

    fn complete(&mut self, id: ItemId, syntagma: Syntagma) {
        let origin = self.items[id as usize].origin as usize;
        let next = self.columns.get(origin + 1).map(|column| column.first_waiter);
        if next.is_none() {
            self.empty.push((syntagma, id));
        }
        let waiters = self.columns[origin].first_waiter..next.unwrap_or(self.waiters.len());
        self.steps += waiters.len() / 32;
        for waiter in waiters {
            let Waiter { wants, item, to } = self.waiters[waiter];
            if wants == syntagma {
                self.advance(item, to, Child::Item(id));
            }
        }
    }
}

impl Parser<'_> {
    /// Fills the chart, and returns the item that stands for the complete goal.
    pub(super) fn recognise(&mut self, goal: Syntagma) -> Result<ItemId> {
        self.chart.reset();
        self.chart.begin_column(0);
        self.chart.items.push(Item { node: ACCEPT, origin: 0, end: 0, link: NONE });
        let mut next = 0;
        loop {
            let at = self.chart.position();
            let ahead = self.look(at);
            if at == 0 {
                self.wait(Waiter { wants: goal, item: 0, to: ACCEPT }, ahead.as_ref());
            }
            while next < self.chart.items.len() {
                self.visit(next as ItemId, ahead.as_ref());
                next += 1;
                if self.chart.is_exhausted() {
                    return Err(self.too_many_readings());
                }
            }
            let accepted = self.chart.known.get(&(ACCEPT, 0)).copied();
            if let Some(accepted) = accepted
                && at > 0
                && self.tokens.get(at).is_none_or(|token| token.is(";"))
            {
                return Ok(accepted);
            }
            match self.chart.shifts.iter().map(|shift| shift.position).min() {
                Some(position) => self.chart.begin_column(position),
                None => return Err(self.unexpected(goal, accepted.is_some())),
            }
        }
    }

    fn visit(&mut self, id: ItemId, ahead: Option<&Ahead>) {
        let grammar = self.grammar;
        let place = self.chart.items[id as usize].node;
        let node = grammar.node(place);
        if let Some(rule) = grammar.rule(place) {
            self.chart.complete(id, rule.syntagma);
        }
        if let Some((to, rank)) = ahead.and_then(|ahead| self.match_literal(node, ahead)) {
            self.chart.shift(id, to, rank, 1);
        }
        self.chart.steps += node.syntagmas.len() / 4;
        for &(wants, to) in &node.syntagmas {
            self.wait(Waiter { wants, item: id, to }, ahead);
        }
    }

    fn wait(&mut self, waiter: Waiter, ahead: Option<&Ahead>) {
        let Waiter { wants, item, to } = waiter;
        let at = self.chart.position();
        if let Some((rank, tokens)) = ahead.and_then(|ahead| self.match_bead(wants, ahead, at)) {
            self.chart.shift(item, to, rank, tokens);
        }
        let root = self.grammar.root(wants);
        if self.grammar.node(root).is_bare() {
            return;
        }
        let chart = &mut *self.chart;
        chart.waiters.push(waiter);
        chart.item(root, chart.columns.len() as u32 - 1);
        for done in 0..chart.empty.len() {
            let (syntagma, empty) = chart.empty[done];
            if syntagma == wants {
                chart.advance(item, to, Child::Item(empty));
            }
        }
    }
}
