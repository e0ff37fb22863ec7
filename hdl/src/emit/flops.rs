//! Recognises the leaves that are nothing but flip-flops: a `DFF`, or the registers of a stage.
//!
//! rust-hdl can describe these only as Verilog text. They are printed as registers of their parent,
//! which is how anyone would write them, and which simulates faster.

use std::{collections::HashMap, sync::LazyLock};

use num_bigint::BigUint;
use regex::Regex;
use rust_hdl::prelude::Verilog;

/// `to <= from`, on the rising edge of the leaf's `clock`.
pub struct Flop {
    pub to: String,
    pub from: String,
    pub initial: BigUint,
}

/// The flip-flops of `code`, each after the one that feeds it, if there is nothing else in it.
pub fn recognise(code: &Verilog) -> Option<Vec<Flop>> {
    static LEAF: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = concat!(
            r"^(?:\s*reg \[\d+:0\] [\w$]+;)*",
            r"\s*initial begin((?:\s*[\w$]+ = \d+'(?:d0|h[0-9a-f]+);)+)\s*end",
            r"\s*always @\(posedge clock\) begin((?:\s*[\w$]+ <= [\w$]+;)+)\s*end\s*$",
        );
        Regex::new(pattern).expect("the pattern is fixed")
    });
    let Verilog::Custom(text) = code else { return None };
    let (_, [initial, clocked]) = LEAF.captures(text)?.extract();
    let initial: HashMap<_, _> = pairs(initial, " = ").collect();
    let flops = pairs(clocked, " <= ").map(|(to, from)| {
        let digits = &initial.get(to)?.split_once('\'')?.1[1..];
        let initial = BigUint::parse_bytes(digits.as_bytes(), 16)?;
        Some(Flop { to: to.into(), from: from.into(), initial })
    });
    flops.collect()
}

fn pairs<'a>(text: &'a str, between: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    text.split(';').filter_map(move |statement| statement.trim().split_once(between))
}
