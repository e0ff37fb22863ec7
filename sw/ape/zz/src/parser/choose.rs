//! Picks the best of a statement's readings. Every walk keeps its own stack, because a long
//! statement makes a deep tree.

use super::chart::{Child, ItemId, Link, NONE};
use super::matching::Rank;
use super::{Parser, Step};
use crate::grammar::{Bead, Treatment, class};
use crate::{Result, Token, Value};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Ahead,
    Open,
    Done,
}

enum Task {
    Expand(ItemId),
    Emit(Step),
}

impl Parser<'_> {
    fn links(&self, item: ItemId) -> impl Iterator<Item = (u32, Link)> + '_ {
        let link = |id: u32| self.chart.links.get(id as usize).map(|link| (id, *link));
        let first = link(self.chart.items[item as usize].link);
        std::iter::successors(first, move |(_, previous)| link(previous.other))
    }

    /// Leaves each item under `accepted` with its best link first.
    pub(super) fn choose(&mut self, accepted: ItemId) -> Result<()> {
        if !self.chart.has_ties {
            return Ok(());
        }
        let mut visits = vec![Visit::Ahead; self.chart.items.len()];
        let mut stack = vec![(accepted, false)];
        while let Some((item, parts_done)) = stack.pop() {
            let visit = &mut visits[item as usize];
            if parts_done {
                *visit = Visit::Done;
                self.settle(item)?;
            } else if *visit == Visit::Open {
                return Err(self.circular(item));
            } else if *visit == Visit::Ahead {
                *visit = Visit::Open;
                stack.push((item, true));
                for (_, link) in self.links(item) {
                    stack.push((link.before, false));
                    if let Child::Item(child) = link.child {
                        stack.push((child, false));
                    }
                }
            }
        }
        Ok(())
    }

    fn settle(&mut self, item: ItemId) -> Result<()> {
        if self.links(item).nth(1).is_none() {
            return Ok(());
        }
        let links: Vec<_> = self.links(item).collect();
        let same_start = links.iter().all(|(_, link)| link.before == links[0].1.before);
        let mut ranked = Vec::new();
        for (id, link) in links {
            let before = (!same_start).then_some(Child::Item(link.before));
            let ranks = self.ranks([link.child].into_iter().chain(before).collect());
            ranked.push(((ranks, same_start && self.is_users(link.child)), id));
            if self.chart.is_exhausted() {
                return Err(self.too_many_readings());
            }
        }
        ranked.sort_by(|(a, _), (b, _)| b.cmp(a));
        self.chart.items[item as usize].link = ranked[0].1;
        if ranked[0].0 == ranked[1].0 {
            self.chart.undecided.insert(item, ranked[1].1);
        }
        Ok(())
    }

    /// Where ranks tie, a user's rule goes outside a library's: the library's forms bind tighter.
    fn is_users(&self, child: Child) -> bool {
        let Child::Item(item) = child else { return false };
        self.grammar.rule(self.chart.items[item as usize].node).is_some_and(|rule| !rule.in_library)
    }

    /// The ranks of the tokens under `parts`, which come last first.
    fn ranks(&mut self, mut parts: Vec<Child>) -> Vec<Rank> {
        let mut ranks = Vec::new();
        while let Some(part) = parts.pop().filter(|_| !self.chart.is_exhausted()) {
            self.chart.steps += 1;
            match part {
                Child::Token { rank, .. } => ranks.push(rank),
                Child::Item(item) => {
                    if let Some((_, link)) = self.links(item).next() {
                        parts.extend([link.child, Child::Item(link.before)]);
                    }
                }
            }
        }
        ranks
    }

    /// The chosen reading, in the order in which its actions run.
    pub(super) fn steps(&self, accepted: ItemId) -> Result<Vec<Step>> {
        let mut steps = Vec::with_capacity(self.chart.links.len());
        let mut tasks = Vec::new();
        self.last_bead(accepted, None, &mut tasks)?;
        while let Some(task) = tasks.pop() {
            match task {
                Task::Emit(step) => steps.push(step),
                Task::Expand(mut item) => {
                    let node = self.chart.items[item as usize].node;
                    let rule = self.grammar.rule(node).expect("only complete items are children");
                    tasks.push(Task::Emit(Step::Apply(rule.clone(), self.range(item))));
                    for bead in rule.beads.iter().rev() {
                        item = self.last_bead(item, Some(bead), &mut tasks)?;
                    }
                }
            }
            if steps.len() > self.chart.step_limit() {
                return Err(self.too_many_readings());
            }
        }
        Ok(steps)
    }

    pub(super) fn range(&self, item: ItemId) -> std::ops::Range<usize> {
        let item = self.chart.items[item as usize];
        self.chart.columns[item.origin as usize].position..item.end as usize
    }

    /// Adds the task that evaluates `item`'s last bead, and returns the item before that bead.
    fn last_bead(&self, id: ItemId, bead: Option<&Bead>, tasks: &mut Vec<Task>) -> Result<ItemId> {
        let item = self.chart.items[id as usize];
        debug_assert_ne!(item.link, NONE);
        let link = self.chart.links[item.link as usize];
        if let Some(rival) = self.chart.undecided.get(&id) {
            return Err(self.ambiguous(id, [link, self.chart.links[*rival as usize]]));
        }
        let range = self.chart.items[link.before as usize].end as usize..item.end as usize;
        let (syntagma, treatment) = match bead {
            Some(Bead::Named { syntagma, treatment, .. }) => (Some(*syntagma), *treatment),
            _ => (None, Treatment::Evaluate),
        };
        let step = match link.child {
            _ if treatment != Treatment::Evaluate => Step::Text(range, treatment),
            _ if syntagma == Some(class::REST) => Step::Text(range, Treatment::Quote),
            Child::Item(child) => {
                tasks.push(Task::Expand(child));
                return Ok(link.before);
            }
            Child::Token { .. } if range.len() > 1 => {
                Step::Braces { range, capture: syntagma != Some(class::BLOCK) }
            }
            Child::Token { at, rank } => Step::Push(self.leaf(at as usize, rank)),
        };
        tasks.push(Task::Emit(step));
        Ok(link.before)
    }

    fn leaf(&self, at: usize, rank: Rank) -> Token {
        let mut token = self.variables.resolve(&self.tokens[at]);
        match (rank, token.variable.take()) {
            (Rank::Variable, Some(name)) => Token::new(Value::Name(name), token.span),
            (Rank::Constant, _) => {
                Token::new(self.host.number(&token.value).unwrap_or_default(), token.span)
            }
            _ => Token { skip: 0, ..token },
        }
    }
}
