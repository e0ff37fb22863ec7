//! Whether a program's tables agree with each other, so that no reader of them goes out of bounds.

use troop_spec::ApeConfig;

use crate::{Array, Element, Module, Preset, Program, Service, Symbol, Target, Type, Wanted};

fn ensure(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(otherwise)
}

fn within(address: u32, words: u32, size: u32) -> bool {
    address.saturating_add(words) <= size
}

impl Program {
    fn holds(&self, array: &Array) -> bool {
        let size =
            if array.element.on_nodes() { self.sizes.node_words } else { self.sizes.data_words };
        array.words() > 0 && within(array.address, array.words(), size)
    }

    fn holds_symbol(&self, symbol: &Symbol) -> bool {
        let is_grid = symbol.array.shape.len() >= 3 && symbol.array.element.on_nodes();
        self.holds(&symbol.array) && (is_grid || !symbol.distributed)
    }

    fn can_serve(&self, service: &Service) -> bool {
        let is_scalar = |array: &Array| array.shape.is_empty() && array.element.words() == 1;
        service.clone().arrays_mut().into_iter().all(|array| self.holds(array))
            && match service {
                Service::TrapOn(_, Some(handler)) => (*handler as usize) < self.words.len(),
                Service::Timer(array) => is_scalar(array),
                Service::Seed(array) => is_scalar(array) && array.element == Element::Integer,
                Service::Load(symbol, _) | Service::Save(symbol, _) => self.holds_symbol(symbol),
                _ => true,
            }
    }

    /// Checks that all it names lies within the memory that it asks for, or says what does not.
    pub fn check(&self) -> Result<(), &'static str> {
        let (node_words, words) = (self.sizes.node_words, self.words.len());
        ensure(node_words <= ApeConfig::MAX_NODE_WORDS, "it needs too much node memory")?;
        ensure(
            self.sizes.data_words <= ApeConfig::MAX_DATA_WORDS,
            "it needs too much data memory",
        )?;
        ensure(words <= ApeConfig::MAX_PROGRAM_WORDS as usize, "it needs too much program memory")?;
        ensure(words > 0, "it has no instructions")?;
        ensure(
            self.node_data.iter().all(|it| within(it.address, it.words.len() as u32, node_words))
                && self
                    .presets
                    .iter()
                    .all(|(address, it)| *address < node_words && Preset::ALL.contains(it)),
            "its initial words lie outside its memory",
        )?;
        let symbols = self.symbols.iter().all(|symbol| self.holds_symbol(symbol));
        ensure(symbols, "a variable is empty, lies outside its memory or cannot be distributed")?;
        let services = self.services.iter().all(|service| self.can_serve(service));
        ensure(services, "a service names something that it cannot use")?;

        let origins = self.origins.iter().flat_map(|of| [of.control, of.transfer, of.arithmetic]);
        let mut places = origins.flatten().chain(self.debugging.lines.iter().map(|line| line.at));
        let is_sound = |(number, ty): (u32, &Type)| match ty {
            Type::Scalar(_) => true,
            Type::Array(item, _) | Type::Matrix(_, item, _) => *item < number,
            Type::Record(_, fields) => fields.iter().all(|field| field.ty < number),
        };
        let types = &self.debugging.types;
        ensure(
            self.origins.len() == words
                && places.all(|at| (at.file as usize) < self.files.len())
                && self.debugging.lines.iter().all(|line| (line.word as usize) < words)
                && self.debugging.variables.iter().all(|it| (it.ty as usize) < types.len())
                && (0..).zip(types).all(is_sound),
            "what it says of its source makes no sense",
        )
    }
}

impl Module {
    /// Like [`Program::check`].
    pub fn check(&self) -> Result<(), &'static str> {
        self.program.check()?;
        let (words, sizes) = (self.program.words.len() as u32, self.program.sizes);
        ensure(self.near_words <= sizes.node_words, "its near section is larger than its memory")?;
        let mut arguments = self.routines.iter().flat_map(|routine| &routine.parameters);
        ensure(
            self.routines.is_sorted_by(|a, b| a.entry < b.entry)
                && self.routines.last().is_none_or(|last| last.entry < words)
                && arguments.all(|&(_, address)| address < sizes.data_words),
            "a subroutine is empty, or lies outside the module",
        )?;
        let import = |number: u32| self.imports.get(number as usize).map(|it| &it.wanted);
        let is_known = |target| match target {
            Target::Import(number) => import(number).is_some(),
            Target::Argument(number, parameter) => {
                matches!(import(number), Some(Wanted::Routine(it)) if (parameter as usize) < it.len())
            }
            _ => true,
        };
        ensure(
            self.relocations.is_sorted_by_key(|it| it.word)
                && self.relocations.iter().all(|it| it.word < words && is_known(it.target)),
            "its relocations make no sense",
        )
    }
}
