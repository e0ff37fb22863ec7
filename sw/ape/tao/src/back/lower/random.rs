//! `random`, and the states that it draws from.

use troop_object::Preset;

use super::{Lower, Lowered, places::Pointer};
use crate::{back::ir::Reg, math, tree::Generator};

/// The four words of a state or a key.
type Words = [Pointer; 4];

impl Lower<'_> {
    pub(super) fn random(&mut self) -> Reg {
        let words = self.presets(Preset::Random);
        let state = self.load_all(&words);
        let (number, state) = math::random(&mut self.code, state);
        self.store_all(&words, state, self.masked && self.tree.has_lattice);
        number
    }

    pub(super) fn generator(&mut self, step: Generator) -> Lowered {
        let (state, key) = (self.presets(Preset::Random), self.presets(Preset::Key));
        let suspended = [0, 1, 2, 3].map(|word| Pointer::to(self.suspended, true).plus(word));
        match step {
            Generator::Share => self.copy_all(&state, &key),
            Generator::Suspend => self.copy_all(&suspended, &state),
            Generator::Site(coordinates) => {
                let [x, y, z, t] = coordinates.map(|it| self.real(it));
                let key = self.load_all(&key);
                let hash = math::threefry(&mut self.code, key, [x?, y?, z?, t?]);
                self.store_all(&state, hash, false);
            }
            Generator::Resume => {
                self.copy_all(&state, &suspended);
                let used = self.load_all(&key);
                let (_, next) = math::random(&mut self.code, used);
                self.store_all(&key, next, false);
            }
        }
        Ok(())
    }

    fn presets(&mut self, word: fn(u8) -> Preset) -> Words {
        [0, 1, 2, 3].map(|at| self.preset(word(at)))
    }

    fn load_all(&mut self, from: &Words) -> [Reg; 4] {
        from.each_ref().map(|word| self.load(word))
    }

    fn store_all(&mut self, to: &Words, values: [Reg; 4], masked: bool) {
        to.iter().zip(values).for_each(|(word, value)| self.store(word, value, masked));
    }

    fn copy_all(&mut self, to: &Words, from: &Words) {
        self.see_every_node();
        let values = self.load_all(from);
        self.store_all(to, values, false);
    }
}
