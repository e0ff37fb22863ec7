//! A number that a block is built with.

use rust_hdl::prelude::*;

/// A constant that has a default, so that a block's `new` need name only what it sets.
pub struct Parameter<const N: usize>(Constant<Bits<N>>);

impl<const N: usize> Parameter<N> {
    pub fn new(value: impl Into<LiteralType>) -> Self {
        Self(Constant::new(bits(value.into())))
    }

    pub fn val(&self) -> Bits<N> {
        self.0.val()
    }
}

impl<const N: usize> Default for Parameter<N> {
    fn default() -> Self {
        Self::new(0_u8)
    }
}

impl<const N: usize> Logic for Parameter<N> {
    fn update(&mut self) {}
}

impl<const N: usize> Block for Parameter<N> {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        self.0.accept(name, probe);
    }
}
