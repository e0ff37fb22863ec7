//! Overloading by the types of phrases.
//!
//! A statement is parsed before any action runs, so the parser knows the tag of `a` but not that of
//! `a[i]` or `a + b`. The choice is therefore made again when a rule is applied: of the rules with its
//! *outline* (the same literals in the same places), the one that names the most of its values' tags
//! runs. Where the language has no general rule with the outline of a typed one, a *stand-in* is
//! stated, which takes any operands and only serves to be replaced.

use std::rc::Rc;

use crate::grammar::{Action, Bead, Rule, Treatment};
use crate::{Engine, Error, Name, Result, Span, Token};

impl Engine<'_> {
    /// States a rule, and a stand-in for it if it needs one.
    pub(crate) fn state(&mut self, mut rule: Rule) {
        let name = self.grammar.name(rule.syntagma).clone();
        let has_literal = rule.beads.iter().any(|bead| matches!(bead, Bead::Literal(_)));
        let Some(operands) = self.host.operands(&name).filter(|_| has_literal) else {
            return self.grammar.state(rule);
        };
        let outline = self.grammar.outline(&rule.beads, &*name == "stat");
        rule.outline = Some(outline);
        let is_general = |other: &Rc<Rule>| {
            !matches!(other.action, Action::StandIn)
                && !other.beads.iter().any(|it| self.is_typed(it))
        };
        if rule.beads.iter().any(|bead| self.is_typed(bead))
            && !self.grammar.outlined(outline).any(is_general)
        {
            let mut beads = rule.beads.clone();
            for (at, bead) in beads.iter_mut().enumerate() {
                if let (true, Bead::Named { syntagma, .. }) = (self.is_typed(bead), bead) {
                    let place =
                        if at == 0 { 0 } else { 1 + usize::from(at + 1 == rule.beads.len()) };
                    *syntagma = self.grammar.syntagma(&operands[place].into());
                }
            }
            let text = rule.text.clone();
            self.grammar.state(Rule { beads, action: Action::StandIn, text, ..rule });
        }
        self.grammar.state(rule);
    }

    fn is_typed(&self, bead: &Bead) -> bool {
        matches!(bead, Bead::Named { syntagma, .. } if self.host.is_type(self.grammar.name(*syntagma)))
    }

    fn tag(&self, token: &Token) -> Option<Name> {
        token.tag.clone().or_else(|| self.host.tag(&token.value))
    }

    /// The rule that fits `values` better than `parsed`, which matched their text.
    pub(crate) fn overload(&self, parsed: &Rule, values: &[Token]) -> Option<Rc<Rule>> {
        let rivals = || self.grammar.outlined(parsed.outline.unwrap_or_default());
        parsed.outline.and(rivals().nth(1))?;
        let tags: Vec<_> = values.iter().map(|value| self.tag(value)).collect();
        let fit = |rule: &Rule| {
            let mut beads = rule.beads.iter().zip(&parsed.beads).zip(&tags);
            beads.try_fold(0, |named, (pair, tag)| match pair {
                (
                    Bead::Named { syntagma, treatment, .. },
                    Bead::Named { syntagma: read, treatment: treated, .. },
                ) if treatment == treated => {
                    if *treatment != Treatment::Evaluate {
                        return (syntagma == read).then_some(named);
                    }
                    let name = self.grammar.name(*syntagma);
                    let takes_any = syntagma == read || self.host.operands(name).is_some();
                    let is_named = tag.as_ref() == Some(name);
                    (is_named || takes_any).then_some(named + usize::from(is_named))
                }
                (Bead::Literal(_), Bead::Literal(_)) => Some(named),
                _ => None,
            })
        };
        let (best, named) = rivals().map(|rule| (rule, fit(rule))).max_by_key(|it| it.1)?;
        (named > fit(parsed)).then(|| best.clone())
    }

    /// No typed rule fits, so the values are read again as if there were no stand-ins.
    pub(crate) fn stand_down(
        &mut self,
        rule: &Rule,
        values: &[Token],
        span: Span,
    ) -> Result<Token> {
        self.grammar.hides_stand_ins = true;
        let reading = self.parse(values, rule.syntagma);
        self.grammar.hides_stand_ins = false;
        let (operands, literals): (Vec<_>, Vec<_>) =
            rule.beads.iter().zip(values).partition(|it| matches!(it.0, Bead::Named { .. }));
        if let Ok(reading) = reading {
            // Another reading has its own errors, unless it just takes the rule's word for a name.
            match self.evaluate(values, reading) {
                Err(error) if literals.iter().any(|(_, word)| word.span == error.0.span) => {}
                outcome => return outcome,
            }
        }
        let mut kinds = Vec::new();
        for (_, operand) in operands {
            kinds.push(match self.tag(operand) {
                Some(tag) => format!("`{tag}`"),
                None => self.host.examine(operand).map(|()| operand.value.kind().into())?,
            });
        }
        let rules = self.grammar.outlined(rule.outline.unwrap_or_default());
        let rules = rules.filter(|it| !matches!(it.action, Action::StandIn));
        let rules: Vec<_> = rules.map(|it| format!("`{}`", it.text)).collect();
        let message = format!("no rule for this takes {}", kinds.join(" and "));
        Err(Error::new(span, message, format!("there is {}", rules.join(" and "))))
    }
}
