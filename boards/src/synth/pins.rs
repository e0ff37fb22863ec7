//! Finds the ports that a constraints file forgets, before the long run in which nextpnr would.

use troop_hdl::emit::Port;

use crate::{Error, Result};

/// Whether a statement of an `.lpf` or `.pcf` file gives `port` a pin.
pub(crate) fn is_placed(port: &str, constraints: &str) -> bool {
    let lines =
        constraints.split(['\n', '\r']).flat_map(|line| line.split('#').next()?.split("//").next());
    let text = lines.collect::<Vec<_>>().join(" ").replace(['"', ';', '\u{feff}'], " ");
    let mut verb = "";
    text.split_whitespace().any(|word| {
        if ["LOCATE", "IOBUF", "FREQUENCY", "set_io", "set_frequency", "IO_LOC", "IO_PORT"]
            .contains(&word)
        {
            verb = word;
        }
        word == port && matches!(verb, "LOCATE" | "set_io" | "IO_LOC")
    })
}

pub(super) fn check(ports: &[Port], constraints: &str) -> Result<()> {
    let names = ports.iter().map(|port| &port.name[..]);
    let loose: Vec<_> = names.filter(|name| !is_placed(name, constraints)).collect();
    if loose.is_empty() {
        return Ok(());
    }
    Err(Error::Design(format!("the constraints give no pin to {}", loose.join(", "))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_live_placement_of_the_very_name_counts() {
        let lpf = "LOCATE COMP \"led_10\"\r\n SITE \"B2\";\r\nIOBUF PORT \"rx\" PULLMODE=UP;\r\n\
                   # LOCATE COMP \"tx\" SITE \"L4\";";
        let pcf = "set_io -pullup yes led_10 6\nset_frequency rx 12\n#set_io tx 9";
        let cst = "IO_LOC \"led_10\" 6;\nIO_PORT \"rx\" PULL_MODE=UP;\n// IO_LOC \"tx\" 9;";
        for text in [lpf, pcf, cst] {
            let placed = ["led_10", "led_1", "rx", "tx"].map(|port| is_placed(port, text));
            assert_eq!(placed, [true, false, false, false]);
        }
    }
}
