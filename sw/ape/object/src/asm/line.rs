//! The tokens of one line, read from left to right.

use troop_zz::{Error, Name, Result, Span, Token, Value};

pub struct Line<'a> {
    pub rest: &'a [Token],
    /// The last token taken.
    pub last: Span,
}

impl Line<'_> {
    /// The spelling of the token so many places ahead.
    pub fn peek(&self, ahead: usize) -> &str {
        self.rest.get(ahead).map_or("", |token| token.value.as_word())
    }

    /// Takes the next token, if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&Token) -> Option<T>) -> Option<T> {
        let (next, rest) = self.rest.split_first()?;
        read(next).inspect(|_| (self.rest, self.last) = (rest, next.span))
    }

    pub fn skip(&mut self, word: &str) -> bool {
        self.take(|token| (token.value.as_word() == word).then_some(())).is_some()
    }

    /// The error for a line that does not go on with `wanted`.
    pub fn expected(&self, wanted: &str) -> Error {
        let (span, place) =
            self.rest.first().map_or((self.last, "after this"), |it| (it.span, "here"));
        Error::new(span, format!("expected {wanted} {place}"), "`troop disasm` shows examples")
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        if self.skip(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub fn try_name(&mut self) -> Option<Name> {
        self.take(|token| match &token.value {
            Value::Name(name) => Some(name.clone()),
            _ => None,
        })
    }

    /// A name, with any parts that dots join to it, as in `and_xor.9`.
    pub fn name(&mut self) -> Result<String> {
        let mut name = self.try_name().ok_or_else(|| self.expected("a name"))?.to_string();
        let start = self.last;
        while let [dot, part @ Token { value: Value::Name(_) | Value::Int(_), .. }, rest @ ..] =
            self.rest
            && dot.value.as_word() == "."
            && self.last.touches(dot.span)
        {
            name = format!("{name}.{}", part.value);
            (self.rest, self.last) = (rest, start.to(part.span));
        }
        Ok(name)
    }

    /// A name and the colon after it, or else nothing is taken.
    pub fn label(&mut self) -> Option<(String, Span)> {
        let mut ahead = Line { ..*self };
        let label = (ahead.name().ok()?, ahead.last);
        ahead.skip(":").then(|| *self = ahead).map(|()| label)
    }

    pub fn try_text(&mut self) -> Option<String> {
        self.take(|token| match &token.value {
            Value::Text(text) => Some(text.to_string()),
            _ => None,
        })
    }

    pub fn text(&mut self) -> Result<String> {
        self.try_text().ok_or_else(|| self.expected("a string"))
    }

    pub fn is_at_number(&self) -> bool {
        matches!(self.rest.first(), Some(Token { value: Value::Int(_), .. })) || self.peek(0) == "-"
    }

    /// A number from 0 to `most`.
    pub fn number(&mut self, most: u32) -> Result<u32> {
        let fits = |token: &Token| match token.value {
            Value::Int(number) => u32::try_from(number).ok().filter(|&it| it <= most),
            _ => None,
        };
        self.take(fits).ok_or_else(|| self.expected(&format!("a number from 0 to {most}")))
    }

    /// The 32 bits of an integer or of a real, which may have a sign.
    pub fn bits(&mut self) -> Result<u32> {
        let sign = if self.skip("-") { -1 } else { 1 };
        let bits = self.take(|token| match token.value {
            Value::Int(number) => {
                let number = number.checked_mul(sign)?;
                (i32::MIN.into()..=u32::MAX.into()).contains(&number).then_some(number as u32)
            }
            Value::Float(number) => {
                Some((number * sign as f64) as f32).filter(|it| it.is_finite()).map(f32::to_bits)
            }
            _ => None,
        });
        bits.ok_or_else(|| self.expected("a number of 32 bits"))
    }

    /// Items with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.skip(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Extents in brackets, or none.
    pub fn shape(&mut self) -> Result<Vec<u32>> {
        if !self.skip("[") {
            return Ok(Vec::new());
        }
        let shape = self.list(|line| line.number(u32::MAX))?;
        self.expect("]").map(|()| shape)
    }

    /// One of the things that have these names.
    pub fn choose<T: Copy, S: AsRef<str>>(
        &mut self,
        what: &str,
        all: &[T],
        name: impl Fn(T) -> S,
    ) -> Result<T> {
        let word = self.name().map_err(|_| self.expected(what))?;
        all.iter().copied().find(|&it| name(it).as_ref() == word).ok_or_else(|| {
            let names: Vec<_> = all.iter().map(|&it| name(it)).collect();
            let names: Vec<_> = names.iter().map(S::as_ref).collect();
            let hint = match troop_zz::closest(&word, names.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("there are {}", names.join(", ")),
            };
            Error::new(self.last, format!("`{word}` is not {what}"), hint)
        })
    }
}
