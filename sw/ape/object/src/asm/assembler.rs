//! What the assembler knows while it reads, and the last step, which fills in the names.

use std::collections::HashMap;

use crate::{
    Array, Declaration, Location, Module, Origin, Program, Relocation, Service, Target, Type,
};
use troop_spec::{
    ApeConfig, Mesh,
    isa::{Operand, ZOp},
};
use troop_zz::{Call, Diagnostic, Error, Host, Result, Sources, Span, Value};

use crate::asm::line::Line;

/// The files that are read before the source: Zz's own rules, and the assembler's.
const PRELUDES: usize = 2;

/// What a name stands for.
#[derive(Clone)]
pub enum Meaning {
    Word(u32),
    Variable(Array),
    /// An address that the linker supplies.
    Linked(Target),
}

/// Where the address of a name has to be added, once it is known.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Immediate,
    Displacement,
    Target,
    /// That of the service with this number.
    Handler(usize),
}

pub struct Assembler {
    pub module: Module,
    /// The words of the far section.
    pub far_words: u32,
    pub is_library: bool,
    pub names: HashMap<String, Meaning>,
    /// Each use of a name, with the word that it is in.
    pub uses: Vec<(String, Span, u32, Field)>,
    /// The text of each word.
    spans: Vec<Span>,
}

impl Host for Assembler {
    fn folds_case(&self) -> bool {
        true
    }

    fn procedure(&self, name: &str) -> Option<(usize, usize)> {
        (name == "line").then_some((0, 1))
    }

    fn call(&mut self, _: usize, call: &Call) -> Result<Value> {
        let Value::List(tokens) = &call.arguments[0].value else { return Ok(Value::Nothing) };
        let line = &mut Line { rest: tokens.tokens(), last: call.span };
        while let Some((label, span)) = line.label() {
            self.define(label, Meaning::Word(self.here()), span)?;
        }
        if line.skip(".") {
            self.directive(line)?;
        } else if !line.rest.is_empty() {
            self.add_word(line, call)?;
        }
        if line.rest.is_empty() {
            Ok(Value::Nothing)
        } else {
            Err(line.expected("the end of the line"))
        }
    }
}

impl Assembler {
    pub fn new(mesh: Mesh) -> Self {
        let sections = [Target::Near, Target::Far, Target::Data, Target::Presets];
        let names =
            sections.map(|it| (section(it).unwrap_or_default().into(), Meaning::Linked(it))).into();
        let module = Program::new(mesh).into();
        Self { module, far_words: 0, is_library: false, names, uses: Vec::new(), spans: Vec::new() }
    }

    /// The number of the next word.
    pub fn here(&self) -> u32 {
        self.module.program.words.len() as u32
    }

    pub fn define(&mut self, name: String, meaning: Meaning, span: Span) -> Result<()> {
        let taken = Error::new(span, format!("`{name}` is already defined"), "choose another name");
        self.names.insert(name, meaning).map_or(Ok(()), |_| Err(taken))
    }

    fn add_word(&mut self, line: &mut Line, call: &Call) -> Result<()> {
        if self.here() == ApeConfig::MAX_PROGRAM_WORDS {
            return Err(Error::new(
                call.span,
                "this word is past the largest program memory",
                "use loops",
            ));
        }
        let (word, here, span) = (self.word(line)?, self.here(), call.origin(call.span));
        let position = call.position(span);
        let file = position.file.saturating_sub(PRELUDES) as u32;
        let at = Location { file, line: position.line as u32, column: position.column as u32 };
        let Module { program, routines, .. } = &mut self.module;
        let is_delay_slot =
            program.words.last().is_some_and(|it| it.z.op.is_branch() || it.z.op == ZOp::Jump);
        if !is_delay_slot && program.origins.last().is_none_or(|last| last.control != Some(at)) {
            let routine = routines.last().map(|it| it.name.clone());
            program.debugging.lines.push(crate::Line { word: here, at, routine });
        }
        program.words.push(word);
        program.origins.push(Origin { control: Some(at), ..Origin::default() });
        self.spans.push(span);
        Ok(())
    }

    fn resolve(&mut self, name: &str, span: Span, number: u32, field: Field) -> Result<()> {
        let wrong =
            |message: &str, hint| Err(Error::new(span, format!("`{name}` {message}"), hint));
        let is_jump =
            self.module.program.words.get(number as usize).is_some_and(|it| it.z.op == ZOp::Jump);
        let (address, target) = match (self.names.get(name), field) {
            (None, _) => return wrong("is not defined", "declare it, or write it as a label"),
            (Some(&Meaning::Word(word)), Field::Target | Field::Handler(_)) => (word, None),
            (Some(&Meaning::Word(word)), Field::Immediate) if is_jump => (word, None),
            (Some(Meaning::Word(_)), _) => {
                return wrong("is a label", "only branches and jumps take labels");
            }
            (_, Field::Target | Field::Handler(_)) => {
                return wrong("is no label", "use `jump` to leave the module");
            }
            (Some(Meaning::Variable(it)), _) if it.element.on_nodes() => {
                let is_near = it.address < self.module.near_words;
                (it.address, Some(if is_near { Target::Near } else { Target::Far }))
            }
            (Some(Meaning::Variable(it)), _) => (it.address, Some(Target::Data)),
            (Some(&Meaning::Linked(target)), _) => (0, Some(target)),
        };
        let Module { program, relocations, .. } = &mut self.module;
        let target = match (field, program.words.get_mut(number as usize)) {
            (Field::Handler(service), _) => {
                if let Service::TrapOn(_, Some(handler)) = &mut program.services[service] {
                    *handler = handler.wrapping_add(address);
                }
                None
            }
            (Field::Displacement, Some(word)) if target == Some(Target::Near) => {
                word.address.displacement =
                    word.address.displacement.wrapping_add_unsigned(address);
                Some(Target::Displacement)
            }
            (Field::Displacement, _) | (_, None) => {
                return wrong("is not within a displacement's reach", "add it to a register");
            }
            (_, Some(word)) => {
                match &mut word.z.x {
                    Operand::Immediate(x) if field == Field::Immediate => {
                        *x = x.wrapping_add_unsigned(address)
                    }
                    _ => word.z.target = word.z.target.wrapping_add(address),
                }
                target
            }
        };
        relocations.extend(target.map(|target| Relocation { word: number, target }));
        Ok(())
    }

    pub fn finish(mut self, sources: &Sources) -> Result<Module, Diagnostic> {
        for (name, span, word, field) in std::mem::take(&mut self.uses) {
            self.resolve(&name, span, word, field).map_err(|error| sources.explain(error))?;
        }
        let Self { mut module, far_words, is_library, spans, .. } = self;
        let program = &mut module.program;
        for (word, span) in program.words.iter().zip(spans) {
            let hint = "a displacement is a multiple of 32, and a long immediate needs a word with no transfer";
            word.encode()
                .map_err(|cause| sources.explain(Error::new(span, cause.to_string(), hint)))?;
        }
        program.sizes.node_words = module.near_words.saturating_add(far_words);
        for (path, text) in sources.files().skip(PRELUDES) {
            program.files.push(path.display().to_string());
            program.debugging.texts.push(text.into());
        }
        describe_symbols(program);
        module.is_main = !is_library && module.routines.first().is_none_or(|first| first.entry > 0);
        module
            .check()
            .map_err(|cause| Diagnostic::new(format!("this makes no module: {cause}"), ""))?;
        Ok(module)
    }
}

/// The name of the start of a section.
pub fn section(target: Target) -> Option<&'static str> {
    match target {
        Target::Displacement | Target::Near => Some("$near"),
        Target::Far => Some("$far"),
        Target::Data => Some("$data"),
        Target::Presets => Some("$presets"),
        Target::Import(_) | Target::Argument(..) => None,
    }
}

fn describe_symbols(program: &mut Program) {
    let debugging = &mut program.debugging;
    for symbol in &program.symbols {
        let Array { element, ref shape, address } = symbol.array;
        let scalar = debugging.types.len() as u32;
        debugging.types.push(Type::Scalar(element));
        debugging.types.extend((!shape.is_empty()).then(|| Type::Array(scalar, shape.clone())));
        let (name, ty) = (symbol.name.clone(), debugging.types.len() as u32 - 1);
        let addresses = if element.on_nodes() { [address, 0] } else { [0, address] };
        debugging.variables.push(Declaration {
            name,
            routine: None,
            ty,
            addresses,
            indirect: false,
        });
    }
}
