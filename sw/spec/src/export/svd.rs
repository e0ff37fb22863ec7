//! CMSIS-SVD.

use crate::{
    Field,
    map::{Access, BLOCKS, Block, Register, Window, identity},
};
use quick_xml::escape::escape;

/// The register map as CMSIS-SVD. A block's registers are one peripheral, and each window another.
pub fn svd() -> String {
    let blocks = BLOCKS.iter().filter(|block| !block.registers.is_empty()).map(block);
    let windows = BLOCKS.iter().flat_map(|block| block.windows).map(window);
    let device = [
        leaf("name", "TROOP"),
        leaf("version", identity::VERSION_VALUE),
        leaf("description", "A Troop station"),
        leaf("addressUnitBits", 8),
        leaf("width", 32),
        leaf("size", 32),
        element("peripherals", blocks.chain(windows)),
    ];
    let device = indent(device);
    format!(
        "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<device schemaVersion=\"1.3\">\n{device}</device>\n"
    )
}

fn block(block: &Block) -> String {
    let registers = block.registers.iter().map(|it| register(it, block.base));
    let parts = [
        leaf("name", block.name.to_uppercase()),
        leaf("baseAddress", format_args!("{:#010x}", block.base)),
        span(block.registers.len() as u32, "registers"),
        element("registers", registers),
    ];
    element("peripheral", parts)
}

fn window(window: &Window) -> String {
    let parts = [
        leaf("name", window.name.to_uppercase()),
        leaf("description", window.doc),
        leaf("baseAddress", format_args!("{:#010x}", window.base)),
        access(window.access),
        span(window.words, "buffer"),
    ];
    element("peripheral", parts)
}

fn span(words: u32, usage: &str) -> String {
    element("addressBlock", [leaf("offset", 0), leaf("size", 4 * words), leaf("usage", usage)])
}

fn register(register: &Register, base: u32) -> String {
    let parts = [
        leaf("name", register.name.to_uppercase()),
        leaf("description", register.doc),
        leaf("addressOffset", format_args!("{:#x}", register.address - base)),
        access(register.access),
    ];
    let fields = element("fields", register.fields.iter().map(field));
    let action = crate::export::CHANGED_BY_READS
        .contains(register)
        .then(|| leaf("readAction", "modifyExternal"));
    element(
        "register",
        parts.into_iter().chain(action).chain((!register.fields.is_empty()).then_some(fields)),
    )
}

fn field(field: &Field) -> String {
    let parts = [
        leaf("name", field.name.to_uppercase()),
        leaf("description", field.doc),
        leaf("bitOffset", field.offset),
        leaf("bitWidth", field.width),
    ];
    element("field", parts)
}

fn access(access: Access) -> String {
    let spelling = match access {
        Access::ReadOnly => "read-only",
        Access::WriteOnly => "write-only",
        Access::ReadWrite => "read-write",
    };
    leaf("access", spelling)
}

fn leaf(tag: &str, value: impl ToString) -> String {
    format!("<{tag}>{}</{tag}>", escape(value.to_string()))
}

fn element(tag: &str, children: impl IntoIterator<Item = String>) -> String {
    format!("<{tag}>\n{}</{tag}>", indent(children))
}

fn indent(children: impl IntoIterator<Item = String>) -> String {
    children.into_iter().map(|child| format!("  {}\n", child.replace('\n', "\n  "))).collect()
}
