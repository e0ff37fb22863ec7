//! Stating rules, listing them, and scopes.

use super::{done, expressions, find, list_of, name_of};
use crate::grammar::{Action, Argument, Bead, Literal, Rule, Syntagma, Treatment};
use crate::lexer::{self, is_word};
use crate::value::span_of;
use crate::{Engine, Error, Name, Result, Span, Token, Value};

const FORM: &str =
    "a rule is `/syntagma -> beads { action }`, and a bead is a literal or `syntagma^name`";

impl Engine<'_> {
    pub(crate) fn state_own_rules(&mut self) -> Result<()> {
        let tokens = self.load(include_str!("zz.zz"), "<zz>".as_ref(), true)?;
        for line in tokens.split(|token| token.is(";")) {
            if let [syntagma, _arrow, rest @ ..] = line {
                let rule = self.read_rule(name_of(syntagma)?, rest, syntagma.span)?;
                self.grammar.state(rule);
            }
        }
        Ok(())
    }

    /// Reads what follows the arrow.
    fn read_rule(&mut self, syntagma: &Name, tokens: &[Token], span: Span) -> Result<Rule> {
        let is_mark = |token: &Token| token.variable.is_none() && token.is(":");
        let end = tokens.iter().position(|token| token.skip > 0 || is_mark(token));
        let (beads, action) = tokens.split_at(end.unwrap_or(tokens.len()));
        let mut beads = self.read_beads(beads)?;
        self.treat_statements(&mut beads, action);
        let action = self.read_action(action, &beads)?;
        let text = self.spell(syntagma, &beads);
        let named = self.grammar.syntagma(syntagma);
        // The first rule is the language's own, which leads down to the extension point.
        let is_first = self.grammar.node(self.grammar.root(named)).is_bare();
        let extended = if is_first { named } else { self.extended(syntagma) };
        for end in [0, beads.len().saturating_sub(1)] {
            if let Some(Bead::Named { syntagma, .. }) = beads.get_mut(end)
                && *syntagma == named
            {
                *syntagma = extended;
            }
        }
        // What a library states for a statement of the user's is the user's too.
        let origin = Span::origin(self.expansions.iter().copied().chain([span]));
        let in_library = self.sources.of(origin).is_library;
        Ok(Rule { syntagma: extended, text, beads, action, in_library, outline: None })
    }

    /// The syntagma that holds the rules stated for `name`.
    fn extended(&mut self, name: &Name) -> Syntagma {
        let point = self.host.extension_point(name).map(Name::from);
        self.grammar.syntagma(point.as_ref().unwrap_or(name))
    }

    fn read_beads(&mut self, mut tokens: &[Token]) -> Result<Vec<Bead>> {
        let mut beads = Vec::new();
        while let [first, rest @ ..] = tokens {
            let first = self.variables.resolve(first);
            let carets = rest.iter().take(2).take_while(|token| token.is("^")).count();
            tokens = &rest[carets..];
            if carets == 0 {
                beads.extend(self.literals(&first)?.into_iter().map(Bead::Literal));
                continue;
            }
            let (Value::Name(syntagma), Some(name)) =
                (&first.value, tokens.first().and_then(Token::word))
            else {
                return Err(Error::new(rest[0].span, "`^` needs a word on each side", FORM));
            };
            if bead_named(&beads, name).is_some() {
                let message = format!("two beads are named `{name}`");
                return Err(Error::new(tokens[0].span, message, "rename one of them"));
            }
            let treatment = if carets == 1 { Treatment::Evaluate } else { Treatment::Quote };
            let syntagma = self.grammar.syntagma(syntagma);
            beads.push(Bead::Named { syntagma, name: name.clone(), treatment });
            tokens = &tokens[1..];
        }
        Ok(beads)
    }

    fn literals(&mut self, token: &Token) -> Result<Vec<Literal>> {
        let literals = match &token.value {
            Value::Text(text) => {
                self.budget.spend(text.len(), token.span)?;
                let parts = lexer::split(text, 0, self.host.folds_case()).unwrap_or_default();
                parts.iter().map(|part| Literal::of(&part.value)).collect()
            }
            value => Literal::of(value).map(|literal| vec![literal]),
        };
        let fault = || Error::new(token.span, "this cannot be a bead", FORM);
        literals.filter(|literals: &Vec<_>| !literals.is_empty()).ok_or_else(fault)
    }

    fn read_action(&mut self, tokens: &[Token], beads: &[Bead]) -> Result<Action> {
        match tokens {
            [] => Ok(Action::Builtin(expressions::pass, only_value(beads).into_iter().collect())),
            [open, body @ .., _] if open.skip as usize == body.len() + 1 => {
                Ok(Action::Block(list_of(&self.list(body, true, open.span)?)?.clone()))
            }
            [colon, name] if colon.is(":") => {
                self.procedure(name, only_value(beads).into_iter().collect())
            }
            [colon, name, open, arguments @ .., close]
                if colon.is(":") && open.is("(") && close.is(")") =>
            {
                let arguments =
                    arguments.split(|token| token.is(",")).filter(|text| !text.is_empty());
                let arguments = arguments.map(|text| self.read_argument(text, beads));
                self.procedure(name, arguments.collect::<Result<_>>()?)
            }
            [first, ..] => {
                let stray = tokens.get(first.skip as usize + 1).unwrap_or(first);
                Err(Error::new(stray.span, "this is not part of the rule's action", FORM))
            }
        }
    }

    fn read_argument(&self, text: &[Token], beads: &[Bead]) -> Result<Argument> {
        match text {
            [only] => Ok(match only.word().and_then(|name| bead_named(beads, name)) {
                Some(bead) => Argument::Bead(bead),
                None => {
                    Argument::Constant(Token { variable: None, ..self.variables.resolve(only) })
                }
            }),
            [minus, Token { value: Value::Int(number), span, .. }] if minus.is("-") => {
                Ok(Argument::Constant(Token::new(Value::Int(number.wrapping_neg()), *span)))
            }
            _ => Err(Error::new(
                span_of(text).unwrap_or_default(),
                "a procedure's argument is one bead or one constant",
                "compute in an action between braces",
            )),
        }
    }

    fn procedure(&self, token: &Token, arguments: Vec<Argument>) -> Result<Action> {
        let name = token.word().map_or("", |name| name);
        let (counts, action) = match (find(name), self.host.procedure(name)) {
            (Some((builtin, counts)), _) => {
                (counts.contains(&arguments.len()), Action::Builtin(builtin, arguments))
            }
            (None, Some((procedure, count))) => {
                (count == arguments.len(), Action::Kernel(procedure, arguments))
            }
            (None, None) => {
                let message = format!("there is no kernel procedure `{}`", token.value);
                return Err(Error::new(token.span, message, "to match a colon, quote it: \":\""));
            }
        };
        if counts {
            return Ok(action);
        }
        let message = format!("`{name}` takes another number of arguments");
        Err(Error::new(token.span, message, "write an action between braces instead"))
    }

    /// Statements that a bead matches run where the action names them, or before it if it does not.
    fn treat_statements(&self, beads: &mut [Bead], action: &[Token]) {
        for bead in beads {
            if let Bead::Named { syntagma, name, treatment: treatment @ Treatment::Evaluate } = bead
                && matches!(&**self.grammar.name(*syntagma), "stat" | "statlist")
            {
                let is_named = action.iter().any(|token| token.word() == Some(name));
                *treatment = if is_named { Treatment::Quote } else { Treatment::Run };
            }
        }
    }

    fn spell(&self, syntagma: &Name, beads: &[Bead]) -> String {
        let beads = beads.iter().map(|bead| match bead {
            Bead::Literal(Literal::Word(mark)) if !is_word(mark) => format!(" \"{mark}\""),
            Bead::Literal(literal) => format!(" {literal}"),
            Bead::Named { syntagma, name, .. } => {
                format!(" {}^{name}", self.grammar.name(*syntagma))
            }
        });
        format!("/{syntagma} ->{}", beads.collect::<String>())
    }
}

fn bead_named(beads: &[Bead], wanted: &Name) -> Option<usize> {
    beads.iter().position(|bead| matches!(bead, Bead::Named { name, .. } if name == wanted))
}

/// What a rule without an action passes on: its one named bead, or its one literal.
fn only_value(beads: &[Bead]) -> Option<Argument> {
    let mut named = (0..beads.len()).filter(|at| matches!(beads[*at], Bead::Named { .. }));
    match (named.next(), named.next()) {
        (Some(only), None) => Some(Argument::Bead(only)),
        _ => (beads.len() == 1).then_some(Argument::Bead(0)),
    }
}

pub(super) fn rule(engine: &mut Engine, arguments: &mut [Token], span: Span) -> Result<Token> {
    let (syntagma, tokens) = (name_of(&arguments[0])?, list_of(&arguments[1])?.tokens());
    let rule = engine.read_rule(syntagma, tokens, span)?;
    let is_left_recursive = matches!(rule.beads.first(), Some(Bead::Named { syntagma, .. }) if *syntagma == rule.syntagma);
    // Zz's own statements take expressions of any kind, so they learn the new form too.
    if matches!(&**syntagma, "num_e" | "string_e" | "list_e") && !is_left_recursive {
        let copy = engine.read_rule(&"zz_atom".into(), tokens, span)?;
        engine.grammar.state(Rule { text: rule.text.clone(), ..copy });
    }
    engine.state(rule);
    done()
}

/// Lists the user's rules, or all the rules of one syntagma.
pub(super) fn rules(engine: &mut Engine, arguments: &mut [Token], span: Span) -> Result<Token> {
    let wanted = arguments.first().map(name_of).transpose()?.map(|name| engine.extended(name));
    let grammar = &engine.grammar;
    let is_listed = |rule: &Rule| match wanted {
        Some(wanted) => rule.syntagma == wanted,
        None => !rule.in_library && !grammar.name(rule.syntagma).starts_with("zz_"),
    };
    let listed = grammar.rules().into_iter().filter(|rule| is_listed(rule));
    let text: String = listed.flat_map(|rule| [&rule.text, "\n"]).collect();
    engine.budget.spend(grammar.size() + text.len(), span)?;
    engine.printed += &text;
    done()
}

pub(super) fn push_scope(
    engine: &mut Engine,
    arguments: &mut [Token],
    span: Span,
) -> Result<Token> {
    let scope = name_of(&arguments[0])?;
    if engine.grammar.push_scope(scope) {
        return done();
    }
    Err(Error::new(span, format!("scope `{scope}` is already pushed"), "pop it first"))
}

pub(super) fn pop_scope(engine: &mut Engine, _: &mut [Token], span: Span) -> Result<Token> {
    if engine.grammar.pop_scope() {
        return done();
    }
    Err(Error::new(span, "there is no scope to pop", "open one with `/push scope name`"))
}

pub(super) fn delete_scope(
    engine: &mut Engine,
    arguments: &mut [Token],
    span: Span,
) -> Result<Token> {
    let scope = name_of(&arguments[0])?;
    if engine.grammar.delete_scope(scope) {
        return done();
    }
    Err(Error::new(span, format!("there is no scope `{scope}`"), "`/push scope name` makes one"))
}
