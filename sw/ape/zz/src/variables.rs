//! Zz variables.
//!
//! A local variable is substituted when an inner block is defined. The token keeps the variable's
//! name, though, so the block can still assign to it: an assignment made since the block began to
//! run outranks the value that was substituted.

use rustc_hash::FxHashMap;

use crate::{Name, Token};

/// Names the frame of a running action. It goes stale when that action ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Home {
    index: u32,
    opened: u32,
}

struct Binding {
    token: Token,
    assigned: u32,
}

#[derive(Default)]
struct Frame {
    locals: FxHashMap<Name, Binding>,
    opened: u32,
}

/// What [`Variables::leave`] goes back to.
pub(crate) struct Outer {
    frames: usize,
    current: usize,
    since: u32,
}

pub(crate) struct Variables {
    globals: FxHashMap<Name, Binding>,
    frames: Vec<Frame>,
    current: usize,
    /// Counts assignments and frames, to tell which came first.
    clock: u32,
    /// When the running block began.
    since: u32,
}

impl Variables {
    pub fn new() -> Self {
        let frames = vec![Frame::default()];
        Self { globals: FxHashMap::default(), frames, current: 0, clock: 0, since: 0 }
    }

    pub fn home(&self) -> Home {
        Home { index: self.current as u32, opened: self.frames[self.current].opened }
    }

    /// Begins a block in the frame where it was written, or in a new one if there is none.
    pub fn enter(&mut self, home: Option<Home>) -> Outer {
        let outer = Outer { frames: self.frames.len(), current: self.current, since: self.since };
        self.since = self.tick();
        let alive = |home: &Home| {
            self.frames.get(home.index as usize).is_some_and(|frame| frame.opened == home.opened)
        };
        self.current = home.filter(alive).map_or(self.frames.len(), |home| home.index as usize);
        if self.current == self.frames.len() {
            self.frames.push(Frame { locals: FxHashMap::default(), opened: self.since });
        }
        outer
    }

    pub fn leave(&mut self, outer: Outer) {
        self.frames.truncate(outer.frames);
        (self.current, self.since) = (outer.current, outer.since);
    }

    fn tick(&mut self) -> u32 {
        self.clock += 1;
        self.clock
    }

    pub fn set_local(&mut self, name: Name, token: Token) {
        let assigned = self.tick();
        self.frames[self.current].locals.insert(name, Binding { token, assigned });
    }

    pub fn local(&self, name: &Name) -> Option<Token> {
        self.frames[self.current].locals.get(name).map(|bound| bound.token.clone())
    }

    /// Gives a loop's variable what [`local`](Self::local) found before the loop.
    pub fn restore(&mut self, name: &Name, before: Option<Token>) {
        match before {
            Some(token) => self.set_local(name.clone(), token),
            None => drop(self.frames[self.current].locals.remove(name)),
        }
    }

    pub fn set_global(&mut self, name: Name, token: Token) {
        let assigned = self.tick();
        self.frames[self.current].locals.remove(&name);
        self.globals.insert(name, Binding { token, assigned });
    }

    /// The token as it reads now.
    pub fn resolve(&self, token: &Token) -> Token {
        self.substitute(token, Some(&self.globals))
    }

    /// The token as it goes into a block that is being defined.
    pub fn capture(&self, token: &Token) -> Token {
        self.substitute(token, None)
    }

    /// A list's element as it reads now. Its locals were substituted when the list was made.
    pub fn resolve_element(&self, token: Token) -> Token {
        let global = token.word().filter(|_| token.variable.is_none());
        global.and_then(|name| self.globals.get(name)).map_or(token, |bound| bound.token.clone())
    }

    fn substitute(&self, token: &Token, globals: Option<&FxHashMap<Name, Binding>>) -> Token {
        let Some(name) = token.word() else { return token.clone() };
        let binding = self.frames[self.current].locals.get(name).or_else(|| globals?.get(name));
        match binding.filter(|bound| token.variable.is_none() || bound.assigned > self.since) {
            Some(bound) => {
                Token { span: token.span, variable: Some(name.clone()), ..bound.token.clone() }
            }
            None => token.clone(),
        }
    }

    /// Every visible variable, with the sign that assigned it, in order of name.
    pub fn visible(&self) -> Vec<(&str, &'static str, &Token)> {
        let locals = self.frames[self.current].locals.iter().map(|entry| (entry, "="));
        let all = locals.chain(self.globals.iter().map(|entry| (entry, ":=")));
        let mut all: Vec<_> = all.map(|((name, to), sign)| (&**name, sign, &to.token)).collect();
        all.sort_by_key(|(name, ..)| *name);
        all
    }
}
