//! A program's types and variables, in the statements that `debug.zz` has for them.

use std::fmt::Write;

use troop_object::{Debugging, Declaration, Type};

/// Zz text with a rule for each variable. A subroutine's rules are in a scope of their own, which is
/// named after it.
pub fn rules(debugging: &Debugging) -> String {
    let mut text = String::new();
    for (number, ty) in debugging.types.iter().enumerate() {
        let form = match ty {
            Type::Scalar(element) => element.name().into(),
            Type::Array(item, extents) => format!("array of {item} {extents:?}"),
            Type::Matrix(name, item, extents) => {
                format!("matrix {name:?} of {item} {extents:?}")
            }
            Type::Record(name, fields) => {
                let fields = fields.iter().map(|it| format!(", {:?} of {}", it.name, it.ty));
                format!("record {name:?}{}", fields.collect::<String>())
            }
        };
        let _ = writeln!(text, "type {number} is {form}");
    }
    for Declaration { name, routine, ty, addresses: [node, data], indirect } in &debugging.variables
    {
        let how = if *indirect { "through" } else { "at" };
        let rule =
            format!("/variable -> {name:?} {{ /return {name:?} of {ty} {how} {node}, {data} }}");
        let _ = match routine {
            Some(routine) => writeln!(text, "/push scope {routine}; {rule}; /pop scope"),
            None => writeln!(text, "{rule}"),
        };
    }
    text
}
