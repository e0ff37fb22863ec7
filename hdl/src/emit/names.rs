//! Turns rust-hdl's names into plain, distinct Verilog identifiers.

use std::{collections::HashSet, sync::LazyLock};

/// Those of SystemVerilog too, since Verilator reads every file as that.
const KEYWORDS: &str = "\
    accept_on alias always always_comb always_ff always_latch and assert assign assume automatic \
    before begin bind bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell \
    chandle checker class clocking cmos config const constraint context continue cover covergroup \
    coverpoint cross deassign default defparam design disable dist do edge else end endcase \
    endchecker endclass endclocking endconfig endfunction endgenerate endgroup endinterface \
    endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable \
    endtask enum event eventually expect export extends extern final first_match for force foreach \
    forever fork forkjoin function generate genvar global highz0 highz1 if iff ifnone ignore_bins \
    illegal_bins implements implies import incdir include initial inout input inside instance int \
    integer interconnect interface intersect join join_any join_none large let liblist library \
    local localparam logic longint macromodule mailbox matches medium modport module nand negedge \
    nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or output package packed \
    parameter pmos posedge primitive priority process program property protected pull0 pull1 \
    pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase randsequence \
    rcmos real realtime ref reg reject_on release repeat restrict return rnmos rpmos rtran rtranif0 \
    rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared semaphore sequence \
    shortint shortreal showcancelled signed small soft solve specify specparam static string strong \
    strong0 strong1 struct super supply0 supply1 sync_accept_on sync_reject_on table tagged task \
    this throughout time timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior \
    trireg type typedef union unique unique0 unsigned until until_with untyped use uwire var \
    vectored virtual void wait wait_order wand weak weak0 weak1 while wildcard wire with within wor \
    wreal xnor xor";

/// The identifiers taken in one Verilog scope.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn is_free(&self, name: &str) -> bool {
        static RESERVED: LazyLock<HashSet<&str>> = LazyLock::new(|| KEYWORDS.split(' ').collect());
        !self.0.contains(name) && !RESERVED.contains(name)
    }

    /// Takes `wish`, or if that is not free the nearest name that is.
    pub fn take(&mut self, wish: &str) -> String {
        let plain = plain(wish);
        let mut name = plain.clone();
        for attempt in 1.. {
            if self.is_free(&name) {
                break;
            }
            name = if attempt == 1 { format!("{plain}_") } else { format!("{plain}_{attempt}") };
        }
        self.0.insert(name.clone());
        name
    }
}

/// Makes `_` of each `$` within a name. One that begins a name is Verilog's own, as in `$signed`.
pub fn plain(text: &str) -> String {
    let mut within = false;
    let letters = text.chars().map(|letter| {
        let letter = if within && letter == '$' { '_' } else { letter };
        within = letter == '_' || letter.is_ascii_alphanumeric();
        letter
    });
    letters.collect()
}

/// What an instance is one of: `nodes$3` is a `node`.
pub fn kind(instance: &str) -> String {
    match instance.split_once('$') {
        None => instance.into(),
        Some((many, _)) => match (many.strip_suffix("ies"), many.strip_suffix('s')) {
            (Some(stem), _) => format!("{stem}y"),
            (_, Some(one)) if !one.ends_with('s') => one.into(),
            _ => many.into(),
        },
    }
}
