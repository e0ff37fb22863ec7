//! The lines that start with a dot.

use crate::{
    Array, Check, Element, Form, Import, Preset, Routine, Segment, Symbol, Target, Wanted,
};
use troop_spec::{ApeConfig, Mesh, isa::Address};
use troop_zz::{Error, Result};

use crate::asm::{
    assembler::{Assembler, Meaning},
    line::Line,
};

const DIRECTIVES: [&str; 15] = [
    "mesh",
    "memory",
    "library",
    "integer",
    "real",
    "complex",
    "double_real",
    "double_complex",
    "distributed",
    "words",
    "preset",
    "service",
    "check",
    "routine",
    "external",
];

impl Line<'_> {
    pub fn element(&mut self) -> Result<Element> {
        self.choose("a type", &Element::ALL, Element::name)
    }

    /// `at` and an address.
    pub fn place(&mut self) -> Result<u32> {
        self.expect("at").and_then(|()| self.number(ApeConfig::MAX_NODE_WORDS))
    }

    /// Items in round brackets.
    fn parameters<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if !self.skip("(") || self.skip(")") {
            return Ok(Vec::new());
        }
        let items = self.list(item)?;
        self.expect(")").map(|()| items)
    }
}

impl Assembler {
    pub fn directive(&mut self, line: &mut Line) -> Result<()> {
        let whole = line.rest;
        match line.choose("a directive", &DIRECTIVES, |it| it)? {
            "mesh" => {
                let extents = line.list(|line| line.number(Mesh::MAX_NODES))?;
                let mesh =
                    Mesh::new(extents.try_into().map_err(|_| line.expected("three extents"))?);
                self.module.program.mesh =
                    mesh.map_err(|it| Error::new(line.last, it.to_string(), ""))?;
            }
            "memory" => {
                let sizes = line.list(|line| line.number(ApeConfig::MAX_NODE_WORDS))?;
                let [near, far, data] =
                    sizes.try_into().map_err(|_| line.expected("three sizes"))?;
                (self.module.near_words, self.far_words) = (near, far);
                self.module.program.sizes.data_words = data;
            }
            "library" => self.is_library = true,
            "words" => {
                let words = line.list(Line::bits)?;
                let address = self.node_address(line)?;
                let segments = &mut self.module.program.node_data;
                match segments
                    .last_mut()
                    .filter(|it| it.address as usize + it.words.len() == address as usize)
                {
                    Some(last) => last.words.extend(words),
                    None => segments.push(Segment { address, words }),
                }
            }
            "preset" => {
                let preset = line.choose("a preset", &Preset::ALL, Preset::name)?;
                let address = self.node_address(line)?;
                self.module.program.presets.push((address, preset));
            }
            "service" => drop(self.service(line)?),
            "check" => {
                let array = line.text()?;
                let [position, extent] =
                    [(); 2].map(|()| line.expect(",").and_then(|()| line.number(u32::MAX)));
                let on_nodes = line.expect(",").and_then(|()| line.element())?.on_nodes();
                let check = Check { array, position: position?, extent: extent?, on_nodes };
                self.module.program.checks.insert(self.here(), check);
            }
            "routine" => self.routine(line)?,
            "external" => self.external(line)?,
            _ => {
                line.rest = whole;
                self.variable(line)?;
            }
        }
        Ok(())
    }

    /// `at`, and an address or the name of a variable.
    fn node_address(&self, line: &mut Line) -> Result<u32> {
        let name = line.peek(1);
        match self.names.get(name) {
            Some(Meaning::Variable(it)) if it.element.on_nodes() => {
                line.expect("at").and_then(|()| line.name()).map(|_| it.address)
            }
            _ => line.place(),
        }
    }

    /// The address that the line gives, or else the next free one. On the nodes that is a displacement.
    fn allot(&mut self, line: &mut Line, on_nodes: bool, words: u32) -> Result<u32> {
        let module = &mut self.module;
        let end =
            if on_nodes { &mut module.near_words } else { &mut module.program.sizes.data_words };
        let grain = if on_nodes { Address::GRAIN as u32 } else { 1 };
        let is_fixed = on_nodes && self.far_words > 0;
        let address = match end.checked_next_multiple_of(grain) {
            Some(free) if line.peek(0) != "at" && !is_fixed => free,
            _ => line.place()?,
        };
        if !is_fixed {
            *end = address.saturating_add(words).max(*end);
        }
        Ok(address)
    }

    fn variable(&mut self, line: &mut Line) -> Result<()> {
        let (distributed, element, name, span) =
            (line.skip("distributed"), line.element()?, line.name()?, line.last);
        let mut array = Array { element, shape: line.shape()?, address: 0 };
        array.address = self.allot(line, element.on_nodes(), array.words())?;
        self.define(name.clone(), Meaning::Variable(array.clone()), span)?;
        self.module.program.symbols.push(Symbol { name, array, distributed });
        Ok(())
    }

    /// A parameter's name stands for the word of data memory that takes its argument.
    fn routine(&mut self, line: &mut Line) -> Result<()> {
        let (name, entry) = (line.name()?, self.here());
        self.define(name.clone(), Meaning::Word(entry), line.last)?;
        let parameters = line.parameters(|line| {
            let element = line.element()?;
            let own = if line.peek(0) == "at" { None } else { line.try_name() };
            let (span, shape, address) = (line.last, line.shape()?, self.allot(line, false, 1)?);
            if let Some(own) = own {
                let word = Array { element: Element::Integer, shape: Vec::new(), address };
                self.define(format!("{name}.{own}"), Meaning::Variable(word), span)?;
            }
            Ok((Form(element, shape), address))
        })?;
        self.module.routines.push(Routine { name, entry, parameters });
        Ok(())
    }

    /// The words that take a subroutine's arguments are `name.0`, `name.1` and so on.
    fn external(&mut self, line: &mut Line) -> Result<()> {
        let element = if line.skip("subroutine") { None } else { Some(line.element()?) };
        let (name, span, number) = (line.name()?, line.last, self.module.imports.len() as u32);
        self.define(name.clone(), Meaning::Linked(Target::Import(number)), span)?;
        let wanted = match element {
            Some(element) => Wanted::Variable(Form(element, line.shape()?)),
            None => {
                let forms = line.parameters(|line| Ok(Form(line.element()?, line.shape()?)))?;
                for position in 0..forms.len() as u32 {
                    let argument = Meaning::Linked(Target::Argument(number, position));
                    self.define(format!("{name}.{position}"), argument, span)?;
                }
                Wanted::Routine(forms)
            }
        };
        self.module.imports.push(Import { name, wanted });
        Ok(())
    }
}
