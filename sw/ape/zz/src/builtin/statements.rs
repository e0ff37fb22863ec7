//! Assignment, `/return`, printing and `/include`.

use super::{done, list_of, name_of};
use crate::{Engine, Error, Result, Span, Token, Value, closest, quoted, read_source};

/// Depth of included files. It is far below that of expansions, to name the likely cause.
const INCLUDES: usize = 64;

impl Engine<'_> {
    /// Evaluates `e` or `e as tag`, where `e` is Zz's expression or else the host's.
    fn tagged_value(&mut self, text: &Token) -> Result<Token> {
        let (tokens, tag) = match list_of(text)?.tokens() {
            [value @ .., word, tag] if word.is("as") && !value.is_empty() => {
                (value, Some(name_of(&self.variables.resolve(tag))?.clone()))
            }
            tokens => (tokens, None),
        };
        let token = match tokens {
            [] => Token::default(),
            [only] => self.variables.resolve(only),
            _ => self.either_expression(tokens)?,
        };
        Ok(Token { tag: tag.or(token.tag), variable: None, ..token })
    }

    fn either_expression(&mut self, tokens: &[Token]) -> Result<Token> {
        let own = self.grammar.syntagma(&"zz_or".into());
        let Some(hosts) = self.host.expression() else {
            return self.parse(tokens, own).and_then(|reading| self.evaluate(tokens, reading));
        };
        let hosts = self.grammar.syntagma(&hosts.into());
        let is_hosts = |token| self.host.tag(&self.variables.resolve(token).value).is_some();
        let goals = if tokens.iter().any(is_hosts) { [hosts, own] } else { [own, hosts] };

        let first = match self.parse(tokens, goals[0]) {
            Ok(reading) => match self.evaluate(tokens, reading) {
                // Zz's arithmetic has no side effects, so the host may still try.
                Err(error) if goals[0] == own && error.0.expansions.is_empty() => Err(error),
                outcome => return outcome.map(|token| self.plain_integer(token)),
            },
            Err(error) => Err(error),
        };
        match self.parse(tokens, goals[1]) {
            Ok(reading) => self.evaluate(tokens, reading).map(|token| self.plain_integer(token)),
            Err(_) => first,
        }
    }

    fn plain_integer(&self, token: Token) -> Token {
        match (&token.value, self.host.number(&token.value)) {
            (Value::Host(_), Some(value @ Value::Int(_))) => Token { value, ..token },
            _ => token,
        }
    }

    fn show_all(&mut self, arguments: &[Token]) -> Result<String> {
        let Some(items) = arguments.first() else { return Ok(String::new()) };
        let items = list_of(items)?.tokens().iter().map(|item| self.show(item));
        Ok(items.collect::<Result<Vec<_>>>()?.join(" "))
    }

    /// Reads another file as part of this one.
    fn nested(&mut self, span: Span, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<Token> {
        if self.includes.len() == INCLUDES {
            let message = format!("files include each other deeper than the limit of {INCLUDES}");
            return Err(Error::new(span, message, "look for a file that includes itself"));
        }
        self.includes.push(span);
        let outcome = read(self);
        self.includes.pop();
        outcome.and_then(|()| done())
    }
}

pub(super) fn local(engine: &mut Engine, arguments: &mut [Token], _: Span) -> Result<Token> {
    let value = engine.tagged_value(&arguments[1])?;
    engine.variables.set_local(name_of(&arguments[0])?.clone(), value);
    done()
}

pub(super) fn global(engine: &mut Engine, arguments: &mut [Token], _: Span) -> Result<Token> {
    let value = engine.tagged_value(&arguments[1])?;
    engine.variables.set_global(name_of(&arguments[0])?.clone(), value);
    done()
}

pub(super) fn give_back(engine: &mut Engine, arguments: &mut [Token], span: Span) -> Result<Token> {
    if engine.expansions.is_empty() {
        let hint = "it gives a rule its value, so it belongs between the rule's braces";
        return Err(Error::new(span, "`/return` outside an action", hint));
    }
    let value = arguments.first().map(|text| engine.tagged_value(text)).transpose()?;
    engine.returned = Some(value.unwrap_or_default());
    done()
}

pub(super) fn print(engine: &mut Engine, arguments: &mut [Token], _: Span) -> Result<Token> {
    let line = engine.show_all(arguments)?;
    engine.printed.extend([&line, "\n"]);
    done()
}

pub(super) fn error(engine: &mut Engine, arguments: &mut [Token], span: Span) -> Result<Token> {
    let message = Some(engine.show_all(arguments)?).filter(|message| !message.is_empty());
    Err(Error::new(span, message.as_deref().unwrap_or("stopped"), "raised by `/error`"))
}

pub(super) fn param(engine: &mut Engine, _: &mut [Token], _: Span) -> Result<Token> {
    let visible = engine.variables.visible().into_iter();
    let visible: Vec<_> =
        visible.map(|(name, sign, to)| (format!("/{name} {sign}"), to.clone())).collect();
    for (head, token) in visible {
        let shown = engine.show(&token)?;
        let value = if let Value::Text(text) = &token.value { quoted(text) } else { shown };
        let tag = token.tag.map(|tag| format!(" as {tag}")).unwrap_or_default();
        engine.printed += &format!("{head} {value}{tag}\n");
    }
    done()
}

pub(super) fn include(engine: &mut Engine, arguments: &mut [Token], span: Span) -> Result<Token> {
    const OPENING: usize = 1000;
    engine.budget.spend(OPENING, span)?;
    let name = engine.show(&arguments[0])?;
    let beside = engine.sources.of(span).path.parent().unwrap_or("".as_ref());
    let path = beside.join(name);
    let text = read_source(&path).map_err(|error| {
        let message = format!("cannot read {}: {error}", path.display());
        Error::new(arguments[0].span, message, "the path starts from the including file's folder")
    })?;
    engine.nested(span, |engine| engine.read(&text, &path))
}

pub(super) fn library(engine: &mut Engine, arguments: &mut [Token], span: Span) -> Result<Token> {
    let name = name_of(&arguments[0])?;
    let libraries = engine.host.libraries();
    if let Some((name, text)) = libraries.iter().find(|(known, _)| *known == &**name) {
        return engine.nested(span, |engine| engine.read_library(text, name));
    }
    let known = libraries.iter().map(|(name, _)| *name);
    let hint = match closest(name, known.clone()) {
        Some(near) => format!("did you mean <{near}>?"),
        None if libraries.is_empty() => "name a file in quotes instead".to_owned(),
        None => format!("the libraries are <{}>", known.collect::<Vec<_>>().join(">, <")),
    };
    Err(Error::new(arguments[0].span, format!("there is no library <{name}>"), hint))
}
