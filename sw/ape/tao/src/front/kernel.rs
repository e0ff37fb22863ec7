//! What the compiler knows while it reads, and the procedures that Zz rules may call.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use troop_zz::{Call, Diagnostic, Error, Host, Name, Result, Span, Token, Value};

use super::blocks::{Block, Kind};
use super::build::Builder;
use super::calls::{Request, Signature};
use super::constants::Settings;
use super::lattice::Lattice;
use super::names::{Meaning, Names};
use super::operand::{Number, Operand};
use super::types::Type;
use super::{PRELUDES, advice};
use crate::Options;
use crate::tree::{Action, Location, Tree, TypeId, VariableId};

pub struct Kernel {
    pub build: Builder,
    pub names: Names,
    pub settings: Settings,
    pub lattice: Lattice,
    /// The main program.
    pub outermost: Block,
    /// The blocks that are open within it, innermost last.
    pub blocks: Vec<Block>,
    /// One for each of the tree's subroutines.
    pub signatures: Vec<Signature>,
    /// The calls read so far.
    pub requests: Vec<Request>,
    /// The variables that some statement assigns.
    pub changed: FxHashSet<VariableId>,
    /// The copies that `fetch` has made.
    pub fetched: FxHashSet<VariableId>,
    /// The types that the tree has.
    pub described: FxHashMap<*const Type, (Rc<Type>, TypeId)>,
    /// For a type, itself and the one of the other precision.
    pub counterparts: FxHashMap<*const Type, (Rc<Type>, Rc<Type>)>,
    /// The loops that set each number of an array, by their counters, with its words.
    pub element_loops: FxHashMap<VariableId, u32>,
    pub spans: FxHashMap<Location, Span>,
}

/// Each library's name and text.
pub const LIBRARIES: &[(&str, &str)] = &[
    ("lattice", include_str!("../../lib/lattice.zz")),
    ("qcd", include_str!("../../lib/qcd.zz")),
    ("gauge", include_str!("../../lib/gauge.zz")),
    ("quarks", include_str!("../../lib/quarks.zz")),
];

enum Procedure {
    Statement(fn(&mut Kernel, &Call) -> Result<()>),
    Expression(fn(&mut Kernel, &Call) -> Result<Operand>),
    Token(fn(&mut Kernel, &Call) -> Result<Value>),
}

/// Each procedure's name and number of arguments.
const PROCEDURES: &[(&str, usize, Procedure)] = {
    use Procedure::{Expression, Statement};
    &[
        ("constant", 2, Statement(Kernel::constant)),
        ("declare", 3, Statement(Kernel::declare)),
        ("matrix", 3, Statement(Kernel::matrix)),
        ("record", 1, Statement(Kernel::record)),
        ("subroutine", 2, Statement(Kernel::subroutine)),
        ("assign", 2, Statement(Kernel::assign)),
        ("call", 2, Statement(Kernel::request)),
        ("write", 1, Statement(Kernel::write)),
        ("assert", 2, Statement(Kernel::assert)),
        ("pause", 0, Statement(|it, call| it.emit(call, Action::Pause))),
        ("stop", 0, Statement(|it, call| it.emit(call, Action::Stop))),
        ("leave", 1, Statement(Kernel::leave)),
        ("trap", 2, Statement(Kernel::trap)),
        ("timer", 1, Statement(Kernel::timer)),
        ("seed", 1, Statement(Kernel::seed)),
        ("file", 3, Statement(Kernel::file)),
        ("external", 2, Statement(Kernel::external)),
        ("count", 4, Statement(Kernel::count)),
        ("open_while", 0, Statement(|it, call| it.open(call, Kind::While(None), Some(true)))),
        ("repeat", 1, Statement(Kernel::repeat)),
        ("where", 1, Statement(Kernel::open_where)),
        ("elsewhere", 0, Statement(Kernel::elsewhere)),
        ("first_arm", 0, Statement(Kernel::first_arm)),
        ("next_arm", 0, Statement(Kernel::next_arm)),
        ("last_arm", 0, Statement(Kernel::last_arm)),
        ("arm", 1, Statement(Kernel::arm)),
        ("open_brace", 0, Statement(|it, call| it.open(call, Kind::Braces, Some(true)))),
        ("close", 1, Statement(Kernel::close)),
        ("lattice", 1, Statement(Kernel::lattice)),
        ("sweep", 3, Statement(Kernel::sweep)),
        ("check_step", 1, Statement(Kernel::check_step)),
        ("shifted", 3, Expression(Kernel::shifted)),
        ("relay", 3, Expression(Kernel::relay)),
        ("site", 3, Expression(Kernel::site)),
        ("on_every_node", 3, Expression(Kernel::on_every_node)),
        ("edges", 2, Statement(Kernel::edges)),
        ("edged", 4, Expression(Kernel::edged)),
        ("edge_factor", 1, Expression(Kernel::edge_factor)),
        ("like_edges", 2, Expression(Kernel::have_like_edges)),
        ("open_each", 2, Statement(Kernel::open_each)),
        ("close_each", 0, Statement(Kernel::close_each)),
        ("result", 1, Expression(Kernel::result)),
        ("own_extent", 2, Procedure::Token(Kernel::own_extent)),
        ("total", 2, Expression(Kernel::total)),
        ("work_field", 2, Expression(Kernel::work_field)),
        ("are_same", 2, Expression(Kernel::are_same)),
        ("double", 1, Procedure::Token(Kernel::double_type)),
        ("promoted", 2, Expression(|it, call| it.temporary(call, call.arguments))),
        ("digits", 1, Expression(|it, call| it.digits(&call.arguments[0]))),
        ("bracket", 1, Expression(Kernel::bracket)),
        ("literal", 1, Procedure::Token(Kernel::literal)),
        ("operate", 3, Expression(Kernel::operate)),
        ("sign", 2, Expression(Kernel::sign)),
        ("relate", 3, Expression(Kernel::relate)),
        ("connect", 3, Expression(Kernel::connect)),
        ("invert", 1, Expression(Kernel::invert)),
        ("function", 2, Expression(Kernel::function)),
        ("index", 2, Expression(Kernel::index)),
        ("entry", 2, Expression(Kernel::entry)),
        ("field", 2, Expression(Kernel::field)),
        ("conjugate", 1, Expression(Kernel::conjugate)),
    ]
};

impl Kernel {
    pub fn new(options: &Options, is_module: bool) -> Result<Self, Diagnostic> {
        let mut build = Builder::new(Tree::new(options.clone(), is_module));
        Ok(Self {
            names: Names::new(&mut build),
            build,
            settings: Settings::new(&options.constants)?,
            lattice: Lattice::default(),
            outermost: Block::outermost(),
            blocks: Vec::new(),
            signatures: Vec::new(),
            requests: Vec::new(),
            changed: FxHashSet::default(),
            fetched: FxHashSet::default(),
            described: FxHashMap::default(),
            counterparts: FxHashMap::default(),
            element_loops: FxHashMap::default(),
            spans: FxHashMap::default(),
        })
    }

    /// The place in the user's text that is to blame for `span`.
    pub fn locate(&mut self, call: &Call, span: Span) -> Location {
        let span = call.origin(span);
        let position = call.position(span);
        let file = position.file.saturating_sub(PRELUDES) as u32;
        let at = Location { file, line: position.line as u32, column: position.column as u32 };
        self.spans.entry(at).or_insert(span);
        at
    }

    /// Declares a name. A library's own go with the built-in ones, which the user may hide.
    pub fn define(&mut self, call: &Call, name: &Name, meaning: Meaning, span: Span) -> Result<()> {
        let line = (!call.is_librarys_own()).then(|| self.locate(call, span).line);
        self.names.define(name, meaning, span, line)
    }

    /// An error that is found after its statement was read.
    pub fn error_at(&self, at: Location, message: String, hint: impl Into<String>) -> Error {
        Error::new(self.spans[&at], message, hint)
    }
}

impl Host for Kernel {
    fn folds_case(&self) -> bool {
        true
    }

    fn procedure(&self, name: &str) -> Option<(usize, usize)> {
        let number = PROCEDURES.iter().position(|(known, ..)| *known == name)?;
        Some((number, PROCEDURES[number].1))
    }

    fn call(&mut self, procedure: usize, call: &Call) -> Result<Value> {
        let value = match &PROCEDURES[procedure] {
            (name, _, Procedure::Statement(run)) => {
                let is_field = matches!(*name, "declare" | "close");
                if let (Kind::Record { name, .. }, false) = (&self.block().kind, is_field) {
                    let message = format!("the record `{name}` can hold only fields");
                    return Err(Error::new(
                        call.span,
                        message,
                        "close the record with `end` first",
                    ));
                }
                run(self, call).map(|()| Value::Nothing)
            }
            (.., Procedure::Expression(run)) => {
                let operand = match run(self, call)? {
                    Operand::Number(Number::Complex(re, im)) => {
                        let [re, im] = self.build.alike([re, im]);
                        Number::Complex(re, im).into()
                    }
                    other => other,
                };
                Ok(Value::Host(Rc::new(self.term(operand, call)?)))
            }
            (.., Procedure::Token(run)) => run(self, call),
        }?;
        self.lattice.shows_mesh |= self.names.has_read_mesh.take() && !call.is_librarys_own();
        self.check_promotions().map(|()| value)
    }

    fn libraries(&self) -> &'static [(&'static str, &'static str)] {
        LIBRARIES
    }

    fn operands(&self, syntagma: &str) -> Option<[&'static str; 3]> {
        Some(match syntagma {
            "stat" => ["fact", "expr", "expr"],
            "expr" | "tao_not" | "tao_sum" => ["tao_sum", "expr", "term"],
            "term" => ["term", "expr", "fact"],
            "tao_signed" | "fact" => ["fact", "expr", "fact"],
            _ => return None,
        })
    }

    fn is_type(&self, syntagma: &Name) -> bool {
        self.names.find(syntagma).is_some_and(|entry| matches!(entry.meaning, Meaning::Type(_)))
    }

    fn tag(&self, value: &Value) -> Option<Name> {
        self.tag_of(value)
    }

    fn examine(&self, operand: &Token) -> Result<()> {
        match &operand.value {
            Value::Name(name) => self.named(name, operand.span).map(drop),
            _ => Ok(()),
        }
    }

    fn number(&self, value: &Value) -> Option<Value> {
        if let Value::Name(name) = value {
            self.names.note_read(name);
        }
        self.known_number(value)
    }

    fn expression(&self) -> Option<&'static str> {
        Some("expr")
    }

    fn extension_point(&self, syntagma: &str) -> Option<&'static str> {
        (syntagma == "expr").then_some("tao_sum")
    }

    fn advise(&self, read: &[Token], next: Option<&Value>) -> Option<String> {
        advice::advise(&self.names, read, next)
    }

    fn describe(&self, syntagma: &str) -> Option<&'static str> {
        advice::describe(syntagma)
    }
}

pub fn name(token: &Token) -> Result<&Name> {
    match &token.value {
        Value::Name(name) => Ok(name),
        other => {
            let message = format!("expected a name, found {}", other.kind());
            Err(Error::new(token.span, message, "a name starts with a letter or `_`"))
        }
    }
}
