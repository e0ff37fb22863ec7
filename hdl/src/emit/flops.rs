//! Recognises the leaves that are nothing but flip-flops: a `DFF`, or the registers of a stage.
//!
//! rust-hdl can describe these only as Verilog text. They are printed as registers of their parent,
//! which is how anyone would write them, and which simulates faster.

use rust_hdl::prelude::{Bit, DFF, Logic, Verilog};

use super::tree::Instance;

/// `to <= from`, on the rising edge of the leaf's `clock`. It is zero at power-up.
pub struct Flop {
    pub to: String,
    pub from: String,
}

/// The flip-flops of `leaf`, each after the one that feeds it, if there is nothing else in it.
pub fn recognise(leaf: &Instance) -> Option<Vec<Flop>> {
    let Some(clocks) = leaf.attributes.get("delay") else {
        return is_dff(leaf).then(|| vec![Flop { to: "q".into(), from: "d".into() }]);
    };
    let clocks: usize = clocks.parse().expect("a stage counts its clocks");
    let fields = leaf.members.iter().filter_map(|member| member.name.strip_prefix("d$"));
    let chains = fields.flat_map(|field| {
        let name = move |clock| match clock {
            0 => format!("d${field}"),
            _ if clock == clocks => format!("q${field}"),
            _ => format!("{field}${clock}"),
        };
        (0..clocks).map(move |clock| Flop { to: name(clock + 1), from: name(clock) })
    });
    Some(chains.collect())
}

/// rust-hdl does not show a block's type, but all of its `DFF`s have one text but for their width.
fn is_dff(leaf: &Instance) -> bool {
    let (Verilog::Custom(text), Verilog::Custom(of_bit), [d, _, _]) =
        (&leaf.code, DFF::<Bit>::default().hdl(), &leaf.members[..])
    else {
        return false;
    };
    // The zero of an enum has 64 bits.
    [d.width, 64].iter().any(|width| *text == of_bit.replace("1'h0", &format!("{width}'h0")))
}
