//! Expressions that Verilog would regroup or widen if they were printed as they are written. Each is
//! run as Rust, and as Verilog under Verilator.

use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use rust_hdl::prelude::*;
use troop_hdl::emit::emit;
use troop_sim::{Options, Simulator};

#[derive(LogicBlock, Default)]
struct Traps {
    pub a: Signal<In, Bits<8>>,
    pub b: Signal<In, Bits<8>>,
    pub s: Signal<In, Bits<3>>,
    pub flag: Signal<In, Bit>,
    pub truths: [Signal<Out, Bit>; 6],
    pub bytes: [Signal<Out, Bits<8>>; 7],
    pub words: [Signal<Out, Bits<16>>; 6],
}

impl Logic for Traps {
    #[hdl_gen]
    fn update(&mut self) {
        self.truths[0].next = self.a.val() & self.b.val() == 0;
        self.truths[1].next = (self.a.val() + self.b.val()) < 100;
        self.truths[2].next = (!self.a.val()) == 0;
        self.truths[3].next = bit_cast::<4, 8>(self.a.val()).all();
        self.truths[4].next = self.a.val() ^ self.b.val() != self.a.val() | self.b.val();
        self.truths[5].next = (self.a.val() - self.b.val()).get_bit(self.s.val().index());

        self.bytes[0].next = (self.a.val() + 200) >> 1;
        self.bytes[1].next = self.a.val().replace_bit(self.s.val().index(), !self.flag.val());
        self.bytes[2].next = (self.a.val() << self.s.val()) >> self.s.val();
        self.bytes[3].next = self.a.val() - (self.b.val() - self.a.val());
        self.bytes[4].next = bit_cast::<8, 1>((!self.flag.val()).into()) + self.a.val();
        self.bytes[5].next = bit_cast::<8, 3>((self.a.val() + self.b.val()).get_bits::<3>(4));
        match self.s.val().index() {
            0 => self.bytes[6].next = self.a.val(),
            0b101 => self.bytes[6].next = self.b.val(),
            _ => self.bytes[6].next = 0x7e.into(),
        }

        self.words[0].next = bit_cast::<16, 8>(self.a.val() + self.b.val());
        self.words[1].next = bit_cast::<16, 8>(!self.a.val());
        self.words[2].next = bit_cast::<16, 8>(self.a.val() << self.s.val())
            + bit_cast::<16, 8>(self.b.val() << self.s.val());
        self.words[3].next =
            (bit_cast::<16, 8>(self.a.val()) << 8) | bit_cast::<16, 8>(self.b.val());
        self.words[4].next =
            (bit_cast::<16, 8>(self.a.val()) << 4) | bit_cast::<16, 8>(self.b.val());
        self.words[5].next = (((bit_cast::<16, 8>(self.a.val()) << 8)
            * (bit_cast::<16, 8>(self.b.val()) << 5))
            >> 16)
            .get_bits::<16>(0);
    }
}

#[test]
fn verilog_computes_what_rust_does() {
    let mut verilog =
        Simulator::new(&emit(Traps::default(), "traps"), &Options::default()).unwrap();
    let (mut rust, mut random) = (Traps::default(), ChaCha8Rng::seed_from_u64(1));
    for _ in 0..20_000 {
        let inputs = [("a", 255), ("b", 255), ("s", 7), ("flag", 1)].map(|(name, most)| {
            let value = *[0, most, random.random_range(0..=most)].choose(&mut random).unwrap();
            verilog.poke(verilog.pin(name).unwrap(), value);
            value
        });
        let [a, b, s, flag] = inputs;
        (rust.a.next, rust.b.next, rust.s.next) = (a.into(), b.into(), s.into());
        rust.flag.next = flag != 0;
        (0..2).for_each(|_| rust.update_all());
        verilog.settle();

        let expected: [(_, Vec<u64>); 3] = [
            ("truths", rust.truths.iter().map(|it| it.val().into()).collect()),
            ("bytes", rust.bytes.iter().map(|it| it.val().to_u64()).collect()),
            ("words", rust.words.iter().map(|it| it.val().to_u64()).collect()),
        ];
        for (name, values) in expected {
            let found = |at| verilog.peek(verilog.pin(&format!("{name}_{at}")).unwrap());
            assert_eq!(
                Vec::from_iter((0..values.len()).map(found)),
                values,
                "{name} of {inputs:?}"
            );
        }
    }
}

#[derive(LogicBlock, Default)]
struct Loose {
    pub forgotten: Signal<Out, Bit>,
}

impl Logic for Loose {
    #[hdl_gen]
    fn update(&mut self) {}
}

#[test]
#[should_panic = "cannot emit loose: nothing drives `forgotten`"]
fn an_undriven_output_is_refused() {
    emit(Loose::default(), "loose");
}
