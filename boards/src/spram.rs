//! Station memory in the iCE40's four single-port RAMs, which a network interface leaves free.

use troop_hdl::emit::Design;

/// The words that they hold.
pub(crate) const WORDS: u32 = 32_768;
/// A memory this small stays in block RAM, since it may share its module with those of the network interface.
pub(crate) const SMALL_WORDS: u32 = 512;

/// Moves it there. They can have no value at power-up, so the loop that gives one goes.
pub(crate) fn adopt(mut design: Design) -> Design {
    let module = format!("module {}_cells (", design.top);
    let (before, rest) =
        design.verilog.split_once(&module).expect("its RAM is the first to be named");
    let (own, after) = rest.split_once("endmodule").expect("a module ends");
    let own = own.replace("(* no_rw_check *)", "(* no_rw_check, ram_style = \"huge\" *)");
    let own: String = own.split_inclusive('\n').filter(|line| !line.contains("for (")).collect();
    design.verilog = format!("{before}{module}{own}endmodule{after}");
    design
}
