//! Text to tokens.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::limits::BRACKETS;
use crate::{Error, Name, Result, Span, Token, Value};

const PAIRS: [&str; 8] = ["->", ":=", "==", "!=", "<=", ">=", "&&", "||"];
/// What [`read_source`](crate::read_source) makes of bytes that are no character.
const NOT_UTF8: char = char::REPLACEMENT_CHARACTER;

pub(crate) fn is_word(text: &str) -> bool {
    text.starts_with(starts_word) && text.chars().all(continues_word)
}

/// `text` as a string that reads back the same.
pub fn quoted(text: &str) -> String {
    let escapes = [("\\", r"\\"), ("\"", "\\\""), ("\n", r"\n"), ("\t", r"\t")];
    format!(
        "\"{}\"",
        escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
    )
}

/// How many more braces `line` opens than it closes, outside its strings and comments.
pub fn open_braces(line: &str) -> i64 {
    let weight = |token: &Token| match &token.value {
        Value::Symbol(mark) => i64::from(&**mark == "{") - i64::from(&**mark == "}"),
        _ => 0,
    };
    // With a token after it, the line may end in `...`.
    split(&format!("{line}\n;"), 0, false).unwrap_or_default().iter().map(weight).sum()
}

fn starts_word(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

fn continues_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The tokens of a text, balanced or not, whose first byte has the offset `base`.
pub(crate) fn split(text: &str, base: u32, fold_case: bool) -> Result<Vec<Token>> {
    let names = FxHashMap::default();
    let mut lexer = Lexer { text, at: 0, base, fold_case, names, tokens: Vec::new() };
    while let Some(c) = lexer.rest().chars().next() {
        let start = lexer.at;
        if let Some(value) = lexer.next_value(c)? {
            lexer.push(Token::new(value, lexer.span_from(start)));
        }
    }
    Ok(lexer.tokens)
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    base: u32,
    fold_case: bool,
    names: FxHashMap<&'a str, Name>,
    tokens: Vec<Token>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn span_from(&self, start: usize) -> Span {
        Span { start: self.base + start as u32, end: self.base + self.at as u32 }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        self.at += bytes;
        &self.text[self.at - bytes..self.at]
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest().find(|c| !keep(c)).unwrap_or(self.rest().len()))
    }

    fn name(&mut self, text: &'a str) -> Name {
        let fold = self.fold_case;
        let make = || if fold { Name::from(&*text.to_lowercase()) } else { Name::from(text) };
        self.names.entry(text).or_insert_with(make).clone()
    }

    fn next_value(&mut self, c: char) -> Result<Option<Value>> {
        let rest = self.rest();
        if c == '\n' {
            self.take(1);
            return Ok(Some(Value::Symbol(self.name(";"))));
        } else if c.is_whitespace() || c == '\u{feff}' {
            self.take(c.len_utf8());
        } else if rest.starts_with("!!") {
            self.take_while(|c| c != '\n');
        } else if rest.starts_with("...") {
            self.continuation()?;
        } else if c == '"' {
            return self.string().map(Some);
        } else if starts_word(c) {
            let word = self.take_while(continues_word);
            return Ok(Some(Value::Name(self.name(word))));
        } else if let Some(number) = self.hexadecimal() {
            return Ok(Some(Value::Int(number)));
        } else if c.is_ascii_digit() || self.at_leading_point() {
            return Ok(Some(self.number()));
        } else {
            let is_pair = PAIRS.iter().any(|pair| rest.starts_with(pair));
            let mark = self.take(if is_pair { 2 } else { c.len_utf8() });
            return Ok(Some(Value::Symbol(self.name(mark))));
        }
        Ok(None)
    }

    /// Joins this line to the next one that holds more than a comment.
    fn continuation(&mut self) -> Result<()> {
        let start = self.at;
        self.take(3);
        let span = self.span_from(start);
        let mut gap = self.take_while(char::is_whitespace).contains('\n');
        while self.rest().starts_with("!!") {
            self.take_while(|c| c != '\n');
            self.take_while(char::is_whitespace);
            gap = true;
        }
        if self.rest().is_empty() {
            let hint = "the file may have been cut off";
            return Err(Error::new(span, "no line follows this `...`", hint));
        } else if gap {
            return Ok(());
        }
        Err(Error::new(span, "`...` is not at the end of its line", "only a comment may follow it"))
    }

    fn string(&mut self) -> Result<Value> {
        let start = self.at;
        let mut text = String::new();
        self.take(1);
        loop {
            text += self.take_while(|c| !matches!(c, '"' | '\\' | '\n' | NOT_UTF8));
            if self.rest().starts_with(NOT_UTF8) {
                let at = self.at;
                self.take(NOT_UTF8.len_utf8());
                let (message, hint) = ("this string is not UTF-8", "save the file as UTF-8");
                return Err(Error::new(self.span_from(at), message, hint));
            }
            let (c, bytes) = match self.rest().as_bytes() {
                [b'"', ..] => break,
                [b'\\', b'n', ..] => ('\n', 2),
                [b'\\', b't', ..] => ('\t', 2),
                [b'\\', c @ (b'"' | b'\\'), ..] => (char::from(*c), 2),
                [b'\\', ..] => ('\\', 1),
                _ => {
                    let hint = "close it with `\"` on the same line";
                    return Err(Error::new(self.span_from(start), "this string never ends", hint));
                }
            };
            text.push(c);
            self.take(bytes);
        }
        self.take(1);
        Ok(Value::Text(Rc::new(text)))
    }

    /// `.5` is a number, but in `l.5` the point selects.
    fn at_leading_point(&self) -> bool {
        let selects = self.text[..self.at].ends_with(|c| continues_word(c) || ")]}".contains(c));
        !selects && matches!(self.rest().as_bytes(), [b'.', b'0'..=b'9', ..])
    }

    fn hexadecimal(&mut self) -> Option<i64> {
        let rest = self.rest().strip_prefix("0x").or_else(|| self.rest().strip_prefix("0X"))?;
        let digits = &rest[..rest.find(|c| !continues_word(c)).unwrap_or(rest.len())];
        i64::from_str_radix(digits, 16).ok().inspect(|_| self.at += "0x".len() + digits.len())
    }

    fn number(&mut self) -> Value {
        let start = self.at;
        let before = &self.text[..start];
        let is_selector = before.ends_with('.') && !self.rest().starts_with('.');
        self.take_while(|c| c.is_ascii_digit());
        if !is_selector {
            let rest = self.rest();
            if let Some(after) = rest.strip_prefix('.')
                && !rest.starts_with("...")
                && (!after.starts_with(starts_word) || exponent_lead(after).is_some())
            {
                self.take(1);
                self.take_while(|c| c.is_ascii_digit());
            }
            if let Some(bytes) = exponent_lead(self.rest()) {
                self.take(bytes);
                self.take_while(|c| c.is_ascii_digit());
            }
        }
        let digits = &self.text[start..self.at];
        let float = || Value::Float(digits.parse().expect("only a float's characters were taken"));
        digits.parse().map_or_else(|_| float(), Value::Int)
    }

    /// Blank lines vanish, and so does a line's end before `{` or inside `} else {`.
    fn push(&mut self, token: Token) {
        let tokens = &mut self.tokens;
        let ends_line = |token: &Token| token.is(";");
        if ends_line(&token) && tokens.last().is_some_and(ends_line) {
            return;
        }
        if token.is("{") {
            tokens.pop_if(|last| ends_line(last));
            if let [.., close, end, word] = &tokens[..]
                && close.is("}")
                && ends_line(end)
                && word.is("else")
            {
                tokens.remove(tokens.len() - 2);
            }
        }
        tokens.push(token);
    }
}

/// The length of the `e` and sign with which an exponent starts.
fn exponent_lead(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'e' | b'E', b'0'..=b'9', ..] => Some(1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => Some(2),
        _ => None,
    }
}

pub(crate) fn pair_braces(mut tokens: Vec<Token>) -> Result<Vec<Token>> {
    let mut braces = Vec::new();
    let mut brackets = 0_usize;
    for at in 0..tokens.len() {
        let Token { value: Value::Symbol(mark), span, .. } = &tokens[at] else { continue };
        let span = *span;
        match &**mark {
            "(" | "[" => brackets += 1,
            ")" | "]" => brackets = brackets.saturating_sub(1),
            ";" => brackets = 0,
            "{" => braces.push(at),
            "}" => {
                let stray = || Error::new(span, "this `}` closes nothing", "remove it, or add `{`");
                let open = braces.pop().ok_or_else(stray)?;
                tokens[open].skip = (at - open) as u32;
            }
            _ => {}
        }
        if brackets + braces.len() > BRACKETS {
            let message = format!("brackets are nested deeper than the limit of {BRACKETS}");
            return Err(Error::new(span, message, "split the statement into several"));
        }
    }
    match braces.pop() {
        Some(open) => Err(Error::new(tokens[open].span, "this `{` is never closed", "add `}`")),
        None => Ok(tokens),
    }
}
