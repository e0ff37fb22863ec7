//! What a block tells the Verilog printer beyond its signals.

use rust_hdl::prelude::*;

/// What the name of an attribute begins with; no Rust field's can.
pub const MARK: char = '@';

/// A field that adds no hardware. rust-hdl's visitor sees an empty namespace `@FIELD=VALUE`.
#[derive(Clone, Default)]
pub struct Attribute(Option<String>);

impl Attribute {
    pub fn new(value: impl ToString) -> Self {
        Self(Some(value.to_string()))
    }
}

impl Logic for Attribute {
    fn update(&mut self) {}
}

impl Block for Attribute {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        if let Some(name) = self.0.as_ref().map(|value| format!("{MARK}{name}={value}")) {
            probe.visit_start_namespace(&name, self);
            probe.visit_end_namespace(&name, self);
        }
    }
}
