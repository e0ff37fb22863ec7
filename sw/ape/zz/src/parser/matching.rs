//! Which beads a token matches, and how well.

use super::Parser;
use crate::grammar::{Literal, Node, NodeId, Syntagma, class};
use crate::value::outer_positions;
use crate::{Token, Value};

/// Of two readings, the one with the higher rank at the first token where they differ wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Rest,
    Any,
    /// A literal that a variable or a declared name hides.
    Hidden,
    /// A constant of the host's, read as a number.
    Constant,
    /// The syntagma that delivered the value to the running action.
    Via,
    Class,
    Tag,
    Literal,
    Variable,
}

/// The token under the parser, with its variable replaced.
pub(super) struct Ahead {
    pub token: Token,
    literal: Option<Literal>,
    tag: Option<Syntagma>,
    host_tag: Option<Syntagma>,
    is_declared: bool,
    is_end: bool,
}

impl Parser<'_> {
    pub(super) fn look(&self, at: usize) -> Option<Ahead> {
        let token = self.variables.resolve(self.tokens.get(at)?);
        let host_tag = self.host.tag(&token.value);
        Some(Ahead {
            literal: Literal::of(&token.value),
            tag: token.tag.as_ref().and_then(|tag| self.grammar.find(tag)),
            is_declared: host_tag.is_some(),
            host_tag: host_tag.and_then(|tag| self.grammar.find(&tag)),
            is_end: token.ends_statement(),
            token,
        })
    }

    /// Where `node` leads by a literal: the token's value, or the name of its variable.
    pub(super) fn match_literal(&self, node: &Node, ahead: &Ahead) -> Option<(NodeId, Rank)> {
        if node.literals.is_empty() {
            return None;
        }
        if let Some(&to) = ahead.literal.as_ref().and_then(|literal| node.literals.get(literal)) {
            let is_librarys =
                || ahead.token.variable.is_none() && self.sources.of(ahead.token.span).is_library;
            let hidden = ahead.is_declared && !self.grammar.node(to).is_users && !is_librarys();
            return Some((to, if hidden { Rank::Hidden } else { Rank::Literal }));
        }
        let spelling = Literal::Word(ahead.token.variable.clone()?);
        node.literals.get(&spelling).map(|&to| (to, Rank::Hidden))
    }

    /// How well the text at `at` matches a bead with no rule's help, and how many tokens it takes.
    pub(super) fn match_bead(
        &self,
        bead: Syntagma,
        ahead: &Ahead,
        at: usize,
    ) -> Option<(Rank, usize)> {
        let token = &ahead.token;
        let whole = 1 + token.skip as usize;
        let rank = match (bead, &token.value) {
            _ if ahead.is_end => return None,
            (class::REST, _) => {
                let rest = &self.tokens[at..];
                let end = outer_positions(rest).find(|at| rest[*at].ends_statement());
                return Some((Rank::Rest, end.unwrap_or(rest.len())));
            }
            (class::PARAM, _) if token.variable.is_some() => Rank::Variable,
            _ if ahead.tag == Some(bead) => Rank::Tag,
            (class::IDENT, Value::Name(_))
            | (class::INT, Value::Int(_))
            | (class::FLOAT, Value::Float(_))
            | (class::QSTRING, Value::Text(_))
            | (class::VALUE, Value::Host(_))
            | (class::LIST | class::BLOCK, Value::List(_)) => Rank::Class,
            (class::LIST | class::BLOCK, _) if token.skip > 0 => Rank::Class,
            (class::ANY, _) => Rank::Any,
            (class::INT | class::FLOAT, value) if ahead.is_declared => {
                match (bead, self.host.number(value)?) {
                    (class::INT, Value::Int(_)) | (class::FLOAT, Value::Float(_)) => Rank::Constant,
                    _ => return None,
                }
            }
            _ if ahead.host_tag == Some(bead) => Rank::Tag,
            _ if token.via == Some(bead) => Rank::Via,
            _ => return None,
        };
        Some((rank, whole))
    }
}
