//! Finds what a constraints file forgets or contradicts, before the long run in which nextpnr would.

use troop_hdl::emit::Port;

use crate::{Error, Result};

fn without_comment(line: &str) -> Option<&str> {
    line.split('#').next()?.split("//").next()
}

/// The first line that contradicts an earlier one or the board's oscillator, with the cause.
pub(crate) fn contradiction(constraints: &str, oscillator_mhz: f64) -> Option<(usize, String)> {
    let mut placed = Vec::<(usize, [String; 2])>::new();
    for (line, text) in (1..).zip(constraints.lines()) {
        let text = without_comment(text)?.replace(['"', ';', '\u{feff}'], " ");
        match Vec::from_iter(text.split_whitespace())[..] {
            ["LOCATE", "COMP", port, "SITE", pin]
            | ["set_io", .., port, pin]
            | ["IO_LOC", port, pin] => {
                let clash = placed
                    .iter()
                    .find(|(_, [name, site])| name == port || site.eq_ignore_ascii_case(pin));
                if let Some((first, [name, site])) = clash {
                    return Some((
                        line,
                        format!("line {first} has given the pin {site} to `{name}` already"),
                    ));
                }
                placed.push((line, [port, pin].map(String::from)));
            }
            ["FREQUENCY", "PORT", "oscillator", mhz, "MHZ"]
            | ["set_frequency", "oscillator", mhz]
                if mhz.parse() != Ok(oscillator_mhz) =>
            {
                return Some((
                    line,
                    format!("this says {mhz} MHz, and `oscillator_mhz` is {oscillator_mhz}"),
                ));
            }
            _ => {}
        }
    }
    None
}

/// Whether a statement of a constraints file gives `port` a pin.
pub(crate) fn is_placed(port: &str, constraints: &str) -> bool {
    let lines = constraints.split(['\n', '\r']).flat_map(without_comment);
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
    fn a_contradiction_is_found_in_each_kind_of_file() {
        for (text, expected) in [
            ("LOCATE COMP \"a\" SITE \"B2\";\r\n# c\r\nLOCATE COMP \"b\" SITE \"b2\";", Some(3)),
            ("set_io -pullup yes a 6\nset_io a 7", Some(2)),
            ("IO_LOC \"a\" 6;\n// IO_LOC \"c\" 6;\nIO_LOC \"b\" 7;", None),
            ("FREQUENCY PORT \"oscillator\" 25.0 MHZ;\nset_frequency oscillator 12", Some(2)),
        ] {
            assert_eq!(contradiction(text, 25.0).map(|it| it.0), expected, "{text}");
        }
    }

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
