//! Reads statements and runs their actions.

use std::path::Path;
use std::rc::Rc;

use crate::grammar::{Action, Argument, Bead, Grammar, Rule, Syntagma, Treatment};
use crate::limits::{BRACKETS, Budget, EXPANSIONS, SOURCE_BYTES};
use crate::parser::{Chart, Parser, Reading, Step};
use crate::source::Sources;
use crate::value::span_of;
use crate::variables::Variables;
use crate::{Call, Error, Host, List, Result, Span, Token, Value, lexer};

/// A grammar, its variables, and the host that its rules call.
pub struct Engine<'h> {
    pub(crate) host: &'h mut dyn Host,
    pub(crate) grammar: Grammar,
    pub(crate) variables: Variables,
    pub(crate) sources: Sources,
    pub(crate) budget: Budget,
    pub(crate) printed: String,
    /// What `/return` gave, while the blocks around it wind up.
    pub(crate) returned: Option<Token>,
    /// Where the rules whose actions are running were used, outermost first.
    pub(crate) expansions: Vec<Span>,
    /// The `/include` statements that are running, outermost first.
    pub(crate) includes: Vec<Span>,
    chart: Chart,
    stat: Syntagma,
    depth: usize,
}

impl<'h> Engine<'h> {
    /// An engine that knows only Zz's own statements.
    pub fn new(host: &'h mut dyn Host) -> Self {
        let mut grammar = Grammar::new();
        let mut engine = Self {
            host,
            stat: grammar.syntagma(&"stat".into()),
            grammar,
            variables: Variables::new(),
            sources: Sources::default(),
            budget: Budget::new(),
            printed: String::new(),
            returned: None,
            expansions: Vec::new(),
            includes: Vec::new(),
            chart: Chart::default(),
            depth: 0,
        };
        engine.state_own_rules().expect("Zz's own rules are well formed");
        engine
    }

    /// Reads a user's source. Files that it includes are found beside `path`.
    pub fn read(&mut self, text: &str, path: &Path) -> Result<()> {
        self.sources.user_bytes += text.len();
        if self.sources.user_bytes > SOURCE_BYTES {
            let start = self.sources.add("", path, false).base;
            let span = self.includes.last().copied().unwrap_or(Span { start, end: start });
            let message =
                format!("the source is larger than the limit of {} MiB", SOURCE_BYTES >> 20);
            return Err(Error::new(
                span,
                message,
                "included files count; keep data in files of its own",
            ));
        }
        let tokens = self.load(text, path, false)?;
        self.run(&tokens)
    }

    /// Reads a library, unless one of that name has been read.
    pub fn read_library(&mut self, text: &str, name: &str) -> Result<()> {
        let path = format!("<{name}>");
        if self.sources.has_library(path.as_ref()) {
            return Ok(());
        }
        let tokens = self.load(text, path.as_ref(), true)?;
        // The user's local variables must not be substituted into the library's rules.
        let outer = self.variables.enter(None);
        let outcome = self.run(&tokens);
        self.variables.leave(outer);
        outcome
    }

    /// All that `/print`, `/rules` and `/param` have printed.
    pub fn printed(&self) -> &str {
        &self.printed
    }

    /// The texts read so far.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Ends the reading, and frees the host. Gives the texts read and all that was printed.
    pub fn finish(self) -> (Sources, String) {
        (self.sources, self.printed)
    }

    pub(crate) fn load(&mut self, text: &str, path: &Path, is_library: bool) -> Result<Vec<Token>> {
        let source = self.sources.add(text, path, is_library);
        let tokens = lexer::split(&source.text, source.base, self.host.folds_case())?;
        let tokens = lexer::pair_braces(tokens)?;
        self.budget.grant(tokens.len());
        Ok(tokens)
    }

    /// Runs statements in the current frame, until they end or one returns.
    pub(crate) fn run(&mut self, mut tokens: &[Token]) -> Result<()> {
        while let Some(first) = tokens.first().filter(|_| self.returned.is_none()) {
            let mut length = 1;
            if !first.is(";") {
                let reading = self.parse(tokens, self.stat)?;
                length = reading.end;
                self.evaluate(tokens, reading)?;
            }
            tokens = &tokens[length..];
        }
        Ok(())
    }

    pub(crate) fn parse(&mut self, tokens: &[Token], goal: Syntagma) -> Result<Reading> {
        let Self { grammar, variables, host, sources, chart, .. } = self;
        let reading =
            Parser { grammar, variables, host: &**host, sources, tokens, chart }.parse(goal);
        self.budget.spend(self.chart.steps, tokens[0].span)?;
        reading
    }

    pub(crate) fn evaluate(&mut self, tokens: &[Token], reading: Reading) -> Result<Token> {
        if self.depth == EXPANSIONS {
            return Err(Error::new(
                span_of(&tokens[..reading.end]).unwrap_or_default(),
                format!("runaway expansion: nested deeper than the limit of {EXPANSIONS}"),
                "look for a rule that expands into itself",
            ));
        }
        self.depth += 1;
        let value = self.run_steps(tokens, reading.steps);
        self.depth -= 1;
        value
    }

    fn run_steps(&mut self, tokens: &[Token], steps: Vec<Step>) -> Result<Token> {
        let span = |range: &std::ops::Range<usize>| {
            span_of(&tokens[range.clone()]).unwrap_or(tokens[range.start.saturating_sub(1)].span)
        };
        let mut stack = Vec::with_capacity(8);
        for step in steps {
            let token = match step {
                Step::Push(token) => token,
                Step::Braces { range, capture } => {
                    self.list(&tokens[range.start + 1..range.end - 1], capture, span(&range))?
                }
                Step::Text(range, Treatment::Run) => {
                    self.run(&tokens[range.clone()])?;
                    Token::new(Value::Nothing, span(&range))
                }
                Step::Text(range, _) => self.list(&tokens[range.clone()], false, span(&range))?,
                Step::Apply(rule, range) => self.apply(&rule, &mut stack, span(&range))?,
            };
            stack.push(token);
        }
        Ok(stack.pop().unwrap_or_default())
    }

    /// Makes a list, substituting local variables if `capture`.
    pub(crate) fn list(&mut self, tokens: &[Token], capture: bool, span: Span) -> Result<Token> {
        self.budget.spend(tokens.len(), span)?;
        let copy =
            |token| if capture { self.variables.capture(token) } else { Token::clone(token) };
        let list = List::new(tokens.iter().map(copy), self.variables.home());
        Ok(Token::new(checked_list(Rc::new(list), span)?, span))
    }

    /// Replaces the values of a rule's beads, on top of the stack, by the value of its action.
    fn apply(&mut self, rule: &Rule, stack: &mut Vec<Token>, span: Span) -> Result<Token> {
        let base = stack.len() - rule.beads.len();
        let better = self.overload(rule, &stack[base..]);
        let rule = better.as_deref().unwrap_or(rule);
        let mut collect = |arguments: &[Argument]| {
            let fetch = |argument: &Argument| match argument {
                Argument::Bead(bead) => stack[base + bead].clone(),
                Argument::Constant(token) => Token { span, ..token.clone() },
            };
            let arguments: Vec<Token> = arguments.iter().map(fetch).collect();
            stack.truncate(base);
            arguments
        };
        let token = match &rule.action {
            Action::Builtin(builtin, arguments) => builtin(self, &mut collect(arguments), span)?,
            Action::Kernel(procedure, arguments) => {
                let call = Call {
                    arguments: &collect(arguments),
                    span,
                    sources: &self.sources,
                    expansions: &self.expansions,
                };
                Token::new(self.host.call(*procedure, &call)?, span)
            }
            Action::Block(body) => self.expand(rule, body, stack.split_off(base), span)?,
            Action::StandIn => self.stand_down(rule, &stack.split_off(base), span)?,
        };
        Ok(Token { span, ..token })
    }

    fn expand(
        &mut self,
        rule: &Rule,
        body: &List,
        values: Vec<Token>,
        span: Span,
    ) -> Result<Token> {
        let mut bound = Vec::new();
        for (bead, mut token) in rule.beads.iter().zip(values) {
            if let Bead::Named { syntagma, name, treatment } = bead {
                if let (Treatment::Quote, Value::List(text)) = (treatment, &token.value) {
                    token = self.list(text.tokens(), true, token.span)?;
                } else if *treatment == Treatment::Evaluate {
                    token.via = Some(*syntagma);
                }
                bound.push((name.clone(), token));
            }
        }
        let outer = self.variables.enter(None);
        for (name, token) in bound {
            self.variables.set_local(name, token);
        }
        self.expansions.push(span);
        let pending = self.returned.take();
        let outcome = self.run(body.tokens());
        let returned = std::mem::replace(&mut self.returned, pending);
        self.expansions.pop();
        self.variables.leave(outer);
        outcome.map(|()| returned.unwrap_or_default()).map_err(|mut error| {
            error.0.expansions.push((span, rule.text.clone()));
            error
        })
    }
}

/// A list as a value, unless it is too deep to print or to free.
pub(crate) fn checked_list(list: Rc<List>, span: Span) -> Result<Value> {
    if list.depth > BRACKETS {
        let message = format!("lists are nested deeper than the limit of {BRACKETS}");
        return Err(Error::new(span, message, "join lists with `&` instead of nesting them"));
    }
    Ok(Value::List(list))
}
