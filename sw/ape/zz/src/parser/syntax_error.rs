//! Syntax errors.

use std::collections::BTreeSet;

use super::Parser;
use super::chart::{Child, ItemId, Link, NONE};
use crate::grammar::{Literal, Syntagma};
use crate::lexer::is_word;
use crate::limits::STATEMENT_STEPS;
use crate::value::span_of;
use crate::{Error, Span, Value, closest};

/// Alternatives that a hint lists.
const LISTED: usize = 16;

impl Parser<'_> {
    fn span(&self, range: std::ops::Range<usize>) -> Span {
        span_of(&self.tokens[range]).unwrap_or(self.tokens[0].span)
    }

    /// No reading goes past the last column. `could_end` if the goal is complete there.
    pub(super) fn unexpected(&self, goal: Syntagma, could_end: bool) -> Error {
        let at = self.chart.position();
        let (span, message) = match self.tokens.get(at).filter(|token| !token.is(";")) {
            Some(token) => {
                let text: String = self.sources.text(token.span).chars().take(40).collect();
                let mut message = format!("unexpected `{}`", text.escape_debug());
                let now = self.variables.resolve(token);
                if now.variable.is_some() {
                    message += &format!(", a Zz variable that holds {}", now.value.kind());
                }
                (token.span, message.replace("\\\"", "\"").replace("\\'", "'"))
            }
            None => {
                let end = self.tokens[at.saturating_sub(1)].span.end;
                (Span { start: end, end }, "the statement ends too soon".to_owned())
            }
        };
        let next = self.tokens.get(at).filter(|token| !token.is(";")).map(|token| &token.value);
        let advice = || self.host.advise(&self.tokens[..at], next);
        let hint = self.misspelling(goal).or_else(advice);
        let hint = hint.unwrap_or_else(|| self.expected(goal, could_end));
        Error::new(span, format!("syntax error: {message}"), hint)
    }

    /// A hint if the first word is nearly one that starts a rule.
    fn misspelling(&self, goal: Syntagma) -> Option<String> {
        let mut node = self.grammar.node(self.grammar.root(goal));
        let mut first = self.tokens.first()?;
        let mut slash = "";
        if first.is("/") {
            node = self.grammar.node(*node.literals.get(&Literal::of(&first.value)?)?);
            (first, slash) = (self.tokens.get(1)?, "/");
        }
        let Value::Name(word) = &first.value else { return None };
        let is_known = node.literals.contains_key(&Literal::Word(word.clone()))
            || self.host.tag(&first.value).is_some();
        if is_known || self.chart.position() > 2 {
            return None;
        }
        let words = node.literals.keys().filter_map(|literal| match literal {
            Literal::Word(word) => Some(&**word),
            _ => None,
        });
        closest(word, words).map(|word| format!("did you mean `{slash}{word}`?"))
    }

    fn expected(&self, goal: Syntagma, could_end: bool) -> String {
        let column = self.chart.columns.last().expect("the first column always exists");
        let (mut marks, mut kinds) = (BTreeSet::new(), BTreeSet::new());
        // Items with no link only spell out what another item already names.
        for item in self.chart.items[column.first_item..].iter().filter(|item| item.link != NONE) {
            let node = self.grammar.node(item.node);
            marks.extend(node.literals.keys().map(|literal| format!("`{literal}`")));
            kinds.extend(node.syntagmas.iter().map(|(syntagma, _)| self.describe(*syntagma)));
        }
        if column.position == 0 {
            kinds.insert(self.describe(goal));
        }
        if kinds.contains("an expression") {
            marks.retain(|mark| is_word(mark.trim_matches('`')) || mark == "`)`");
        }
        if marks.contains("`+`") && marks.contains("`*`") {
            marks.retain(|mark| !mark.contains(|c| "+-*/=!<>&|~.[".contains(c)) || mark == "`=`");
            kinds.insert("an operator".to_owned());
        }
        let mut all: Vec<String> = marks.into_iter().take(LISTED).chain(kinds).collect();
        all.extend(could_end.then(|| "the end of the statement".to_owned()));
        match all.split_last() {
            Some((last, [])) => format!("expected {last}"),
            Some((last, others)) => format!("expected {} or {last}", others.join(", ")),
            None => "the rule that this would match is not in force: its scope is gone".to_owned(),
        }
    }

    fn describe(&self, syntagma: Syntagma) -> String {
        let name = self.grammar.name(syntagma);
        let plain = match &**name {
            "ident" | "param" => Some("a name"),
            "int" => Some("an integer"),
            "float" => Some("a float"),
            "qstring" | "string_e" => Some("a string"),
            "list" | "list_e" | "zz_block" => Some("`{`"),
            "stat" | "statlist" | "zz_lines" => Some("a statement"),
            "num_e" => Some("a number"),
            "any" => Some("any token"),
            name if name.starts_with("zz_") => Some("an expression"),
            name => self.host.describe(name),
        };
        plain.map_or_else(|| format!("a match for `{name}`"), str::to_owned)
    }

    fn rule_of(&self, item: ItemId) -> Option<String> {
        let rule = self.grammar.rule(self.chart.items[item as usize].node)?;
        Some(format!("`{}`", rule.text))
    }

    pub(super) fn ambiguous(&self, item: ItemId, links: [Link; 2]) -> Error {
        let [one, other] = links.map(|link| match link.child {
            Child::Item(child) => self.rule_of(child),
            Child::Token { .. } => None,
        });
        let same_start = links[0].before == links[1].before;
        let start = self.chart.items[links[0].before as usize].end as usize;
        let range = if same_start { start..self.range(item).end } else { self.range(item) };
        let hint = match (one, other, self.rule_of(item)) {
            (Some(one), Some(other), _) if same_start && one != other => {
                format!("both {other} and {one} match it; change one of them")
            }
            (.., Some(rule)) | (Some(rule), ..) | (_, Some(rule), _) => {
                format!("{rule} matches it in two ways; give its beads different syntagmas")
            }
            _ => "two rules match it equally well; change one of them".to_owned(),
        };
        Error::new(self.span(range), "ambiguous syntax: this can be read in two ways", hint)
    }

    pub(super) fn circular(&self, item: ItemId) -> Error {
        let rule = self.rule_of(item).unwrap_or_else(|| "a rule".to_owned());
        let hint = format!("{rule} leads back to itself without reading anything");
        Error::new(self.span(self.range(item)), "ambiguous syntax: this has endless readings", hint)
    }

    pub(super) fn too_many_readings(&self) -> Error {
        Error::new(
            self.span(0..self.chart.position()),
            format!(
                "this statement is too ambiguous or too deeply nested: \
                 reading it passes the limit of {STATEMENT_STEPS} steps"
            ),
            "write recursive rules with the recursion on the left only, or split the statement",
        )
    }
}
