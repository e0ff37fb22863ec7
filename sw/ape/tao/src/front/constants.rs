//! `constant`, its overriding by `--set`, and the other numbers that must be known when compiling.

use std::collections::{BTreeMap, BTreeSet};

use troop_zz::{Call, Diagnostic, Error, Result, Token, Value};

use super::kernel::{Kernel, name};
use super::names::{Meaning, suggestion};
use super::operand::{Number, Operand, term_of};

/// Constants that a hint lists.
const LISTED: usize = 20;

/// What `--set` asks for.
pub struct Settings {
    /// By name, the text of a finite number.
    values: BTreeMap<String, String>,
    /// The program's own constants.
    declared: BTreeSet<String>,
    /// The last setting that turned an integer into a real.
    made_real: Option<String>,
}

impl Settings {
    pub fn new(constants: &[(String, String)]) -> Result<Self, Diagnostic> {
        let mut values = BTreeMap::new();
        for (name, value) in constants {
            let fits = |wide: f64| (wide as f32).is_finite() && (wide as f32 != 0.0 || wide == 0.0);
            if !value.trim().parse().is_ok_and(fits) {
                let message = format!("--set {name}={value}: `{value}` is not a number of 32 bits");
                return Err(Diagnostic::new(
                    message,
                    "write an integer or a real, as in 16 or 0.25",
                ));
            }
            values.insert(name.trim().to_lowercase(), value.trim().to_owned());
        }
        Ok(Self { values, declared: BTreeSet::new(), made_real: None })
    }

    /// The hint for a real that stands where an integer must.
    pub fn why_not_integer(&self) -> String {
        match &self.made_real {
            Some(setting) => format!(
                "`--set {setting}` has made an integer constant real; write it with digits alone"
            ),
            None => "integers live on the Z-CPU, and cannot be made from the nodes' numbers".into(),
        }
    }
}

impl Kernel {
    pub fn constant(&mut self, call: &Call) -> Result<()> {
        let (word, expression) = (&call.arguments[0], &call.arguments[1]);
        let name = name(word)?;
        let number = match self.numeric(expression)? {
            Number::Int(id) if self.build.int_value(id).is_some() => {
                Number::Int(self.named_integer(id))
            }
            Number::Real(id) => {
                let full = self.build.full_value(id).ok_or_else(|| unknown(expression))?;
                let value = self.build.real_value(id).unwrap_or(full as f32);
                Number::Real(self.build.constant(value, full))
            }
            Number::Int(_) => return Err(unknown(expression)),
            Number::Complex(..) => {
                let hint = "name its two parts, or use a variable";
                return Err(Error::new(expression.span, "a constant cannot be complex", hint));
            }
        };
        let number = match self.setting(word, number)? {
            Some(setting) => setting,
            None => check_even(expression).map(|()| number)?,
        };
        self.define(call, name, Meaning::Value(number.into()), word.span)
    }

    /// What `--set` puts in the place of `declared`: a real, unless both are written as integers.
    fn setting(&mut self, word: &Token, declared: Number) -> Result<Option<Number>> {
        let name = name(word)?;
        if !self.names.is_global() {
            return Ok(None);
        }
        self.settings.declared.insert(name.to_string());
        let Some(text) = self.settings.values.get(&**name) else { return Ok(None) };
        if let Number::Int(_) = declared {
            if let Ok(whole) = text.parse() {
                return Ok(Some(Number::Int(self.build.integer(whole))));
            }
            if !text.contains(['.', 'e', 'E']) {
                let message =
                    format!("--set {name}={text}: that does not fit in an integer's 32 bits");
                return Err(Error::new(word.span, message, format!("for a real, write {text}.0")));
            }
            self.settings.made_real = Some(format!("{name}={text}"));
        }
        let both = text.parse().ok().zip(text.parse().ok());
        Ok(both.map(|(real, full)| Number::Real(self.build.constant(real, full))))
    }

    /// Refuses a `--set` that no constant took.
    pub fn check_settings(&self) -> Result<(), Diagnostic> {
        let Settings { values, declared, .. } = &self.settings;
        let Some(name) = values.keys().find(|name| !declared.contains(*name)) else {
            return Ok(());
        };
        let known = || declared.iter().map(String::as_str);
        let hint = match (name.as_str(), suggestion(name, known())) {
            ("nx" | "ny" | "nz" | "nodes", _) => "choose the mesh with --mesh".into(),
            (_, Some(near)) => near,
            _ if declared.is_empty() => "it declares no constants".into(),
            _ => format!("its constants: {}", known().take(LISTED).collect::<Vec<_>>().join(", ")),
        };
        Err(Diagnostic::new(format!("--set {name}: the program has no constant `{name}`"), hint))
    }

    pub fn extent(&mut self, token: &Token) -> Result<u32> {
        let id = self.integer(token)?;
        let extent = self.build.int_value(id).ok_or_else(|| unknown(token))?;
        check_even(token)?;
        u32::try_from(extent).ok().filter(|&extent| extent > 0).ok_or_else(|| {
            let message = format!("an extent must be at least 1, and this is {extent}");
            Error::new(token.span, message, "`v[n]` declares n elements, from 0 to n - 1")
        })
    }

    /// The error that this call becomes in a constant or an extent, if it divides unevenly.
    pub fn uneven_division(&self, call: &Call) -> Option<Error> {
        let [dividend, operator, divisor] = call.arguments else { return None };
        let Some(&Operand::Number(Number::Int(id))) = self.peek(&divisor.value) else {
            return None;
        };
        let extent = self.names.extent_name(id).filter(|_| operator.text() == "/")?;
        let known = self.known_number(&dividend.value);
        let &Value::Int(size) = known.as_ref().unwrap_or(&dividend.value) else { return None };
        let (nodes, mesh) = (self.build.int_value(id)?, self.build.tree.options.mesh);
        (size % i64::from(nodes) != 0).then(|| {
            let message = format!(
                "the mesh {mesh} does not divide the grid: {size} is not a multiple of {extent} = {nodes}"
            );
            Error::new(call.span, message, "choose another mesh with --mesh, or another size with --set")
        })
    }

    /// A constant, as Zz's own number.
    pub fn known_number(&self, value: &Value) -> Option<Value> {
        match *self.peek(value)? {
            Operand::Number(Number::Int(id)) => Some(Value::Int(self.build.int_value(id)?.into())),
            // By way of its shortest digits, so that 0.1 is Zz's 0.1.
            Operand::Number(Number::Real(id)) => {
                self.build.real_value(id)?.to_string().parse().ok().map(Value::Float)
            }
            _ => None,
        }
    }
}

fn unknown(token: &Token) -> Error {
    let hint = "build it from numbers and constants alone";
    Error::new(token.span, "this must be known when the program is compiled", hint)
}

fn check_even(token: &Token) -> Result<()> {
    term_of(&token.value).and_then(|term| term.uneven.clone()).map_or(Ok(()), Err)
}
