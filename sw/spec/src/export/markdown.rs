//! The reference pages: the prose in `pages/`, with its tables and figures filled in.

use crate::{
    Direction, Field,
    isa::{self, MadOp, Transfer, ZOp, timing},
    map::{
        self, Access, Block,
        ape::{self, Fault},
        identity,
        net::{self, fifo, log, net_in, net_out},
        station, wapers,
    },
    net::{Function, Kind, Mark, Operation, Outcome, header, report},
};

/// A table with a row for each variant of one of the description's enums.
macro_rules! codes {
    ($number:literal, $name:literal, $kind:ty) => {
        table(
            [$number, $name, "Meaning"],
            <$kind>::ALL.iter().map(|it| code(it.code(), it.name(), it.doc())),
        )
    };
}

/// The register map as Markdown: `docs/reference/registers.md`.
pub fn registers_page() -> String {
    let marks =
        Mark::ALL.iter().map(|it| code(format!("`{:#04x}`", it.code()), it.name(), it.doc()));
    format!(
        include_str!("../../pages/registers.md"),
        version = identity::VERSION_VALUE,
        identity = block(&identity::BLOCK),
        station = block(&station::BLOCK),
        ape = block(&ape::BLOCK),
        faults = codes!("Code", "Fault", Fault),
        wapers = block(&wapers::BLOCK),
        order = fields(wapers::order::ALL),
        steps = codes!("Code", "Kind", wapers::Kind),
        board = block(&map::header::BLOCK),
        stride = map::header::STRIDE,
        core_stride = map::header::CORE_STRIDE,
        net = block(&net::BLOCK),
        net_out = block(&net_out::BLOCK),
        fifo = block(&fifo::BLOCK),
        sdram = block(&crate::map::sdram::BLOCK),
        start_ups = codes!("Code", "Outcome", crate::map::sdram::Outcome),
        log = block(&log::BLOCK),
        detail = fields(log::detail::ALL),
        net_in = block(&net_in::BLOCK),
        functions = codes!("Code", "Function", Function),
        operations = codes!("Code", "Operation", Operation),
        phases = codes!("Code", "Phase", net_out::Phase),
        causes = codes!("Code", "Error", net_out::Cause),
        outcomes = codes!("Code", "Outcome", Outcome),
        moves = codes!("Code", "Mailbox", net_in::Move),
        marks = table(["Byte", "Mark", "Meaning"], marks),
        header = fields(header::ALL),
        kinds = codes!("Code", "Kind", Kind),
        report = fields(report::ALL),
        fault_delay = timing::FAULT_DELAY,
    )
}

/// The instruction set as Markdown: `docs/reference/instructions.md`.
pub fn instructions_page() -> String {
    let z_ops = ZOp::ALL.iter().map(|it| {
        let [code, name, doc] = code(it.code(), it.name(), it.doc());
        [code, name, it.latency().map_or(String::new(), |words| words.to_string()), doc]
    });
    format!(
        include_str!("../../pages/instructions.md"),
        z_fields = fields(isa::z_fields::ALL),
        z_ops = table(["Code", "Instruction", "Words to D", "Meaning"], z_ops),
        mad_fields = fields(isa::mad_fields::ALL),
        mad_ops = codes!("Code", "Operation", MadOp),
        transfers = codes!("Code", "Transfer", Transfer),
        directions = codes!("Top byte", "Direction", Direction),
        flags = fields(isa::raised::ALL),
        where_depth = MadOp::MAX_WHERE_DEPTH,
        operation = timing::OPERATION,
        load = timing::LOAD,
        store_to_load = timing::STORE_TO_LOAD,
        divide = timing::DIVIDE,
        vote = timing::VOTE,
        delay_slots = timing::DELAY_SLOTS,
    )
}

fn block(block: &Block) -> String {
    let place = |address: u32, name, access| {
        let access = match access {
            Access::ReadOnly => "read",
            Access::WriteOnly => "write",
            Access::ReadWrite => "both",
        };
        [format!("`{address:#010x}`"), format!("`{name}`"), access.into()]
    };
    let registers = block.registers.iter().map(|it| {
        let [address, name, access] = place(it.address, it.name, it.access);
        [address, name, access, it.doc.into()]
    });
    let windows = block.windows.iter().map(|it| {
        let [address, name, access] = place(it.base, it.name, it.access);
        [address, name, access, it.words.to_string(), it.doc.into()]
    });

    let mut parts = Vec::new();
    if !block.registers.is_empty() {
        parts.push(table(["Address", "Register", "Access", "Meaning"], registers));
    }
    if !block.windows.is_empty() {
        parts.push(table(["Address", "Window", "Access", "Room in words", "Meaning"], windows));
    }
    for register in block.registers.iter().filter(|it| !it.fields.is_empty()) {
        parts.push(format!("### `{}`\n\n{}", register.name, fields(register.fields)));
    }
    parts.join("\n\n")
}

fn fields(fields: &[Field]) -> String {
    let rows = fields.iter().map(|it| {
        let bits = match it.width {
            1 => it.offset.to_string(),
            width => format!("{}–{}", it.offset, it.offset + width - 1),
        };
        code(bits, it.name, it.doc)
    });
    table(["Bits", "Field", "Meaning"], rows)
}

fn code(number: impl ToString, name: &str, doc: &str) -> [String; 3] {
    [number.to_string(), format!("`{name}`"), doc.into()]
}

fn table<const N: usize>(heads: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let row =
        |cells: [String; N]| format!("| {} |", cells.map(|it| it.replace('|', "\\|")).join(" | "));
    let top = [row(heads.map(String::from)), format!("|{}", "---|".repeat(N))];
    top.into_iter().chain(rows.map(row)).collect::<Vec<_>>().join("\n")
}
