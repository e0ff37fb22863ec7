//! What follows `trap` or `.service`, read and written.

use crate::{Array, Form, Item, Service, Symbol};
use troop_spec::isa::Flags;
use troop_zz::{Result, quoted};

use crate::asm::{
    assembler::{Assembler, Field, Meaning},
    disassemble::label,
    line::Line,
};

const SERVICES: [&str; 10] =
    ["exit", "fail", "handled", "write", "pause", "trap_on", "timer", "seed", "load", "save"];

impl Assembler {
    /// Enters a service, and gives its trap code.
    pub fn service(&mut self, line: &mut Line) -> Result<usize> {
        let code = self.module.program.services.len();
        let service = match line.choose("a service", &SERVICES, |it| it)? {
            "exit" => Service::Exit,
            "fail" => Service::Fail(line.text()?),
            "handled" => Service::Handled,
            "write" => Service::Write(self.items(line)?),
            "pause" => Service::Pause,
            "trap_on" => {
                let flags = line.number(Flags::ALL.0.into())? as u8;
                let handler =
                    line.skip(",").then(|| self.value(line, Field::Handler(code))).transpose()?;
                Service::TrapOn(flags, handler.map(|word| word as u32))
            }
            "timer" => Service::Timer(self.array(line)?),
            "seed" => Service::Seed(self.array(line)?),
            verb => {
                let name = line.try_text().unwrap_or_else(|| line.peek(0).into());
                let symbols = &self.module.program.symbols;
                let distributed = line.skip("distributed")
                    || symbols.iter().any(|it| it.distributed && it.name == line.peek(0));
                let symbol = Symbol { name, array: self.array(line)?, distributed };
                line.expect(if verb == "load" { "from" } else { "to" })?;
                let name = self.items(line)?;
                if verb == "load" {
                    Service::Load(symbol, name)
                } else {
                    Service::Save(symbol, name)
                }
            }
        };
        self.module.program.services.push(service);
        Ok(code)
    }

    fn items(&self, line: &mut Line) -> Result<Vec<Item>> {
        if line.rest.is_empty() || line.peek(0) == "|" {
            return Ok(Vec::new());
        }
        line.list(|line| {
            line.try_text()
                .map_or_else(|| self.array(line).map(Item::Value), |it| Ok(Item::Text(it)))
        })
    }

    /// A variable that has been declared, or a type and an address.
    fn array(&self, line: &mut Line) -> Result<Array> {
        if let Some(Meaning::Variable(array)) = self.names.get(line.peek(0)) {
            return line.name().map(|_| array.clone());
        }
        Ok(Array { element: line.element()?, shape: line.shape()?, address: line.place()? })
    }
}

pub fn spell(service: &Service) -> String {
    let array = |it: &Array| format!("{} at {}", Form::from(it), it.address);
    let items = |items: &[Item]| {
        let each = items.iter().map(|item| match item {
            Item::Text(text) => quoted(text),
            Item::Value(value) => array(value),
        });
        each.collect::<Vec<_>>().join(", ")
    };
    let symbol = |it: &Symbol| {
        format!(
            "{} {}{}",
            quoted(&it.name),
            if it.distributed { "distributed " } else { "" },
            array(&it.array)
        )
    };
    match service {
        Service::Exit => "exit".into(),
        Service::Fail(message) => format!("fail {}", quoted(message)),
        Service::Handled => "handled".into(),
        Service::Write(line) => format!("write {}", items(line)),
        Service::Pause => "pause".into(),
        Service::TrapOn(flags, None) => format!("trap_on {flags}"),
        Service::TrapOn(flags, Some(handler)) => format!("trap_on {flags}, @{}", label(*handler)),
        Service::Timer(it) => format!("timer {}", array(it)),
        Service::Seed(it) => format!("seed {}", array(it)),
        Service::Load(variable, name) => format!("load {} from {}", symbol(variable), items(name)),
        Service::Save(variable, name) => format!("save {} to {}", symbol(variable), items(name)),
    }
}
